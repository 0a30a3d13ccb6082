/* Encodes and decodes numbers, strings, lists and message headers. */
#include "scanner/worker/wire.h"

#define LENGTH_SIZE 4

void wire_fail(struct wire *wire)
{
    wire->failed = true;
    wire->in.left = 0;
}

static struct cursor take(struct wire *wire, size_t len)
{
    struct cursor taken = cursor_of("");

    if (!cursor_take(&wire->in, len, &taken))
        wire_fail(wire);
    return taken;
}

void wire_long_number(struct wire *wire, uint64_t *value)
{
    if (wire->out) {
        uint64_t rest = *value;

        for (; rest >= 0x80; rest >>= 7)
            buffer_append_byte(wire->out, (uint8_t)(rest | 0x80));
        buffer_append_byte(wire->out, (uint8_t)rest);
        return;
    }

    *value = 0;
    for (unsigned shift = 0; shift < 64 && wire->in.left > 0; shift += 7) {
        uint8_t byte = cursor_peek(wire->in, 0);

        cursor_advance(&wire->in, 1);
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return;
    }
    wire_fail(wire);
}

void wire_bytes(struct wire *wire, uint8_t *bytes, size_t len)
{
    if (wire->out) {
        buffer_append(wire->out, bytes, len);
        return;
    }

    struct cursor taken = take(wire, len);
    memcpy(bytes, taken.at, taken.left);
}

void wire_cursor(struct wire *wire, struct cursor *bytes)
{
    uint64_t len = bytes->left;

    wire_u64(wire, &len);
    if (wire->out) {
        buffer_append(wire->out, bytes->at, bytes->left);
        return;
    }
    *bytes = take(wire, len);
    bytes->at = bytes->left > 0 ? arena_copy(wire->arena, bytes->at, bytes->left) : NULL;
}

void wire_optional(struct wire *wire, const char **text)
{
    uint64_t size = wire->out && *text ? strlen(*text) + 1 : 0;

    wire_u64(wire, &size);
    if (!wire->out)
        *text = size > 0 ? cursor_string(wire->arena, take(wire, size - 1)) : NULL;
    else if (size > 0)
        buffer_append(wire->out, *text, size - 1);
}

void wire_text(struct wire *wire, const char **text)
{
    wire_optional(wire, text);
    if (!*text)
        *text = "";
}

void wire_texts(struct wire *wire, string_list *list)
{
    WIRE_LIST(wire, *list);
    LIST_EACH(item, *list)
        wire_text(wire, item);
}

void *wire_items(struct wire *wire, void *items, size_t *count, size_t item_size)
{
    uint64_t wide = *count;

    wire_u64(wire, &wide);
    if (wire->out)
        return items;
    if (wide > wire->in.left) /* every item takes at least one byte */
        wire_fail(wire);
    *count = wire->failed ? 0 : wide;
    return *count > 0 ? arena_alloc(wire->arena, *count * item_size) : NULL;
}

size_t wire_open(struct buffer *out, enum message type)
{
    const uint8_t header[1 + LENGTH_SIZE] = {(uint8_t)type};

    buffer_append(out, header, sizeof(header));
    return out->len;
}

void wire_close(struct buffer *out, size_t opened)
{
    size_t len = out->len - opened;

    for (size_t i = 0; i < LENGTH_SIZE; i++)
        out->data[opened - LENGTH_SIZE + i] = (char)(len >> (8 * i));
}

bool wire_next(struct cursor *stream, enum message *type, struct cursor *body)
{
    struct cursor rest = cursor_from(*stream, 1 + LENGTH_SIZE);

    if (stream->left < 1 + LENGTH_SIZE ||
        !cursor_take(&rest, cursor_le_at(*stream, 1, LENGTH_SIZE), body))
        return false;
    *type = (enum message)stream->at[0];
    *stream = rest;
    return true;
}

struct cursor wire_whole_messages(struct cursor stream)
{
    struct cursor rest = stream;
    enum message type = MESSAGE_HELLO;

    for (struct cursor body; wire_next(&rest, &type, &body);)
        continue;
    return cursor_slice(stream, 0, stream.left - rest.left);
}

bool wire_last_message(struct cursor output, enum message type, struct cursor *body)
{
    enum message next = MESSAGE_HELLO;
    bool found = false;

    for (struct cursor candidate; wire_next(&output, &next, &candidate);) {
        if (next == type) {
            *body = candidate;
            found = true;
        }
    }
    return found;
}
