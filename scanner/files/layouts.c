#include "scanner/files/layouts.h"

#include "scanner/base/text.h"
#include "scanner/files/standard_library.h"

static const struct package nobody = {.origin = ORIGIN_NONE};
static const struct package standard_library = {.origin = ORIGIN_STANDARD_LIBRARY};
static const struct package tooling = {.origin = ORIGIN_TOOLING};
static const struct package unread_layer = {.origin = ORIGIN_UNKNOWN};
static const struct package unread_apk = {.origin = ORIGIN_UNKNOWN, .name = "apk"};
static const struct package unread_rpm = {.origin = ORIGIN_UNKNOWN, .name = "rpm"};
static const struct package unread_conda = {.origin = ORIGIN_UNKNOWN, .name = "conda"};

void layouts_init(struct layouts *layouts, const struct facts *facts)
{
    static const struct {
        const char *path;
        const struct package *package;
    } databases[] = {
        {"/lib/apk/db/installed", &unread_apk},
        {"/usr/lib/apk/db/installed", &unread_apk},
        {"/var/lib/rpm/Packages", &unread_rpm},
        {"/var/lib/rpm/rpmdb.sqlite", &unread_rpm},
        {"/usr/lib/sysimage/rpm/Packages.db", &unread_rpm},
        {"/usr/lib/sysimage/rpm/rpmdb.sqlite", &unread_rpm},
    };

    *layouts = (struct layouts){.facts = facts};
    for (size_t i = 0; i < LENGTH(databases); i++)
        if (tree_find(&facts->tree, databases[i].path))
            layouts->unread_system = databases[i].package;
}

static const struct entry *child_at(const struct tree *tree, const struct node *folder,
                                    const char *name, int layer)
{
    return node_at(tree_child(tree, folder, cursor_of(name)), layer);
}

/* Without a digest, a file counts as unchanged if it came in the same layer as its landmark. */
static enum fit fit_beside(const struct entry *landmark, const struct entry *entry)
{
    if (!landmark)
        return FIT_NONE;
    return landmark->added == entry->added ? FIT_INTACT : FIT_LISTED;
}

static enum fit fit_in_node_modules(const struct tree *tree, const struct entry *entry)
{
    const struct entry *manifest = NULL;

    for (const struct node *folder = entry->node->parent; folder; folder = folder->parent) {
        if (text_equals(folder->name, "node_modules"))
            return fit_beside(manifest, entry) ?: FIT_LISTED;
        manifest = manifest ?: child_at(tree, folder, "package.json", entry->added);
    }
    return FIT_NONE;
}

static bool is_scaffolding(const struct tree *tree, const struct entry *entry)
{
    const struct node *node = entry->node;

    if (text_equals(node->name, "activate_this.py"))
        return child_at(tree, node->parent->parent, "pyvenv.cfg", entry->added) != NULL;
    return text_equals(node->name, "_virtualenv.py") &&
           text_equals(node->parent->name, "site-packages");
}

/* Where an operating system's packages put their files. */
static bool in_system_folders(const char *path)
{
    return text_matches(path, "/usr/* /bin/* /sbin/* /lib/* /lib64/* /etc/*") &&
           !text_matches(path, "/usr/local/* /usr/src/* /etc/ssh/* /etc/ssl/private/*");
}

/* The records that might own the file, but were not read. NULL if there are none. */
static const struct package *doubt_about(const struct layouts *layouts, const struct entry *entry,
                                         const char *path)
{
    const struct facts *facts = layouts->facts;

    for (const struct node *folder = entry->node->parent; folder; folder = folder->parent)
        if (folder->parent && tree_child(&facts->tree, folder, cursor_of("conda-meta")))
            return &unread_conda;
    if (facts->tree_partial &&
        (in_system_folders(path) || text_matches(path, "*/lib/python* /usr/local/bin/*")))
        return &unread_layer;
    return in_system_folders(path) ? layouts->unread_system : NULL;
}

static bool matters(const struct entry *entry)
{
    const char *name = entry->node->name;
    const struct file *file = entry->file;

    return entry->node->parent &&
           (file_is_python_source(name, file) || file_is_bytecode(name, file) ||
            file_is_privileged(file) || file->details->secrets.count > 0);
}

static void own(struct entry *entry, const struct package *package, enum fit fit)
{
    entry->package = package;
    entry->fit = fit;
}

void layouts_settle(const struct layouts *layouts, struct entry *entry)
{
    AUTO_ARENA struct arena scratch = {0};
    const struct tree *tree = &layouts->facts->tree;
    bool changed = entry->fit == FIT_CHANGED;
    enum fit fit = FIT_NONE;

    if (changed || !entry->package)
        entry->package = &nobody;
    if (!matters(entry) || (entry->package != &nobody && !entry->package->local))
        return;

    if (entry->package == &nobody && !changed) {
        if ((fit = fit_beside(standard_library_landmark(tree, entry), entry)))
            own(entry, &standard_library, fit);
        else if ((fit =
                      is_scaffolding(tree, entry) ? FIT_LISTED : fit_in_node_modules(tree, entry)))
            own(entry, &tooling, fit);
        if (fit)
            return;
    }

    const struct package *doubt = doubt_about(layouts, entry, node_path(&scratch, entry->node));
    if (doubt)
        own(entry, doubt, FIT_NONE);
}
