/* Holds a process by descriptors, so that another process cannot take its place by reusing the pid.
 */
#pragma once

#include "scanner/base/buffer.h"
#include "scanner/model/process.h"
#include "scanner/worker/owner_ids.h"

struct handle {
    int fd;        /* /proc/PID */
    int thread_fd; /* task/TID of a live thread: the main thread may have exited */
    /* Where the command line and the environment block are in memory. All 0 if that is not shown.
     */
    struct address_range {
        uint64_t start;
        uint64_t end;
    } arguments, environment;
    struct owner_ids ids; /* in a pod, the thread has the process's ids while the handle is open */
};

#define HANDLE_CLOSED ((struct handle){.fd = -1, .thread_fd = -1})

/* Returns -ESRCH if the process has exited, even if another one has its pid now. */
MUST_USE int handle_open(struct handle *handle, uint32_t pid, uint64_t started);
/* True if the handle's thread has exited since, or the process has executed another program. */
bool handle_is_stale(const struct handle *handle);
void handle_close(struct handle *handle);
/* The start time of a process, or 0 if /proc does not show the process. */
uint64_t process_start(uint32_t pid);
/* The caller's pid as /proc numbers it, which differs from getpid() if /proc is that of an outer
 * PID namespace. It is 0 if /proc does not show the caller. */
uint32_t process_own_pid(void);
/* The parent's pid, or 0 if /proc does not show the process. */
uint32_t process_parent(uint32_t pid);
/* True while any thread of the process is alive. */
bool process_lives(uint32_t pid, uint64_t started);

/* What one cheap read shows of a process. */
struct process_state {
    uint32_t uid;             /* effective, as the scanner sees it */
    uint64_t arguments_start; /* an exec moves this address. 0 if it is not shown */
    uint64_t faults;          /* page faults, which grow as the process fills its memory */
    uint64_t child_faults;    /* these grow each time that the process has waited for a child */
    bool is_running;          /* or waiting for a CPU or a disk */
    bool has_used_cpu;        /* for a clock tick or more */
    bool is_loading;          /* it is within an exec, and its new environ is not in place yet */
};

/* True if the process has slept or worked, which one that is only being launched has not. */
static inline bool process_state_is_steady(const struct process_state *state)
{
    return !state->is_running || state->has_used_cpu;
}

/* Returns -ESRCH if the process has exited. */
MUST_USE int process_state_read(uint32_t pid, uint64_t started, struct process_state *out);
/* The milliseconds since a process's start time. */
int64_t process_age(uint64_t started);

/* False if the process has changed its user, or has executed another program, between the two. */
static inline bool process_state_matches(const struct process_state *a,
                                         const struct process_state *b)
{
    return a->uid == b->uid && a->arguments_start == b->arguments_start;
}

/* Replaces `text` with /proc/PID/`name`, and returns it. It is empty if the file cannot be read. */
struct cursor process_read_file(uint32_t pid, const char *name, struct buffer *text);
/* Lists the names in a folder of /proc that are numbers. Returns -E2BIG if there are over `limit`.
 */
MUST_USE int list_numbers(struct arena *arena, int folder_fd, const char *name, size_t limit,
                          id_list *out);
/* Also lists the inode of each of those names. */
MUST_USE int list_numbers_and_inodes(struct arena *arena, int folder_fd, const char *name,
                                     size_t limit, id_list *out, inode_list *inodes);
/* Opens the folder `parent`/NUMBER, and returns its descriptor or a negative errno. */
MUST_USE int open_numbered(int folder_fd, const char *parent, uint32_t number);
/* NULL, with errno set, if the link cannot be read. */
char *read_link(struct arena *arena, int folder_fd, const char *name);
/* The number of a process's PID namespace, or 0 if that is not shown. */
uint64_t process_pid_namespace(uint32_t pid);
/* The number in a link's target such as "pid:[4026531836]". It is 0 for any other text, or NULL. */
uint64_t link_inode(const char *target);

static inline bool is_denial(int code)
{
    return code == -EACCES || code == -EPERM;
}

static inline enum outcome outcome_of(int code)
{
    if (code >= 0)
        return OUTCOME_READ;
    if (code == -E2BIG || code == -EFBIG)
        return OUTCOME_OVER_LIMIT;
    return is_denial(code) ? OUTCOME_DENIED : OUTCOME_FAILED;
}
