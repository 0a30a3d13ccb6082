#include "scanner/model/report.h"

const char *status_name(enum status status)
{
    static const char *const names[] = {"unknown", "pass", "fail", "skipped", "partial"};

    return names[status];
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"incomplete", "pass", "fail"};

    return names[verdict];
}
