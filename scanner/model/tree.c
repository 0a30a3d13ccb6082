/* Stores the nodes and entries of a tree, and resolves paths in it. */
#include "scanner/model/tree.h"

#include "scanner/base/limits.h"
#include "scanner/base/text.h"

#define BUCKETS_FIRST      64
#define SHARED_FILES_MOST  4096
#define SAME_LAYER_CHAINED 3

static const struct file_details no_details;

static struct node *node_new(struct tree *tree, struct node *parent, struct cursor name)
{
    struct node *node = arena_alloc(&tree->arena, offsetof(struct node, name) + name.left + 1);

    node->parent = parent;
    node->length = parent ? (uint16_t)LESSER(parent->length + 1U + name.left, UINT16_MAX) : 0;
    node->last_written = node->last_hidden = NO_LAYER;
    memcpy(node->name, name.at, name.left);
    return node;
}

void tree_init(struct tree *tree)
{
    *tree = (struct tree){.buckets = memory_check(calloc(BUCKETS_FIRST, sizeof(void *))),
                          .bucket_count = BUCKETS_FIRST};
    random_fill(tree->seed, sizeof(tree->seed));
    tree->budget = NEW(&tree->arena, int64_t);
    tree_budget_add(tree, LOWERED(LIMIT_STEPS));
    tree->implied_folder = tree_store_file(tree, &(struct file_fact){.file.mode = S_IFDIR | 0755});
    tree->root = node_new(tree, NULL, cursor_of(""));
    tree_add_entry(tree, tree->root, tree->implied_folder, 0);
}

void tree_clear(struct tree *tree)
{
    free(MOVE(tree->buckets, NULL));
    map_clear(&tree->shared_files);
    map_clear(&tree->originals);
    map_clear(&tree->other_roots);
    arena_clear(&tree->arena);
}

bool tree_budget_use(const struct tree *tree, size_t cost)
{
    *tree->budget -= (int64_t)cost;
    return !tree_budget_is_exhausted(tree);
}

void tree_budget_add(const struct tree *tree, size_t cost)
{
    *tree->budget = (tree_budget_is_exhausted(tree) ? 0 : *tree->budget) + (int64_t)cost;
}

bool tree_budget_is_exhausted(const struct tree *tree)
{
    return *tree->budget < 0;
}

const char *tree_budget_reason(struct arena *arena)
{
    return arena_printf(
        arena,
        "following the target's symlinks, package records and rewritten paths takes over %s steps, "
        "plus %d for each byte of facts; build the target with fewer of them",
        text_number(arena, LOWERED(LIMIT_STEPS)), LIMIT_STEPS_PER_BYTE);
}

struct file *tree_store_file(struct tree *tree, const struct file_fact *fact)
{
    const struct file_details *details = &fact->details;
    bool plain = file_fact_is_plain(fact);
    size_t key_size = offsetof(struct file, is_shared);
    struct file *file =
        plain ? map_get(&tree->shared_files, cursor_over(&fact->file, key_size)) : NULL;

    if (file)
        return file;
    file = NEW(&tree->arena, struct file);
    *file = fact->file;
    file->details = &no_details;
    file->is_shared = plain && tree->shared_files.count < SHARED_FILES_MOST;
    if (file->is_shared)
        map_put(&tree->shared_files, cursor_over(file, key_size), file);
    if (file_has_details(details))
        file->details = arena_copy(&tree->arena, details, sizeof(*details));
    return file;
}

struct file *tree_unshare_file(struct tree *tree, struct entry *entry)
{
    if (entry->file->is_shared) {
        entry->file = arena_copy(&tree->arena, entry->file, sizeof(struct file));
        entry->file->is_shared = false;
    }
    return entry->file;
}

notable_list tree_notable_entries(struct arena *arena, const struct tree *tree)
{
    notable_list notable = {0};

    TREE_EACH(entry, tree)
        if (entry->file->digests || file_is_bytecode(entry->node->name, entry->file) ||
            file_needs_owner(entry->node->name, entry->file))
            LIST_PUSH(arena, notable, entry);
    return notable;
}

/* Returns the `older` of a new entry. A tar may write one path a million times, so the chain keeps
 * only the first few entries of a layer and its last. The others stay in the tree, where no package
 * record can claim them, and so they belong to no package. */
static struct entry *older_entry(const struct node *node, int layer)
{
    const struct entry *entry = node->entry;

