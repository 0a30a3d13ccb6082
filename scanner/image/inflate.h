/* Decompresses a conveyor's bytes: gzip with ISA-L, and zstd. */
#pragma once

#include "scanner/image/conveyor.h"

enum compression {
    COMPRESSION_NONE,
    COMPRESSION_GZIP,
    COMPRESSION_ZSTD,
    COMPRESSION_XZ,    /* recognized, so that the error can name it */
    COMPRESSION_BZIP2, /* likewise */
};

/* Goes by the first bytes. Media types and file names are often wrong. */
enum compression compression_of(struct cursor head);
/* The same, of the bytes at that place in a file. */
enum compression compression_at(int fd, uint64_t offset);

struct inflater;

struct inflater *inflater_new(struct conveyor *input, enum compression compression);
void inflater_free(struct inflater **inflater);
/* Gives every gzip member or zstd frame in turn, as one stream. */
struct supply inflater_supply(struct inflater *inflater);
