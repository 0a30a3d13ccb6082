/* A build tool. It writes each confinement's seccomp filter as C, so that no worker waits for
 * libseccomp: compile-filters OUTPUT.c
 *
 * A call that is not listed fails with ENOSYS. libc then falls back on an older call, and no
 * collector mistakes the failure for a denial, which it might report as a fact about the target. */
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "scanner/base/cursor.h"
#include "scanner/base/error.h"
#include "scanner/worker/confinement.h"

#define IN(confinement) (1U << CONFINE_##confinement)
#define EVERY           ((1U << CONFINEMENTS) - 1)
#define IN_PROC         (IN(PROCESSES) | IN(MEMORY) | IN(ACCESS_TESTS) | IN(PROBE_SETUP))
#define SANITIZER       (SANITIZED ? EVERY : 0)
#define READERS         (IN(FILES) | IN_PROC | IN(PROBES) | IN(QUESTIONS) | SANITIZER)
#define SENDERS         (IN(PROBE_SETUP) | IN(PROBES) | IN(QUESTIONS))

#define BITS(index, mask, bits)               \
    {                                         \
        index, SCMP_CMP_MASKED_EQ, mask, bits \
    }
#define IS(index, value) BITS(index, UINT32_MAX, value)

#define WRITES       (O_ACCMODE | O_CREAT | O_TRUNC | (O_TMPFILE & ~O_DIRECTORY))
#define PAGEMAP_SCAN 0xc0606610

static const struct {
    uint32_t confinements;
    const char *calls;
    struct scmp_arg_cmp conditions[2];
} allowed[] = {
    /* The calls of this row are the commonest, and come first in the filter. */
    {EVERY, "read pread64 write futex close lseek newfstatat fstat statx poll ppoll dup", {{0}}},
    {EVERY, "brk munmap mremap mprotect madvise exit exit_group restart_syscall", {{0}}},
    {EVERY, "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack rseq set_robust_list", {{0}}},
    {EVERY, "clock_gettime gettimeofday time nanosleep clock_nanosleep getrandom", {{0}}},
    {EVERY, "getpid getppid gettid getuid geteuid getgid getegid getgroups", {{0}}},
    {EVERY, "sched_getaffinity sched_yield sysinfo uname getrlimit wait4 waitid", {{0}}},
    {EVERY, "prlimit64", {IS(0, 0)}},
    {EVERY, "mmap", {BITS(3, MAP_SHARED, 0)}},
    {EVERY, "clone", {BITS(0, CLONE_THREAD, CLONE_THREAD)}},
    {EVERY, "fcntl", {IS(1, F_GETFL)}},
    {EVERY, "fcntl", {IS(1, F_GETFD)}},
    {EVERY, "fcntl", {IS(1, F_SETFD)}},

    /* A worker needs these to confine itself further. */
    {EVERY,
     "capget capset landlock_create_ruleset landlock_add_rule landlock_restrict_self",
     {{0}}},
    {EVERY, "prctl", {IS(0, PR_SET_NO_NEW_PRIVS)}},
    {EVERY, "prctl", {IS(0, PR_SET_SECCOMP)}},
    {EVERY, "prctl", {IS(0, PR_SET_PDEATHSIG)}},
    {EVERY, "prctl", {IS(0, PR_SET_DUMPABLE), IS(1, 0)}},

    /* openat2 is not allowed, because a filter cannot see its flags. */
    {READERS, "openat", {BITS(2, WRITES, 0)}},
    {READERS, "getdents64 readlink readlinkat faccessat faccessat2 access stat lstat", {{0}}},
    {READERS, "statfs fstatfs", {{0}}},
    /* A sweep's reader of an image is confined as a reader of processes first. */
    {IN(FILES) | IN(PROCESSES), "flistxattr fgetxattr llistxattr lgetxattr fchdir", {{0}}},
    {IN(FILES) | IN_PROC, "setfsuid setfsgid", {{0}}}, /* see owner_ids.h */
    {IN(FILES) | IN_PROC, "prctl", {IS(0, PR_GET_PDEATHSIG)}},
    {IN_PROC, "kill", {IS(1, 0)}},
    {IN(MEMORY), "ioctl", {IS(1, PAGEMAP_SCAN)}},
    {IN(ACCESS_TESTS) | IN(PROBE_SETUP), "setresuid setresgid setgroups", {{0}}},
    {SENDERS, "socket", {IS(0, AF_INET)}},
    {SENDERS, "socket", {IS(0, AF_INET6)}},
    {IN(QUESTIONS), "socket", {IS(0, AF_UNIX)}},
    {SENDERS, "connect sendto recvfrom recvmsg getsockname setsockopt setrlimit", {{0}}},
    {SENDERS | IN(CAPTURE), "getsockopt", {{0}}},

    {SANITIZER, "ptrace prctl getdents", {{0}}},
    {SANITIZER, "open", {BITS(1, WRITES, 0)}},
    {SANITIZER, "clone", {BITS(0, CLONE_UNTRACED, CLONE_UNTRACED)}},
};

static void check(bool worked)
{
    if (!worked)
        error_fatal("a seccomp filter could not be written");
}

static void allow(scmp_filter_ctx filter, size_t row)
{
    AUTO_ARENA struct arena arena = {0};
    const struct scmp_arg_cmp *conditions = allowed[row].conditions;
    unsigned count = (conditions[0].op != 0 ? 1U : 0) + (conditions[1].op != 0 ? 1U : 0);

    for (struct cursor calls = cursor_of(allowed[row].calls); calls.left > 0;) {
        int call = seccomp_syscall_resolve_name(cursor_string(&arena, cursor_word(&calls)));

        if (call < 0) /* this processor has no such call */
            continue;
        check(seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, call, count, conditions) == 0);
        check(row > 0 || seccomp_syscall_priority(filter, call, UINT8_MAX) == 0);
    }
}

static void write_filter(FILE *out, enum confinement confinement)
{
    scmp_filter_ctx filter = memory_check(seccomp_init(SCMP_ACT_ERRNO(ENOSYS)));
    AUTO_FD int fd = memfd_create("filter", MFD_CLOEXEC);
    size_t count = 0;

    for (size_t row = 0; row < LENGTH(allowed); row++)
        if (allowed[row].confinements & 1U << confinement)
            allow(filter, row);
    /* A binary tree would load faster than this list. But the tree that libseccomp 2.5.4 makes of
     * these rules allows a call that they deny. */
    check(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS)) == 0 &&
          seccomp_export_bpf(filter, fd) == 0 && lseek(fd, 0, SEEK_SET) == 0);
    seccomp_release(filter);

    (void)fputs("    {.filter = (struct sock_filter[]){\n", out);
    for (struct sock_filter instruction;
         read(fd, &instruction, sizeof(instruction)) == sizeof(instruction); count++)
        (void)fprintf(out, "        {%u, %u, %u, %uU},\n", instruction.code, instruction.jt,
                      instruction.jf, instruction.k);
    (void)fprintf(out, "    }, .len = %zu},\n", count);
}

int main(int argc, char **argv)
{
    FILE *out = argc == 2 ? fopen(argv[1], "we") : NULL;

    if (!out)
        error_fatal("usage: compile-filters OUTPUT.c");
    (void)fputs("#include \"scanner/worker/confinement.h\"\n\n"
                "const struct sock_fprog confinement_filters[CONFINEMENTS] = {\n",
                out);
    for (enum confinement confinement = 0; confinement < CONFINEMENTS; confinement++)
        write_filter(out, confinement);
    (void)fputs("};\n", out);
    check(!ferror(out) && fclose(out) == 0);
    return EXIT_SUCCESS;
}
