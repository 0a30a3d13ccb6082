/* The outcome of an audit. Report writers read this and nothing else. */
#pragma once

#include "scanner/model/facts.h"
#include "scanner/model/policy.h"

/* Unknown is the zero value, so that a forgotten check cannot pass. */
enum status {
    STATUS_UNKNOWN,
    STATUS_PASS,
    STATUS_FAIL,
    STATUS_SKIPPED,
    STATUS_PARTIAL, /* of a step only */
};

enum verdict {
    VERDICT_INCOMPLETE,
    VERDICT_PASS,
    VERDICT_FAIL,
};

struct group {
    uint32_t gid;
    const char *name; /* or NULL */
};

/* The identity that untrusted code runs as. */
struct workload {
    bool known;
    uint32_t uid;
    uint32_t gid;
    const char *name; /* NULL without an account */
    const char *home;
    LIST(struct group) groups; /* the primary one first */
    const char *chosen_by;
};

struct check {
    const char *rule;
    const char *title;
    const char *help; /* the rule's page, in Markdown */
    enum step step;
    enum severity severity;
    enum status status;
    const char *reason; /* if it is unknown or skipped */
    bool needs_live;    /* it was skipped for want of a running container */
};

struct finding {
    const struct check *check;
    bool gates;
    const char *fingerprint;
    const char *message;
    const char *note; /* more evidence, or NULL. Like `fix`, it holds none of the target's text */
    const char *fix;
    string_list members;             /* a fingerprint for each location */
    LIST(struct location) locations; /* the first LIMIT_LOCATIONS */
};

struct report_gap {
    struct gap gap;
    string_list rules;
    const char *fingerprint;
};

struct stats {
    uint64_t layers;
    uint64_t files;
    uint64_t bytes_scanned;
    uint64_t third_party_sources; /* Python files that are nobody's secret */
    uint64_t published_samples;   /* sample secrets in unchanged files of public packages */
};

struct report {
    struct arena arena;
    struct target target;
    struct workload workload;
    enum verdict verdict;
    enum severity fail_on;
    enum status steps[STEPS];
    bool no_first_party_python;
    LIST(struct check) checks;
    LIST(struct finding) findings; /* the worst first */
    LIST(struct report_gap) gaps;
    struct stats stats;
};

const char *status_name(enum status status);
const char *verdict_name(enum verdict verdict);
