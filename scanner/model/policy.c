#include "scanner/model/policy.h"

#include "scanner/base/text.h"

bool policy_selects(const struct policy *policy, enum step step)
{
    return policy->steps.count == 0 || text_listed(&policy->steps, step_name(step));
}

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {"info", "low", "medium", "high", "critical", "never"};

    return names[severity];
}

bool severity_parse(const char *text, const char *never, enum severity *out)
{
    for (enum severity s = SEVERITY_INFO; s <= SEVERITY_NEVER; s++) {
        if (strcasecmp(text, s == SEVERITY_NEVER ? never : severity_name(s)) == 0) {
            *out = s;
            return true;
        }
    }
    return false;
}

const char *step_name(enum step step)
{
    static const char *const names[STEPS] = {"bytecode-only", "privilege-drop",
                                             "environment-stripping", "network-confinement"};

    return names[step];
}

bool policy_has_probes(const struct policy *policy)
{
    LIST_EACH(destination, policy->network.destinations)
        if (destination_is_probed(destination))
            return true;
    return policy->network.dns_canary != NULL;
}
