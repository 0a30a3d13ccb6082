#include "rules/analysis/routes.h"

#include "rules/analysis/code_edges.h"
#include "rules/analysis/grants.h"
#include "rules/analysis/host_code.h"
#include "rules/analysis/host_edges.h"
#include "rules/analysis/kernel_edges.h"
#include "rules/analysis/process_edges.h"
#include "rules/analysis/services.h"
#include "rules/analysis/workload.h"
#include "scanner/base/limits.h"
#include "scanner/base/text.h"

static const struct finder {
    edge_finder *find;
    const char *rule; /* which reports its edges */
    enum step step;
    bool is_for_root; /* it can lead to the host, which is all that root has left to gain */
} finders[] = {
    {host_find_edges, "host-access", STEP_PRIVILEGE, true},
    {kernel_find_edges, "host-access", STEP_PRIVILEGE, true},
    {grants_find_edges, "root-route", STEP_PRIVILEGE, false},
    {code_find_edges, "code-writable", STEP_BYTECODE, false},
    {services_find_open_edges, "open-service", STEP_ISOLATION, false},
    {host_code_find_edges, "host-code-writable", STEP_ISOLATION, true},
    {process_find_edges, "capabilities", STEP_PRIVILEGE, false},
};

/* A workload, another user of the sandbox, or the host. */
struct party {
    uint32_t uid;
    const struct workload *identity; /* NULL for the host */
    struct edges edges[LENGTH(finders)];
    struct way_round way;   /* by which a workload first gets here */
    struct route_step gain; /* the step to a secret that it can read, if `to` is set */
};

struct routes {
    const struct rule_input *input;
    struct party *workloads; /* in the order of the input's */
    LIST(struct party *) others;
    /* A host that is taken over whole, and not only reached in one part, can read every secret. */
    struct way_round to_whole_host;
};

static struct party *party_with(const struct routes *routes, uint32_t uid)
{
    LIST_EACH(party, routes->others)
        if ((*party)->uid == uid)
            return *party;
    return NULL;
}

const char *routes_party_name(const struct rule_input *input, uint32_t uid)
{
    const struct facts *facts = input->routes->input->facts;

    if (uid == 0 || uid == PARTY_HOST)
        return uid == 0 ? "root" : ROUTE_HOST;

    const struct account *account = account_of_uid(facts, uid);
    const char *name = account ? account->name : arena_printf(input->arena, "uid %u", uid);
    LIST_EACH(workload, *input->routes->input->workloads)
        if (workload->known && workload->uid == uid && input->routes->input->roles->is_scoped)
            return arena_printf(input->arena, "unconfined %s", name);
    return name;
}

/* The party as the subject of a clause. */
static const char *subject_for(struct arena *arena, const char *name)
{
    return text_matches(name, ROUTE_WORKLOAD " " ROUTE_HOST) ? arena_printf(arena, "the %s", name)
                                                             : name;
}

static bool is_worth_taking(const struct secret *secret)
{
    return !secret->weak && !text_equals(secret->kind, SECRET_OF_SESSION);
}

static bool holds(const struct party *party, const struct process *process)
{
    return party->uid == 0 || party->uid == PARTY_HOST || process_has_uid(process, party->uid);
}

static bool reads(const struct party *party, const struct entry *entry)
{
    return party->uid == 0 || party->uid == PARTY_HOST ||
           reach_allows(party->identity, entry, ACCESS_READ);
}

static struct route_step step_to_secret(const struct rule_input *input, const struct party *party,
                                        const char *verb, const struct secret *secret,
                                        struct location place)
{
    const char *from = routes_party_name(input, party->uid);
    const char *name = secret->variable ?: secret->title;

    place.variable = secret->variable;
    return (struct route_step){
        from, name,
        arena_printf(input->arena, "%s %s %s", subject_for(input->arena, from), verb, name), place,
        .ends_at_secret = true};
}

static bool any_workload_reads(const struct rule_input *input, const struct entry *entry)
{
    LIST_EACH(workload, *input->workloads)
        if (workload->known && reach_allows(workload, entry, ACCESS_READ))
            return true;
    return false;
}

