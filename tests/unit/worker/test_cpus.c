#include <stdio.h>
#include <sys/stat.h>

#include "scanner/base/arena.h"
#include "scanner/worker/cpus.h"
#include "tests/unit/unit.h"

/* A folder comes before what is in it. */
static const char *const tree[][2] = {
    {"cpu.max", "max 100000\n"},
    {"pod", NULL},
    {"pod/cpu.max", "250000 100000\n"},
    {"pod/app", NULL},
    {"pod/app/cpu.max", "800000 100000\n"},
    {"cpu", NULL},
    {"cpu/cpu.cfs_quota_us", "200000\n"},
    {"cpu/cpu.cfs_period_us", "50000\n"},
    {"cpu/free", NULL},
    {"cpu/free/cpu.cfs_quota_us", "-1\n"},
    {"cpu/free/cpu.cfs_period_us", "100000\n"},
};

static void the_least_quota_of_any_ancestor_holds(void **state)
{
    AUTO_ARENA struct arena arena = {0};
    const char *root = mkdtemp(arena_string(&arena, "/tmp/sbx-audit-test-XXXXXX"));

    for (size_t i = 0; i < LENGTH(tree); i++) {
        const char *path = arena_printf(&arena, "%s/%s", root, tree[i][0]);
        FILE *file = tree[i][1] ? fopen(path, "we") : NULL;

        assert_true(file ? fputs(tree[i][1], file) >= 0 && fclose(file) == 0
                         : mkdir(path, 0700) == 0);
    }
    assert_int_equal(cpus_by_quota("0::/\n", root), SIZE_MAX);
    assert_int_equal(cpus_by_quota("0::/pod/app\n", root), 3);
    assert_int_equal(cpus_by_quota("3:cpuset:/pod\n0::/\n", root), SIZE_MAX);
    assert_int_equal(cpus_by_quota("2:cpu,cpuacct:/free\n0::/\n", root), 4);
    assert_int_equal(cpus_by_quota("2:cpu:/docker/not-mounted-here\n", root), 4);

    for (size_t i = LENGTH(tree); i-- > 0;)
        assert_int_equal(remove(arena_printf(&arena, "%s/%s", root, tree[i][0])), 0);
    assert_int_equal(rmdir(root), 0);
}

RUN(TEST(the_least_quota_of_any_ancestor_holds))
