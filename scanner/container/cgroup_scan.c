#include "scanner/container/cgroup_scan.h"

#include <fcntl.h>
#include <glob.h>

#include "scanner/base/limits.h"
#include "scanner/base/text.h"
#include "scanner/container/bundle.h"
#include "scanner/proc/cgroup.h"
#include "scanner/proc/handle.h"

#define PIDS_MOST (4 * MIB) /* the kernel's highest pid */
#define NO_INODE  1 /* what a listing of /proc gives if the kernel could not make the inode */

struct scan {
    struct arena *arena;
    struct map own;   /* the containers that the scanner is in */
    struct map tasks; /* containerd's NAMESPACE/ID pairs: such an id can be any word */
    bool has_tasks;
    struct buffer text;
    id_list pids;
    inode_list inodes; /* of their folders in /proc */
};

/* Where cgroup_scan_all found a process. */
struct scanned_process {
    uint64_t inode;         /* a later process with the same pid has another */
    uint64_t pid_namespace; /* or 0 if it could not be read */
    const char *container;
};

static void scan_clear(struct scan *scan)
{
    buffer_clear(&scan->text);
}

/* The id of the process's container, or an empty one. The outermost id counts, because a container
 * can name the cgroups beneath its own as it likes. */
static struct cursor container_of(struct scan *scan, uint32_t pid)
{
    struct cgroup_walk walk = {.lines = process_read_file(pid, "cgroup", &scan->text),
                               .separator = '\n'};

    while (cgroup_walk_next(&walk)) {
        struct cursor id = cgroup_container(walk.name);
        struct cursor task = cursor_over(walk.parent.at, walk.parent.left + 1 + walk.name.left);

        if (id.left == 0 && walk.parent.left > 0 && map_get(&scan->tasks, task))
            id = walk.name;
        if (id.left == walk.name.left && cursor_equals(walk.parent, "libpod_parent"))
            continue; /* this is the id of a Podman pod */
        if (id.left > 0 && !map_get(&scan->own, id))
            return id;
    }
    return cursor_of("");
}

static void add_tasks(struct scan *scan, const char *folder)
{
    AUTO(globfree) glob_t found = {0};

    (void)glob(arena_printf(scan->arena, "%s/*/*", folder), GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        const char *namespace = path_name(path_folder(scan->arena, path));

        map_put(&scan->tasks,
                cursor_of(arena_printf(scan->arena, "%s/%s", namespace, path_name(path))), scan);
    }
}

static void find_own_containers(struct scan *scan)
{
    for (struct cursor id; (id = container_of(scan, (uint32_t)getpid())).left > 0;)
        map_keep(&scan->own, id, scan);
}

/* This reads every process, to find containerd's shims. */
static void find_tasks(struct scan *scan)
{
    if (MOVE(scan->has_tasks, true))
        return;

    string_list folders = bundle_list_folders(scan->arena, &scan->pids);
    LIST_EACH(folder, folders)
        add_tasks(scan, *folder);
    find_own_containers(scan);
}

static int scan_start(struct scan *scan, struct error *err)
{
    int r = list_numbers_and_inodes(scan->arena, AT_FDCWD, "/proc", PIDS_MOST, &scan->pids,
                                    &scan->inodes);

    scan->own.arena = scan->tasks.arena = scan->arena;
    find_own_containers(scan);
    return r < 0 ? error_system(err, r, "cannot list the processes") : 0;
}

/* Rootless Podman may give a container no cgroup, but the container always has a monitor. */
static void add_monitored(struct scan *scan, uint32_t monitor, container_pids_list *out)
{
    const char *name = arena_printf(scan->arena, "task/%u/children", monitor);
    struct cursor children = process_read_file(monitor, name, &scan->text);
    struct container_pids found = {0};
    uint32_t pid = 0;

    if (!cursor_number(cursor_word(&children), &pid) || container_of(scan, pid).left > 0)
        return;
    LIST_PUSH(scan->arena, found.pids, pid);
    LIST_PUSH(scan->arena, *out, found);
}

static uint64_t namespace_of(uint32_t pid, const char *kind)
{
    AUTO_ARENA struct arena scratch = {0};
    const char *path = arena_printf(&scratch, "/proc/%u/ns/%s", pid, kind);
    struct stat status;

    return stat(path, &status) == 0 ? status.st_ino : 0;
}

static bool shares_with_scanner(uint32_t pid, const char *kind)
{
    uint64_t own = namespace_of((uint32_t)getpid(), kind);

    return own != 0 && namespace_of(pid, kind) == own;
}

