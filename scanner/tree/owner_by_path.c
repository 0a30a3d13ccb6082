/* Recognizes standard libraries, toolchains, download caches and other tooling by their paths. */
#include "scanner/base/text.h"
#include "scanner/content/standard_library.h"
#include "scanner/tree/ownership.h"
#include "scanner/tree/third_party_folders.h"

static const struct package no_package = {.origin = ORIGIN_NONE};
static const struct package standard_library = {.origin = ORIGIN_STANDARD_LIBRARY};
static const struct package tooling = {.origin = ORIGIN_TOOLING};

/* The MD5 of Debian's default sitecustomize.py. Only dpkg's status file records it, and distroless
 * images and copies of the library lack that file. */
static const char debian_sitecustomize[] = "d6b276695157bde06a56ba1b2bc53670";

struct path_owners {
    const struct facts *facts;
    struct third_party_folders folders;
};

/* A landmark is a file that shows when a library was installed, such as its os.py or package.json.
 * A file with no record counts as intact if it came in the same layer as the landmark, or still has
 * the content that it had in that layer. */
static enum integrity compare_with_landmark(const struct tree *tree, const struct entry *landmark,
                                            const struct entry *entry)
{
    const struct entry *first = entry;

    if (!landmark)
        return INTEGRITY_NONE;
    while (first->added != landmark->added && first->older &&
           first->older->removed == first->added && tree_budget_use(tree, 1))
        first = first->older;
    if (first->added != landmark->added)
        return INTEGRITY_LISTED;
    return first == entry || file_same_content(first->file, entry->file) ? INTEGRITY_INTACT
                                                                         : INTEGRITY_CHANGED;
}

static enum integrity check_node_module(const struct tree *tree, const struct entry *entry)
{
    const struct entry *manifest = NULL;

    for (const struct node *folder = entry->node->parent; folder; folder = folder->parent) {
        if (text_equals(folder->name, "node_modules"))
            return compare_with_landmark(tree, manifest, entry) ?: INTEGRITY_LISTED;
        if (!manifest)
            manifest = tree_child_at(tree, folder, "package.json", entry->added);
    }
    return INTEGRITY_NONE;
}

/* True for the files that virtualenv or Debian adds to a Python environment. */
static bool is_scaffolding(const struct tree *tree, const struct entry *entry)
{
    const struct node *node = entry->node;
    const uint8_t *md5 = file_digest(entry->file, ALGORITHM_MD5);
    uint8_t expected[MD5_SIZE];

    if (text_equals(node->name, "activate_this.py"))
        return tree_child_at(tree, node->parent->parent, "pyvenv.cfg", entry->added) != NULL;
    if (text_equals(node->name, "sitecustomize.py"))
        return md5 && hex_decode(cursor_of(debian_sitecustomize), expected, sizeof(expected)) &&
               memcmp(md5, expected, sizeof(expected)) == 0;
    return text_equals(node->name, "_virtualenv.py") &&
           text_equals(node->parent->name, "site-packages");
}

/* conda's cache holds each package twice: as it was downloaded, and unpacked with its recipe and
 * tests. */
static bool in_conda_cache(const struct tree *tree, const struct entry *entry)
{
    const struct node *node = entry->node;

    if (text_matches(node->name, "*.conda *.tar.bz2"))
        return text_equals(node->parent->name, "pkgs") ||
               tree_child(tree, node->parent, cursor_of("urls.txt"));
    for (node = node->parent; node; node = node->parent) {
        const struct entry *record = text_equals(node->name, "info")
                                         ? tree_child_at(tree, node, "paths.json", entry->added)
                                         : NULL;

        if (record && (record->file->traits & TRAIT_CONDA_RECORD))
            return true;
    }
    return false;
}

/* A file that a later layer put into a toolchain or a package's folder is not the maker's. */
static enum integrity check_third_party_folder(struct path_owners *owners,
                                               const struct entry *entry, const char *path)
{
    const struct entry *landmark = third_party_landmark(&owners->folders, entry, path);
    enum integrity integrity = compare_with_landmark(&owners->facts->tree, landmark, entry);

    return integrity == INTEGRITY_LISTED ? INTEGRITY_NONE : integrity;
}

static enum integrity check_tooling(struct path_owners *owners, const struct entry *entry,
                                    const char *path)
{
    const struct tree *tree = &owners->facts->tree;

    if (is_scaffolding(tree, entry))
        return INTEGRITY_LISTED;
    if (in_conda_cache(tree, entry))
        return INTEGRITY_INTACT;

    enum integrity integrity = check_third_party_folder(owners, entry, path);
    if (integrity == INTEGRITY_NONE && strstr(path, "/node_modules/"))
        return check_node_module(tree, entry);
    return integrity;
}

static void assign_entry(struct path_owners *owners, struct entry *entry)
{
    AUTO_ARENA struct arena scratch = {0};
    const struct tree *tree = &owners->facts->tree;
    const char *name = entry->node->name;
    bool is_bytecode = file_is_bytecode(name, entry->file);

    if (!entry->node->parent || !(is_bytecode || file_needs_owner(name, entry->file)) ||
        (entry->package != &no_package && !entry->package->local))
        return;

    const char *path = node_path(&scratch, entry->node);
    if (entry->package == &no_package && entry->integrity != INTEGRITY_CHANGED) {
        enum integrity in_library =
            compare_with_landmark(tree, standard_library_landmark(tree, entry), entry);

        entry->integrity = in_library ?: check_tooling(owners, entry, path);
        /* Bytecode has no digests, so its source decides. */
        if (entry->integrity == INTEGRITY_CHANGED && is_bytecode)
            entry->integrity = INTEGRITY_LISTED;
        if (entry->integrity == INTEGRITY_LISTED || entry->integrity == INTEGRITY_INTACT)
            entry->package = in_library ? &standard_library : &tooling;
    } else if (entry->package->local &&
               check_third_party_folder(owners, entry, path) == INTEGRITY_INTACT) {
        entry->package = &tooling; /* the toolchain's maker installed it from a file */
    }
}

void owner_by_path_assign(struct facts *facts, notable_list notable)
{
    struct path_owners owners = {.facts = facts, .folders = third_party_folders_open(facts)};

    TREE_EACH(entry, &facts->tree)
        if (entry->integrity == INTEGRITY_CHANGED || !entry->package)
            entry->package = &no_package;
    NOTABLE_EACH(entry, notable)
        assign_entry(&owners, entry);
    third_party_folders_clear(&owners.folders);
}
