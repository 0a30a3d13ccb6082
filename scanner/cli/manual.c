#include "scanner/cli/manual.h"

#include "rules/registry.h"

void manual_list_rules(struct buffer *out)
{
    for (enum step step = 0; step < STEPS; step++) {
        buffer_printf(out, "%s\n", step_name(step));
        for (const struct rule *rule = registry_rules(step); rule->id; rule++)
            buffer_printf(out, "  %-26s%-10s%s\n", rule->id, severity_name(rule->severity),
                          rule->title);
        buffer_puts(out, "\n");
    }
    buffer_puts(out, "More: sbx-audit explain RULE\n");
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

    buffer_printf(out, "%s: %s\nSeverity: %s. Step: %s.\n", rule->id, rule->title,
                  severity_name(rule->severity), step_name(step));
    put_page(cursor_of(registry_page(rule) ?: ""), out);
}
