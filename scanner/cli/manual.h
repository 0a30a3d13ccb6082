/* The subcommands that explain the rules. Their text is built in, so they work offline. */
#pragma once

#include "scanner/base/buffer.h"

void manual_help(struct buffer *out);
void manual_list_options(struct buffer *out);
void manual_list_rules(struct buffer *out);
void manual_explain(const char *id, struct buffer *out);
