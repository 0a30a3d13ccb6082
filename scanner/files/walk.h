/* Reads every file beneath a folder, in a worker. No symlink is followed, and nothing but folders
 * and regular files is opened. */
#pragma once

#include "scanner/files/content.h"

/* What cannot be read is sent as a gap. */
void walk_tree(int root_fd, struct reading reading, struct channel *channel);
