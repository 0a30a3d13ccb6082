/* Turns the secrets in files and in processes into hits, for the rules about secrets. */
#include "rules/checks/secret_hits.h"

#include "rules/analysis/reach_process.h"
#include "rules/analysis/routes.h"
#include "rules/checks/proxy_logins.h"

#define UNUSED_PAGES "some of its memory could not be read without touching unused pages; "

bool is_session_value(const struct secret *secret)
{
    return text_equals(secret->kind, SECRET_OF_SESSION);
}

struct hit secret_hit(const struct rule_input *input, const struct secret *secret,
                      struct location place)
{
    const char *id = hex_encode(input->arena, secret->id, sizeof(secret->id));
    struct hit hit = {.location = place, .group = id, .identity = id, .subject = secret};

    hit.is_observed =
        input->roles->as_workload; /* the scanner read it with the workload's rights */
    hit.location.line = secret->line;
    hit.location.byte_number = secret->byte_number;
    hit.location.variable = secret->variable;
    if (facts_are_live(input->facts)) /* the value changes with each start of the sandbox */
        hit.identity = secret->variable ? NULL : secret->kind;
    else if (secret->guessable)
        hit.identity = arena_printf(input->arena, "%s %u", secret->kind, secret->ordinal);
    return hit;
}

const char *phrase_secret(const struct rule_input *input, const hit_list *hits)
{
    const struct secret *secret = hits->items[0].subject;

    if (secret->variable && text_equals(secret->kind, "named-secret"))
        return arena_printf(input->arena, "secret %s", secret->variable);
    return secret->title;
}

/* Decides whether a secret in a file is reported. A provider revokes a token that is published, so
 * a token in a package means that the package is private. But public packages are full of test keys
 * and sample URLs, and those are only counted. */
static bool is_reported(const struct rule_input *input, const struct entry *entry,
                        const struct secret *secret, struct evidence *out)
{
    enum code_owner owner = code_owner_of(input->owners, entry);

    if (owner == OWNER_TENANT || secret->weak || is_session_value(secret))
        return false;
    if (secret->published && owner == OWNER_UNKNOWN) {
        evidence_add_unknown_owner(out, entry);
        return false;
    }
    if (secret->published &&
        code_owner_is_published(input->owners, entry, file_member_of(entry->file, secret))) {
        out->stats->published_samples++;
        return false;
    }
    return true;
}

bool is_exposed(const struct rule_input *input, const struct entry *entry)
{
    if (!entry_present(entry) || !facts_are_live(input->facts))
        return entry_present(entry);
    if (input->facts->sandbox.is_wrapped && entry->file->details->secrets.count > 0)
        return true; /* the workload itself has read it */
    LIST_EACH(workload, *input->workloads)
        if (!workload->known ||
            reach_allows(workload, entry, S_ISREG(entry->file->mode) ? ACCESS_READ : 0))
            return true;
    return false;
}

/* A secret at the end of a route is neither kept from the workload nor a finding of its own: the
 * finding about the route's first edge shows it. Only if the policy leaves that finding out is the
 * secret reported as within reach. */
static bool belongs(bool is_direct, struct way_round round, bool wants_in_reach)
{
    if (is_direct || !round.edge)
        return is_direct == wants_in_reach;
    return wants_in_reach && !round.is_reported;
}

void add_file_secrets(const struct rule_input *input, bool exposed, const struct map *except,
                      struct evidence *out)
{
    EVIDENCE_EACH(entry, input, out) {
        const struct file_details *details = entry->file->details;

        if (details->secrets.count + details->members.count == 0)
            continue;

        bool is_direct = is_exposed(input, entry);
        bool is_guarded = !is_direct && entry_present(entry);
        struct way_round round = is_guarded ? routes_to_file(input, entry) : (struct way_round){0};
        if (!belongs(is_direct, round, exposed))
            continue;
        if (exposed || !facts_are_live(input->facts))
            evidence_require_members(input, entry, out);
        LIST_EACH(secret, details->secrets) {
            if (out->overflow || map_get(except, SECRET_KEY(secret)) ||
                !is_reported(input, entry, secret, out))
                continue;

            struct hit hit = secret_hit(
                input, secret, location_within(input, entry, file_member_of(entry->file, secret)));
            hit.location.region = secret->region;
            hit.context = entry;
            hit.edge = round.edge;
            evidence_add(out, hit);
        }
    }
}

