#include "scanner/files/ownership.h"

#include "scanner/base/text.h"
#include "scanner/files/layouts.h"

static const struct package dpkg = {.origin = ORIGIN_DPKG};

/* A file that its own layer replaced still counts as having stood in that layer. */
static bool coexist(const struct entry *a, const struct entry *b)
{
    return a->added == b->added || (a->added < b->removed && b->added < a->removed);
}

static enum fit fit_of(const struct claim *claim, const struct package *package,
                       const struct file *file)
{
    const uint8_t *digest = package == &dpkg ? file->md5 : file->sha256;

    if (!claim->digest || !digest)
        return FIT_LISTED;
    return memcmp(claim->digest, digest, package == &dpkg ? MD5_SIZE : SHA256_SIZE) == 0
               ? FIT_INTACT
               : FIT_CHANGED;
}

static void apply_claim(struct tree *tree, const struct entry *record,
                        const struct package *package, struct node *folder,
                        const struct claim *claim)
{
    struct cursor name = cursor_of(path_name(claim->path));
    /* Bytecode may stand in for a source file that no layer ever held. */
    struct node *node = cursor_ends(name, ".py") ? tree_add_child(tree, folder, name)
                                                 : tree_child(tree, folder, name);
    if (!node)
        return;

    node->claimed_by = node->claimed_by ?: package;
    for (struct entry *entry = node->entry; entry; entry = entry->older) {
        enum fit fit = fit_of(claim, package, entry->file);

        if (coexist(entry, record) &&
            (fit > entry->fit || (fit == entry->fit && package == &dpkg))) {
            entry->fit = fit;
            entry->package = package;
        }
    }
}

static void apply_record(struct tree *tree, const struct entry *record,
                         const struct package *package, const struct node *base)
{
    AUTO_ARENA struct arena scratch = {0};
    const struct entry *folder = NULL;
    const char *folder_path = NULL;

    LIST_EACH(claim, record->file->details->claims) {
        const char *path = path_folder(&scratch, claim->path);

        if (!text_equals(path, folder_path)) {
            folder_path = path;
            folder = tree_resolve(tree, base, path, record->added)
                         ?: tree_resolve(tree, base, path, TREE_NOW);
        }
        if (folder)
            apply_claim(tree, record, package, folder->node, claim);
    }
}

/* The folder above var/lib/dpkg, or the root if the database is somewhere else. */
static const struct node *dpkg_root(const struct tree *tree, const struct node *node)
{
    for (; node->parent; node = node->parent)
        if (text_equals(node->name, "dpkg") && text_equals(node->parent->name, "lib") &&
            text_equals(node->parent->parent->name, "var"))
            return node->parent->parent->parent;
    return tree->root;
}

static const struct package *distribution_of(struct tree *tree, const struct entry *record)
{
    const struct node *folder = record->node->parent; /* NAME-VERSION.dist-info */
    const struct node *url = tree_child(tree, folder, cursor_of("direct_url.json"));
    struct package *package = NEW(&tree->arena, struct package);
    struct cursor name = cursor_of(folder->name);

    package->origin = ORIGIN_DISTRIBUTION;
    package->name = cursor_string(&tree->arena, cursor_until(&name, '-'));
    for (const struct entry *entry = url ? url->entry : NULL; entry; entry = entry->older)
        if (coexist(entry, record) && (entry->file->traits & TRAIT_LOCAL_INSTALL))
            package->local = true;
    return package;
}

static void apply_records(struct tree *tree)
{
    TREE_EACH(entry, tree) {
        const struct node *folder = entry->node->parent;

        if (entry->file->traits & TRAIT_DPKG_RECORD)
            apply_record(tree, entry, &dpkg, dpkg_root(tree, entry->node));
        else if ((entry->file->traits & TRAIT_PYTHON_RECORD) && folder && folder->parent)
            apply_record(tree, entry, distribution_of(tree, entry), folder->parent);
    }
}

/* m.py, for m.pyc beside it and for __pycache__/m.cpython-311.pyc. */
static const struct node *source_of(const struct tree *tree, const struct node *bytecode)
{
    AUTO_ARENA struct arena scratch = {0};
    const struct node *folder = bytecode->parent;
    const char *name = bytecode->name;
    const char *end = strrchr(name, '.');

    if (text_equals(folder->name, "__pycache__")) {
        folder = folder->parent;
        end = strstr(name, ".cpython-") ?: strstr(name, ".pypy") ?: end;
    }
    return tree_child(tree, folder,
                      cursor_of(arena_printf(&scratch, "%.*s.py", (int)(end - name), name)));
}

static void inherit_from_source(const struct tree *tree, struct entry *bytecode)
{
    const struct node *node = source_of(tree, bytecode->node);
    const struct entry *source = node ? node->entry : NULL;

    while (source && source->older && source->added > bytecode->added)
        source = source->older;
    if (source) {
        bytecode->package = source->package;
        bytecode->fit = source->fit;
    } else if (node && node->claimed_by) {
        bytecode->package = node->claimed_by;
        bytecode->fit = FIT_LISTED;
    }
}

void ownership_settle(struct facts *facts)
{
    struct tree *tree = &facts->tree;
    struct layouts layouts;

    apply_records(tree);
    layouts_init(&layouts, facts);
    TREE_EACH(entry, tree)
        layouts_settle(&layouts, entry);
    TREE_EACH(entry, tree)
        if (file_is_bytecode(entry->node->name, entry->file))
            inherit_from_source(tree, entry);
}
