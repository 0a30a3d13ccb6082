#include "scanner/cli/audit.h"

#include "rules/engine.h"
#include "scanner/base/deadline.h"
#include "scanner/cli/output.h"
#include "scanner/cli/progress.h"
#include "scanner/files/rootfs.h"
#include "scanner/image/image.h"
#include "scanner/network/capture.h"
#include "scanner/network/probes.h"
#include "scanner/network/topology.h"
#include "scanner/process/live.h"
#include "scanner/secrets/scrub.h"

/* Probes come last: they are made as the workload, and a capture must not see them. */
static int collect_live(const struct options *options, struct reading reading, struct pool *pool,
                        struct facts *facts, struct error *err)
{
    const struct policy *policy = &options->policy;
    bool wants_network = policy_selects(policy, STEP_NETWORK);
    bool watches = options->watch > 0 && (wants_network || reading.wants_secrets);
    AUTO_ARENA struct arena scratch = {0};
    vantage_list vantages = {0};

    facts->present = FACT_FILES | FACT_FILE_SECRETS | FACTS_OF_PROCESSES | FACTS_OF_NETWORK |
                     (watches ? FACT_TRAFFIC : 0);
    if (options->skips_memory || !reading.wants_secrets)
        facts->present &= ~(uint32_t)FACT_MEMORY;

    int r = live_look(&options->live, reading, pool, facts, err);
    if (r < 0 || facts->tree_partial) /* its processes do not show */
        return r;
    if (wants_network || watches)
        topology_collect(reading.matcher, pool, facts);
    if (watches)
        capture_watch(options->watch, reading.matcher, pool, facts);
    live_search(&options->live, reading, pool, facts);

    if (!wants_network || !policy_has_probes(policy) ||
        (r = engine_vantages(&scratch, facts, policy, &vantages, err)) < 0)
        return r;
    probes_collect(&policy->network, &vantages, reading.matcher, pool, facts);
    return 0;
}

static int collect(const struct options *options, struct matcher *matcher, struct facts *facts,
                   struct error *err)
{
    struct reading reading = {matcher, policy_selects(&options->policy, STEP_ENVIRONMENT)};
    AUTO(progress_erase) struct progress progress = progress_start();
    AUTO(pool_clear) struct pool pool = {0};

    pool_init(&pool, options->timeout > 0 ? clock_now() + options->timeout : DEADLINE_NEVER);
    if (output_is_terminal(STDERR_FILENO)) {
        pool.tick = progress_tick;
        pool.tick_context = &progress;
    }
    if (options->rootfs)
        return rootfs_collect(options->rootfs, reading, &pool, facts, err);
    if (options->image)
        return image_collect(options->image, options->platform, reading, &pool, facts, err);
    if (options->pcap)
        return capture_read(options->pcap, matcher, &pool, facts, err);

    int r = collect_live(options, reading, &pool, facts, err);
    matcher_forget(matcher);
    return r;
}

/* Standard output comes first: if it fails, no earlier report file has been touched. */
static int publish(const struct options *options, const struct report *report, struct error *err)
{
    const char *no_colour = getenv("NO_COLOR");
    struct look look = {.colour =
                            output_is_terminal(STDOUT_FILENO) && !(no_colour && no_colour[0])};
    AUTO_BUFFER struct buffer bytes = {0};

    options->format(report, look, &bytes);
    int r = output_to_stdout(&bytes, err);

    LIST_EACH(output, options->outputs) {
        if (r < 0)
            break;
        buffer_truncate(&bytes, 0);
        output->write(report, (struct look){0}, &bytes);
        r = output_to_file(output->path, &bytes, err);
    }
    return r;
}

static void report_clear(struct report *report)
{
    arena_clear(&report->arena);
}

int audit_run(const struct options *options, struct matcher *matcher, enum verdict *verdict,
              struct error *err)
{
    AUTO(facts_clear) struct facts facts = {0};
    AUTO(report_clear) struct report report = {0};
    int r = 0;

    LIST_EACH(output, options->outputs)
        if ((r = output_check(output->path, err)) < 0)
            return r;

    facts_init(&facts);
    if ((r = collect(options, matcher, &facts, err)) < 0 ||
        (r = engine_judge(&facts, &options->policy, &report, err)) < 0)
        return r;
    scrub_report(matcher, &facts, &report);
    if ((r = publish(options, &report, err)) < 0)
        return r;

    *verdict = report.verdict;
    if (report.gaps.count > 0)
        error_set(err, 0, "incomplete: %s", gap_text(&report.arena, &report.gaps.items[0].gap));
    return 0;
}
