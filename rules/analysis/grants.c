#include "rules/analysis/grants.h"

#include "rules/analysis/granted_file.h"
#include "rules/analysis/programs.h"
#include "rules/analysis/sudo.h"
#include "rules/analysis/workload.h"
#include "rules/data/granted_settings.h"
#include "scanner/base/limits.h"
#include "scanner/base/text.h"

#define PROGRAM_FOLDERS "/usr/bin /bin /usr/local/bin /usr/sbin /usr/lib/cargo/bin"
#define PRELOAD_FILE    "/etc/ld.so.preload"

#define INTERPRETER_GRANT                                                                      \
    .group = "interpreter",                                                                    \
    .one = "a shell, interpreter or similar tool is set-id or has capabilities",               \
    .many = "shells, interpreters or similar tools are set-id or have capabilities",           \
    .fix = "clear the bits and capabilities (chmod a-s, setcap -r): such a program lends its " \
           "privileges to any caller",                                                         \
    .is_always_reported = true

static const struct grant by_interpreter = {INTERPRETER_GRANT};
/* It has the identity of any unpackaged program, so that its fingerprint does not depend on whether
 * the scanner recognizes it. */
static const struct grant by_renamed_interpreter = {INTERPRETER_GRANT, .identity = "program"};
static const struct grant by_program = {
    "program", .one = "a program that matches no package is set-id or has capabilities",
    .many = "programs that match no package are set-id or have capabilities",
    .fix = "clear the bits and capabilities (chmod a-s, setcap -r), or let root alone run it",
    .is_always_reported = true};
static const struct grant by_root_password = {
    "password", .one = "a root account has an empty password",
    .many = "root accounts have an empty password", .fix = "lock the account: passwd --lock root"};
static const struct grant by_other_password = {
    "password of a user", .one = "a more privileged account has an empty password",
    .many = "more privileged accounts have an empty password",
    .fix = "lock the account: passwd --lock NAME"};
static const struct grant by_account_file = {
    "accounts", .one = "the workload can change whom su, sudo or doas lets become root",
    .fix = "let only root write the file and each folder above it, or set no_new_privs"};
static const struct grant by_preload_file = {
    "preload", .one = "the workload can choose a library that each set-uid program loads",
    .fix = "let only root write " PRELOAD_FILE " and /etc, or set no_new_privs"};

static const struct {
    const char *programs;
    const char *files;
} login_files[] = {
#define ROW(programs, files) {programs, files},
    FILES_OF_LOGINS(ROW)
#undef ROW
};

bool grants_file_raises_privilege(const struct rule_input *input, const struct entry *entry)
{
    const struct file *file = entry->file;

    if (!entry_present(entry) || !file_is_privileged(file) || input->workload->no_new_privs ||
        !reach_runs_privileged(input->workload, entry))
        return false;
    /* Without the group's run bit, the kernel ignores set-gid. */
    return (file->traits & TRAIT_CAPABILITIES) ||
           ((file->mode & S_ISUID) && file->uid != input->workload->uid) ||
           ((file->mode & S_ISGID) && (file->mode & S_IXGRP) &&
            !workload_in_group(input->workload, file->gid));
}

/* Names the program by its content: as the packaged program that it is a copy of, or by its
 * symbols. NULL if the program is not recognized. */
static const char *true_name(const struct rule_input *input, const struct entry *entry)
{
    const char *original =
        map_get(&input->facts->tree.originals, cursor_over(&entry->file, sizeof(void *)));
    const char *by_symbols = entry->file->details->name;

    return original && (!by_symbols || program_is_unrestricted(path_name(original)))
               ? path_name(original)
               : by_symbols;
}

/* A packaged program may embed an interpreter, and yet not run what its caller says. */
bool grants_file_is_unrestricted(const struct rule_input *input, const struct entry *entry)
{
    return program_is_unrestricted(entry->node->name) ||
           (entry->package->origin != ORIGIN_SYSTEM &&
            program_is_unrestricted(true_name(input, entry) ?: ""));
}

