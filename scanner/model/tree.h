/* The merged filesystem, with its past. A node is a path; its entries are what stood there, from
 * the layer that added each until the layer that removed it. */
#pragma once

#include "scanner/base/map.h"
#include "scanner/model/file.h"

#define STILL_THERE INT32_MAX
#define TREE_NOW    (STILL_THERE - 1)

enum origin {
    ORIGIN_UNKNOWN, /* the records that would tell could not be read */
    ORIGIN_NONE,    /* no package has it */
    ORIGIN_SYSTEM,  /* dpkg, apk or rpm */
    ORIGIN_CONDA,
    ORIGIN_DISTRIBUTION, /* a Python distribution's RECORD, or an egg */
    ORIGIN_STANDARD_LIBRARY,
    ORIGIN_TOOLING, /* node_modules, a download cache, or a virtual environment's scaffolding */
};

struct package {
    enum origin origin;
    const char *name; /* for ORIGIN_UNKNOWN, what could not be read. Not kept for ORIGIN_SYSTEM */
    bool local;       /* installed from a folder, a file or a repository, and not from an index */
    bool unpacked;    /* a wheel in a cache, which does not say where it came from */
};

/* How well a record fits a file. A later value outranks an earlier one. */
enum __attribute__((packed)) fit {
    FIT_NONE,
    FIT_LISTED,  /* by its path alone */
    FIT_CHANGED, /* the digests differ */
    FIT_INTACT,
};

struct entry {
    struct node *node;
    struct entry *older; /* at the same path. Of the many that one layer wrote, it skips some */
    struct entry *next;  /* in the whole tree */
    struct file *file;
    const struct package *package; /* never NULL once ownership is settled */
    int32_t removed;               /* or STILL_THERE */
    int16_t added;
    bool replaced; /* something else took its path in that layer */
    enum fit fit;
};

struct node {
    struct entry *entry; /* the newest, or NULL if only a package record names the path */
    const struct package *claimed_by;
    /* Includes every child that is still there, and perhaps some that are not. */
    struct node *children;
    struct node *sibling;
    struct node *parent;
    struct node *collided; /* the next in its bucket of the index */
    uint32_t hash;
    int16_t written; /* the last layer that wrote here or beneath */
    int16_t swept;   /* the last layer that hid the lower layers' children */
    uint16_t length; /* of its path, or UINT16_MAX if that is more */
    bool listed;     /* it is among its parent's `children` */
    char name[];
};

struct tree {
    struct arena arena;
    struct node **buckets; /* the index of nodes, by parent and name */
    size_t bucket_count;
    size_t node_count;
    uint64_t seed[2];
    struct map stock;
    int64_t *steps_left; /* see tree_spend */
    struct node *root;
    struct entry *entries;
    LIST(const struct package *) packages; /* conda's and Python's */
    struct map originals; /* from a privileged copy's file to the path of what it is a copy of */
    struct file *plain_folder; /* for a folder that no layer describes */

    /* The merge's own. */
    size_t merged;     /* entries, whiteouts and implied folders */
    bool full;         /* a limit was reached, and nothing more is merged */
    int strayed_until; /* 1 + the last layer that has a gap for a path that was not followed */
};

#define TREE_EACH(item, tree) for (struct entry *item = (tree)->entries; item; item = item->next)

void tree_init(struct tree *tree);
void tree_clear(struct tree *tree);
/* Copies the file and its claims into the tree. Its other strings and lists must already be in the
 * tree's arena. A stock file must not be changed. */
struct file *tree_keep_file(struct tree *tree, const struct file_fact *fact);
/* The entry's file, which is no longer a stock one. */
struct file *tree_own_file(struct tree *tree, struct entry *entry);
struct entry *tree_add_entry(struct tree *tree, struct node *node, struct file *file, int layer);

/* Links and rewritten paths let a few bytes ask for a great many steps. So all such work draws on
 * one allowance, which grows with the facts. False once it is used up: every lookup then finds
 * nothing, and whoever asked must report a gap. */
bool tree_spend(const struct tree *tree, size_t steps);
void tree_allow(const struct tree *tree, size_t steps);
bool tree_is_spent(const struct tree *tree);
/* The reason for that gap. */
const char *tree_spent_reason(struct arena *arena);

/* NULL if nothing ever had that name. */
struct node *tree_child(const struct tree *tree, const struct node *parent, struct cursor name);
struct node *tree_add_child(struct tree *tree, struct node *parent, struct cursor name);

/* What stood at the node once `layer` was applied, or NULL. The node may be NULL. */
struct entry *node_at(const struct node *node, int layer);
/* The same for a folder's child. It draws on the allowance. */
const struct entry *tree_child_at(const struct tree *tree, const struct node *folder,
                                  const char *name, int layer);
/* The absolute path. */
char *node_path(struct arena *arena, const struct node *node);
/* For bytecode or a backup of source: the module's name, and the folder that its source is of. */
char *node_module(struct arena *arena, const struct node *node, const struct node **folder);
bool node_within(const struct node *node, const struct node *folder);

static inline bool entry_present(const struct entry *entry)
{
    return entry->removed == STILL_THERE;
}

/* Follows `path` from `start` as the kernel would once `layer` was applied. Symlinks and ".." never
 * leave the root. NULL if nothing is there, or the links loop. */
struct entry *tree_resolve(const struct tree *tree, const struct node *start, const char *path,
                           int layer);
/* The same, in the finished tree and from its root. */
struct entry *tree_find(const struct tree *tree, const char *path);
/* True if tree_find would give up for the number of links, and not for a loop or a missing name. */
bool tree_has_too_many_links(const struct tree *tree, const char *path);
/* Like tree_find in the tree so far, but names that are missing get a node with no entry. NULL if
 * the links loop, are too many, or lead to a path that is too long. */
struct node *tree_reach(struct tree *tree, const char *path, bool *loops);
