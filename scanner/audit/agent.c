#include "scanner/audit/agent.h"

#include <poll.h>
#include <sys/prctl.h>

#include "scanner/audit/live_audit.h"
#include "scanner/base/deadline.h"
#include "scanner/base/text.h"
#include "scanner/run/settle.h"
#include "scanner/worker/owner_ids.h"

struct agent {
    int input;
    const struct run_request *run; /* NULL unless the agent is a child of the run */
    struct buffer received;
    struct channel channel;
    struct arena arena; /* it holds the request's secrets, and so is wiped */
    struct agent_request request;
    struct matcher *matcher;
    struct live_target target;
    struct pool pool;
    struct facts facts;
    struct live_audit audit;
    struct process_watch watch;
    bool has_asked_for_trigger;
};

/* Returns 1 for a message of the wanted type, and 0 if no message has come in that time. */
static int receive(struct agent *agent, enum message wanted, int milliseconds, struct error *err)
{
    for (;;) {
        struct cursor rest = buffer_view(&agent->received);
        struct wire wire = {.arena = &agent->arena};
        enum message type = MESSAGE_HELLO;
        char block[4 * KIB];

        if (wire_next(&rest, &type, &wire.in)) {
            if (type == MESSAGE_AGENT_REQUEST)
                codec_agent_request(&wire, &agent->request);
            buffer_drop(&agent->received, agent->received.len - rest.left);
            if (type != wanted || wire.failed)
                return error_set(err, -EBADMSG, "the portable build is of another version");
            return 1;
        }
        if (poll(&(struct pollfd){agent->input, POLLIN, 0}, 1, milliseconds) == 0)
            return 0;

        ssize_t got = read(agent->input, block, sizeof(block));
        if (got <= 0)
            return error_set(err, -EPIPE, "the run has ended");
        buffer_append(&agent->received, block, (size_t)got);
        explicit_bzero(block, sizeof(block));
    }
}

static void send_message(struct agent *agent, enum message type)
{
    channel_begin(&agent->channel, type);
    channel_end(&agent->channel);
    channel_flush(&agent->channel);
}

/* The facts of the run's image, if the container is of that very image. */
static const struct facts *scanned_image(const struct agent *agent)
{
    const struct run_request *run = agent->run;

    if (!run || !run->image)
        return NULL;
    if (!run->image->name) /* the run has loaded the image itself */
        return run->driver == &engine_driver ? run->image_facts : NULL;

    AUTO(json_wipe) cJSON *container = json_parse(cursor_of(agent->request.description ?: ""));
    const char *id = json_text(container, "Image") ?: ""; /* Podman's has no algorithm */
    bool is_same =
        text_equals(id, run->image->id) || text_equals(id, strchr(run->image->id, ':') + 1);
    return is_same ? run->image_facts : NULL;
}

static int prepare(struct agent *agent, struct error *err)
{
    const struct agent_request *request = &agent->request;
    int r = receive(agent, MESSAGE_AGENT_REQUEST, -1, err);

    if (r < 0 || (r = matcher_new(&request->policy.search, &agent->matcher, err)) < 0)
        return r;
    if (request->borrows_ids)
        owner_ids_enable();
    memcpy(matcher_key(agent->matcher), request->key, sizeof(request->key));
    agent_request_teach_matcher(&agent->arena, request, agent->matcher);

    int64_t timeout = (int64_t)request->timeout_milliseconds;
    pool_init(&agent->pool, host_resources_find(0),
              timeout ? clock_now() + timeout : DEADLINE_NEVER);
    agent->facts.run.missing = agent->pool.resources.missing;
    agent->facts.present = request->wanted_facts;
    agent->target = (struct live_target){.kind = request->inside ? LIVE_SELF : LIVE_CONTAINER,
                                         .container = request->inside ? NULL : "the container",
                                         .description = request->description};
    agent->audit.live =
        (struct live){.target = &agent->target,
                      .scan = scan_settings_for(agent->matcher, &request->policy.search),
                      .pool = &agent->pool,
                      .facts = &agent->facts,
                      .scanned_image = scanned_image(agent),
                      .keeps_files = true};
    /* Inside, further threads would count against the container's limits. */
    if (!request->inside)
        agent->audit.live.scan.cpus = agent->pool.resources.cpus;
    agent->audit.policy = &request->policy;
    agent->watch = (struct process_watch){.live = &agent->audit.live, .request = request};
    return 0;
}

/* Takes a first look at the container, which shows whether its processes can be seen at all, and
 * opens the capture in the network namespaces that this look found. */
