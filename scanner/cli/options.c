#include "scanner/cli/options.h"

#include <math.h>

#include "rules/registry.h"
#include "scanner/base/text.h"

#define TIMEOUT_MOST 1e9

struct flag {
    const char *name;
    const char *value; /* what --help calls its value, or NULL if it takes none */
    const char *help;
    int (*set)(struct options *o, const char *value, struct error *err);
};

static int claim_target(struct options *o, struct error *err)
{
    if (MOVE(o->has_target, true))
        return error_set(err, -EINVAL, "there is a target already; audit one at a time");
    return 0;
}

static int set_image(struct options *o, const char *value, struct error *err)
{
    o->image = value;
    return claim_target(o, err);
}

static int set_rootfs(struct options *o, const char *value, struct error *err)
{
    o->rootfs = value;
    return claim_target(o, err);
}

static int set_container(struct options *o, const char *value, struct error *err)
{
    o->live.container = value;
    return claim_target(o, err);
}

static int set_pid(struct options *o, const char *value, struct error *err)
{
    if (!cursor_number(cursor_of(value), &o->live.pid) || o->live.pid == 0 ||
        o->live.pid > INT32_MAX)
        return error_set(err, -EINVAL, "%s is not the id of a process", value);
    return claim_target(o, err);
}

static int set_self(struct options *o, const char *value, struct error *err)
{
    o->live.self = true;
    return claim_target(o, err);
}

static int set_memory(struct options *o, const char *value, struct error *err)
{
    o->skips_memory = false;
    return 0;
}

static int set_no_memory(struct options *o, const char *value, struct error *err)
{
    o->skips_memory = true;
    return 0;
}

static int set_platform(struct options *o, const char *value, struct error *err)
{
    if (!platform_parse(&o->arena, value, &o->platform))
        return error_set(err, -EINVAL, "%s is not OS/ARCH[/VARIANT], such as linux/arm64", value);
    return 0;
}

static int find_writer(const char *name, report_writer **out, struct error *err)
{
    *out = writer_named(name);
    return *out ? 0 : error_set(err, -EINVAL, "%s is not a format; use " WRITER_NAMES, name);
}

static int set_format(struct options *o, const char *value, struct error *err)
{
    return find_writer(value, &o->format, err);
}

static int add_output(struct options *o, const char *value, struct error *err)
{
    struct cursor path = cursor_of(value);
    const char *format = cursor_string(&o->arena, cursor_until(&path, '='));
    struct output output = {.path = cursor_string(&o->arena, path)};

    if (path.left == 0)
        return error_set(err, -EINVAL, "%s is not FORMAT=FILE, such as sarif=audit.sarif", value);
    if (text_equals(output.path, "-"))
        return error_set(err, -EINVAL, "for standard output, use --format %s", format);
    LIST_EACH(earlier, o->outputs)
        if (text_equals(earlier->path, output.path))
            return error_set(err, -EINVAL, "%s is named twice", output.path);

    int r = find_writer(format, &output.write, err);
    LIST_PUSH(&o->arena, o->outputs, output);
    return r;
}

static int set_fail_on(struct options *o, const char *value, struct error *err)
{
    o->has_fail_on = true;
    if (!severity_parse(value, "never", &o->policy.fail_on))
        return error_set(err, -EINVAL, "%s is not info, low, medium, high, critical or never",
                         value);
    return 0;
}

static int set_policy(struct options *o, const char *value, struct error *err)
{
    if (o->policy_path)
        return error_set(err, -EINVAL, "there is a policy already; give one");
    o->policy_path = value;
    return 0;
}

bool user_is_well_formed(const char *user)
{
    return user[0] && !text_matches(user, ":* *: *:*:* -*") && !strpbrk(user, " \t\r\n");
}

