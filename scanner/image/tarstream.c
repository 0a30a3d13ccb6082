#include "scanner/image/tarstream.h"

static int next_block(void *context, struct cursor *block, struct error *err)
{
    return conveyor_next(context, block, err);
}

void tarstream_open(struct tarstream *stream, struct supply supply, enum algorithm stored,
                    enum algorithm inflated, size_t cpus)
{
    size_t threads = cpus < 2 ? 0 : cpus == 2 ? 1 : 2;

    *stream = (struct tarstream){.stored = conveyor_start(supply, stored, threads)};

    enum compression compression = compression_of(conveyor_peek(stream->stored));
    if (compression != COMPRESSION_NONE || (inflated && stored != inflated)) {
        stream->inflater = inflater_new(stream->stored, compression);
        stream->inflated = conveyor_start(inflater_supply(stream->inflater), inflated, threads);
    }
    stream->tar.input =
        (struct tar_input){.next = next_block, .context = stream->inflated ?: stream->stored};
}

int tarstream_finish(struct tarstream *stream, struct arena *arena, const char **stored,
                     const char **inflated, struct error *err)
{
    int r = stream->inflated ? conveyor_finish(stream->inflated, arena, inflated, err) : 0;

    if (r == 0)
        r = conveyor_finish(stream->stored, arena, stored, err);
    if (!stream->inflated)
        *inflated = *stored;
    return r;
}

void tarstream_close(struct tarstream *stream)
{
    tar_clear(&stream->tar);
    conveyor_free(&stream->inflated);
    inflater_free(&stream->inflater);
    conveyor_free(&stream->stored);
}
