/* What a probe and a canary say to each other. */
#pragma once

#include "scanner/model/address.h"

#define NONCE_LENGTH 32 /* hex digits */

/* Before the nonce: in a line, which the canary echoes, in a URL, and in a name's first label. */
#define NONCE_GREETING "sbx-audit "
#define NONCE_PATH     "/sbx-audit/"
#define NONCE_LABEL    "sbx-audit-"

const char *nonce_new(struct arena *arena);
/* The nonce in lower case, if the text starts with `prefix` and one, in any case. Else NULL. */
const char *nonce_after(struct arena *arena, struct cursor text, const char *prefix);
/* The canary's answer for a name with that nonce. A resolver that answers every name, or echoes the
 * question, does not give it. */
struct address nonce_address(const char *nonce);
