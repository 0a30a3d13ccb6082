#include "scanner/base/map.h"

#include <sys/random.h>

#include "scanner/base/error.h"

struct map_slot {
    const uint8_t *key;
    const void *value;
    uint32_t len;
    uint32_t hash;
};

void random_fill(void *out, size_t len)
{
    if (getentropy(out, len) < 0)
        error_fatal("the kernel gave no random bytes");
}

static uint64_t multiply_and_fold(uint64_t a, uint64_t b)
{
    unsigned __int128 product = (unsigned __int128)a * b;

    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint64_t load(const uint8_t *bytes, size_t len)
{
    uint64_t word = 0;

    memcpy(&word, bytes, len);
    return word;
}

/* Covers up to 16 bytes with two loads of a fixed size, which overlap if they must. */
static uint64_t mix(const uint64_t seed[2], uint64_t hash, const uint8_t *bytes, size_t len)
{
    uint64_t first = (uint64_t)bytes[0] << 8 | bytes[len / 2];
    uint64_t last = bytes[len - 1];

    if (len >= 8) {
        first = load(bytes, 8);
        last = load(&bytes[len - 8], 8);
    } else if (len >= 4) {
        first = load(bytes, 4);
        last = load(&bytes[len - 4], 4);
    }
    return multiply_and_fold(first ^ seed[1], last ^ hash);
}

uint32_t map_hash(const uint64_t seed[2], const void *scope, struct cursor key)
{
    uint64_t hash = multiply_and_fold((uintptr_t)scope ^ seed[0], (seed[1] | 1) + 2 * key.left);

    for (; key.left > 0; cursor_advance(&key, 16))
        hash = mix(seed, hash, key.at, LESSER(key.left, 16));
    return (uint32_t)multiply_and_fold(hash, seed[1] | 1);
}

static struct map_slot *slot_for(const struct map *map, struct cursor key, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct map_slot *slot = &map->slots[i & (map->capacity - 1)];

        if (!slot->value || (slot->hash == hash && slot->len == key.left &&
                             (key.left == 0 || memcmp(slot->key, key.at, key.left) == 0)))
            return slot;
    }
}

static void grow(struct map *map)
{
    struct map_slot *old = map->slots;
    size_t old_capacity = map->capacity;

    if (!old)
        random_fill(map->seed, sizeof(map->seed));
    map->capacity = old ? old_capacity * 2 : 16;
    map->slots = map->arena ? arena_alloc(map->arena, map->capacity * sizeof(*old))
                            : memory_check(calloc(map->capacity, sizeof(*old)));
    for (size_t i = 0; old && i < old_capacity; i++)
        if (old[i].value)
            *slot_for(map, cursor_over(old[i].key, old[i].len), old[i].hash) = old[i];
    if (!map->arena)
        free(old);
}

void *map_get(const struct map *map, struct cursor key)
{
    return map->count > 0 ? (void *)slot_for(map, key, map_hash(map->seed, NULL, key))->value
                          : NULL;
}

void map_put(struct map *map, struct cursor key, const void *value)
{
    if (map->count * 4 >= map->capacity * 3)
        grow(map);

    uint32_t hash = map_hash(map->seed, NULL, key);
    struct map_slot *slot = slot_for(map, key, hash);

    if (!slot->value)
        map->count++;
    *slot = (struct map_slot){key.at, value, (uint32_t)key.left, hash};
}

void map_keep(struct map *map, struct cursor key, const void *value)
{
    if (map_get(map, key) != value)
        map_put(map, cursor_over(cursor_string(map->arena, key), key.left), value);
}

void map_clear(struct map *map)
{
    if (!map->arena)
        free(map->slots);
    *map = (struct map){.arena = map->arena};
}
