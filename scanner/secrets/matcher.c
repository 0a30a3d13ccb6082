/* Creates a matcher, keeps the values that it learns, and gives each secret its id. */
#include "scanner/base/limits.h"
#include "scanner/secrets/jwt.h"
#include "scanner/secrets/matcher_state.h"
#include "scanner/secrets/value.h"

void matcher_make_id(const struct matcher *matcher, struct hasher *hasher, struct cursor value,
                     bool is_guessable, uint8_t id[SECRET_ID_SIZE])
{
    uint8_t digest[SHA256_SIZE];

    hasher_start(hasher, ALGORITHM_SHA256);
    hasher_add(hasher, is_guessable ? cursor_over(matcher->key, sizeof(matcher->key))
                                    : cursor_of("sbx-audit secret\n"));
    hasher_add(hasher, value);
    hasher_finish(hasher, digest);
    memcpy(id, digest, SECRET_ID_SIZE);
}

struct secret matcher_describe(const struct matcher *matcher, const struct match *match)
{
    if (match->known) {
        struct secret known = *match->known;

        known.variable = NULL;
        return known;
    }

    const struct secret_format *format = match->format;
    struct secret secret = {
        .kind = format->id,
        .title = format->title,
        .published = format->published,
        .expires = jwt_read(match->value).expires,
        .length =
            format->chosen && match->value.left <= LIMIT_SECRET ? (uint32_t)match->value.left : 0,
        /* A provider's tokens are random. Other values are judged by how they look. */
        .guessable = (format->chosen || !format->regex) && value_is_guessable(match->value),
    };

    AUTO(hasher_clear) struct hasher hasher = {0};
    matcher_make_id(matcher, &hasher, match->value, secret.guessable, secret.id);
    return secret;
}

static int compile_expressions(const string_list *expressions, hs_database_t **out,
                               struct error *err)
{
    AUTO_ARENA struct arena scratch = {0};
    unsigned *flags = arena_alloc(&scratch, expressions->count * sizeof(*flags));
    unsigned *ids = arena_alloc(&scratch, expressions->count * sizeof(*ids));
    hs_compile_error_t *problem = NULL;

    for (unsigned i = 0; i < expressions->count; i++) {
        flags[i] = HS_FLAG_SOM_LEFTMOST | HS_FLAG_MULTILINE;
        ids[i] = i;
    }
    if (hs_compile_multi(expressions->items, flags, ids, (unsigned)expressions->count,
                         HS_MODE_BLOCK, NULL, out, &problem) == HS_SUCCESS)
        return 0;

    error_set(err, -EINVAL, "the pattern cannot be used: %s", problem->message);
    hs_free_compile_error(problem);
    return -EINVAL;
}

int matcher_check_pattern(const char *regex, struct error *err)
{
    hs_database_t *database = NULL;
    int r = compile_expressions(&(string_list){.items = &regex, .count = 1}, &database, err);

    hs_free_database(database);
    return r;
}

static int compile_policy(struct matcher *matcher, struct error *err)
{
    size_t count = matcher->policy->secret_patterns.count;
    string_list expressions = {0};

    matcher->patterns = arena_alloc(&matcher->arena, count * sizeof(*matcher->patterns));
    matcher->latest = arena_alloc(&matcher->arena, count * sizeof(*matcher->latest));
    for (size_t i = 0; i < count; i++) {
        const struct secret_pattern *pattern = &matcher->policy->secret_patterns.items[i];

        matcher->patterns[i] = (struct secret_format){.id = pattern->id, .title = pattern->id};
        LIST_PUSH(&matcher->arena, expressions, pattern->regex);
    }
    LIST_EACH(name, matcher->policy->secret_names)
        LIST_PUSH(&matcher->arena, expressions, arena_printf(&matcher->arena, "\\Q%s\\E", *name));
    return expressions.count > 0 ? compile_expressions(&expressions, &matcher->custom, err) : 0;
}

