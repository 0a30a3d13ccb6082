/* Reads what a runtime keeps on disk about a running container. The files are found through the
 * container's monitor (conmon or a shim), so no engine is asked, and they can be in any folder. */
#pragma once

#include "scanner/container/cgroup_scan.h"
#include "scanner/container/container.h"
#include "scanner/model/facts.h"

/* A container that a sweep found. `pid` and `started` name its first process. */
struct found_container {
    struct target target;
    uint32_t pid;
    uint64_t started;
    mount_list host_mounts;       /* long, so a sweep reads them only once */
    struct map scanned_processes; /* from cgroup_scan_all */
};

struct runtime_state {
    struct found_container found;
    bool is_pause;
    bool is_exec; /* the process is an exec into a container, and no container itself */
    enum shown privileged;
    cJSON *config; /* as in `struct container` */
    cJSON *labels; /* NULL if they are not known */
    cJSON *bundle; /* the runtime's config.json, or NULL */
};

/* False if none of the container's processes is alive. containerd's labels can take long to read,
 * so they are read only if they are wanted. */
MUST_USE bool runtime_state_read(struct arena *arena, const struct container_pids *listed,
                                 bool wants_labels, struct runtime_state *out);
void runtime_state_clear(struct runtime_state *state);
