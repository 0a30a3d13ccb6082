#include "scanner/audit/wrap_child.h"

#include <fcntl.h>
#include <signal.h>

#include "rules/data/host_paths.h"
#include "scanner/audit/live_audit.h"
#include "scanner/audit/wrap_host_code.h"
#include "scanner/base/deadline.h"
#include "scanner/base/text.h"
#include "scanner/live/kernel_tests.h"
#include "scanner/live/traced_stacks.h"
#include "scanner/run/wrap_protocol.h"
#include "scanner/run/wrap_sockets.h"
#include "scanner/run/wrap_values.h"
#include "scanner/tree/mounts.h"
#include "scanner/tree/walk.h"

#define BEAT_MILLISECONDS 200

struct wrap_child {
    struct arena arena;
    struct wrap_request request;
    struct matcher *matcher;
    struct search_area area;
    struct pool pool;
    struct facts facts;
    struct live_target target;
    struct live_audit audit;
    int64_t next_beat;
};

static void show_progress(void *context, uint64_t files, uint64_t bytes)
{
    struct wrap_child *child = context;

    if (!deadline_passed(child->next_beat))
        return;
    child->next_beat = clock_now() + BEAT_MILLISECONDS;
    wrap_reply_beat(STDOUT_FILENO);
}

static void choose_area(struct wrap_child *child)
{
    struct arena *arena = &child->facts.arena;
    struct walk_scope *scope = &child->area.scope;

    host_places_add_working_folder(&child->arena, &child->request.places);
    host_places_find(arena, &child->request.places, &child->request.host_devices, &child->area,
                     &child->facts.sandbox.wrapper);
    if (!child->request.policy.services.is_skipped)
        wrap_host_code_add(arena, &child->facts.sandbox.wrapper, scope);
    search_area_add(arena, &child->area, "/dev", EXTENT_FILES);
    for (struct cursor rest = cursor_of(HOST_UNLISTED_SOCKETS); rest.left > 0;)
        walk_scope_add(arena, scope, cursor_string(arena, cursor_word(&rest)));
    LIST_EACH(path, child->request.further_paths)
        walk_scope_add(arena, scope, *path);
}

static bool is_asked_for(const struct wrap_child *child, const char *path)
{
    LIST_EACH(place, child->request.places)
        if (place->is_asked_for && place->extent == EXTENT_ALL && path_within(path, place->path))
            return true;
    return false;
}

/* Every host has folders in /etc and /run that its users cannot list, and a desktop has FUSE mounts
 * there. The report names those, and only in a place that the user asked for are they gaps. */
static void sort_unread_folders(struct wrap_child *child)
{
    struct facts *facts = &child->facts;
    struct wrapper_facts *wrapper = &facts->sandbox.wrapper;
    size_t kept = 0;

    wrapper->unlisted = child->area.unlisted;
    LIST_EACH(gap, facts->gaps) {
        const char *path = gap->location.path;
        bool is_unlisted = text_equals(gap->reason, UNLISTED_FOLDER_REASON);

        if (is_unlisted && kernel_test_hides_listing(path))
            LIST_PUSH(&facts->arena, wrapper->unlisted, path);
        else if ((is_unlisted || text_equals(gap->reason, REMOTE_MOUNT_REASON)) &&
                 !is_asked_for(child, path))
            LIST_PUSH(&facts->arena, wrapper->passed_over, path);
        else
            facts->gaps.items[kept++] = *gap;
    }
    facts->gaps.count = kept;
}

/* No socket is connected to, and of the character devices only those for memory are opened. */
static void try_special_files(struct facts *facts)
{
    bool connects = kernel_test_unix_sockets();

    TREE_EACH(entry, &facts->tree) {
        struct tried_path tried = {.mode = entry->file->mode};

        if (!S_ISSOCK(tried.mode) && !S_ISBLK(tried.mode) && !S_ISCHR(tried.mode))
            continue;
        tried.path = node_path(&facts->arena, entry->node);
        if (S_ISSOCK(tried.mode))
            tried.writes = connects && kernel_test_access(tried.path, W_OK);
        else if (S_ISBLK(tried.mode) || text_matches(tried.path, MEMORY_DEVICES))
            tried.reads = kernel_test_open(tried.path, O_RDONLY);
        if (tried.reads || tried.writes)
            LIST_PUSH(&facts->arena, facts->sandbox.wrapper.tried, tried);
    }
}

