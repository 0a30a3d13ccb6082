/* Preloaded into the scanner, it fails one allocation, in whichever process makes it.
 *
 * SBX_LEDGER names a file of 32-bit numbers: which allocation is to fail, from 1, and how many
 * there have been. Where none is to fail, the rest of the file gets a mark of each one's callers.
 * The file is mapped at start-up, because a worker can open nothing. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FRAMES       8
#define WITHIN_PAGE  0xfff /* the part of an address that is the same in every run */
#define SETUP_FAILED 99

/* glibc's own, under names that this file does not replace. */
void *next_malloc(size_t size) __asm__("__libc_malloc");
void *next_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *next_realloc(void *old, size_t size) __asm__("__libc_realloc");
void *next_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

static struct ledger {
    uint32_t failing;
    atomic_uint count;
    uint32_t marks[];
} * ledger;
static size_t room;
static void *(*next_mmap)(void *, size_t, int, int, int, off_t);

__attribute__((constructor)) static void open_ledger(void)
{
    int fd = open(getenv("SBX_LEDGER") ?: "", O_RDWR | O_CLOEXEC);
    void *frame = NULL;
    struct stat status;

    next_mmap = dlsym(RTLD_NEXT, "mmap64");
    (void)backtrace(&frame, 1); /* its first call loads a library */
    if (fd < 0 || fstat(fd, &status) < 0)
        _exit(SETUP_FAILED);

    void *shared =
        next_mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (shared == MAP_FAILED)
        _exit(SETUP_FAILED);
    (void)close(fd);
    room = ((size_t)status.st_size - sizeof(*ledger)) / sizeof(*ledger->marks);
    ledger = shared;
}

static uint32_t mark_of_callers(void)
{
    void *frames[FRAMES];
    uint32_t mark = 0;

    for (int i = backtrace(frames, FRAMES); i-- > 0;)
        mark = mark * 1000003 + (uint32_t)((uintptr_t)frames[i] & WITHIN_PAGE);
    return mark;
}

static bool fails(void)
{
    if (!ledger)
        return false;

    uint32_t earlier = atomic_fetch_add(&ledger->count, 1);
    if (ledger->failing == 0 && earlier < room)
        ledger->marks[earlier] = mark_of_callers();
    if (earlier + 1 != ledger->failing)
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return fails() ? NULL : next_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return fails() ? NULL : next_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
    return fails() ? NULL : next_realloc(old, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return fails() ? NULL : next_memalign(alignment, size);
}

int posix_memalign(void **out, size_t alignment, size_t size)
{
    *out = aligned_alloc(alignment, size);
    return *out ? 0 : ENOMEM;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    return fails() ? MAP_FAILED : next_mmap(address, size, protection, flags, fd, offset);
}
