/* A record's claims as the tree keeps them. Records name nearly every file, some twice, so each
 * path is stored as what it adds to the start of the one before. */
#pragma once

#include "scanner/base/buffer.h"
#include "scanner/model/file.h"

struct cursor claims_pack(struct arena *arena, const claim_list *claims);

struct claim_reader {
    struct cursor rest;
    struct buffer path;
};

struct claim_reader claims_open(const struct file *record);
/* False at the end. The claim's path lasts until the next call, and its digest with the tree. */
MUST_USE bool claims_next(struct claim_reader *reader, struct claim *out);
void claims_close(struct claim_reader *reader);

#define AUTO_CLAIMS AUTO(claims_close)
