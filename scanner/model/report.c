#include "scanner/model/report.h"

const char *status_name(enum status status)
{
    static const char *const names[] = {"unknown", "pass", "fail", "skipped", "partial"};

    return names[status];
}

const char *role_name(enum role role)
{
    static const char *const names[] = {
        "other",        "workload", "supervisor", "declared-supervisor",
        "health-check", "scanner",  "launcher"};

    return names[role];
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"incomplete", "pass", "fail"};

    return names[verdict];
}