    for (int i = 0; i < SAME_LAYER_CHAINED; i++, entry = entry->older)
        if (!entry || entry->added != layer)
            return node->entry;
    return node->entry->older;
}

struct entry *tree_add_entry(struct tree *tree, struct node *node, struct file *file, int layer)
{
    struct entry *entry = NEW(&tree->arena, struct entry);

    *entry = (struct entry){.node = node,
                            .older = older_entry(node, layer),
                            .next = tree->entries,
                            .file = file,
                            .added = (int16_t)layer,
                            .removed = NEVER_REMOVED};
    tree->entries = node->entry = entry;
    if (node->parent && !node->listed) {
        node->sibling = node->parent->children;
        node->parent->children = node;
        node->listed = true;
    }
    return entry;
}

struct node *tree_add_root(struct tree *tree, const char *name)
{
    struct node *root = map_get(&tree->other_roots, cursor_of(name));

    if (root)
        return root;
    root = node_new(tree, NULL, cursor_of(""));
    tree_add_entry(tree, root, tree->implied_folder, 0);
    map_put(&tree->other_roots, cursor_of(arena_string(&tree->arena, name)), root);
    return root;
}

static void index_node(struct tree *tree, struct node *node)
{
    node->next_in_bucket = MOVE(tree->buckets[node->hash & (tree->bucket_count - 1)], node);
}

/* Grows the table in place, so that the old and the new buckets are never in memory together. */
static void grow_index(struct tree *tree)
{
    size_t old = MOVE(tree->bucket_count, 2 * tree->bucket_count);

    tree->buckets = memory_check(realloc(tree->buckets, 2 * old * sizeof(void *)));
    for (size_t i = 0; i < old; i++) {
        tree->buckets[old + i] = NULL;
        for (struct node *node = MOVE(tree->buckets[i], NULL); node;)
            index_node(tree, MOVE(node, node->next_in_bucket));
    }
}

/* The first byte tells most names apart, without a call. */
static bool has_name(const struct node *node, struct cursor name)
{
    return (uint8_t)node->name[0] == cursor_peek(name, 0) && cursor_equals(name, node->name);
}

/* Sets `hash` if it returns NULL. */
static struct node *find_child(const struct tree *tree, const struct node *parent,
                               struct cursor name, uint32_t *hash)
{
    /* A tar lists a folder's files together, so a name is usually that of the newest child. */
    if (parent && parent->children && has_name(parent->children, name))
        return parent->children;
    *hash = map_hash(tree->seed, parent, name);

    struct node *node = tree->buckets[*hash & (tree->bucket_count - 1)];
    while (node &&
           (node->hash != *hash || node->parent != parent || !cursor_equals(name, node->name)))
        node = node->next_in_bucket;
    return node;
}

struct node *tree_child(const struct tree *tree, const struct node *parent, struct cursor name)
{
    return find_child(tree, parent, name, &(uint32_t){0});
}

struct node *tree_add_child(struct tree *tree, struct node *parent, struct cursor name)
{
    uint32_t hash = 0;
    struct node *node = find_child(tree, parent, name, &hash);

    if (node)
        return node;
    if (++tree->node_count > tree->bucket_count)
        grow_index(tree);
    node = node_new(tree, parent, name);
    node->hash = hash;
    index_node(tree, node);
    return node;
}

struct entry *node_at(const struct node *node, int layer)
{
    for (struct entry *entry = node ? node->entry : NULL; entry; entry = entry->older)
        if (entry->added <= layer)
            return layer < entry->removed ? entry : NULL;
    return NULL;
}

char *node_path(struct arena *arena, const struct node *node)
{
    size_t len = 0;

    for (const struct node *above = node; above->parent; above = above->parent)
        len += 1 + strlen(above->name);

    char *path = arena_alloc(arena, len + 2);
    path[0] = '/';
    for (; node->parent; node = node->parent) {
        size_t part = strlen(node->name);

        len -= part;
        memcpy(path + len, node->name, part);
        path[--len] = '/';
    }
    return path;
}

