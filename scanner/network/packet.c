#include "scanner/network/packet.h"

#include <linux/if_ether.h>
#include <netinet/icmp6.h>
#include <netinet/ip.h>
#include <netinet/ip_icmp.h>
#include <netinet/tcp.h>
#include <pcap/dlt.h>
#include <pcap/sll.h>

#define IPV4_HEADER 20
#define IPV6_HEADER 40
#define TCP_HEADER  20
#define UDP_HEADER  8
#define NOWHERE_AT  SIZE_MAX

static const struct link {
    int type;
    size_t size;
    size_t protocol_at; /* without one, the packet's own version says */
    size_t direction_at;
} links[] = {
    {DLT_EN10MB, ETH_HLEN, 12, NOWHERE_AT}, {DLT_LINUX_SLL, SLL_HDR_LEN, 14, 1},
    {DLT_LINUX_SLL2, SLL2_HDR_LEN, 0, 10},  {DLT_RAW, 0, NOWHERE_AT, NOWHERE_AT},
    {DLT_IPV4, 0, NOWHERE_AT, NOWHERE_AT},  {DLT_IPV6, 0, NOWHERE_AT, NOWHERE_AT},
    {DLT_NULL, 4, NOWHERE_AT, NOWHERE_AT},  {DLT_LOOP, 4, NOWHERE_AT, NOWHERE_AT},
};

static const struct link *link_of(int type)
{
    for (size_t i = 0; i < LENGTH(links); i++)
        if (links[i].type == type)
            return &links[i];
    return NULL;
}

bool link_is_known(int link)
{
    return link_of(link) != NULL;
}

static uint16_t be16_at(struct cursor bytes, size_t at)
{
    return (uint16_t)(cursor_peek(bytes, at) << 8 | cursor_peek(bytes, at + 1));
}

static uint32_t be32_at(struct cursor bytes, size_t at)
{
    return (uint32_t)be16_at(bytes, at) << 16 | be16_at(bytes, at + 2);
}

static enum frame decode_icmp(struct packet *p)
{
    bool ipv4 = p->protocol == IPPROTO_ICMP;
    uint8_t type = cursor_peek(p->payload, 0);

    p->protocol = IPPROTO_ICMP;
    if (p->fragment_offset > 0)
        return FRAME_PACKET;
    p->is_reply = type == (ipv4 ? ICMP_ECHOREPLY : ICMP6_ECHO_REPLY);
    p->header_size = ICMP_MINLEN;
    return p->is_reply || type == (ipv4 ? ICMP_ECHO : ICMP6_ECHO_REQUEST) ? FRAME_PACKET
                                                                          : FRAME_ASIDE;
}

static enum frame decode_transport(struct packet *p)
{
    bool has_ports = p->protocol == IPPROTO_TCP || p->protocol == IPPROTO_UDP;

    if ((p->protocol == IPPROTO_ICMP || p->protocol == IPPROTO_ICMPV6) &&
        decode_icmp(p) == FRAME_ASIDE)
        return FRAME_ASIDE;
    if (has_ports && p->fragment_offset == 0) {
        p->from.port = be16_at(p->payload, 0);
        p->to.port = be16_at(p->payload, 2);
        p->header_size = UDP_HEADER;
    }
    if (p->protocol == IPPROTO_TCP && p->fragment_offset == 0) {
        p->sequence = be32_at(p->payload, 4);
        p->header_size = (size_t)(cursor_peek(p->payload, 12) >> 4) * 4;
        p->flags = cursor_peek(p->payload, 13);
        p->is_reply = (p->flags & (TH_SYN | TH_ACK)) == (TH_SYN | TH_ACK);
        if (p->header_size < TCP_HEADER || p->payload.left < TCP_HEADER)
            return FRAME_BROKEN;
    } else if (p->payload.left < p->header_size) {
        return FRAME_BROKEN;
    }