int matcher_new(const struct search_policy *policy, struct matcher **out, struct error *err)
{
    AUTO(matcher_free) struct matcher *matcher = memory_check(calloc(1, sizeof(*matcher)));
    int r = 0;

    matcher->policy = policy;
    matcher->format_matcher = format_matcher_new();
    random_fill(matcher->key, sizeof(matcher->key));
    if (hs_valid_platform() != HS_SUCCESS)
        return error_set(err, -ENOTSUP, "this processor lacks instructions that Vectorscan needs");
    /* A database loads only into the version of Vectorscan that wrote it. */
    if (hs_deserialize_database(catalogue.database, catalogue.database_size, &matcher->anchors) !=
        HS_SUCCESS)
        r = anchors_compile(catalogue.anchors, catalogue.anchor_count, 0, &matcher->anchors, err);
    if (r < 0 || (r = compile_policy(matcher, err)) < 0)
        return r;
    if (hs_alloc_scratch(matcher->anchors, &matcher->scratch) != HS_SUCCESS ||
        (matcher->custom && hs_alloc_scratch(matcher->custom, &matcher->scratch) != HS_SUCCESS))
        return error_set(err, -ENOMEM, "Vectorscan could not start");
    *out = MOVE(matcher, NULL);
    return 0;
}

struct matcher *matcher_copy(const struct matcher *original)
{
    struct matcher *matcher = memory_check(calloc(1, sizeof(*matcher)));
    size_t count = original->policy->secret_patterns.count;

    *matcher = (struct matcher){
        .policy = original->policy,
        .anchors = original->anchors,
        .custom = original->custom,
        .live = original->live,
        .live_patterns = {.needles = original->live_patterns.needles,
                          .widened = original->live_patterns.widened,
                          .bypasses_sieve = original->live_patterns.bypasses_sieve},
        .format_matcher = format_matcher_new(),
        .patterns = original->patterns,
        .is_copy = true};
    matcher->latest = arena_alloc(&matcher->arena, count * sizeof(*matcher->latest));
    memcpy(matcher->key, original->key, sizeof(matcher->key));
    if (hs_clone_scratch(original->scratch, &matcher->scratch) != HS_SUCCESS)
        error_fatal("out of memory");
    return matcher;
}

void matcher_learn(struct matcher *matcher, const struct secret *secret, struct cursor value)
{
    live_patterns_add(&matcher->live_patterns, secret, value);
}

bool matcher_has_new_values(const struct matcher *matcher)
{
    return matcher->live_patterns.has_new_values;
}

bool matcher_is_overfull(const struct matcher *matcher)
{
    return matcher->live_patterns.overflowed;
}

uint8_t *matcher_key(struct matcher *matcher)
{
    return matcher->key;
}

int matcher_seek_learned(struct matcher *matcher, bool in_memory, struct error *err)
{
    if (!matcher->live_patterns.has_new_values && (matcher->live_patterns.widened || !in_memory))
        return 0;
    hs_free_database(MOVE(matcher->live, NULL));

    int r = live_patterns_compile(&matcher->live_patterns, in_memory, &matcher->live, err);
    if (r == 0 && hs_alloc_scratch(matcher->live, &matcher->scratch) != HS_SUCCESS)
        return error_set(err, -ENOMEM, "Vectorscan could not start");
    return r;
}

void matcher_forget(struct matcher *matcher)
{
    hs_free_database(MOVE(matcher->live, NULL));
    live_patterns_clear(&matcher->live_patterns);
    arena_wipe(&matcher->decoded);
}

void matcher_free(struct matcher **matcher_to_free)
{
    struct matcher *matcher = MOVE(*matcher_to_free, NULL);

    if (!matcher)
        return;
    if (matcher->is_copy)
        matcher->anchors = matcher->custom = matcher->live = NULL;
    matcher_forget(matcher);
    hs_free_scratch(matcher->scratch);
    hs_free_database(matcher->anchors);
    hs_free_database(matcher->custom);
    format_matcher_free(matcher->format_matcher);
    arena_clear(&matcher->arena);
    free(matcher);
}
