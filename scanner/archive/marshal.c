#include "scanner/archive/marshal.h"

#include "scanner/base/limits.h"

#define FLAG_REF               0x80
#define PYTHON_NEW_CODE_LAYOUT 311 /* the version that changed the fields of code objects */

static const struct object nothing = {.bytes.at = (const uint8_t *)""};

struct reader {
    struct arena *arena;
    struct cursor in;
    unsigned python;
    object_list references;
    const struct object *code;
    size_t depth;
    size_t count;
    struct marshalled *out;
};

unsigned python_of_magic(struct cursor head)
{
    /* The first magic number of 3.0 to 3.10, with pre-releases. Each later version has 50. */
    static const unsigned first_magics[] = {3000, 3141, 3160, 3190, 3250, 3320,
                                            3360, 3390, 3400, 3420, 3430};
    uint32_t magic = cursor_le_at(head, 0, 2);
    unsigned minor = 0;

    if (!cursor_starts(cursor_from(head, 2), "\r\n") || head.left < PYC_HEADER_SIZE / 2)
        return 0;
    if (magic < 1000)
        return PYTHON_PYPY;
    if (magic >= 62171 && magic <= 62211)
        return 207;
    if (magic < first_magics[0] || magic >= 5000)
        return PYTHON_OTHER;
    if (magic >= 3450)
        return 300 + (magic - 2900) / 50;
    while (minor + 1 < LENGTH(first_magics) && magic >= first_magics[minor + 1])
        minor++;
    return 300 + minor;
}

const struct object *object_item(const struct object *object, size_t index)
{
    return index < object->items.count ? object->items.items[index] : &nothing;
}

static const struct object *read_object(struct reader *reader);

static bool skip(struct reader *reader, size_t len)
{
    struct cursor skipped;

    return cursor_take(&reader->in, len, &skipped);
}

static bool read_items(struct reader *reader, struct object *object, size_t count)
{
    for (; count > 0; count--) {
        const struct object *item = read_object(reader);

        if (!item)
            return false;
        LIST_PUSH(reader->arena, object->items, item);
    }
    return true;
}

static bool read_group(struct reader *reader, struct object *object, size_t count_size)
{
    uint32_t count = 0;

    object->kind = OBJECT_GROUP;
    return cursor_le(&reader->in, count_size, &count) && read_items(reader, object, count);
}

static bool read_dict(struct reader *reader, struct object *object)
{
    object->kind = OBJECT_GROUP;
    while (!cursor_skip(&reader->in, "0"))
        if (!read_items(reader, object, 2))
            return false;
    return true;
}

static bool read_string(struct reader *reader, struct object *object, enum object_kind kind,
                        size_t len_size)
{
    uint32_t len = 0;

    object->kind = kind;
    LIST_PUSH(reader->arena, reader->out->strings, object);
    return cursor_le(&reader->in, len_size, &len) && cursor_take(&reader->in, len, &object->bytes);
}

/* A long integer's digits are kept as bytes, so that no part of the file goes unsearched. */
static bool read_long(struct reader *reader, struct object *object)
{
    uint32_t count = 0;

    LIST_PUSH(reader->arena, reader->out->strings, object);
    return cursor_le(&reader->in, 4, &count) &&
           cursor_take(&reader->in, 2 * (size_t)(count >> 31 ? 0 - count : count), &object->bytes);
}

/* A code object is some counts, eight objects, a line number, and tables of lines and exceptions.
 */
static bool read_code(struct reader *reader, struct object *object)
{
    bool new_layout = reader->python >= PYTHON_NEW_CODE_LAYOUT;
    const struct object *outer = MOVE(reader->code, object);

    object->kind = OBJECT_CODE;
    LIST_PUSH(reader->arena, reader->out->codes, object);

    bool is_valid = skip(reader, new_layout ? 20 : 24) && read_items(reader, object, 8) &&
                    skip(reader, 4) && read_items(reader, object, new_layout ? 2 : 1);
    reader->code = outer;
    return is_valid;
}

/* The compiler turns this loop over a literal into a few comparisons. */
static inline bool is_one_of(uint8_t type, const char *types)
{
    for (size_t i = 0; i < strlen(types); i++)
        if (type == (uint8_t)types[i])
            return true;
    return false;
}

static bool read_body(struct reader *reader, uint8_t type, struct object *object)
{
    if (is_one_of(type, "zZ"))
        return read_string(reader, object, OBJECT_TEXT, 1);
    if (is_one_of(type, "sutaA"))
        return read_string(reader, object, type == 's' ? OBJECT_BYTES : OBJECT_TEXT, 4);
    if (is_one_of(type, ")([<>"))
        return read_group(reader, object, type == ')' ? 1 : 4);
    if (is_one_of(type, "Igy"))
        return skip(reader, type == 'y' ? 16 : 8);
    if (is_one_of(type, "{}"))
        return read_dict(reader, object);
    if (type == 'l')
        return read_long(reader, object);
    if (type == ':')
        return read_items(reader, object, 3);
    if (type == 'c')
        return read_code(reader, object);
    /* No other type is valid. That includes floats as text, which no version since 2.4 writes. */
    object->kind = OBJECT_NUMBER;
    return type == 'i' && cursor_le(&reader->in, 4, &object->number);
}

/* Returns NULL if the object is malformed. */
static const struct object *read_object(struct reader *reader)
{
    uint32_t type = 0;
    uint32_t index = 0;

    if (!cursor_le(&reader->in, 1, &type) || reader->depth == LIMIT_MARSHAL_DEPTH ||
        ++reader->count > LIMIT_MARSHAL_OBJECTS)
        return NULL;
    if (is_one_of(type & (FLAG_REF - 1), "NFTS.")) /* None, and the other singletons */
        return &nothing;
    if (type == 'r')
        return cursor_le(&reader->in, 4, &index) && index < reader->references.count
                   ? reader->references.items[index]
                   : NULL;

    struct object *object = NEW(reader->arena, struct object);
    object->bytes = nothing.bytes;
    object->code = reader->code;
    if (type & FLAG_REF) /* an object's reference number comes before its children's */
        LIST_PUSH(reader->arena, reader->references, object);
    reader->depth++;

    bool is_valid = read_body(reader, type & (FLAG_REF - 1), object);
    reader->depth--;
    return is_valid ? object : NULL;
}

bool marshal_read(struct arena *arena, struct cursor bytes, unsigned python, struct marshalled *out)
{
    struct reader reader = {.arena = arena, .in = bytes, .python = python, .out = out};

    *out = (struct marshalled){0};
    out->root = read_object(&reader);
    out->rest = reader.in;
    return out->root != NULL;
}
