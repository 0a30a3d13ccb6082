#include "scanner/image/engine.h"

#include <ctype.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "scanner/base/buffer.h"
#include "scanner/base/deadline.h"
#include "scanner/base/limits.h"
#include "scanner/base/text.h"
#include "scanner/image/engine_api.h"

#define NOT_INSTALLED 127
#define EXIT_GRACE    2000 /* milliseconds for a process to end, once its output is no longer read */

bool engine_name_valid(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("._-/:@", *at))
            return false;
    return isalnum((unsigned char)name[0]) && !strstr(name, "..") && !strstr(name, "//");
}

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

static const char *program_of(const struct export *export)
{
    return text_equals(export->source, "podman") ? "podman" : "docker";
}

static int run_engine(struct export *export, const char *noun, const char *verb, const char *option,
                      const char *name, struct error *err)
{
    int r = fork_exporter(export, err);

    if (r < 0 || export->child.pid > 0)
        return r;
    execlp(program_of(export), program_of(export), noun, verb, option, name, NULL);
    _exit(NOT_INSTALLED);
}

/* Reads the rest of its output, into `kept` unless that is NULL. False if it has not ended by the
 * deadline. */
static bool await_end(const struct child *child, int64_t deadline, struct buffer *kept)
{
    char block[4 * KIB];
    ssize_t got = 1;

    while (got > 0 && !deadline_passed(deadline))
        if (poll(&(struct pollfd){.fd = child->fd, .events = POLLIN}, 1,
                 deadline_left(deadline, INT32_MAX)) > 0 &&
            (got = read(child->fd, block, sizeof(block))) > 0 && kept &&
            kept->len <= LIMIT_METADATA)
            buffer_append(kept, block, (size_t)got);
    explicit_bzero(block, sizeof(block));
    return got <= 0;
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

/* -ENOENT if it exits with 1, which is how Podman's `exists` and Docker's `inspect` say no. */
static int ask_engine(struct export *export, const char *noun, const char *verb, const char *name,
                      int64_t deadline, struct buffer *answer, struct error *err)
{
    int r = run_engine(export, noun, verb, "--", name, err);
    if (r < 0)
        return r;
    if (!await_end(&export->child, clock_now() + deadline_left(deadline, LIMIT_ENGINE_REPLY * 1000),
                   answer))
        return error_set(err, -ETIMEDOUT, "it did not answer");

    int status = child_wait(&export->child);
    if (status == 0)
        return 0;
    if (WEXITSTATUS(status) == NOT_INSTALLED)
        return error_set(err, -ECONNREFUSED, "not installed");
    return WEXITSTATUS(status) == 1 ? -ENOENT : explain_failure(export, err);
}

/* What is asked of each engine in turn: an image's export, or else a container's description. */
struct request {
    struct arena arena;
    const char *name;
    int64_t deadline;
    struct export *export;
    cJSON **description;
};

static int by_command(struct request *q, struct error *err)
{
    AUTO_BUFFER struct buffer answer = {.sensitive = true};
    const char *noun = q->description ? "container" : "image";

    bool podman = text_equals(q->export->source, "podman");

    int r = podman ? ask_engine(q->export, noun, "exists", q->name, q->deadline, NULL, err) : 0;
    if (r == 0 && podman && !q->description)
        return run_engine(q->export, noun, "save", "--quiet", q->name, err);
    if (r < 0 ||
        (r = ask_engine(q->export, noun, "inspect", q->name, q->deadline, &answer, err)) < 0)
        return r;

    AUTO(json_wipe) cJSON *list = json_parse(buffer_view(&answer));
    if (!q->description)
        return run_engine(q->export, noun, "save", "--",
                          json_text(json_first(list), "Id") ?: q->name, err);
    *q->description = cJSON_DetachItemFromArray(list, 0);
    return 0;
}

static int by_api(struct request *q, const struct endpoint *endpoint, struct error *err)
{
    if (q->description)
        return engine_describe_container(endpoint, q->name, q->deadline, q->description, err);
    return export_by_api(q->export, &q->arena, endpoint, q->name, q->deadline, err);
}

static int try_docker(struct request *q, struct error *err)
{
    struct endpoint endpoint;

    q->export->source = "docker-daemon";
    int r = endpoint_of_docker(&q->arena, &endpoint, err);
    if (r < 0 && r != -EPROTONOSUPPORT)
        return -EINVAL;
    if ((r = r ?: by_api(q, &endpoint, err)) != -EPROTONOSUPPORT)
        return r;

    /* Over ssh, or in the portable build. With no command either, only a named engine is missed. */
    struct error why;
    r = by_command(q, &why);
    if (r == -ECONNREFUSED && !endpoint.by_default)
        return -EINVAL;
    *err = why;
    return r;
}

static int try_podman(struct request *q, struct error *err)
{
    struct endpoint endpoint;

    q->export->source = "podman";
    int r = endpoint_of_podman(&q->arena, &endpoint, err);
    if (r == 0)
        r = by_api(q, &endpoint, err);
    if (r == -EPROTONOSUPPORT || (r == -ECONNREFUSED && endpoint.by_default))
        return by_command(q, err);
    return r;
}

static void request_clear(struct request *q)
{
    arena_clear(&q->arena);
}

static int ask_engines(struct request request, struct error *err)
{
    AUTO(request_clear) struct request q = request;
    const char *absent = q.description ? "no such container" : "no such image";
    struct error docker_err = {0};
    struct error podman_err = {0};

    int docker = try_docker(&q, &docker_err);
    if (docker == 0)
        return 0;
    /* A Docker that is there, but fails, may well have it. Podman's namesake would be a guess. */
    if (docker != -ENOENT && docker != -ECONNREFUSED && docker != -EACCES)
        return error_set(err, docker, "Docker: %s", docker_err.message);

    int podman = try_podman(&q, &podman_err);
    if (podman == 0)
        return 0;
    return error_set(err, podman == -ETIMEDOUT ? podman : -ENOENT, "Docker: %s; Podman: %s",
                     docker == -ENOENT ? absent : docker_err.message,
                     podman == -ENOENT ? absent : podman_err.message);
}

int export_start(struct export *export, const char *name, int64_t deadline, struct error *err)
{
    return ask_engines((struct request){.name = name, .deadline = deadline, .export = export}, err);
}

int engine_inspect_container(const char *name, int64_t deadline, cJSON **out, const char **source,
                             struct error *err)
{
    AUTO(export_stop) struct export command = {.errors = -1};
    int r = ask_engines(
        (struct request){
            .name = name, .deadline = deadline, .export = &command, .description = out},
        err);

    *source = command.source;
    return r;
}

int export_finish(struct export *export, struct error *err)
{
    if (!await_end(&export->child, clock_now() + EXIT_GRACE, NULL) ||
        child_wait(&export->child) == 0)
        return 0; /* if it is still writing, it was the reader that gave up */
    explain_failure(export, err);
    return error_wrap(err, -EIO, "the engine could not export it");
}

void export_stop(struct export *export)
{
    child_stop(&export->child);
    fd_close(&export->errors);
}
