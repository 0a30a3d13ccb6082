/* LeakSanitizer traces its own threads, which a sandbox may forbid. Other builds never call this.
 */
const char *__asan_default_options(void); // NOLINT(bugprone-reserved-identifier,cert-dcl*)

const char *__asan_default_options(void) // NOLINT(bugprone-reserved-identifier,cert-dcl*)
{
    return "detect_leaks=0";
}