void find_samples(const struct rule_input *input, struct map *samples)
{
    NOTABLE_EACH(entry, input->notable)
        LIST_EACH(secret, entry->file->details->secrets)
            if (secret->published &&
                code_owner_is_published(input->owners, entry, file_member_of(entry->file, secret)))
                map_put(samples, SECRET_KEY(secret), secret);
    PROCESS_EACH(process, input->facts->sandbox)
        LIST_EACH(held, process->secrets)
            if (held->hold != HELD_IN_MEMORY && map_get(samples, SECRET_KEY(&held->secret)))
                map_put(samples, SECRET_KEY(&held->secret), samples);
}

static bool is_sample(const struct map *samples, const struct held_secret *held)
{
    const void *found = map_get(samples, SECRET_KEY(&held->secret));

    return held->hold == HELD_IN_MEMORY && found && found != samples;
}

static void note_unread_memory(const struct rule_input *input, const struct process *process,
                               struct evidence *out)
{
    if (process->memory.swapped > 0)
        evidence_add_unread(
            out, process,
            "some of its memory is swapped out, and was not read; audit it with swap off");
    if (process->memory.unread > 0)
        evidence_add_unread(out, process,
                            input->facts->sandbox.from_inside
                                ? UNUSED_PAGES "audit it from the host, on Linux"
                                : UNUSED_PAGES "run with CAP_SYS_ADMIN or CAP_CHECKPOINT_RESTORE");
}

void add_command_line_secrets(const struct rule_input *input, bool in_reach, struct evidence *out)
{
    AUTO_MAP struct map logins = {0};

    proxy_logins_find(input, &logins);
    PROCESS_EACH(process, input->facts->sandbox)
        LIST_EACH(held, process->secrets)
            if (held->hold == HELD_IN_CMDLINE && !is_session_value(&held->secret) &&
                is_judged(input->roles, process) && !map_get(&logins, SECRET_KEY(&held->secret)) &&
                reach_command_line(input, process) == in_reach)
                evidence_add_process(
                    out, process,
                    secret_hit(input, &held->secret, (struct location){.region = "cmdline"}));
}

void add_process_secrets(const struct rule_input *input, enum part part, bool in_reach,
                         struct evidence *out)
{
    enum secret_place hold = part == PART_ENVIRON ? HELD_IN_ENVIRON : HELD_IN_MEMORY;
    AUTO_MAP struct map samples = {0};
    AUTO_MAP struct map logins = {0};

    find_samples(input, &samples);
    proxy_logins_find(input, &logins);
    PROCESS_EACH(process, input->facts->sandbox) {
        if (!is_judged(input->roles, process) || (process->is_scanner && part == PART_MEMORY))
            continue;

        enum way way = reach_process(input, process, part);
        evidence_require_part(input, process, part, out);

        struct way_round round = way ? (struct way_round){0} : routes_to_process(input, process);
        if (!belongs(way != WAY_NONE, round, in_reach))
            continue;
        if (part == PART_MEMORY && in_reach)
            note_unread_memory(input, process, out);
        LIST_EACH(held, process->secrets) {
            if (held->hold != hold || is_session_value(&held->secret) ||
                is_sample(&samples, held) || map_get(&logins, SECRET_KEY(&held->secret)))
                continue;

            struct hit hit = secret_hit(input, &held->secret,
                                        (struct location){.region = held->region ?: "environ"});
            hit.context = way_reason(way);
            hit.edge = round.edge;
            hit.is_observed |= way == WAY_KERNEL;
            evidence_add_process(out, process, hit);
        }
    }
}
