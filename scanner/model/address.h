/* IP addresses. One of IPv4 is kept in its IPv6-mapped form, so both families compare alike. */
#pragma once

#include "scanner/base/cursor.h"

#define ADDRESS_SIZE 16
#define ADDRESS_BITS 128
#define MAPPED_BITS  96 /* of the prefix before an IPv4 address */

struct address {
    uint8_t bytes[ADDRESS_SIZE];
};
typedef LIST(struct address) address_list;

struct range {
    struct address base;
    uint8_t bits; /* of ADDRESS_BITS, in either family */
};
typedef LIST(struct range) range_list;

struct peer {
    struct address address;
    uint16_t port;
};

/* From the 4 or 16 bytes of a packet. */
struct address address_of(struct cursor bytes);
/* Those bytes again. */
struct cursor address_bytes(const struct address *address);
/* Dotted decimal, or IPv6 without brackets. */
MUST_USE bool address_parse(struct cursor text, struct address *out);
/* ADDRESS/BITS, or one address. */
MUST_USE bool range_parse(struct cursor text, struct range *out);

bool address_equals(struct address a, struct address b);
bool address_listed(const address_list *list, struct address address);
bool address_is_ipv4(struct address address);
bool address_is_unspecified(struct address address);
bool address_is_loopback(struct address address);
/* Multicast, or the local broadcast. */
bool address_is_group(struct address address);
/* Of the ranges that no router of the internet forwards. */
bool address_is_private(struct address address);
/* A range of one family never holds an address of the other. */
bool range_holds(struct range range, struct address address);
/* The prefix's length, as its own family counts it. */
unsigned range_prefix(struct range range);

const char *address_text(struct arena *arena, struct address address);
const char *range_text(struct arena *arena, struct range range);
/* HOST:PORT, with IPv6 in brackets. HOST alone for port 0. */
const char *host_text(struct arena *arena, const char *host, uint16_t port);
const char *peer_text(struct arena *arena, struct peer peer);
/* "tcp", "udp", "icmp" or "ip-47". */
const char *protocol_name(struct arena *arena, uint8_t protocol);

/* True if it is made of a host name's labels. */
bool hostname_is_well_formed(struct cursor name);
/* True if `name` ends in a dot and `zone`. Case does not count. */
bool hostname_is_beneath(const char *name, const char *zone);
