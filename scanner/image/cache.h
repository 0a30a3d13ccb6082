/* A folder of layers' facts, as their workers sent them. docs/cache.md has the format.
 *
 * Only the parent touches it. An entry appears by a rename and is never changed, so runs need no
 * lock. */
#pragma once

#include "scanner/base/buffer.h"
#include "scanner/base/digest.h"
#include "scanner/base/error.h"

struct cache {
    int fd;
    uint64_t size_most;
    uint8_t shape[SHA256_SIZE]; /* a digest of all that shapes a layer's facts, but the layer */
    struct error trouble;       /* why an entry could not be written, if so */
};

/* Makes the folder, if need be. */
MUST_USE int cache_open(struct cache *cache, const char *path, struct error *err);
void cache_close(struct cache *cache);

/* `layer` names it by its digests. False if there is no sound entry. */
MUST_USE bool cache_load(const struct cache *cache, const char *layer, struct buffer *messages);
/* A guessable secret is stored with a blank id, and without its length. */
void cache_store(struct cache *cache, const char *layer, struct cursor messages);
void cache_remove(const struct cache *cache, const char *layer);
/* Removes the entries that were used longest ago, until the rest fit. */
void cache_trim(const struct cache *cache);
