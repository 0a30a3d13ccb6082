/* Queues files for threads, and sends their facts in order. */
#include "scanner/content/file_pool.h"

#include <pthread.h>

#include "scanner/archive/decoder.h"

#define SMALLEST_FILE (8 * KIB)
#define FACTS_WAITING (FILE_POOL_BYTES / 4) /* bytes of facts that may wait for one task */
#define PACKED_COST   16 /* a compressed byte takes about this many times as long as a plain one */
#define THREADS_MOST  6
#define TASKS_MOST    256

/* A file that was submitted to the pool. */
struct file_task {
    struct pending_file file;
    size_t memory; /* the bytes of memory that the task holds */
    size_t cost;   /* a guess at its time, in plain bytes */
    uint8_t *bytes;
    size_t len;
    int failure; /* the source's error after those bytes, or 0 */
    bool is_taken;
    bool done;
    struct channel facts;
    struct channel after; /* the facts of the files that the caller read after this one */
};

struct pool_thread {
    struct file_pool *pool;
    pthread_t id;
    struct file_reader reader;
};

struct file_pool {
    struct scan_settings scan;
    struct channel *channel;
    struct pool_thread threads[THREADS_MOST];
    size_t thread_count;
    size_t most_threads;
    struct file_task tasks[TASKS_MOST];
    size_t sent; /* counts tasks, like `taken` and `submitted` */

    pthread_mutex_t lock; /* guards the fields below, and each task's `is_taken` and `done` */
    pthread_cond_t has_work;
    pthread_cond_t progress;
    size_t taken;
    size_t submitted;
    size_t held; /* the bytes of memory in tasks that are not done */
    size_t idle;
    bool stopped;
};

struct file_pool *file_pool_new(struct scan_settings scan, struct channel *channel)
{
    if (scan.cpus < 2)
        return NULL;

    struct file_pool *pool = memory_check(calloc(1, sizeof(*pool)));
    pool->scan = scan;
    pool->channel = channel;
    pool->most_threads = LESSER(scan.cpus - 1, THREADS_MOST);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->has_work, NULL);
    pthread_cond_init(&pool->progress, NULL);
    return pool;
}

static struct file_task *task_at(struct file_pool *pool, size_t index)
{
    return &pool->tasks[index % TASKS_MOST];
}

static int next_task_piece(void *context, struct cursor *piece, struct error *err)
{
    struct file_task *task = context;

    *piece = cursor_over(task->bytes, MOVE(task->len, 0));
    if (piece->left > 0 || task->failure == 0)
        return 0;
    return error_set(err, task->failure, "it was cut short");
}

/* The longest task usually goes first, so that the threads finish together. */
enum preference {
    PREFER_LONGEST,
    PREFER_SHORTEST,
};

static struct file_task *take_task(struct file_pool *pool, enum preference preference)
{
    size_t at = pool->submitted - 1;

    while (task_at(pool, at)->is_taken)
        at--;

    struct file_task *best = task_at(pool, at);
    for (size_t others = pool->submitted - ++pool->taken; others > 0;) {
        struct file_task *task = task_at(pool, --at);

        others -= !task->is_taken;
        if (!task->is_taken && (task->cost >= best->cost) == (preference == PREFER_LONGEST))
            best = task;
    }
    best->is_taken = true;
    return best;
}

/* The caller holds the lock, which is released while the file is searched. */
static void run_task(struct file_pool *pool, struct file_task *task, struct file_reader *reader,
                     struct channel *behind)
{
    struct error err;

    pthread_mutex_unlock(&pool->lock);
    task->facts.behind = behind;
    reader->channel = &task->facts;
    file_reader_resume(reader, &task->file);
    task->failure = file_reader_read(
        reader, (struct byte_source){.next = next_task_piece, .context = task}, &err);
    file_reader_end(reader);
    free(task->bytes);
    pthread_mutex_lock(&pool->lock);

    pool->held -= task->memory;
    task->done = true;
    pthread_cond_signal(&pool->progress);
}

