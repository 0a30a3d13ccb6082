/* A bounded view of bytes. Parsers move through input with it, and cannot leave it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "scanner/base/arena.h"

struct cursor {
    const uint8_t *at;
    size_t left;
};

static inline struct cursor cursor_over(const void *data, size_t len)
{
    return (struct cursor){.at = data, .left = len};
}

static inline struct cursor cursor_of(const char *text)
{
    return cursor_over(text, strlen(text));
}

/* The byte at `index`, or 0 outside the view. */
static inline uint8_t cursor_peek(struct cursor c, size_t index)
{
    return index < c.left ? c.at[index] : 0;
}

/* The part from `start` up to `end`, both clamped to the view. */
static inline struct cursor cursor_slice(struct cursor c, size_t start, size_t end)
{
    end = LESSER(end, c.left);
    start = LESSER(start, end);
    return cursor_over(start > 0 ? c.at + start : c.at, end - start);
}

/* The part from `start` on. */
static inline struct cursor cursor_from(struct cursor c, size_t start)
{
    return cursor_slice(c, start, c.left);
}

static inline void cursor_advance(struct cursor *c, size_t len)
{
    *c = cursor_slice(*c, len, c->left);
}

static inline char *cursor_string(struct arena *arena, struct cursor c)
{
    return arena_copy(arena, c.at, c.left);
}

/* Splits off the next `len` bytes. On failure nothing moves. */
MUST_USE static inline bool cursor_take(struct cursor *c, size_t len, struct cursor *out)
{
    if (len > c->left)
        return false;

    *out = cursor_slice(*c, 0, len);
    cursor_advance(c, len);
    return true;
}

/* Reads a little-endian integer of up to 4 bytes. */
MUST_USE static inline bool cursor_le(struct cursor *c, size_t len, uint32_t *out)
{
    struct cursor field;

    if (!cursor_take(c, len, &field))
        return false;

    *out = 0;
    for (size_t i = 0; i < len; i++)
        *out |= (uint32_t)field.at[i] << (8 * i);
    return true;
}

/* The same, big-endian. */
MUST_USE bool cursor_be(struct cursor *c, size_t len, uint32_t *out);
/* The integer of up to 4 bytes at `index`. Bytes outside the view count as 0. */
uint32_t cursor_le_at(struct cursor c, size_t index, size_t len);
uint32_t cursor_be_at(struct cursor c, size_t index, size_t len);
/* Splits off all before the next `separator`, or all that is left, and steps over it. */
struct cursor cursor_until(struct cursor *c, char separator);
/* Splits off a line without its LF or CRLF. False at the end. */
MUST_USE bool cursor_line(struct cursor *c, struct cursor *line);
/* Splits off the next run of bytes that are not white space. */
struct cursor cursor_word(struct cursor *c);
/* Steps over any bytes of `set`. */
void cursor_skip_any(struct cursor *c, const char *set);
struct cursor cursor_trim(struct cursor c);
struct cursor cursor_without_bom(struct cursor c);

/* Inline, so that a literal is compared without a call. */
static inline bool cursor_starts(struct cursor c, const char *prefix)
{
    size_t len = strlen(prefix);

    return len == 0 || (len <= c.left && memcmp(c.at, prefix, len) == 0);
}

static inline bool cursor_ends(struct cursor c, const char *suffix)
{
    size_t len = strlen(suffix);

    return len <= c.left && cursor_starts(cursor_slice(c, c.left - len, c.left), suffix);
}

static inline bool cursor_equals(struct cursor c, const char *text)
{
    return c.left == strlen(text) && cursor_starts(c, text);
}

/* Steps over `prefix`, if it is next. */
static inline bool cursor_skip(struct cursor *c, const char *prefix)
{
    if (!cursor_starts(*c, prefix))
        return false;

    cursor_advance(c, strlen(prefix));
    return true;
}

bool cursor_equals_nocase(struct cursor c, const char *text);
bool cursor_contains(struct cursor c, const char *text);
/* Where `text` first is, or the view's length. */
size_t cursor_find(struct cursor c, const char *text);
bool cursor_has_byte(struct cursor c, uint8_t byte);
/* True if the whole view is a number up to `most`, in a base up to 16. */
MUST_USE bool cursor_integer(struct cursor c, unsigned base, uint64_t most, uint64_t *out);
/* The same for a decimal number that fits. */
MUST_USE bool cursor_number(struct cursor c, uint32_t *out);
/* The length of the well-formed UTF-8 sequence that starts the view, or 0. */
size_t cursor_decode(struct cursor c, uint32_t *point);
