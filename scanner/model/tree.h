/* The target's merged filesystem, with its history. A node is a path. A node's entries are the
 * files that have been at that path, each from the layer that added it to the layer that removed
 * it. */
#pragma once

#include "scanner/base/map.h"
#include "scanner/model/file.h"

#define NEVER_REMOVED INT32_MAX /* the value of `removed` for an entry that no layer removes */
#define TREE_NOW      (NEVER_REMOVED - 1) /* as a layer number, means "after the last layer" */

/* The kind of package that a file belongs to. */
enum origin {
    ORIGIN_UNKNOWN, /* the package records that could tell were not read */
    ORIGIN_NONE,    /* the file belongs to no package */
    ORIGIN_SYSTEM,  /* dpkg, apk or rpm */
    ORIGIN_CONDA,
    ORIGIN_DISTRIBUTION, /* a Python distribution's RECORD, or an egg */
    ORIGIN_STANDARD_LIBRARY,
    ORIGIN_TOOLING, /* node_modules, a download cache, or a virtual environment's scaffolding */
};

struct package {
    enum origin origin;
    /* NULL for ORIGIN_SYSTEM. For ORIGIN_UNKNOWN, it names the package manager whose records could
     * not be read. */
    const char *name;
    bool local;    /* installed from a folder, a file or a repository, and not from an index */
    bool unpacked; /* a wheel in a cache, with no record of where it came from */
};

/* Whether a file is still as its package installed it. If several records list a file, the record
 * that gives the highest value owns it. */
enum __attribute__((packed)) integrity {
    INTEGRITY_NONE,    /* no package lists the file */
    INTEGRITY_LISTED,  /* a package lists the path, but the content cannot be compared */
    INTEGRITY_CHANGED, /* the content differs from the package's */
    INTEGRITY_INTACT,
};

/* One file at one path, over a range of layers. */
struct entry {
    struct node *node;
    /* The previous entry at this path. If one layer writes the path many times, the chain skips
     * some of those entries. */
    struct entry *older;
    struct entry *next; /* in the list of all the tree's entries */
    struct file *file;
    const struct package *package; /* never NULL after ownership_assign */
    int32_t removed;               /* the layer that removed the entry, or NEVER_REMOVED */
    int16_t added;
    bool replaced; /* the layer that removed the entry put another at its path */
    enum integrity integrity;
};

struct node {
    struct entry *entry; /* the newest entry, or NULL if only a package record names the path */
    const struct package *claimed_by; /* the first package that lists the path, or NULL */
    /* This list has every child that still exists, and may have some that were removed. */
    struct node *children;
    struct node *sibling;
    struct node *parent;
    struct node *next_in_bucket;
    uint32_t hash;
    int16_t last_written; /* the last layer that wrote at or below this path */
    int16_t last_hidden;  /* the last layer that hid the children from lower layers */
    uint16_t length;      /* of the whole path, capped at UINT16_MAX */
    bool listed;          /* the node is in its parent's `children` */
    char name[];
};

struct tree {
    struct arena arena;
    struct node **buckets; /* a hash table of the nodes, by parent and name */
    size_t bucket_count;
    size_t node_count;
    uint64_t seed[2];
    struct map shared_files; /* see `is_shared` in struct file */
    int64_t *budget;         /* see tree_budget_use */
    struct node *root;
    /* From the name of each further filesystem of a sandbox to the root of the files that only it
     * shows. See filesystem.h. */
    struct map other_roots;
    struct entry *entries;
    LIST(const struct package *) packages; /* conda's and Python's */
    /* Maps a privileged file to the path of the package's file that it is a copy of. */
    struct map originals;
    bool has_link_names;         /* link_names_apply has run */
    bool has_owners;             /* ownership_assign has run */
    struct file *implied_folder; /* the file of each folder that no layer describes */

    /* What merge_files keeps between calls. */
    size_t merged_count; /* entries, whiteouts and implied folders */
    bool limit_reached;  /* so nothing more is merged */
    /* 1 + the last layer that has a gap for a path with too many symlinks, or 0. */
    int symlink_gap_layer;
};

