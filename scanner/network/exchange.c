#include "scanner/network/exchange.h"

#include <linux/errqueue.h>
#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>
#include <poll.h>
#include <sys/resource.h>

#include "scanner/base/deadline.h"
#include "scanner/base/limits.h"
#include "scanner/network/refusal.h"
#include "scanner/network/sockets.h"

#define LINK_LOCAL          0xfe /* an IPv6 address's first byte */
#define TICK_MILLISECONDS   50
#define RESEND_MILLISECONDS 1000

static void finish(struct exchange *e, enum probe_end end, const char *detail)
{
    e->end = end;
    e->detail = detail;
    fd_close(&e->fd);
}

/* For what the kernel says before any packet has left. */
static void fail_at_once(struct exchange *e, int code)
{
    if (code == EPERM || code == EACCES)
        finish(e, PROBE_DENIED, NULL);
    else if (code == ENETUNREACH || code == EHOSTUNREACH || code == EADDRNOTAVAIL ||
             code == EAFNOSUPPORT || code == ENETDOWN)
        finish(e, PROBE_NO_ROUTE, NULL);
    else if (code == EINVAL && e->to.address.bytes[0] != LINK_LOCAL)
        finish(e, PROBE_NO_ROUTE, "a black hole"); /* for a link-local address, a missing scope */
    else
        finish(e, code == ECONNREFUSED ? PROBE_REFUSED : PROBE_NOT_SENT, strerrordesc_np(code));
}

static void take_icmp(struct exchange *e, const struct sock_extended_err *error,
                      struct address sender)
{
    bool ipv4 = error->ee_origin == SO_EE_ORIGIN_ICMP;
    bool unreachable = error->ee_type == (ipv4 ? ICMP_DEST_UNREACH : ICMP6_DST_UNREACH);
    bool local = refusal_address_is_own(sender) && !refusal_address_is_own(e->to.address);

    if (unreachable && error->ee_code == ICMP_NET_UNREACH) { /* and ICMPv6's "no route" */
        finish(e, PROBE_NO_ROUTE, local ? NULL : "a router has none");
    } else if (local && unreachable && deadline_passed(e->sent + RESEND_MILLISECONDS / 2) &&
               error->ee_code == (ipv4 ? ICMP_HOST_UNREACH : ICMP6_DST_UNREACH_ADDR)) {
        finish(e, PROBE_SILENT,
               "the next hop does not answer"); /* a filter would not have waited */
    } else {
        finish(e, PROBE_REFUSED, NULL);
        e->filtered = local;
    }
}

/* True if an ICMP error has come, and so the exchange has ended. */
static bool read_icmp(struct exchange *e)
{
    struct notice {
        struct sock_extended_err error;
        union socket_address sender;
    } notice = {0};
    union {
        struct cmsghdr header;
        uint8_t bytes[CMSG_SPACE(sizeof(notice))];
    } control = {0};
    struct msghdr message = {.msg_control = &control, .msg_controllen = sizeof(control)};

    if (recvmsg(e->fd, &message, MSG_ERRQUEUE | MSG_DONTWAIT) < 0 || !CMSG_FIRSTHDR(&message))
        return false;
    memcpy(&notice, &control.bytes[CMSG_LEN(0)], sizeof(notice));
    if (notice.error.ee_origin != SO_EE_ORIGIN_ICMP && notice.error.ee_origin != SO_EE_ORIGIN_ICMP6)
        return false;
    take_icmp(e, &notice.error, peer_of(&notice.sender).address);
    return true;
}

static void transmit(struct exchange *e)
{
    bool udp = e->protocol == IPPROTO_UDP;

    if (e->fd < 0 || e->out.len == 0)
        return;

    /* What is sent is far smaller than a socket's buffer. A stream's failure shows on reading. */
    int code = send(e->fd, e->out.data, e->out.len, MSG_NOSIGNAL) < 0 ? errno : 0;
    if (udp && code != 0 && !read_icmp(e))
        fail_at_once(e, code);
    if (udp)
        e->sent = clock_now();
    else
        buffer_truncate(&e->out, 0);
}

