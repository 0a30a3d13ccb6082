/* Open files that outlived the privilege drop. */
#pragma once

#include "rules/rule.h"

rule_check check_inherited_fd;
rule_describe describe_inherited_fd;
