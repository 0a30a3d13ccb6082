#include "rules/engine.h"

#include "rules/findings.h"
#include "rules/registry.h"
#include "rules/workload.h"
#include "scanner/base/text.h"

#define NEEDS_LIVE "needs a running container, and this version audits images and folders only"

struct engine {
    struct audit audit;
    struct report *report;
    bool unsure[STEPS]; /* a gap touches one of the step's rules */
};

static struct report_gap *add_gap(struct engine *e, struct gap gap, const char *about)
{
    struct arena *arena = e->audit.arena;
    const char *parts[] = {
        gap_kind_name(gap.kind), about, gap.location.path,
        arena_printf(arena, "%d", gap.location.path ? NO_LAYER : gap.location.layer)};

    LIST_PUSH(arena, e->report->gaps,
              (struct report_gap){.gap = gap,
                                  .fingerprint = fingerprint_of(arena, parts, LENGTH(parts))});
    return &e->report->gaps.items[e->report->gaps.count - 1];
}

static void spoil(struct engine *e, struct check *check, struct report_gap *gap)
{
    LIST_PUSH(e->audit.arena, gap->rules, check->rule);
    e->unsure[check->step] = true;
    if (check->status == STATUS_FAIL)
        return;
    check->status = STATUS_UNKNOWN;
    check->needs_live = false;
    check->reason = check->reason ?: "something that it needs was not read: see the gaps";
}

static enum severity severity_for(const struct policy *policy, const struct rule *rule)
{
    LIST_EACH(setting, policy->rules)
        if (text_equals(setting->rule, rule->id))
            return setting->severity;
    return rule->severity;
}

/* Sets the reason if the rule is not to be run. True if it would run, given more. */
static bool consider_skipping(const struct audit *audit, const struct rule *rule,
                              struct check *check)
{
    uint32_t lacking = rule->needs & ~(audit->facts->present | FACT_WORKLOAD);

    if (severity_for(audit->policy, rule) == SEVERITY_NEVER) {
        check->reason = "turned off by the policy";
    } else if (!policy_selects(audit->policy, check->step)) {
        check->reason =
            arena_printf(audit->arena, "not selected: add --step %s", step_name(check->step));
        return true;
    } else if (lacking & FACT_LIVE) {
        check->reason = NEEDS_LIVE;
        check->needs_live = true;
        return true;
    } else if (lacking) {
        check->reason = "a folder has no layers and no config: audit the image, with --image";
    } else if (rule->moot_for_root && audit->workload->known && audit->workload->uid == 0) {
        check->reason =
            "the workload is root, which can do all this anyway: name another with --user";
    }
    return false;
}

static void add_doubt(struct evidence *evidence)
{
    evidence_add_gap(
        evidence, GAP_UNSUPPORTED,
        (struct location){.path = evidence->first_doubt, .layer = NO_LAYER},
        arena_printf(evidence->arena,
                     "%s may belong to %s packages, whose records this version does not read",
                     phrase_count(evidence->arena, evidence->doubts, "file", "files"),
                     evidence->unread_records));
}

static void run_rule(struct engine *e, const struct rule *rule, struct check *check)
{
    struct evidence evidence = {.arena = e->audit.arena, .stats = &e->report->stats};

    if (e->audit.workload->known || !(rule->needs & FACT_WORKLOAD)) {
        rule->check(&e->audit, &evidence);
        check->status = evidence.hits.count > 0 ? STATUS_FAIL : STATUS_PASS;
    }
    findings_gather(&e->audit, rule, check, &evidence.hits, e->report);

    LIST_EACH(gap, e->report->gaps)
        if (gap->gap.spoils & rule->needs)
            spoil(e, check, gap);
    if (evidence.doubts > 0)
        add_doubt(&evidence);
    LIST_EACH(gap, evidence.gaps)
        spoil(e, check, add_gap(e, *gap, rule->id));
}

static void judge_rule(struct engine *e, struct check *check)
{
    const struct policy *policy = e->audit.policy;
    const struct rule *rule = registry_find(check->rule, NULL);
    bool wanting = consider_skipping(&e->audit, rule, check);

    if (!check->reason) {
        run_rule(e, rule, check);
    } else if (wanting && (text_listed(&policy->required, rule->id) ||
                           text_listed(&policy->required, step_name(check->step)))) {
        const char *reason = arena_printf(e->audit.arena, "required, but %s", check->reason);
        struct report_gap *gap = NULL;

        LIST_EACH(known, e->report->gaps)
            if (text_equals(known->gap.reason, reason))
                gap = known;
        spoil(e, check,
              gap ?: add_gap(e, (struct gap){GAP_REQUIRED, 0, NOWHERE, reason}, rule->id));
    } else {
        check->status = STATUS_SKIPPED;
    }
}

