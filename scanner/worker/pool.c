/* Starts workers, collects their output, and records how each one ended. */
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

struct host_resources host_resources_find(size_t workers)
{
    size_t cpus = workers ?: cpus_available();

    /* Sets libcrypto up once, so that each worker does not have to. */
    digest_of(ALGORITHM_SHA256, cursor_of(""), (uint8_t[SHA256_SIZE]){0});
    return (struct host_resources){workers ?: LESSER(cpus, POOL_DEFAULT_WIDTH_MAX),
                                   safeguards_missing()};
}

void pool_init(struct pool *pool, struct host_resources resources, int64_t deadline)
{
    void *shared = mmap(NULL, sizeof(struct progress_counters), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    *pool = (struct pool){.resources = resources,
                          .width = resources.cpus,
                          .deadline = deadline,
                          .counters = memory_check(shared == MAP_FAILED ? NULL : shared)};
}

void pool_clear(struct pool *pool)
{
    if (pool->counters)
        (void)munmap(MOVE(pool->counters, NULL), sizeof(struct progress_counters));
}

static int run_confined(const struct worker *worker, struct channel *channel, struct error *err)
{
    struct kept_fds kept = worker->keeps;
    int r = 0;

    if (worker->feed)
        kept.fds[kept.count++] = STDIN_FILENO;
    if (worker->confinement != CONFINE_NONE)
        confine_descriptors(kept, channel->fd);
    if (worker->confinement < CONFINEMENTS)
        r = channel_confine(channel, worker->confinement, ANYWHERE, err);
    if (r == 0)
        r = worker->run(worker->context, channel, err);
    if (r == 0 && worker->confinement == CONFINE_LATER && !channel->is_confined)
        return error_set(err, -EPERM, "its worker never confined itself");
    return r;
}

static _Noreturn void worker_main(const struct pool *pool, const struct worker *worker)
{
    struct channel channel = {.fd = worker->child.fd,
                              .counters = pool->counters,
                              .missing = pool->resources.missing,
                              .pending.sensitive = worker->output.sensitive};
    struct error err = {0};
    const char *message = err.message;

    if (worker->feed && dup2(worker->feeder.child.fd, STDIN_FILENO) < 0)
        _exit(EXIT_FAILURE);
    if (pool->prepare && !worker->is_unprepared)
        pool->prepare(pool->prepare_context);
    wire_number(channel_begin(&channel, MESSAGE_HELLO), WIRE_VERSION, WIRE_VERSION);
    channel_end(&channel);
    if (run_confined(worker, &channel, &err) < 0)
        wire_text(channel_begin(&channel, MESSAGE_ERROR), &message);
    else
        channel_begin(&channel, MESSAGE_DONE);
    channel_end(&channel);
    channel_flush(&channel);
    buffer_clear(&channel.pending);
#ifdef __SANITIZE_ADDRESS__
    __lsan_do_leak_check(); /* _exit would skip the check */
#endif
    _exit(EXIT_SUCCESS);
}

void pool_start(const struct pool *pool, struct worker *worker)
{
    worker->heard = clock_now();
    if (worker->child.pid > 0)
        return;

    worker->deadline =
        worker->lifetime > 0 ? worker->heard + (int64_t)worker->lifetime * 1000 : DEADLINE_NEVER;
    worker->feeder = PROGRAM_NONE;
    if ((worker->feed &&
         program_fork(&worker->feeder, worker->feed, worker->context, &worker->why) < 0) ||
        child_fork(&worker->child, &worker->why) < 0)
        worker->end = WORKER_CRASHED;
    else if (worker->child.pid == 0)
        worker_main(pool, worker);
    if (worker->feeder.child.pid > 0)
        fd_close(&worker->feeder.child.fd); /* no later worker may read it */
}

/* A feeder writes its error before it closes the pipe, so the error is there by the time the worker
 * ends. */
static void stop_feeder(struct worker *worker)
{
    if (worker->feeder.child.pid <= 0)
        return;
    if (program_has_errors(&worker->feeder)) {
        program_explain(&worker->feeder, &worker->why);
        worker->end = WORKER_INPUT_FAILED;
    }
    program_stop(&worker->feeder);
}

/* A worker is done only if it says so, in the right version, and then exits cleanly. */
static void record_end(struct worker *worker, int status)
{
    AUTO_ARENA struct arena scratch = {0};
    struct cursor stream = buffer_view(&worker->output);
    struct wire wire = {.arena = &scratch};
    enum message type = MESSAGE_HELLO;
    bool has_hello = wire_next(&stream, &type, &wire.in) && type == MESSAGE_HELLO &&
                     wire_number(&wire, 0, UINT32_MAX) == WIRE_VERSION;

    while (wire_next(&stream, &type, &wire.in))
        continue;

    worker->end = WORKER_CRASHED;
    if (WIFSIGNALED(status)) {
        error_set(&worker->why, -EIO, "its worker was ended by signal %d (%s)", WTERMSIG(status),
                  sigdescr_np(WTERMSIG(status)) ?: "unknown");
    } else if (status != 0 &&
               cursor_skip(&stream,
                           FATAL_PREFIX)) { /* the worker's standard error shares the pipe */
        stream = cursor_until(&stream, '\n');
        error_set(&worker->why, -EIO, "its worker gave up: %s", cursor_string(&scratch, stream));
    } else if (status != 0 || !has_hello || stream.left > 0 || type < MESSAGE_ERROR) {
        error_set(&worker->why, -EIO, "its worker stopped early, with status %d",
                  WEXITSTATUS(status));
    } else if (type == MESSAGE_ERROR) {
        const char *message = NULL;

        wire_text(&wire, &message);
        error_set(&worker->why, -EIO, "%s", message);
        worker->end = WORKER_FAILED;
    } else {
        worker->end = WORKER_DONE;
    }
}

static void offer_messages(struct worker *worker)
{
    struct cursor rest = buffer_view(&worker->output);
    enum message type = MESSAGE_HELLO;
    struct cursor body;
    size_t start = 0;
    size_t end = 0;

    if (!worker->take || !worker->take(worker, cursor_of("")))
        return;
    /* The messages that come before the files stay in the output. */
    while (wire_next(&rest, &type, &body)) {
        if (start == end && (type == MESSAGE_HELLO || type == MESSAGE_KERNEL))
            start = end = worker->output.len - rest.left;
        else if (type == MESSAGE_FILE || type == MESSAGE_GAP || type == MESSAGE_HEARTBEAT ||
                 type == MESSAGE_SPAN)
            end = worker->output.len - rest.left;
        else
            break;
    }
    if (end == start ||
        !worker->take(worker, cursor_slice(buffer_view(&worker->output), start, end)))
        return;
    memmove(&worker->output.data[start], &worker->output.data[end], worker->output.len - end);
    buffer_truncate(&worker->output, worker->output.len - (end - start));
}

static void receive(struct worker *worker)
{
    char block[64 * KIB];
    ssize_t got = TEMP_FAILURE_RETRY(read(worker->child.fd, block, sizeof(block)));

    worker->heard = clock_now();
    if (got <= 0) {
        record_end(worker, child_wait(&worker->child));
        stop_feeder(worker);
    } else if ((worker->received += (size_t)got) < LIMIT_WORKER_OUTPUT) {
        buffer_append(&worker->output, block, (size_t)got);
        offer_messages(worker);
    } else {
        child_stop(&worker->child);
        worker->end = WORKER_CRASHED;
        error_set(&worker->why, -EFBIG, "its worker's output is over the limit of %zu MiB",
                  LIMIT_WORKER_OUTPUT / MIB);
    }
    if (worker->output.sensitive && got > 0)
        explicit_bzero(block, (size_t)got);
}

static void stop_if_overdue(struct worker *worker)
{
    bool stalled = worker->stall_seconds > 0 &&
                   deadline_passed(worker->heard + (int64_t)worker->stall_seconds * 1000);

    if (worker->child.pid <= 0 || (!stalled && !deadline_passed(worker->deadline)))
        return;
    child_stop(&worker->child);
    worker->end = WORKER_STALLED;
    if (stalled)
        error_set(&worker->why, -ETIMEDOUT, "a read made no progress for %d seconds",
                  worker->stall_seconds);
    else
        error_set(&worker->why, -ETIMEDOUT, "it took over %d seconds", worker->lifetime);
}

bool worker_is_quiet(const struct worker *worker)
{
    return worker->child.pid > 0 && deadline_passed(worker->heard + QUIET_MILLISECONDS);
}

static void finish(struct pool *pool, struct worker *worker)
{
    if (MOVE(worker->ended, true))
        return;
    child_stop(&worker->child);
    stop_feeder(worker);
    if (worker->end == WORKER_TIMED_OUT)
        error_set(&worker->why, -ETIMEDOUT, "the time ran out; raise --timeout");
    if (pool->on_end)
        pool->on_end(pool->tick_context, worker);
}

struct running {
    struct worker *workers[POOL_WORKERS_MAX];
    size_t count;
    size_t first_waiting; /* all workers before this index have been started */
};

static void start_more(struct pool *pool, struct worker *workers, size_t count,
                       struct running *running)
{
    size_t busy = 0;

    for (size_t i = 0; i < running->count; i++)
        busy += !pool->overtakes || !worker_is_quiet(running->workers[i]);
    for (size_t i = running->first_waiting;
         i < count && busy < pool->width && running->count < POOL_WORKERS_MAX; i++) {
        struct worker *worker = &workers[i];
        bool waits = !worker->ended && !worker->admitted;

        if (waits && pool->may_start && !pool->may_start(worker))
            continue;
        running->first_waiting += i == running->first_waiting;
        if (!waits)
            continue;
        worker->admitted = true;
        pool_start(pool, worker);
        if (worker->child.pid > 0) {
            running->workers[running->count++] = worker;
            busy++;
        } else {
            finish(pool, worker);
        }
    }
}

/* Waits briefly for output, and removes the workers that have ended from `running`. */
static void poll_workers(struct pool *pool, struct running *running)
{
    struct pollfd waiting[POOL_WORKERS_MAX];
    size_t kept = 0;

    for (size_t i = 0; i < running->count; i++)
        waiting[i] = (struct pollfd){.fd = running->workers[i]->child.fd, .events = POLLIN};
    if (poll(waiting, running->count, deadline_left(pool->deadline, TICK_MILLISECONDS)) < 0)
        return;
    for (size_t i = 0; i < running->count; i++) {
        struct worker *worker = running->workers[i];

        if (waiting[i].revents)
            receive(worker);
        stop_if_overdue(worker);
        if (worker->child.pid > 0)
            running->workers[kept++] = worker;
        else
            finish(pool, worker);
    }
    running->count = kept;
}

void pool_run(struct pool *pool, struct worker *workers, size_t count)
{
    struct running running = {0};

    while (!deadline_passed(pool->deadline)) {
        start_more(pool, workers, count, &running);
        if (running.count == 0)
            break;
        poll_workers(pool, &running);
        if (pool->tick)
            pool->tick(pool->tick_context, pool->counters->files, pool->counters->bytes);
    }
    for (size_t i = 0; i < count; i++)
        finish(pool, &workers[i]);
}

enum gap_kind worker_gap_kind(const struct worker *worker)
{
    if (worker->end == WORKER_TIMED_OUT || worker->end == WORKER_STALLED)
        return GAP_TIMEOUT;
    if (worker->end == WORKER_INPUT_FAILED)
        return GAP_UNREADABLE;
    return worker->end == WORKER_CRASHED ? GAP_CRASH : GAP_DAMAGED;
}
