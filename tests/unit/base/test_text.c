#include "scanner/base/text.h"
#include "tests/unit/unit.h"

static void a_clean_path_never_leaves_the_root(void **state)
{
    static const char *const cases[][2] = {
        {"./a//b/", "a/b"},
        {"/", ""},
        {"../../a", "a"},
        {"a/b/../../..", ""},
        {"a/../b/./c", "b/c"},
        {"a/.../..b", "a/.../..b"},
        {"a/b.c", "a/b.c"},
        {"a/b/", "a/b"},
        {"a//b", "a/b"},
        {"a/.", "a"},
        {"..", ""},
        {"", ""},
    };
    AUTO_ARENA struct arena arena = {0};

    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_string_equal(path_clean(&arena, cases[i][0]), cases[i][1]);
}

static void a_path_is_within_a_folder_only_by_whole_names(void **state)
{
    assert_true(path_within("/work", "/work"));
    assert_true(path_within("/work/a", "/work"));
    assert_true(path_within("/a", "/"));
    assert_false(path_within("/workspace", "/work"));
}

static void numbers_and_sizes_read_as_people_write_them(void **state)
{
    AUTO_ARENA struct arena arena = {0};

    assert_string_equal(text_number(&arena, 1002003), "1,002,003");
    assert_string_equal(text_size(&arena, 999), "999 bytes");
    assert_string_equal(text_size(&arena, 999999), "1.0 MB");
    assert_string_equal(text_size(&arena, 2264101142), "2.3 GB");
}

RUN(TEST(a_clean_path_never_leaves_the_root), TEST(a_path_is_within_a_folder_only_by_whole_names),
    TEST(numbers_and_sizes_read_as_people_write_them))