static int set_user(struct options *o, const char *value, struct error *err)
{
    o->policy.user = value;
    o->policy.user_from = "--user";
    return user_is_well_formed(value)
               ? 0
               : error_set(err, -EINVAL, "%s is not NAME or UID[:GID]", value);
}

static int add_names(struct options *o, const char *value, unsigned kinds, string_list *list,
                     struct error *err)
{
    for (struct cursor rest = cursor_of(value); rest.left > 0;) {
        const char *word = cursor_string(&o->arena, cursor_until(&rest, ','));
        const char *name = NULL;

        if (!registry_name(word, kinds, &name))
            return error_set(err, -EINVAL, "%s is not a step%s; did you mean %s?", word,
                             kinds & NAMES_OF_RULES ? " or a rule" : "", name);
        LIST_PUSH(&o->arena, *list, name);
    }
    return 0;
}

static int add_step(struct options *o, const char *value, struct error *err)
{
    return add_names(o, value, NAMES_OF_STEPS, &o->policy.steps, err);
}

static int add_required(struct options *o, const char *value, struct error *err)
{
    return add_names(o, value, NAMES_OF_STEPS | NAMES_OF_RULES, &o->policy.required, err);
}

static int set_timeout(struct options *o, const char *value, struct error *err)
{
    char *end = NULL;

    o->timeout = strtod(value, &end);
    if (*end || isnan(o->timeout) || o->timeout <= 0 || o->timeout > TIMEOUT_MOST)
        return error_set(err, -EINVAL, "%s is not a number of seconds above 0", value);
    return 0;
}

/* No source that this version reads is a registry, so there is nothing to turn off. */
static int set_offline(struct options *o, const char *value, struct error *err)
{
    return 0;
}

static int ask_help(struct options *o, const char *value, struct error *err)
{
    o->command = COMMAND_HELP;
    return 0;
}

static int ask_version(struct options *o, const char *value, struct error *err)
{
    o->command = COMMAND_VERSION;
    return 0;
}

static const struct flag flags[] = {
    {"--image", "REF", "a Docker or Podman image, an archive, a folder, or -", set_image},
    {"--rootfs", "DIR", "an unpacked root filesystem", set_rootfs},
    {"--container", "NAME", "a running container, from its host", set_container},
    {"--pid", "N", "the sandbox that holds process N", set_pid},
    {"--self", NULL, "the sandbox that this runs in", set_self},
    {"--platform", "OS/ARCH", "which image of a multi-platform index", set_platform},
    {"--format", "FORMAT", "for standard output: " WRITER_NAMES, set_format},
    {"--output", "FORMAT=FILE", "also write a report to FILE (repeatable)", add_output},
    {"--fail-on", "LEVEL", "info, low, medium (default), high, critical or never", set_fail_on},
    {"--policy", "FILE", "the policy, in YAML or JSON", set_policy},
    {"--user", "NAME|UID[:GID]", "who untrusted code runs as", set_user},
    {"--step", "STEP", "check only this step of the checklist (repeatable)", add_step},
    {"--require", "STEP|RULE", "a skipped check of it is incomplete (repeatable)", add_required},
    {"--timeout", "SECONDS", "stop then, and report what is known as incomplete", set_timeout},
    {"--memory", NULL, "search the processes' memory (default)", set_memory},
    {"--no-memory", NULL, "do not", set_no_memory},
    {"--offline", NULL, "never contact a registry", set_offline},
    {"--help", NULL, "show this text", ask_help},
    {"--version", NULL, "show the version", ask_version},
};

void options_help(struct buffer *out)
{
    AUTO_ARENA struct arena scratch = {0};

    buffer_puts(out, "Shows what untrusted code can reach in a sandbox, or in its image.\n\n"
                     "  sbx-audit --image agent:1.4\n"
                     "  sbx-audit --image ./agent.tar --output sarif=audit.sarif\n"
                     "  sbx-audit --container agent\n"
                     "  sbx-audit rules\n"
                     "  sbx-audit explain source-in-layer\n\n"
                     "Options:\n");
    for (size_t i = 0; i < LENGTH(flags); i++)
        buffer_printf(out, "  %-22s %s\n",
                      arena_printf(&scratch, "%s %s", flags[i].name, flags[i].value ?: ""),
                      flags[i].help);
    buffer_puts(out, "\nExit status: 0 pass, 1 a finding gates, 2 error, 3 incomplete.\n");
}

