#include "scanner/files/mounts.h"

#include "scanner/base/text.h"

static const char kernel_types[] = "proc sysfs devtmpfs devpts cgroup cgroup2 mqueue debugfs "
                                   "tracefs securityfs bpf pstore configfs fusectl binfmt_misc "
                                   "efivarfs selinuxfs nsfs";
static const char remote_types[] = "fuse fuse.* fuseblk nfs nfs4 cifs smb3 ceph afs lustre autofs";

enum mount_class mount_classify(struct cursor mountinfo, uint64_t mount_id)
{
    AUTO_ARENA struct arena scratch = {0};

    for (struct cursor line; cursor_line(&mountinfo, &line);) {
        uint32_t id = 0;

        if (!cursor_number(cursor_word(&line), &id) || id != mount_id)
            continue;
        while (line.left > 0 && !cursor_equals(cursor_word(&line), "-"))
            continue;

        const char *type = cursor_string(&scratch, cursor_word(&line));
        if (text_matches(type, kernel_types))
            return MOUNT_KERNEL;
        return text_matches(type, remote_types) ? MOUNT_REMOTE : MOUNT_STORED;
    }
    return MOUNT_UNKNOWN;
}
