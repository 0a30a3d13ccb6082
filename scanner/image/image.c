#include "scanner/image/image.h"

#include <fcntl.h>

#include "scanner/base/deadline.h"
#include "scanner/files/ownership.h"
#include "scanner/image/source.h"
#include "scanner/image/spool.h"
#include "scanner/image/stack.h"

struct task {
    int fd;
    struct wish wish;
    struct reading reading;
};

static int run_description(const void *context, struct channel *channel, struct error *err)
{
    const struct task *task = context;

    return description_send(task->fd, &task->wish, task->reading, channel, err);
}

static void job_clear(struct job *job)
{
    buffer_clear(&job->output);
}

static int receive_description(struct arena *arena, const struct job *job, struct description *out,
                               struct error *err)
{
    struct cursor stream = buffer_view(&job->output);
    struct wire wire = {.arena = arena};
    enum message type = MESSAGE_HELLO;

    if (job->end != JOB_DONE)
        return error_set(err, -EIO, "%s", job->why.message);
    while (type != MESSAGE_IMAGE && wire_next(&stream, &type, &wire.in))
        continue;
    description_codec(&wire, out);
    if (type != MESSAGE_IMAGE || wire.failed)
        return error_set(err, -EBADMSG, "its worker sent a description that makes no sense");
    return 0;
}

/* Nothing is known yet, and that is still a report. */
static int give_up(struct facts *facts)
{
    facts->tree_partial = true;
    facts_add_gap(
        facts,
        (struct gap){GAP_TIMEOUT, facts->present, NOWHERE,
                     "the time ran out before the image's manifest was read; raise --timeout"});
    return 0;
}

static void adopt(struct facts *facts, const struct description *description)
{
    struct target *target = &facts->target;

    target->source = target->source ?: description->is_oci ? "oci-archive" : "docker-archive";
    target->digest = description->digest;
    target->platform = description->platform;
    facts->config = description->config;
    if (description->config_overflowed)
        facts_add_gap(facts, (struct gap){GAP_LIMIT, FACT_CONFIG, NOWHERE,
                                          "the config holds more secrets than a report lists"});
}

static int keep(struct source *source, struct platform platform, struct pool *pool,
                struct kept_image *kept, struct error *err)
{
    if (source->export.child.pid > 0) {
        kept->name = source->label;
        return 0;
    }

    int r = spool_if_streamed(&source->fd, pool, err);
    if (r < 0)
        return error_wrap(err, r, "%s", source->label);
    kept->wish = (struct wish){platform, source->name, source->prefix};
    kept->fd = fcntl(source->fd, F_DUPFD_CLOEXEC, 0);
    return kept->fd < 0 ? error_system(err, -errno, "cannot keep %s open", source->label) : 0;
}

int image_collect(const char *reference, struct platform platform, struct reading reading,
                  struct pool *pool, struct facts *facts, struct kept_image *kept,
                  struct error *err)
{
    AUTO(source_close) struct source source = SOURCE_CLOSED;
    struct description description = {0};

    int r = source_open(&facts->arena, reference, pool->deadline, &source, err);
    facts->target = (struct target){.kind = "image", .name = reference, .source = source.kind};
    facts->present =
        FACT_FILES | FACT_FILE_SECRETS | FACT_LAYERS | FACT_CONFIG | FACT_VARIABLES | FACT_AT_REST;
    if (r == 0 && kept)
        r = keep(&source, platform, pool, kept, err);
    if (r < 0)
        return r == -ETIMEDOUT && deadline_passed(pool->deadline) ? give_up(facts) : r;

    struct task task = {source.fd, {platform, source.name, source.prefix}, reading};
    AUTO(job_clear) struct job job = {.run = run_description, .context = &task};
    pool_run(pool, &job, 1);
    if (job.end == JOB_TIMED_OUT)
        return give_up(facts);
    if ((source.export.child.pid > 0 && (r = export_finish(&source.export, err)) < 0) ||
        (r = receive_description(&facts->arena, &job, &description, err)) < 0)
        return error_wrap(err, r, "%s", source.label);

    adopt(facts, &description);
    stack_collect(&(struct stack){&description, source.fd, buffer_view(&job.output), reading}, pool,
                  facts);
    if (description.damage && !facts->tree_partial)
        facts_lose_files(facts, GAP_DAMAGED, NO_LAYER, "%s: %s; save or copy the image again",
                         source.label, description.damage);
    job_clear(&job);
    ownership_settle(facts);
    return 0;
}
