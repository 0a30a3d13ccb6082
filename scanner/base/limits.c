#include "scanner/base/limits.h"

#include "scanner/base/cursor.h"

size_t limit_lowered(const char *variable, size_t limit)
{
    uint64_t lower = 0;

    return cursor_integer(cursor_of(getenv(variable) ?: ""), 10, limit, &lower) && lower > 0
               ? lower
               : limit;
}
