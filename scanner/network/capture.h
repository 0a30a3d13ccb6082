/* Reads traffic with libpcap, from a file or from a sandbox's network namespaces. */
#pragma once

#include "scanner/secrets/matcher.h"
#include "scanner/worker/pool.h"

/* Fails unless the file starts as a capture. "-" is standard input. */
MUST_USE int capture_read(const char *path, struct matcher *matcher, struct pool *pool,
                          struct facts *facts, struct error *err);
/* The facts have the namespaces already. One that cannot be watched is a gap. */
void capture_watch(int64_t milliseconds, struct matcher *matcher, struct pool *pool,
                   struct facts *facts);
