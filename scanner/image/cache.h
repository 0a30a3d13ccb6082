/* A folder of layers' facts, as their workers sent them. docs/cache.md has the format.
 *
 * Only the parent reads or writes it. An entry appears by a rename and is never changed, so runs
 * need no lock. */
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

/* How an entry is found, and what its key is made of. Both are texts, and the second has a digest
 * of the layer. The first is a mere hint for a layer that is streamed. */
struct cache_ref {
    const char *name;
    const char *secret;
};

/* The hint for a member of a stream. */
const char *cache_hint(struct arena *arena, const char *member, uint64_t size);
/* True if there is an entry, sound or not. It opens nothing, so a worker can ask. */
bool cache_has(const struct cache *cache, const char *name);
/* False if there is no sound entry. */
MUST_USE bool cache_load(const struct cache *cache, struct cache_ref ref, struct buffer *messages);
/* A guessable secret is stored with a blank id, and without its length. */
void cache_store(struct cache *cache, struct cache_ref ref, struct cursor messages);
void cache_remove(const struct cache *cache, const char *name);
/* Removes the entries that were used longest ago, until the rest fit. */
void cache_trim(const struct cache *cache);
