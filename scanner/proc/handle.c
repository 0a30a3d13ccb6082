#include "scanner/proc/handle.h"

#include <dirent.h>
#include <fcntl.h>
#include <time.h>

#include "scanner/base/limits.h"

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
#define STAT_STATE     3
#define STAT_PARENT    4
#define STAT_FLAGS     9
#define STAT_FAULTS    10 /* and those of its children, in the next field */
#define STAT_CPU       14 /* in user mode, and in the kernel in the next field */
#define STAT_STARTED   22
#define STAT_SIZE      23
#define STAT_CODE      26
#define STAT_ARGUMENTS 48 /* and the three after it */
#define STAT_FIELDS    52

#define EXITING 0x4 /* PF_EXITING: a task loses its memory and files before it is a zombie */

struct stat_line {
    bool lives;
    bool is_running;
    uint64_t fields[STAT_FIELDS];
};

static int read_stat(int folder_fd, struct stat_line *out)
{
    AUTO_BUFFER struct buffer text = {0};
    int r = buffer_read_at(&text, folder_fd, "stat", LIMIT_PROC_FILE);
    if (r < 0)
        return r == -ENOENT ? -ESRCH : r;

    /* The name comes second, in brackets, and may hold brackets and spaces itself. */
    const char *name_end = strrchr(buffer_text(&text), ')');
    if (!name_end)
        return -ESRCH;

    struct cursor rest = cursor_of(&name_end[1]);
    uint8_t state = cursor_peek(cursor_word(&rest), 0);
    *out = (struct stat_line){0};
    for (size_t i = STAT_STATE + 1; i < STAT_FIELDS; i++)
        if (!cursor_integer(cursor_word(&rest), 10, UINT64_MAX, &out->fields[i]))
            out->fields[i] = 0;
    out->is_running = state == 'R' || state == 'D';
    out->lives = state != 'Z' && state != 'X' && !(out->fields[STAT_FLAGS] & EXITING);
    return 0;
}

int list_numbers(struct arena *arena, int folder_fd, const char *name, size_t limit, id_list *out)
{
    return list_numbers_and_inodes(arena, folder_fd, name, limit, out, NULL);
}

