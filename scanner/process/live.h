/* Collects the facts of a running sandbox. Nothing is started, stopped or written in it. */
#pragma once

#include "scanner/process/survey.h"
#include "scanner/worker/pool.h"

/* Fails if there is no such running sandbox. Whatever cannot be read becomes a gap. */
MUST_USE int live_collect(const struct live_target *target, bool wants_memory,
                          struct reading reading, struct pool *pool, struct facts *facts,
                          struct error *err);
