/* Whose code a file is. Only first-party source is stray. */
#pragma once

#include "scanner/model/facts.h"
#include "scanner/model/policy.h"

enum party {
    PARTY_UNKNOWN,
    PARTY_FIRST,
    PARTY_THIRD,
    PARTY_TENANT, /* in a workspace: neither judged nor named */
};

struct parties {
    string_list distributions; /* first-party, though installed like a dependency */
    string_list workspaces;
    LIST(const struct entry *) entry_point; /* the programs and scripts that the image starts */
};

void parties_find(struct arena *arena, const struct facts *facts, const struct policy *policy,
                  struct parties *out);
enum party party_of(const struct parties *parties, const struct entry *entry);
bool parties_in_workspace(const struct parties *parties, const char *path);
