/* Finds secrets in a block of bytes, by their format and by their name. Every collector uses it. */
#pragma once

#include "scanner/model/policy.h"
#include "scanner/secrets/catalogue.h"
#include "scanner/secrets/names.h"

/* A secret that a scan found. Its views are valid until the next scan, and as long as the scanned
 * bytes. */
struct match {
    const struct secret_format *format;
    struct cursor value;
    struct cursor name; /* empty unless the secret was found by its name */
    size_t start;       /* the value's offset in the scanned bytes */
    size_t end;
    const char *encoding;       /* "base64", "UTF-16" or NULL */
    const struct secret *known; /* set if the match is a learned value */
    bool weak;                  /* only a weak sign. Only a scan of a file's own text gives one */
    bool inferred;   /* from a wide context, so it gives way to a match that overlaps it */
    bool may_be_row; /* its name, such as "token", may be a column of a data set */
};
typedef LIST(struct match) match_list;

/* Only one thread at a time may use a matcher. A forked worker has its own copy. */
struct matcher;

/* The policy's names and patterns are added to the catalogue's. The policy must outlive the
 * matcher. */
MUST_USE int matcher_new(const struct search_policy *policy, struct matcher **out,
                         struct error *err);
/* A copy for another thread. The original must outlive the copy, and must learn nothing
 * meanwhile. */
struct matcher *matcher_copy(const struct matcher *original);
void matcher_free(struct matcher **matcher);
/* Fails, with the reason, if `regex` cannot be one of a policy's patterns. */
MUST_USE int matcher_check_pattern(const char *regex, struct error *err);

/* Keeps a copy of a secret value that a live audit has found, to search for it elsewhere. */
void matcher_learn(struct matcher *matcher, const struct secret *secret, struct cursor value);
/* Makes every later scan find the values learned so far. With `in_memory`, a scan of TEXT_MEMORY
 * also finds wide text in the same pass, which takes much longer to prepare. */
MUST_USE int matcher_seek_learned(struct matcher *matcher, bool in_memory, struct error *err);
/* True if a value was learned after the last matcher_seek_learned. */
bool matcher_has_new_values(const struct matcher *matcher);
/* True if more than LIMIT_LEARNED values were given to matcher_learn. */
bool matcher_is_overfull(const struct matcher *matcher);
/* Wipes the learned values. */
void matcher_forget(struct matcher *matcher);

/* The matches are in order, do not overlap, and are valid until the next scan. */
const match_list *matcher_scan(struct matcher *matcher, struct cursor bytes, enum text_kind kind);
/* Like matcher_scan, for a string that a program assigns to `name`. */
const match_list *matcher_scan_constant(struct matcher *matcher, struct cursor name,
                                        struct cursor value);
/* Like matcher_scan, for the whole value of a variable or a label. */
const match_list *matcher_scan_setting(struct matcher *matcher, struct cursor name,
                                       struct cursor value);

#define ANCHOR_MARK_SPAN 32 /* the bytes that one mark stands for */

/* The places in `bytes` where a match could be, however the bytes are cut into pieces. */
struct anchor_hits {
    struct cursor bytes;
    bool *marks;
    bool any;
};

/* Finds those places in one pass, which is far cheaper than a scan of each piece. */
struct anchor_hits matcher_find_anchors(struct matcher *matcher, struct arena *arena,
                                        struct cursor bytes);
/* False if a scan of `piece`, a part of the hits' bytes, would find nothing. */
bool anchor_hits_within(const struct anchor_hits *hits, struct cursor piece);

/* The key, of SHA256_SIZE bytes, with which the ids of guessable values are made. */
uint8_t *matcher_key(struct matcher *matcher);
/* Makes the id that a secret with this value has. One hasher may serve many calls. */
void matcher_make_id(const struct matcher *matcher, struct hasher *hasher, struct cursor value,
                     bool is_guessable, uint8_t id[SECRET_ID_SIZE]);
/* Describes a match without its value. The result's `variable` is NULL. */
struct secret matcher_describe(const struct matcher *matcher, const struct match *match);

/* Returns `text` itself if it has no secret, and otherwise a copy with a mark in place of each
 * secret. `text` may be NULL. */
const char *matcher_redact(struct matcher *matcher, struct arena *arena, const char *text);
/* Like matcher_redact, but keeps the slashes and a Python suffix. Equal paths give equal results,
 * so that redacted paths still resolve. */
const char *matcher_redact_path(struct matcher *matcher, struct arena *arena, const char *path);
/* Like matcher_redact, for a name that the kernel truncates. The whole name is redacted if it
 * contains a piece of a learned value. */
const char *matcher_redact_cut(struct matcher *matcher, struct arena *arena, const char *name);
