#include "scanner/cli/audit.h"

#include "rules/engine.h"
#include "scanner/base/deadline.h"
#include "scanner/cli/output.h"
#include "scanner/cli/progress.h"
#include "scanner/files/rootfs.h"
#include "scanner/image/image.h"
#include "scanner/process/live.h"
#include "scanner/secrets/scrub.h"

static int collect(const struct options *options, struct matcher *matcher, struct facts *facts,
                   struct error *err)
{
    struct reading reading = {matcher, policy_selects(&options->policy, STEP_ENVIRONMENT)};
    AUTO(progress_erase) struct progress progress = progress_start();
    AUTO(pool_clear) struct pool pool = {0};

    pool_init(&pool, options->timeout > 0 ? clock_now() + (int64_t)(options->timeout * 1000)
                                          : DEADLINE_NEVER);
    if (output_is_terminal(STDERR_FILENO)) {
        pool.tick = progress_tick;
        pool.tick_context = &progress;
    }
    if (options->rootfs)
        return rootfs_collect(options->rootfs, reading, &pool, facts, err);
    if (options->image)
        return image_collect(options->image, options->platform, reading, &pool, facts, err);
    return live_collect(&options->live, !options->skips_memory, reading, &pool, facts, err);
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
