#include "scanner/secrets/scrub.h"

#include <ctype.h>

#include "scanner/base/buffer.h"
#include "scanner/base/limits.h"
#include "scanner/secrets/value.h"

/* Striking out a shorter value wherever it stands would spell it out, more than hide it. */
#define SHORTEST_SCRUBBED 6
#define LONGEST_SCRUBBED  255
#define KERNEL_NAME       15 /* where the kernel cuts a process's name, and an interface's ends */
#define NOISE_OF_A_STUMP  8
#define NOISE_PAST_ANCHOR 4

struct scrubber {
    struct matcher *matcher;
    struct arena *arena;
    struct map ids; /* the values are not here, so each stretch of a text is digested */
    bool lengths[LONGEST_SCRUBBED + 1];
    struct map done;
    size_t digests;
    size_t most_digests;
};

static void learn(struct scrubber *s, const struct secret *secret)
{
    if (secret->length < SHORTEST_SCRUBBED || secret->length > LONGEST_SCRUBBED)
        return;
    s->lengths[secret->length] = true;
    map_put(&s->ids, cursor_over(secret->id, sizeof(secret->id)), secret);
}

static struct secret as_shapeless(const struct scrubber *s, struct cursor value)
{
    static const struct secret_format shapeless = {.chosen = true};

    return matcher_describe(s->matcher, &(struct match){.format = &shapeless, .value = value});
}

static bool looks_like_a_stump(struct cursor name)
{
    bool is_plain = true;

    for (size_t i = 0; i < name.left; i++)
        is_plain &= !isupper(name.at[i]) && !isdigit(name.at[i]);
    if (is_plain)
        return false;
    for (size_t i = 0; i < catalogue.anchor_count; i++) {
        struct cursor rest = name;

        if (catalogue.anchors[i].format && cursor_skip(&rest, catalogue.anchors[i].text) &&
            value_noise(rest) >= NOISE_PAST_ANCHOR)
            return true;
    }
    return value_noise(name) >= NOISE_OF_A_STUMP;
}

/* What is left of a secret that was cut has neither its shape nor its digest. */
static void learn_if_stump(struct scrubber *s, const char *name)
{
    if (!name || strlen(name) != KERNEL_NAME || !looks_like_a_stump(cursor_of(name)))
        return;

    struct secret stump = as_shapeless(s, cursor_of(name));
    learn(s, arena_copy(s->arena, &stump, sizeof(stump)));
}

/* The length of the known secret that `text` starts with, or 0. */
static size_t known_prefix(struct scrubber *s, struct cursor text)
{
    for (size_t len = LESSER(text.left, LONGEST_SCRUBBED); s->ids.count > 0 && len > 0; len--) {
        if (!s->lengths[len])
            continue;

        s->digests++;
        struct secret secret = as_shapeless(s, cursor_slice(text, 0, len));
        if (map_get(&s->ids, cursor_over(secret.id, sizeof(secret.id))))
            return len;
    }
    return 0;
}

static const char *scrubbed(struct scrubber *s, const char *text)
{
    AUTO_BUFFER struct buffer copy = {0};

    for (struct cursor rest = cursor_of(matcher_redact(s->matcher, s->arena, text));
         rest.left > 0;) {
        if (s->digests > s->most_digests)
            return arena_printf(s->arena,
                                "[withheld: to check it for secrets takes over %zu digests]",
                                s->most_digests);

        size_t len = known_prefix(s, rest);
        if (len > 0)
            buffer_puts(&copy, "[redacted]");
        else
            buffer_append(&copy, rest.at, 1);
        cursor_advance(&rest, len ?: 1);
    }
    return arena_string(s->arena, buffer_text(&copy));
}

static void scrub(struct scrubber *s, const char **text)
{
    if (!*text)
        return;

    const char *clean = map_get(&s->done, cursor_of(*text)) ?: scrubbed(s, *text);
    map_put(&s->done, cursor_of(*text), clean);
    *text = clean;
}

