/* Reads the files of a running sandbox's first filesystem: its root, its volumes and tmpfs. */
#pragma once

#include "scanner/live/find_sandbox.h"
#include "scanner/live/overlay.h"
#include "scanner/worker/pool.h"

struct file_walk {
    int fd; /* the root, or -1 */
    struct facts *facts;
    mount_list host_mounts; /* if a sweep has read them */
    int64_t deadline;       /* the audit's */
    struct filesystem filesystem;
    struct walk_plan plan;
    struct reuse reuse;
    const struct facts *scanned_image; /* as in struct live */
};

/* Picks the process whose filesystem is the first, and adds that to the facts. A failure becomes a
 * gap. */
void file_walk_open(struct file_walk *walk, const struct live_target *target,
                    struct scan_settings scan, int64_t deadline, struct facts *facts);
/* If the sandbox's root is made from `image`, lets the walk reuse what was read of that image. */
void file_walk_share(struct file_walk *walk, const struct shared_image *image,
                     const struct id_maps *id_maps);
void file_walk_close(struct file_walk *walk);

/* A worker's function, which walks the files. Its context is the walk. */
int file_walk_run(const void *walk, struct channel *channel, struct error *err);
/* That worker's `take`, which merges the files as they arrive. */
bool file_walk_take(const struct worker *worker, struct cursor messages);
/* Adds the rest of what that worker sent to the facts. */
void file_walk_receive(const struct worker *worker, struct facts *facts);

/* The rest also serve the sandbox's later filesystems. */

struct walk_plan file_walk_plan(const struct sandbox *sandbox, const struct filesystem *filesystem,
                                struct scan_settings scan);
/* Confines the worker to the root, and sends its files and the kernel's secrets. */
MUST_USE int file_walk_send(int root_fd, const struct walk_plan *plan, struct channel *channel,
                            struct error *err);
/* False if the message is malformed. */
bool file_walk_take_kernel_secrets(const struct worker *worker, struct facts *facts);
/* True for a root process that has the host's own filesystem. That is read only for want of any
 * other, because such a process merely starts the sandbox. */
bool is_root_on_host(const struct sandbox *sandbox, const struct process *process);
/* Sets the `host_path` of each mount, in an audit from outside. */
void file_walk_find_host_paths(const struct live_target *target, struct facts *facts,
                               struct filesystem *filesystem);
