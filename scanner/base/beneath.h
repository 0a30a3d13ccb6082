/* Finds a path as a process with that root would. The kernel could do it, with openat2, but a
 * seccomp filter cannot tell that call's reads from its writes. */
#pragma once

#include "scanner/base/cleanup.h"

/* Returns an O_PATH descriptor. Neither a symlink nor ".." leaves the root. */
MUST_USE int open_beneath(int root_fd, const char *path);
