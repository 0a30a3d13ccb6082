#include "scanner/live/live.h"

#include <fcntl.h>

#include "scanner/base/text.h"
#include "scanner/image/config.h"
#include "scanner/live/filesystem.h"
#include "scanner/live/memory_workers.h"
#include "scanner/live/nested_roots.h"
#include "scanner/live/read_process.h"
#include "scanner/proc/kernel.h"
#include "scanner/proc/nameless_search.h"
#include "scanner/proc/own_process.h"
#include "scanner/proc/process_codec.h"

void live_add_gap(struct facts *facts, enum gap_kind kind, uint32_t spoils,
                  const struct process *process, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    facts_add_gap(facts,
                  (struct gap){kind, spoils, process ? location_of_process(process) : NOWHERE,
                               arena_vprintf(&facts->arena, format, args)});
    va_end(args);
}

static int run_finder(const void *context, struct channel *channel, struct error *err)
{
    const struct live *live = context;

    return find_sandbox_send(live->target, live->scan, live->pool->deadline, channel, err);
}

/* Adds a gap, and sets `unseen`, if the processes cannot be seen. */
static int find_in_worker(struct live *live, struct error *err)
{
    struct worker worker = {
        .run = run_finder,
        .context = live,
        .confinement = CONFINE_LATER,
        .output.sensitive = true,
        .stall_seconds =
            STALL_SECONDS + (live->target->kind == LIVE_CONTAINER ? 2 * LIMIT_ENGINE_REPLY : 0)};
    struct wire wire = {.arena = &live->facts->arena};
    int r = 0;

    pool_run(live->pool, &worker, 1);
    learn_values(wire.arena, buffer_view(&worker.output), live->scan.matcher);
    if (worker.end == WORKER_FAILED)
        r = error_set(err, -ESRCH, "%s", worker.why.message);
    else if (worker.end == WORKER_DONE &&
             wire_last_message(buffer_view(&worker.output), MESSAGE_SANDBOX, &wire.in))
        codec_found_sandbox(&wire, &live->found);
    if (worker.end != WORKER_DONE || wire.failed) {
        live->unseen =
            arena_printf(wire.arena, "the processes were not listed: %s", worker.why.message);
        facts_lose_all(live->facts, worker_gap_kind(&worker), live->unseen);
    } else if (live->found.hidden) {
        live->unseen = live->found.hidden;
        facts_lose_all(live->facts, GAP_UNSUPPORTED, live->unseen);
    }
    buffer_clear(&worker.output);
    return r;
}

static void receive_process(struct live *live, const struct worker *worker, struct tracked *tracked)
{
    bool is_valid = process_table_receive(&live->table, live->facts, live->scan.matcher,
                                          buffer_view(&worker->output), tracked);
    enum gap_kind kind = worker->end == WORKER_FAILED ? GAP_UNREADABLE : worker_gap_kind(worker);

    if (worker->end != WORKER_DONE || !is_valid)
        tracked->failure = (struct gap){kind, FACTS_OF_PROCESSES, NOWHERE,
                                        arena_string(&live->facts->arena, worker->why.message)};
    else if (!tracked->tracking.has_ended)
        tracked->failure = (struct gap){0};
}

static int compare_youngest_first(const void *left, const void *right)
{
    const struct read_process_task *a = left;
    const struct read_process_task *b = right;

    return ORDER(b->tracked->process->started, a->tracked->process->started);
}

/* The youngest process is read first, because it is the likeliest to end. */
static void read_processes(struct live *live)
{
    LIST(struct read_process_task) tasks = {0};
    bool under_gvisor = live->facts->sandbox.gvisor;
    const struct buffer *own_environ =
        live->facts->sandbox.without_proc ? &live->own_environ : NULL;

    LIST_EACH(tracked, live->table.all)
        if (!(*tracked)->tracking.has_ended)
            LIST_PUSH(&live->scratch, tasks,
                      (struct read_process_task){*tracked, &live->found, live->scan, under_gvisor,
                                                 own_environ, .is_for_watch = false});
    LIST_SORT(tasks, compare_youngest_first);

    struct worker *workers = arena_alloc(&live->scratch, tasks.count * sizeof(*workers));
    for (size_t i = 0; i < tasks.count; i++)
        workers[i] =
            (struct worker){.run = read_process_run,
                            .context = &tasks.items[i],
                            .confinement = under_gvisor ? CONFINE_ACCESS_TESTS : CONFINE_PROCESSES,
                            .stall_seconds = STALL_SECONDS,
                            .output.sensitive = true};
    pool_run(live->pool, workers, tasks.count);
    for (size_t i = 0; i < tasks.count; i++) {
        receive_process(live, &workers[i], tasks.items[i].tracked);
        buffer_clear(&workers[i].output);
    }
    process_table_publish(&live->table, live->facts);
}