char *node_module(struct arena *arena, const struct node *node, const struct node **folder)
{
    const char *name = node->name;
    const char *end = name + strlen(name);

    *folder = node->parent;
    for (const char *suffix = name; (suffix = strstr(suffix, ".py")); suffix++)
        end = suffix;
    if (strcmp(node->parent->name, "__pycache__") == 0) {
        const char *tag = strstr(name, ".cpython-") ?: strstr(name, ".pypy");

        *folder = node->parent->parent;
        end = tag ?: end;
    } else if (end > name && (name[0] == '.' || name[0] == '#')) {
        name++;
    }
    return arena_copy(arena, name, (size_t)(end - name));
}

const struct node *node_root(const struct node *node)
{
    while (node->parent)
        node = node->parent;
    return node;
}

bool node_within(const struct node *node, const struct node *folder)
{
    while (node && node != folder)
        node = node->parent;
    return node != NULL;
}

/* A symlink that is being followed. The chain of these reveals a loop. */
struct open_link {
    const struct entry *link;
    const struct open_link *outer;
};

struct lookup {
    const struct tree *tree;
    struct tree *growing; /* the same tree if missing names get a node, or NULL */
    int layer;
    int hops;
    const struct open_link *open;
    bool loops;
};

/* Like node_at, but charged to the budget. */
static const struct entry *lookup_entry(const struct lookup *lookup, const struct node *node)
{
    const struct entry *entry = node ? node->entry : NULL;

    while (entry && entry->added > lookup->layer)
        entry = tree_budget_use(lookup->tree, 1) ? entry->older : NULL;
    return entry && lookup->layer < entry->removed ? entry : NULL;
}

const struct entry *tree_child_at(const struct tree *tree, const struct node *folder,
                                  const char *name, int layer)
{
    return lookup_entry(&(struct lookup){.tree = tree, .layer = layer},
                        tree_child(tree, folder, cursor_of(name)));
}

static struct node *follow(struct lookup *lookup, const struct node *start, const char *path);

static struct node *follow_link(struct lookup *lookup, const struct entry *link)
{
    struct open_link here = {link, lookup->open};

    for (const struct open_link *open = lookup->open; open; open = open->outer)
        lookup->loops |= open->link == link;
    if (lookup->loops || ++lookup->hops > LIMIT_SYMLINK_HOPS)
        return NULL;
    lookup->open = &here;

    struct node *node = follow(lookup, link->node->parent, link->file->link ?: "");
    lookup->open = here.outer;
    return node;
}

static struct node *follow(struct lookup *lookup, const struct node *start, const char *path)
{
    struct node *node = (struct node *)start;

    if (path[0] == '/' && lookup->tree->other_roots.count > 0)
        node = (struct node *)node_root(start);
    else if (path[0] == '/')
        node = lookup->tree->root;
    for (struct cursor rest = cursor_of(path); node && rest.left > 0;) {
        struct cursor name = cursor_until(&rest, '/');

        if (!tree_budget_use(lookup->tree, 1 + name.left / 32) ||
            (lookup->growing && lookup->hops > 0 && node->length + name.left > LIMIT_PATH))
            return NULL;
        if (name.left == 0 || cursor_equals(name, "."))
            continue;
        if (cursor_equals(name, "..")) {
            node = node->parent ?: node;
            continue;
        }

        struct node *child = lookup->growing ? tree_add_child(lookup->growing, node, name)
                                             : tree_child(lookup->tree, node, name);
        const struct entry *entry = lookup_entry(lookup, child);

        if (!entry)
            node = lookup->growing ? child : NULL;
        else if (!S_ISLNK(entry->file->mode))
            node = child;
        else
            node = follow_link(lookup, entry);
    }
    return node;
}

struct entry *tree_resolve(const struct tree *tree, const struct node *start, const char *path,
                           int layer)
{
    return node_at(follow(&(struct lookup){.tree = tree, .layer = layer}, start, path), layer);
}

struct entry *tree_find(const struct tree *tree, const char *path)
{
    return tree_resolve(tree, tree->root, path, TREE_NOW);
}

bool tree_has_too_many_links(const struct tree *tree, const char *path)
{
    struct lookup lookup = {.tree = tree, .layer = TREE_NOW};

    return !follow(&lookup, tree->root, path) && lookup.hops > LIMIT_SYMLINK_HOPS;
}

struct node *tree_add_path(struct tree *tree, const char *path, bool *loops)
{
    struct lookup lookup = {.tree = tree, .growing = tree, .layer = TREE_NOW};
    struct node *node = follow(&lookup, tree->root, path);

    *loops = lookup.loops;
    return node;
}
