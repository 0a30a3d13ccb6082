/* Reads the policy file. */
#pragma once

#include "scanner/cli/options.h"

/* Adds the file to the policy that the flags began: flags override it, and lists add up. An error
 * names the file and the line. */
MUST_USE int policy_file_load(struct options *options, struct error *err);
