#include "scanner/process/filesystem.h"

#include <fcntl.h>

#include "scanner/base/limits.h"
#include "scanner/base/text.h"
#include "scanner/files/merge.h"
#include "scanner/files/mounts.h"
#include "scanner/process/handle.h"
#include "scanner/process/messages.h"

/* A supervisor may keep its jobs in a root of their own, so an unprivileged process comes first. */
static int preference(const struct process *process, uint32_t named)
{
    bool unprivileged = !process_is_root(process);

    if (process->is_scanner)
        return 8;
    return unprivileged * 4 + (process->pid == named) * 2 + process->is_init;
}

static int open_root(struct filesystem *filesystem, const struct process *process,
                     struct facts *facts)
{
    AUTO(handle_close) struct handle handle = HANDLE_CLOSED;
    struct sandbox *sandbox = &facts->sandbox;

    int r = handle_open(&handle, process->pid, process->started);
    sandbox->mounts.count = 0;
    if (r < 0 ||
        (r = mounts_read(&facts->arena, handle.thread_fd, "mountinfo", &sandbox->mounts)) < 0)
        return r;
    filesystem->fd = openat(handle.thread_fd, process->is_scanner ? "/" : "root",
                            O_PATH | O_DIRECTORY | O_CLOEXEC);
    return filesystem->fd < 0 ? -errno : 0;
}

static void note_other_roots(const struct process *chosen, struct facts *facts)
{
    LIST_EACH(item, facts->sandbox.processes) {
        const struct process *other = *item;

        if (process_is_root(other) || other->root_inode == 0 || chosen->root_inode == 0 ||
            (other->root_inode == chosen->root_inode && other->root_device == chosen->root_device &&
             other->threads.items[0].namespaces[NAMESPACE_MOUNT] ==
                 chosen->threads.items[0].namespaces[NAMESPACE_MOUNT]))
            continue;
        facts_add_gap(facts, (struct gap){GAP_UNSUPPORTED, FACT_FILES, location_of_process(other),
                                          "it has mounts or a root of its own, which were not "
                                          "read; audit it with --pid, or with --self from it"});
        return;
    }
}

void filesystem_open(struct filesystem *filesystem, uint32_t named, struct reading reading,
                     struct facts *facts)
{
    struct sandbox *sandbox = &facts->sandbox;
    const struct process *chosen = NULL;
    mount_list host = {0};
    int r = -ESRCH;

    *filesystem = (struct filesystem){
        .fd = -1,
        .plan = {reading, &sandbox->mounts, &sandbox->id_maps,
                 .denial_is_answer = sandbox->from_inside && geteuid() != 0},
    };
    for (int wanted = 8; wanted >= 0 && filesystem->fd < 0; wanted--) {
        LIST_EACH(process, sandbox->processes) {
            if (preference(*process, named) != wanted || filesystem->fd >= 0)
                continue;
            r = open_root(filesystem, *process, facts);
            chosen = r == 0 ? *process : NULL;
        }
    }

    if (!chosen)
        facts_lose_files(
            facts, GAP_UNREADABLE, NO_LAYER, "the sandbox's files were not read: %s",
            is_denial(r)
                ? "permission denied; run as root, or with CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH"
                : "none of its processes shows its root");
    else
        note_other_roots(chosen, facts);
    if (!sandbox->from_inside &&
        mounts_read(&facts->arena, AT_FDCWD, "/proc/self/mountinfo", &host) == 0)
        mounts_trace(&facts->arena, &sandbox->mounts, &host);
}

void filesystem_share(struct filesystem *filesystem, const struct shared_image *image,
                      const struct id_maps *id_maps)
{
    AUTO_ARENA struct arena scratch = {0};
    struct overlay overlay = overlay_of(&scratch, filesystem->plan.mounts, id_maps);

    if (!text_equals(overlay.key, image->key))
        return;
    filesystem->reuse =
        (struct reuse){open(overlay.upper, O_PATH | O_DIRECTORY | O_CLOEXEC), &image->recording};
    filesystem->plan.reuse = filesystem->reuse.upper_fd >= 0 ? &filesystem->reuse : NULL;
}

void filesystem_close(struct filesystem *filesystem)
{
    if (filesystem->plan.reuse)
        fd_close(&filesystem->reuse.upper_fd);
    fd_close(&filesystem->fd);
}

/* Every process can read it, if the sandbox has a /proc. An engine may have masked it. */
static void send_kernel_secrets(const struct filesystem *filesystem, struct channel *channel)
{
    const struct mount *proc = mount_at(filesystem->plan.mounts, "/proc");
    AUTO_ARENA struct arena arena = {0};
    AUTO(tally_clear)
    struct tally tally = {.matcher = filesystem->plan.reading.matcher, .arena = &arena};
    AUTO_BUFFER struct buffer text = {.sensitive = true};
    struct stat status;

    if (proc && text_equals(proc->type, "proc") &&
        fstatat(filesystem->fd, "proc/cmdline", &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISREG(status.st_mode) && buffer_read_at(&text, filesystem->fd, "proc/cmdline", MIB) == 0)
        tally_add_text(&tally, buffer_view(&text), TEXT_COMMAND);
    codec_secrets(channel_begin(channel, MESSAGE_KERNEL), &tally.secrets);
    channel_end(channel);
}

int filesystem_run(const void *context, struct channel *channel, struct error *err)
{
    const struct filesystem *filesystem = context;
    int r = channel_confine(channel, DUTY_FILES, filesystem->fd, err);

    if (r < 0)
        return r;
    if (filesystem->plan.reading.wants_secrets)
        send_kernel_secrets(filesystem, channel);
    walk_tree(filesystem->fd, &filesystem->plan, channel);
    return 0;
}

/* When the last process of a mount namespace exits, its volumes vanish from under the walk. */
static bool any_lives(const struct sandbox *sandbox)
{
    LIST_EACH(process, sandbox->processes)
        if (process_lives((*process)->pid, (*process)->started))
            return true;
    return false;
}

void filesystem_receive(const struct job *job, struct facts *facts)
{
    struct wire wire = {.arena = &facts->arena};

    if (last_message(buffer_view(&job->output), MESSAGE_KERNEL, &wire.in))
        codec_secrets(&wire, &facts->sandbox.kernel_secrets);
    merge_files(facts, buffer_view(&job->output), NO_LAYER);
    if (job->end != JOB_DONE)
        facts_lose_files(facts, job_gap_kind(job), NO_LAYER,
                         "the sandbox's files were not read to their end: %s", job->why.message);
    else if (!any_lives(&facts->sandbox))
        facts_lose_files(facts, GAP_MISSING, NO_LAYER,
                         "the sandbox ended during the audit; audit it while it runs");
}
