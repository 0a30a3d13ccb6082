/* Gives each hit its fingerprint, and groups like ones into findings. */
#pragma once

#include "rules/rule.h"

/* A digest of the texts, any of which may be NULL. */
const char *fingerprint_of(struct arena *arena, const char *const *parts, size_t count);

void findings_gather(const struct audit *audit, const struct rule *rule, const struct check *check,
                     hit_list *hits, struct report *report);
/* The worst first. The order depends on the target alone. */
void findings_sort(struct report *report);