static void *thread_main(void *argument)
{
    struct pool_thread *thread = argument;
    struct file_pool *pool = thread->pool;

    pthread_mutex_lock(&pool->lock);
    while (!pool->stopped) {
        if (pool->taken < pool->submitted) {
            run_task(pool, take_task(pool, PREFER_LONGEST), &thread->reader, NULL);
            continue;
        }
        pool->idle++;
        pthread_cond_wait(&pool->has_work, &pool->lock);
        pool->idle--;
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void start_thread(struct file_pool *pool)
{
    struct pool_thread *thread = &pool->threads[pool->thread_count];

    *thread = (struct pool_thread){.pool = pool, .reader.scan = pool->scan};
    thread->reader.scan.matcher = matcher_copy(pool->scan.matcher);
    if (pthread_create(&thread->id, NULL, thread_main, thread) == 0) {
        pool->thread_count++;
        return;
    }
    matcher_free(&thread->reader.scan.matcher);
    pool->most_threads = pool->thread_count;
}

static size_t memory_for(const struct file_reader *reader)
{
    return reader->fact.size + reader->arena.size;
}

static bool has_suitable_size(const struct file_reader *reader)
{
    return reader->fact.size >= SMALLEST_FILE && reader->fact.size <= FILE_POOL_BYTES;
}

bool file_pool_accepts(struct file_pool *pool, const struct file_reader *reader)
{
    if (!pool || !has_suitable_size(reader))
        return false;
    pthread_mutex_lock(&pool->lock);
    bool has_room = pool->submitted - pool->sent < TASKS_MOST &&
                    pool->held + memory_for(reader) <= FILE_POOL_BYTES;
    pthread_mutex_unlock(&pool->lock);
    return has_room;
}

void file_pool_make_room(struct file_pool *pool, struct file_reader *reader)
{
    if (!pool || !has_suitable_size(reader))
        return;

    size_t needed = memory_for(reader);
    struct pending_file begun = file_reader_suspend(reader);

    pthread_mutex_lock(&pool->lock);
    while (pool->held + needed > FILE_POOL_BYTES && pool->taken < pool->submitted)
        run_task(pool, take_task(pool, PREFER_SHORTEST), reader, pool->channel);
    pthread_mutex_unlock(&pool->lock);
    file_pool_send_ready(pool, reader);
    file_reader_resume(reader, &begun);
}

int file_pool_submit(struct file_pool *pool, struct file_reader *reader, struct byte_source source,
                     struct error *err)
{
    struct file_task *task = task_at(pool, pool->submitted);
    size_t size = reader->fact.size;
    struct cursor piece;
    int r = 0;

    struct channel held = {.fd = CHANNEL_HELD, .counters = pool->channel->counters};
    *task = (struct file_task){.memory = memory_for(reader),
                               .bytes = memory_check(malloc(size)),
                               .facts = held,
                               .after = held};
    task->after.behind = pool->channel;
    task->file = file_reader_suspend(reader);
    while (task->len < size && (r = source.next(source.context, &piece, err)) == 0 &&
           piece.left > 0) {
        piece = cursor_slice(piece, 0, size - task->len);
        memcpy(&task->bytes[task->len], piece.at, piece.left);
        task->len += piece.left;
    }
    task->failure = r;
    task->cost = compression_of(cursor_over(task->bytes, task->len)) ? size * PACKED_COST : size;

    pthread_mutex_lock(&pool->lock);
    pool->held += task->memory;
    pool->submitted++;
    bool all_busy = pool->idle == 0;
    pthread_cond_signal(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    if (all_busy && pool->thread_count < pool->most_threads)
        start_thread(pool);
    reader->channel = &task->after;
    return r;
}

/* Waits up to a second for a task to finish. The caller holds the lock. The task's progress is
 * passed on to the parent, which would otherwise take the wait for a stall. */
static void await_progress(struct file_pool *pool, struct file_task *task)
{
    struct timespec soon;

    (void)clock_gettime(CLOCK_MONOTONIC, &soon);
    soon.tv_sec++;
    (void)pthread_cond_clockwait(&pool->progress, &pool->lock, CLOCK_MONOTONIC, &soon);
    if (atomic_exchange(&task->facts.has_progressed, false))
        channel_progress(pool->channel, 0);
}

/* If `helper` is given, runs other tasks with that reader, or waits, until the task is done. */
static bool is_done(struct file_pool *pool, struct file_task *task, struct file_reader *helper)
{
    pthread_mutex_lock(&pool->lock);
    while (helper && !task->done) {
        if (pool->taken < pool->submitted)
            run_task(pool, take_task(pool, PREFER_LONGEST), helper, pool->channel);
        else
            await_progress(pool, task);
    }

    bool done = task->done;
    pthread_mutex_unlock(&pool->lock);
    return done;
}

static void send_ready(struct file_pool *pool, struct file_reader *helper)
{
    for (; pool->sent < pool->submitted; pool->sent++) {
        struct file_task *task = task_at(pool, pool->sent);

        if (!is_done(pool, task, helper))
            return;
        channel_replay(pool->channel, buffer_view(&task->facts.pending));
        channel_replay(pool->channel, buffer_view(&task->after.pending));
        buffer_clear(&task->facts.pending);
        buffer_clear(&task->after.pending);
        channel_progress(pool->channel, 0);
    }
}

void file_pool_send_ready(struct file_pool *pool, struct file_reader *reader)
{
    if (!pool)
        return;

    struct channel *last = &task_at(pool, pool->submitted - 1)->after;
    send_ready(pool, last->pending.len > FACTS_WAITING ? reader : NULL);
    reader->channel = pool->sent < pool->submitted ? last : pool->channel;
}

void file_pool_finish(struct file_pool *pool, struct file_reader *reader)
{
    if (!pool)
        return;
    send_ready(pool, reader);
    reader->channel = pool->channel;
}

void file_pool_free(struct file_pool **pool_to_free)
{
    AUTO_FREE struct file_pool *pool = MOVE(*pool_to_free, NULL);

    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopped = true;
    pthread_cond_broadcast(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++) {
        pthread_join(pool->threads[i].id, NULL);
        file_reader_clear(&pool->threads[i].reader);
        matcher_free(&pool->threads[i].reader.scan.matcher);
    }
}
