/* The last guard before a report is written. Workers redact every name that has a secret's shape,
 * but a secret found by its name in one place can turn up, shapeless, as a path in another. */
#pragma once

#include "scanner/model/report.h"
#include "scanner/secrets/matcher.h"

void scrub_report(struct matcher *matcher, const struct facts *facts, const struct facts *running,
                  struct report *report);
