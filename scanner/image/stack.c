#include "scanner/image/stack.h"

#include "scanner/base/limits.h"
#include "scanner/base/text.h"
#include "scanner/files/merge.h"
#include "scanner/image/layer.h"
#include "scanner/image/span.h"

#define REMEDY  "save or copy the image again"
#define FOREIGN "is a foreign layer, whose URL is never fetched"

struct task {
    const struct stack *stack;
    const struct layer_plan *plan;
    struct job *job; /* shared by the layers that are one blob. NULL if there is none to run */
    bool last_use;
};

typedef LIST(struct cursor) stream_list;

static int feed_layer(const void *context, int fd, struct error *err)
{
    const struct task *task = context;
    AUTO(fetcher_stop) struct fetcher fetcher;

    fetcher_start(&fetcher, task->stack->remote);
    return fetch_layer(&fetcher, task->plan->digest, task->plan->blob.size, fd, err);
}

static int run_layer(const void *context, struct channel *channel, struct error *err)
{
    const struct task *task = context;
    const struct layer_plan *plan = task->plan;
    struct span span = {task->stack->fd, plan->blob.offset, plan->blob.size};
    enum algorithm inflated = digest_label_algorithm(plan->diff_id);
    AUTO_FD int fd = -1;

    if (plan->blob.place == BLOB_IN_FOLDER) {
        span.fd = fd = blob_open(task->stack->fd, plan->blob.name, &span.size, err);
        if (fd < 0)
            return fd;
    }

    int r = channel_confine(channel, DUTY_STREAM, ANYWHERE, err);
    if (r < 0)
        return r;

    /* Without SHA instructions, a second digest would take longer than all else together. */
    bool one_will_do =
        plan->digest && !text_equals(plan->digest, plan->diff_id) && span.size > LIMIT_TWO_DIGESTS;
    if (plan->blob.place == BLOB_IN_REGISTRY)
        span = (struct span){STDIN_FILENO, 0, SIZE_UNKNOWN};
    layer_read(span_supply(&span), digest_label_algorithm(plan->digest) ?: inflated,
               one_will_do ? ALGORITHM_NONE : inflated, task->stack->reading, channel);
    return 0;
}

/* Cuts messages into one stream for each layer, and finds the last layer's end. */
static stream_list split_layers(struct arena *arena, struct cursor messages, struct cursor *end)
{
    stream_list streams = {0};
    struct cursor rest = messages;
    enum message type = MESSAGE_HELLO;

    for (struct cursor body; wire_next(&rest, &type, &body);) {
        if (type != MESSAGE_LAYER_END)
            continue;
        LIST_PUSH(arena, streams, cursor_slice(messages, 0, messages.left - rest.left));
        messages = rest;
        *end = body;
    }
    return streams;
}

/* Why the layer is not what the image says it is, or NULL. */
static const char *verify(struct arena *arena, const struct layer_plan *plan, struct cursor stream)
{
    struct wire wire = {.arena = arena};
    struct layer_end end = {0};

    split_layers(arena, stream, &wire.in);
    layer_end_codec(&wire, &end);
    if (wire.failed)
        return "its worker did not finish";
    if (end.damage)
        return end.damage;
    if (plan->digest && !text_equals(plan->digest, end.stored))
        return "its content has another digest";
    if ((end.inflated || !plan->digest) && !text_equals(plan->diff_id, end.inflated))
        return arena_printf(arena, "its tar does not have the digest %s that the config states",
                            plan->diff_id);
    return NULL;
}

static void merge_layer(struct facts *facts, const struct task *task, const stream_list *scanned,
                        int index)
{
    const struct layer_plan *plan = task->plan;
    const struct job *job = task->job;
    const char *name =
        arena_printf(&facts->arena, "layer %d (%s)", index, plan->digest ?: plan->diff_id);
    struct cursor stream = cursor_of("");

    if (job) {
        stream = buffer_view(&job->output);
    } else if (plan->blob.place == BLOB_SCANNED && plan->blob.offset < scanned->count) {
        stream = scanned->items[plan->blob.offset];
    } else if (plan->blob.place == BLOB_NOT_A_TAR) {
        facts_lose_files(facts, GAP_DAMAGED, index, "%s: it is not a tar archive; " REMEDY, name);
        return;
    } else {
        facts_lose_files(facts, GAP_MISSING, index, "%s %s", name,
                         plan->foreign ? FOREIGN "; save the image with all its layers"
                                       : "is missing; " REMEDY);
        return;
    }

    merge_files(facts, stream, index);
    if (job && job->end == JOB_STARVED && plan->foreign) {
        facts_lose_files(facts, GAP_MISSING, index, "%s " FOREIGN ", and %s", name,
                         job->why.message);
        return;
    }
    if (job && job->end != JOB_DONE) {
        facts_lose_files(facts, job_gap_kind(job), index, "%s was not read to its end: %s", name,
                         job->why.message);
        return;
    }

    const char *damage = verify(&facts->arena, plan, stream);
    if (damage)
        facts_lose_files(facts, GAP_DAMAGED, index, "%s: %s; %s", name, damage,
                         task->stack->remote ? "push the image again" : REMEDY);
}

/* Gives each blob that is still to be read one job. Returns how many there are. */
static size_t plan_jobs(const struct stack *stack, struct task *tasks, struct job *jobs)
{
    AUTO_MAP struct map latest = {0};
    size_t count = 0;

    for (size_t i = 0; i < stack->description->layers.count; i++) {
        const struct layer_plan *plan = &stack->description->layers.items[i];
        struct task *twin = map_get(&latest, cursor_of(plan->blob.name));
        bool is_remote = stack->remote && plan->blob.place == BLOB_IN_REGISTRY;

        tasks[i] = (struct task){.stack = stack, .plan = plan};
        if (plan->blob.place != BLOB_IN_FILE && plan->blob.place != BLOB_IN_FOLDER && !is_remote)
            continue;
        if (twin) {
            twin->last_use = false;
            tasks[i].job = twin->job;
        } else {
            tasks[i].job = &jobs[count++];
            *tasks[i].job = (struct job){.run = run_layer,
                                         .context = &tasks[i],
                                         .duty = DUTY_PENDING,
                                         .keeps = {1, {stack->fd}},
                                         .feed = is_remote ? feed_layer : NULL};
        }
        tasks[i].last_use = true;
        map_put(&latest, cursor_of(plan->blob.name), &tasks[i]);
    }
    return count;
}

void stack_collect(const struct stack *stack, struct pool *pool, struct facts *facts)
{
    AUTO_ARENA struct arena scratch = {0};
    size_t count = stack->description->layers.count;
    struct task *tasks = arena_alloc(&scratch, count * sizeof(*tasks));
    struct job *jobs = arena_alloc(&scratch, count * sizeof(*jobs));
    stream_list scanned = split_layers(&scratch, stack->scanned, &(struct cursor){0});

    pool_run(pool, jobs, plan_jobs(stack, tasks, jobs));
    for (size_t i = 0; i < count; i++) {
        const struct layer_plan *plan = tasks[i].plan;

        LIST_PUSH(&facts->arena, facts->layers,
                  (struct layer){plan->digest ?: plan->diff_id, plan->instruction});
        merge_layer(facts, &tasks[i], &scanned, (int)i);
        if (tasks[i].last_use)
            buffer_clear(&tasks[i].job->output);
    }
}
