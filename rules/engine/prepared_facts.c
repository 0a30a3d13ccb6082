/* Analyses one set of facts before the rules run, and notes the gaps that the analysis finds. */
#include "rules/engine/prepared_facts.h"

#include "rules/analysis/egress.h"
#include "rules/analysis/position.h"
#include "rules/analysis/probe_verdict.h"
#include "rules/analysis/routes.h"
#include "rules/analysis/services.h"
#include "rules/analysis/starter.h"
#include "rules/analysis/workload.h"
#include "rules/engine/boundary_listing.h"
#include "rules/engine/gaps.h"
#include "rules/engine/skip_reason.h"
#include "scanner/base/limits.h"
#include "scanner/model/language.h"

/* `about` goes into the gap's fingerprint, and so must not change. */
static void add_gap(struct prepared_facts *view, struct gap gap, const char *about)
{
    gaps_add(view->report, gap, about)->of = view->input.facts;
}

/* A container runtime reads the account files itself, and follows more symlinks than the kernel. */
static void check_account_links(struct prepared_facts *view, const char *path)
{
    if (!tree_has_too_many_links(&view->input.facts->tree, path))
        return;

    const char *reason =
        arena_printf(view->input.arena, "it is behind over %d symlinks; make it a plain file",
                     LIMIT_SYMLINK_HOPS);
    add_gap(view, (struct gap){GAP_LIMIT, FACT_WORKLOAD, LOCATION_AT(path), reason}, NULL);
}

/* A gap among files that no workload's filesystem shows takes nothing from any rule. */
static bool concerns_workload(const struct prepared_facts *view, const struct gap *gap)
{
    const struct location *place = &gap->location;
    bool is_of_files = place->root || (place->path && place->pid == 0);

    if (place->path && code_owners_in_workspace(&view->owners, place->path))
        return false;
    if (view->views.count == 1 || !is_of_files)
        return true;
    LIST_EACH(used, view->used_views)
        if (view_overlaps(*used, place->root ?: view->views.items[0]->name, place->path ?: "/"))
            return true;
    return false;
}

static void add_position_gaps(struct prepared_facts *view)
{
    const struct rule_input *input = &view->input;
    const struct sandbox *sandbox = &input->facts->sandbox;
    struct gap gap = {GAP_MISSING, FACT_FILES, NOWHERE,
                      "the files of this mount were not found where the sandbox's outer filesystem "
                      "has them; audit the job with --pid"};

    LIST_EACH(used, view->used_views) {
        LIST_EACH(point, (*used)->lost_mounts) {
            gap.location.path = *point;
            gap.location.root = (*used)->name;
            if (!input->facts->tree_partial)
                add_gap(view, gap, "mount");
        }
    }
    if (input->workload->is_absent) {
        const char *reason = arena_printf(
            input->arena, "no job was seen below %s; audit while one runs, or correct --below",
            text_join(input->arena, &input->policy->collect.below, " or "));

        add_gap(view,
                (struct gap){GAP_MISSING,
                             FACT_WORKLOAD | FACT_WORKLOAD_RUNS | FACT_FILES | FACTS_OF_NETWORK,
                             NOWHERE, reason},
                "process");
    }
    /* A job that is process 1 of its namespace has only its own children beside it. */
    if (sandbox->without_proc && !sandbox->is_wrapped && !sandbox_process(sandbox, 1))
        add_gap(view,
                (struct gap){GAP_UNSUPPORTED, FACT_ENVIRON | FACT_MEMORY, NOWHERE,
                             "there is no /proc, so other processes that the workload may be able "
                             "to trace were not seen; mount one (bwrap --proc /proc), or audit "
                             "from outside with --pid"},
                "proc");
}

static void add_sandbox_gaps(struct prepared_facts *view)
{
    const struct rule_input *input = &view->input;
    const struct facts *facts = input->facts;
    const struct process *scanner = roles_scanner(&facts->sandbox);
    const char *reason = NULL;

    add_position_gaps(view);
    if (!view->roles.has_workload && !input->workload->is_absent &&
        (facts->sandbox.processes.count > 0 || facts->gaps.count == 0)) {
        reason = facts->run.engine ? "no process ran as the workload; submit a job with --trigger, "
                                     "or name its user with --user"
                                   : "no process runs as the workload; audit while a job runs, or "
                                     "name its user with --user";
        add_gap(view, (struct gap){GAP_MISSING, FACT_WORKLOAD_RUNS, NOWHERE, reason}, "process");
    }
    if (view->roles.has_more_users) {
        reason = arena_printf(
            input->arena, "the sandbox's processes run as over %s users; audit each with --user",
            text_number(input->arena, LOWERED(LIMIT_WORKLOADS)));
        add_gap(view, (struct gap){GAP_LIMIT, FACT_WORKLOAD | FACT_WORKLOAD_RUNS, NOWHERE, reason},
                "users");
    }
    if (scanner && !view->roles.as_workload && !process_is_root(scanner) &&
        !process_has_uid(scanner, input->workload->uid)) {
        reason = "the scanner is neither root nor the workload, which may read more than it can; "
                 "run it as one of them";
        add_gap(view, (struct gap){GAP_UNREADABLE, FACT_FILES, NOWHERE, reason}, "view");
    }
}

