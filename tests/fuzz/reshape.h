/* Changes the shape of what a codec writes. To empty a list or to drop a string takes several edits
 * of a message at once, which blind mutations seldom make. */
#pragma once

#include "scanner/base/cursor.h"

/* Lists and optional strings are numbered as they are written. Each byte of `choices` is the
 * distance to the next one to change: a list loses its last item, or with the high bit all of them,
 * and a string goes or comes. */
void reshape_begin(struct cursor choices);
void reshape_end(void);
