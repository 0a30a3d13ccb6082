/* Applies the package records in a tree to the files that they list. */
#include "scanner/tree/ownership.h"

#include "scanner/base/limits.h"
#include "scanner/base/text.h"
#include "scanner/model/claims.h"
#include "scanner/tree/lost_records.h"

#define LONGEST_LAUNCHER 640
#define SYSTEM_RECORD    (TRAIT_DPKG_RECORD | TRAIT_APK_RECORD | TRAIT_RPM_RECORD)

static const struct package system_package = {.origin = ORIGIN_SYSTEM};

struct record {
    struct tree *tree;
    const struct entry *entry;
    const struct package *package;
};

/* True if some layer has both entries. An entry that its own layer replaced counts as part of that
 * layer. */
static bool coexist(const struct entry *a, const struct entry *b)
{
    return a->added == b->added || (a->added < b->removed && b->added < a->removed);
}

/* pip writes a short script into bin for each command, with the interpreter's path in its first
 * line. Whatever moves an environment rewrites that line, and leaves the record as it was. */
static bool is_moved_launcher(const struct record *record, const struct claim *claim,
                              const struct entry *entry)
{
    return (record->entry->file->traits & TRAIT_PYTHON_RECORD) &&
           (entry->file->traits & TRAIT_PYTHON_SCRIPT) && entry->added == record->entry->added &&
           text_equals(entry->node->parent->name, "bin") && claim->size <= LONGEST_LAUNCHER &&
           entry->file->digests->size <= LONGEST_LAUNCHER;
}

static enum integrity check_claim(const struct record *record, const struct claim *claim,
                                  const struct entry *entry)
{
    const struct digests *digests = entry->file->digests;
    const uint8_t *digest = file_digest(entry->file, claim->algorithm);

    if (claim->digest && digest) {
        if (memcmp(claim->digest, digest, digest_size(claim->algorithm)) == 0)
            return INTEGRITY_INTACT;
        return is_moved_launcher(record, claim, entry) ? INTEGRITY_LISTED : INTEGRITY_CHANGED;
    }
    if (!digests)
        return INTEGRITY_LISTED;
    if (claim->size != 0 && claim->size != digests->size)
        return INTEGRITY_CHANGED;
    /* An egg's record has no digests, and a large file may have a digest of another algorithm.
     * Such a file counts as intact if it came in the same layer as its record. */
    if (!claim->digest && !(record->entry->file->traits & TRAIT_EGG_RECORD))
        return INTEGRITY_LISTED;
    return entry->added == record->entry->added ? INTEGRITY_INTACT : INTEGRITY_LISTED;
}

/* If two records match a file equally well, the first record keeps the file. */
static void claim_node(const struct record *record, const struct claim *claim, struct node *node)
{
    node->claimed_by = node->claimed_by ?: record->package;
    for (struct entry *entry = node->entry; entry && tree_budget_use(record->tree, 1);
         entry = entry->older) {
        if (!coexist(entry, record->entry) && entry->added < record->entry->added)
            break; /* this entry and all older ones were removed before the record came */

        enum integrity integrity =
            coexist(entry, record->entry) ? check_claim(record, claim, entry) : INTEGRITY_NONE;
        if (integrity > entry->integrity) {
            entry->integrity = integrity;
            entry->package = record->package;
        }
    }
}

/* Skips each folder that a record has already claimed, so that no folder is walked twice. */
static void claim_folder(const struct record *record, const struct claim *claim, struct node *top)
{
    AUTO_ARENA struct arena scratch = {0};
    LIST(struct node *) pending = {0};

    LIST_PUSH(&scratch, pending, top);
    while (pending.count > 0) {
        struct node *node = pending.items[--pending.count];

        if (node->claimed_by)
            continue;
        claim_node(record, claim, node);
        for (struct node *child = node->children; child; child = child->sibling)
            LIST_PUSH(&scratch, pending, child);
    }
}

static void apply_claim(const struct record *record, struct node *folder, const struct claim *claim)
{
    struct cursor name = cursor_of(path_name(claim->path));
    /* A listed source file gets a node even if no layer holds it, so that its bytecode can inherit
     * the package. */
    struct node *node = cursor_ends(name, ".py") ? tree_add_child(record->tree, folder, name)
                                                 : tree_child(record->tree, folder, name);

    if (node)
        claim_node(record, claim, node);
    else if (name.left == 0 && (record->entry->file->traits & TRAIT_EGG_RECORD))
        claim_folder(record, claim, folder);
}

