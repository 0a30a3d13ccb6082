/* The encoding between a worker and its parent. A message has a type, a length, and a body of
 * variable-length integers and counted strings. One function both writes and reads each struct, so
 * the two directions cannot drift apart. */
#pragma once

#include "scanner/base/buffer.h"

#define WIRE_VERSION 1

enum message {
    MESSAGE_HELLO = 1, /* WIRE_VERSION: always first */
    MESSAGE_FILE,
    MESSAGE_GAP,
    MESSAGE_LAYER_END,
    MESSAGE_IMAGE,
    MESSAGE_SANDBOX,
    MESSAGE_PROCESS,
    MESSAGE_VALUE,
    MESSAGE_MEMORY,
    MESSAGE_CLEAN_PAGES, /* see scanner/proc/shared_pages.h */
    MESSAGE_TRACKING,
    MESSAGE_KERNEL,
    MESSAGE_CONFINEMENT,
    MESSAGE_LIMITS,
    MESSAGE_ROOT, /* the name of the filesystem that the following files are in */
    MESSAGE_NETNS,
    MESSAGE_NAMING,
    MESSAGE_PROBE,
    MESSAGE_SERVICES,
    MESSAGE_FLOW,
    MESSAGE_TRAFFIC,
    MESSAGE_LOG,
    MESSAGE_SPAN,
    MESSAGE_CACHED,
    MESSAGE_CONTAINER,
    MESSAGE_REPORT,
    MESSAGE_AGENT_REQUEST, /* from here to MESSAGE_FACTS, see scanner/run/agent_protocol.h */
    MESSAGE_ARMED,
    MESSAGE_READY,
    MESSAGE_SETTLED,
    MESSAGE_TRIGGERED,
    MESSAGE_HIDDEN,
    MESSAGE_FACTS,
    MESSAGE_HEARTBEAT, /* the worker is still making progress */
    MESSAGE_ERROR,     /* the target cannot be audited at all */
    MESSAGE_DONE,      /* always last */
};

struct wire {
    struct buffer *out; /* NULL when reading */
    struct cursor in;
    struct arena *arena; /* holds what is read */
    bool failed;         /* the input was malformed, and all that is read from then on is empty */
};

/* The inline functions below leave their rare cases to these two. */
void wire_fail(struct wire *wire);
void wire_long_number(struct wire *wire, uint64_t *value);

/* This is inline, because a file's facts are some twenty numbers, and most of them take one byte.
 */
static inline void wire_u64(struct wire *wire, uint64_t *value)
{
    if (wire->out && *value < 0x80) {
        buffer_append_byte(wire->out, (uint8_t)*value);
    } else if (!wire->out && wire->in.left > 0 && wire->in.at[0] < 0x80) {
        *value = wire->in.at[0];
        cursor_advance(&wire->in, 1);
    } else {
        wire_long_number(wire, value);
    }
}

/* Writes `value`, or reads a number, and returns it. Reading fails for a number above `most`. */
static inline uint32_t wire_number(struct wire *wire, uint32_t value, uint32_t most)
{
    uint64_t wide = value;

    wire_u64(wire, &wide);
    if (wide <= most)
        return (uint32_t)wide;
    wire_fail(wire);
    return 0;
}

void wire_bytes(struct wire *wire, uint8_t *bytes, size_t len);
/* Carries any number of bytes. They are read into the wire's arena. */
void wire_cursor(struct wire *wire, struct cursor *bytes);
/* Carries a string, or NULL. */
void wire_optional(struct wire *wire, const char **text);
/* Carries a string. NULL arrives as "". */
void wire_text(struct wire *wire, const char **text);
void wire_texts(struct wire *wire, string_list *list);
void *wire_items(struct wire *wire, void *items, size_t *count, size_t item_size);

/* Carries an integer of up to 32 bits, a boolean or an enumeration. */
#define WIRE_FIELD(wire, field, most) \
    ((field) = (__typeof__(field))wire_number(wire, (uint32_t)(field), most))

/* Carries a list's count. The caller then carries each item. */
#define WIRE_LIST(wire, list)                                                             \
    ((list).items = wire_items(wire, (list).items, &(list).count, sizeof(*(list).items)), \
     (list).capacity = (list).count)

/* Appends a message's header, and returns what wire_close needs. */
size_t wire_open(struct buffer *out, enum message type);
void wire_close(struct buffer *out, size_t opened);
/* Splits off the next whole message. Returns false at the end of the stream, or if the message was
 * cut short. */
MUST_USE bool wire_next(struct cursor *stream, enum message *type, struct cursor *body);
/* The stream without any last message that was cut short. */
struct cursor wire_whole_messages(struct cursor stream);
/* Finds the body of the last whole message of that type. Returns false if there is none. */
MUST_USE bool wire_last_message(struct cursor output, enum message type, struct cursor *body);
