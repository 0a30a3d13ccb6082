/* Collects the facts of an image, without running or extracting any of it. */
#pragma once

#include "scanner/files/content.h"
#include "scanner/image/platform.h"
#include "scanner/worker/pool.h"

/* Fails if there is no one image with a readable manifest and config. Whatever else goes wrong
 * becomes a gap. */
MUST_USE int image_collect(const char *reference, struct platform platform, struct reading reading,
                           struct pool *pool, struct facts *facts, struct error *err);
