/* A hash table from bytes to a pointer. Its hash has a random seed, so that a target cannot
 * choose names that collide. */
#pragma once

#include "scanner/base/cursor.h"

struct map {
    struct map_slot *slots;
    size_t count;
    size_t capacity;
    uint64_t seed[2];
    struct arena *arena; /* or NULL. A map that has one lives in it, and needs no clearing */
};

void *map_get(const struct map *map, struct cursor key);
/* Adds or replaces. The key is not copied, and must outlive the map. `value` is not NULL. */
void map_put(struct map *map, struct cursor key, const void *value);
/* The same with a copy of the key, for a map that has an arena. */
void map_keep(struct map *map, struct cursor key, const void *value);
void map_clear(struct map *map);

#define AUTO_MAP AUTO(map_clear)

/* The hash of `key` within `scope`, for a table of another shape. */
uint32_t map_hash(const uint64_t seed[2], const void *scope, struct cursor key);

/* Fills `out` with up to 256 unpredictable bytes. */
void random_fill(void *out, size_t len);
