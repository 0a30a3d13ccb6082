#include "rules/engine.h"

#include "rules/egress.h"
#include "rules/excuses.h"
#include "rules/fence.h"
#include "rules/findings.h"
#include "rules/registry.h"
#include "rules/workload.h"
#include "scanner/base/text.h"

struct engine {
    struct audit audit;
    struct report *report;
    bool unsure[STEPS]; /* a gap touches one of the step's rules */
};

static struct report_gap *add_gap(struct engine *e, struct gap gap, const char *about)
{
    struct arena *arena = e->audit.arena;
    const char *parts[] = {
        gap_kind_name(gap.kind), about, gap.location.path ?: gap.location.destination ?: gap.location.process,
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

/* Rules that lack the same thing list one gap between them. */
static struct report_gap *shared_gap(struct engine *e, struct gap gap, const char *about)
{
    LIST_EACH(known, e->report->gaps)
        if (known->gap.location.pid == gap.location.pid &&
            text_equals(known->gap.reason, gap.reason))
            return known;
    return add_gap(e, gap, about);
}

static struct gap gap_of_miss(struct arena *arena, const struct miss *miss)
{
    struct gap gap = {GAP_UNREADABLE, 0, location_of_process(miss->first), miss->reason};

    if (miss->count > 1)
        gap.reason =
            arena_printf(arena, "%s (also %s)", miss->reason,
                         phrase_count(arena, miss->count - 1, "other process", "other processes"));
    return gap;
}

static void run_rule(struct engine *e, const struct rule *rule, struct check *check)
{
    struct evidence evidence = {.arena = e->audit.arena, .stats = &e->report->stats};

    LIST_EACH(workload, *e->audit.workloads) {
        struct audit audit = e->audit;

        if (rule->needs & FACT_WORKLOAD ? !workload->known : workload != audit.workload)
            continue;
        audit.workload = workload;
        rule->check(&audit, &evidence);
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
    LIST_EACH(miss, evidence.misses)
        spoil(e, check, shared_gap(e, gap_of_miss(e->audit.arena, miss), rule->id));
}

static void judge_rule(struct engine *e, struct check *check)
{
    const struct policy *policy = e->audit.policy;
    const struct rule *rule = registry_find(check->rule, NULL);
    struct excuse excuse = excuse_for(&e->audit, rule, check);

    check->reason = excuse.reason;
    if (!check->reason) {
        run_rule(e, rule, check);
    } else if (excuse.wanting && (text_listed(&policy->required, rule->id) ||
                                  text_listed(&policy->required, step_name(check->step)))) {
        const char *reason = arena_printf(e->audit.arena, "required, but %s", check->reason);

        spoil(e, check, shared_gap(e, (struct gap){GAP_REQUIRED, 0, NOWHERE, reason}, rule->id));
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
    if (step == STEP_NETWORK) /* no finding is no proof of a fence */
        return report->network.blocked > 0 || report->network.loopback_alone ? STATUS_PASS
                                                                             : STATUS_PARTIAL;
    return skipped > 0 ? STATUS_PARTIAL : STATUS_PASS;
}

static int compare_gaps(const void *left, const void *right)
{
    const struct gap *a = &((const struct report_gap *)left)->gap;
    const struct gap *b = &((const struct report_gap *)right)->gap;
    int order = text_compare(a->location.path, b->location.path)
                    ?: ORDER(a->location.layer, b->location.layer);

    order = order ?: ORDER(a->location.pid, b->location.pid) ?: text_compare(a->location.destination, b->location.destination);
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

static void add_sandbox(struct engine *e)
{
    const struct audit *audit = &e->audit;
    const struct sandbox *sandbox = &audit->facts->sandbox;
    const struct process *scanner = cast_scanner(sandbox);
    struct memory_tally *memory = &e->report->stats.memory;

    e->report->sandbox = sandbox;
    e->report->not_shown = excuses_not_shown(audit);
    cast_list(sandbox, audit->cast, e->report);
    PROCESS_EACH(process, *sandbox) {
        memory->read += process->memory.read;
        memory->skipped += process->memory.skipped;
        memory->swapped += process->memory.swapped;
        memory->unread += process->memory.unread;
    }

    if (!audit->cast->has_workload &&
        (sandbox->processes.count > 0 || audit->facts->gaps.count == 0))
        add_gap(e,
                (struct gap){GAP_MISSING, FACT_WORKLOAD_RUNS, NOWHERE,
                             "no process runs as the workload; audit while a job runs, or name its "
                             "user with --user"},
                "process");
    if (scanner && !audit->cast->as_workload && !process_is_root(scanner))
        add_gap(e,
                (struct gap){GAP_UNREADABLE, FACT_FILES, NOWHERE,
                             "the scanner is neither root nor the workload, which may read more "
                             "than it can; run it as one of them"},
                "view");
}

static void add_network(const struct audit *audit, struct report *report)
{
    const struct facts *facts = audit->facts;

    if (facts->network.namespaces.count == 0 && !(facts->present & FACT_TRAFFIC))
        return;
    report->network = (struct network_report){.facts = &facts->network,
                                              .dns_canary = audit->policy->network.dns_canary,
                                              .captured = facts->present & FACT_TRAFFIC};
    fence_judge(facts, &audit->policy->network, audit->cast, report);
    egress_judge(facts, &audit->policy->network, audit->cast, report);
}

int engine_vantages(struct arena *arena, const struct facts *facts, const struct policy *policy,
                    vantage_list *out, struct error *err)
{
    workload_list workloads = {0};
    struct cast cast;

    int r = workloads_choose(arena, facts, policy, &cast, &workloads, err);
    if (r == 0)
        *out = fence_vantages(arena, facts, &workloads, &cast);
    return r;
}

int engine_judge(const struct facts *facts, const struct policy *policy, struct report *report,
                 struct error *err)
{
    struct arena *arena = &report->arena;
    struct parties parties;
    struct cast cast;

    *report = (struct report){
        .target = facts->target,
        .fail_on = policy->fail_on,
        .stats = {.layers = facts->layers.count,
                  .files = facts->files,
                  .bytes_scanned = facts->bytes_scanned},
    };
    int r = workloads_choose(arena, facts, policy, &cast, &report->workloads, err);
    if (r < 0)
        return r;
    parties_find(arena, facts, policy, &parties);

    struct engine e = {.audit = {arena, facts, policy, &report->workloads, report->workloads.items,
                                 &parties, &cast, &report->network},
                       .report = report};
    LIST_EACH(gap, facts->gaps)
        if (!gap->location.path || !parties_in_workspace(&parties, gap->location.path))
            add_gap(&e, *gap, NULL);
    if (!e.audit.workload->known && !facts->tree_partial)
        add_gap(
            &e,
            (struct gap){GAP_MISSING, FACT_WORKLOAD, NOWHERE, arena_string(arena, err->message)},
            "workload");
    if (facts_are_live(facts))
        add_sandbox(&e);
    add_network(&e.audit, report);

    list_checks(policy, report);
    LIST_EACH(check, report->checks)
        judge_rule(&e, check);
    conclude(&e);
    return 0;
}
