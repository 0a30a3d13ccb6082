/* Replaces known secrets in a report's strings. A test fails for any string or list of secrets that
 * is missing here: see scanner/model/marks.h. */
#include "scanner/secrets/scrub.h"

#include "scanner/base/buffer.h"
#include "scanner/base/limits.h"
#include "scanner/secrets/value.h"

/* To redact a shorter value wherever it occurs in ordinary words would reveal it. */
#define SHORTEST_SCRUBBED    6
#define LONGEST_SCRUBBED     255
#define KERNEL_NAME_LENGTH   15 /* the kernel's limit for the name of a process or an interface */
#define NOISE_WITHOUT_PREFIX 8
#define NOISE_AFTER_PREFIX   4

struct scrubber {
    struct matcher *matcher;
    struct arena *arena;
    struct map ids; /* only the secrets' ids are known, so each part of a text must be digested */
    bool lengths[LONGEST_SCRUBBED + 1]; /* the lengths that known secrets have */
    bool guessable_lengths[LONGEST_SCRUBBED + 1];
    struct hasher hasher;
    struct map scrubbed_texts; /* from a text to its scrubbed copy */
    size_t digests;
    size_t digest_limit;
};

static void learn(struct scrubber *scrubber, const struct secret *secret)
{
    if (secret->length < SHORTEST_SCRUBBED || secret->length > LONGEST_SCRUBBED)
        return;
    scrubber->lengths[secret->length] = true;
    scrubber->guessable_lengths[secret->length] |= secret->guessable;
    map_put(&scrubber->ids, cursor_over(secret->id, sizeof(secret->id)), secret);
}

static bool looks_like_truncated_secret(struct cursor name)
{
    if (!value_has_capital_or_digit(name))
        return false;
    for (size_t i = 0; i < catalogue.anchor_count; i++) {
        struct cursor rest = name;

        if (catalogue.anchors[i].format && cursor_skip(&rest, catalogue.anchors[i].text) &&
            value_noise(rest) >= NOISE_AFTER_PREFIX)
            return true;
    }
    return value_noise(name) >= NOISE_WITHOUT_PREFIX;
}

/* A secret that the kernel has cut short has lost both its shape and its digest. So a name of
 * exactly the maximum length counts as a secret if it looks random. */
static void learn_if_truncated_secret(struct scrubber *scrubber, const char *name)
{
    static const struct secret_format shapeless = {.chosen = true};
    struct cursor text = cursor_of(name ?: "");

    if (text.left != KERNEL_NAME_LENGTH || !looks_like_truncated_secret(text))
        return;

    struct secret secret =
        matcher_describe(scrubber->matcher, &(struct match){.format = &shapeless, .value = text});
    learn(scrubber, arena_copy(scrubber->arena, &secret, sizeof(secret)));
}

static bool is_known(struct scrubber *scrubber, struct cursor value, bool is_guessable)
{
    uint8_t id[SECRET_ID_SIZE];

    matcher_make_id(scrubber->matcher, &scrubber->hasher, value, is_guessable, id);
    return map_get(&scrubber->ids, cursor_over(id, sizeof(id))) != NULL;
}

/* The length of the known secret that `text` starts with, or 0. */
static size_t known_prefix(struct scrubber *scrubber, struct cursor text)
{
    for (size_t len = LESSER(text.left, LONGEST_SCRUBBED); scrubber->ids.count > 0 && len > 0;
         len--) {
        struct cursor value = cursor_slice(text, 0, len);

        if (!scrubber->lengths[len])
            continue;
        scrubber->digests++;
        /* The id without a key is always tried, since a planted value counts as guessable and yet
         * has such an id. */
        if (is_known(scrubber, value, false) ||
            (scrubber->guessable_lengths[len] && is_known(scrubber, value, true)))
            return len;
    }
    return 0;
}

