#include "scanner/live/filesystem.h"

#include <fcntl.h>

#include "scanner/base/beneath.h"
#include "scanner/base/deadline.h"
#include "scanner/base/text.h"
#include "scanner/base/timed_call.h"
#include "scanner/proc/handle.h"
#include "scanner/tree/merge.h"
#include "scanner/tree/mounts.h"

#define PREFERENCE_MOST 6

bool is_root_on_host(const struct sandbox *sandbox, const struct process *process)
{
    uint64_t namespace = process->threads.items[0].namespaces[NAMESPACE_MOUNT];

    return process_is_root(process) && namespace != 0 &&
           namespace == sandbox->host_namespaces[NAMESPACE_MOUNT] &&
           text_equals(process->filesystem.root_path ?: "/", "/");
}

/* Ranks the processes whose filesystem could be the first. The outermost one is best, since the
 * others are usually made of its parts. From inside, only the scanner's own is sure to open. */
static int preference(const struct sandbox *sandbox, const struct process *process,
                      uint32_t named_pid)
{
    if (process->is_outside)
        return -1;
    if (process->is_scanner)
        return PREFERENCE_MOST;
    if (is_root_on_host(sandbox, process))
        return process->is_init;
    if (process->is_init)
        return PREFERENCE_MOST - 1;
    return 2 + !process_is_root(process) + (process->pid == named_pid);
}

/* An open of a process and its root, which can block on a mount that hangs. */
struct timed_open {
    uint32_t pid;
    uint64_t started;
    const char *root; /* relative to the thread's folder, or NULL to open no root */
    struct handle handle;
    int root_fd;
    int result;
};

static void timed_open_clear(struct timed_open *opened)
{
    handle_close(&opened->handle);
    fd_close(&opened->root_fd);
}

static void timed_open_run(void *context)
{
    struct timed_open *opened = context;

    opened->result = handle_open(&opened->handle, opened->pid, opened->started);
    if (opened->result == 0 && opened->root &&
        (opened->root_fd =
             openat(opened->handle.thread_fd, opened->root, O_PATH | O_DIRECTORY | O_CLOEXEC)) < 0)
        opened->result = -errno;
}

static struct timed_open open_in_time(const struct file_walk *walk, const struct process *process,
                                      const char *root)
{
    struct timed_open opened = {process->pid, process->started, root, HANDLE_CLOSED,
                                -1,           -ETIMEDOUT};
    int64_t stall = clock_now() + (int64_t)STALL_SECONDS * 1000;

    timed_call(timed_open_run, &opened, sizeof(opened), LESSER(walk->deadline, stall));
    return opened;
}

static int open_root(struct file_walk *walk, const struct process *process, struct facts *facts)
{
    if (facts->sandbox.without_proc) {
        walk->fd = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);
        return walk->fd < 0 ? -errno : 0;
    }

    AUTO(timed_open_clear)
    struct timed_open opened = open_in_time(walk, process, process->is_scanner ? "/" : "root");
    mount_list *mounts = &walk->filesystem.mounts;

    mounts->count = 0;

    int r =
        opened.result ?: mounts_read(&facts->arena, opened.handle.thread_fd, "mountinfo", mounts);
    if (r == 0)
        walk->fd = MOVE(opened.root_fd, -1);
    return r;
}

void file_walk_find_host_paths(const struct live_target *target, struct facts *facts,
                               struct filesystem *filesystem)
{
    AUTO_ARENA struct arena scratch = {0};
    mount_list host = live_target_host_mounts(target);

    if (facts->sandbox.from_inside)
        return;
    if (host.count == 0 && mounts_read(&scratch, AT_FDCWD, "/proc/self/mountinfo", &host) < 0)
        facts_add_gap(facts, (struct gap){GAP_UNREADABLE, FACT_FILES, NOWHERE,
                                          "the host's mount table was not read, so the sources of "
                                          "the sandbox's mounts are not known"});
    mounts_find_host_paths(&facts->arena, &filesystem->mounts, &host);
}

