#include "scanner/image/layer.h"

#include "scanner/base/limits.h"
#include "scanner/image/tarstream.h"

void layer_end_codec(struct wire *wire, struct layer_end *end)
{
    wire_optional(wire, &end->stored);
    wire_optional(wire, &end->inflated);
    wire_optional(wire, &end->damage);
}

static int read_bytes(struct tarstream *tar, struct content *content, struct error *err)
{
    for (;;) {
        const void *data = NULL;
        size_t len = 0;
        la_int64_t offset = 0;
        int r = archive_read_data_block(tar->archive, &data, &len, &offset);

        if (r == ARCHIVE_EOF) { /* a sparse file may end in a hole */
            content_hole(content, UINT64_MAX);
            return 0;
        }
        if (r != ARCHIVE_OK)
            return tarstream_failure(tar, err);
        if (offset < (la_int64_t)content->position || (uint64_t)offset + len > content->fact.size)
            return error_set(err, -EBADMSG, "a sparse file in it has a damaged map");
        content_hole(content, (uint64_t)offset - content->position);
        content_feed(content, cursor_over(data, len));
    }
}

static int describe(struct archive_entry *entry, struct file_fact *fact, struct error *err)
{
    *fact = (struct file_fact){
        .path = archive_entry_pathname(entry),
        .hard_link = archive_entry_hardlink(entry),
        .size = (uint64_t)archive_entry_size(entry),
        .file = {.mode = archive_entry_mode(entry),
                 .uid = (uint32_t)archive_entry_uid(entry),
                 .gid = (uint32_t)archive_entry_gid(entry),
                 .link = archive_entry_symlink(entry)},
    };
    if (fact->hard_link)
        fact->file.mode = S_IFREG | archive_entry_perm(entry);

    if (strlen(fact->path) > LIMIT_PATH || strlen(fact->file.link ?: "") > LIMIT_PATH)
        return error_set(err, -ENAMETOOLONG, "a path in it is over %d bytes", LIMIT_PATH);
    /* Runtimes read these bytes as further entries, and libarchive would step over them. */
    if (fact->size > 0 && (fact->hard_link || !S_ISREG(fact->file.mode)))
        return error_set(err, -EBADMSG, "a link or folder in it claims to have content");
    return 0;
}

static int read_entry(struct tarstream *tar, struct archive_entry *entry, struct content *content,
                      struct error *err)
{
    struct file_fact fact;
    const char *name = NULL;
    const void *value = NULL;
    size_t len = 0;

    int r = describe(entry, &fact, err);
    if (r < 0)
        return r;

    content_begin(content, &fact);
    archive_entry_xattr_reset(entry);
    while (archive_entry_xattr_next(entry, &name, &value, &len) == ARCHIVE_OK)
        content_xattr(content, name, cursor_over(value, len));
    if (fact.size > 0)
        r = read_bytes(tar, content, err);
    content_end(content);
    return r;
}

void layer_read(struct supply supply, enum algorithm stored, enum algorithm inflated,
                struct reading reading, struct channel *channel)
{
    AUTO(content_clear) struct content content = {.reading = reading, .channel = channel};
    AUTO(tarstream_close) struct tarstream tar = {0};
    AUTO_ARENA struct arena arena = {0};
    struct archive_entry *entry = NULL;
    struct layer_end end = {0};
    struct error err = {0};

    int r = tarstream_open(&tar, supply, stored, inflated, &err);
    while (r == 0 && (r = tarstream_next(&tar, &entry, &err)) > 0)
        r = read_entry(&tar, entry, &content, &err);
    if (r == 0)
        r = tarstream_finish(&tar, &arena, &end.stored, &end.inflated, &err);

    end.damage = r < 0 ? err.message : NULL;
    layer_end_codec(channel_begin(channel, MESSAGE_LAYER_END), &end);
    channel_end(channel);
}
