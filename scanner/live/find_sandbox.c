#include "scanner/live/find_sandbox.h"

#include <fcntl.h>
#include <signal.h>

#include "scanner/base/text.h"
#include "scanner/container/health_check.h"
#include "scanner/container/networks.h"
#include "scanner/image/config.h"
#include "scanner/network/network_codec.h"
#include "scanner/proc/cgroup.h"
#include "scanner/proc/handle.h"
#include "scanner/proc/own_kernel.h"
#include "scanner/proc/process_codec.h"
#include "scanner/proc/process_root.h"
#include "scanner/proc/status.h"

#define USE_SELF "run sbx-audit --self inside it"

struct finder {
    const struct live_target *target;
    struct scan_settings scan;
    struct channel *channel;
    struct arena arena; /* wiped, because it holds parts of the container's config */
    struct listing listing;
    struct container container;
    struct found_sandbox sandbox;
};

static void finder_clear(struct finder *finder)
{
    container_clear(&finder->container);
    listing_clear(&finder->listing);
    arena_wipe(&finder->arena);
}

void health_check_digest(struct cursor command, uint8_t *out)
{
    /* A shell may run a lone command in its own place. */
    if (!cursor_skip(&command, "/bin/sh -c "))
        cursor_skip(&command, "sh -c ");
    digest_of(ALGORITHM_SHA256, cursor_trim(command), out);
}

void config_each_secret(struct arena *arena, struct matcher *matcher, const cJSON *settings,
                        void (*take)(void *context, struct secret secret, struct cursor value),
                        void *context)
{
    for (const cJSON *item = json_items(settings, "Env"); item; item = item->next) {
        struct cursor value = cursor_of(cJSON_GetStringValue(item) ?: "");
        struct cursor name = cursor_until(&value, '=');
        const match_list *matches = matcher_scan_setting(matcher, name, value);

        LIST_EACH(match, *matches) {
            struct secret secret = matcher_describe(matcher, match);

            secret.variable = cursor_string(arena, name);
            take(context, secret, match->value);
        }
    }
}

static void send_to_parent(void *channel, struct secret secret, struct cursor value)
{
    send_value(channel, secret, value);
}

/* An image that Compose has built passes on most of its labels, but not this one. */
static bool is_from_compose(const cJSON *config)
{
    const cJSON *labels = json_get(json_get(config, "config"), "Labels");

    return json_text(labels, "com.docker.compose.container-number") != NULL;
}

static void describe_container(struct finder *finder, const struct container *container)
{
    struct found_sandbox *out = &finder->sandbox;
    const cJSON *settings = json_get(container->config, "config");

    out->target = (struct target){
        .name = container->name, .source = container->source, .digest = container->image};
    out->privileged = container->privileged;
    out->has_config = container->config != NULL;
    if (!out->has_config)
        return;

    string_list words = health_check_words(&finder->arena, settings);
    if (words.count > 1) {
        string_list command = {.items = &words.items[1], .count = words.count - 1};

        health_check_digest(cursor_of(text_join(&finder->arena, &command, " ")), out->health_check);
    }
    out->has_config = !json_get(container->config, DESCRIPTION_IS_PARTIAL);
    if (out->has_config)
        config_read_settings(&finder->arena, finder->scan.matcher, settings, &out->config);
    out->internal_gateways = networks_internal_gateways(&finder->arena, container->config);
    out->config.is_from_compose = is_from_compose(container->config);
    if (finder->scan.wants_secrets)
        config_each_secret(&finder->arena, finder->scan.matcher, settings, send_to_parent,
                           finder->channel);
}

static int choose_processes(struct finder *finder, struct listed_process *anchor,
                            const char *container_id, struct error *err)
{
    const struct listed_process *first = listing_choose(&finder->listing, anchor, container_id);
    AUTO_FD int fd = open_numbered(AT_FDCWD, "/proc", first->pid);

    if (fd < 0 || !process_lives(first->pid, first->started))
        return error_set(err, -ESRCH, "it is not running any more");
    if (process_runs_own_kernel(first->pid))
        finder->sandbox.hidden = "it runs under gVisor or in a virtual machine, so its processes "
                                 "do not show here; " USE_SELF;
    finder->sandbox.first_pid = first->pid;

    int r = status_read_id_maps(&finder->arena, fd, &finder->sandbox.id_maps);
    return r < 0 ? error_system(err, r, "cannot read the sandbox's uid and gid maps") : 0;
}