static int arm(struct agent *agent, struct error *err)
{
    bool captures = agent->facts.present & FACT_TRAFFIC;
    struct facts first_facts = {.present = agent->facts.present};
    AUTO(live_clear) struct live first = agent->audit.live;

    first.facts = &first_facts;
    int r = captures ? live_audit_read_processes(&first, &agent->request.policy, err)
                     : live_find_sandbox(&first, err);
    if (r == 0 && first.unseen)
        r = error_set(err, first.found.hidden ? -EREMOTE : -EIO, "%s", first.unseen);
    agent->watch.first_pid = agent->request.inside ? 0 : first.found.first_pid;
    if (r == 0 && agent->request.holds_entry_point)
        r = settle_await_hold(&agent->watch, err);
    if (r == 0 && captures)
        capture_start(&agent->audit.capture, agent->matcher, &agent->pool, &first_facts);
    arena_clear(&first_facts.arena);
    return r;
}

/* The first call has the run start the trigger. If the run has ended, so has the trigger. */
static bool trigger_runs(void *context)
{
    struct agent *agent = context;
    struct error err;

    if (!MOVE(agent->has_asked_for_trigger, true))
        send_message(agent, MESSAGE_SETTLED);
    return receive(agent, MESSAGE_TRIGGERED, 0, &err) == 0;
}

/* Waits until the sandbox is ready and has settled. With a trigger, it then reads each job that
 * appears, until the trigger has ended and the sandbox has settled again. */
static int await_sandbox(struct agent *agent, struct error *err)
{
    send_message(agent, MESSAGE_ARMED);

    int r = receive(agent, MESSAGE_READY, -1, err);
    if (r >= 0)
        r = settle_await(&agent->watch, !agent->request.has_trigger, err);
    if (r < 0 || !agent->request.has_trigger)
        return r;

    struct trigger trigger = {.runs = trigger_runs, .context = agent};
    if (agent->request.expects_drop)
        trigger.workload_milliseconds = (int64_t)agent->request.ready_milliseconds;
    return short_jobs_read_triggered(&agent->audit.live, &trigger, err);
}

static int collect(struct agent *agent, struct error *err)
{
    int r = prepare(agent, err);

    if (r < 0 || (r = arm(agent, err)) < 0 || (r = await_sandbox(agent, err)) < 0)
        return r;
    agent->audit.capture_is_running = agent->facts.present & FACT_TRAFFIC;
    if (agent->audit.capture_is_running)
        capture_end_after(&agent->audit.capture, agent->request.policy.watch_milliseconds);
    return live_audit_run(&agent->audit, err);
}

static int serve(int input, int output, const struct run_request *run)
{
    struct agent agent = {.input = input,
                          .run = run,
                          .received.sensitive = true,
                          .channel.fd = output,
                          .audit.capture = CAPTURE_NONE};
    struct error err = {0};
    const char *message = err.message;

    (void)prctl(PR_SET_DUMPABLE, 0); /* the container's root must not reach the agent's pipes */
    facts_init(&agent.facts);

    int r = collect(&agent, &err);
    if (r < 0)
        wire_text(channel_begin(&agent.channel, r == -EREMOTE ? MESSAGE_HIDDEN : MESSAGE_ERROR),
                  &message);
    else
        facts_send(channel_begin(&agent.channel, MESSAGE_FACTS),
                   &agent.request.policy.network.destinations, &agent.facts,
                   buffer_view(&agent.audit.live.files));
    channel_end(&agent.channel);
    channel_flush(&agent.channel);

    /* An engine may drop the end of an exec's output when the program exits. So the agent stays
     * until the run has read everything and closes the input. */
    while (receive(&agent, MESSAGE_HELLO, -1, &err) != -EPIPE)
        continue;
    process_snapshot_clear(&agent.watch.latest);
    live_audit_clear(&agent.audit);
    facts_clear(&agent.facts);
    pool_clear(&agent.pool);
    matcher_free(&agent.matcher);
    buffer_clear(&agent.received);
    buffer_clear(&agent.channel.pending);
    arena_wipe(&agent.arena);
    return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int agent_main(int input, int output)
{
    return serve(input, output, NULL);
}

int agent_start(struct agent_link *link, const struct run_request *run, struct error *err)
{
    AUTO_FD int input = agent_link_open(link, err);
    int r = input < 0 ? input : child_fork(&link->program.child, err);

    if (r < 0 || link->program.child.pid > 0)
        return r;
    fd_close(&link->to_agent);
    run_block_signals(NULL); /* at a Ctrl-C, the run ends its agent itself */
    _exit(serve(input, link->program.child.fd, run));
}