    /* A short snapshot may end within TCP's options. */
    p->lost -= LESSER(p->lost, p->header_size - LESSER(p->header_size, p->payload.left));
    cursor_advance(&p->payload, p->header_size);
    return FRAME_PACKET;
}

/* A frame may have padding after the packet. A packet that the card is left to cut has no length.
 */
static void set_payload(struct cursor bytes, size_t header, size_t total, struct packet *p)
{
    p->payload = cursor_slice(bytes, header, total ?: bytes.left);
    if (total > 0)
        p->lost = total - LESSER(total, bytes.left);
}

static enum frame decode_ipv4(struct cursor bytes, struct packet *p)
{
    size_t header = (size_t)(cursor_peek(bytes, 0) & 0xf) * 4;

    if (header < IPV4_HEADER || bytes.left < header)
        return FRAME_BROKEN;
    p->fragment_id = be16_at(bytes, 4);
    p->continued = be16_at(bytes, 6) & IP_MF;
    p->fragment_offset = (size_t)(be16_at(bytes, 6) & IP_OFFMASK) * 8;
    p->protocol = cursor_peek(bytes, 9);
    p->from.address = address_of(cursor_slice(bytes, 12, 16));
    p->to.address = address_of(cursor_slice(bytes, 16, 20));
    set_payload(bytes, header, be16_at(bytes, 2), p);
    return decode_transport(p);
}

static enum frame decode_ipv6(struct cursor bytes, struct packet *p)
{
    if (bytes.left < IPV6_HEADER)
        return FRAME_BROKEN;
    p->protocol = cursor_peek(bytes, 6);
    p->from.address = address_of(cursor_slice(bytes, 8, 24));
    p->to.address = address_of(cursor_slice(bytes, 24, 40));
    set_payload(bytes, IPV6_HEADER, be16_at(bytes, 4) ? IPV6_HEADER + (size_t)be16_at(bytes, 4) : 0,
                p);

    while (p->fragment_offset == 0 &&
           (p->protocol == IPPROTO_HOPOPTS || p->protocol == IPPROTO_ROUTING ||
            p->protocol == IPPROTO_DSTOPTS || p->protocol == IPPROTO_FRAGMENT)) {
        bool fragment = p->protocol == IPPROTO_FRAGMENT;
        struct cursor header;

        if (!cursor_take(&p->payload, fragment ? 8 : 8 + (size_t)cursor_peek(p->payload, 1) * 8,
                         &header))
            return FRAME_BROKEN;
        p->protocol = cursor_peek(header, 0);
        if (fragment) {
            p->fragment_offset = be16_at(header, 2) & ~7U;
            p->continued = be16_at(header, 2) & 1;
            p->fragment_id = be32_at(header, 4);
        }
    }
    return decode_transport(p);
}

enum frame packet_decode(int link, struct cursor frame, size_t length, struct packet *out)
{
    const struct link *layout = link_of(link);
    struct cursor header;

    *out = (struct packet){.lost = length - LESSER(length, frame.left)};
    if (!layout || !cursor_take(&frame, layout->size, &header))
        return FRAME_BROKEN;
    out->marked_outgoing = cursor_peek(header, layout->direction_at) == LINUX_SLL_OUTGOING;

    uint16_t type =
        layout->protocol_at == NOWHERE_AT ? ETH_P_IP : be16_at(header, layout->protocol_at);
    while (type == ETH_P_8021Q || type == ETH_P_8021AD || type == ETH_P_QINQ1) {
        if (!cursor_take(&frame, 4, &header))
            return FRAME_BROKEN;
        type = be16_at(header, 2);
    }
    if (type == ETH_P_MPLS_UC || type == ETH_P_PPP_SES)
        return FRAME_BROKEN;
    if (type != ETH_P_IP && type != ETH_P_IPV6)
        return FRAME_ASIDE;
    if (cursor_peek(frame, 0) >> 4 == 4)
        return decode_ipv4(frame, out);
    return cursor_peek(frame, 0) >> 4 == 6 ? decode_ipv6(frame, out) : FRAME_BROKEN;
}
