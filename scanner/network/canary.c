#include "scanner/network/canary.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>

#include "scanner/base/deadline.h"
#include "scanner/network/dns.h"
#include "scanner/network/http.h"
#include "scanner/network/nonce.h"
#include "scanner/network/sockets.h"

#define CLIENTS_MOST        512
#define CLIENT_MILLISECONDS 10000
#define REQUEST_MOST        4096
#define TICK_MILLISECONDS   500

enum slot {
    SLOT_SIGNALS,
    SLOT_UDP,
    SLOT_TCP,
    SLOT_CLIENTS,
};

struct client {
    struct peer peer;
    int64_t deadline;
    struct buffer request;
};

struct canary {
    const struct canary_plan *plan;
    struct error *err;
    struct pollfd waiting[SLOT_CLIENTS + CLIENTS_MOST];
    struct client clients[CLIENTS_MOST];
};

static int note(struct canary *c, const char *protocol, struct peer from, const char *what)
{
    AUTO_ARENA struct arena scratch = {0};
    char when[32] = "";
    time_t now = time(NULL);

    (void)strftime(when, sizeof(when), "%FT%TZ", gmtime_r(&now, &(struct tm){0}));
    return c->plan->log(
        arena_printf(&scratch, "%s %s %s %s", when, protocol, peer_text(&scratch, from), what),
        c->err);
}

/* Each of these two says what it answered, or gives NULL. */
static const char *answer_dns(struct arena *arena, const char *zone, struct cursor request,
                              struct buffer *reply)
{
    struct dns_message query;

    if (!dns_parse(arena, request, &query) || query.is_reply)
        return NULL;

    bool ours = !zone || hostname_is_beneath(query.name, zone) || strcasecmp(query.name, zone) == 0;
    const char *nonce = nonce_after(arena, cursor_of(query.name), NONCE_LABEL);
    struct address address = nonce_address(nonce ?: "");

    /* A resolver that asks label by label would stop at a name that does not exist. */
    dns_reply(reply, &query, ours || nonce ? ns_r_noerror : ns_r_refused,
              nonce && query.type == ns_t_a ? &address : NULL);
    return nonce ? arena_printf(arena, "dns probe %s", nonce) : "a DNS question that is no probe";
}

/* An echo is longer than a greeting, so two canaries cannot be made to answer each other. */
static const char *answer_greeting(struct arena *arena, struct cursor request, struct buffer *reply)
{
    const char *echoed = nonce_after(arena, request, NONCE_GREETING);
    const char *asked = nonce_after(arena, request, "GET " NONCE_PATH);

    if (echoed && cursor_peek(request, strlen(NONCE_GREETING) + NONCE_LENGTH) != ' ')
        buffer_printf(reply, NONCE_GREETING "%s ok\n", echoed);
    else if (asked && http_head(request).left > 0)
        buffer_printf(reply,
                      "HTTP/1.1 200 OK\r\nCanary: " NONCE_GREETING "%s\r\n"
                      "Content-Length: 0\r\nConnection: close\r\n\r\n",
                      asked);
    return reply->len > 0 ? arena_printf(arena, "probe %s", echoed ?: asked) : NULL;
}

static const char *unanswered(struct arena *arena, size_t len)
{
    return arena_printf(arena, "%zu bytes that are no probe", len);
}

/* On a wildcard address, the reply must leave from the address that was asked. The control message
 * that says which also sets it. */
static int serve_datagram(struct canary *c)
{
    AUTO_ARENA struct arena scratch = {0};
    AUTO_BUFFER struct buffer reply = {0};
    uint8_t block[REQUEST_MOST];
    union socket_address from = {0};
    union {
        struct cmsghdr header;
        uint8_t bytes[CMSG_SPACE(sizeof(struct in6_pktinfo))];
    } control;
    struct iovec part = {block, sizeof(block)};
    struct msghdr message = {&from, sizeof(from), &part, 1, &control, sizeof(control), 0};

    ssize_t got = recvmsg(c->waiting[SLOT_UDP].fd, &message, 0);
    if (got < 0)
        return 0;

    struct cursor request = cursor_over(block, (size_t)got);
    const char *what = answer_greeting(&scratch, request, &reply)
                           ?: answer_dns(&scratch, c->plan->zone, request, &reply);
    part = (struct iovec){reply.data, reply.len};
    if (what)
        (void)sendmsg(c->waiting[SLOT_UDP].fd, &message, 0);
    return note(c, "udp", peer_of(&from), what ?: unanswered(&scratch, request.left));
}

static int dismiss(struct canary *c, size_t i, const char *what)
{
    AUTO_ARENA struct arena scratch = {0};
    struct client *client = &c->clients[i];

    what = what ?: unanswered(&scratch, client->request.len);
    fd_close(&c->waiting[SLOT_CLIENTS + i].fd);
    buffer_clear(&client->request);
    return note(c, "tcp", client->peer, what);
}

