#include "scanner/base/cursor.h"

#include <ctype.h>

bool cursor_be(struct cursor *c, size_t len, uint32_t *out)
{
    if (!cursor_le(c, len, out))
        return false;

    *out = len > 0 ? __builtin_bswap32(*out) >> (32 - 8 * len) : 0;
    return true;
}

struct cursor cursor_until(struct cursor *c, char separator)
{
    const uint8_t *found = c->left > 0 ? memchr(c->at, separator, c->left) : NULL;
    struct cursor field = cursor_slice(*c, 0, found ? (size_t)(found - c->at) : c->left);

    cursor_advance(c, field.left + 1);
    return field;
}

bool cursor_line(struct cursor *c, struct cursor *line)
{
    if (c->left == 0)
        return false;

    *line = cursor_until(c, '\n');
    if (cursor_ends(*line, "\r"))
        line->left--;
    return true;
}

struct cursor cursor_word(struct cursor *c)
{
    size_t len = 0;

    cursor_skip_any(c, " \t\r\n\v\f");
    while (len < c->left && !isspace(c->at[len]))
        len++;

    struct cursor word = cursor_slice(*c, 0, len);
    cursor_advance(c, len);
    return word;
}

void cursor_skip_any(struct cursor *c, const char *set)
{
    while (cursor_peek(*c, 0) != 0 && strchr(set, cursor_peek(*c, 0)))
        cursor_advance(c, 1);
}

struct cursor cursor_trim(struct cursor c)
{
    while (isspace(cursor_peek(c, 0)))
        cursor_advance(&c, 1);
    while (isspace(cursor_peek(c, c.left - 1)))
        c.left--;
    return c;
}

struct cursor cursor_without_bom(struct cursor c)
{
    cursor_skip(&c, "\xef\xbb\xbf");
    return c;
}

bool cursor_equals_nocase(struct cursor c, const char *text)
{
    return c.left == strlen(text) &&
           (c.left == 0 || strncasecmp((const char *)c.at, text, c.left) == 0);
}

bool cursor_contains(struct cursor c, const char *text)
{
    return c.left > 0 && memmem(c.at, c.left, text, strlen(text));
}

bool cursor_has_byte(struct cursor c, uint8_t byte)
{
    return c.left > 0 && memchr(c.at, byte, c.left);
}

bool cursor_integer(struct cursor c, unsigned base, uint64_t most, uint64_t *out)
{
    uint64_t value = 0;

    for (size_t i = 0; i < c.left; i++) {
        unsigned digit =
            isalpha(c.at[i]) ? (unsigned)tolower(c.at[i]) - 'a' + 10 : (unsigned)c.at[i] - '0';

        if (!isalnum(c.at[i]) || digit >= base || digit > most || value > (most - digit) / base)
            return false;
        value = value * base + digit;
    }
    if (c.left > 0)
        *out = value;
    return c.left > 0;
}

bool cursor_number(struct cursor c, uint32_t *out)
{
    uint64_t value = 0;
    bool valid = cursor_integer(c, 10, UINT32_MAX, &value);

    if (valid)
        *out = (uint32_t)value;
    return valid;
}

size_t cursor_decode(struct cursor c, uint32_t *point)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t lead = cursor_peek(c, 0);
    size_t len = (size_t)__builtin_clz(~((unsigned)lead << 24));

    *point = lead & (0x7fU >> len);
    if (len == 0)
        return 1;
    if (len == 1 || len > 4)
        return 0;
    for (size_t i = 1; i < len; i++) {
        if ((cursor_peek(c, i) & 0xc0) != 0x80)
            return 0;
        *point = *point << 6 | (cursor_peek(c, i) & 0x3f);
    }
    return *point >= least[len] && *point <= 0x10ffff && (*point < 0xd800 || *point > 0xdfff) ? len
                                                                                              : 0;
}

size_t cursor_find(struct cursor c, const char *text)
{
    const uint8_t *found = c.left > 0 ? memmem(c.at, c.left, text, strlen(text)) : NULL;

    return found ? (size_t)(found - c.at) : c.left;
}

uint32_t cursor_le_at(struct cursor c, size_t index, size_t len)
{
    uint32_t value = 0;

    while (len-- > 0)
        value = value << 8 | cursor_peek(c, index + len);
    return value;
}

uint32_t cursor_be_at(struct cursor c, size_t index, size_t len)
{
    uint32_t value = 0;

    for (size_t i = 0; i < len; i++)
        value = value << 8 | cursor_peek(c, index + i);
    return value;
}
