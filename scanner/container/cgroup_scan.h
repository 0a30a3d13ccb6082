/* Finds the host's containers by their processes' cgroups. It reads nothing that a container could
 * block or forge. */
#pragma once

#include "scanner/base/error.h"
#include "scanner/base/map.h"
#include "scanner/model/process.h"

struct container_pids {
    const char *id; /* NULL for a container that has a monitor, but no cgroup */
    id_list pids;
};
typedef LIST(struct container_pids) container_pids_list;

/* Lists every container but the scanner's own. Fills `scanned` with where each process was. */
MUST_USE int cgroup_scan_all(struct arena *arena, container_pids_list *out, struct map *scanned,
                             struct error *err);
/* Lists the processes that are now in the container, or in the PID namespace of `first`, its first
 * process. A process that `scanned` has outside both is not read again, so one that the host has
 * moved into the container's cgroup since then is listed only by the next sweep. */
MUST_USE int cgroup_scan_one(struct arena *arena, const char *id, uint32_t first,
                             const struct map *scanned, id_list *out, struct error *err);