bool grants_user_is_privileged(const struct rule_input *input, uint32_t uid)
{
    PROCESS_EACH(process, input->facts->sandbox) {
        enum role role = role_of(input->roles, process);

        if ((role == ROLE_SUPERVISOR || role == ROLE_DECLARED) && process_has_uid(process, uid))
            return uid != input->workload->uid;
    }
    return uid == 0;
}

/* Which capabilities a file grants is not known, so any counts as root's. */
static uint32_t user_gained(const struct rule_input *input, const struct file *file)
{
    if (file->traits & TRAIT_CAPABILITIES)
        return 0;
    return file->mode & S_ISUID ? file->uid : input->workload->uid;
}

struct edge grants_edge_of_file(const struct rule_input *input, const struct entry *entry)
{
    enum origin origin = entry->package->origin;
    const struct grant *grant = &by_program;

    if (grants_file_is_unrestricted(input, entry))
        grant =
            program_is_unrestricted(entry->node->name) ? &by_interpreter : &by_renamed_interpreter;
    else if (origin == ORIGIN_UNKNOWN || origin == ORIGIN_SYSTEM)
        return (struct edge){0};

    struct location place = location_of(input, entry);
    const char *name = true_name(input, entry);
    if (name && !text_starts(entry->node->name, name) && origin != ORIGIN_SYSTEM)
        place.region = arena_printf(input->arena, "really %s", name);
    return (struct edge){user_gained(input, entry->file),
                         arena_printf(input->arena, "runs the privileged program %s", place.path),
                         .location = place, .subject = grant};
}

static bool runs_as_root(const struct rule_input *input, const struct entry *entry)
{
    return entry && entry->file->uid == 0 && (entry->file->mode & S_ISUID) &&
           grants_file_raises_privilege(input, entry);
}

/* The first of the names that is installed, or NULL. */
static const char *installed_program(struct arena *arena, const struct rule_input *input,
                                     const struct view *view, const char *names)
{
    for (struct cursor rest = cursor_of(names); rest.left > 0;) {
        const char *name = cursor_string(arena, cursor_word(&rest));

        for (struct cursor folders = cursor_of(PROGRAM_FOLDERS); folders.left > 0;) {
            const char *folder = cursor_string(arena, cursor_word(&folders));

            if (runs_as_root(input, view_find(view, arena_printf(arena, "%s/%s", folder, name))))
                return name;
        }
    }
    return NULL;
}

bool grants_program_is_installed(const struct rule_input *input, const struct view *view,
                                 const char *names)
{
    AUTO_ARENA struct arena scratch = {0};

    return installed_program(&scratch, input, view, names) != NULL;
}

/* Adds an edge if the workload can change a file that the set-uid program obeys. */
static void add_obeyed_file(const struct rule_input *input, const struct view *view,
                            const char *path, const char *program, const struct grant *grant,
                            struct edges *out)
{
    const struct edge *change = granted_path_change(input, view, path);

    if (!change)
        return;
    LIST_EACH(known, out->found)
        if (text_equals((*known)->location.path, change->location.path) && (*known)->effect)
            return;
    edges_add(input, out,
              (struct edge){0, change->act, .location = change->location,
                            .effect = arena_printf(input->arena, "runs %s for it, which reads %s",
                                                   program, path),
                            .effect_location = NOWHERE, .subject = grant});
}

static void check_login_files(const struct rule_input *input, const struct view *view,
                              struct edges *out)
{
    AUTO_ARENA struct arena scratch = {0};

    for (size_t i = 0; i < LENGTH(login_files); i++) {
        const char *program = installed_program(&scratch, input, view, login_files[i].programs);

        for (struct cursor rest = cursor_of(program ? login_files[i].files : ""); rest.left > 0;) {
            const char *path = cursor_string(&scratch, cursor_word(&rest));

            if (view_find(view, path))
                add_obeyed_file(input, view, path, program, &by_account_file, out);
        }
    }
}

static void add_empty_password(const struct rule_input *input, const struct account *account,
                               struct location place, struct edges *out)
{
    edges_add(input, out,
              (struct edge){account->id,
                            arena_printf(input->arena, "logs in as %s, whose password is empty",
                                         account->name),
                            .location = place,
                            .subject = account->id == 0 ? &by_root_password : &by_other_password});
}