static void describe_filesystem(const struct process *chosen, struct facts *facts,
                                struct filesystem *out)
{
    out->name = arena_printf(&facts->arena, "/proc/%u/root", chosen->pid);
    out->root = chosen->filesystem.root;
    LIST_EACH(process, facts->sandbox.processes) {
        const struct filesystem *own = &(*process)->filesystem;

        if (own->root_path && folder_id_equals(&own->root, &out->root)) {
            out->root_path = own->root_path;
            out->proc_namespaces = own->proc_namespaces;
            return;
        }
    }
    if (!facts->sandbox.without_proc)
        LIST_PUSH(&facts->arena, out->proc_namespaces, 0);
}

struct walk_plan file_walk_plan(const struct sandbox *sandbox, const struct filesystem *filesystem,
                                struct scan_settings scan)
{
    return (struct walk_plan){scan, &filesystem->mounts, &sandbox->id_maps,
                              .has_workload_rights =
                                  sandbox->is_wrapped || (sandbox->from_inside && geteuid() != 0),
                              .has_no_mount_table = sandbox->without_proc};
}

static const char *explain_failure(int code)
{
    if (is_denial(code))
        return "permission denied; run as root, or with CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH";
    return code == -ETIMEDOUT ? "a read of /proc made no progress"
                              : "none of its processes shows its root";
}

void file_walk_open(struct file_walk *walk, const struct live_target *target,
                    struct scan_settings scan, int64_t deadline, struct facts *facts)
{
    struct sandbox *sandbox = &facts->sandbox;
    const struct process *chosen = NULL;
    int r = -ESRCH;

    *walk = (struct file_walk){.fd = -1,
                               .facts = facts,
                               .deadline = deadline,
                               .host_mounts = live_target_host_mounts(target)};
    walk->plan = file_walk_plan(sandbox, &walk->filesystem, scan);
    walk->plan.scope = target->scope;
    for (int wanted = PREFERENCE_MOST; wanted >= 0 && walk->fd < 0; wanted--) {
        LIST_EACH(process, sandbox->processes) {
            if (preference(sandbox, *process, target->pid) != wanted || walk->fd >= 0 ||
                r == -ETIMEDOUT)
                continue;
            r = open_root(walk, *process, facts);
            chosen = r == 0 ? *process : NULL;
        }
    }
    if (!chosen) {
        facts_lose_files(facts, GAP_UNREADABLE, NO_LAYER, "the sandbox's files were not read: %s",
                         explain_failure(r));
        return;
    }
    describe_filesystem(chosen, facts, &walk->filesystem);
    file_walk_find_host_paths(target, facts, &walk->filesystem);
    LIST_PUSH(&facts->arena, sandbox->filesystems, walk->filesystem);
}

void file_walk_share(struct file_walk *walk, const struct shared_image *image,
                     const struct id_maps *id_maps)
{
    AUTO_ARENA struct arena scratch = {0};
    struct overlay overlay = overlay_of(&scratch, walk->plan.mounts, id_maps, walk->host_mounts);

    if (!text_equals(overlay.key, image->key))
        return;
    walk->reuse = (struct reuse){open(overlay.upper, O_PATH | O_DIRECTORY | O_CLOEXEC),
                                 &image->recording, .records = false};
    walk->plan.reuse = walk->reuse.upper_fd >= 0 ? &walk->reuse : NULL;
}

void file_walk_close(struct file_walk *walk)
{
    if (walk->plan.reuse)
        fd_close(&walk->reuse.upper_fd);
    fd_close(&walk->fd);
}

/* Searches the kernel's command line. Every process can read that if the sandbox has a /proc,
 * unless the engine has masked the file. */