/* Most of the files that the child holds are not in its tree, so the kernel is asked for each. */
static void try_descriptors(struct process *own)
{
    LIST_EACH(descriptor, own->descriptors) {
        int mode = descriptor->reads ? O_RDWR : O_WRONLY;

        if (descriptor->naming == NAMED_HERE &&
            !kernel_test_open(descriptor->path, descriptor->writes ? mode : O_RDONLY))
            descriptor->naming = NAMED_ELSEWHERE;
    }
}

static void try_host(const struct wrap_request *request, struct wrapper_facts *wrapper)
{
    pid_t stand_in = (pid_t)request->stand_in_pid;

    wrapper->forbids_sockets = !kernel_test_network_sockets();
    wrapper->uses_host_ipc = kernel_test_ipc();
    /* The stand-in leads a session. In another PID namespace, its pid is no process or a worker. */
    wrapper->traces_host = getsid(stand_in) == stand_in && kernel_test_trace(request->stand_in_pid);
    wrapper->signals_host = getsid(stand_in) == stand_in && kill(stand_in, 0) == 0;
    if (request->loopback_port != 0)
        kernel_test_loopback(request->loopback_port);
    wrap_sockets_try(request->loopback_port);
}

static void complete_own_process(struct wrap_child *child)
{
    struct facts *facts = &child->facts;
    struct process *own = NULL;

    LIST_EACH(process, facts->sandbox.processes)
        if ((*process)->is_scanner)
            own = *process;
    if (!own)
        return;
    try_descriptors(own);
    if (!child->request.policy.search.skips_secrets)
        wrap_values_add_words(&facts->arena, child->matcher, own);
    if (facts->sandbox.without_proc && (facts->present & FACT_MEMORY))
        traced_stacks_read(child->matcher, own, facts);
}

static int collect(struct wrap_child *child, const char *request_text, struct error *err)
{
    struct wrap_request *request = &child->request;
    struct facts *facts = &child->facts;

    int r = wrap_request_decode(&child->arena, request_text, request, err);
    if (r < 0)
        return r;
    wrap_values_add_pattern(&child->arena, &request->policy.search);
    if ((r = matcher_new(&request->policy.search, &child->matcher, err)) < 0)
        return r;
    memcpy(matcher_key(child->matcher), request->key, sizeof(request->key));

    int64_t timeout = (int64_t)request->timeout_milliseconds;
    pool_init(&child->pool, host_resources_find(0),
              timeout ? clock_now() + timeout : DEADLINE_NEVER);
    child->pool.tick = show_progress;
    child->pool.tick_context = child;
    facts->run.missing = child->pool.resources.missing;
    facts->present = request->wanted_facts;
    facts->sandbox.is_wrapped = true;

    choose_area(child);
    child->audit.policy = &request->policy;
    child->audit.moved_paths = child->area.moved;
    child->audit.stand_in_pid = request->stand_in_pid;
    child->audit.live =
        (struct live){.target = &child->target,
                      .scan = scan_settings_for(child->matcher, &request->policy.search),
                      .pool = &child->pool,
                      .facts = facts,
                      .keeps_files = true};
    if ((r = live_audit_run(&child->audit, err)) < 0)
        return r;

    sort_unread_folders(child);
    try_special_files(facts);
    try_host(request, &facts->sandbox.wrapper);
    complete_own_process(child);
    wrap_host_code_try(request, facts);
    return 0;
}

int wrap_child_main(const char *request, uint32_t self_parent)
{
    struct wrap_child child = {.audit.capture = CAPTURE_NONE};
    AUTO_BUFFER struct buffer reply = {0};
    struct wire wire = {.out = &reply};
    struct error err = {0};
    const char *message = err.message;

    child.target = (struct live_target){
        .kind = LIVE_SELF, .self_parent = self_parent, .scope = &child.area.scope};
    facts_init(&child.facts);
    wrap_reply_beat(STDOUT_FILENO);

    int r = collect(&child, request, &err);
    size_t opened = wire_open(&reply, r < 0 ? MESSAGE_ERROR : MESSAGE_FACTS);
    if (r < 0)
        wire_text(&wire, &message);
    else
        facts_send(&wire, &child.request.policy.network.destinations, &child.facts,
                   buffer_view(&child.audit.live.files));
    wire_close(&reply, opened);
    wrap_reply_write(STDOUT_FILENO, buffer_view(&reply));

    live_audit_clear(&child.audit);
    facts_clear(&child.facts);
    pool_clear(&child.pool);
    matcher_free(&child.matcher);
    arena_clear(&child.arena);
    return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
