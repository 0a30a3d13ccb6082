/* Follows what was parsed through the rest of an audit: the tree, the rules and the reports. */
#pragma once

#include "scanner/worker/pool.h"
#include "tests/fuzz/fuzz.h"

/* Takes a byte, which chooses the policy and the report's format. */
void audit_choose(struct fuzz *fuzz);
/* For a collector. Its jobs run as workers.c says. */
struct pool *audit_pool(struct fuzz *fuzz);

/* Makes the facts those of an image with that config, and no layer yet. */
void audit_begin_image(struct fuzz *fuzz, struct cursor config);
/* Merges what was sent to the channel as the next layer. */
void audit_merge_layer(struct fuzz *fuzz);
/* An image from all that is left: a config, and then a part for each file. A file is a line of
 * KIND MODE UID GID PATH [LINK], and its bytes. An empty part ends a layer. */
void audit_take_image(struct fuzz *fuzz);

/* Judges the facts, and writes a report. `running` may be NULL. */
void audit_judge(struct fuzz *fuzz, const struct facts *running);
/* Holds the text to be UTF-8, with nothing that a terminal would act on. */
void audit_check_text(struct cursor text);
