/* Each option of the command line, and what its value must be. */
#pragma once

#include "scanner/cli/options.h"

struct flag {
    const char *name;
    const char *value; /* what --help calls its value, or NULL if it takes none */
    const char *help;
    int (*set)(struct options *o, const char *value, struct error *err);
};

/* In the order of --help. A row with no name heads a group, and the last has no help either. */
extern const struct flag flags[];

/* These serve the policy file too. */
/* NAME, UID, or either with :GROUP. */
bool user_is_well_formed(const char *user);
MUST_USE int zone_parse(struct arena *arena, const char *text, const char **out, struct error *err);
