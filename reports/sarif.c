/* SARIF 2.1.0, within what GitHub's code scanning accepts. */
#include <ctype.h>

#include "reports/document.h"
#include "reports/escape.h"
#include "reports/writers.h"
#include "scanner/base/limits.h"
#include "scanner/base/text.h"

#define SCHEMA \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

/* GitHub ranks by the score, which is a string. It takes 9.0 itself for high. */
static const struct {
    const char *level;
    const char *score;
} ranks[] = {
    [SEVERITY_INFO] = {"note", "0.1"},      [SEVERITY_LOW] = {"note", "3.0"},
    [SEVERITY_MEDIUM] = {"warning", "5.5"}, [SEVERITY_HIGH] = {"error", "8.0"},
    [SEVERITY_CRITICAL] = {"error", "9.5"},
};

static void put_message(cJSON *parent, const char *key, const char *text)
{
    document_text(document_object(parent, key), "text", text);
}

/* "python-source" as "PythonSource". */
static const char *pascal_case(struct arena *arena, const char *id)
{
    char *name = arena_alloc(arena, strlen(id) + 1);

    for (size_t from = 0, to = 0; id[from]; from++)
        if (id[from] != '-')
            name[to++] = (char)(from == 0 || id[from - 1] == '-' ? toupper(id[from]) : id[from]);
    return name;
}

static void put_rule(struct arena *arena, cJSON *rule, const struct check *check)
{
    const char *sentence = arena_printf(arena, "%c%s.", toupper(check->title[0]), &check->title[1]);

    document_text(rule, "id", check->rule);
    document_text(rule, "name", pascal_case(arena, check->rule));
    put_message(rule, "shortDescription", sentence);
    put_message(rule, "fullDescription",
                arena_printf(arena, "%s This breaks the %s step of the sandbox checklist.",
                             sentence, step_name(check->step)));

    cJSON *help = document_object(rule, "help");
    document_text(help, "text",
                  arena_printf(arena,
                               "%s For the reason and the fix, run: " TOOL_NAME " explain %s",
                               sentence, check->rule));
    document_text(help, "markdown", check->help);
    document_text(document_object(rule, "defaultConfiguration"), "level",
                  ranks[check->severity].level);

    cJSON *properties = document_object(rule, "properties");
    cJSON *tags = document_array(properties, "tags");
    document_text(tags, NULL, "security");
    document_text(tags, NULL, step_name(check->step));
    document_text(properties, "security-severity", ranks[check->severity].score);
    document_text(properties, "precision", "high");
}

/* GitHub shows nothing without a file and a region, so the config, each process and each
 * destination get a made-up file. A pid in its name would close the alert at each restart. */
static void put_location(struct arena *arena, cJSON *locations, const struct location *location)
{
    cJSON *physical = document_object(document_object(locations, NULL), "physicalLocation");
    const char *made_up =
        location->destination
            ? arena_printf(arena, "network/%s", path_clean(arena, location->destination))
        : location->pid ? arena_printf(arena, "process/%s", path_clean(arena, location->process))
        : text_equals(location->region, "log") ? "container-log"
                                               : "image-config";

    document_text(document_object(physical, "artifactLocation"), "uri",
                  escape_uri(arena, location->path ?: made_up));

    cJSON *region = document_object(physical, "region");
    document_number(region, "startLine", location->line ?: 1);
    document_number(region, "startColumn", 1);
    document_number(region, "endLine", location->line ?: 1);
    document_number(region, "endColumn", 2);
}

static void put_result(cJSON *result, const struct report *report, const struct finding *finding)
{
    AUTO_ARENA struct arena arena = {0};
    const struct check *check = finding->check;
    const char *text = arena_printf(&arena, "%s: %s. %s%sFix: %s.", finding->message,
                                    finding_places(&arena, finding, 3), finding->note ?: "",
                                    finding->note ? ". " : "", finding->fix);

    document_text(result, "ruleId", check->rule);
    document_number(result, "ruleIndex", (uint64_t)(check - report->checks.items));
    document_text(result, "level", ranks[check->severity].level);
    put_message(result, "message", escape_sarif(&arena, text));

    cJSON *locations = document_array(result, "locations");
    for (size_t i = 0; i < LESSER(finding->locations.count, LIMIT_SARIF_LOCATIONS); i++)
        put_location(&arena, locations, &finding->locations.items[i]);
    /* The one fingerprint that GitHub reads. */
    document_text(document_object(result, "partialFingerprints"), "primaryLocationLineHash",
                  finding->fingerprint);

    cJSON *properties = document_object(result, "properties");
    document_number(properties, "count", finding->members.count);
    document_flag(properties, "gates", finding->gates);
}

static void put_notice(struct arena *arena, cJSON *notices, const char *level, const char *text)
{
    cJSON *notice = document_object(notices, NULL);

    document_text(notice, "level", level);
    put_message(notice, "message", escape_sarif(arena, text));
}

static void put_invocation(struct arena *arena, cJSON *invocation, const struct report *report)
{
    document_flag(invocation, "executionSuccessful", report->gaps.count == 0);

    cJSON *notices = document_array(invocation, "toolExecutionNotifications");
    LIST_EACH(gap, report->gaps)
        put_notice(arena, notices, "error", gap_text(arena, &gap->gap));
    if (report->findings.count > LIMIT_SARIF_RESULTS)
        put_notice(
            arena, notices, "warning",
            arena_printf(arena,
                         "These are the worst %d of %zu findings. The JSON report has them all.",
                         LIMIT_SARIF_RESULTS, report->findings.count));
}

/* One category for each repository of images, whatever the tag, so that a rebuild closes the alerts
 * that it fixed. GitHub cuts the id at its last slash. */
static const char *category(struct arena *arena, const struct target *target)
{
    struct cursor rest =
        cursor_of(text_matches(target->kind, "pid self") ? target->kind : target->name);
    char *repository = cursor_string(arena, cursor_until(&rest, '@'));
    char *colon = strrchr(repository, ':');

    if (colon && !strchr(colon, '/') && !strstr(colon, ".tar"))
        *colon = '\0';
    return arena_printf(arena, TOOL_NAME "/%s%s/",
                        text_equals(target->kind, "container") ? "container/" : "",
                        escape_uri(arena, repository));
}

void sarif_write(const struct report *report, struct look look, struct buffer *out)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_JSON cJSON *root = document_new();

    document_text(root, "$schema", SCHEMA);
    document_text(root, "version", "2.1.0");

    cJSON *run = document_object(document_array(root, "runs"), NULL);
    cJSON *driver = document_object(document_object(run, "tool"), "driver");
    document_text(driver, "name", TOOL_NAME);
    document_text(driver, "version", TOOL_VERSION);
    document_text(driver, "semanticVersion", TOOL_VERSION);

    cJSON *rules = document_array(driver, "rules");
    LIST_EACH(check, report->checks)
        put_rule(&arena, document_object(rules, NULL), check);

    document_text(document_object(run, "automationDetails"), "id",
                  category(&arena, &report->target));
    put_invocation(&arena, document_object(document_array(run, "invocations"), NULL), report);

    cJSON *results = document_array(run, "results");
    for (size_t i = 0; i < LESSER(report->findings.count, LIMIT_SARIF_RESULTS); i++)
        put_result(document_object(results, NULL), report, &report->findings.items[i]);

    cJSON *properties = document_object(run, "properties");
    document_text(properties, "target", report->target.name);
    document_text(properties, "digest", report->target.digest);
    document_text(properties, "verdict", verdict_name(report->verdict));
    document_print(root, out);
}