static void apply_record(struct tree *tree, const struct entry *entry,
                         const struct package *package, const struct node *base)
{
    const struct record record = {tree, entry, package};
    AUTO_CLAIMS struct claim_reader claims = claims_open(entry->file);
    AUTO_BUFFER struct buffer last_folder = {0};
    const struct entry *folder = NULL;

    for (struct claim claim; !tree_budget_is_exhausted(tree) && claims_next(&claims, &claim);) {
        const char *slash = strrchr(claim.path, '/');
        struct cursor path = cursor_over(claim.path, slash ? (size_t)(slash - claim.path) : 0);

        if (!last_folder.data || !cursor_equals(path, last_folder.data)) {
            buffer_truncate(&last_folder, 0);
            buffer_append(&last_folder, path.at, path.left);
            folder = tree_resolve(tree, base, last_folder.data, entry->added)
                         ?: tree_resolve(tree, base, last_folder.data, TREE_NOW);
        }
        if (folder)
            apply_claim(&record, folder->node, &claim);
    }
}

/* Returns the folder that holds var/lib/dpkg or a similar database, which may be a chroot. For a
 * database in an unusual place, returns the root. */
static const struct node *system_root(const struct tree *tree, const struct node *node)
{
    while (node->parent && !text_matches(node->name, "dpkg apk rpm"))
        node = node->parent;
    if (node->parent && text_equals(node->parent->name, "sysimage"))
        node = node->parent;
    if (!node->parent || !text_equals(node->parent->name, "lib"))
        return tree->root;
    node = node->parent->parent;
    return text_matches(node->name, "var usr") ? node->parent : node;
}

static struct package *add_package(struct tree *tree, enum origin origin, struct cursor name)
{
    struct package *package = NEW(&tree->arena, struct package);

    package->origin = origin;
    package->name = cursor_string(&tree->arena, name);
    LIST_PUSH(&tree->arena, tree->packages, package);
    return package;
}

/* Returns the entry of that name that was in the record's folder together with the record, or
 * NULL. */
static const struct entry *entry_beside(const struct tree *tree, const struct entry *record,
                                        const char *name)
{
    const struct node *node = tree_child(tree, record->node->parent, cursor_of(name));
    const struct entry *entry = node ? node->entry : NULL;

    while (entry && !coexist(entry, record))
        entry = tree_budget_use(tree, 1) ? entry->older : NULL;
    return entry;
}

/* Returns NAME for NAME-VERSION.dist-info, NAME-VERSION.egg-info, NAME-VERSION.egg, or the EGG-INFO
 * folder in an egg. */
static struct cursor distribution_name(const struct node *folder)
{
    struct cursor name =
        cursor_of(text_equals(folder->name, "EGG-INFO") ? folder->parent->name : folder->name);

    name = cursor_slice(name, 0, cursor_find(name, ".egg"));
    return cursor_until(&name, '-');
}

/* Collects the SHA-256 of each archive that pip downloaded from an index. */
static void find_downloads(notable_list notable, struct map *downloads)
{
    NOTABLE_EACH(entry, notable) {
        AUTO_ARENA struct arena scratch = {0};
        const uint8_t *digest = file_digest(entry->file, ALGORITHM_SHA256);

        if (digest && text_ends(entry->node->name, ".body") &&
            strstr(node_path(&scratch, entry->node), "/http-v2/"))
            map_put(downloads, cursor_over(digest, SHA256_SIZE), entry);
    }
}

/* `url` is a direct_url.json, whose one claim is the file that was installed. After `pip wheel` or
 * `pip download`, pip's cache shows which of those files came from an index. */
static bool is_local_install(const struct entry *url, const struct map *downloads)
{
    AUTO_CLAIMS struct claim_reader claims = claims_open(url->file);
    struct claim wheel;

    if (claims_next(&claims, &wheel) && wheel.digest &&
        map_get(downloads, cursor_over(wheel.digest, SHA256_SIZE)))
        return false;
    return url->file->traits & TRAIT_LOCAL_INSTALL;
}