static const char *scrubbed_copy(struct scrubber *scrubber, const char *text)
{
    AUTO_BUFFER struct buffer copy = {0};

    for (struct cursor rest = cursor_of(matcher_redact(scrubber->matcher, scrubber->arena, text));
         rest.left > 0;) {
        if (scrubber->digests > scrubber->digest_limit)
            return arena_printf(scrubber->arena,
                                "[withheld: to check it for secrets takes over %zu digests]",
                                scrubber->digest_limit);

        size_t len = known_prefix(scrubber, rest);
        if (len > 0)
            buffer_puts(&copy, "[redacted]");
        else
            buffer_append(&copy, rest.at, 1);
        cursor_advance(&rest, len ?: 1);
    }
    return arena_string(scrubber->arena, buffer_text(&copy));
}

static void scrub(struct scrubber *scrubber, const char **text)
{
    if (!*text)
        return;

    const char *clean =
        map_get(&scrubber->scrubbed_texts, cursor_of(*text)) ?: scrubbed_copy(scrubber, *text);
    map_put(&scrubber->scrubbed_texts, cursor_of(*text), clean);
    *text = clean;
}

static void scrub_location(struct scrubber *scrubber, struct location *location)
{
    scrub(scrubber, &location->path);
    scrub(scrubber, &location->root);
    scrub(scrubber, &location->variable);
    if (location->path) /* otherwise the region is a fixed word, which the writers compare */
        scrub(scrubber, &location->region);
    scrub(scrubber, &location->process);
    scrub(scrubber, &location->destination);
}

static void learn_secrets(struct scrubber *scrubber, const struct facts *facts)
{
    LIST_EACH(found, facts->config.secrets)
        learn(scrubber, &found->secret);
    TREE_EACH(entry, &facts->tree)
        LIST_EACH(secret, entry->file->details->secrets)
            learn(scrubber, secret);
    LIST_EACH(process, facts->sandbox.processes) {
        learn_if_truncated_secret(scrubber, (*process)->name);
        LIST_EACH(held, (*process)->secrets)
            learn(scrubber, &held->secret);
        LIST_EACH(file, (*process)->nameless_files)
            LIST_EACH(secret, file->result.secrets)
                learn(scrubber, secret);
    }
    LIST_EACH(netns, facts->network.namespaces)
        LIST_EACH(interface, netns->interfaces)
            learn_if_truncated_secret(scrubber, *interface);
    LIST_EACH(secret, facts->sandbox.kernel_secrets)
        learn(scrubber, secret);
    LIST_EACH(secret, facts->sandbox.log_secrets)
        learn(scrubber, secret);
    LIST_EACH(flow, facts->network.traffic.flows)
        LIST_EACH(secret, flow->secrets)
            learn(scrubber, secret);
}

static void scrub_probe(struct scrubber *scrubber, struct probe *probe)
{
    scrub(scrubber, &probe->proxy);
    scrub(scrubber, &probe->detail);
    if (!probe->destination)
        return;

    /* The destination belongs to the policy, which later audits use. */
    struct destination *copy = arena_copy(scrubber->arena, probe->destination, sizeof(*copy));
    scrub(scrubber, &copy->host);
    probe->destination = copy;
}

static void scrub_network(struct scrubber *scrubber, struct network_report *network)
{
    LIST_EACH(egress, network->outgoing) {
        scrub(scrubber, &egress->destination);
        scrub(scrubber, &egress->name);
        scrub(scrubber, &egress->proxy);
    }
    LIST_EACH(judged, network->probes)
        scrub(scrubber, &judged->doubt);
    scrub(scrubber, &network->dns_canary);
    if (!network->facts)
        return;
    LIST_EACH(probe, network->facts->probes)
        scrub_probe(scrubber, probe);
    LIST_EACH(netns, network->facts->namespaces) {
        LIST_EACH(interface, netns->interfaces)
            scrub(scrubber, interface);
        LIST_EACH(route, netns->routes)
            scrub(scrubber, &route->interface);
        LIST_EACH(domain, netns->search)
            scrub(scrubber, domain);
        LIST_EACH(proxy, netns->proxies)
            scrub(scrubber, &proxy->host);
    }
}

static void scrub_wrapper(struct scrubber *scrubber, const struct wrapper_facts *wrapper)
{
    LIST_EACH(searched, wrapper->searched)
        scrub(scrubber, &searched->path);
    LIST_EACH(path, wrapper->passed_over)
        scrub(scrubber, path);
}

