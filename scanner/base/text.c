#include "scanner/base/text.h"

#include <ctype.h>
#include <fnmatch.h>

#include "scanner/base/buffer.h"

#define WORD_MOST 64

bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

int text_compare(const char *a, const char *b)
{
    return strcmp(a ?: "", b ?: "");
}

int text_compare_items(const void *a, const void *b)
{
    return text_compare(*(const char *const *)a, *(const char *const *)b);
}

/* Most globs can be ruled out by their first or last character, which costs far less than fnmatch.
 */
static bool could_match(struct cursor glob, struct cursor text)
{
    uint8_t first = cursor_peek(glob, 0);
    uint8_t last = cursor_peek(glob, glob.left - 1);

    return (first == '*' || first == '?' || first == '[' || first == '\\' ||
            first == cursor_peek(text, 0)) &&
           (last == '*' || last == '?' || last == ']' || last == cursor_peek(text, text.left - 1));
}

bool text_matches(const char *text, const char *globs)
{
    struct cursor whole = cursor_of(text);

    for (const char *end = globs; *globs; globs = *end ? end + 1 : end) {
        struct cursor word = cursor_over(globs, (size_t)((end = strchrnul(globs, ' ')) - globs));
        char glob[WORD_MOST + 1];

        if (!could_match(word, whole))
            continue;
        word = cursor_slice(word, 0, WORD_MOST);
        memcpy(glob, word.at, word.left);
        glob[word.left] = '\0';
        if (fnmatch(glob, text, 0) == 0)
            return true;
    }
    return false;
}

bool text_listed(const string_list *list, const char *text)
{
    LIST_EACH(item, *list)
        if (text_equals(*item, text))
            return true;
    return false;
}

char *text_join(struct arena *arena, const string_list *list, const char *separator)
{
    AUTO_BUFFER struct buffer text = {0};

    for (size_t i = 0; i < list->count; i++)
        buffer_printf(&text, "%s%s", i > 0 ? separator : "", list->items[i]);
    return arena_string(arena, buffer_text(&text));
}

static size_t edit_distance(const char *a, const char *b)
{
    size_t len = strnlen(b, WORD_MOST);
    size_t row[WORD_MOST + 1];

    for (size_t j = 0; j < LENGTH(row); j++)
        row[j] = j;
    for (size_t i = 0; a[i]; i++) {
        size_t diagonal = row[0]++;

        for (size_t j = 1; j <= len; j++) {
            size_t substitution = diagonal + (tolower((uint8_t)a[i]) != tolower((uint8_t)b[j - 1]));
            size_t insertion = LESSER(row[j], row[j - 1]) + 1;

            diagonal = row[j];
            row[j] = LESSER(substitution, insertion);
        }
    }
    return row[len];
}

const char *text_nearest(const string_list *candidates, const char *word)
{
    const char *best = "";
    size_t least = SIZE_MAX;

    LIST_EACH(candidate, *candidates) {
        size_t distance = edit_distance(*candidate, word);

        if (distance < least) {
            least = distance;
            best = *candidate;
        }
    }
    return best;
}

/* A quick test, which holds for most paths. It is false for a hidden name too. */
static bool is_clean(struct cursor path)
{
    uint8_t has_odd_name = 0;

    for (size_t i = 1; i < path.left; i++)
        has_odd_name |= (path.at[i - 1] == '/') & ((path.at[i] == '/') | (path.at[i] == '.'));
    return !has_odd_name && !cursor_starts(path, "/") && !cursor_starts(path, ".") &&
           !cursor_ends(path, "/");
}

char *path_clean(struct arena *arena, const char *path)
{
    struct cursor rest = cursor_of(path);
    char *clean = arena_alloc(arena, rest.left + 1);
    size_t len = 0;

    if (is_clean(rest))
        return memcpy(clean, rest.at, rest.left);
    while (rest.left > 0) {
        struct cursor part = cursor_until(&rest, '/');

        if (cursor_equals(part, "..")) {
            while (len > 0 && clean[--len] != '/')
                continue;
        } else if (part.left > 0 && !cursor_equals(part, ".")) {
            if (len > 0)
                clean[len++] = '/';
            memcpy(clean + len, part.at, part.left);
            len += part.left;
        }
    }
    clean[len] = '\0';
    return clean;
}

const char *path_name(const char *path)
{
    return basename(path); /* GNU's version, which neither changes nor copies the path */
}

char *path_folder(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');

    return arena_copy(arena, path, slash ? (size_t)(slash - path) : 0);
}

bool path_within(const char *path, const char *folder)
{
    struct cursor rest = cursor_of(path);

    return cursor_skip(&rest, folder) &&
           (rest.left == 0 || text_ends(folder, "/") || cursor_starts(rest, "/"));
}

bool text_is_near(const char *known, const char *word)
{
    return edit_distance(known, word) <= 2;
}

const char *text_number(struct arena *arena, uint64_t number)
{
    if (number < 1000)
        return arena_printf(arena, "%u", (unsigned)number);
    return arena_printf(arena, "%s,%03u", text_number(arena, number / 1000),
                        (unsigned)(number % 1000));
}

const char *text_size(struct arena *arena, uint64_t bytes)
{
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB"};
    double size = (double)bytes;
    size_t unit = 0;

    for (; size >= 999.5 && unit + 1 < LENGTH(units); unit++)
        size /= 1000;
    return arena_printf(arena, "%.*f %s", unit > 0 && size < 9.95, size, units[unit]);
}

static bool name_matches(struct cursor name, struct cursor glob)
{
    AUTO_ARENA struct arena scratch = {0};

    return cursor_equals(name, cursor_string(&scratch, glob)) ||
           fnmatch(cursor_string(&scratch, glob), cursor_string(&scratch, name), 0) == 0;
}

bool path_matches(const char *path, const char *glob)
{
    struct cursor names = cursor_of(path);
    struct cursor globs = cursor_of(glob);
    struct cursor retry_names = {0};
    struct cursor retry_globs = {0};
    /* Only a folder that is named exactly covers the files beneath it. */
    bool ended_in_wildcard = false;

    while (globs.left > 0 || (names.left > 0 && ended_in_wildcard)) {
        struct cursor part = cursor_until(&globs, '/');

        if (cursor_equals(part, "**")) {
            retry_names = names;
            retry_globs = globs;
            ended_in_wildcard = false;
        } else if (names.left > 0 && name_matches(cursor_until(&names, '/'), part)) {
            ended_in_wildcard = cursor_has_byte(part, '*');
        } else if (retry_names.left > 0) {
            cursor_until(&retry_names, '/');
            names = retry_names;
            globs = retry_globs;
        } else {
            return false;
        }
    }
    return true;
}

char *text_replace(struct arena *arena, const char *text, const char *part, const char *replacement)
{
    AUTO_BUFFER struct buffer out = {.sensitive = true};

    for (const char *found; (found = strstr(text, part)); text = found + strlen(part))
        buffer_printf(&out, "%.*s%s", (int)(found - text), text, replacement);
    buffer_puts(&out, text);
    return arena_string(arena, buffer_text(&out));
}

char *text_for_shell(struct arena *arena, const string_list *words)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "%+,-./:=@_";
    string_list quoted = {0};

    LIST_EACH(item, *words) {
        const char *word = *item;

        if (!word[0] || word[strspn(word, plain)])
            word = arena_printf(arena, "'%s'", text_replace(arena, word, "'", "'\\''"));
        LIST_PUSH(arena, quoted, word);
    }
    return text_join(arena, &quoted, " ");
}
