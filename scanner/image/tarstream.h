/* A tar, plain or compressed, read once from start to end:
 *
 *     read ---> inflate ---> the caller, through libarchive
 *       |          |
 *     digest     digest
 *
 * Each of these is a thread. */
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "scanner/image/inflate.h"

struct tarstream {
    struct conveyor *stored;
    struct inflater *inflater;
    struct conveyor *inflated; /* NULL if `stored` is the tar itself */
    struct archive *archive;
    int supply_result;
    struct error supply_err;
};

/* A range of a file. With SIZE_UNKNOWN, all that a pipe or a file gives from where it is. */
struct span {
    int fd;
    uint64_t offset;
    uint64_t size;
};

#define SIZE_UNKNOWN UINT64_MAX

struct supply span_supply(struct span *span);

/* The algorithms are for the bytes as stored, and for the tar within. Close it on failure too. */
MUST_USE int tarstream_open(struct tarstream *tar, struct supply supply, enum algorithm stored,
                            enum algorithm inflated, struct error *err);
/* Reads to the very end, past the tar's own end marker, and gives the digests asked for. */
MUST_USE int tarstream_finish(struct tarstream *tar, struct arena *arena, const char **stored,
                              const char **inflated, struct error *err);
void tarstream_close(struct tarstream *tar);

/* A reader that knows tar alone, and so never runs an outside program. */
struct archive *tar_reader_new(void);
/* 1 with the next entry, or 0 at the end. */
MUST_USE int tarstream_next(struct tarstream *tar, struct archive_entry **entry, struct error *err);
/* Says why libarchive failed. */
int tarstream_failure(struct tarstream *tar, struct error *err);
