/* An archive that is to be run is read twice, which a pipe or a compressed file does not allow. */
#pragma once

#include "scanner/worker/pool.h"

/* Puts a nameless temporary file with the plain archive in the descriptor's place, if it must. */
MUST_USE int spool_if_streamed(int *fd, struct pool *pool, struct error *err);
