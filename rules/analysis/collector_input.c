#include "rules/analysis/collector_input.h"

#include "rules/analysis/position.h"
#include "rules/analysis/workload.h"

int collector_input_open(struct arena *arena, const struct facts *facts,
                         const struct collect_policy *policy, struct rule_input *out,
                         struct error *err)
{
    struct policy *whole_policy = NEW(arena, struct policy);
    struct process_roles *roles = NEW(arena, struct process_roles);
    workload_list *workloads = NEW(arena, workload_list);
    view_list *views = NEW(arena, view_list);

    int r = workloads_choose(arena, facts, policy, roles, workloads, err);
    if (r < 0)
        return r;
    whole_policy->collect = *policy;
    *views = views_open(arena, facts);
    *out = (struct rule_input){.arena = arena,
                               .facts = facts,
                               .notable = tree_notable_entries(arena, &facts->tree),
                               .policy = whole_policy,
                               .workloads = workloads,
                               .workload = workloads->items,
                               .views = views,
                               .used_views = views,
                               .owners = NEW(arena, struct code_owners),
                               .roles = roles};
    positions_find(out, workloads);
    return 0;
}
