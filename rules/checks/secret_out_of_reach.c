/* The rule that lists, as information, the secrets which a sandbox keeps from its workload. */
#include "rules/analysis/reach_process.h"
#include "rules/analysis/routes.h"
#include "rules/analysis/services.h"
#include "rules/checks/nameless_secrets.h"
#include "rules/checks/secret_hits.h"

static struct skip_reason skip(const struct rule_input *input)
{
    if (input->facts->sandbox.is_wrapped)
        return NOT_APPLICABLE("the wrapper's child sees only what is within its reach");
    if (input->roles->as_workload)
        return NOT_CHECKABLE(
            "the workload cannot see what is out of its reach: audit from the host");
    if (input->workload->is_absent)
        return NOT_CHECKABLE("no job was seen, so its reach is not known: audit while one runs");
    return NOT_SKIPPED;
}

static void find_exposed(const struct rule_input *input, struct map *out)
{
    NOTABLE_EACH(entry, input->notable)
        if (entry->file->details->secrets.count > 0 && is_exposed(input, entry))
            LIST_EACH(secret, entry->file->details->secrets)
                map_put(out, SECRET_KEY(secret), secret);
}

static bool is_held_in_reach(const struct rule_input *input, const struct process *process,
                             enum secret_place hold)
{
    if (hold == HELD_IN_CMDLINE)
        return reach_command_line(input, process);
    return (hold == HELD_IN_ENVIRON || hold == HELD_IN_MEMORY) &&
           reach_process(input, process, hold == HELD_IN_ENVIRON ? PART_ENVIRON : PART_MEMORY);
}

/* Gives each hit a context if the workload can read another copy of its secret, and else none.
 * `in_reach` starts with the secrets of the files that it can read. */
static void mark_other_copies(const struct rule_input *input, struct map *in_reach, hit_list *hits)
{
    PROCESS_EACH(process, input->facts->sandbox)
        LIST_EACH(held, process->secrets)
            if (is_judged(input->roles, process) && is_held_in_reach(input, process, held->hold))
                map_put(in_reach, SECRET_KEY(&held->secret), held);
    LIST_EACH(hit, *hits)
        hit->context = map_get(in_reach, SECRET_KEY((const struct secret *)hit->subject));
}

/* The process of a hit, or NULL if the secret is in a file. */
static const struct process *holder_of(const struct rule_input *input, const struct hit *hit)
{
    return sandbox_process(&input->facts->sandbox, hit->location.pid);
}

static void drop_holders_in_reach(const struct rule_input *input, hit_list *hits)
{
    size_t kept = 0;

    LIST_EACH(hit, *hits)
        if (!holder_of(input, hit) || !routes_to_process(input, holder_of(input, hit)).edge)
            hits->items[kept++] = *hit;
    hits->count = kept;
}

static void check(const struct rule_input *input, struct evidence *out)
{
    AUTO_MAP struct map exposed = {0};

    add_process_secrets(input, PART_ENVIRON, false, out);
    add_command_line_secrets(input, false, out);
    if (input->facts->present & FACT_MEMORY)
        add_process_secrets(input, PART_MEMORY, false, out);
    find_exposed(input, &exposed);
    /* The outer filesystem may have one file at two paths, of which a jail shows one. */
    add_file_secrets(input, false, input->views->count > 1 ? &exposed : &(struct map){0}, out);
    add_nameless_secrets(input, false, out);
    drop_holders_in_reach(input, &out->hits);
    mark_other_copies(input, &exposed, &out->hits);
}

/* A service of one of the holders that the workload can connect to, and that might run its code. */
static const struct service *unjudged_service(const struct rule_input *input, const hit_list *hits)
{
    const struct service *service = services_unjudged_of(input, 0);

    LIST_EACH(hit, *hits)
        if (!service && holder_of(input, hit))
            service = services_unjudged_of(
                input, holder_of(input, hit)->threads.items[0].uid[ID_EFFECTIVE]);
    return service;
}

static void describe(const struct rule_input *input, const hit_list *hits, struct finding *out)
{
    const struct service *service = unjudged_service(input, hits);
    const char *unless = service
                             ? arena_printf(input->arena, ", unless the service at %s hands it out",
                                            service_address(input, service))
                             : "";

    if (hits->items[0].context) {
        out->message = arena_printf(
            input->arena, "one copy of %s is out of the workload's reach, but another is not",
            phrase_secret(input, hits));
        out->fix = "remove the copy that is within reach, and treat the secret as exposed";
        return;
    }
    out->message = arena_printf(input->arena, "%s is held where the workload cannot get at it%s",
                                phrase_secret(input, hits), unless);
    out->fix = "none is needed, while the workload has no way to become root";
}

const struct rule rule_secret_out_of_reach = {
    .id = "secret-out-of-reach",
    .title = "a secret is held out of the workload's reach",
    .severity = SEVERITY_INFO,
    .needs = FACT_ENVIRON | FACT_FILES | FACT_WORKLOAD,
    .uses_if_live = FACT_MEMORY | FACT_FILE_SECRETS,
    .skip = skip,
    .check = check,
    .describe = describe,
};
