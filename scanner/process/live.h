/* Collects the facts of a running sandbox. Nothing is started, stopped or written in it. */
#pragma once

#include "scanner/process/survey.h"
#include "scanner/worker/pool.h"

/* Reads the processes, and teaches the matcher the values that they hold: the caller makes it
 * forget them. Fails if there is no such running sandbox. Whatever cannot be read becomes a gap. */
MUST_USE int live_look(const struct live_target *target, struct reading reading, struct pool *pool,
                       struct facts *facts, struct error *err);
/* Then reads the files, and with FACT_MEMORY present, the processes' memory. */
void live_search(const struct live_target *target, struct reading reading, struct pool *pool,
                 struct facts *facts);
