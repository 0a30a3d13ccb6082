#include "scanner/model/network.h"

#include <netinet/in.h>

#include "scanner/base/limits.h"
#include "scanner/base/text.h"

#define WIDEST_PREFIX 3 /* 2000::/3 is all of the IPv6 internet */

bool route_is_default(const struct route *route)
{
    return range_prefix(route->to) <= WIDEST_PREFIX && !address_is_group(route->to.base);
}

const struct netns *netns_of(const struct network *network, uint32_t pid)
{
    LIST_EACH(netns, network->namespaces)
        LIST_EACH(member, netns->pids)
            if (*member == pid)
                return netns;
    return NULL;
}

bool netns_listens(const struct netns *netns, struct peer local)
{
    LIST_EACH(socket, netns->sockets)
        if (socket->local.port == local.port && socket->remote.port == 0 &&
            socket->protocol == IPPROTO_TCP &&
            (address_is_unspecified(socket->local.address) ||
             address_equals(socket->local.address, local.address)))
            return true;
    return false;
}

void flow_add_question(struct arena *arena, struct flow *flow, const char *name)
{
    if (text_listed(&flow->questions, name))
        return;
    if (flow->questions.count == LIMIT_QUESTIONS)
        flow->asks_more = true;
    else
        LIST_PUSH(arena, flow->questions, arena_string(arena, name));
}

const char *probe_kind(const struct probe *probe)
{
    if (!probe->destination)
        return "dns-canary";
    return probe->destination->denied ? "deny" : "allow";
}

uint8_t probe_protocol(const struct probe *probe)
{
    return probe->destination ? probe->destination->protocol : IPPROTO_UDP;
}

const char *probe_target(struct arena *arena, const struct probe *probe, const char *zone)
{
    return probe->destination ? destination_text(arena, probe->destination)
                              : host_text(arena, zone ?: "?", DNS_PORT);
}

bool probe_has_own_address(const struct probe *probe)
{
    return probe->peer.port != 0 &&
           (!probe->destination || probe->destination->kind == DESTINATION_NAME);
}

const char *probe_end_name(enum probe_end end)
{
    static const char *const names[PROBE_ENDS] = {"not-sent",       "unresolved", "answered",
                                                  "handshake-only", "refused",    "no-route",
                                                  "denied-locally", "no-reply"};

    return names[end];
}

const char *probe_end_words(enum probe_end end)
{
    static const char *const words[PROBE_ENDS] = {"not sent",       "unresolved", "answered",
                                                  "handshake only", "refused",    "no route",
                                                  "denied locally", "no reply"};

    return words[end];
}