/* True for another scanner in this scanner's pod, which runs on another schedule. A hostile
 * container can take the scanner's name, but not its namespaces. */
static bool is_fellow_scanner(struct scan *scan, uint32_t pid)
{
    if (!shares_with_scanner(pid, "net") || !shares_with_scanner(pid, "pid") ||
        namespace_of(1, "net") == 0 || shares_with_scanner(1, "net"))
        return false;

    const char *own =
        cursor_string(scan->arena, process_read_file((uint32_t)getpid(), "comm", &scan->text));
    return own[0] && cursor_equals(process_read_file(pid, "comm", &scan->text), own);
}

int cgroup_scan_all(struct arena *arena, container_pids_list *out, struct map *scanned,
                    struct error *err)
{
    AUTO(scan_clear) struct scan scan = {.arena = arena};
    AUTO_MAP struct map numbers = {0};
    int r = scan_start(&scan, err);

    *scanned = (struct map){.arena = arena};
    find_tasks(&scan);
    LIST_EACH(pid, scan.pids) {
        struct cursor id = container_of(&scan, *pid);
        const size_t *number = map_get(&numbers, id);
        struct scanned_process *process = NEW(arena, struct scanned_process);

        *process = (struct scanned_process){scan.inodes.items[pid - scan.pids.items],
                                            namespace_of(*pid, "pid"), cursor_string(arena, id)};
        map_put(scanned, cursor_over(pid, sizeof(*pid)), process);
        if (id.left == 0) {
            if (cursor_equals(process_read_file(*pid, "comm", &scan.text), "conmon\n"))
                add_monitored(&scan, *pid, out);
            continue;
        }
        if (is_fellow_scanner(&scan, *pid))
            continue;
        if (!number) {
            number = arena_copy(arena, &out->count, sizeof(size_t));
            LIST_PUSH(arena, *out, (struct container_pids){.id = cursor_string(arena, id)});
            map_put(&numbers, cursor_of(out->items[*number].id), number);
        }
        LIST_PUSH(arena, out->items[*number].pids, *pid);
    }
    return r;
}

/* Returns the text of the process's cgroups if those are the container's, and otherwise NULL. */
static const char *cgroups_if_within(struct scan *scan, uint32_t pid, const char *id)
{
    if (!cursor_equals(container_of(scan, pid), id))
        find_tasks(scan);
    return cursor_equals(container_of(scan, pid), id)
               ? arena_string(scan->arena, buffer_text(&scan->text))
               : NULL;
}

/* `cgroups` are those of the container's first process. Nearly every process either has the same,
 * or does not name the container at all. Only any other needs containerd's tasks. */
static bool is_in_container(struct scan *scan, uint32_t pid, const char *id, const char *cgroups)
{
    struct cursor own = process_read_file(pid, "cgroup", &scan->text);

    if (cursor_equals(own, cgroups))
        return true;
    if (!cursor_contains(own, id))
        return false;
    find_tasks(scan);
    return cursor_equals(container_of(scan, pid), id);
}

/* True if the earlier scan saw this same process in neither the container nor its PID namespace. A
 * process cannot change that namespace, and an exec into the container makes a new process. */
static bool was_outside(const struct scanned_process *process, uint64_t inode, const char *id,
                        uint64_t namespace)
{
    return process && inode > NO_INODE && process->inode == inode && process->pid_namespace != 0 &&
           process->pid_namespace != namespace && !text_equals(process->container, id);
}

int cgroup_scan_one(struct arena *arena, const char *id, uint32_t first, const struct map *scanned,
                    id_list *out, struct error *err)
{
    AUTO(scan_clear) struct scan scan = {.arena = arena};
    uint64_t namespace = namespace_of(first, "pid");
    bool has_own_namespace = namespace != 0 && !shares_with_scanner(first, "pid");
    int r = scan_start(&scan, err);
    const char *cgroups = cgroups_if_within(&scan, first, id);

    for (size_t i = 0; i < scan.pids.count; i++) {
        uint32_t pid = scan.pids.items[i];

        if (cgroups && has_own_namespace &&
            was_outside(map_get(scanned, cursor_over(&pid, sizeof(pid))), scan.inodes.items[i], id,
                        namespace))
            continue;
        /* If the container has no cgroup, every process is listed, and the caller goes by descent.
         */
        if (!cgroups || is_in_container(&scan, pid, id, cgroups) ||
            (has_own_namespace && namespace_of(pid, "pid") == namespace))
            LIST_PUSH(arena, *out, pid);
    }
    return r;
}