static void scrub_boundary(struct scrubber *scrubber, struct boundary_report *boundary)
{
    LIST_EACH(mount, boundary->mounts) {
        scrub(scrubber, &mount->path);
        scrub(scrubber, &mount->root);
        scrub(scrubber, &mount->type);
        scrub(scrubber, &mount->host_path);
    }
    for (enum resource resource = 0; resource < RESOURCES; resource++)
        scrub(scrubber, &boundary->limits[resource].cgroup);
    scrub(scrubber, &boundary->label);
}

static void scrub_finding(struct scrubber *scrubber, struct finding *finding)
{
    scrub(scrubber, &finding->message);
    scrub(scrubber, &finding->note);
    scrub(scrubber, &finding->ownership);
    scrub(scrubber, &finding->fix);
    LIST_EACH(setting, finding->paste.add)
        scrub(scrubber, setting);
    LIST_EACH(setting, finding->paste.remove)
        scrub(scrubber, setting);
    LIST_EACH(step, finding->route) {
        scrub(scrubber, &step->from);
        scrub(scrubber, &step->to);
        scrub(scrubber, &step->how);
        scrub(scrubber, &step->effect);
        scrub_location(scrubber, &step->location);
        scrub_location(scrubber, &step->effect_location);
    }
    LIST_EACH(line, finding->manifest_lines) {
        scrub(scrubber, &line->path);
        scrub(scrubber, &line->key);
    }
    LIST_EACH(share, finding->folders)
        scrub(scrubber, &share->path);
    LIST_EACH(location, finding->locations)
        scrub_location(scrubber, location);
}

void scrub_report(struct matcher *matcher, const struct facts *facts, const struct facts *running,
                  struct report *report)
{
    struct scrubber scrubber = {
        .matcher = matcher, .arena = &report->arena, .digest_limit = LOWERED(LIMIT_SCRUB)};

    learn_secrets(&scrubber, facts);
    learn_secrets(&scrubber, running);
    scrub_network(&scrubber, &report->network);
    if (report->sandbox)
        scrub_wrapper(&scrubber, &report->sandbox->wrapper);
    scrub(&scrubber, &report->target.name);
    scrub(&scrubber, &report->target.platform);
    scrub(&scrubber, &report->target.id);
    scrub(&scrubber, &report->target.image);
    scrub(&scrubber, &report->target.namespace);
    scrub(&scrubber, &report->target.pod);
    LIST_EACH(workload, report->workloads)
        scrub(&scrubber, &workload->name);
    LIST_EACH(member, report->members) {
        scrub(&scrubber, &member->name);
        scrub(&scrubber, &member->executable);
        scrub(&scrubber, &member->root);
    }
    LIST_EACH(service, report->services) {
        scrub(&scrubber, &service->address);
        scrub(&scrubber, &service->root);
        scrub(&scrubber, &service->process);
        scrub(&scrubber, &service->user);
    }
    LIST_EACH(path, report->unmatched_paths)
        scrub(&scrubber, path);
    LIST_EACH(check, report->checks)
        scrub(&scrubber, &check->reason);
    LIST_EACH(gap, report->gaps) {
        scrub_location(&scrubber, &gap->gap.location);
        scrub(&scrubber, &gap->gap.reason);
    }
    LIST_EACH(finding, report->findings)
        scrub_finding(&scrubber, finding);
    LIST_EACH(past, report->fixed) {
        scrub(&scrubber, &past->message);
        LIST_EACH(location, past->locations)
            scrub_location(&scrubber, location);
    }
    LIST_EACH(use, report->waivers) {
        scrub(&scrubber, &use->waiver.path);
        scrub(&scrubber, &use->waiver.variable);
        scrub(&scrubber, &use->waiver.process);
        scrub(&scrubber, &use->waiver.destination);
        scrub(&scrubber, &use->waiver.reason);
    }
    scrub(&scrubber, &report->dockerfile);
    scrub_boundary(&scrubber, &report->boundary);
    hasher_clear(&scrubber.hasher);
    map_clear(&scrubber.ids);
    map_clear(&scrubber.scrubbed_texts);
}