/* Returns whether the workload's own password is empty. */
static bool check_passwords(const struct rule_input *input, const struct view *view,
                            struct edges *out)
{
    struct account_file passwd = account_file_of(view_find(view, "/etc/passwd"));
    struct account_file shadow = account_file_of(view_find(view, "/etc/shadow"));
    AUTO_MAP struct map shadowed = {0};
    bool has_su = grants_program_is_installed(input, view, "su");
    bool own_is_empty = false;

    if (passwd.unread || shadow.unread)
        LIST_PUSH(input->arena, out->gaps,
                  (struct gap){GAP_UNREADABLE, 0,
                               location_of(input, passwd.unread ? passwd.entry : shadow.entry),
                               input->roles->as_workload
                                   ? GRANTS_UNREAD_AS_WORKLOAD
                                   : "it was not read, so an empty password would not be seen"});
    for (size_t i = shadow.rows.count; i-- > 0;) /* backwards, so that a name's first row stays */
        map_put(&shadowed, cursor_of(shadow.rows.items[i].name), &shadow.rows.items[i]);

    LIST_EACH(account, passwd.rows) {
        const struct account *row =
            account->no_password ? account : map_get(&shadowed, cursor_of(account->name));

        if (!row || !row->no_password)
            continue;

        struct location place = location_of(input, row == account ? passwd.entry : shadow.entry);
        place.line = row->line;
        if (account->id != 0 && text_equals(account->name, input->workload->name))
            own_is_empty = true;
        else if (account->id == 0 || (has_su && account->id != NO_ID))
            add_empty_password(input, account, place, out);
    }
    return own_is_empty;
}

/* sudo and su are set-uid programs, so a nosuid mount disarms them. */
static void check_accounts(const struct rule_input *input, const struct view *view,
                           bool has_set_id_program, struct edges *out)
{
    AUTO_ARENA struct arena scratch = {0};
    const struct place *programs =
        view_resolve(&scratch, view, "/usr/bin") ?: view_resolve(&scratch, view, "/");
    size_t earlier_gaps = out->gaps.count;

    if (!has_set_id_program && programs && (programs->file.traits & TRAIT_NO_SET_ID))
        return;
    check_login_files(input, view, out);
    sudo_find_edges(input, view, check_passwords(input, view, out), out);
    /* A scanner that runs as the workload cannot read sudoers or shadow. Without any set-id program
     * those files do not matter, so their gaps are dropped. */
    if (input->roles->as_workload && !has_set_id_program)
        out->gaps.count = earlier_gaps;
}

/* glibc's loader reads this file even for a set-uid program. musl's has no such file. */
static void check_preload_file(const struct rule_input *input, const struct view *view,
                               const struct entry *program, struct edges *out)
{
    if (program && view_find(view, "/etc/ld.so.cache"))
        add_obeyed_file(input, view, PRELOAD_FILE, location_of(input, program).path,
                        &by_preload_file, out);
}

void grants_find_edges(const struct rule_input *input, struct edges *out)
{
    const struct entry *root_program = NULL;
    bool has_set_id_program = false;

    /* --wrap reads too few files to tell, and the rule is skipped. */
    if (input->workload->no_new_privs || input->facts->sandbox.is_wrapped)
        return;
    NOTABLE_EACH(entry, input->notable) {
        if (!grants_file_raises_privilege(input, entry))
            continue;
        has_set_id_program = true;
        if (runs_as_root(input, entry) &&
            (!root_program || strcmp(entry->node->name, root_program->node->name) < 0))
            root_program = entry;
        if (out->found.count > LOWERED(LIMIT_PLACES))
            continue;

        struct edge edge = grants_edge_of_file(input, entry);
        if (edge.subject && edge.to != input->workload->uid)
            edges_add(input, out, edge);
    }
    LIST_EACH(view, input->workload->views) {
        check_accounts(input, *view, has_set_id_program, out);
        check_preload_file(input, *view, root_program, out);
    }
}
