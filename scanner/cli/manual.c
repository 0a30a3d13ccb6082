#include "scanner/cli/manual.h"

#include "rules/registry.h"

#define NOT_CHECKED "needs a network audit, so this version reports it as skipped"

void manual_list_rules(struct buffer *out)
{
    for (enum step step = 0; step < STEPS; step++) {
        buffer_printf(out, "%s\n", step_name(step));
        for (const struct rule *rule = registry_rules(step); rule->id; rule++)
            buffer_printf(out, "%c %-26s%-10s%s\n", rule->check ? ' ' : '*', rule->id,
                          severity_name(rule->severity), rule->title);
        buffer_puts(out, "\n");
    }
    buffer_puts(out, "* " NOT_CHECKED "\nMore: sbx-audit explain RULE\n");
}

/* A page is Markdown that reads well as it is, but for its title and its fences. */
static void put_page(struct cursor page, struct buffer *out)
{
    bool in_code = false;

    cursor_until(&page, '\n');
    for (struct cursor line; cursor_line(&page, &line);) {
        if (cursor_starts(line, "```")) {
            in_code = !in_code;
            continue;
        }

        bool heading = !in_code && cursor_skip(&line, "## ");
        buffer_printf(out, "%s%.*s%s\n", in_code && line.left > 0 ? "    " : "", (int)line.left,
                      (const char *)line.at, heading ? ":" : "");
    }
}

void manual_explain(const char *id, struct buffer *out)
{
    enum step step = STEP_BYTECODE;
    const struct rule *rule = registry_find(id, &step);
    const char *page = registry_page(rule);

    buffer_printf(out, "%s: %s\nSeverity: %s. Step: %s.\n", rule->id, rule->title,
                  severity_name(rule->severity), step_name(step));
    if (page)
        put_page(cursor_of(page), out);
    else
        buffer_puts(out, "\nThis rule " NOT_CHECKED ".\n");
}
