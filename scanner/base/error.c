#include "scanner/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

PRINTF(3, 0)
static void compose(struct error *err, const char *cause, const char *format, va_list args)
{
    struct error result; /* the arguments may point into `err` */
    int len = vsnprintf(result.message, sizeof(result.message), format, args);

    if (cause && len >= 0 && (size_t)len < sizeof(result.message))
        (void)snprintf(result.message + len, sizeof(result.message) - (size_t)len, ": %s", cause);
    *err = result;
}

int error_write(struct error *err, int code, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    compose(err, code < 0 ? strerrordesc_np(-code) : NULL, format, args);
    va_end(args);
    return code;
}

void error_prefix(struct error *err, const char *format, ...)
{
    struct error cause = *err;
    va_list args;

    va_start(args, format);
    compose(err, cause.message, format, args);
    va_end(args);
}

void error_fatal(const char *message)
{
    (void)dprintf(STDERR_FILENO, "sbx-audit: %s\n", message);
    _exit(2);
}
