/* Knows the names of credential and configuration files. */
#include "scanner/content/file_type.h"

#include "scanner/base/text.h"

#define HEAD_SIZE 1024

/* The names of files that exist to hold credentials. */
static const char credential_names[] =
    ".env .env.* .envrc *.env environment .pypirc .npmrc npmrc .yarnrc .yarnrc.yml pip.conf "
    "pip.ini uv.toml .condarc .git-credentials .gitconfig .dockercfg .dockerconfigjson "
    "kubeconfig *.kubeconfig .boto .s3cfg rclone.conf .my.cnf .terraformrc credentials.tfrc.json "
    "application_default_credentials.json .claude.json .credentials.json .mcp.json "
    ".aider.conf.yml claude_desktop_config.json";

/* Credential files that are known by their folder and name together. */
static const char credential_paths[] =
    ".aws/credentials .aws/config .docker/config.json containers/auth.json .kube/config "
    ".git/config git/credentials .azure/*.json .oci/config .cargo/credentials* gh/hosts.yml "
    "glab-cli/config.yml pypoetry/auth.toml .kaggle/kaggle.json .claude/settings*.json "
    ".codex/auth.json .codex/config.toml .gemini/oauth_creds.json .gemini/settings.json "
    "github-copilot/*.json .continue/config.* .cursor/mcp.json opencode/auth.json "
    "huggingface/stored_tokens";

/* Files that hold one token and nothing else. */
static const char bare_paths[] = "huggingface/token .huggingface/token serviceaccount/token "
                                 "*/.vault-token secrets/*";

/* The keys to Rails' encrypted credentials, which are such files too. */
static const char rails_keys[] = "*/master.key master.key credentials/*.key";

static const char config_suffixes[] =
    "json jsonc yaml yml toml ini cfg conf cnf config properties tfvars tfstate";

static bool is_utf16(struct cursor head)
{
    size_t zeros = 0;

    for (size_t i = 0; i < head.left; i++) {
        if (head.at[i] == 0 && i % 2 == 1 && head.at[i - 1] == 0)
            return false;
        zeros += head.at[i] == 0;
    }
    return zeros * 4 >= head.left || cursor_starts(head, "\xff\xfe") ||
           cursor_starts(head, "\xfe\xff");
}

bool file_type_is_text(struct cursor head)
{
    head = cursor_slice(head, 0, HEAD_SIZE);
    return !cursor_has_byte(head, 0) || is_utf16(head);
}

/* The last two parts of the path: the folder's name and the file's. */
static const char *folder_and_name(const char *path)
{
    const char *name = path_name(path);
    const char *slash = name > path ? memrchr(path, '/', (size_t)(name - path - 1)) : NULL;

    return slash ? slash + 1 : path;
}

static bool is_config(const char *name, struct cursor head)
{
    const char *dot = strrchr(name, '.');

    if (dot && dot != name)
        return text_matches(dot + 1, config_suffixes);
    head = cursor_trim(cursor_without_bom(cursor_slice(head, 0, HEAD_SIZE)));
    return cursor_starts(head, "{") || cursor_starts(head, "[") ||
           cursor_contains(head, "apiVersion:") || text_matches(name, "config credentials");
}

enum text_kind file_type_text_kind(const char *path, struct cursor head)
{
    const char *name = path_name(path);
    const char *end = folder_and_name(path);

    if (!file_type_is_text(head))
        return TEXT_ANY;
    if (text_ends(name, ".py") || text_ends(name, ".js") || text_ends(name, ".h"))
        return TEXT_PLAIN; /* most files end here, and skip the slower tests */
    if (text_matches(name, credential_names) || text_matches(end, credential_paths))
        return text_matches(name, "*example* *sample* *template* *.dist") ? TEXT_CONFIG
                                                                          : TEXT_SETTINGS;
    if (text_matches(name, ".netrc _netrc netrc"))
        return TEXT_NETRC;
    if (text_matches(name, ".pgpass pgpass.conf"))
        return TEXT_PGPASS;
    if (text_ends(name, ".key") && text_matches(end, rails_keys))
        return TEXT_BARE;
    if (is_config(name, head))
        return TEXT_CONFIG;
    return name[0] && !strchr(name + 1, '.') && text_matches(end, bare_paths) ? TEXT_BARE
                                                                              : TEXT_PLAIN;
}

bool file_type_is_credential_folder(const char *name)
{
    const char *const lists[] = {credential_paths, bare_paths};

    for (size_t i = 0; i < LENGTH(lists); i++)
        for (const char *at = lists[i]; name[0] && (at = strstr(at, name)); at++)
            if ((at == lists[i] || at[-1] == ' ') && at[strlen(name)] == '/' && !strchr(name, ' '))
                return true;
    return false;
}

bool file_type_is_python_script(struct cursor head)
{
    head = cursor_without_bom(cursor_slice(head, 0, HEAD_SIZE));
    if (!cursor_skip(&head, "#!"))
        return false;

    struct cursor line = cursor_until(&head, '\n');
    if (cursor_starts(head, "PK\3\4")) /* a zip app */
        return false;
    for (struct cursor word = cursor_word(&line); word.left > 0; word = cursor_word(&line)) {
        struct cursor name = word;

        while (word.left > 0)
            name = cursor_until(&word, '/');
        if (cursor_starts(name, "python") || cursor_starts(name, "pypy"))
            return true;
    }
    return false;
}
