#include "scanner/base/cursor.h"
#include "tests/unit/unit.h"

static void a_take_past_the_end_moves_nothing(void **state)
{
    struct cursor c = cursor_of("abc");
    struct cursor taken;

    assert_false(cursor_take(&c, SIZE_MAX, &taken));
    assert_true(cursor_equals(c, "abc"));
    assert_true(cursor_take(&c, 3, &taken));
    assert_int_equal(c.left, 0);
    assert_int_equal(cursor_peek(taken, (size_t)-1), 0);
}

static void lines_end_in_lf_or_crlf_or_nothing(void **state)
{
    static const char *const expected[] = {"a", "", "b\rc", "d"};
    struct cursor c = cursor_of("a\r\n\nb\rc\nd");
    struct cursor line;

    for (size_t i = 0; i < LENGTH(expected); i++) {
        assert_true(cursor_line(&c, &line));
        assert_true(cursor_equals(line, expected[i]));
    }
    assert_false(cursor_line(&c, &line));
}

static void a_number_is_whole_and_fits(void **state)
{
    static const char *const refused[] = {"",    "-1",         "1 ",
                                          "0x1", "4294967296", "18446744073709551617"};
    uint32_t value = 7;

    for (size_t i = 0; i < LENGTH(refused); i++)
        assert_false(cursor_number(cursor_of(refused[i]), &value));
    assert_int_equal(value, 7);
    assert_true(cursor_number(cursor_of("004294967295"), &value));
    assert_int_equal(value, UINT32_MAX);
}

RUN(TEST(a_take_past_the_end_moves_nothing), TEST(lines_end_in_lf_or_crlf_or_nothing),
    TEST(a_number_is_whole_and_fits))
