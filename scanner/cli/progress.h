/* One line on standard error that says how far the audit is. For a terminal only. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
    int64_t next; /* when to draw */
    bool drawn;
};

struct progress progress_start(void);
/* A pool's `tick`. `context` is the progress. */
void progress_tick(void *context, uint64_t files, uint64_t bytes);
void progress_erase(struct progress *progress);
