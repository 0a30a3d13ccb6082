#include "scanner/image/source.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "scanner/base/cursor.h"
#include "scanner/base/text.h"

#define PATH_FORMS "/* ./* ../* . .. *.tar *.tar.gz *.tgz *.tar.zst"

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static int open_path(struct arena *arena, const char *path, struct source *source,
                     struct error *err)
{
    struct stat status;

    /* Opening a FIFO must not wait for its writer, or --timeout could not end the wait. */
    source->fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (source->fd < 0 || fstat(source->fd, &status) < 0)
        return error_system(err, -errno, "cannot open %s", path);

    source->label = path;
    source->kind = source->kind ?: S_ISDIR(status.st_mode) ? "oci" : NULL;
    source->prefix = arena_printf(arena, "%s:%s", source->kind ?: "docker-archive", path);
    return 0;
}

/* PATH[:NAME]. Both can hold colons, so the path is the longest part that exists. */
static int open_prefixed(struct arena *arena, struct cursor rest, struct source *source,
                         struct error *err)
{
    for (size_t len = rest.left; len > 0; len--) {
        const char *path = cursor_string(arena, cursor_slice(rest, 0, len));

        if ((len < rest.left && rest.at[len] != ':') || !exists(path))
            continue;
        if (len < rest.left)
            source->name = cursor_string(arena, cursor_slice(rest, len + 1, rest.left));
        return open_path(arena, path, source, err);
    }
    return open_path(arena, cursor_string(arena, rest), source, err);
}

static int open_standard_input(struct source *source, struct error *err)
{
    if (isatty(STDIN_FILENO))
        return error_set(err, -EINVAL,
                         "standard input is a terminal; pipe an image in, as in docker save foo | "
                         "sbx-audit --image -");
    source->kind = "stdin";
    source->label = "standard input";
    source->prefix = "docker-archive:FILE";
    source->fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    return source->fd < 0 ? error_system(err, -errno, "cannot read standard input") : 0;
}

static int open_in_engine(const char *name, int64_t deadline, struct source *source,
                          struct error *err)
{
    int r = engine_name_valid(name) ? export_start(&source->export, name, deadline, err)
                                    : error_set(err, -ENOENT, "that is not a valid image name");

    source->kind = source->export.source;
    source->label = name;
    source->prefix = "docker-archive:FILE";
    if (r == -ENOENT && exists(name))
        return error_set(
            err, r,
            "%s is a path here, and no local image (%s); if you mean the path, use --image ./%s",
            name, err->message, name);
    if (r == -ENOENT)
        return error_set(err, r,
                         "%s was not found (%s); build or pull it first, or give an archive", name,
                         err->message);
    if (r < 0)
        return error_wrap(err, r, "cannot look for %s", name);
    source->fd = fcntl(source->export.child.fd, F_DUPFD_CLOEXEC, 0);
    return source->fd < 0 ? error_system(err, -errno, "cannot read the engine's stream") : 0;
}

int source_open(struct arena *arena, const char *reference, int64_t deadline, struct source *source,
                struct error *err)
{
    static const char *const path_prefixes[] = {"docker-archive", "oci-archive", "oci"};
    struct cursor rest = cursor_of(reference);

    if (text_equals(reference, "-"))
        return open_standard_input(source, err);
    if (cursor_skip(&rest, "docker-daemon:"))
        return open_in_engine(cursor_string(arena, rest), deadline, source, err);
    if (cursor_skip(&rest, "docker://"))
        return error_set(err, -ENOTSUP,
                         "this version does not read from registries; pull the image first, and "
                         "give its name without docker://");
    for (size_t i = 0; i < LENGTH(path_prefixes); i++) {
        if (cursor_skip(&rest, arena_printf(arena, "%s:", path_prefixes[i]))) {
            source->kind = path_prefixes[i];
            return open_prefixed(arena, rest, source, err);
        }
    }
    if (text_matches(reference, PATH_FORMS))
        return open_path(arena, reference, source, err);
    return open_in_engine(reference, deadline, source, err);
}

void source_close(struct source *source)
{
    fd_close(&source->fd);
    export_stop(&source->export);
}
