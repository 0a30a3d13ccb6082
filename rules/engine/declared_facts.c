/* Works out which facts a rule reads, and takes the others out of its input. */
#include "rules/engine/declared_facts.h"

#define FACTS_OF_EGRESS   (FACT_PEERS | FACT_TRAFFIC)
#define FACTS_OF_WORKLOAD (FACT_WORKLOAD | FACT_WORKLOAD_RUNS)

uint32_t facts_read_by(const struct rule *rule, const struct rule_input *input)
{
    const struct facts *facts = input->facts;
    bool live = facts_are_live(facts);
    /* The tree tells whether two paths name the same supervisor. */
    bool roles_use_lost_files = facts->tree_partial && input->policy->collect.supervisors.count > 0;
    /* A row's sources may be derived in turn, by a later row. */
    const struct {
        bool applies;
        uint32_t derived;
        uint32_t sources;
    } rows[] = {
        /* A probe tells which proxies a connection may use. */
        {true, FACTS_OF_EGRESS, FACTS_OF_EGRESS | FACT_PROBES},
        {true, FACT_PROBES, FACT_ROUTES},
        {live, FACT_WORKLOAD_RUNS, FACT_WORKLOAD},
        {live, FACTS_OF_NETWORK | FACTS_OF_PROCESSES | FACT_WORKLOAD, FACT_PROCESSES},
        {roles_use_lost_files, FACT_PROCESSES, FACT_FILES},
        {!live, FACT_WORKLOAD, FACT_FILES},
        {true, FACT_FILE_SECRETS | FACT_LAYERS, FACT_FILES},
    };
    uint32_t kinds = rule->needs | (live ? rule->uses_if_live : 0);

    for (size_t i = 0; i < LENGTH(rows); i++)
        if (rows[i].applies && (kinds & rows[i].derived))
            kinds |= rows[i].sources;
    return rule->needs | (kinds & (facts->present | FACTS_OF_WORKLOAD));
}

/* Empties one of the original facts' lists, and remembers what it held. */
static void set_aside(struct declared_facts *declared, const void *list)
{
    struct replaced_list replaced = {.list = (void *)list};

    memcpy(&replaced.original, list, sizeof(replaced.original));
    memset(replaced.list, 0, sizeof(replaced.original));
    LIST_PUSH(&declared->arena, declared->replaced, replaced);
}

static void limit_files(struct declared_facts *declared, const struct prepared_facts *view,
                        uint32_t kinds)
{
    static const struct code_owners no_owners;
    static const view_list no_views;

    if (!(kinds & FACT_FILE_SECRETS))
        LIST_EACH(details, view->with_secrets)
            set_aside(declared, &(*details)->secrets);
    if (kinds & FACT_FILES)
        return;
    tree_init(&declared->empty_tree);
    declared->facts.tree = declared->empty_tree;
    declared->facts.tree.entries = NULL;
    declared->input.notable = (notable_list){0};
    declared->input.owners = &no_owners;
    declared->input.views = declared->input.used_views = &no_views;
}

static void limit_process(struct declared_facts *declared, struct process *process, uint32_t kinds)
{
    static const uint32_t kind_of[SECRET_PLACES] = {[HELD_IN_ENVIRON] = FACT_ENVIRON,
                                                    [HELD_IN_CMDLINE] = FACT_PROCESSES,
                                                    [HELD_IN_MEMORY] = FACT_MEMORY};
    typeof(process->secrets) all = process->secrets;

    if (!(kinds & FACT_VARIABLES))
        set_aside(declared, &process->variables);
    if (!(kinds & FACT_FILE_SECRETS))
        set_aside(declared, &process->nameless_files);
    set_aside(declared, &process->secrets);
    LIST_EACH(held, all) /* hits point to these copies, so they are kept in the report's arena */
        if (kinds & kind_of[held->hold])
            LIST_PUSH(declared->input.arena, process->secrets, *held);
}

static void limit_sandbox(struct declared_facts *declared, uint32_t kinds)
{
    static const struct process_roles no_roles;
    struct sandbox *sandbox = &declared->facts.sandbox;
    secret_list log_secrets = kinds & FACT_LOG ? sandbox->log_secrets : (secret_list){0};

    if (!(kinds & FACT_PROCESSES)) {
        *sandbox = (struct sandbox){.from_inside = sandbox->from_inside, .gvisor = sandbox->gvisor};
        declared->input.roles = &no_roles;
    }
    sandbox->log_secrets = log_secrets;
    LIST_EACH(process, sandbox->processes)
        limit_process(declared, *process, kinds);
}

static void limit_network(struct declared_facts *declared, uint32_t kinds)
{
    struct network *network = &declared->facts.network;

    if (!(kinds & (FACTS_OF_NETWORK | FACT_TRAFFIC))) {
        *network = (struct network){0};
        declared->network = (struct network_report){0};
    }
    if (!(kinds & FACT_PROBES))
        network->probes.count = declared->network.probes.count = declared->network.blocked = 0;
    if (!(kinds & FACTS_OF_EGRESS))
        network->traffic.flows.count = declared->network.outgoing.count = 0;
    if (declared->network.facts)
        declared->network.facts = network;
}

void declared_facts_open(struct declared_facts *declared, const struct prepared_facts *view,
                         uint32_t kinds)
{
    static const struct workload unknown = {.home = ""};
    static const workload_list no_workloads;

    *declared =
        (struct declared_facts){view->input, *view->input.facts, .network = *view->input.network};
    declared->input.facts = &declared->facts;
    declared->input.network = &declared->network;
    declared->input.running = NULL;

    limit_files(declared, view, kinds);
    limit_sandbox(declared, kinds);
    limit_network(declared, kinds);
    if (!(kinds & FACT_CONFIG))
        declared->facts.config.secrets.count = 0;
    if (!(kinds & FACT_VARIABLES))
        declared->facts.config.variables.count = 0;
    if (!(kinds & FACT_WORKLOAD)) {
        declared->input.workloads = &no_workloads;
        declared->input.workload = &unknown;
    }
}

void declared_facts_close(struct declared_facts *declared)
{
    /* Hard links share a list, which is then set aside twice. So this goes backwards. */
    while (declared->replaced.count > 0) {
        const struct replaced_list *replaced =
            &declared->replaced.items[--declared->replaced.count];

        memcpy(replaced->list, &replaced->original, sizeof(replaced->original));
    }
    tree_clear(&declared->empty_tree);
    arena_clear(&declared->arena);
}
