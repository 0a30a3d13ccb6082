/* A build tool: turns rules/secret-formats.yaml into the C source of `catalogue`. */
#include <ctype.h>
#include <fcntl.h>
#include <pcre2.h>
#include <stdio.h>

#include "scanner/base/buffer.h"
#include "scanner/base/limits.h"
#include "scanner/base/text.h"
#include "scanner/base/yaml.h"
#include "scanner/secrets/anchors.h"

struct compiler {
    struct arena arena;
    struct buffer source;
    struct buffer anchor_rows;
    LIST(struct anchor) anchors;
    struct error err;
};

static void put_literal(struct buffer *out, struct cursor bytes)
{
    buffer_puts(out, "\"");
    for (size_t i = 0; i < bytes.left; i++)
        buffer_printf(out, isalnum(bytes.at[i]) ? "%c" : "\\%03o", bytes.at[i]);
    buffer_puts(out, "\",");
}

static void add_anchor(struct compiler *c, const char *text, const char *format)
{
    LIST_PUSH(&c->arena, c->anchors, (struct anchor){.text = text, .len = strlen(text)});
    buffer_puts(&c->anchor_rows, "{");
    put_literal(&c->anchor_rows, cursor_of(text));
    buffer_printf(&c->anchor_rows, "%zu, %s},\n", strlen(text), format);
}

static bool regex_valid(const char *regex)
{
    int problem = 0;
    size_t offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)regex, PCRE2_ZERO_TERMINATED, 0, &problem, &offset, NULL);
    bool valid = code != NULL;

    pcre2_code_free(code);
    return valid;
}

static int put_format(struct compiler *c, const struct yaml *format, size_t index)
{
    static const char *const texts[] = {"id", "title", "regex"};
    static const char *const flags[] = {"fenced", "published", "chosen", "on_wire"};
    const struct yaml *anchors = yaml_get(format, "anchors");

    LIST_EACH(pair, format->pairs)
        if (!text_matches(pair->key->text,
                          "id title regex anchors example fenced published chosen on_wire"))
            return error_set(&c->err, -EINVAL, "line %zu: unknown key", pair->key->line);
    if (!anchors || anchors->items.count == 0)
        return error_set(&c->err, -EINVAL, "line %zu: no anchors", format->line);

    buffer_puts(&c->source, "{");
    for (size_t i = 0; i < LENGTH(texts); i++) {
        const struct yaml *value = yaml_get(format, texts[i]);

        if (!value || value->kind != YAML_TEXT || !regex_valid(value->text))
            return error_set(&c->err, -EINVAL, "line %zu: no valid %s", format->line, texts[i]);
        put_literal(&c->source, cursor_of(value->text));
    }
    for (size_t i = 0; i < LENGTH(flags); i++) {
        const struct yaml *value = yaml_get(format, flags[i]);

        buffer_printf(&c->source, "%d,", value && text_equals(value->text, "true"));
    }
    buffer_puts(&c->source, "},\n");

    LIST_EACH(anchor, anchors->items)
        add_anchor(c, (*anchor)->text, arena_printf(&c->arena, "&formats[%zu]", index));
    return 0;
}

static int put_names(struct compiler *c, const struct yaml *root, const char *key)
{
    const struct yaml *names = yaml_get(root, key);

    if (!names)
        return error_set(&c->err, -EINVAL, "no %s", key);
    buffer_printf(&c->source, "static const char *const %s[] = {", key);
    LIST_EACH(name, names->items) {
        put_literal(&c->source, cursor_of((*name)->text));
        add_anchor(c, (*name)->text, "NULL");
    }
    buffer_puts(&c->source, "NULL};\n");
    return 0;
}

static int put_catalogue(struct compiler *c, size_t format_count)
{
    hs_database_t *database = NULL;
    AUTO_FREE char *bytes = NULL;
    size_t size = 0;

    int r = anchors_compile(c->anchors.items, c->anchors.count, &database, &c->err);
    if (r < 0)
        return r;
    r = hs_serialize_database(database, &bytes, &size);
    hs_free_database(database);
    if (r != HS_SUCCESS)
        return error_set(&c->err, -EIO, "cannot serialize the database");

    buffer_printf(&c->source,
                  "static const struct anchor anchors[] = {\n%s};\n"
                  "const struct catalogue catalogue = {formats, %zu, anchors, %zu, variables, "
                  "endings,\n",
                  buffer_text(&c->anchor_rows), format_count, c->anchors.count);
    put_literal(&c->source, cursor_over(bytes, size));
    buffer_printf(&c->source, "%zu};\n", size);
    return 0;
}

static int compile(struct compiler *c, const char *input, const char *output)
{
    AUTO_BUFFER struct buffer text = {0};
    const struct yaml *root = NULL;

    int r = buffer_read_file(&text, input, LIMIT_METADATA);
    if (r < 0)
        return error_system(&c->err, r, "cannot read it");
    if ((r = yaml_parse(&c->arena, buffer_view(&text), &root, &c->err)) < 0)
        return r;

    const struct yaml *formats = yaml_get(root, "formats");
    if (!formats)
        return error_set(&c->err, -EINVAL, "no formats");
    buffer_puts(&c->source, "#include \"scanner/secrets/catalogue.h\"\n"
                            "static const struct secret_format formats[] = {\n");
    for (size_t i = 0; i < formats->items.count; i++)
        if ((r = put_format(c, formats->items.items[i], i)) < 0)
            return r;
    buffer_puts(&c->source, "};\n");
    if ((r = put_names(c, root, "variables")) < 0 || (r = put_names(c, root, "endings")) < 0 ||
        (r = put_catalogue(c, formats->items.count)) < 0)
        return r;

    AUTO_FD int fd = open(output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    r = fd < 0 ? -errno : buffer_write_fd(&c->source, fd);
    return r < 0 ? error_system(&c->err, r, "write %s", output) : 0;
}

int main(int argc, char **argv)
{
    struct compiler c = {0};

    if (argc != 3)
        error_fatal("usage: compile-catalogue FORMATS.yaml OUTPUT.c");

    int r = compile(&c, argv[1], argv[2]);
    if (r < 0)
        (void)fprintf(stderr, "%s: %s\n", argv[1], c.err.message);
    buffer_clear(&c.source);
    buffer_clear(&c.anchor_rows);
    arena_clear(&c.arena);
    return r < 0;
}