#define TREE_EACH(item, tree) for (struct entry *item = (tree)->entries; item; item = item->next)

typedef LIST(struct entry *) notable_list;

#define NOTABLE_EACH_WHILE(item, list, condition)                                        \
    for (struct entry **item##_at = (list).items, *item;                                 \
         item##_at && item##_at != (list).items + (list).count && (item = *item##_at) && \
         (condition);                                                                    \
         item##_at++)
#define NOTABLE_EACH(item, list) NOTABLE_EACH_WHILE(item, list, true)

/* Lists, in the order of TREE_EACH, the entries that hold code, a secret or archive members, that
 * are privileged or a core dump, or that have digests. Few do, and most passes need only those. */
notable_list tree_notable_entries(struct arena *arena, const struct tree *tree);

void tree_init(struct tree *tree);
void tree_clear(struct tree *tree);
/* Copies the file and its claims into the tree. The fact's other strings and lists must already be
 * in the tree's arena. The result may be shared, and a shared file must not be changed. */
struct file *tree_store_file(struct tree *tree, const struct file_fact *fact);
/* Returns the entry's file, after giving the entry its own copy if the file was shared. */
struct file *tree_unshare_file(struct tree *tree, struct entry *entry);
struct entry *tree_add_entry(struct tree *tree, struct node *node, struct file *file, int layer);

/* Returns the root of that name in `other_roots`, and creates it if needed. */
struct node *tree_add_root(struct tree *tree, const char *name);

/* With symlinks and rewritten paths, a small image can ask for a huge amount of work. So all such
 * work is charged to one budget, which grows with the size of the facts. Returns false once the
 * budget is exhausted. Every lookup then finds nothing, and the caller must report a gap. */
bool tree_budget_use(const struct tree *tree, size_t cost);
void tree_budget_add(const struct tree *tree, size_t cost);
bool tree_budget_is_exhausted(const struct tree *tree);
/* The reason to give in that gap. */
const char *tree_budget_reason(struct arena *arena);

/* Returns NULL if the folder has no node of that name. */
struct node *tree_child(const struct tree *tree, const struct node *parent, struct cursor name);
/* Returns the folder's node of that name, and creates the node if needed. */
struct node *tree_add_child(struct tree *tree, struct node *parent, struct cursor name);

/* The entry at the node after `layer` was applied, or NULL. `node` may be NULL. */
struct entry *node_at(const struct node *node, int layer);
/* Like node_at for a child of `folder`, and charged to the budget. */
const struct entry *tree_child_at(const struct tree *tree, const struct node *folder,
                                  const char *name, int layer);
/* The node's absolute path. */
char *node_path(struct arena *arena, const struct node *node);
/* For bytecode or a backup of source, returns the module's name, and sets `folder` to the folder in
 * which the source belongs. */
char *node_module(struct arena *arena, const struct node *node, const struct node **folder);
/* The root that the node is beneath. */
const struct node *node_root(const struct node *node);
bool node_within(const struct node *node, const struct node *folder);

static inline bool entry_present(const struct entry *entry)
{
    return entry->removed == NEVER_REMOVED;
}

/* Follows `path` from `start`, as the kernel would after `layer` was applied. Symlinks and ".."
 * never leave the root. Returns NULL if nothing is there, or if the symlinks loop. */
struct entry *tree_resolve(const struct tree *tree, const struct node *start, const char *path,
                           int layer);
/* Like tree_resolve, from the root and after the last layer. */
struct entry *tree_find(const struct tree *tree, const char *path);
/* True if tree_find fails because of the number of symlinks, and not because of a loop or a missing
 * name. */
bool tree_has_too_many_links(const struct tree *tree, const char *path);
/* Like tree_find, but creates a node with no entry for each missing name. Returns NULL if the
 * symlinks loop, are too many, or lead to a path that is too long. */
struct node *tree_add_path(struct tree *tree, const char *path, bool *loops);
