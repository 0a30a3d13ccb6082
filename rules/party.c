#include "rules/party.h"

#include <ctype.h>

#include "scanner/base/text.h"

/* Python compares distributions' names without case, and with "-", "_" and "." alike. */
static bool same_distribution(const char *a, const char *b)
{
    for (; *a && *b; a++, b++)
        if (tolower((uint8_t)*a) != tolower((uint8_t)*b) &&
            !(strchr("-_.", *a) && strchr("-_.", *b)))
            return false;
    return *a == *b;
}

static void adopt(struct arena *arena, const struct entry *entry, struct parties *out)
{
    if (entry && entry->package->origin == ORIGIN_DISTRIBUTION &&
        !text_listed(&out->distributions, entry->package->name))
        LIST_PUSH(arena, out->distributions, entry->package->name);
}

/* Adopts whichever distribution installed the module, in any folder that has distributions. */
static void adopt_module(struct arena *arena, const struct tree *tree, const char *module,
                         struct parties *out)
{
    static const char *const forms[] = {".py",           ".pyc",         "/__main__.py",
                                        "/__main__.pyc", "/__init__.py", "/__init__.pyc"};
    AUTO_ARENA struct arena scratch = {0};
    char *path = arena_string(&scratch, module);

    for (char *dot = strchr(path, '.'); dot; dot = strchr(dot, '.'))
        *dot = '/';
    TREE_EACH(record, tree)
        for (size_t i = 0; (record->file->traits & TRAIT_PYTHON_RECORD) && i < LENGTH(forms); i++)
            adopt(arena,
                  tree_resolve(tree, record->node,
                               arena_printf(&scratch, "../../%s%s", path, forms[i]), TREE_NOW),
                  out);
}

static const struct entry *find_from_working_folder(const struct facts *facts, const char *path)
{
    const struct entry *folder = tree_find(&facts->tree, facts->config.working_folder ?: "");

    return tree_resolve(&facts->tree, folder ? folder->node : facts->tree.root, path, TREE_NOW);
}

static const struct entry *find_program(struct arena *arena, const struct facts *facts,
                                        const char *name)
{
    if (strchr(name, '/'))
        return find_from_working_folder(facts, name);
    LIST_EACH(folder, facts->config.search_path) {
        const struct entry *entry =
            tree_find(&facts->tree, arena_printf(arena, "%s/%s", *folder, name));
        if (entry)
            return entry;
    }
    return find_from_working_folder(facts, name); /* as in "sh start.sh" */
}

static void find_entry_point(struct arena *arena, const struct facts *facts, struct parties *out)
{
    const struct invocation *start = &facts->config.invocation;
    const struct entry *entry = NULL;

    LIST_EACH(name, start->programs)
        if ((entry = find_program(arena, facts, *name)))
            LIST_PUSH(arena, out->entry_point, entry);
    /* A program that is given something else to run, as uvicorn is, is only a launcher. */
    if (start->scripts.count + start->modules.count == 0)
        adopt(arena, entry, out);

    LIST_EACH(path, start->scripts) {
        if ((entry = find_from_working_folder(facts, *path)))
            LIST_PUSH(arena, out->entry_point, entry);
        adopt(arena, entry, out);
    }
    LIST_EACH(module, start->modules)
        adopt_module(arena, &facts->tree, *module, out);
}

void parties_find(struct arena *arena, const struct facts *facts, const struct policy *policy,
                  struct parties *out)
{
    *out = (struct parties){0};
    LIST_EACH(name, policy->packages) {
        LIST_PUSH(arena, out->distributions, *name);
        adopt_module(arena, &facts->tree, *name, out); /* people give the import name too */
    }
    LIST_EACH(path, policy->workspaces) {
        const struct entry *folder = tree_find(&facts->tree, *path);

        LIST_PUSH(arena, out->workspaces, arena_printf(arena, "/%s", path_clean(arena, *path)));
        /* A symlink must not let a target declare its whole self a workspace. */
        if (folder && folder->node->parent &&
            text_equals(folder->node->name, path_name(path_clean(arena, *path))))
            LIST_PUSH(arena, out->workspaces, node_path(arena, folder->node));
    }
    find_entry_point(arena, facts, out);
}

bool parties_in_workspace(const struct parties *parties, const char *path)
{
    LIST_EACH(workspace, parties->workspaces)
        if (path_within(path, *workspace))
            return true;
    return false;
}

enum party party_of(const struct parties *parties, const struct entry *entry)
{
    AUTO_ARENA struct arena scratch = {0};
    const struct package *package = entry->package;

    if (parties->workspaces.count > 0 &&
        parties_in_workspace(parties, node_path(&scratch, entry->node)))
        return PARTY_TENANT;
    if (package->origin == ORIGIN_UNKNOWN)
        return PARTY_UNKNOWN;
    if (package->origin == ORIGIN_NONE || package->local)
        return PARTY_FIRST;
    LIST_EACH(name, parties->distributions)
        if (package->origin == ORIGIN_DISTRIBUTION && same_distribution(*name, package->name))
            return PARTY_FIRST;
    return PARTY_THIRD;
}