static int refuse_flag(struct options *o, const char *name, struct error *err)
{
    string_list names = {0};

    for (size_t i = 0; i < LENGTH(flags); i++)
        LIST_PUSH(&o->arena, names, flags[i].name);
    return error_set(err, -EINVAL,
                     "this version has no option %s; the nearest is %s, and --help lists them all",
                     name, text_nearest(&names, name));
}

/* --name, --name VALUE or --name=VALUE. Never a prefix of a name: later options would break it. */
static int take_flag(struct options *o, char ***rest, struct error *err)
{
    const char *word = *(*rest)++;
    const char *equals = strchr(word, '=');
    const char *name =
        text_equals(word, "-h") ? "--help" : arena_copy(&o->arena, word, strcspn(word, "="));
    const struct flag *flag = NULL;

    for (size_t i = 0; i < LENGTH(flags); i++)
        if (text_equals(flags[i].name, name))
            flag = &flags[i];
    if (!flag)
        return refuse_flag(o, name, err);

    const char *value = equals ? equals + 1 : NULL;
    if (flag->value && !value && **rest && !text_starts(**rest, "--"))
        value = *(*rest)++;
    if (flag->value && (!value || !value[0]))
        return error_set(err, -EINVAL, "%s needs a value: %s %s", name, name, flag->value);
    if (!flag->value && value)
        return error_set(err, -EINVAL, "%s takes no value", name);

    int r = flag->set(o, value, err);
    return r < 0 ? error_wrap(err, r, "%s", name) : 0;
}

static int take_words(struct options *o, const string_list *words, struct error *err)
{
    const char *first = words->count > 0 ? words->items[0] : NULL;
    size_t expected = 1;

    if (text_equals(first, "rules")) {
        o->command = COMMAND_RULES;
    } else if (text_equals(first, "explain")) {
        o->command = COMMAND_EXPLAIN;
        expected = 2;
        if (words->count < 2)
            return error_set(err, -EINVAL, "explain needs a rule; sbx-audit rules lists them");
        if (!registry_name(words->items[1], NAMES_OF_RULES, &o->rule))
            return error_set(err, -EINVAL, "%s is not a rule; did you mean %s?", words->items[1],
                             o->rule);
    } else if (first) {
        return error_set(err, -EINVAL, "%s is not a command; to audit an image, use --image %s",
                         first, first);
    } else if (!o->has_target) {
        return error_set(err, -EINVAL,
                         "nothing to audit; give --image REF or --container NAME, or see --help");
    }

    if (first && (words->count > expected || o->has_target || o->outputs.count > 0 ||
                  o->format != text_write))
        return error_set(err, -EINVAL, "%s takes no further argument or option", first);
    if (!o->image && o->platform.os)
        return error_set(err, -EINVAL, "--platform chooses an image, and goes with --image alone");
    return 0;
}

int options_parse(int argc, char **argv, struct options *out, struct error *err)
{
    string_list words = {0};

    *out = (struct options){.format = text_write, .policy.fail_on = SEVERITY_MEDIUM};
    for (char **rest = &argv[argc > 0]; *rest && out->command == COMMAND_AUDIT;) {
        int r = 0;

        if ((*rest)[0] == '-')
            r = take_flag(out, &rest, err);
        else
            LIST_PUSH(&out->arena, words, *rest++);
        if (r < 0)
            return r;
    }
    return out->command == COMMAND_AUDIT ? take_words(out, &words, err) : 0;
}
