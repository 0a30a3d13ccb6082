/* Runs jobs in forked workers, side by side. A crash or a hang costs that job alone. */
#pragma once

#include "scanner/worker/channel.h"
#include "scanner/worker/program.h"

#define POOL_WIDTH_MOST 8  /* unless more is asked for */
#define POOL_JOBS_MOST  32 /* with the quiet ones */

enum job_end {
    JOB_TIMED_OUT, /* or it was never started */
    JOB_STALLED,
    JOB_CRASHED,
    JOB_STARVED, /* its feeder failed */
    JOB_FAILED,  /* it returned an error */
    JOB_DONE,
};

struct job {
    /* Runs in the worker, which has a copy of the parent's memory. */
    int (*run)(const void *context, struct channel *channel, struct error *err);
    const void *context;
    struct keepsakes keeps;
    /* Or NULL. It runs in a process of its own, for as long as the worker does, and writes the
     * worker's standard input. So it can hold what the worker must not, such as a socket. */
    program_function *feed;
    /* Or NULL. It is offered the files and gaps that have come so far. If it returns true, they
     * leave `output`, which so stays small. */
    bool (*take)(const struct job *job, struct cursor messages);
    enum duty duty;
    int patience; /* seconds that it may send nothing, or 0 for any time */
    int lifetime; /* seconds that it may take in all, likewise */

    enum job_end end;
    struct child child;
    struct program feeder;
    bool admitted; /* pool_run has taken it up */
    bool ended;
    struct error why; /* unless it is done */
    struct buffer output;
    uint64_t received;
    int64_t heard;    /* when */
    int64_t deadline; /* its own */
};

/* What the machine gives to workers. */
struct means {
    size_t cpus;
    uint32_t missing; /* safeguards */
};

/* `jobs` stands for the count of CPUs, unless it is 0. */
struct means means_find(size_t jobs);

struct pool {
    struct means means;
    size_t width;
    int64_t deadline;
    /* Called a few times a second while workers run. May be NULL. */
    void (*tick)(void *context, uint64_t files, uint64_t bytes);
    void *tick_context;
    struct meter *meter;

    /* For jobs that depend on others, and whose results stream. Either may be NULL. */
    bool (*may_start)(struct job *job);
    void (*on_end)(void *tick_context, struct job *job);
    bool overtakes; /* a job that has gone quiet keeps no other from starting */
};

/* As wide as there are CPUs. */
void pool_init(struct pool *pool, struct means means, int64_t deadline);
void pool_clear(struct pool *pool);

/* Starts a job ahead of the pool_run that ends it. Until then it can send only a little. */
void pool_start(const struct pool *pool, struct job *job);
/* Returns when every job has ended. The caller clears each job's `output`. */
void pool_run(struct pool *pool, struct job *jobs, size_t count);
/* True if it runs, and has sent nothing for a while. */
bool job_is_quiet(const struct job *job);
/* The kind of gap for a job that is not done. */
enum gap_kind job_gap_kind(const struct job *job);
