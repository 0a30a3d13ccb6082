/* Collects the facts of an image, without running or extracting any of it. */
#pragma once

#include "scanner/files/content.h"
#include "scanner/image/choose.h"
#include "scanner/worker/pool.h"

/* How an audited image can be had again, to be run. */
struct kept_image {
    const char *name; /* in the engine that it came from, or NULL */
    int fd;           /* else a plain archive or a folder */
    struct wish wish;
};

/* Fails if there is no one image with a readable manifest and config. Whatever else goes wrong
 * becomes a gap. With `kept`, a stream is first copied to a nameless temporary file. */
MUST_USE int image_collect(const char *reference, struct platform platform, struct reading reading,
                           struct pool *pool, struct facts *facts, struct kept_image *kept,
                           struct error *err);
