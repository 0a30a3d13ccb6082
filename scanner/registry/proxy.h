/* Which proxy a request takes. The variables are read as the engines read them, which libcurl does
 * not: it ignores HTTP_PROXY, and a port in NO_PROXY. */
#pragma once

#include <stdbool.h>

/* The name of the variable that holds the proxy for HOST[:PORT], or NULL for a direct connection.
 * Loopback never takes a proxy. */
const char *proxy_variable(const char *authority, bool plain);