static int find_container(struct finder *finder, struct error *err)
{
    const struct live_target *target = finder->target;
    struct container *container = &finder->container;
    int r = target->description
                ? container_read(&finder->arena, target->description, container, err)
                : container_find(&finder->arena, &finder->listing, container, err);
    if (r < 0)
        return r;
    describe_container(finder, container);
    if (target->kind == LIVE_SELF)
        return 0;

    /* The container may have started since the listing was made. */
    if (!listing_find(&finder->listing, container->pid)) {
        listing_clear(&finder->listing);
        if ((r = listing_read(&finder->arena, NULL, &finder->listing, err)) < 0)
            return r;
    }

    struct listed_process *anchor = listing_find(&finder->listing, container->pid);
    if (container_is_visible(container, anchor))
        return choose_processes(finder, anchor, container->id, err);
    finder->sandbox.hidden = "its processes do not show here: the engine is remote, or in a "
                             "virtual machine, or /proc hides them; " USE_SELF;
    return 0;
}

static int find_swept_container(struct finder *finder, const struct found_container *found,
                                struct error *err)
{
    AUTO(runtime_state_clear) struct runtime_state state = {0};
    struct container_pids first = {.id = found->target.id};
    id_list pids = {0};

    int r = cgroup_scan_one(&finder->arena, first.id, found->pid, &found->scanned_processes, &pids,
                            err);
    if (r < 0 || (r = listing_read(&finder->arena, &pids, &finder->listing, err)) < 0)
        return r;

    struct listed_process *anchor = listing_find(&finder->listing, found->pid);
    LIST_PUSH(&finder->arena, first.pids, found->pid);
    if (!anchor || anchor->started != found->started ||
        !runtime_state_read(&finder->arena, &first, false, &state))
        return error_set(err, -ESRCH, "it is not running any more");
    describe_container(finder,
                       &(struct container){.privileged = state.privileged, .config = state.config});
    return choose_processes(finder, anchor, found->target.id, err);
}

/* A sandbox may have a PID namespace of its own, and yet the /proc of the one around it. */
static void choose_shown_processes(struct finder *finder, const struct listed_process *anchor)
{
    AUTO(handle_close) struct handle handle = HANDLE_CLOSED;
    struct filesystem filesystem = {0};

    if (listing_depth(anchor->pid) < 2 || handle_open(&handle, anchor->pid, anchor->started) < 0)
        return;
    process_root_read(&finder->arena, &handle, NULL, &filesystem);
    LIST_EACH(namespace, filesystem.proc_namespaces)
        if (*namespace != anchor->pid_namespace)
            listing_choose_outer(&finder->listing, *namespace);
}

/* Looks for the container that the first process is in, to learn whether Compose started it. */
static bool is_in_compose_container(struct finder *finder)
{
    const struct listed_process *first = listing_find(&finder->listing, finder->sandbox.first_pid);
    struct cgroup_walk walk = {.lines = cursor_of(first ? first->cgroups : ""), .separator = ','};
    AUTO(runtime_state_clear) struct runtime_state state = {0};
    struct container_pids listed = {0};

    while (!listed.id && cgroup_walk_next(&walk))
        if (cgroup_container(walk.name).left > 0)
            listed.id = cursor_string(&finder->arena, cgroup_container(walk.name));
    LIST_PUSH(&finder->arena, listed.pids, finder->sandbox.first_pid);
    return listed.id && runtime_state_read(&finder->arena, &listed, false, &state) &&
           is_from_compose(state.config);
}

static int find_pid(struct finder *finder, uint32_t pid, struct error *err)
{
    struct listed_process *anchor = listing_find(&finder->listing, pid);

    if (anchor) {
        int r = choose_processes(finder, anchor, NULL, err);

        choose_shown_processes(finder, anchor);
        return r;
    }
    if (kill((pid_t)pid, 0) == 0 || errno != EPERM)
        return error_set(err, -ESRCH, "there is no such process");
    finder->sandbox.hidden =
        "/proc hides the process from this user (hidepid); run as root, or with CAP_SYS_PTRACE";
    return 0;
}

