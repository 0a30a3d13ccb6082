#include "scanner/live/discovery.h"

#include <fcntl.h>
#include <fnmatch.h>

#include "scanner/base/text.h"
#include "scanner/live/overlay.h"
#include "scanner/proc/cgroup.h"
#include "scanner/proc/handle.h"
#include "scanner/proc/own_kernel.h"
#include "scanner/tree/mounts.h"

#define START_TRIES        50
#define START_MICROSECONDS 20000

struct task {
    const struct container_pids *container;
    const selector_list *selectors;
};

static void codec_discovered(struct wire *wire, struct discovered *container)
{
    struct target *target = &container->found.target;

    target->kind = "container";
    wire_text(wire, &target->name);
    wire_text(wire, &target->source);
    wire_text(wire, &target->id);
    wire_optional(wire, &target->digest);
    wire_optional(wire, &target->image);
    wire_optional(wire, &target->namespace);
    wire_optional(wire, &target->pod);
    WIRE_FIELD(wire, container->found.pid, UINT32_MAX);
    wire_u64(wire, &container->found.started);
    wire_optional(wire, &container->image_key);
    wire_optional(wire, &container->problem);
    WIRE_FIELD(wire, container->is_left_out, 1);
}

static bool glob_matches(const char *glob, const char *text)
{
    return text && fnmatch(glob, text, 0) == 0;
}

/* The glob "agent" also matches "docker.io/library/agent:1.4". */
static bool image_matches(struct arena *arena, const char *glob, const char *image)
{
    const char *name = path_name(image);
    const char *repository = arena_copy(arena, image, (size_t)(name - image) + strcspn(name, ":@"));

    for (size_t at = 0; at <= (size_t)(name - image); at += strcspn(&image[at], "/") + 1)
        if (glob_matches(glob, &image[at]) || glob_matches(glob, &repository[at]))
            return true;
    return false;
}

/* What could not be read counts as a match. Otherwise the sweep would pass a container that it
 * never saw. */
static bool selector_matches(struct arena *arena, const struct selector *selector,
                             const struct runtime_state *state)
{
    const struct target *target = &state->found.target;

    if (!state->config)
        return true;
    if (text_equals(selector->key, "name"))
        return glob_matches(selector->glob, target->name) ||
               glob_matches(selector->glob, target->pod);
    if (text_equals(selector->key, "image"))
        return !target->image || image_matches(arena, selector->glob, target->image);
    if (text_equals(selector->key, "namespace"))
        return glob_matches(selector->glob, target->namespace);
    return !state->labels ||
           glob_matches(selector->glob, cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(
                                            state->labels, selector->key + strlen("label:"))));
}

/* Tests either the selectors of labels, or all the others. */
static bool is_selected(struct arena *arena, const selector_list *selectors, bool by_labels,
                        const struct runtime_state *state)
{
    LIST_EACH(selector, *selectors) {
        bool any = text_starts(selector->key, "label:") != by_labels;

        LIST_EACH(other, *selectors)
            any |= text_equals(other->key, selector->key) && selector_matches(arena, other, state);
        if (!any)
            return false;
    }
    return true;
}

/* For a moment, a new container is still the runtime's own process, which runs as root. */
static void await_start(const id_list *pids)
{
    AUTO_BUFFER struct buffer name = {0};

    for (int tries = 0; tries < START_TRIES; tries++) {
        process_read_file(pids->items[pids->count - 1], "comm", &name);
        if (!text_matches(buffer_text(&name), "runc:* runc? crun?"))
            return;
        (void)usleep(START_MICROSECONDS);
    }
}

/* A runtime's process has the host's root until it has entered the container. */
static bool has_the_hosts_root(struct arena *arena, uint32_t pid)
{
    struct statx own;
    struct statx host;

    return statx_cached(AT_FDCWD, arena_printf(arena, "/proc/%u/root", pid), 0, &own) == 0 &&
           statx_cached(AT_FDCWD, "/proc/1/root", 0, &host) == 0 && own.stx_ino == host.stx_ino &&
           own.stx_dev_major == host.stx_dev_major && own.stx_dev_minor == host.stx_dev_minor;
}

