#include "scanner/base/beneath.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "scanner/base/cursor.h"
#include "scanner/base/limits.h"

/* What is open on the way down. Going back along it, ".." cannot be led astray by a rename. */
struct trail {
    int fds[LIMIT_WALK_DEPTH];
    size_t depth;
};

static void trail_clear(struct trail *trail)
{
    while (trail->depth > 0)
        fd_close(&trail->fds[--trail->depth]);
}

int open_beneath(int root_fd, const char *path)
{
    AUTO(trail_clear) struct trail trail = {0};
    AUTO_ARENA struct arena arena = {0};
    struct cursor rest = cursor_of(path);
    char link[LIMIT_PATH];

    for (int hops = 0; rest.left > 0;) {
        const char *name = cursor_string(&arena, cursor_until(&rest, '/'));
        struct stat status;

        if (strcmp(name, "..") == 0 && trail.depth > 0)
            fd_close(&trail.fds[--trail.depth]);
        if (strspn(name, ".") == strlen(name) && strlen(name) <= 2)
            continue;

        AUTO_FD int fd = openat(trail.depth > 0 ? trail.fds[trail.depth - 1] : root_fd, name,
                                O_PATH | O_NOFOLLOW | O_CLOEXEC);
        if (fd < 0 || fstat(fd, &status) < 0)
            return -errno;
        if (trail.depth == LIMIT_WALK_DEPTH || hops > LIMIT_SYMLINK_HOPS)
            return -ELOOP;
        if (!S_ISLNK(status.st_mode)) {
            trail.fds[trail.depth++] = MOVE(fd, -1);
            continue;
        }

        ssize_t len = readlinkat(fd, "", link, sizeof(link));
        if (len <= 0)
            return len < 0 ? -errno : -ENOENT;
        if (link[0] == '/')
            trail_clear(&trail);
        rest =
            cursor_of(arena_printf(&arena, "%.*s/%s", (int)len, link, cursor_string(&arena, rest)));
        hops++;
    }
    return trail.depth > 0 ? trail.fds[--trail.depth] : -EISDIR;
}
