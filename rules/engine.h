/* Runs every rule over the facts, and reaches the verdict. */
#pragma once

#include "scanner/base/error.h"
#include "scanner/model/report.h"

/* Fails only if the policy names a user that the target does not have. The report points into the
 * facts, and the caller clears its arena. */
MUST_USE int engine_judge(const struct facts *facts, const struct policy *policy,
                          struct report *report, struct error *err);
/* Where the probes of a running sandbox must start. It fails as engine_judge does. */
MUST_USE int engine_vantages(struct arena *arena, const struct facts *facts,
                             const struct policy *policy, vantage_list *out, struct error *err);
