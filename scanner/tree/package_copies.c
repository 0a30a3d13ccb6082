/* Matches files with no package against packaged files, by their digests. */
#include "scanner/base/text.h"
#include "scanner/model/claims.h"
#include "scanner/tree/ownership.h"

static bool has_content(const struct entry *entry)
{
    return entry->file->digests && entry->file->digests->size > 0;
}

static struct cursor content_key(struct arena *arena, const struct entry *entry)
{
    const uint8_t *digest =
        file_digest(entry->file, ALGORITHM_SHA256) ?: file_digest(entry->file, ALGORITHM_MD5);

    return cursor_of(arena_printf(arena, "%s/%s", digest ? hex_encode(arena, digest, MD5_SIZE) : "",
                                  entry->node->name));
}

static bool is_unowned(const struct entry *entry)
{
    return entry->package->origin == ORIGIN_NONE && has_content(entry);
}

void package_copies_assign(notable_list notable)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_MAP struct map names = {0};
    AUTO_MAP struct map originals = {0};

    NOTABLE_EACH(entry, notable)
        if (is_unowned(entry) && entry->integrity != INTEGRITY_CHANGED &&
            !file_is_privileged(entry->file))
            map_put(&names, cursor_of(entry->node->name), entry);
    NOTABLE_EACH(entry, notable)
        if (entry->integrity == INTEGRITY_INTACT && has_content(entry) && !entry->package->local &&
            entry->package->origin != ORIGIN_TOOLING &&
            map_get(&names, cursor_of(entry->node->name)))
            map_put(&originals, content_key(&arena, entry), entry);

    NOTABLE_EACH(entry, notable) {
        if (originals.count == 0 || !is_unowned(entry) || file_is_privileged(entry->file))
            continue;

        AUTO_ARENA struct arena scratch = {0};
        const struct entry *original = map_get(&originals, content_key(&scratch, entry));
        if (original) {
            entry->package = original->package;
            entry->integrity = INTEGRITY_INTACT;
        }
    }
}

/* The original of a privileged copy is not privileged, so its digests were not computed. They come
 * from the package records instead. */
void package_copies_find_privileged(struct tree *tree, notable_list notable)
{
    AUTO_MAP struct map paths = {0}; /* by digest */

    NOTABLE_EACH(entry, notable)
        for (enum algorithm kind = ALGORITHM_MD5; kind <= ALGORITHM_SHA256; kind++)
            if (is_unowned(entry) && file_is_privileged(entry->file) &&
                file_digest(entry->file, kind))
                map_put(&paths, cursor_over(file_digest(entry->file, kind), digest_size(kind)), "");
    if (paths.count == 0)
        return;

    TREE_EACH(record, tree) {
        AUTO_CLAIMS struct claim_reader claims = claims_open(record->file);

        for (struct claim claim; claims_next(&claims, &claim);) {
            struct cursor digest = cursor_over(claim.digest, digest_size(claim.algorithm));

            if (claim.digest && map_get(&paths, digest))
                map_put(&paths, digest, arena_string(&tree->arena, claim.path));
        }
    }
    NOTABLE_EACH(entry, notable) {
        for (enum algorithm kind = ALGORITHM_MD5; kind <= ALGORITHM_SHA256; kind++) {
            const uint8_t *digest = file_digest(entry->file, kind);
            const char *path =
                digest ? map_get(&paths, cursor_over(digest, digest_size(kind))) : NULL;

            if (path && path[0])
                map_put(&tree->originals, cursor_over(&entry->file, sizeof(void *)), path);
        }
    }
}
