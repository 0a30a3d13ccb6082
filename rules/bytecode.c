/* The first step of the checklist: ship bytecode, and no source. */
#include "rules/reach.h"
#include "rules/rule.h"
#include "rules/workload.h"
#include "scanner/base/text.h"

#define BUILDER_STAGE "compile in a builder stage, and copy only the .pyc files"

static bool is_first_party(const struct audit *audit, const struct entry *entry,
                           struct evidence *out)
{
    enum party party = party_of(audit->parties, entry);

    if (party == PARTY_UNKNOWN)
        evidence_doubt(out, entry);
    return party == PARTY_FIRST;
}

static bool is_stray_source(const struct audit *audit, const struct entry *entry,
                            struct evidence *out)
{
    if (!file_is_python_source(entry->node->name, entry->file))
        return false;
    if (audit->policy->all_source)
        return party_of(audit->parties, entry) != PARTY_TENANT;
    return is_first_party(audit, entry, out);
}

static void check_python_source(const struct audit *audit, struct evidence *out)
{
    TREE_EACH(entry, &audit->facts->tree) {
        if (!entry_present(entry) || !file_is_python_source(entry->node->name, entry->file))
            continue;
        if (is_stray_source(audit, entry, out))
            evidence_add(out,
                         (struct hit){.location = location_of(audit, entry), .subject = entry});
        else if (party_of(audit->parties, entry) == PARTY_THIRD)
            out->stats->third_party_sources++;
    }
}

static void describe_python_source(const struct audit *audit, const hit_list *hits,
                                   struct finding *out)
{
    const struct entry *first = hits->items[0].subject;
    bool one_layer = true;
    bool changed = false;

    LIST_EACH(hit, *hits) {
        one_layer &= hit->location.layer == first->added;
        changed |= ((const struct entry *)hit->subject)->fit == FIT_CHANGED;
    }
    out->message =
        arena_printf(audit->arena, "%s%s",
                     phrase_count(audit->arena, hits->count, "Python source file remains",
                                  "Python source files remain"),
                     phrase_under(audit->arena, hits));
    if (changed)
        out->note =
            "note: a package's file counts as yours once it differs from the package's record";
    else if (one_layer)
        out->note = phrase_history(audit, first, first);
    out->fix = BUILDER_STAGE;
}

static void check_source_in_layer(const struct audit *audit, struct evidence *out)
{
    TREE_EACH(entry, &audit->facts->tree) {
        const struct entry *newest = entry->node->entry;

        if (entry_present(entry) || !is_stray_source(audit, entry, out))
            continue;
        /* chown and chmod write a file again. That is still one file, and is named once. */
        if (entry->older && file_same_content(entry->file, entry->older->file) &&
            entry->older->removed == entry->added && is_stray_source(audit, entry->older, out))
            continue;

        const struct entry *last = file_same_content(entry->file, newest->file) ? newest : entry;
        if (!entry_present(last))
            evidence_add(out, (struct hit){.location = location_of(audit, entry),
                                           .group = phrase_history(audit, entry, last),
                                           .subject = last});
    }
}

static void describe_source_in_layer(const struct audit *audit, const hit_list *hits,
                                     struct finding *out)
{
    const struct hit *first = &hits->items[0];
    const struct entry *last = first->subject;

    out->message = arena_printf(audit->arena, "%s %s Python %s can be recovered from layer %d",
                                text_number(audit->arena, hits->count),
                                last->replaced ? "replaced" : "deleted",
                                hits->count == 1 ? "file" : "files", first->location.layer);
    out->note = first->group;
    out->fix = BUILDER_STAGE;
}

static void check_bytecode_readable(const struct audit *audit, struct evidence *out)
{
    TREE_EACH(entry, &audit->facts->tree)
        if (entry_present(entry) && file_is_bytecode(entry->node->name, entry->file) &&
            reach_allows(audit->workload, entry, ACCESS_READ) && is_first_party(audit, entry, out))
            evidence_add(out, (struct hit){.location = location_of(audit, entry)});
}

static void describe_bytecode_readable(const struct audit *audit, const hit_list *hits,
                                       struct finding *out)
{
    out->message =
        arena_printf(audit->arena, "the workload can read %s%s",
                     phrase_count(audit->arena, hits->count, "bytecode file", "bytecode files"),
                     phrase_under(audit->arena, hits));
    out->note = "note: bytecode keeps every name and string, and decompiles";
    out->fix = "give the folder to root with mode 0700, and load the code before the drop";
}

static bool names_a_place_in(const string_list *paths, const char *folder)
{
    LIST_EACH(path, *paths)
        if (path_within(*path, folder))
            return true;
    return false;
}

