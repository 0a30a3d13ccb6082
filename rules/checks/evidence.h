/* What a rule's check collects: the places where the rule fires, and what it could not see. */
#pragma once

#include "rules/analysis/edge.h"

/* One place where a rule fires. */
struct hit {
    struct location location;
    const char *group;    /* hits with equal groups make one finding. May be NULL */
    const char *identity; /* what the fingerprint covers besides the rule and the place, or NULL */
    const void *subject;  /* whatever the rule wants to pass to its own `describe` */
    const void *context;  /* likewise: where the subject was found, or why it counts */
    const struct edge *edge; /* the first edge of the finding's route, or NULL */
    bool seeks_host;         /* that route is to end at the host */
    bool is_observed;        /* the kernel was asked as the workload */

    /* findings.c fills in the remaining fields. */
    const char *fingerprint;
    enum finding_state state;
    bool in_baseline;
    const struct waiver_use *waiver;
};
typedef LIST(struct hit) hit_list;

/* The processes that could not be read for one reason. */
struct unread_processes {
    const char *reason;
    const struct process *first;
    size_t count;
};

struct evidence {
    struct arena *arena;
    hit_list hits; /* on the heap, until evidence_clear frees it */
    size_t most_hits;
    size_t path_bytes_left; /* how many more bytes of paths the hits and gaps may have */
    const char *overflow; /* names the limit that was reached, or is NULL. Later hits are dropped */
    gap_list gaps; /* a gap with `spoils` set is about a file, and is shared with other rules */
    /* The files that cannot be judged, because damaged package records hide their owner. */
    size_t unknown_owners;
    const char *first_unknown;  /* the path that sorts first */
    const char *unread_records; /* the kind of package whose records are damaged */
    LIST(struct unread_processes) unread;
    struct stats *stats;
};

/* Visits each notable entry, present or removed, until the evidence is full. */
#define EVIDENCE_EACH(item, input, out) NOTABLE_EACH_WHILE(item, (input)->notable, !(out)->overflow)

void evidence_clear(struct evidence *evidence);

void evidence_add(struct evidence *out, struct hit hit);
/* Adds a hit at a process. The fingerprint covers the program and not the pid, so it stays the same
 * after a restart. */
void evidence_add_process(struct evidence *out, const struct process *process, struct hit hit);
void evidence_add_gap(struct evidence *out, enum gap_kind kind, struct location location,
                      const char *reason);
/* Adds a hit whose route starts with the edge, at the edge's location or process. */
void evidence_add_edge(struct evidence *out, const struct edge *edge, struct hit hit);
/* Adds the gaps that a finder of edges met. */
void evidence_add_gaps_of(struct evidence *out, const struct edges *edges);
/* Adds a gap if a member of the archive was not read, unless a public package owns that member. */
void evidence_require_members(const struct rule_input *input, const struct entry *entry,
                              struct evidence *out);
/* Notes that a process was not read in full. All processes with the same reason make one gap. */
void evidence_add_unread(struct evidence *out, const struct process *process, const char *reason);
/* Notes a gap if the rule needs this part of the process, and the part was not read. */
void evidence_require_part(const struct rule_input *input, const struct process *process,
                           enum part part, struct evidence *out);
/* Notes that the verdict on `entry` depends on package records that could not be read. */
void evidence_add_unknown_owner(struct evidence *out, const struct entry *entry);
/* True if the file is first-party code. If its owner is not known, that is noted in `out`. */
bool is_first_party(const struct rule_input *input, const struct entry *entry,
                    struct evidence *out);
