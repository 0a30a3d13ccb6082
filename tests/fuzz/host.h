/* A host that the input makes up. */
#pragma once

#include "tests/fuzz/fuzz.h"

#define HOST_FIRST_PID 5000001 /* above any that Linux gives */

/* Each part that is left becomes a file: a line with the end of its path, and then its bytes. */
void host_take_files(struct fuzz *fuzz);
