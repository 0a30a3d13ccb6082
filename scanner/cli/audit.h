/* Joins the stages: target --collect--> facts --rules--> findings --reports--> bytes. */
#pragma once

#include "scanner/cli/options.h"
#include "scanner/secrets/matcher.h"

/* Sets the verdict once every report is written. If it is incomplete, `err` has the first gap. */
MUST_USE int audit_run(const struct options *options, struct matcher *matcher,
                       enum verdict *verdict, struct error *err);
