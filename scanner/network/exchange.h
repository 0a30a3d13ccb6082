/* Many short conversations at once, under one deadline. */
#pragma once

#include "scanner/base/buffer.h"
#include "scanner/model/network.h"

enum event {
    EVENT_OPEN, /* the handshake is over. For UDP it comes at once */
    EVENT_DATA, /* `in` has grown. For UDP it is the latest datagram */
};

enum turn {
    TURN_WAIT,
    TURN_AGAIN, /* with a new connection */
    TURN_DONE,
};

struct exchange {
    uint8_t protocol;
    struct peer to;
    /* Fills `out`, and sets `end` once the far side's words mean something. */
    enum turn (*talk)(struct exchange *exchange, enum event event);
    void *context;
    const bool *moot; /* once true, it is given up. May be NULL */

    struct buffer out;
    struct buffer in;
    enum probe_end end;
    bool filtered; /* a refusal came from this namespace */
    const char *detail;
    bool closed; /* by the far side, after the handshake */

    int fd;
    bool open;
    int64_t sent; /* when it began, or a datagram last left */
};

/* Returns when all have ended, or at the deadline. Their buffers are wiped by then. */
void exchanges_run(struct exchange *exchanges, size_t count, int64_t deadline);
