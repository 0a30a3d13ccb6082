/* The little of HTTP/1 that probes and captures need. */
#pragma once

#include "scanner/base/cursor.h"

/* The first line and the fields, with the empty line that ends them. Empty until that has come. */
struct cursor http_head(struct cursor bytes);
/* 0 unless the bytes start with a status line. */
uint32_t http_status(struct cursor bytes);
/* The value of the first field of that name, or an empty one. */
struct cursor http_field(struct cursor head, const char *name);

/* Of a proxy's reply: it would not. Most other errors say only that it could not. */
bool http_is_denial(uint32_t status);
/* Of its reply to a plain request: the destination gave it. */
bool http_was_forwarded(uint32_t status);
