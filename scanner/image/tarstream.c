#include "scanner/image/tarstream.h"

#include <poll.h>

static ssize_t read_some(const struct span *span, uint8_t *block, size_t size)
{
    if (span->size != SIZE_UNKNOWN)
        return pread(span->fd, block, LESSER(size, span->size), (off_t)span->offset);

    /* A FIFO reads as ended until its writer has opened it. */
    (void)poll(&(struct pollfd){.fd = span->fd, .events = POLLIN}, 1, -1);
    return read(span->fd, block, size);
}

static int fill_from_span(void *context, uint8_t *block, size_t size, size_t *filled,
                          struct error *err)
{
    struct span *span = context;

    while (*filled < size && span->size > 0) {
        ssize_t got = read_some(span, block + *filled, size - *filled);

        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return error_system(err, -errno, "it cannot be read");
        if (got == 0)
            return span->size == SIZE_UNKNOWN ? 0 : error_set(err, -EBADMSG, "it is truncated");
        if (got < 0)
            continue;
        *filled += (size_t)got;
        span->offset += (size_t)got;
        span->size -= span->size == SIZE_UNKNOWN ? 0 : (size_t)got;
    }
    return 0;
}

struct supply span_supply(struct span *span)
{
    return (struct supply){fill_from_span, span};
}

static la_ssize_t next_block(struct archive *archive, void *context, const void **data)
{
    struct tarstream *tar = context;
    struct cursor block;

    tar->supply_result = conveyor_next(tar->inflated ?: tar->stored, &block, &tar->supply_err);
    *data = block.at;
    return tar->supply_result < 0 ? ARCHIVE_FATAL : (la_ssize_t)block.left;
}

struct archive *tar_reader_new(void)
{
    struct archive *archive = memory_check(archive_read_new());

    archive_read_support_format_tar(archive);
    archive_read_support_format_empty(archive);
    return archive;
}

int tarstream_failure(struct tarstream *tar, struct error *err)
{
    const char *cause = archive_error_string(tar->archive) ?: "";

    if (tar->supply_result < 0) {
        *err = tar->supply_err;
        return tar->supply_result;
    }
    /* libarchive's own words can quote the input. */
    if (strcasestr(cause, "truncated"))
        return error_set(err, -EBADMSG, "it is truncated");
    if (strstr(cause, "Unrecognized"))
        return error_set(err, -EMEDIUMTYPE, "it is not a tar archive");
    return error_set(err, -EBADMSG, "a tar header in it is damaged");
}

int tarstream_open(struct tarstream *tar, struct supply supply, enum algorithm stored,
                   enum algorithm inflated, struct error *err)
{
    *tar =
        (struct tarstream){.stored = conveyor_start(supply, stored), .archive = tar_reader_new()};

    enum compression compression = compression_of(conveyor_peek(tar->stored));
    if (compression != COMPRESSION_NONE || stored != inflated) {
        tar->inflater = inflater_new(tar->stored, compression);
        tar->inflated = conveyor_start(inflater_supply(tar->inflater), inflated);
    }
    if (archive_read_open(tar->archive, tar, NULL, next_block, NULL) != ARCHIVE_OK)
        return tarstream_failure(tar, err);
    return 0;
}

int tarstream_next(struct tarstream *tar, struct archive_entry **entry, struct error *err)
{
    int r = archive_read_next_header(tar->archive, entry);

    if (r == ARCHIVE_EOF)
        return 0;
    /* A name that is not ASCII gets a warning, and is then given as the bytes that it is. */
    if (r == ARCHIVE_WARN && strstr(archive_error_string(tar->archive) ?: "", "convert"))
        r = ARCHIVE_OK;
    return r == ARCHIVE_OK && archive_entry_pathname(*entry) ? 1 : tarstream_failure(tar, err);
}

int tarstream_finish(struct tarstream *tar, struct arena *arena, const char **stored,
                     const char **inflated, struct error *err)
{
    int r = tar->inflated ? conveyor_finish(tar->inflated, arena, inflated, err) : 0;

    if (r == 0)
        r = conveyor_finish(tar->stored, arena, stored, err);
    if (!tar->inflated)
        *inflated = *stored;
    return r;
}

void tarstream_close(struct tarstream *tar)
{
    archive_read_free(MOVE(tar->archive, NULL));
    conveyor_free(&tar->inflated);
    inflater_free(&tar->inflater);
    conveyor_free(&tar->stored);
}
