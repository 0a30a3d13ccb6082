#include "scanner/base/limits.h"
#include "tests/unit/unit.h"

static size_t flows_with(const char *value)
{
    assert_int_equal(setenv("SBX_LIMIT_FLOWS", value, 1), 0);
    return LOWERED(LIMIT_FLOWS);
}

static void a_variable_can_only_lower_a_limit(void **state)
{
    static const char *const ignored[] = {"100001", "99999999999999999999999", "0", "-1", "7x", ""};

    assert_int_equal(flows_with("7"), 7);
    for (size_t i = 0; i < LENGTH(ignored); i++)
        assert_int_equal(flows_with(ignored[i]), LIMIT_FLOWS);
}

RUN(TEST(a_variable_can_only_lower_a_limit))
