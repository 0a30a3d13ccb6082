/* The facts and the results of their analysis, which is all that a rule may read. */
#pragma once

#include "rules/analysis/code_owner.h"
#include "rules/analysis/roles.h"

/* What started a running sandbox. */
struct starters {
    enum starter of_container; /* the outermost sandbox's, which is never STARTER_BUBBLEWRAP */
    bool is_bubblewrap;        /* bubblewrap confines each of the workload's processes */
};

struct rule_input {
    struct arena *arena; /* the report's arena */
    const struct facts *facts;
    notable_list notable; /* see tree_notable_entries */
    const struct policy *policy;
    const workload_list *workloads;
    const struct workload *workload; /* a rule that needs FACT_WORKLOAD is run for each in turn */
    const view_list *views;          /* one for each of the target's filesystems */
    const view_list *used_views;     /* those that any workload can use */
    const struct code_owners *owners;
    const struct process_roles *roles;
    const struct network_report *network;
    const struct services *services; /* see service_list.h */
    const struct routes *routes;     /* see routes.h. It is worked out from all the facts */
    struct starters starters;
    /* For an image, this is the input of the container that --run started from it, or NULL. */
    const struct rule_input *running;
};