static int describe_container(const void *context, struct channel *channel, struct error *err)
{
    const struct task *task = context;
    AUTO_ARENA struct arena arena = {0};
    AUTO(runtime_state_clear) struct runtime_state state = {0};
    struct target *target = &state.found.target;
    bool wants_labels = false;

    LIST_EACH(selector, *task->selectors)
        wants_labels |= text_starts(selector->key, "label:");
    await_start(&task->container->pids);
    /* Under gVisor, the pause container's cgroup is the pod's only one, and holds all its
     * containers. */
    if (!runtime_state_read(&arena, task->container, wants_labels, &state) || state.is_exec ||
        (state.is_pause && !process_runs_own_kernel(state.found.pid)))
        return 0;
    /* An id of containerd's can be any word, and then it is kept whole. */
    if (!target->name && !target->pod && cgroup_container(cursor_of(target->id)).left > 0)
        target->name = arena_copy(&arena, target->id, SHORT_ID_LENGTH);
    if (!target->name)
        target->name = target->pod ?: target->id;

    bool has_labels = is_selected(&arena, task->selectors, true, &state);
    if (!is_selected(&arena, task->selectors, false, &state) || (!has_labels && !target->pod))
        return 0;

    struct discovered container = {
        .found = state.found,
        .image_key = overlay_claimed_key(&arena, state.found.pid, state.found.started),
        .is_left_out = !has_labels};
    if (has_the_hosts_root(&arena, state.found.pid) && !process_runs_own_kernel(state.found.pid))
        container.problem =
            "its root is the host's own, which a sweep does not read; audit it with --pid";
    codec_discovered(channel_begin(channel, MESSAGE_CONTAINER), &container);
    channel_end(channel);
    return 0;
}

static void receive(struct arena *arena, const struct worker *worker, struct discovery *out)
{
    const char *id = ((const struct task *)worker->context)->container->id ?: "unknown";
    struct wire wire = {.arena = arena};
    struct discovered container = {0};
    bool is_there = wire_last_message(buffer_view(&worker->output), MESSAGE_CONTAINER, &wire.in);

    if (is_there)
        codec_discovered(&wire, &container);
    if (worker->end != WORKER_DONE || wire.failed)
        container = (struct discovered){
            .found.target = {.kind = "container",
                             .name = arena_printf(arena, "%.*s", SHORT_ID_LENGTH, id),
                             .source = "cgroup",
                             .id = id},
            .problem = arena_string(arena, worker->why.message)};
    if (container.is_left_out)
        out->left_out_by_pod_labels++;
    else if (is_there || container.problem)
        LIST_PUSH(arena, out->containers, container);
}

static int compare_images(const void *left, const void *right)
{
    const struct discovered *a = left;
    const struct discovered *b = right;

    return text_compare(a->image_key, b->image_key) ?: ORDER(a->found.started, b->found.started);
}

int discovery_run(struct arena *arena, const selector_list *selectors, struct pool *pool,
                  struct discovery *out, struct error *err)
{
    AUTO_ARENA struct arena scratch = {0};
    container_pids_list all = {0};
    struct map scanned;

    int r = cgroup_scan_all(arena, &all, &scanned, err);
    if (r < 0)
        return r;

    struct task *tasks = arena_alloc(&scratch, all.count * sizeof(*tasks));
    struct worker *workers = arena_alloc(&scratch, all.count * sizeof(*workers));
    for (size_t i = 0; i < all.count; i++) {
        tasks[i] = (struct task){&all.items[i], selectors};
        workers[i] = (struct worker){.run = describe_container,
                                     .context = &tasks[i],
                                     .confinement = CONFINE_PROCESSES,
                                     .stall_seconds = LIMIT_DESCRIBE};
    }
    pool_run(pool, workers, all.count);
    for (size_t i = 0; i < all.count; i++) {
        receive(arena, &workers[i], out);
        buffer_clear(&workers[i].output);
    }
    LIST_SORT(out->containers, compare_images);
    LIST_EACH(container, out->containers)
        container->found.scanned_processes = scanned;

    mount_list host = {0};
    if (mounts_read(arena, AT_FDCWD, "/proc/self/mountinfo", &host) == 0)
        LIST_EACH(container, out->containers)
            container->found.host_mounts = host;
    return 0;
}