static void receive_memory(struct live *live, const struct worker *worker, struct process *process)
{
    struct tracked *tracked = process_table_find(&live->table, process->pid);
    struct cursor body;
    bool is_valid = wire_last_message(buffer_view(&worker->output), MESSAGE_MEMORY, &body) &&
                    process_take_memory(&live->facts->arena, process, body);

    if (worker->end != WORKER_DONE || !is_valid) {
        process->outcomes[PART_MEMORY] = OUTCOME_FAILED;
        live_add_gap(live->facts, worker_gap_kind(worker), FACT_MEMORY, process,
                     "its memory was not read: %s", worker->why.message);
    }
    tracked->tracking.is_whole = process->outcomes[PART_MEMORY] != OUTCOME_ENDED;
}

/* The memory of a process outside the sandbox matters only if one inside has its user. */
static bool shares_user_with_sandbox(const struct sandbox *sandbox, const struct process *outer)
{
    const struct thread *theirs = outer->threads.items;

    LIST_EACH(process, sandbox->processes)
        if (!(*process)->is_outside && process_has_uid(*process, theirs->uid[ID_EFFECTIVE]) &&
            (*process)->threads.items[0].namespaces[NAMESPACE_USER] ==
                theirs->namespaces[NAMESPACE_USER])
            return true;
    return false;
}

static bool needs_memory_search(const struct live *live, const struct process *process)
{
    if (process->is_outside && !shares_user_with_sandbox(&live->facts->sandbox, process))
        return false;
    /* The scanner's own copies of the secrets do not count. */
    return (live->facts->present & FACT_MEMORY) && !process->is_scanner && !process->gone &&
           !process_table_find(&live->table, process->pid)->tracking.is_whole;
}

/* The files and the memory of each process are searched in parallel. */
void live_search(struct live *live)
{
    struct sandbox *sandbox = &live->facts->sandbox;
    AUTO(file_walk_close) struct file_walk walk = {.fd = -1};
    size_t processes = sandbox->processes.count;
    struct worker *workers = arena_alloc(&live->scratch, (processes + 1) * sizeof(*workers));
    size_t count = 0;

    nameless_files_search(live->scan, live->pool, live->facts);
    file_walk_open(&walk, live->target, live->scan, live->pool->deadline, live->facts);
    /* A job's filesystem may not last, so it comes before the first, which takes the longest. */
    nested_roots_read(live);
    walk.scanned_image = live->scanned_image;
    if (live->image && walk.fd >= 0)
        file_walk_share(&walk, live->image, &sandbox->id_maps);
    if (walk.fd >= 0)
        workers[count++] =
            (struct worker){.run = file_walk_run,
                            .context = &walk,
                            .take = live->keeps_files ? NULL : file_walk_take,
                            .confinement = CONFINE_LATER,
                            .keeps = {walk.plan.reuse ? 2 : 1, {walk.fd, walk.reuse.upper_fd}},
                            .stall_seconds = STALL_SECONDS};
    LIST_EACH(process, sandbox->processes)
        if (needs_memory_search(live, *process))
            workers[count++] = memory_worker(&live->scratch, *process, live->scan);

    memory_workers_run(live->pool, workers, count);
    for (size_t i = 0; i < count; i++) {
        if (workers[i].run == file_walk_run) {
            file_walk_receive(&workers[i], live->facts);
            live->files = MOVE(workers[i].output, (struct buffer){0});
        } else {
            receive_memory(live, &workers[i], memory_worker_process(&workers[i]));
        }
        buffer_clear(&workers[i].output);
    }
}

void live_search_late(struct live *live)
{
    nested_roots_read(live);
    buffer_truncate(&live->files, wire_whole_messages(buffer_view(&live->files)).left);
    buffer_append(&live->files, buffer_text(&live->nested_files), live->nested_files.len);
    buffer_clear(&live->nested_files);
}

/* Without /proc, the scanner knows of no process but its own. */
static void find_without_proc(struct live *live)
{
    struct found_sandbox *found = &live->found;
    struct process_id id = {.pid = live->target->self_parent ?: (uint32_t)getpid()};

    *found = (struct found_sandbox){.first_pid = id.pid, .scanner_pid = id.pid};
    config_read_settings(&live->facts->arena, live->scan.matcher, NULL, &found->config);
    LIST_PUSH(&live->facts->arena, found->processes, id);

    struct process *own = process_table_add(&live->table, &live->facts->arena, id)->process;
    if (own->threads.count > 0)
        return;
    own_process_describe(&live->facts->arena, own);
    live->own_environ.sensitive = true;
    own_environ_copy(&live->own_environ);
}

