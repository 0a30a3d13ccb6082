#include "scanner/worker/pool.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "scanner/base/deadline.h"
#include "scanner/base/limits.h"
#include "scanner/worker/cpus.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#define TICK_MILLISECONDS  100
#define QUIET_MILLISECONDS 1000

struct means means_find(size_t jobs)
{
    size_t cpus = jobs ?: cpus_available();

    /* Or each worker would set libcrypto up for itself. */
    digest_of(ALGORITHM_SHA256, cursor_of(""), (uint8_t[SHA256_SIZE]){0});
    return (struct means){jobs ?: LESSER(cpus, POOL_WIDTH_MOST), safeguards_missing()};
}

void pool_init(struct pool *pool, struct means means, int64_t deadline)
{
    void *shared =
        mmap(NULL, sizeof(struct meter), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    *pool = (struct pool){.means = means,
                          .width = means.cpus,
                          .deadline = deadline,
                          .meter = memory_check(shared == MAP_FAILED ? NULL : shared)};
}

void pool_clear(struct pool *pool)
{
    if (pool->meter)
        (void)munmap(MOVE(pool->meter, NULL), sizeof(struct meter));
}

static int run_confined(const struct job *job, struct channel *channel, struct error *err)
{
    struct keepsakes kept = job->keeps;
    int r = 0;

    if (job->feed)
        kept.fds[kept.count++] = STDIN_FILENO;
    if (job->duty != DUTY_TRUSTED)
        confine_descriptors(kept, channel->fd);
    if (job->duty < DUTIES)
        r = channel_confine(channel, job->duty, ANYWHERE, err);
    if (r == 0)
        r = job->run(job->context, channel, err);
    if (r == 0 && job->duty == DUTY_PENDING && !channel->is_confined)
        return error_set(err, -EPERM, "its worker never confined itself");
    return r;
}

static _Noreturn void work(const struct pool *pool, const struct job *job)
{
    struct channel channel = {.fd = job->child.fd,
                              .meter = pool->meter,
                              .missing = pool->means.missing,
                              .pending.sensitive = job->output.sensitive};
    struct error err = {0};
    const char *message = err.message;

    if (job->feed && dup2(job->feeder.child.fd, STDIN_FILENO) < 0)
        _exit(EXIT_FAILURE);
    wire_number(channel_begin(&channel, MESSAGE_HELLO), WIRE_VERSION, WIRE_VERSION);
    channel_end(&channel);
    if (run_confined(job, &channel, &err) < 0)
        wire_text(channel_begin(&channel, MESSAGE_ERROR), &message);
    else
        channel_begin(&channel, MESSAGE_DONE);
    channel_end(&channel);
    channel_flush(&channel);
    buffer_clear(&channel.pending);
#ifdef __SANITIZE_ADDRESS__
    __lsan_do_leak_check(); /* _exit skips it */
#endif
    _exit(EXIT_SUCCESS);
}

void pool_start(const struct pool *pool, struct job *job)
{
    job->heard = clock_now();
    if (job->child.pid > 0)
        return;

    job->deadline = job->lifetime > 0 ? job->heard + (int64_t)job->lifetime * 1000 : DEADLINE_NEVER;
    job->feeder = PROGRAM_NONE;
    if ((job->feed && program_fork(&job->feeder, job->feed, job->context, &job->why) < 0) ||
        child_fork(&job->child, &job->why) < 0)
        job->end = JOB_CRASHED;
    else if (job->child.pid == 0)
        work(pool, job);
    if (job->feeder.child.pid > 0)
        fd_close(&job->feeder.child.fd); /* no later worker may read it */
}

/* A feeder gives its reason before it closes the pipe, and so before the worker sees the end. */
static void dismiss_feeder(struct job *job)
{
    if (job->feeder.child.pid <= 0)
        return;
    if (program_complained(&job->feeder)) {
        program_explain(&job->feeder, &job->why);
        job->end = JOB_STARVED;
    }
    program_stop(&job->feeder);
}

/* A worker is done only if it says so, in the right version, and then exits cleanly. */
static void conclude(struct job *job, int status)
{
    AUTO_ARENA struct arena scratch = {0};
    struct cursor stream = buffer_view(&job->output);
    struct wire wire = {.arena = &scratch};
    enum message type = MESSAGE_HELLO;
    bool greeted = wire_next(&stream, &type, &wire.in) && type == MESSAGE_HELLO &&
                   wire_number(&wire, 0, UINT32_MAX) == WIRE_VERSION;

    while (wire_next(&stream, &type, &wire.in))
        continue;

    job->end = JOB_CRASHED;
    if (WIFSIGNALED(status)) {
        error_set(&job->why, -EIO, "its worker was ended by signal %d (%s)", WTERMSIG(status),
                  sigdescr_np(WTERMSIG(status)) ?: "unknown");
    } else if (status != 0 && cursor_skip(&stream, FATAL_PREFIX)) { /* its standard error */
        stream = cursor_until(&stream, '\n');
        error_set(&job->why, -EIO, "its worker gave up: %s", cursor_string(&scratch, stream));
    } else if (status != 0 || !greeted || stream.left > 0 || type < MESSAGE_ERROR) {
        error_set(&job->why, -EIO, "its worker stopped early, with status %d", WEXITSTATUS(status));
    } else if (type == MESSAGE_ERROR) {
        const char *message = NULL;

        wire_text(&wire, &message);
        error_set(&job->why, -EIO, "%s", message);
        job->end = JOB_FAILED;
    } else {
        job->end = JOB_DONE;
    }
}

static void offer(struct job *job)
{
    struct cursor rest = buffer_view(&job->output);
    enum message type = MESSAGE_HELLO;
    struct cursor body;

    if (!job->take || !wire_next(&rest, &type, &body) || !job->take(job, cursor_of("")))
        return;

    size_t start = job->output.len - rest.left; /* the greeting stays, for `conclude` */
    size_t end = start;
    while (wire_next(&rest, &type, &body) &&
           (type == MESSAGE_FILE || type == MESSAGE_GAP || type == MESSAGE_PULSE))
        end = job->output.len - rest.left;
    if (end == start || !job->take(job, cursor_slice(buffer_view(&job->output), start, end)))
        return;
    memmove(&job->output.data[start], &job->output.data[end], job->output.len - end);
    buffer_truncate(&job->output, job->output.len - (end - start));
}

static void receive(struct job *job)
{
    char block[64 * KIB];
    ssize_t got = TEMP_FAILURE_RETRY(read(job->child.fd, block, sizeof(block)));

    job->heard = clock_now();
    if (got <= 0) {
        conclude(job, child_wait(&job->child));
        dismiss_feeder(job);
    } else if ((job->received += (size_t)got) < LIMIT_WORKER_OUTPUT) {
        buffer_append(&job->output, block, (size_t)got);
        offer(job);
    } else {
        child_stop(&job->child);
        job->end = JOB_CRASHED;
        error_set(&job->why, -EFBIG, "its facts pass the limit of %zu MiB",
                  LIMIT_WORKER_OUTPUT / MIB);
    }
    if (job->output.sensitive && got > 0)
        explicit_bzero(block, (size_t)got);
}

static void mind_the_time(struct job *job)
{
    bool stalled = job->patience > 0 && deadline_passed(job->heard + (int64_t)job->patience * 1000);

    if (job->child.pid <= 0 || (!stalled && !deadline_passed(job->deadline)))
        return;
    child_stop(&job->child);
    job->end = JOB_STALLED;
    if (stalled)
        error_set(&job->why, -ETIMEDOUT, "a read made no headway for %d seconds", job->patience);
    else
        error_set(&job->why, -ETIMEDOUT, "it took over %d seconds", job->lifetime);
}

bool job_is_quiet(const struct job *job)
{
    return job->child.pid > 0 && deadline_passed(job->heard + QUIET_MILLISECONDS);
}

static void finish(struct pool *pool, struct job *job)
{
    if (MOVE(job->ended, true))
        return;
    child_stop(&job->child);
    dismiss_feeder(job);
    if (job->end == JOB_TIMED_OUT)
        error_set(&job->why, -ETIMEDOUT, "the time ran out; raise --timeout");
    if (pool->on_end)
        pool->on_end(pool->tick_context, job);
}

struct running {
    struct job *jobs[POOL_JOBS_MOST];
    size_t count;
    size_t first_waiting; /* all before it have been started */
};

static void start_more(struct pool *pool, struct job *jobs, size_t count, struct running *running)
{
    size_t busy = 0;

    for (size_t i = 0; i < running->count; i++)
        busy += !pool->overtakes || !job_is_quiet(running->jobs[i]);
    for (size_t i = running->first_waiting;
         i < count && busy < pool->width && running->count < POOL_JOBS_MOST; i++) {
        struct job *job = &jobs[i];
        bool waits = !job->ended && !job->admitted;

        if (waits && pool->may_start && !pool->may_start(job))
            continue;
        running->first_waiting += i == running->first_waiting;
        if (!waits)
            continue;
        job->admitted = true;
        pool_start(pool, job);
        if (job->child.pid > 0) {
            running->jobs[running->count++] = job;
            busy++;
        } else {
            finish(pool, job);
        }
    }
}

/* Waits a moment for output, and lets go of the jobs that have ended. */
static void listen_to(struct pool *pool, struct running *running)
{
    struct pollfd waiting[POOL_JOBS_MOST];
    size_t kept = 0;

    for (size_t i = 0; i < running->count; i++)
        waiting[i] = (struct pollfd){.fd = running->jobs[i]->child.fd, .events = POLLIN};
    if (poll(waiting, running->count, deadline_left(pool->deadline, TICK_MILLISECONDS)) < 0)
        return;
    for (size_t i = 0; i < running->count; i++) {
        struct job *job = running->jobs[i];

        if (waiting[i].revents)
            receive(job);
        mind_the_time(job);
        if (job->child.pid > 0)
            running->jobs[kept++] = job;
        else
            finish(pool, job);
    }
    running->count = kept;
}

void pool_run(struct pool *pool, struct job *jobs, size_t count)
{
    struct running running = {0};

    while (!deadline_passed(pool->deadline)) {
        start_more(pool, jobs, count, &running);
        if (running.count == 0)
            break;
        listen_to(pool, &running);
        if (pool->tick)
            pool->tick(pool->tick_context, pool->meter->files, pool->meter->bytes);
    }
    for (size_t i = 0; i < count; i++)
        finish(pool, &jobs[i]);
}

enum gap_kind job_gap_kind(const struct job *job)
{
    if (job->end == JOB_TIMED_OUT || job->end == JOB_STALLED)
        return GAP_TIMEOUT;
    if (job->end == JOB_STARVED)
        return GAP_UNREADABLE;
    return job->end == JOB_CRASHED ? GAP_CRASH : GAP_DAMAGED;
}
