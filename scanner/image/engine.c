#include "scanner/image/engine.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "scanner/base/buffer.h"
#include "scanner/base/deadline.h"
#include "scanner/base/limits.h"
#include "scanner/image/engine_api.h"

#define NOT_INSTALLED 127
#define EXIT_GRACE    2000 /* milliseconds for a process to end, once its output is no longer read */

/* Returns in both processes. The child's standard output is the stream. */
static int fork_exporter(struct export *export, struct error *err)
{
    export_stop(export);
    export->errors = memfd_create("engine", MFD_CLOEXEC);
    if (export->errors < 0)
        return error_system(err, -errno, "cannot make a memory file");

    int r = child_fork(&export->child, err);
    if (r == 0 && export->child.pid == 0) {
        (void)signal(SIGPIPE, SIG_DFL);
        (void)fcntl(export->child.fd, F_SETPIPE_SZ, (int)MIB);
        if (dup2(export->child.fd, STDOUT_FILENO) < 0 || dup2(export->errors, STDERR_FILENO) < 0)
            _exit(EXIT_FAILURE);
    }
    return r;
}

static int export_by_api(struct export *export, struct arena *arena,
                         const struct endpoint *endpoint, const char *name, int64_t deadline,
                         struct error *err)
{
    const char *id = NULL;

    /* By its id, because a name without a tag would export every tag of that repository. */
    int r = engine_find_image(arena, endpoint, name, deadline, &id, err);
    if (r < 0 || (r = fork_exporter(export, err)) < 0 || export->child.pid > 0)
        return r;

    r = engine_export_image(endpoint, id, STDOUT_FILENO, err);
    if (r < 0)
        (void)dprintf(STDERR_FILENO, "%s\n", err->message);
    _exit(r < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

static int run_podman(struct export *export, const char *verb, const char *option, const char *name,
                      struct error *err)
{
    int r = fork_exporter(export, err);

    if (r < 0 || export->child.pid > 0)
        return r;
    execlp("podman", "podman", "image", verb, option, name, NULL);
    _exit(NOT_INSTALLED);
}

/* Reads and discards the rest of its output. False if it has not ended by the deadline. */
static bool await_end(const struct child *child, int64_t deadline)
{
    char block[4 * KIB];

    while (!deadline_passed(deadline))
        if (poll(&(struct pollfd){.fd = child->fd, .events = POLLIN}, 1,
                 deadline_left(deadline, INT32_MAX)) > 0 &&
            read(child->fd, block, sizeof(block)) <= 0)
            return true;
    return false;
}

static int explain_failure(const struct export *export, struct error *err)
{
    AUTO_BUFFER struct buffer said = {0};
    struct cursor last = cursor_of("it gave no reason");

    if (lseek(export->errors, 0, SEEK_SET) == 0 &&
        buffer_read_fd(&said, export->errors, LIMIT_METADATA) == 0)
        for (struct cursor rest = cursor_trim(buffer_view(&said)); rest.left > 0;)
            last = cursor_until(&rest, '\n');
    return error_set(err, -EIO, "%.*s", (int)last.left, (const char *)last.at);
}

static int export_by_command(struct export *export, const char *name, int64_t deadline,
                             struct error *err)
{
    int r = run_podman(export, "exists", "--", name, err);
    if (r < 0)
        return r;
    if (!await_end(&export->child,
                   clock_now() + deadline_left(deadline, LIMIT_ENGINE_REPLY * 1000)))
        return error_set(err, -ETIMEDOUT, "it did not answer");

    int status = child_wait(&export->child);
    if (status == 0)
        return run_podman(export, "save", "--quiet", name, err);
    if (WEXITSTATUS(status) == NOT_INSTALLED)
        return error_set(err, -ECONNREFUSED, "not installed");
    return WEXITSTATUS(status) == 1 ? -ENOENT : explain_failure(export, err);
}

static int try_docker(struct export *export, struct arena *arena, const char *name,
                      int64_t deadline, struct error *err)
{
    struct endpoint endpoint;

    export->source = "docker-daemon";
    if (endpoint_of_docker(arena, &endpoint, err) < 0)
        return -EINVAL;
    return export_by_api(export, arena, &endpoint, name, deadline, err);
}

static int try_podman(struct export *export, struct arena *arena, const char *name,
                      int64_t deadline, struct error *err)
{
    struct endpoint endpoint;

    export->source = "podman";
    int r = endpoint_of_podman(arena, &endpoint, err);
    if (r == 0)
        r = export_by_api(export, arena, &endpoint, name, deadline, err);
    if (r == -EPROTONOSUPPORT || (r == -ECONNREFUSED && endpoint.by_default))
        return export_by_command(export, name, deadline, err);
    return r;
}

int export_start(struct export *export, const char *name, int64_t deadline, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct error docker_err = {0};
    struct error podman_err = {0};

    int docker = try_docker(export, &arena, name, deadline, &docker_err);
    if (docker == 0)
        return 0;
    /* A Docker that is there, but fails, may well have it. Podman's namesake would be a guess. */
    if (docker != -ENOENT && docker != -ECONNREFUSED && docker != -EACCES)
        return error_set(err, docker, "Docker: %s", docker_err.message);

    int podman = try_podman(export, &arena, name, deadline, &podman_err);
    if (podman == 0)
        return 0;
    return error_set(err, podman == -ETIMEDOUT ? podman : -ENOENT, "Docker: %s; Podman: %s",
                     docker == -ENOENT ? "no such image" : docker_err.message,
                     podman == -ENOENT ? "no such image" : podman_err.message);
}

int export_finish(struct export *export, struct error *err)
{
    if (!await_end(&export->child, clock_now() + EXIT_GRACE) || child_wait(&export->child) == 0)
        return 0; /* if it is still writing, it was the reader that gave up */
    explain_failure(export, err);
    return error_wrap(err, -EIO, "the engine could not export it");
}

void export_stop(struct export *export)
{
    child_stop(&export->child);
    fd_close(&export->errors);
}
