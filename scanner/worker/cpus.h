#pragma once

#include <stddef.h>

/* How many CPUs this process may keep busy, by its affinity and its cgroups' quotas. At least 1. */
size_t cpus_available(void);
/* The least quota of the cgroups that `memberships` lists, in whole CPUs rounded up. Else SIZE_MAX.
 */
size_t cpus_by_quota(const char *memberships, const char *cgroup_root);