static void list_checks(const struct policy *policy, struct report *report)
{
    for (enum step step = 0; step < STEPS; step++) {
        for (const struct rule *rule = registry_rules(step); rule->id; rule++) {
            enum severity severity = severity_for(policy, rule);

            LIST_PUSH(
                &report->arena, report->checks,
                (struct check){.rule = rule->id,
                               .title = rule->title,
                               .help = registry_page(rule),
                               .step = step,
                               .severity = severity == SEVERITY_NEVER ? rule->severity : severity});
        }
    }
}

static bool has_first_party_python(const struct audit *audit)
{
    TREE_EACH(entry, &audit->facts->tree) {
        if (!file_is_python_source(entry->node->name, entry->file) &&
            !file_is_bytecode(entry->node->name, entry->file))
            continue;

        enum party party = party_of(audit->parties, entry);
        if (party == PARTY_FIRST || (party != PARTY_TENANT && audit->policy->all_source))
            return true;
    }
    return false;
}

static enum status judge_step(const struct engine *e, enum step step)
{
    const struct report *report = e->report;
    size_t skipped = 0;
    size_t made = 0;

    LIST_EACH(finding, report->findings)
        if (finding->gates && finding->check->step == step)
            return STATUS_FAIL;
    LIST_EACH(check, report->checks) {
        if (check->step != step)
            continue;
        if (check->status == STATUS_UNKNOWN)
            return STATUS_UNKNOWN;
        *(check->status == STATUS_SKIPPED ? &skipped : &made) += 1;
    }
    if (e->unsure[step])
        return STATUS_UNKNOWN;
    if (made == 0 || (step == STEP_BYTECODE && report->no_first_party_python))
        return STATUS_SKIPPED;
    return skipped > 0 ? STATUS_PARTIAL : STATUS_PASS;
}

static int compare_gaps(const void *left, const void *right)
{
    const struct gap *a = &((const struct report_gap *)left)->gap;
    const struct gap *b = &((const struct report_gap *)right)->gap;
    int order = text_compare(a->location.path, b->location.path)
                    ?: ORDER(a->location.layer, b->location.layer);

    return order ?: strcmp(a->reason, b->reason);
}

static void conclude(struct engine *e)
{
    struct report *report = e->report;
    size_t kept = 0;

    /* A gap in what no rule asked for takes nothing away. */
    LIST_EACH(gap, report->gaps)
        if (gap->rules.count > 0)
            report->gaps.items[kept++] = *gap;
    report->gaps.count = kept;
    LIST_SORT(report->gaps, compare_gaps);
    findings_sort(report);

    report->no_first_party_python = !has_first_party_python(&e->audit);
    report->verdict = VERDICT_PASS;
    for (enum step step = 0; step < STEPS; step++) {
        report->steps[step] = judge_step(e, step);
        if (report->steps[step] == STATUS_FAIL)
            report->verdict = VERDICT_FAIL;
        else if (report->steps[step] == STATUS_UNKNOWN && report->verdict == VERDICT_PASS)
            report->verdict = VERDICT_INCOMPLETE;
    }
}

int engine_judge(const struct facts *facts, const struct policy *policy, struct report *report,
                 struct error *err)
{
    struct arena *arena = &report->arena;
    struct parties parties;
    struct engine e = {.audit = {arena, facts, policy, &report->workload, &parties},
                       .report = report};

    *report = (struct report){
        .target = facts->target,
        .fail_on = policy->fail_on,
        .stats = {.layers = facts->layers.count,
                  .files = facts->files,
                  .bytes_scanned = facts->bytes_scanned},
    };
    int r = workload_choose(arena, facts, policy, &report->workload, err);
    if (r < 0)
        return r;
    parties_find(arena, facts, policy, &parties);

    LIST_EACH(gap, facts->gaps)
        if (!gap->location.path || !parties_in_workspace(&parties, gap->location.path))
            add_gap(&e, *gap, NULL);
    if (!report->workload.known && !facts->tree_partial)
        add_gap(
            &e,
            (struct gap){GAP_MISSING, FACT_WORKLOAD, NOWHERE, arena_string(arena, err->message)},
            "workload");

    list_checks(policy, report);
    LIST_EACH(check, report->checks)
        judge_rule(&e, check);
    conclude(&e);
    return 0;
}
