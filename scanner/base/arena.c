#include "scanner/base/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "scanner/base/error.h"
#include "scanner/base/limits.h"

#define CHUNK_FIRST (KIB / 2)
#define CHUNK_MOST  (256 * KIB)
#define ALIGNMENT   8

/* AddressSanitizer is told which bytes of a chunk are in use, and each allocation is followed by
 * some that are not. So it sees an overrun as it would after malloc. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define RED_ZONE 32
#else
#define RED_ZONE                                0
#define ASAN_POISON_MEMORY_REGION(start, len)   (void)0
#define ASAN_UNPOISON_MEMORY_REGION(start, len) (void)0
#endif

struct chunk {
    struct chunk *next;
    size_t size;
    size_t used;
    uint8_t data[];
};

void *memory_check(void *pointer)
{
    if (!pointer)
        error_fatal("out of memory");
    return pointer;
}

static struct chunk *chunk_add(struct arena *arena, size_t need)
{
    struct chunk **place = &arena->chunks;
    size_t size = *place ? (*place)->size * 2 : CHUNK_FIRST;

    size = LESSER(size, CHUNK_MOST);
    if (need > size) {
        size = need;
        if (*place) /* an oversized chunk goes second, so that the current one is still filled */
            place = &(*place)->next;
    }

    /* calloc does not touch fresh pages, so the unused half of a long list takes no memory. But
     * only malloc has a fast path for small sizes, and most arenas have one small chunk. */
    size_t total = sizeof(struct chunk) + size;
    struct chunk *chunk = memory_check(size == CHUNK_FIRST ? malloc(total) : calloc(1, total));
    *chunk = (struct chunk){.next = *place, .size = size};
    if (size == CHUNK_FIRST)
        memset(chunk->data, 0, size);
    ASAN_POISON_MEMORY_REGION(chunk->data, size);
    *place = chunk;
    return chunk;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    struct chunk *chunk = arena->chunks;

    if (size > SIZE_MAX / 4)
        error_fatal("out of memory");

    size_t aligned = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!chunk || aligned + RED_ZONE > chunk->size - chunk->used)
        chunk = chunk_add(arena, aligned + RED_ZONE);

    void *result = chunk->data + chunk->used;
    ASAN_UNPOISON_MEMORY_REGION(result, size);
    arena->size += aligned;
    chunk->used += aligned + RED_ZONE;
    return result;
}

void *arena_copy(struct arena *arena, const void *data, size_t len)
{
    void *copy = arena_alloc(arena, len + 1);

    return len > 0 ? memcpy(copy, data, len) : copy;
}

char *arena_string(struct arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text));
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
    AUTO_FREE char *text = NULL;

    if (vasprintf(&text, format, args) < 0)
        error_fatal("out of memory");
    return arena_string(arena, text);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void *arena_grow(struct arena *arena, void *items, size_t *capacity, size_t item_size)
{
    size_t old = *capacity;

    *capacity = old > 0 ? old * 2 : 4;
    void *grown = arena_alloc(arena, *capacity * item_size);
    return old > 0 ? memcpy(grown, items, old * item_size) : grown;
}

void arena_clear(struct arena *arena)
{
    while (arena->chunks)
        free(MOVE(arena->chunks, arena->chunks->next));
    arena->size = 0;
}

void arena_wipe(struct arena *arena)
{
    for (struct chunk *chunk = arena->chunks; chunk; chunk = chunk->next) {
        ASAN_UNPOISON_MEMORY_REGION(chunk->data, chunk->used);
        explicit_bzero(chunk->data, chunk->used);
    }
    arena_clear(arena);
}