int list_numbers_and_inodes(struct arena *arena, int folder_fd, const char *name, size_t limit,
                            id_list *out, inode_list *inodes)
{
    AUTO_FD int fd = openat(folder_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = fd >= 0 ? fdopendir(fd) : NULL;
    uint32_t number = 0;

    if (!folder)
        return -errno;
    fd = -1; /* `folder` owns the descriptor now */
    for (const struct dirent *child; errno = 0, out->count <= limit && (child = readdir(folder));) {
        if (!cursor_number(cursor_of(child->d_name), &number))
            continue;
        LIST_PUSH(arena, *out, number);
        if (inodes)
            LIST_PUSH(arena, *inodes, child->d_ino);
    }

    int r = out->count > limit ? -E2BIG : -errno;
    (void)closedir(folder);
    return r;
}

int open_numbered(int folder_fd, const char *parent, uint32_t number)
{
    AUTO_ARENA struct arena scratch = {0};
    int fd = openat(folder_fd, arena_printf(&scratch, "%s/%u", parent, number),
                    O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd >= 0)
        return fd;
    return errno == ENOENT ? -ESRCH : -errno;
}

char *read_link(struct arena *arena, int folder_fd, const char *name)
{
    char target[LIMIT_PATH];
    ssize_t len = readlinkat(folder_fd, name, target, sizeof(target));

    return len < 0 ? NULL : arena_copy(arena, target, (size_t)len);
}

uint64_t link_inode(const char *target)
{
    struct cursor rest = cursor_of(target ?: "");
    uint64_t inode = 0;

    cursor_until(&rest, '[');
    return cursor_integer(cursor_until(&rest, ']'), 10, UINT64_MAX, &inode) ? inode : 0;
}

uint64_t process_pid_namespace(uint32_t pid)
{
    AUTO_ARENA struct arena scratch = {0};
    AUTO_FD int fd = open_numbered(AT_FDCWD, "/proc", pid);
    AUTO(owner_ids_return) struct owner_ids ids = {0};

    owner_ids_borrow_of(&ids, fd);
    return link_inode(read_link(&scratch, fd, "ns/pid"));
}

struct cursor process_read_file(uint32_t pid, const char *name, struct buffer *text)
{
    AUTO_ARENA struct arena scratch = {0};
    const char *path = arena_printf(&scratch, "/proc/%u/%s", pid, name);

    buffer_truncate(text, 0);
    if (buffer_read_file(text, path, LIMIT_PROC_FILE) < 0)
        buffer_truncate(text, 0);
    return buffer_view(text);
}

static int hold_thread(struct handle *handle, uint32_t tid)
{
    AUTO_FD int fd = open_numbered(handle->fd, "task", tid);
    struct stat_line line = {0};

    int r = fd < 0 ? fd : read_stat(fd, &line);
    if (r < 0 || !line.lives)
        return r < 0 ? r : -ESRCH;

    const uint64_t *bounds = &line.fields[STAT_ARGUMENTS];
    handle->arguments = (struct address_range){bounds[0], bounds[1]};
    handle->environment = (struct address_range){bounds[2], bounds[3]};
    handle->thread_fd = MOVE(fd, -1);
    return 0;
}

int handle_open(struct handle *handle, uint32_t pid, uint64_t started)
{
    AUTO_ARENA struct arena scratch = {0};
    struct stat_line line = {0};
    id_list tids = {0};

    *handle = HANDLE_CLOSED;
    handle->fd = open_numbered(AT_FDCWD, "/proc", pid);
    owner_ids_borrow_of(&handle->ids, handle->fd);

    int r = handle->fd < 0 ? handle->fd : read_stat(handle->fd, &line);
    if (r < 0 || line.fields[STAT_STARTED] != started)
        return r < 0 ? r : -ESRCH;
    if ((r = hold_thread(handle, pid)) != -ESRCH)
        return r;

    r = list_numbers(&scratch, handle->fd, "task", LIMIT_THREADS, &tids);
    LIST_EACH(tid, tids) {
        int held = hold_thread(handle, *tid);

        if (held != -ESRCH)
            return held;
    }
    return r < 0 && r != -ENOENT ? r : -ESRCH;
}

bool handle_is_stale(const struct handle *handle)
{
    struct stat_line line = {0};

    return read_stat(handle->thread_fd, &line) < 0 || !line.lives ||
           line.fields[STAT_ARGUMENTS] != handle->arguments.start ||
           line.fields[STAT_ARGUMENTS + 3] != handle->environment.end;
}

void handle_close(struct handle *handle)
{
    fd_close(&handle->fd);
    fd_close(&handle->thread_fd);
    owner_ids_return(&handle->ids);
}

bool process_lives(uint32_t pid, uint64_t started)
{
    AUTO(handle_close) struct handle handle = HANDLE_CLOSED;

    return handle_open(&handle, pid, started) != -ESRCH;
}

int process_state_read(uint32_t pid, uint64_t started, struct process_state *out)
{
    AUTO_FD int fd = open_numbered(AT_FDCWD, "/proc", pid);
    struct stat_line line = {0};
    AUTO(owner_ids_return) struct owner_ids ids = {0};
    struct stat folder;

    owner_ids_borrow_of(&ids, fd);

    int r = fd < 0 ? fd : read_stat(fd, &line);
    if (r < 0)
        return r;
    if (fstat(fd, &folder) < 0)
        return errno == ENOENT ? -ESRCH : -errno;

    const uint64_t *fields = line.fields;
    if (fields[STAT_STARTED] != started || (!line.lives && !process_lives(pid, started)))
        return -ESRCH;
    *out = (struct process_state){.uid = folder.st_uid,
                                  .arguments_start = fields[STAT_ARGUMENTS],
                                  .faults = fields[STAT_FAULTS],
                                  .child_faults = fields[STAT_FAULTS + 1],
                                  .is_running = line.is_running,
                                  .has_used_cpu = fields[STAT_CPU] + fields[STAT_CPU + 1] > 0,
                                  .is_loading = fields[STAT_SIZE] != 0 && fields[STAT_CODE] == 0};
    return 0;
}

int64_t process_age(uint64_t started)
{
    struct timespec now = {0};

    (void)clock_gettime(CLOCK_BOOTTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000 -
           (int64_t)(started * 1000 / (uint64_t)sysconf(_SC_CLK_TCK));
}

static uint64_t stat_field(uint32_t pid, size_t field)
{
    AUTO_FD int fd = open_numbered(AT_FDCWD, "/proc", pid);
    struct stat_line line = {0};

    return fd >= 0 && read_stat(fd, &line) == 0 ? line.fields[field] : 0;
}

uint64_t process_start(uint32_t pid)
{
    return stat_field(pid, STAT_STARTED);
}

uint32_t process_parent(uint32_t pid)
{
    return (uint32_t)stat_field(pid, STAT_PARENT);
}

uint32_t process_own_pid(void)
{
    AUTO_ARENA struct arena scratch = {0};
    uint32_t pid = 0;

    return cursor_number(cursor_of(read_link(&scratch, AT_FDCWD, "/proc/self") ?: ""), &pid) ? pid
                                                                                             : 0;
}
