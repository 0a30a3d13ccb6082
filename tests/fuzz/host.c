/* Takes the place of the host's /proc, its runtimes' folders, and the standard streams. */
#include "tests/fuzz/host.h"

#include <glob.h>
#include <sys/stat.h>

#include "scanner/base/text.h"
#include "scanner/proc/handle.h"
#include "scanner/tree/mounts.h"
#include "tests/fuzz/audit.h"

#define HOST_PROCESSES 2

void host_take_files(struct fuzz *fuzz)
{
    do {
        struct cursor bytes = fuzz_part(fuzz);
        const char *ending = cursor_string(&fuzz->arena, cursor_until(&bytes, '\n'));

        LIST_PUSH(&fuzz->arena, fuzz->host_files, (struct fuzz_host_file){ending, bytes});
    } while (fuzz->input.left > 0);
}

static bool host_is_fake(void)
{
    return fuzz_current() && fuzz_current()->host_files.count > 0;
}

static int read_fake_file(struct buffer *out, const char *path)
{
    LIST_EACH(file, fuzz_current()->host_files) {
        if (text_ends(path, file->ending)) {
            buffer_append(out, file->bytes.at, file->bytes.left);
            return 0;
        }
    }
    return -ENOENT;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*)
__typeof__(buffer_read_at) __wrap_buffer_read_at, __real_buffer_read_at;
__typeof__(buffer_read_file) __wrap_buffer_read_file, __real_buffer_read_file;
__typeof__(buffer_read_regular) __wrap_buffer_read_regular, __real_buffer_read_regular;
__typeof__(glob) __wrap_glob64;
__typeof__(list_numbers) __wrap_list_numbers;
__typeof__(list_numbers_and_inodes) __wrap_list_numbers_and_inodes;
__typeof__(open_numbered) __wrap_open_numbered;
__typeof__(read_link) __wrap_read_link;
__typeof__(statx_cached) __wrap_statx_cached;
__typeof__(handle_open) __wrap_handle_open;
__typeof__(process_start) __wrap_process_start;
__typeof__(process_parent) __wrap_process_parent;
__typeof__(process_lives) __wrap_process_lives;
__typeof__(stat) __wrap_stat64, __real_stat64;
__typeof__(usleep) __wrap_usleep;
int __wrap_output_to_stdout(const struct buffer *bytes, struct error *err);
void __wrap_output_complaint(struct matcher *matcher, const char *message);

int __wrap_buffer_read_at(struct buffer *buffer, int folder_fd, const char *name, size_t limit)
{
    return host_is_fake() ? read_fake_file(buffer, name)
                          : __real_buffer_read_at(buffer, folder_fd, name, limit);
}

int __wrap_buffer_read_file(struct buffer *buffer, const char *path, size_t limit)
{
    return host_is_fake() ? read_fake_file(buffer, path)
                          : __real_buffer_read_file(buffer, path, limit);
}

int __wrap_buffer_read_regular(struct buffer *buffer, const char *path, size_t limit)
{
    return host_is_fake() ? read_fake_file(buffer, path)
                          : __real_buffer_read_regular(buffer, path, limit);
}

int __wrap_stat64(const char *path, struct stat *out)
{
    errno = ENOENT;
    return host_is_fake() ? -1 : __real_stat64(path, out);
}

int __wrap_glob64(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *out)
{
    *out = (glob_t){0};
    return GLOB_NOMATCH;
}

int __wrap_list_numbers(struct arena *arena, int folder_fd, const char *name, size_t limit,
                        id_list *out)
{
    for (uint32_t i = 0; i < HOST_PROCESSES; i++)
        LIST_PUSH(arena, *out, HOST_FIRST_PID + i);
    return 0;
}

int __wrap_list_numbers_and_inodes(struct arena *arena, int folder_fd, const char *name,
                                   size_t limit, id_list *out, inode_list *inodes)
{
    int r = __wrap_list_numbers(arena, folder_fd, name, limit, out);

    LIST_EACH(number, *out)
        LIST_PUSH(arena, *inodes, *number);
    return r;
}

int __wrap_open_numbered(int folder_fd, const char *parent, uint32_t number)
{
    return dup(fuzz_file(fuzz_current(), cursor_of("")));
}

char *__wrap_read_link(struct arena *arena, int folder_fd, const char *name)
{
    AUTO_BUFFER struct buffer target = {0};
    int r = read_fake_file(&target, name);

    errno = -r;
    return r < 0 ? NULL : arena_string(arena, buffer_text(&target));
}

int __wrap_statx_cached(int folder_fd, const char *name, int flags, struct statx *out)
{
    *out = (struct statx){.stx_mode = S_IFREG, .stx_ino = strlen(name)};
    return 0;
}

int __wrap_handle_open(struct handle *handle, uint32_t pid, uint64_t started)
{
    *handle = HANDLE_CLOSED;
    return 0;
}

uint64_t __wrap_process_start(uint32_t pid)
{
    return pid;
}

uint32_t __wrap_process_parent(uint32_t pid)
{
    return HOST_FIRST_PID;
}

bool __wrap_process_lives(uint32_t pid, uint64_t started)
{
    return true;
}

int __wrap_usleep(useconds_t microseconds)
{
    return 0;
}

int __wrap_output_to_stdout(const struct buffer *bytes, struct error *err)
{
    fuzz_check_text(buffer_view(bytes));
    return 0;
}

void __wrap_output_complaint(struct matcher *matcher, const char *message)
{
    fuzz_touch_text(message);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*)