/* Root loads nothing from the workload's home or from /tmp, unless the config points there. */
static bool is_out_of_the_way(const struct audit *audit, const struct entry *entry)
{
    AUTO_ARENA struct arena scratch = {0};
    const struct image_config *config = &audit->facts->config;
    const char *path = node_path(&scratch, entry->node);
    const char *home = audit->workload->home;
    const char *const folders[] = {text_starts(home, "/home/") ? home : "/tmp", "/tmp", "/var/tmp",
                                   "/dev/shm"};

    for (size_t i = 0; i < LENGTH(folders); i++)
        if (path_within(path, folders[i]))
            return !path_within(config->working_folder ?: "", folders[i]) &&
                   !names_a_place_in(&config->search_path, folders[i]) &&
                   !names_a_place_in(&config->python_path, folders[i]) &&
                   !names_a_place_in(&config->invocation.programs, folders[i]) &&
                   !names_a_place_in(&config->invocation.scripts, folders[i]);
    return parties_in_workspace(audit->parties, path);
}

/* Points at the file if it can be written, and at each folder through which it can be swapped. */
static void flag_writable(const struct audit *audit, const struct entry *code, struct map *flagged,
                          struct evidence *out)
{
    const struct entry *culprit = reach_can_modify(audit->workload, code) ? code : NULL;

    for (const struct node *node = code->node; node; node = node->parent) {
        if (culprit && !map_get(flagged, cursor_over(&culprit->node, sizeof(void *)))) {
            map_put(flagged, cursor_over(&culprit->node, sizeof(void *)), culprit);
            evidence_add(out, (struct hit){.location = location_of(audit, culprit)});
        }
        culprit = reach_can_replace(audit->workload, node->entry) ? node->parent->entry : NULL;
    }
}

static bool is_python_code(const struct entry *entry)
{
    const char *name = entry->node->name;

    return file_is_python_source(name, entry->file) || file_is_bytecode(name, entry->file) ||
           (S_ISREG(entry->file->mode) && text_ends(name, ".pth") &&
            text_ends(entry->node->parent->name, "-packages"));
}

static bool root_loads_code(const struct audit *audit)
{
    const struct sandbox *sandbox = &audit->facts->sandbox;

    /* A process that changed its ids, and has executed nothing since, is not dumpable. */
    PROCESS_EACH(process, *sandbox)
        if (is_judged(audit->cast, process) &&
            (process_has_uid(process, 0) || process->dumpable == SHOWN_NO))
            return true;
    return (!facts_are_live(audit->facts) || sandbox->has_config) &&
           workload_starts_as_root(audit->arena, audit->facts);
}

static void check_code_writable(const struct audit *audit, struct evidence *out)
{
    AUTO_MAP struct map flagged = {0};

    if (!root_loads_code(audit))
        return;
    LIST_EACH(entry, audit->parties->entry_point)
        flag_writable(audit, *entry, &flagged, out);
    LIST_EACH(path, audit->facts->config.python_path) {
        const struct entry *folder =
            (*path)[0] == '/' ? tree_find(&audit->facts->tree, *path) : NULL;

        if (folder)
            flag_writable(audit, folder, &flagged, out);
    }
    TREE_EACH(entry, &audit->facts->tree)
        if (entry_present(entry) && is_python_code(entry) && !is_out_of_the_way(audit, entry))
            flag_writable(audit, entry, &flagged, out);
}

static void describe_code_writable(const struct audit *audit, const hit_list *hits,
                                   struct finding *out)
{
    out->message = arena_printf(
        audit->arena, "the workload can change code that root loads, through %s",
        phrase_count(audit->arena, hits->count, "file or folder", "files and folders"));
    out->fix = "give the code and each folder above it to root, with no write access for others";
}

const struct rule bytecode_rules[] = {
    {
        .id = "python-source",
        .title = "first-party Python source is in the filesystem",
        .severity = SEVERITY_MEDIUM,
        .needs = FACT_FILES,
        .check = check_python_source,
        .describe = describe_python_source,
    },
    {
        .id = "source-in-layer",
        .title = "a lower layer still holds deleted source",
        .severity = SEVERITY_MEDIUM,
        .needs = FACT_FILES | FACT_LAYERS,
        .check = check_source_in_layer,
        .describe = describe_source_in_layer,
    },
    {
        .id = "bytecode-readable",
        .title = "the workload can read first-party bytecode",
        .severity = SEVERITY_MEDIUM,
        .needs = FACT_FILES | FACT_WORKLOAD,
        .moot_for_root = true,
        .check = check_bytecode_readable,
        .describe = describe_bytecode_readable,
    },
    {
        .id = "code-writable",
        .title = "the workload can change code that root loads",
        .severity = SEVERITY_HIGH,
        .needs = FACT_FILES | FACT_WORKLOAD,
        .moot_for_root = true,
        .check = check_code_writable,
        .describe = describe_code_writable,
    },
    {0},
};