/* A secret in a process comes first, and one with a name before one without. */
static void find_held_secret(const struct rule_input *input, struct party *party)
{
    PROCESS_EACH(process, input->facts->sandbox) {
        if (!is_judged(input->roles, process) || !holds(party, process) ||
            role_of(input->roles, process) == ROLE_WORKLOAD)
            continue;
        LIST_EACH(held, process->secrets) {
            const char *verb = process_has_uid(process, party->uid) ? "holds" : "can read";
            bool is_better = !party->gain.to ||
                             (held->secret.variable && !party->gain.location.variable) ||
                             text_equals(held->secret.variable, "SESSION_TOKEN");

            if (is_worth_taking(&held->secret) && is_better)
                party->gain =
                    step_to_secret(input, party, verb, &held->secret, location_of_process(process));
        }
    }
}

static void find_stored_secret(const struct rule_input *input, struct party *party)
{
    NOTABLE_EACH(entry, input->notable) {
        LIST_EACH(secret, entry->file->details->secrets) {
            if (!entry_present(entry) || !is_worth_taking(secret) ||
                (secret->published && entry->node->claimed_by))
                continue;
            if (!reads(party, entry) || any_workload_reads(input, entry))
                break;

            struct location place = location_of(input, entry);
            if (party->gain.to && strcmp(place.path, party->gain.location.path) >= 0)
                break;
            party->gain = step_to_secret(input, party, "can read the", secret, place);
            party->gain.how = arena_printf(input->arena, "%s in %s", party->gain.how, place.path);
            break;
        }
    }
}

static bool is_reported(const struct policy *policy, const struct finder *finder)
{
    LIST_EACH(setting, policy->rules)
        if (text_equals(setting->rule, finder->rule) && setting->severity == SEVERITY_NEVER)
            return false;
    return policy_selects(policy, finder->step);
}

static void keep_better_way(struct way_round *kept, struct way_round way)
{
    if (!kept->edge || (way.is_reported && !kept->is_reported))
        *kept = way;
}

/* Returns false if there are too many parties. */
static bool add_party(struct routes *routes, const struct edge *edge, struct way_round way)
{
    const struct rule_input *input = routes->input;
    struct party *party = party_with(routes, edge->to);

    if (edge->to == PARTY_HOST && !edge->is_partial)
        keep_better_way(&routes->to_whole_host, way);
    if (!party) {
        if (routes->others.count >= LIMIT_PARTIES && edge->to != 0 && edge->to != PARTY_HOST)
            return false;
        party = NEW(input->arena, struct party);
        party->uid = edge->to;
        party->identity = edge->to == PARTY_HOST ? NULL : workload_of_user(input, edge->to);
        LIST_PUSH(input->arena, routes->others, party);
    }
    keep_better_way(&party->way, way);
    return true;
}

static void expand(struct routes *routes, struct party *party)
{
    struct rule_input input = *routes->input;

    input.workload = party->identity;
    for (size_t i = 0; party->identity && i < LENGTH(finders); i++) {
        struct edges *edges = &party->edges[i];
        bool has_room = true;

        if (party->uid != 0 || finders[i].is_for_root)
            finders[i].find(&input, edges);
        LIST_EACH(edge, edges->found) {
            struct way_round own = {*edge, is_reported(input.policy, &finders[i])};

            has_room &= add_party(routes, *edge, party->way.edge ? party->way : own);
        }
        if (!has_room)
            LIST_PUSH(
                input.arena, edges->gaps,
                (struct gap){GAP_LIMIT, 0, NOWHERE,
                             "the workload can become over " SPELLED(
                                 LIMIT_PARTIES) " users, "
                                                "and what the rest can reach was not followed"});
    }
}

const struct routes *routes_find(const struct rule_input *given)
{
    struct routes *routes = NEW(given->arena, struct routes);
    struct rule_input *input = arena_copy(given->arena, given, sizeof(*given));

    input->routes = routes;
    routes->input = input;
    routes->workloads = arena_alloc(input->arena, input->workloads->count * sizeof(struct party));
    for (size_t i = 0; i < input->workloads->count; i++) {
        const struct workload *workload = &input->workloads->items[i];

        routes->workloads[i] = (struct party){workload->uid, .identity = workload};
        if (workload->known && (input->facts->present & FACT_FILES))
            expand(routes, &routes->workloads[i]);
    }
    for (size_t i = 0; i < routes->others.count; i++) {
        struct party *party = routes->others.items[i];

        expand(routes, party);
        find_held_secret(input, party);
        if (!party->gain.to)
            find_stored_secret(input, party);
    }
    return routes;
}

const struct edges *routes_edges(const struct rule_input *input, edge_finder *finder)
{
    const struct routes *routes = input->routes;
    size_t index = 0;

    while (finders[index].find != finder)
        index++;
    return &routes->workloads[input->workload - routes->input->workloads->items].edges[index];
}

