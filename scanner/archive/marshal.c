#include "scanner/archive/marshal.h"

#include "scanner/base/limits.h"

#define FLAG_REF      0x80
#define PYTHON_LAYOUT 311 /* from which code has its present fields */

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
    /* Each version's first number, pre-releases included. From 3.11 there are 50 to a version. */
    static const unsigned firsts[] = {3000, 3141, 3160, 3190, 3250, 3320,
                                      3360, 3390, 3400, 3420, 3430};
    uint32_t magic = cursor_le_at(head, 0, 2);
    unsigned minor = 0;

    if (!cursor_starts(cursor_from(head, 2), "\r\n") || head.left < PYC_HEADER_SIZE / 2)
        return 0;
    if (magic < 1000)
        return PYTHON_PYPY;
    if (magic >= 62171 && magic <= 62211)
        return 207;
    if (magic < firsts[0] || magic >= 5000)
        return PYTHON_OTHER;
    if (magic >= 3450)
        return 300 + (magic - 2900) / 50;
    while (minor + 1 < LENGTH(firsts) && magic >= firsts[minor + 1])
        minor++;
    return 300 + minor;
}

const struct object *object_item(const struct object *object, size_t index)
{
    return index < object->items.count ? object->items.items[index] : &nothing;
}

struct cursor code_name(const struct object *code)
{
    return object_item(code, 7)->bytes; /* the name before 3.11, and then the qualified name */
}

static const struct object *read_object(struct reader *r);

static bool skip(struct reader *r, size_t len)
{
    struct cursor skipped;

    return cursor_take(&r->in, len, &skipped);
}

static bool read_items(struct reader *r, struct object *object, size_t count)
{
    for (; count > 0; count--) {
        const struct object *item = read_object(r);

        if (!item)
            return false;
        LIST_PUSH(r->arena, object->items, item);
    }
    return true;
}

static bool read_group(struct reader *r, struct object *object, size_t count_size)
{
    uint32_t count = 0;

    object->kind = OBJECT_GROUP;
    return cursor_le(&r->in, count_size, &count) && read_items(r, object, count);
}

static bool read_dict(struct reader *r, struct object *object)
{
    object->kind = OBJECT_GROUP;
    while (!cursor_skip(&r->in, "0"))
        if (!read_items(r, object, 2))
            return false;
    return true;
}

static bool read_string(struct reader *r, struct object *object, enum object_kind kind,
                        size_t len_size)
{
    uint32_t len = 0;

    object->kind = kind;
    LIST_PUSH(r->arena, r->out->strings, object);
    return cursor_le(&r->in, len_size, &len) && cursor_take(&r->in, len, &object->bytes);
}

/* Its digits are kept as bytes, so that nothing in the file goes unsearched. */
static bool read_long(struct reader *r, struct object *object)
{
    uint32_t count = 0;

    LIST_PUSH(r->arena, r->out->strings, object);
    return cursor_le(&r->in, 4, &count) &&
           cursor_take(&r->in, 2 * (size_t)(count >> 31 ? 0 - count : count), &object->bytes);
}

/* Counts, eight objects, the first line's number, and the tables of lines and exceptions. */
static bool read_code(struct reader *r, struct object *object)
{
    bool present_layout = r->python >= PYTHON_LAYOUT;
    const struct object *outer = MOVE(r->code, object);

    object->kind = OBJECT_CODE;
    LIST_PUSH(r->arena, r->out->codes, object);

    bool whole = skip(r, present_layout ? 20 : 24) && read_items(r, object, 8) && skip(r, 4) &&
                 read_items(r, object, present_layout ? 2 : 1);
    r->code = outer;
    return whole;
}

static bool read_body(struct reader *r, uint8_t type, struct object *object)
{
    switch (type) {
    case 'i':
        object->kind = OBJECT_NUMBER;
        return cursor_le(&r->in, 4, &object->number);
    case 'I':
    case 'g':
        return skip(r, 8);
    case 'y':
        return skip(r, 16);
    case 'l':
        return read_long(r, object);
    case 's':
        return read_string(r, object, OBJECT_BYTES, 4);
    case 'u':
    case 't':
    case 'a':
    case 'A':
        return read_string(r, object, OBJECT_TEXT, 4);
    case 'z':
    case 'Z':
        return read_string(r, object, OBJECT_TEXT, 1);
    case '(':
    case '[':
    case '<':
    case '>':
        return read_group(r, object, 4);
    case ')':
        return read_group(r, object, 1);
    case '{':
    case '}':
        return read_dict(r, object);
    case ':':
        return read_items(r, object, 3);
    case 'c':
        return read_code(r, object);
    default: /* floats as text are of formats that no version since 2.4 writes */
        return false;
    }
}

static bool is_singleton(uint32_t type)
{
    return type == 'N' || type == 'F' || type == 'T' || type == 'S' || type == '.';
}

/* NULL if it is malformed. */
static const struct object *read_object(struct reader *r)
{
    uint32_t type = 0;
    uint32_t index = 0;

    if (!cursor_le(&r->in, 1, &type) || r->depth == LIMIT_MARSHAL_DEPTH ||
        ++r->count > LIMIT_MARSHAL_OBJECTS)
        return NULL;
    if (is_singleton(type & (FLAG_REF - 1)))
        return &nothing;
    if (type == 'r')
        return cursor_le(&r->in, 4, &index) && index < r->references.count
                   ? r->references.items[index]
                   : NULL;

    struct object *object = NEW(r->arena, struct object);
    object->bytes = nothing.bytes;
    object->code = r->code;
    if (type & FLAG_REF) /* its number comes before those of its children */
        LIST_PUSH(r->arena, r->references, object);
    r->depth++;

    bool whole = read_body(r, type & (FLAG_REF - 1), object);
    r->depth--;
    return whole ? object : NULL;
}

bool marshal_read(struct arena *arena, struct cursor bytes, unsigned python, struct marshalled *out)
{
    struct reader r = {.arena = arena, .in = bytes, .python = python, .out = out};

    *out = (struct marshalled){0};
    out->root = read_object(&r);
    out->rest = r.in;
    return out->root != NULL;
}
