/* Collects the facts of a running sandbox. Nothing is started, stopped or written in it. */
#pragma once

#include "scanner/live/overlay.h"
#include "scanner/live/process_table.h"
#include "scanner/worker/pool.h"

struct live {
    const struct live_target *target;
    struct scan_settings scan;
    struct pool *pool;
    struct facts *facts;               /* `present` says what is wanted */
    const struct shared_image *image;  /* what was read of its image already, or NULL */
    const struct facts *scanned_image; /* the facts of that image, if --run has them; or NULL */
    bool keeps_files;                  /* the caller passes `files` on, so it must be whole */

    struct arena scratch;
    struct found_sandbox found;
    id_list earlier_pids; /* all that /proc listed just before the sandbox was found */
    struct process_table table;
    const char *unseen;         /* why no process was seen, or NULL. A gap says the same */
    bool has_too_many_roots;    /* a gap says so */
    struct buffer own_environ;  /* without /proc, the scanner's */
    struct buffer files;        /* what the walks of the files sent */
    struct buffer nested_files; /* the same for the later filesystems, until live_search_late */
};

/* Finds the sandbox, and fails if it is not running. Sets `unseen` if its processes cannot be seen.
 */
MUST_USE int live_find_sandbox(struct live *live, struct error *err);
/* Finds the sandbox, and reads its processes. Whatever cannot be read becomes a gap. The matcher
 * learns the secrets that the processes hold, and the caller must make it forget them. */
MUST_USE int live_read_processes(struct live *live, struct error *err);
/* Has the matcher seek the values that it has learned, and reads the processes again if any is new.
 */
MUST_USE int live_seek_new_values(struct live *live, struct error *err);
/* After live_read_processes, searches the files, and the memory that has not been searched yet. */
void live_search(struct live *live);
/* After the last process has been read, searches the filesystems that only late ones have. */
void live_search_late(struct live *live);
void live_clear(struct live *live);

/* Adds a gap at a process, or at no place if `process` is NULL. */
void live_add_gap(struct facts *facts, enum gap_kind kind, uint32_t spoils,
                  const struct process *process, const char *format, ...) PRINTF(5, 6);
