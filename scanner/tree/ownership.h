/* Decides which package each file belongs to, from metadata alone. */
#pragma once

#include "scanner/model/facts.h"

/* Sets the package and the integrity of every entry, removed ones included. An entry is compared
 * with the records that existed at the same time as it did. The tree must be complete. A second
 * call does nothing. */
void ownership_assign(struct facts *facts);

/* The later steps of ownership_assign(), in their order. `notable` is from tree_notable_entries. */

/* Gives every entry that no record has claimed a package, from where the file is. */
void owner_by_path_assign(struct facts *facts, notable_list notable);
/* A copy with the original's name, as in a chroot, gets the original's package. */
void package_copies_assign(notable_list notable);
/* A privileged copy gets no package, whatever its name. It is added to the tree's `originals`. */
void package_copies_find_privileged(struct tree *tree, notable_list notable);