static void record_sandbox(struct live *live)
{
    struct facts *facts = live->facts;
    const struct found_sandbox *found = &live->found;

    if (live->target->kind != LIVE_FOUND) {
        facts->target.name = found->target.name ?: facts->target.name;
        facts->target.source = found->target.source ?: "proc";
        facts->target.digest = found->target.digest;
    }
    facts->config = found->config;
    facts->sandbox.has_config = found->has_config;
    facts->sandbox.privileged = found->privileged;
    facts->sandbox.id_maps = found->id_maps;
    if (found->overflowed)
        live_add_gap(facts, GAP_LIMIT, FACTS_OF_PROCESSES, NULL,
                     "the sandbox has over %zu processes, and the rest are not read",
                     LOWERED(LIMIT_PROCESSES));
}

static struct target name_target(struct arena *arena, const struct live_target *target)
{
    if (target->kind == LIVE_FOUND)
        return target->found->target;
    if (target->kind == LIVE_CONTAINER)
        return (struct target){.kind = "container", .name = target->container};
    if (target->kind == LIVE_SELF)
        return (struct target){.kind = "self", .name = "this sandbox"};
    return (struct target){.kind = "pid", .name = arena_printf(arena, "pid %u", target->pid)};
}

int live_find_sandbox(struct live *live, struct error *err)
{
    struct facts *facts = live->facts;

    facts->target = name_target(&facts->arena, live->target);
    facts->sandbox.from_inside = live->target->kind == LIVE_SELF;

    int r = kernel_examine(facts, live_target_host_mounts(live->target), err);
    if (r < 0)
        return r;
    live->earlier_pids.count = 0;
    if (facts->sandbox.without_proc)
        find_without_proc(live);
    else if ((r = list_numbers(&live->scratch, AT_FDCWD, "/proc", SIZE_MAX, &live->earlier_pids)) <
             0)
        return error_system(err, r, "cannot list the processes");
    else if ((r = find_in_worker(live, err)) < 0)
        return error_wrap(err, r, "%s", facts->target.name);
    record_sandbox(live);
    return 0;
}

int live_seek_new_values(struct live *live, struct error *err)
{
    struct matcher *matcher = live->scan.matcher;
    bool reads_again = matcher_has_new_values(matcher);
    int r = 0;

    if (live->scan.wants_secrets)
        r = matcher_seek_learned(matcher, live->facts->present & FACT_MEMORY, err);
    /* A secret of one process may be in another's environ or command line under an innocent name.
     */
    if (r == 0 && reads_again)
        read_processes(live);
    return r;
}

/* A runtime's helper takes the container's user before it executes the entry point. Until then it
 * has none of the container's variables, and would pass for a clean workload. */
static void check_first_process(struct live *live, const struct process *first)
{
    bool is_container = live->target->kind == LIVE_CONTAINER || live->target->kind == LIVE_FOUND;

    if (text_starts(first->name, "runc:[") ||
        (is_container && text_matches(first->name, "runc crun")))
        live_add_gap(live->facts, GAP_MISSING, FACTS_OF_PROCESSES | FACT_FILES, first,
                     "the container has not started its entry point yet; audit it once it runs");
    if (!live->found.has_config)
        live->facts->config.invocation = first->invocation;
}

int live_read_processes(struct live *live, struct error *err)
{
    int r = live_find_sandbox(live, err);
    if (r < 0 || live->unseen || (r = matcher_seek_learned(live->scan.matcher, false, err)) < 0)
        return r;

    LIST_EACH(id, live->found.processes) {
        struct tracked *tracked = process_table_add(&live->table, &live->facts->arena, *id);

        tracked->was_listed = true;
        tracked->process->is_init = id->pid == live->found.first_pid;
        tracked->process->is_scanner = id->pid == live->found.scanner_pid;
    }
    read_processes(live);
    if ((r = live_seek_new_values(live, err)) < 0)
        return r;

    const struct process *first = sandbox_process(&live->facts->sandbox, live->found.first_pid);
    if (first)
        check_first_process(live, first);
    return 0;
}

void live_clear(struct live *live)
{
    process_table_clear(&live->table);
    arena_clear(&live->scratch);
    buffer_clear(&live->own_environ);
    buffer_clear(&live->files);
    buffer_clear(&live->nested_files);
}