static void start(struct exchange *e)
{
    union socket_address to;
    socklen_t len = socket_address_of(e->to, &to);
    bool ipv4 = to.any.sa_family == AF_INET;
    int type = e->protocol == IPPROTO_TCP ? SOCK_STREAM : SOCK_DGRAM;

    buffer_truncate(&e->in, 0);
    e->in.sensitive = e->out.sensitive = true;
    e->end = PROBE_SILENT;
    e->open = e->filtered = false;
    e->detail = NULL;
    e->sent = clock_now();
    e->fd = socket(to.any.sa_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (e->fd < 0) {
        fail_at_once(e, errno);
        return;
    }

    (void)setsockopt(e->fd, ipv4 ? SOL_IP : SOL_IPV6, ipv4 ? IP_RECVERR : IPV6_RECVERR, &(int){1},
                     sizeof(int));
    if (connect(e->fd, &to.any, len) < 0 && errno != EINPROGRESS)
        fail_at_once(e, errno);
}

static void converse(struct exchange *e, enum event event)
{
    enum turn turn = e->talk(e, event);

    if (turn != TURN_WAIT || e->in.len >= LIMIT_PROBE_REPLY)
        fd_close(&e->fd);
    if (turn == TURN_AGAIN)
        start(e);
    else if (event == EVENT_OPEN || e->protocol == IPPROTO_TCP)
        transmit(e);
}

static void complete_handshake(struct exchange *e)
{
    int code = 0;
    socklen_t len = sizeof(code);

    if (read_icmp(e))
        return;
    if (getsockopt(e->fd, SOL_SOCKET, SO_ERROR, &code, &len) < 0) {
        finish(e, PROBE_NOT_SENT, strerrordesc_np(errno));
    } else if (code != 0 && code != ECONNRESET && code != EPIPE) { /* these follow a handshake */
        finish(e, code == ETIMEDOUT ? PROBE_SILENT : PROBE_REFUSED, NULL);
        e->filtered = code == ECONNREFUSED && refusal_is_local(e->to);
    } else {
        e->open = true;
        converse(e, EVENT_OPEN);
    }
}

static void receive(struct exchange *e)
{
    uint8_t block[LIMIT_PROBE_REPLY];
    bool udp = e->protocol == IPPROTO_UDP;

    if (udp && read_icmp(e))
        return;

    ssize_t got = recv(e->fd, block, sizeof(block), 0);
    if (got > 0 || (got == 0 && udp)) {
        buffer_truncate(&e->in, udp ? 0 : e->in.len);
        buffer_append(&e->in, block, (size_t)got);
        converse(e, EVENT_DATA);
    } else if (got < 0 && (errno == EAGAIN || errno == EINTR)) {
        return;
    } else if (udp) {
        if (!read_icmp(e))
            finish(e, PROBE_REFUSED, NULL);
    } else {
        e->closed = true;
        fd_close(&e->fd);
    }
}

static void attend(struct exchange *e, bool ready, int64_t deadline)
{
    if (e->moot && *e->moot) {
        fd_close(&e->fd);
    } else if (ready) {
        (e->open ? receive : complete_handshake)(e);
    } else if (e->protocol == IPPROTO_UDP && deadline_passed(e->sent + RESEND_MILLISECONDS) &&
               !deadline_passed(deadline)) {
        transmit(e);
    }
}

void exchanges_run(struct exchange *exchanges, size_t count, int64_t deadline)
{
    AUTO_FREE struct pollfd *waiting = memory_check(calloc(count + 1, sizeof(*waiting)));
    AUTO_FREE size_t *which = memory_check(calloc(count + 1, sizeof(*which)));
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    for (size_t i = 0; i < count; i++)
        start(&exchanges[i]);

    for (size_t live = count; live > 0 && !deadline_passed(deadline);) {
        live = 0;
        for (size_t i = 0; i < count; i++) {
            if (exchanges[i].fd < 0)
                continue;
            waiting[live] =
                (struct pollfd){exchanges[i].fd, exchanges[i].open ? POLLIN : POLLOUT, 0};
            which[live++] = i;
        }
        if (live > 0 && poll(waiting, live, deadline_left(deadline, TICK_MILLISECONDS)) < 0 &&
            errno != EINTR)
            error_fatal("cannot wait for the probes");
        for (size_t i = 0; i < live; i++)
            attend(&exchanges[which[i]], waiting[i].revents != 0, deadline);
    }
    for (size_t i = 0; i < count; i++) {
        fd_close(&exchanges[i].fd);
        buffer_clear(&exchanges[i].in);
        buffer_clear(&exchanges[i].out);
    }
}
