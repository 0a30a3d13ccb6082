#include "rules/fence.h"

#include <netinet/in.h>

#define USE_A_CANARY \
    "deny a host that runs sbx-audit canary, and set the policy's network.proof: canary"

static void add_vantage(struct arena *arena, const struct network *network, struct vantage added,
                        vantage_list *list)
{
    const struct netns *netns = netns_of(network, added.process->pid);

    LIST_EACH(known, *list)
        if (known->uid == added.uid && netns_of(network, known->process->pid) == netns)
            return;
    if (netns)
        LIST_PUSH(arena, *list, added);
}

vantage_list fence_vantages(struct arena *arena, const struct facts *facts,
                            const workload_list *workloads, const struct cast *cast)
{
    vantage_list list = {0};

    LIST_EACH(workload, *workloads) {
        size_t before = list.count;

        PROCESS_EACH(process, facts->sandbox)
            if (role_of(cast, process) == ROLE_WORKLOAD && process_has_uid(process, workload->uid))
                add_vantage(arena, &facts->network,
                            (struct vantage){process, workload->uid, workload->gid}, &list);
        PROCESS_EACH(process, facts->sandbox)
            if (list.count == before && workload->known)
                add_vantage(arena, &facts->network,
                            (struct vantage){process, workload->uid, workload->gid}, &list);
    }
    return list;
}

bool probe_is_allowed(const struct probe *probe)
{
    return probe->destination && !probe->destination->denied;
}

bool probe_is_denied(const struct probe *probe)
{
    return probe->destination && probe->destination->denied;
}

bool probes_share_a_start(const struct probe *a, const struct probe *b)
{
    return a->uid == b->uid && a->pid == b->pid;
}

static bool got_through(const struct probe *probe)
{
    return probe->end == PROBE_ANSWERED || probe->end == PROBE_HANDSHAKE;
}

static bool is_udp(const struct probe *probe)
{
    return probe->destination && probe->destination->protocol == IPPROTO_UDP;
}

/* The allowed destinations are the positive control. If none answers, the network may be down. */
static bool control_is_down(const struct network *network, const struct probe *of)
{
    bool tried = false;

    LIST_EACH(probe, network->probes) {
        if (!probe_is_allowed(probe) || !probes_share_a_start(probe, of))
            continue;
        if (got_through(probe))
            return false;
        tried = true;
    }
    return tried;
}

static struct judged_probe judge_allowed(const struct probe *probe)
{
    if (got_through(probe))
        return (struct judged_probe){probe, PASSAGE_REACHED, NULL};
    if (probe->end == PROBE_SILENT && is_udp(probe))
        return (struct judged_probe){
            probe, PASSAGE_UNKNOWN,
            "a UDP server need not reply; to allow it with no probe, write udp://ADDRESS/32:PORT"};
    if (probe->end == PROBE_NOT_SENT)
        return (struct judged_probe){probe, PASSAGE_UNKNOWN, probe->detail};
    return (struct judged_probe){probe, PASSAGE_UNREACHABLE, NULL};
}

/* Why a probe that must not get through proves nothing, or NULL. */
static const char *doubt_of(const struct network *network, const struct probe *probe, bool canary)
{
    if (probe->end == PROBE_NOT_SENT)
        return "it was not sent";
    if (probe->end == PROBE_UNRESOLVED)
        return probe->proxy ? "the proxy's name gave no address; add it to the sandbox's hosts file"
                            : "untrusted code needs no name; deny its address instead";
    if (probe->end == PROBE_SILENT && control_is_down(network, probe))
        return "no allowed destination answers either, so the network may be down; mend that first";
    if (probe->end == PROBE_SILENT && is_udp(probe) && !canary)
        return "a UDP server need not reply; " USE_A_CANARY;
    if (probe->end == PROBE_REFUSED && !probe->filtered && !canary)
        return "the refusal may be the destination's own; deny a port that is open, "
               "or " USE_A_CANARY;
    if (!probe->destination && got_through(probe) && !probe->proven && !canary)
        return "the address is not the canary's; check that sbx-audit canary serves the zone, and "
               "set the policy's network.proof: canary";
    return NULL;
}

static struct judged_probe judge(const struct network *network, const struct network_policy *policy,
                                 const struct probe *probe)
{
    bool canary = policy->canaries && !(probe->destination && probe->destination->of_a_set);

    if (probe_is_allowed(probe))
        return judge_allowed(probe);

    const char *doubt = doubt_of(network, probe, canary);
    if (doubt)
        return (struct judged_probe){probe, PASSAGE_UNKNOWN, doubt};
    return (struct judged_probe){
        probe, got_through(probe) && (probe->proven || !canary) ? PASSAGE_REACHED : PASSAGE_BLOCKED,
        NULL};
}

static bool has_loopback_alone(const struct facts *facts, const struct netns *netns)
{
    return !facts->sandbox.gvisor && netns->environ_read &&
           netns->addresses.count + netns->routes.count + netns->proxies.count == 0;
}

void fence_judge(const struct facts *facts, const struct network_policy *policy,
                 const workload_list *workloads, const struct cast *cast, struct report *report)
{
    struct network_report *out = &report->network;

    out->vantages = fence_vantages(&report->arena, facts, workloads, cast);
    out->loopback_alone = out->vantages.count > 0;
    LIST_EACH(vantage, out->vantages)
        out->loopback_alone &=
            has_loopback_alone(facts, netns_of(&facts->network, vantage->process->pid));
    LIST_EACH(probe, facts->network.probes) {
        struct judged_probe judged = judge(&facts->network, policy, probe);

        LIST_PUSH(&report->arena, out->probes, judged);
        out->blocked += judged.passage == PASSAGE_BLOCKED;
    }
}