static int serve_client(struct canary *c, size_t i)
{
    AUTO_ARENA struct arena scratch = {0};
    AUTO_BUFFER struct buffer reply = {0};
    struct buffer *held = &c->clients[i].request;
    int fd = c->waiting[SLOT_CLIENTS + i].fd;
    uint8_t block[REQUEST_MOST];

    ssize_t got = recv(fd, block, sizeof(block), 0);
    if (got <= 0)
        return got < 0 && errno == EAGAIN ? 0 : dismiss(c, i, NULL);
    buffer_append(held, block, (size_t)got);

    struct cursor rest = buffer_view(held);
    const char *what = answer_greeting(&scratch, rest, &reply);
    uint32_t len = 0;
    if (!what && cursor_be(&rest, 2, &len) && len == rest.left) { /* DNS, after its length */
        buffer_append_be16(&reply, 0);
        what = answer_dns(&scratch, c->plan->zone, rest, &reply);
        reply.data[0] = (char)((reply.len - 2) >> 8);
        reply.data[1] = (char)(reply.len - 2);
    }
    if (what)
        (void)send(fd, reply.data, reply.len, MSG_NOSIGNAL);
    return what || held->len >= REQUEST_MOST ? dismiss(c, i, what) : 0;
}

/* When it is full, the client that has waited longest makes room. */
static int admit(struct canary *c)
{
    union socket_address from = {0};
    socklen_t len = sizeof(from);
    int fd = accept4(c->waiting[SLOT_TCP].fd, &from.any, &len, SOCK_NONBLOCK | SOCK_CLOEXEC);
    size_t slot = 0;

    if (fd < 0)
        return 0;
    for (size_t i = 0; i < CLIENTS_MOST && c->waiting[SLOT_CLIENTS + slot].fd >= 0; i++)
        if (c->waiting[SLOT_CLIENTS + i].fd < 0 ||
            c->clients[i].deadline < c->clients[slot].deadline)
            slot = i;

    int r = c->waiting[SLOT_CLIENTS + slot].fd >= 0 ? dismiss(c, slot, NULL) : 0;
    c->waiting[SLOT_CLIENTS + slot] = (struct pollfd){fd, POLLIN, 0};
    c->clients[slot] = (struct client){peer_of(&from), clock_now() + CLIENT_MILLISECONDS, {0}};
    return r;
}

static int listen_on(struct canary *c, enum slot slot)
{
    AUTO_ARENA struct arena scratch = {0};
    union socket_address own;
    socklen_t len = socket_address_of(c->plan->listen, &own);
    bool ipv4 = own.any.sa_family == AF_INET;
    int type = slot == SLOT_TCP ? SOCK_STREAM : SOCK_DGRAM;
    int fd = c->waiting[slot].fd =
        socket(own.any.sa_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (fd >= 0 && !ipv4)
        (void)setsockopt(fd, SOL_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (fd >= 0 && slot == SLOT_TCP)
        (void)setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    else if (fd >= 0)
        (void)setsockopt(fd, ipv4 ? SOL_IP : SOL_IPV6, ipv4 ? IP_PKTINFO : IPV6_RECVPKTINFO,
                         &(int){1}, sizeof(int));
    if (fd >= 0 && bind(fd, &own.any, len) == 0 && (slot != SLOT_TCP || listen(fd, SOMAXCONN) == 0))
        return 0;

    int r = -errno;
    return error_system(c->err, r, "cannot listen on %s over %s",
                        peer_text(&scratch, c->plan->listen), slot == SLOT_TCP ? "TCP" : "UDP");
}

static int serve(struct canary *c)
{
    int r = 0;

    while (r == 0 && !c->waiting[SLOT_SIGNALS].revents) {
        if (poll(c->waiting, LENGTH(c->waiting), TICK_MILLISECONDS) < 0 && errno != EINTR)
            return error_system(c->err, -errno, "cannot wait for probes");
        for (size_t i = 0; r == 0 && i < CLIENTS_MOST; i++) {
            if (c->waiting[SLOT_CLIENTS + i].revents)
                r = serve_client(c, i);
            else if (c->waiting[SLOT_CLIENTS + i].fd >= 0 &&
                     deadline_passed(c->clients[i].deadline))
                r = dismiss(c, i, NULL);
        }
        if (r == 0 && c->waiting[SLOT_UDP].revents)
            r = serve_datagram(c);
        if (r == 0 && c->waiting[SLOT_TCP].revents)
            r = admit(c);
    }
    return r;
}

int canary_serve(const struct canary_plan *plan, struct error *err)
{
    AUTO_FREE struct canary *c = memory_check(calloc(1, sizeof(*c)));
    sigset_t stops;

    *c = (struct canary){.plan = plan, .err = err};
    for (size_t i = 0; i < LENGTH(c->waiting); i++)
        c->waiting[i] = (struct pollfd){-1, POLLIN, 0};

    /* As a container's first process, it would ignore these by default. */
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    if (sigprocmask(SIG_BLOCK, &stops, NULL) < 0 ||
        (c->waiting[SLOT_SIGNALS].fd = signalfd(-1, &stops, SFD_CLOEXEC)) < 0)
        return error_system(err, -errno, "cannot wait for signals");

    int r = listen_on(c, SLOT_TCP) ?: listen_on(c, SLOT_UDP);
    r = r ?: note(c, "tcp+udp", plan->listen, "listening") ?: serve(c);
    for (size_t i = 0; i < LENGTH(c->waiting); i++)
        fd_close(&c->waiting[i].fd);
    for (size_t i = 0; i < CLIENTS_MOST; i++)
        buffer_clear(&c->clients[i].request);
    return r;
}
