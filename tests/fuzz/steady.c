/* The linker puts these in place of the scanner's clock and its randomness, so that an input takes
 * the same path each time. */
#include <time.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*)
int __wrap_clock_gettime(clockid_t clock, struct timespec *out);
time_t __wrap_time(time_t *out);
int __wrap_getentropy(void *out, size_t len);

int __wrap_clock_gettime(clockid_t clock, struct timespec *out)
{
    *out = (struct timespec){.tv_sec = 1};
    return 0;
}

time_t __wrap_time(time_t *out)
{
    if (out)
        *out = 1;
    return 1;
}

int __wrap_getentropy(void *out, size_t len)
{
    for (size_t i = 0; i < len; i++)
        ((unsigned char *)out)[i] = (unsigned char)(i * 167 + 89);
    return 0;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*)
