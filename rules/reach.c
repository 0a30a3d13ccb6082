#include "rules/reach.h"

bool workload_in_group(const struct workload *workload, uint32_t gid)
{
    LIST_EACH(group, workload->groups)
        if (group->gid == gid)
            return true;
    return false;
}

bool workload_can_take_gid(const struct workload *workload, uint32_t gid)
{
    LIST_EACH(own, workload->gids)
        if (*own == gid)
            return true;
    return workload->gid == gid;
}

static bool grants(uint32_t permissions, unsigned wanted)
{
    return (permissions & wanted) == wanted;
}

/* acl(5): the first class that the workload falls in decides. With an ACL, the mode's group bits
 * are its mask. */
static bool acl_permits(const struct workload *workload, const struct file *file, unsigned wanted)
{
    uint32_t mask = file->mode >> 3;
    bool in_a_group = false;

    LIST_EACH(entry, file->details->acl)
        if (entry->tag == ACL_TAG_USER && entry->id == workload->uid)
            return grants(entry->permissions & mask, wanted);

    LIST_EACH(entry, file->details->acl) {
        if (entry->tag == ACL_TAG_USER ||
            !workload_in_group(workload, entry->tag == ACL_TAG_GROUP ? entry->id : file->gid))
            continue;
        if (grants(entry->permissions & mask, wanted))
            return true;
        in_a_group = true;
    }
    return !in_a_group && grants(file->mode, wanted);
}

/* A read-only mount does not stop a write to a socket, a FIFO or a device. */
static bool mount_forbids(const struct file *file, unsigned wanted)
{
    bool stored = S_ISREG(file->mode) || S_ISDIR(file->mode);
    bool device = S_ISBLK(file->mode) || S_ISCHR(file->mode);

    return ((wanted & ACCESS_WRITE) && stored && (file->traits & TRAIT_READ_ONLY)) ||
           ((wanted & ACCESS_RUN) && S_ISREG(file->mode) && (file->traits & TRAIT_NO_RUN)) ||
           (wanted && device && (file->traits & TRAIT_NO_DEVICES));
}

bool reach_permits(const struct workload *workload, const struct file *file, unsigned wanted)
{
    if (mount_forbids(file, wanted))
        return false;
    if (workload->uid == 0 || (workload->capabilities & CAPABILITY(CAP_DAC_OVERRIDE)))
        return !(wanted & ACCESS_RUN) || S_ISDIR(file->mode) || (file->mode & 0111);
    if ((workload->capabilities & CAPABILITY(CAP_DAC_READ_SEARCH)) &&
        (S_ISDIR(file->mode) ? !(wanted & ACCESS_WRITE) : wanted == ACCESS_READ))
        return true;
    if (file->uid == workload->uid)
        return grants(file->mode >> 6, wanted);
    /* The kernel does not consult an ACL whose mask is empty. */
    if (file->details->acl.count > 0 && (file->mode & S_IRWXG))
        return acl_permits(workload, file, wanted);
    return grants(workload_in_group(workload, file->gid) ? file->mode >> 3 : file->mode, wanted);
}

bool reach_allows(const struct workload *workload, const struct entry *entry, unsigned wanted)
{
    for (const struct node *folder = entry->node->parent; folder; folder = folder->parent)
        if (!reach_permits(workload, folder->entry->file, ACCESS_RUN))
            return false;
    return reach_permits(workload, entry->file, wanted);
}

bool reach_can_modify(const struct workload *workload, const struct entry *entry)
{
    unsigned wanted = S_ISDIR(entry->file->mode) ? ACCESS_WRITE | ACCESS_RUN : ACCESS_WRITE;

    return !mount_forbids(entry->file, ACCESS_WRITE) &&
           reach_allows(workload, entry, entry->file->uid == workload->uid ? 0 : wanted);
}

bool reach_can_replace(const struct workload *workload, const struct entry *entry)
{
    const struct entry *folder = entry->node->parent ? entry->node->parent->entry : NULL;

    if (!folder || (entry->file->traits & TRAIT_MOUNT_POINT) || !reach_can_modify(workload, folder))
        return false;
    return !(folder->file->mode & S_ISVTX) || folder->file->uid == workload->uid ||
           entry->file->uid == workload->uid;
}
