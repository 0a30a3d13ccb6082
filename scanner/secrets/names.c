#include "scanner/secrets/names.h"

#include <ctype.h>

#include "scanner/base/limits.h"
#include "scanner/secrets/catalogue.h"
#include "scanner/secrets/value.h"

#define NAME_MOST   80
#define SPACES_MOST 32

bool name_has_byte(uint8_t byte)
{
    return isalnum(byte) || byte == '_' || byte == '-' || byte == '.';
}

bool name_is_well_formed(struct cursor name)
{
    for (size_t i = 0; i < name.left; i++)
        if (!name_has_byte(name.at[i]))
            return false;
    return name.left > 0 && name.left <= NAME_MOST;
}

/* "--api-key" and "api.key" end in API_KEY too. */
static bool ends_in(struct cursor name, const char *ending)
{
    size_t len = strlen(ending);

    if (len > name.left)
        return false;
    name = cursor_slice(name, name.left - len, name.left);
    for (size_t i = 0; i < len; i++)
        if ((isalnum(name.at[i]) ? toupper(name.at[i]) : '_') != ending[i])
            return false;
    return true;
}

/* The length of the longest built-in name or ending that `name` ends in. */
static size_t known_ending(struct cursor name)
{
    const char *const *lists[] = {catalogue.variables, catalogue.endings};
    size_t longest = 0;

    for (size_t i = 0; i < LENGTH(lists); i++)
        for (const char *const *ending = lists[i]; *ending; ending++)
            if (strlen(*ending) > longest && ends_in(name, *ending))
                longest = strlen(*ending);
    return longest;
}

bool name_is_secret(struct cursor name, const string_list *extra)
{
    LIST_EACH(listed, *extra)
        if (cursor_equals_nocase(name, *listed))
            return true;
    return known_ending(name) > 0;
}

static struct cursor name_before(struct cursor text, size_t end, bool lenient)
{
    size_t start = end;

    while (end - start < NAME_MOST) {
        uint8_t byte = cursor_peek(text, start - 1);

        if (lenient ? !name_has_byte(byte) : !(isalnum(byte) || byte == '_'))
            return cursor_slice(text, start, end);
        start--;
    }

    /* No name is this long: it is glued to other text, which a report must not show. */
    struct cursor name = cursor_slice(text, start, end);
    return cursor_slice(name, name.left - known_ending(name), name.left);
}

static bool skip_spaces(struct cursor *c)
{
    size_t count = 0;

    while (count < SPACES_MOST && isblank(cursor_peek(*c, count)))
        count++;
    cursor_advance(c, count);
    return count > 0;
}

enum joint {
    JOINT_NONE,
    JOINT_SIGN,
    JOINT_SPACE,
};

/* Steps from the end of a name to the start of its value. */
static enum joint skip_joint(struct cursor *c, enum text_kind kind)
{
    if (cursor_skip(c, "\"") || cursor_skip(c, "'"))
        cursor_skip(c, "]");

    bool spaced = skip_spaces(c);
    if (cursor_starts(*c, "=="))
        return JOINT_NONE;
    if (cursor_skip(c, "=") || (kind < TEXT_COMMAND && cursor_skip(c, ":"))) {
        if (spaced || kind < TEXT_COMMAND) /* in a shell, "NAME= word" assigns nothing */
            skip_spaces(c);
        return JOINT_SIGN;
    }
    return spaced && kind >= TEXT_COMMAND ? JOINT_SPACE : JOINT_NONE;
}

static bool ends_value(uint8_t byte, uint8_t quote, enum text_kind kind)
{
    if (byte < ' ' || byte == quote || (kind == TEXT_PATH && byte == '/'))
        return true;
    if (kind < TEXT_SETTINGS)
        return !isalnum(byte) && !strchr("+/=_-.~", byte);
    return !quote && strchr(kind >= TEXT_COMMAND ? " ;&|\"'" : " ", byte);
}

static struct cursor take_value(struct cursor c, enum text_kind kind)
{
    uint8_t quote = cursor_peek(c, 0) == '"' || cursor_peek(c, 0) == '\'' ? cursor_peek(c, 0) : 0;
    size_t len = 0;

    cursor_advance(&c, quote ? 1 : 0);
    while (len < LIMIT_SECRET && !ends_value(cursor_peek(c, len), quote, kind))
        len++;

    /* In code, what stops short of its closing quote, or is called, is not a literal value. */
    uint8_t next = cursor_peek(c, len);
    if (kind < TEXT_SETTINGS && (quote ? next != quote : next == '(' || next == '['))
        len = 0;
    return cursor_slice(c, 0, len);
}

/* "--password X" gives a secret, but the word after "--disabled-password" is something else. */
static bool is_plain_flag(struct cursor name, struct cursor value)
{
    return cursor_skip(&name, "--") && known_ending(name) == name.left &&
           !cursor_starts(value, "-") && !cursor_contains(value, "id=");
}

bool assignment_at(struct cursor text, size_t name_end, enum text_kind kind,
                   const string_list *extra, struct assignment *out)
{
    struct cursor rest = cursor_slice(text, name_end, text.left);
    bool lenient = kind >= TEXT_SETTINGS;

    enum joint joint = skip_joint(&rest, kind);
    if (joint == JOINT_NONE)
        return false;
    struct cursor name = name_before(text, name_end, lenient);
    if (!name_is_secret(name, extra))
        return false;

    struct cursor value = take_value(rest, kind);
    if (joint == JOINT_SPACE) {
        if (!cursor_starts(name, "--"))
            return false;
        lenient = is_plain_flag(name, value);
    }
    if ((!lenient && !value_is_random(value)) || value_is_placeholder(value))
        return false;

    size_t start = (size_t)(value.at - text.at);
    *out = (struct assignment){.name = name, .start = start, .end = start + value.left};
    return true;
}
