/* What a rule is: a row, a check that points at places, and the words for a group of them. */
#pragma once

#include "rules/party.h"
#include "scanner/model/report.h"

/* What every rule may read. */
struct audit {
    struct arena *arena; /* the report's */
    const struct facts *facts;
    const struct policy *policy;
    const struct workload *workload;
    const struct parties *parties;
};

/* One place where a rule fires. */
struct hit {
    struct location location;
    const char *group;    /* hits with equal groups make one finding. May be NULL */
    const char *identity; /* what its fingerprint covers besides the rule and the place */
    const void *subject;  /* for the rule's own `describe` */
    const char *fingerprint;
};
typedef LIST(struct hit) hit_list;

struct evidence {
    struct arena *arena;
    hit_list hits;
    gap_list gaps;
    /* Files that it would have to know the owner of. */
    size_t doubts;
    const char *first_doubt;
    const char *unread_records;
    struct stats *stats;
};

struct rule {
    const char *id;
    const char *title;
    enum severity severity;
    uint32_t needs;     /* enum fact. Without them, the engine answers for the rule */
    bool moot_for_root; /* it would only repeat that the workload is root */
    /* It passes only by leaving no hit, gap or doubt. */
    void (*check)(const struct audit *audit, struct evidence *out);
    /* Sets the message, the note and the fix. The hits are of one group, and in order. */
    void (*describe)(const struct audit *audit, const hit_list *hits, struct finding *out);
};

/* Each ends with a row that has no id. */
extern const struct rule bytecode_rules[];
extern const struct rule privilege_rules[];
extern const struct rule environment_rules[];
extern const struct rule network_rules[];

struct location location_of(const struct audit *audit, const struct entry *entry);
void evidence_add(struct evidence *out, struct hit hit);
void evidence_add_gap(struct evidence *out, enum gap_kind kind, struct location location,
                      const char *reason);
/* Notes that the verdict on `entry` hangs on package records that were not read. */
void evidence_doubt(struct evidence *out, const struct entry *entry);

/* "1 file" or "30,000 files". */
const char *phrase_count(struct arena *arena, size_t count, const char *one, const char *many);
/* " under /app", or "" if the hits share no folder but the root. */
const char *phrase_under(struct arena *arena, const hit_list *hits);
/* "added by: COPY (layer 3), deleted by: RUN (layer 4)". NULL where there are no layers. */
const char *phrase_history(const struct audit *audit, const struct entry *first,
                           const struct entry *last);