/* The scanner counts as a process of the sandbox, unless its parent is read in its place. */
static void find_self(struct finder *finder, uint32_t auditor)
{
    uint32_t pid = finder->target->self_parent ? process_parent(auditor) : auditor;
    struct listed_process *scanner = listing_find(&finder->listing, pid);

    finder->sandbox.scanner_pid = pid;
    if (!scanner || listing_depth(pid) < 2) /* otherwise /proc is that of an outer namespace */
        return;
    finder->sandbox.first_pid = listing_choose(&finder->listing, scanner, NULL)->pid;
    listing_choose_outer(&finder->listing, 0);
}

static void list_chosen(struct finder *finder)
{
    bool from_inside = finder->target->kind == LIVE_SELF;
    uint32_t worker = process_own_pid();
    uint32_t auditor = process_parent(worker);

    if (from_inside)
        find_self(finder, auditor);
    LIST_EACH(process, finder->listing.all) {
        if (process->pid == worker || (!from_inside && !process->chosen) ||
            (process->pid == auditor && auditor != finder->sandbox.scanner_pid))
            continue;
        if (finder->sandbox.processes.count == LOWERED(LIMIT_PROCESSES))
            finder->sandbox.overflowed = true;
        else
            LIST_PUSH(&finder->arena, finder->sandbox.processes,
                      (struct process_id){process->pid, process->ppid, process->started,
                                          process->is_outside});
    }
}

void codec_found_sandbox(struct wire *wire, struct found_sandbox *found)
{
    wire_optional(wire, &found->target.name);
    wire_optional(wire, &found->target.source);
    wire_optional(wire, &found->target.digest);
    wire_optional(wire, &found->hidden);
    WIRE_FIELD(wire, found->has_config, 1);
    codec_config(wire, &found->config);
    WIRE_FIELD(wire, found->privileged, SHOWN_YES);
    codec_addresses(wire, &found->internal_gateways);
    wire_bytes(wire, found->health_check, sizeof(found->health_check));
    codec_id_maps(wire, &found->id_maps);
    WIRE_FIELD(wire, found->first_pid, UINT32_MAX);
    WIRE_FIELD(wire, found->scanner_pid, UINT32_MAX);
    WIRE_FIELD(wire, found->overflowed, 1);
    WIRE_LIST(wire, found->processes);
    LIST_EACH(process, found->processes) {
        WIRE_FIELD(wire, process->pid, UINT32_MAX);
        WIRE_FIELD(wire, process->ppid, UINT32_MAX);
        wire_u64(wire, &process->started);
        WIRE_FIELD(wire, process->is_outside, 1);
    }
}

int find_sandbox_send(const struct live_target *target, struct scan_settings scan, int64_t deadline,
                      struct channel *channel, struct error *err)
{
    AUTO(finder_clear)
    struct finder finder = {
        .target = target, .scan = scan, .channel = channel, .sandbox.first_pid = 1};
    bool asks = target->kind == LIVE_CONTAINER && !target->description;
    int r = asks ? container_ask(target->container, deadline, &finder.container, err) : 0;

    if (r < 0 || (r = channel_confine(channel, CONFINE_PROCESSES, ANYWHERE, err)) < 0)
        return r;

    if (target->kind == LIVE_FOUND)
        r = find_swept_container(&finder, target->found, err);
    else
        r = listing_read(&finder.arena, NULL, &finder.listing, err);
    if (r == 0 && (target->kind == LIVE_CONTAINER || target->description))
        r = find_container(&finder, err);
    else if (r == 0 && target->kind == LIVE_PID)
        r = find_pid(&finder, target->pid, err);
    if (r < 0)
        return r;

    if (!finder.sandbox.has_config) /* this fills in the defaults */
        config_read_settings(&finder.arena, scan.matcher, NULL, &finder.sandbox.config);
    if (target->kind == LIVE_PID && !finder.sandbox.hidden)
        finder.sandbox.config.is_from_compose = is_in_compose_container(&finder);
    if (!finder.sandbox.hidden)
        list_chosen(&finder);
    codec_found_sandbox(channel_begin(channel, MESSAGE_SANDBOX), &finder.sandbox);
    channel_end(channel);
    return 0;
}
