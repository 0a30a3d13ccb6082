/* Turns one file at a time into a fact, as its bytes stream past, and sends it to the parent.
 * Layers and root filesystems both come through here. */
#pragma once

#include "scanner/files/tables.h"
#include "scanner/secrets/search.h"
#include "scanner/worker/channel.h"

/* What every reader of a target needs. */
struct reading {
    struct matcher *matcher;
    bool wants_secrets; /* if not, the matcher only redacts names */
};

struct content {
    struct reading reading;
    struct channel *channel;

    /* Of the file at hand. */
    struct arena arena;
    struct file_fact fact;
    uint64_t position;
    bool started;
    bool holding;   /* it is gathered in `held`, and looked at whole */
    bool shortened; /* some bytes were not fed, so a digest would be wrong */
    table_reader *table;
    struct tally tally;

    struct buffer held;
    struct search search;
    struct hasher md5;
    struct hasher sha256;
    bool streams_md5;
    bool streams_sha256;
};

/* `fact` has the path, the links, the size, the mode and the owner, as the target gives them.
 * Then come any attributes, a regular file's bytes and holes in order, and content_end. */
void content_begin(struct content *content, const struct file_fact *fact);
void content_xattr(struct content *content, const char *name, struct cursor value);
void content_feed(struct content *content, struct cursor piece);
void content_hole(struct content *content, uint64_t len);
void content_end(struct content *content);
void content_clear(struct content *content);
