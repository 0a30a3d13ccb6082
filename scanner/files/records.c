/* Package records: which paths a package installed, and with what content. */
#include "scanner/base/buffer.h"
#include "scanner/base/json.h"
#include "scanner/base/text.h"
#include "scanner/files/tables.h"

static void add_claim(struct arena *arena, struct file_fact *fact, struct cursor path,
                      const uint8_t *digest, size_t size)
{
    if (path.left > 0)
        LIST_PUSH(arena, fact->details.claims,
                  (struct claim){cursor_string(arena, path),
                                 digest ? arena_copy(arena, digest, size) : NULL});
}

/* dpkg's paths are taken from the root of its database, which may be a chroot. */
static void add_dpkg_claim(struct arena *arena, struct file_fact *fact, struct cursor path,
                           struct cursor hex)
{
    uint8_t md5[MD5_SIZE];

    cursor_skip_any(&path, "/");
    add_claim(arena, fact, path, hex_decode(hex, md5, sizeof(md5)) ? md5 : NULL, sizeof(md5));
    fact->file.traits |= TRAIT_DPKG_RECORD;
}

void dpkg_list_read(struct arena *arena, struct cursor text, struct file_fact *fact)
{
    for (struct cursor line; cursor_line(&text, &line);)
        add_dpkg_claim(arena, fact, line, cursor_of(""));
}

void dpkg_md5sums_read(struct arena *arena, struct cursor text, struct file_fact *fact)
{
    for (struct cursor line; cursor_line(&text, &line);) {
        struct cursor hex = cursor_word(&line);

        cursor_skip_any(&line, " *");
        add_dpkg_claim(arena, fact, line, hex);
    }
}

/* The digests of configuration files are here, and not in .md5sums. */
void dpkg_status_read(struct arena *arena, struct cursor text, struct file_fact *fact)
{
    bool in_conffiles = false;

    for (struct cursor line; cursor_line(&text, &line);) {
        if (!cursor_starts(line, " ")) {
            in_conffiles = cursor_starts(line, "Conffiles:");
        } else if (in_conffiles) {
            struct cursor path = cursor_word(&line);

            add_dpkg_claim(arena, fact, path, cursor_word(&line));
        }
    }
}

/* The first field of a CSV row, which is quoted if it holds a comma or a quote. */
static void take_csv_field(struct cursor *line, struct buffer *out)
{
    bool quoted = cursor_skip(line, "\"");

    buffer_truncate(out, 0);
    for (;;) {
        struct cursor part = cursor_until(line, quoted ? '"' : ',');

        buffer_append(out, part.at, part.left);
        if (!quoted || !cursor_skip(line, "\""))
            break;
        buffer_puts(out, "\"");
    }
    if (quoted)
        cursor_skip(line, ",");
}

void python_record_read(struct arena *arena, struct cursor text, struct file_fact *fact)
{
    AUTO_BUFFER struct buffer path = {0};

    fact->file.traits |= TRAIT_PYTHON_RECORD;
    text = cursor_without_bom(text);
    for (struct cursor line; cursor_line(&text, &line);) {
        uint8_t sha256[SHA256_SIZE];

        take_csv_field(&line, &path);
        struct cursor hash = cursor_until(&line, ',');
        /* The standard is base64, but some build tools write hex. */
        bool hashed =
            cursor_skip(&hash, "sha256=") && (base64url_decode(hash, sha256, sizeof(sha256)) ||
                                              hex_decode(hash, sha256, sizeof(sha256)));
        add_claim(arena, fact, buffer_view(&path), hashed ? sha256 : NULL, sizeof(sha256));
    }
}

void direct_url_read(struct arena *arena, struct cursor text, struct file_fact *fact)
{
    AUTO_JSON cJSON *json = json_parse(text);
    const char *url = json_text(json, "url");

    /* One that cannot be read does not show that the package is public. */
    if (!url || !text_starts(url, "http") || json_get(json, "vcs_info") ||
        json_get(json, "dir_info"))
        fact->file.traits |= TRAIT_LOCAL_INSTALL;
}
