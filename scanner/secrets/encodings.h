/* Finds text that is stored in another form, and gives it plain. */
#pragma once

#include "scanner/base/buffer.h"

struct encoded {
    size_t start; /* in the bytes that were searched */
    size_t end;
    size_t signs[2];    /* for the search of base64 */
    struct buffer text; /* the caller clears it */
};

/* Each finds the next stretch after `found->end`. False if there is none. */

/* ASCII in UTF-16 of either order, at any alignment. */
bool encoded_next_wide(struct cursor bytes, struct encoded *found);
/* A value in base64, if it decodes to text. */
bool encoded_next_base64(struct cursor bytes, struct encoded *found);