static void scrub_location(struct scrubber *s, struct location *location)
{
    scrub(s, &location->path);
    scrub(s, &location->variable);
    if (location->path)
        scrub(s, &location->region);
    scrub(s, &location->process);
    scrub(s, &location->destination);
}

static void scrub_waiver(struct scrubber *s, struct waiver *waiver)
{
    scrub(s, &waiver->path);
    scrub(s, &waiver->variable);
    scrub(s, &waiver->process);
    scrub(s, &waiver->destination);
    scrub(s, &waiver->reason);
}

static void learn_all(struct scrubber *s, const struct facts *facts)
{
    LIST_EACH(found, facts->config.secrets)
        learn(s, &found->secret);
    TREE_EACH(entry, &facts->tree)
        LIST_EACH(secret, entry->file->details->secrets)
            learn(s, secret);
    LIST_EACH(process, facts->sandbox.processes) {
        learn_if_stump(s, (*process)->name);
        LIST_EACH(held, (*process)->secrets)
            learn(s, &held->secret);
    }
    LIST_EACH(netns, facts->network.namespaces)
        LIST_EACH(interface, netns->interfaces)
            learn_if_stump(s, *interface);
    LIST_EACH(secret, facts->sandbox.kernel_secrets)
        learn(s, secret);
    LIST_EACH(secret, facts->sandbox.log_secrets)
        learn(s, secret);
    LIST_EACH(flow, facts->network.traffic.flows)
        LIST_EACH(secret, flow->secrets)
            learn(s, secret);
}

static void scrub_network(struct scrubber *s, struct network_report *network)
{
    LIST_EACH(egress, network->outgoing) {
        scrub(s, &egress->destination);
        scrub(s, &egress->name);
        scrub(s, &egress->proxy);
    }
    if (!network->facts)
        return;
    LIST_EACH(probe, network->facts->probes) {
        scrub(s, &probe->proxy);
        scrub(s, &probe->detail);
    }
    LIST_EACH(netns, network->facts->namespaces) {
        LIST_EACH(interface, netns->interfaces)
            scrub(s, interface);
        LIST_EACH(route, netns->routes)
            scrub(s, &route->interface);
        LIST_EACH(domain, netns->search)
            scrub(s, domain);
        LIST_EACH(proxy, netns->proxies)
            scrub(s, &proxy->host);
    }
}

void scrub_report(struct matcher *matcher, const struct facts *facts, const struct facts *running,
                  struct report *report)
{
    struct scrubber s = {
        .matcher = matcher, .arena = &report->arena, .most_digests = LOWERED(LIMIT_SCRUB)};

    learn_all(&s, facts);
    learn_all(&s, running);
    scrub_network(&s, &report->network);
    scrub(&s, &report->target.name);
    scrub(&s, &report->target.platform);
    scrub(&s, &report->target.image);
    scrub(&s, &report->target.namespace);
    scrub(&s, &report->target.pod);
    LIST_EACH(workload, report->workloads)
        scrub(&s, &workload->name);
    LIST_EACH(member, report->members) {
        scrub(&s, &member->name);
        scrub(&s, &member->executable);
    }
    LIST_EACH(check, report->checks)
        scrub(&s, &check->reason);
    LIST_EACH(gap, report->gaps) {
        scrub_location(&s, &gap->gap.location);
        scrub(&s, &gap->gap.reason);
    }
    LIST_EACH(finding, report->findings) {
        scrub(&s, &finding->message);
        scrub(&s, &finding->note);
        scrub(&s, &finding->fix);
        LIST_EACH(location, finding->locations)
            scrub_location(&s, location);
    }
    LIST_EACH(past, report->fixed) {
        scrub(&s, &past->message);
        LIST_EACH(location, past->locations)
            scrub_location(&s, location);
    }
    LIST_EACH(use, report->waivers)
        scrub_waiver(&s, &use->waiver);
    scrub(&s, &report->dockerfile);
    map_clear(&s.ids);
    map_clear(&s.done);
}
