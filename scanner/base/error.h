/* An error is a negative errno and one line for the user, which gains context on the way up. */
#pragma once

#include "scanner/base/cleanup.h"

struct error {
    char message[1024];
};

/* Each of these returns `code`. */
int error_set(struct error *err, int code, const char *format, ...) PRINTF(3, 4);
/* Like error_set, followed by what the errno means. */
int error_system(struct error *err, int code, const char *format, ...) PRINTF(3, 4);
/* Puts "context: " before the message. */
int error_wrap(struct error *err, int code, const char *format, ...) PRINTF(3, 4);

/* Ends the process with status 2, for faults that no caller could mend, such as a failed
 * allocation. In a worker this costs one gap. */
_Noreturn void error_fatal(const char *message);
