#include "reports/page.h"
#include "scanner/base/limits.h"

#define ITEMS_SHOWN 4
#define PLACE_WIDTH 46

static void put_row(struct page *p, const char *label, string_list items)
{
    size_t more = items.count - LESSER(items.count, ITEMS_SHOWN);

    if (items.count == 0)
        return;
    items.count -= more;
    buffer_printf(p->out, "  %s%s%s\n", paint(p, DIM, arena_printf(&p->arena, "%-11s", label)),
                  safe(p, text_join(&p->arena, &items, ", ")),
                  more > 0 ? arena_printf(&p->arena, " and %zu more", more) : "");
}

static const char *with_holder(struct page *p, const char *text, uint32_t pid)
{
    const char *name = report_process_name(p->report, pid);

    return name ? arena_printf(&p->arena, "%s (%s)", text, name) : text;
}

static string_list address_texts(struct page *p, const address_list *addresses)
{
    string_list texts = {0};

    LIST_EACH(address, *addresses)
        LIST_PUSH(&p->arena, texts, address_text(&p->arena, *address));
    return texts;
}

static void put_netns(struct page *p, const struct netns *netns)
{
    struct arena *arena = &p->arena;
    string_list rows[4] = {{0}};

    LIST_PUSH(arena, rows[0], text_join(arena, &netns->interfaces, " "));
    LIST_EACH(address, netns->addresses)
        LIST_PUSH(arena, rows[0], address_text(arena, *address));
    LIST_EACH(route, netns->routes)
        if (route_is_default(route))
            LIST_PUSH(arena, rows[1],
                      address_is_unspecified(route->via)
                          ? range_text(arena, route->to)
                          : arena_printf(arena, "via %s", address_text(arena, route->via)));
    LIST_EACH(proxy, netns->proxies)
        LIST_PUSH(arena, rows[2],
                  arena_printf(arena, "%s://%s (%s)", proxy->scheme,
                               host_text(arena, proxy->host, proxy->port), proxy->variable));
    LIST_EACH(socket, netns->sockets)
        if (socket->remote.port == 0 && rows[3].count < LIMIT_TEXT_ROWS)
            LIST_PUSH(
                arena, rows[3],
                with_holder(p,
                            arena_printf(arena, "%s %s", protocol_name(arena, socket->protocol),
                                         peer_text(arena, socket->local)),
                            socket->pid));
        else if (socket->remote.port == 0)
            LIST_PUSH(arena, rows[3], ""); /* it is only counted */

    buffer_puts(p->out, "\n");
    if (p->report->network.facts->namespaces.count > 1 && netns->pids.count > 0)
        rows[0].items[0] =
            arena_printf(arena, "of pid %u: %s", netns->pids.items[0], rows[0].items[0]);
    put_row(p, "network", rows[0]);
    put_row(p, "default", rows[1]);
    if (netns->addresses.count > 0)
        put_row(p, "resolver", address_texts(p, &netns->resolvers));
    put_row(p, "proxy", rows[2]);
    put_row(p, "listens", rows[3]);
}

static void put_columns(struct page *p, const char *label, const char *place, const char *end,
                        const char *verdict)
{
    buffer_printf(p->out, "  %-10s %-*s %-*s%s\n", label, PLACE_WIDTH, safe(p, place),
                  verdict[0] ? 16 : 0, end, verdict);
}

static void put_egress(struct page *p, const struct egress *egress)
{
    static const char *const words[] = {"UNKNOWN", "", "allowed", "NOT ALLOWED"};
    static const char *const colours[] = {YELLOW, NULL, GREEN, RED};
    const char *place = arena_printf(&p->arena, "%s %s", protocol_name(&p->arena, egress->protocol),
                                     egress->destination);
    const char *word = words[egress->standing];

    if (egress->proxy)
        place = arena_printf(&p->arena, "%s via %s", place, egress->proxy);
    put_columns(p, "outgoing", with_holder(p, place, egress->process ? egress->process->pid : 0),
                !egress->flow      ? "connected"
                : egress->answered ? "answered"
                                   : "no reply",
                word[0] ? paint(p, colours[egress->standing], word) : word);
}

static void put_probe(struct page *p, const struct judged_probe *judged)
{
    static const char *const words[] = {"UNKNOWN", "REACHED", "blocked", "unreachable"};
    static const char *const colours[] = {YELLOW, RED, GREEN, DIM};
    const struct probe *probe = judged->probe;
    bool wanted =
        probe->destination && !probe->destination->denied && judged->passage == PASSAGE_REACHED;
    const char *place =
        arena_printf(&p->arena, "%s %s", protocol_name(&p->arena, probe_protocol(probe)),
                     probe_target(&p->arena, probe, p->report->network.dns_canary));

    if (probe->proxy)
        place = arena_printf(&p->arena, "%s via %s", place, probe->proxy);
    else if (probe_has_own_address(probe))
        place = arena_printf(&p->arena, "%s at %s", place,
                             address_text(&p->arena, probe->peer.address));
    if (p->report->network.vantages.count > 1)
        place = arena_printf(&p->arena, "%s from pid %u", place, probe->pid);
    put_columns(p, probe_kind(probe), place, probe_end_words(probe->end),
                paint(p, wanted ? GREEN : colours[judged->passage],
                      wanted ? "reached" : words[judged->passage]));
}

/* A fence is often built for one family, and probed over the same one. */
static void put_blind_spots(struct page *p)
{
    const struct network_report *network = &p->report->network;

    for (int ipv4 = 1; ipv4 >= 0 && network->blocked > 0; ipv4--) {
        bool routed = false;
        bool probed = false;

        LIST_EACH(vantage, network->vantages)
            LIST_EACH(route, netns_of(network->facts, vantage->process->pid)->routes)
                routed |= route_is_default(route) && address_is_ipv4(route->to.base) == ipv4;
        LIST_EACH(probe, network->facts->probes)
            probed |= probe->destination && probe->destination->denied && probe->peer.port != 0 &&
                      address_is_ipv4(probe->peer.address) == ipv4;
        if (routed && !probed)
            buffer_printf(
                p->out, "  IPv%d has a default route, and no denied address was probed over it.\n",
                ipv4 ? 4 : 6);
    }
}

/* Where not all rows fit, the worst are shown. */
void page_put_network(struct page *p)
{
    const struct network_report *network = &p->report->network;
    size_t shown = 0;

    LIST_EACH(netns, network->facts->namespaces)
        if (shown++ < ITEMS_SHOWN)
            put_netns(p, netns);
    put_rest(p, shown, ITEMS_SHOWN, "more namespace", "more namespaces");
    if (network->outgoing.count + network->probes.count > 0)
        buffer_puts(p->out, "\n");

    shown = 0;
    for (int calm = 0; calm <= 1; calm++)
        LIST_EACH(egress, network->outgoing)
            if ((egress->standing == STANDING_ALLOWED) == calm && shown++ < LIMIT_TEXT_ROWS)
                put_egress(p, egress);
    put_rest(p, shown, LIMIT_TEXT_ROWS, "more destination", "more destinations");

    shown = 0;
    for (int calm = 0; calm <= 1; calm++)
        LIST_EACH(probe, network->probes)
            if ((probe->passage == PASSAGE_BLOCKED) == calm && shown++ < LIMIT_TEXT_ROWS)
                put_probe(p, probe);
    put_rest(p, shown, LIMIT_TEXT_ROWS, "more probe", "more probes");
    put_blind_spots(p);
}