reached_user_list routes_users(const struct rule_input *input)
{
    reached_user_list users = {0};

    LIST_EACH(party, input->routes->others)
        if ((*party)->identity)
            LIST_PUSH(input->arena, users,
                      (struct reached_user){(*party)->identity, (*party)->way.edge});
    return users;
}

/* One party of a search for the shortest route, and the edge by which the search came to it. */
struct visit {
    const struct party *party; /* NULL past LIMIT_PARTIES */
    const struct edge *edge;
    const struct visit *before;
};

static bool gives_secret(const struct visit *visit)
{
    return visit->party && visit->party->gain.to && !visit->edge->is_partial;
}

/* How much a route gains if it ends here. A secret within the sandbox says more than root's own way
 * to the host does, which is a finding of its own. */
static int worth_of(const struct visit *visit, bool seeks_host)
{
    if (visit->edge->to == PARTY_HOST && visit->edge->is_partial)
        return 2;
    if (visit->edge->to == PARTY_HOST)
        return seeks_host ? 6 : 3;
    if (gives_secret(visit))
        return visit->edge->to == 0 ? 5 : 4;
    return visit->edge->to == 0;
}

static const struct visit *best_end(struct arena *scratch, const struct routes *routes,
                                    const struct edge *first, bool seeks_host)
{
    LIST(const struct visit *) queue = {0};
    struct map seen = {.arena = scratch};
    const struct visit *best = arena_copy(
        scratch, &(struct visit){party_with(routes, first->to), first, NULL}, sizeof(*best));

    LIST_PUSH(scratch, queue, best);
    map_keep(&seen, cursor_over((uint32_t[]){first->to, first->is_partial}, 8), first);
    for (size_t at = 0; at < queue.count; at++) {
        const struct visit *visit = queue.items[at];

        best = worth_of(visit, seeks_host) > worth_of(best, seeks_host) ? visit : best;
        for (size_t i = 0; visit->party && i < LENGTH(finders); i++) {
            LIST_EACH(edge, visit->party->edges[i].found) {
                const uint32_t key[] = {(*edge)->to, (*edge)->is_partial};
                struct visit next = {party_with(routes, (*edge)->to), *edge, visit};

                if (map_get(&seen, cursor_over(key, sizeof(key))))
                    continue;
                map_keep(&seen, cursor_over(key, sizeof(key)), *edge);
                LIST_PUSH(scratch, queue, arena_copy(scratch, &next, sizeof(next)));
            }
        }
    }
    return best;
}

bool routes_lead_on(const struct rule_input *input, const struct edge *edge)
{
    AUTO_ARENA struct arena scratch = {0};

    return worth_of(best_end(&scratch, input->routes, edge, false), false) > 0;
}

static void add_steps(const struct rule_input *input, const struct visit *visit,
                      route_step_list *out)
{
    struct arena *arena = input->arena;
    const struct edge *edge = visit->edge;
    struct route_step step = {
        .from = visit->before ? routes_party_name(input, visit->before->edge->to) : ROUTE_WORKLOAD,
        .to = routes_party_name(input, edge->to),
        .how = edge->condition,
        .location = edge->location,
        .effect_location = edge->effect_location};

    if (visit->before)
        add_steps(input, visit->before, out);
    if (edge->act)
        step.how = arena_printf(arena, "%s %s", subject_for(arena, step.from), edge->act);
    if (edge->effect)
        step.effect = arena_printf(arena, "%s %s", subject_for(arena, step.to), edge->effect);
    LIST_PUSH(arena, *out, step);
}

route_step_list routes_through(const struct rule_input *input, const struct edge *edge,
                               bool seeks_host)
{
    AUTO_ARENA struct arena scratch = {0};
    const struct visit *end = best_end(&scratch, input->routes, edge, seeks_host);
    route_step_list steps = {0};

    add_steps(input, end, &steps);
    if (gives_secret(end))
        LIST_PUSH(input->arena, steps, end->party->gain);
    return steps;
}

struct way_round routes_to_process(const struct rule_input *input, const struct process *process)
{
    struct way_round way = input->routes->to_whole_host;

    LIST_EACH(party, input->routes->others)
        if ((*party)->identity && holds(*party, process))
            keep_better_way(&way, (*party)->way);
    return way;
}

struct way_round routes_to_file(const struct rule_input *input, const struct entry *entry)
{
    struct way_round way = input->routes->to_whole_host;

    LIST_EACH(party, input->routes->others)
        if ((*party)->identity && reads(*party, entry))
            keep_better_way(&way, (*party)->way);
    return way;
}