static void send_kernel_secrets(int root_fd, const struct walk_plan *plan, struct channel *channel)
{
    const struct mount *proc = mount_at(plan->mounts, "/proc");
    AUTO_ARENA struct arena arena = {0};
    AUTO(secret_set_clear)
    struct secret_set found = {.matcher = plan->scan.matcher, .arena = &arena};
    AUTO_BUFFER struct buffer text = {.sensitive = true};
    AUTO_FD int fd =
        proc && text_equals(proc->type, "proc") ? open_beneath(root_fd, "proc/cmdline") : -1;
    struct stat status;
    int r = 0;

    if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        r = buffer_read_file(&text, arena_printf(&arena, "/proc/self/fd/%d", fd), MIB);
    secret_set_add_text(&found, buffer_view(&text), TEXT_COMMAND);
    if (found.overflowed || (r < 0 && !(is_denial(r) && plan->has_workload_rights)))
        channel_send_gap(channel, GAP_UNREADABLE, FACT_ENVIRON, "proc/cmdline",
                         "the kernel's command line was not read whole: %s",
                         strerror(r < 0 ? -r : E2BIG));
    codec_secrets(channel_begin(channel, MESSAGE_KERNEL), &found.secrets);
    channel_end(channel);
}

int file_walk_send(int root_fd, const struct walk_plan *plan, struct channel *channel,
                   struct error *err)
{
    int r = channel_confine(channel, CONFINE_FILES, root_fd, err);

    if (r < 0)
        return r;
    if (plan->scan.wants_secrets)
        send_kernel_secrets(root_fd, plan, channel);
    walk_tree(root_fd, plan, channel);
    return 0;
}

int file_walk_run(const void *context, struct channel *channel, struct error *err)
{
    const struct file_walk *walk = context;
    AUTO_ARENA struct arena arena = {0};
    AUTO(unchanged_files_close) struct unchanged_files unchanged = {0};
    struct walk_plan plan = walk->plan;

    if (walk->scanned_image) {
        struct overlay overlay = overlay_of(&arena, plan.mounts, plan.id_maps, walk->host_mounts);

        unchanged = overlay_open_layers(&arena, &overlay, walk->scanned_image);
        plan.unchanged = &unchanged;
    }
    return file_walk_send(walk->fd, &plan, channel, err);
}

/* When the last process of a mount namespace exits, its volumes vanish from under the walk. */
static bool any_process_lives(const struct file_walk *walk, const struct sandbox *sandbox)
{
    LIST_EACH(process, sandbox->processes) {
        AUTO(timed_open_clear) struct timed_open opened = open_in_time(walk, *process, NULL);

        if (opened.result != -ESRCH && !(*process)->is_outside)
            return true;
    }
    return false;
}

bool file_walk_take_kernel_secrets(const struct worker *worker, struct facts *facts)
{
    struct wire wire = {.arena = &facts->arena};

    if (facts->sandbox.kernel_secrets.count == 0 &&
        wire_last_message(buffer_view(&worker->output), MESSAGE_KERNEL, &wire.in))
        codec_secrets(&wire, &facts->sandbox.kernel_secrets);
    return !wire.failed;
}

bool file_walk_take(const struct worker *worker, struct cursor messages)
{
    merge_files(((const struct file_walk *)worker->context)->facts, messages, NO_LAYER);
    return true;
}

void file_walk_receive(const struct worker *worker, struct facts *facts)
{
    bool is_valid = file_walk_take_kernel_secrets(worker, facts);

    merge_files(facts, buffer_view(&worker->output), NO_LAYER);
    if (worker->end != WORKER_DONE || !is_valid)
        facts_lose_files(facts, worker_gap_kind(worker), NO_LAYER,
                         "the sandbox's files were not read to their end: %s", worker->why.message);
    else if (!facts->sandbox.without_proc && !any_process_lives(worker->context, &facts->sandbox))
        facts_lose_files(facts, GAP_MISSING, NO_LAYER,
                         "the sandbox ended during the audit; audit it while it runs");
}