static void add_sandbox(const struct rule_input *input, struct report *report)
{
    report->sandbox = &input->facts->sandbox;
    report->not_shown = facts_not_shown(input);
    roles_list(report->sandbox, input->roles, report);
    boundary_list(input, &report->boundary);
    report->services = services_rows(input);
    PROCESS_EACH(process, *report->sandbox) {
        report->stats.memory.read += process->memory.read;
        report->stats.memory.skipped += process->memory.skipped;
        report->stats.memory.swapped += process->memory.swapped;
        report->stats.memory.unread += process->memory.unread;
    }
}

static void add_network(const struct rule_input *input, struct report *report)
{
    const struct facts *facts = input->facts;

    if (facts->network.namespaces.count == 0 && !(facts->present & FACT_TRAFFIC))
        return;
    report->network =
        (struct network_report){.facts = &facts->network,
                                .dns_canary = input->policy->collect.network.dns_canary,
                                .captured = facts->present & FACT_TRAFFIC};
    probe_verdicts_judge(facts, &input->policy->collect.network, input->workloads, input->roles,
                         report);
    egress_judge(facts, &input->policy->collect.network, input->roles, report);
}

static void list_workloads(const workload_list *workloads, struct report *report)
{
    report->workloads.count = 0;
    LIST_EACH(each, *workloads)
        LIST_PUSH(&report->arena, report->workloads,
                  (struct workload_row){each->known, each->uid, each->gid, each->name, each->groups,
                                        each->chosen_by});
}

static void find_views(struct prepared_facts *view)
{
    AUTO_MAP struct map used = {0};

    view->views = views_open(view->input.arena, view->input.facts);
    view->input.views = &view->views;
    view->input.used_views = &view->used_views;
    positions_find(&view->input, &view->workloads);
    LIST_EACH(workload, view->workloads) {
        LIST_EACH(each, workload->views) {
            if (!map_get(&used, cursor_over(each, sizeof(void *))))
                LIST_PUSH(view->input.arena, view->used_views, *each);
            map_put(&used, cursor_over(each, sizeof(void *)), *each);
        }
    }
}

int prepared_facts_open(struct prepared_facts *view, const struct facts *facts,
                        const struct policy *policy, struct report *report, struct error *err)
{
    struct arena *arena = &report->arena;

    *view = (struct prepared_facts){.report = report};
    int r = workloads_choose(arena, facts, &policy->collect, &view->roles, &view->workloads, err);
    if (r < 0)
        return r;
    code_owners_find(arena, facts, policy, &view->owners);
    view->input = (struct rule_input){arena,
                                      facts,
                                      tree_notable_entries(arena, &facts->tree),
                                      policy,
                                      &view->workloads,
                                      .owners = &view->owners,
                                      .roles = &view->roles};
    view->input.workload = view->workloads.items;
    view->input.network = &report->network;
    find_views(view);
    view->input.starters = starters_find(&view->input);
    view->input.services = services_list(&view->input);
    view->input.routes = routes_find(&view->input);

    LIST_EACH(gap, facts->gaps)
        if (concerns_workload(view, gap))
            add_gap(view, *gap, NULL);
    check_account_links(view, "/etc/passwd");
    check_account_links(view, "/etc/group");
    if (!view->input.workload->known && !facts->tree_partial)
        add_gap(
            view,
            (struct gap){GAP_MISSING, FACT_WORKLOAD, NOWHERE, arena_string(arena, err->message)},
            "workload");

    if (report->workloads.count == 0 || view->roles.has_workload)
        list_workloads(&view->workloads, report);
    TREE_EACH(entry, &facts->tree) {
        report->stats.malformed_archives += (entry->file->traits & TRAIT_MALFORMED) != 0;
        if (entry->file->details->secrets.count > 0)
            LIST_PUSH(arena, view->with_secrets, entry->file->details);
    }
    report->stats.layers += facts->layers.count;
    report->stats.files += facts->files;
    report->stats.bytes_scanned += facts->bytes_scanned;
    if (facts_are_live(facts)) {
        add_sandbox(&view->input, report);
        add_sandbox_gaps(view);
    }
    add_network(&view->input, report);
    return 0;
}

bool prepared_facts_has_first_party_code(const struct prepared_facts *view)
{
    const struct rule_input *input = &view->input;
    uint32_t code_traits = MEMBER_BYTECODE;

    for (enum language_id id = 0; id < LANGUAGES; id++)
        code_traits |= languages[id].member_trait;
    NOTABLE_EACH(entry, input->notable) {
        LIST_EACH(member, entry->file->details->members)
            if ((member->traits & code_traits) &&
                code_owner_of_member(input->owners, entry, member) == OWNER_FIRST_PARTY)
                return true;
        if (!language_of(entry->node->name, entry->file) &&
            !file_is_source_backup(entry->node->name, entry->file) &&
            !file_is_bytecode(entry->node->name, entry->file))
            continue;

        enum code_owner owner = code_owner_of(input->owners, entry);
        if (owner == OWNER_FIRST_PARTY || (owner != OWNER_TENANT && input->policy->all_source))
            return true;
    }
    return false;
}
