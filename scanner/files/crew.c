#include "scanner/files/crew.h"

#include <pthread.h>

#define FACTS_WAITING (BYTES_HANDED / 4) /* behind one errand */
#define HANDS_MOST    6
#define ERRANDS_MOST  256

/* A file that was handed over. */
struct errand {
    struct arena arena;
    struct file_fact fact;
    uint8_t *bytes;
    size_t len;
    int failure; /* that came after those bytes */
    bool is_taken;
    bool done;
    struct channel facts;
    struct channel after; /* those of the files that the caller read next */
};

struct hand {
    struct crew *crew;
    pthread_t thread;
    struct content content;
};

struct crew {
    struct reading reading;
    struct channel *channel;
    struct hand hands[HANDS_MOST];
    size_t hired;
    struct errand errands[ERRANDS_MOST];
    size_t sent; /* a count of errands, like `taken` and `given` */

    pthread_mutex_t lock; /* guards all that follows, and each errand's two flags */
    pthread_cond_t more;
    pthread_cond_t progress;
    size_t taken;
    size_t given;
    size_t held; /* bytes, of the errands that are not done */
    size_t idle;
    bool stopped;
};

struct crew *crew_new(struct reading reading, struct channel *channel)
{
    if (reading.cpus < 2)
        return NULL;

    struct crew *crew = memory_check(calloc(1, sizeof(*crew)));
    crew->reading = reading;
    crew->channel = channel;
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->more, NULL);
    pthread_cond_init(&crew->progress, NULL);
    return crew;
}

static struct errand *errand_at(struct crew *crew, size_t index)
{
    return &crew->errands[index % ERRANDS_MOST];
}

static int next_of_errand(void *context, struct cursor *piece, struct error *err)
{
    struct errand *errand = context;

    *piece = cursor_over(errand->bytes, MOVE(errand->len, 0));
    return piece->left > 0 || errand->failure == 0
               ? 0
               : error_set(err, errand->failure, "it was cut short");
}

/* The largest that waits, so that the last ones to be done are short, and end together. */
static struct errand *take_errand(struct crew *crew)
{
    struct errand *largest = NULL;

    for (size_t i = crew->given, waiting = crew->given - crew->taken++; waiting > 0;) {
        struct errand *errand = errand_at(crew, --i);

        waiting -= !errand->is_taken;
        if (!errand->is_taken && (!largest || errand->fact.size >= largest->fact.size))
            largest = errand;
    }
    largest->is_taken = true;
    return largest;
}

/* With the lock held, which it lets go of meanwhile. */
static void run_errand(struct crew *crew, struct content *content)
{
    struct errand *errand = take_errand(crew);
    struct error err;

    pthread_mutex_unlock(&crew->lock);
    content->channel = &errand->facts;
    content_begin(content, &errand->fact);
    errand->failure = content_read(content, (struct feed){next_of_errand, errand}, &err);
    content_end(content);
    free(errand->bytes);
    arena_clear(&errand->arena);
    pthread_mutex_lock(&crew->lock);

    crew->held -= errand->fact.size;
    errand->done = true;
    pthread_cond_signal(&crew->progress);
}

static void *work(void *argument)
{
    struct hand *hand = argument;
    struct crew *crew = hand->crew;

    pthread_mutex_lock(&crew->lock);
    while (!crew->stopped) {
        if (crew->taken < crew->given) {
            run_errand(crew, &hand->content);
            continue;
        }
        crew->idle++;
        pthread_cond_wait(&crew->more, &crew->lock);
        crew->idle--;
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static void hire(struct crew *crew)
{
    struct hand *hand = &crew->hands[crew->hired++];

    *hand = (struct hand){.crew = crew, .content.reading = crew->reading};
    hand->content.reading.matcher = matcher_copy(crew->reading.matcher);
    if (pthread_create(&hand->thread, NULL, work, hand) != 0)
        error_fatal("cannot start a thread");
}

bool crew_has_room(struct crew *crew, uint64_t size)
{
    pthread_mutex_lock(&crew->lock);
    bool has_room = crew->given - crew->sent < ERRANDS_MOST && size <= BYTES_HANDED - crew->held;
    pthread_mutex_unlock(&crew->lock);
    return has_room;
}

int crew_take(struct crew *crew, const struct file_fact *fact, struct feed feed, struct error *err)
{
    struct errand *errand = errand_at(crew, crew->given);
    struct channel held = {.fd = CHANNEL_HELD, .meter = crew->channel->meter};
    struct cursor piece;
    int r = 0;

    *errand = (struct errand){
        .fact = *fact, .bytes = memory_check(malloc(fact->size + 1)), .facts = held, .after = held};
    errand->fact.path = arena_string(&errand->arena, fact->path);
    while (errand->len < fact->size && (r = feed.next(feed.context, &piece, err)) == 0 &&
           piece.left > 0) {
        piece = cursor_slice(piece, 0, fact->size - errand->len);
        memcpy(&errand->bytes[errand->len], piece.at, piece.left);
        errand->len += piece.left;
    }
    errand->failure = r;

    pthread_mutex_lock(&crew->lock);
    crew->held += fact->size;
    crew->given++;
    bool all_busy = crew->idle == 0;
    pthread_cond_signal(&crew->more);
    pthread_mutex_unlock(&crew->lock);
    if (all_busy && crew->hired < LESSER(crew->reading.cpus - 1, HANDS_MOST))
        hire(crew);
    return r;
}

/* With `helper`, it helps with what waits, until that errand is done. */
static bool is_done(struct crew *crew, const struct errand *errand, struct content *helper)
{
    pthread_mutex_lock(&crew->lock);
    while (helper && !errand->done) {
        if (crew->taken < crew->given)
            run_errand(crew, helper);
        else
            pthread_cond_wait(&crew->progress, &crew->lock);
    }

    bool done = errand->done;
    pthread_mutex_unlock(&crew->lock);
    return done;
}

static void send_ready(struct crew *crew, struct content *helper)
{
    for (; crew->sent < crew->given; crew->sent++) {
        struct errand *errand = errand_at(crew, crew->sent);

        if (!is_done(crew, errand, helper))
            return;
        channel_replay(crew->channel, buffer_view(&errand->facts.pending));
        channel_replay(crew->channel, buffer_view(&errand->after.pending));
        buffer_clear(&errand->facts.pending);
        buffer_clear(&errand->after.pending);
        channel_progress(crew->channel, 0);
    }
}

void crew_catch_up(struct crew *crew, struct content *content)
{
    struct channel *last = &errand_at(crew, crew->given - 1)->after;

    send_ready(crew, last->pending.len > FACTS_WAITING ? content : NULL);
    content->channel = crew->sent < crew->given ? last : crew->channel;
}

void crew_finish(struct crew *crew, struct content *content)
{
    send_ready(crew, content);
}

void crew_free(struct crew **crew_to_free)
{
    AUTO_FREE struct crew *crew = MOVE(*crew_to_free, NULL);

    if (!crew)
        return;
    pthread_mutex_lock(&crew->lock);
    crew->stopped = true;
    pthread_cond_broadcast(&crew->more);
    pthread_mutex_unlock(&crew->lock);
    for (struct hand *hand = crew->hands; hand < &crew->hands[crew->hired]; hand++) {
        pthread_join(hand->thread, NULL);
        content_clear(&hand->content);
        matcher_free(&hand->content.reading.matcher);
    }
}
