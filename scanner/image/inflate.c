#include "scanner/image/inflate.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

struct inflater {
    struct conveyor *input;
    enum compression compression;
    struct cursor pending; /* what is left of the input's current block */
    bool in_frame;         /* within a gzip member or a zstd frame */
    bool in_header;
    ZSTD_DStream *zstd;
    struct isal_gzip_header header;
    struct inflate_state gzip;
};

/* Where a step writes. It adds what it wrote to `used`. */
struct output {
    uint8_t *data;
    size_t size;
    size_t used;
};

enum compression compression_of(struct cursor head)
{
    bool skippable_frame =
        (cursor_peek(head, 0) & 0xf0) == 0x50 && cursor_starts(cursor_slice(head, 1, 4), "*M\x18");

    if (cursor_starts(head, "\x1f\x8b\x08"))
        return COMPRESSION_GZIP;
    if (cursor_starts(head, "\x28\xb5\x2f\xfd") || skippable_frame)
        return COMPRESSION_ZSTD;
    if (cursor_starts(head, "\3757zXZ"))
        return COMPRESSION_XZ;
    if (cursor_starts(head, "BZh") && cursor_starts(cursor_slice(head, 4, 10), "1AY&SY"))
        return COMPRESSION_BZIP2;
    return COMPRESSION_NONE;
}

struct inflater *inflater_new(struct conveyor *input, enum compression compression)
{
    struct inflater *in = memory_check(calloc(1, sizeof(*in)));

    in->input = input;
    in->compression = compression;
    if (compression == COMPRESSION_ZSTD)
        in->zstd = memory_check(ZSTD_createDStream());
    return in;
}

void inflater_free(struct inflater **inflater)
{
    if (*inflater)
        ZSTD_freeDStream((*inflater)->zstd);
    free(MOVE(*inflater, NULL));
}

static int step_gzip(struct inflater *in, struct output *out, struct error *err)
{
    struct inflate_state *state = &in->gzip;
    int r = 0;

    if (!in->in_frame) {
        while (in->pending.left > 0 && in->pending.at[0] == 0) /* padding, as on a tape */
            cursor_advance(&in->pending, 1);
        if (in->pending.left == 0)
            return 0;
        isal_inflate_init(state);
        isal_gzip_header_init(&in->header);
        /* isal_inflate forgets a header that spans two blocks, so that is read apart. */
        state->crc_flag = ISAL_GZIP_NO_HDR_VER;
        in->in_frame = in->in_header = true;
    }

    state->next_in = (uint8_t *)in->pending.at;
    state->avail_in = (uint32_t)in->pending.left;
    state->next_out = out->data + out->used;
    state->avail_out = (uint32_t)(out->size - out->used);
    if (in->in_header) {
        r = isal_read_gzip_header(state, &in->header);
        in->in_header = r != ISAL_DECOMP_OK;
    } else {
        r = isal_inflate(state);
        in->in_frame = state->block_state != ISAL_BLOCK_FINISH;
    }
    cursor_advance(&in->pending, in->pending.left - state->avail_in);
    out->used = out->size - state->avail_out;

    if (r == ISAL_DECOMP_OK || r == ISAL_END_INPUT)
        return 0;
    return error_set(err, -EBADMSG,
                     r == ISAL_INCORRECT_CHECKSUM ? "its gzip checksum is wrong"
                                                  : "its gzip data is damaged");
}

static int step_zstd(struct inflater *in, struct output *out, struct error *err)
{
    ZSTD_inBuffer from = {in->pending.at, in->pending.left, 0};
    ZSTD_outBuffer to = {out->data, out->size, out->used};
    size_t r = ZSTD_decompressStream(in->zstd, &to, &from);

    if (ZSTD_isError(r))
        return error_set(err, -EBADMSG, "its zstd data cannot be read (%s)", ZSTD_getErrorName(r));
    cursor_advance(&in->pending, from.pos);
    out->used = to.pos;
    in->in_frame = r != 0;
    return 0;
}

static int step(struct inflater *in, struct output *out, struct error *err)
{
    size_t len = LESSER(in->pending.left, out->size - out->used);

    switch (in->compression) {
    case COMPRESSION_GZIP:
        return step_gzip(in, out, err);
    case COMPRESSION_ZSTD:
        return step_zstd(in, out, err);
    case COMPRESSION_NONE:
        memcpy(out->data + out->used, in->pending.at, len);
        cursor_advance(&in->pending, len);
        out->used += len;
        return 0;
    default:
        return error_set(err, -ENOTSUP, "it is compressed with %s, and only gzip and zstd are read",
                         in->compression == COMPRESSION_XZ ? "xz" : "bzip2");
    }
}

static int fill(void *context, uint8_t *block, size_t size, size_t *filled, struct error *err)
{
    struct inflater *in = context;
    struct output out = {.size = size};
    int r = 0;

    out.data = block;
    while (r == 0 && out.used < size) {
        if (in->pending.left == 0 && (r = conveyor_next(in->input, &in->pending, err)) < 0)
            break;

        bool dry = in->pending.left == 0;
        size_t before = out.used;
        if (dry && !in->in_frame)
            break;
        r = step(in, &out, err); /* even when dry: the decoder may be holding output back */
        if (r == 0 && dry && in->in_frame && out.used == before)
            r = error_set(err, -EBADMSG, "it is truncated");
    }
    *filled = out.used;
    return r;
}

struct supply inflater_supply(struct inflater *inflater)
{
    return (struct supply){fill, inflater};
}

enum compression compression_at(int fd, uint64_t offset)
{
    uint8_t head[512];
    ssize_t got = pread(fd, head, sizeof(head), (off_t)offset);

    return compression_of(cursor_over(head, got > 0 ? (size_t)got : 0));
}
