#include "scanner/image/layer.h"

#include "scanner/archive/packed_format.h"
#include "scanner/content/file_pool.h"
#include "scanner/image/layer_reread.h"
#include "scanner/image/leftovers.h"
#include "scanner/image/tar_stream.h"

#define EMPTY_TAR_MOST (20 * (size_t)TAR_BLOCK) /* tar pads an archive to a record of this size */

struct reader {
    struct tar_stream stream;
    struct file_reader file;
    struct leftovers leftovers;
    struct layer_reread *reread; /* or NULL */
    struct file_pool *file_pool; /* or NULL */
};

void layer_end_codec(struct wire *wire, struct layer_end *end)
{
    wire_optional(wire, &end->stored);
    wire_optional(wire, &end->inflated);
    wire_optional(wire, &end->damage);
    WIRE_FIELD(wire, end->is_no_tar, 1);
}

/* A type that is not known is a regular file, as POSIX says. */
static uint32_t file_type(uint8_t type)
{
    static const uint32_t types[UINT8_MAX + 1] = {[TAR_SYMLINK] = S_IFLNK,
                                                  [TAR_CHARACTER_DEVICE] = S_IFCHR,
                                                  [TAR_BLOCK_DEVICE] = S_IFBLK,
                                                  [TAR_FOLDER] = S_IFDIR,
                                                  [TAR_FIFO] = S_IFIFO};

    return types[type] ?: S_IFREG;
}

/* Handing a file to another thread costs a copy. That pays off if the file must be decompressed, or
 * if this thread is holding up the stream. */
static bool should_use_pool(struct reader *reader)
{
    const struct tar_stream *stream = &reader->stream;
    bool is_compressed = compression_of(stream->tar.input.pending) != COMPRESSION_NONE;

    if (stream->tar.entry.sparse)
        return false;
    if (is_compressed)
        file_pool_make_room(reader->file_pool, &reader->file);
    return file_pool_accepts(reader->file_pool, &reader->file) &&
           (is_compressed || block_queue_is_ahead(stream->inflated ?: stream->stored));
}

int layer_begin_entry(struct file_reader *reader, const struct tar_entry *entry, struct error *err)
{
    struct file_fact fact = {
        .path = entry->path,
        .hard_link = entry->type == TAR_HARD_LINK ? entry->link : NULL,
        .size = entry->size,
        .file = {.mode = file_type(entry->type) | (entry->mode & ALLPERMS),
                 .uid = (uint32_t)entry->uid,
                 .gid = (uint32_t)entry->gid,
                 .link = entry->type == TAR_SYMLINK ? entry->link : NULL},
    };

    if (strlen(entry->path) > LIMIT_PATH || strlen(entry->link) > LIMIT_PATH)
        return error_set(err, -ENAMETOOLONG, "a path in it is over %d bytes", LIMIT_PATH);
    file_reader_begin(reader, &fact);
    LIST_EACH(xattr, entry->xattrs)
        file_reader_xattr(reader, xattr->name, xattr->value);
    return 0;
}

static int read_entry(struct reader *reader, struct error *err)
{
    struct file_reader *file_reader = &reader->file;
    struct tar *tar = &reader->stream.tar;
    const struct tar_entry *entry = &tar->entry;

    file_pool_send_ready(reader->file_pool, file_reader);
    file_reader->reread = (struct reread){0};
    if (reader->reread && entry->size > WHOLE_FILE && !entry->sparse) {
        layer_reread_remember(reader->reread, tar->input.position);
        file_reader->reread = (struct reread){layer_reread_start, reader->reread};
    }

    int r = layer_begin_entry(file_reader, entry, err);
    if (r < 0)
        return r;
    if (S_ISREG(file_reader->fact.file.mode) && !file_reader->fact.hard_link) {
        if (should_use_pool(reader))
            return file_pool_submit(reader->file_pool, file_reader, tar_source(tar), err);
        r = file_reader_read(file_reader, tar_source(tar), err);
    }
    file_reader_end(file_reader);
    return r;
}

static void reader_clear(struct reader *reader)
{
    file_pool_free(&reader->file_pool);
    layer_reread_free(&reader->reread);
    tar_stream_close(&reader->stream);
    leftovers_clear(&reader->leftovers);
    file_reader_clear(&reader->file);
}

bool layer_only_looks_empty(const struct byte_reader *input, bool has_more)
{
    return has_more || input->position > EMPTY_TAR_MOST || input->position % TAR_BLOCK != 0;
}

/* Reads the entries, and what follows them. Fails with -EMEDIUMTYPE if the layer is no tar. */
static int read_tar(struct reader *reader, struct error *err)
{
    struct tar *tar = &reader->stream.tar;
    const struct packed_format *format = packed_format_of("", byte_reader_peek(&tar->input, 1));
    const char *other = format && format->unpack != unpack_tar ? format->name : NULL;
    bool has_entries = false;
    int r = 0;

    leftovers_watch(&reader->leftovers, tar, reader->file.scan);
    while (r == 0 && (r = tar_next(tar, err)) > 0) {
        has_entries = true;
        r = read_entry(reader, err);
    }
    file_pool_finish(reader->file_pool, &reader->file);
    reader->file.reread = (struct reread){0};

    bool has_more = r == 0 && unpack_skip_padding(&tar->input);
    bool only_looks_empty = r == 0 && !has_entries && layer_only_looks_empty(&tar->input, has_more);

    leftovers_send(&reader->leftovers, &reader->file);
    if (r == -EMEDIUMTYPE || only_looks_empty)
        return error_set(err, -EMEDIUMTYPE, "it is not a tar archive%s%s", other ? " but " : "",
                         other ?: "");
    if (has_more)
        leftovers_read_tail(&tar->input, &reader->file);
    return r < 0 ? r : byte_reader_result(&tar->input, err);
}

void layer_read(struct byte_source source, enum algorithm stored, enum algorithm inflated,
                struct scan_settings scan, struct channel *channel)
{
    AUTO(reader_clear)
    struct reader reader = {.file = {.scan = scan, .channel = channel},
                            .file_pool = file_pool_new(scan, channel)};
    AUTO_ARENA struct arena arena = {0};
    struct file_range blob = file_range_of(source);
    struct layer_end end = {0};
    struct error err = {0};

    tar_stream_open(&reader.stream, source, stored, inflated, scan.cpus);
    reader.reread = layer_reread_new(blob, reader.stream.inflater);

    int r = read_tar(&reader, &err);
    /* The digests of a layer that is no tar tell whether it was damaged, or was made so. */
    if (r == -EMEDIUMTYPE)
        end.is_no_tar = tar_stream_finish(&reader.stream, &arena, &end.stored, &end.inflated,
                                          &(struct error){0}) == 0;
    else if (r == 0)
        r = tar_stream_finish(&reader.stream, &arena, &end.stored, &end.inflated, &err);

    end.damage = r < 0 ? err.message : NULL;
    layer_end_codec(channel_begin(channel, MESSAGE_LAYER_END), &end);
    channel_end(channel);
}

void layer_digest_only(struct byte_source source, enum algorithm stored, struct channel *channel)
{
    AUTO(block_queue_free)
    struct block_queue *queue = block_queue_start(source, BLOCKS_QUEUED, stored, 0);
    AUTO_ARENA struct arena arena = {0};
    struct layer_end end = {0};
    struct error err;

    if (block_queue_finish(queue, &arena, &end.stored, &err) < 0)
        end.damage = err.message;
    channel_begin(channel, MESSAGE_CACHED);
    channel_end(channel);
    layer_end_codec(channel_begin(channel, MESSAGE_LAYER_END), &end);
    channel_end(channel);
}
