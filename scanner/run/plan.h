/* What the user asks of --run. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "scanner/model/policy.h"

struct run_plan {
    bool wanted;
    string_list arguments; /* the user's production flags, for the engine */
    const char *ready_command;
    const char *ready_log;
    const char *trigger;
    int64_t ready_milliseconds;
};

/* True if the arguments choose a network. Without one, the container gets none. */
bool plan_has_network(const struct run_plan *plan);
/* True if they choose a runtime behind which no process shows. */
bool plan_has_own_kernel(const struct run_plan *plan);
/* The arguments as `create` takes them: it has no --detach, and --rm would take the log away. */
string_list plan_arguments(struct arena *arena, const struct run_plan *plan);
/* The variables that get a random value. */
string_list plan_planted(struct arena *arena, const struct policy *policy);