static const struct package *add_distribution(struct tree *tree, const struct entry *record,
                                              const struct map *downloads)
{
    const struct node *folder = record->node->parent;
    const struct entry *url = entry_beside(tree, record, "direct_url.json");
    struct package *package = add_package(tree, ORIGIN_DISTRIBUTION, distribution_name(folder));

    package->local = url && is_local_install(url, downloads);
    package->unpacked =
        !text_ends(folder->parent->name, "-packages") && !entry_beside(tree, record, "INSTALLER");
    return package;
}

/* True if a better record covers the same files. A conda package carries a RECORD from its build,
 * which wrongly says that it came from a local folder. An egg's top_level.txt says less than its
 * installed-files.txt, or than the system's records. */
static bool is_overruled(const struct tree *tree, const struct entry *record)
{
    if (record->package && record->package->origin == ORIGIN_CONDA)
        return true;
    return text_equals(record->node->name, "top_level.txt") &&
           (record->package == &system_package ||
            entry_beside(tree, record, "installed-files.txt"));
}

static bool is_zipped_egg(const struct entry *entry)
{
    return !entry->package && S_ISREG(entry->file->mode) && text_ends(entry->node->name, ".egg") &&
           text_ends(entry->node->parent->name, "-packages");
}

static void apply_records(struct tree *tree, notable_list notable)
{
    AUTO_MAP struct map downloads = {0};

    find_downloads(notable, &downloads);
    TREE_EACH(entry, tree) {
        const struct node *folder = entry->node->parent;

        if (entry->file->traits & SYSTEM_RECORD) {
            apply_record(tree, entry, &system_package, system_root(tree, entry->node));
        } else if ((entry->file->traits & TRAIT_CONDA_RECORD) && folder && folder->parent) {
            struct cursor name = cursor_of(entry->file->details->name ?: "");

            apply_record(tree, entry, add_package(tree, ORIGIN_CONDA, name), folder->parent);
        }
    }
    TREE_EACH(entry, tree) {
        const struct node *folder = entry->node->parent;

        if (!folder)
            continue;
        if (is_zipped_egg(entry)) {
            entry->package = add_package(tree, ORIGIN_DISTRIBUTION, distribution_name(entry->node));
            entry->integrity = INTEGRITY_INTACT;
        }
        if ((entry->file->traits & (TRAIT_PYTHON_RECORD | TRAIT_EGG_RECORD)) && folder->parent &&
            !is_overruled(tree, entry))
            apply_record(tree, entry, add_distribution(tree, entry, &downloads), folder->parent);
    }
}

/* Gives m.pyc, m.py~ and __pycache__/m.cpython-311.pyc the package of m.py. */
static void inherit_from_source(const struct tree *tree, struct entry *derived)
{
    AUTO_ARENA struct arena scratch = {0};
    const struct node *folder = NULL;
    const char *module = node_module(&scratch, derived->node, &folder);
    const struct node *node =
        tree_child(tree, folder, cursor_of(arena_printf(&scratch, "%s.py", module)));
    const struct entry *source = node ? node->entry : NULL;

    while (source && source->older && source->added > derived->added && tree_budget_use(tree, 1))
        source = source->older;
    if (source) {
        derived->package = source->package;
        derived->integrity = source->integrity;
    } else if (node && node->claimed_by && derived->integrity != INTEGRITY_INTACT) {
        derived->package = node->claimed_by;
        derived->integrity = INTEGRITY_LISTED;
    }
}

void ownership_assign(struct facts *facts)
{
    AUTO_ARENA struct arena scratch = {0};
    struct tree *tree = &facts->tree;

    if (MOVE(tree->has_owners, true))
        return;

    notable_list notable = tree_notable_entries(&scratch, tree);
    apply_records(tree, notable);
    owner_by_path_assign(facts, notable);
    package_copies_assign(notable);
    package_copies_find_privileged(tree, notable);
    NOTABLE_EACH(entry, notable) {
        const char *name = entry->node->name;

        if (file_is_bytecode(name, entry->file) ||
            (file_is_source_backup(name, entry->file) && entry->package->origin == ORIGIN_NONE))
            inherit_from_source(tree, entry);
    }
    if (tree_budget_is_exhausted(tree)) {
        facts_lose_files(facts, GAP_LIMIT, NO_LAYER, "%s", tree_budget_reason(&facts->arena));
        tree_budget_add(tree, LOWERED(LIMIT_STEPS));
    }
    lost_records_mark_files(facts);
}
