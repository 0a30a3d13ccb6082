/* What kind of filesystem a mount is, without touching it: a FUSE or network mount may hang. */
#pragma once

#include "scanner/base/buffer.h"

enum mount_class {
    MOUNT_UNKNOWN,
    MOUNT_STORED, /* ordinary files */
    MOUNT_KERNEL, /* proc, sysfs and the like: no files of the target's */
    MOUNT_REMOTE, /* FUSE, NFS and the like: a read could block */
};

/* `mountinfo` is the text of /proc/PID/mountinfo. */
enum mount_class mount_classify(struct cursor mountinfo, uint64_t mount_id);
