#include "scanner/files/content.h"

#include "scanner/base/limits.h"
#include "scanner/base/text.h"
#include "scanner/files/xattr.h"

#define HEAD_SIZE 1024
#define HOLE_FED  (64 * KIB) /* no secret holds a NUL, so a longer hole adds nothing to search */

static const char *redact(struct content *c, const char *text)
{
    return matcher_redact_path(c->reading.matcher, &c->arena, text);
}

static void search_name(struct content *c, struct cursor text)
{
    if (c->reading.wants_secrets)
        tally_add_text(&c->tally, text, TEXT_ANY);
}

void content_begin(struct content *c, const struct file_fact *fact)
{
    const char *path = path_clean(&c->arena, fact->path);

    c->fact = *fact;
    c->position = 0;
    c->started = c->shortened = c->streams_md5 = c->streams_sha256 = false;
    c->holding = true;
    c->table = NULL;
    c->tally = (struct tally){.matcher = c->reading.matcher, .arena = &c->arena};

    c->fact.path = redact(c, path);
    c->fact.file.link = redact(c, fact->file.link);
    if (fact->hard_link)
        c->fact.hard_link = redact(c, path_clean(&c->arena, fact->hard_link));
    if (c->fact.path != path)
        search_name(c, cursor_of(path_name(path)));
    if (c->fact.file.link != fact->file.link)
        search_name(c, cursor_of(fact->file.link));
}

void content_xattr(struct content *c, const char *name, struct cursor value)
{
    xattr_read(&c->arena, name, value, &c->fact);
    search_name(c, value);
}

static bool asks_for_python(struct cursor head)
{
    head = cursor_without_bom(head);
    if (!cursor_skip(&head, "#!"))
        return false;

    struct cursor line = cursor_until(&head, '\n');
    if (cursor_starts(head, "PK\3\4")) /* a zip app */
        return false;
    for (struct cursor word = cursor_word(&line); word.left > 0; word = cursor_word(&line)) {
        struct cursor name = word;

        while (word.left > 0)
            name = cursor_until(&word, '/');
        if (cursor_starts(name, "python") || cursor_starts(name, "pypy"))
            return true;
    }
    return false;
}

static bool needs_digests(const struct content *c)
{
    return file_is_python_source(c->fact.path, &c->fact.file) ||
           file_is_privileged(&c->fact.file) || c->tally.secrets.count > 0;
}

static enum text_kind kind_of(const char *name, struct cursor head)
{
    if (cursor_peek(head, 2) == '\r' && cursor_peek(head, 3) == '\n' &&
        cursor_peek(head, 5) == 0) /* a magic number, and the flags of PEP 552 */
        return TEXT_BYTECODE;
    if (!strstr(name, "env") || text_matches(name, "*example* *sample* *template* *.dist"))
        return TEXT_ANY;
    return text_matches(name, ".env .env.* .envrc *.env environment") ? TEXT_SETTINGS : TEXT_ANY;
}

/* Decides how to read the file, from its first bytes. */
static void start(struct content *c, struct cursor head)
{
    const char *path = c->fact.path;

    head = cursor_slice(head, 0, HEAD_SIZE);
    c->started = true;
    c->table = table_reader_for(path, head);
    if (asks_for_python(head))
        c->fact.file.traits |= TRAIT_PYTHON_SCRIPT;
    search_start(&c->search, &c->tally, kind_of(path_name(path), head), !cursor_has_byte(head, 0));

    if (c->table && c->fact.size > LIMIT_TABLE) {
        channel_send_gap(c->channel, GAP_LIMIT, FACT_FILES, path,
                         "it was searched but not parsed: it is over %zu MiB", LIMIT_TABLE / MIB);
        c->table = NULL;
    }
    c->holding = c->table || c->fact.size <= WHOLE_FILE;
    if (c->holding)
        return;

    /* Whether it bears a secret is known too late, so digest it now, in the way that a record of
     * its folder would. */
    c->streams_md5 =
        needs_digests(c) || (c->reading.wants_secrets && !strstr(path, "site-packages/"));
    c->streams_sha256 =
        needs_digests(c) || (c->reading.wants_secrets && strstr(path, "-packages/"));
    hasher_start(&c->md5, ALGORITHM_MD5);
    hasher_start(&c->sha256, ALGORITHM_SHA256);
}

static const uint8_t *finish_digest(struct content *c, struct hasher *hasher)
{
    uint8_t digest[DIGEST_MOST];

    return arena_copy(&c->arena, digest, hasher_finish(hasher, digest));
}

static void stream(struct content *c, struct cursor piece, bool last)
{
    if (c->reading.wants_secrets)
        search_feed(&c->search, piece, last);
    if (c->streams_md5)
        hasher_add(&c->md5, piece);
    if (c->streams_sha256)
        hasher_add(&c->sha256, piece);
    if (!last || c->shortened || !needs_digests(c))
        return;

    c->fact.file.md5 = c->streams_md5 ? finish_digest(c, &c->md5) : NULL;
    c->fact.file.sha256 = c->streams_sha256 ? finish_digest(c, &c->sha256) : NULL;
}

static void look_at_whole(struct content *c, struct cursor bytes)
{
    if (c->reading.wants_secrets)
        search_feed(&c->search, bytes, true);
    if (c->table)
        c->table(&c->arena, bytes, &c->fact);
    if (c->shortened || !needs_digests(c))
        return;

    hasher_start(&c->md5, ALGORITHM_MD5);
    hasher_add(&c->md5, bytes);
    c->fact.file.md5 = finish_digest(c, &c->md5);
    hasher_start(&c->sha256, ALGORITHM_SHA256);
    hasher_add(&c->sha256, bytes);
    c->fact.file.sha256 = finish_digest(c, &c->sha256);
}

static void take(struct content *c, struct cursor piece, bool last)
{
    /* Most files arrive in one piece, and are never copied. */
    if (c->holding && (!last || c->held.len > 0)) {
        buffer_append(&c->held, piece.at, piece.left);
        piece = buffer_view(&c->held);
    }
    if (!c->started && (last || piece.left >= HEAD_SIZE))
        start(c, piece);

    if (!c->holding)
        stream(c, piece, last);
    else if (last)
        look_at_whole(c, piece);
    if (last || !c->holding)
        buffer_truncate(&c->held, 0);
}

void content_feed(struct content *c, struct cursor piece)
{
    piece = cursor_slice(piece, 0, c->fact.size - c->position);
    if (piece.left == 0)
        return;
    c->position += piece.left;
    take(c, piece, c->position == c->fact.size);
    channel_progress(c->channel, piece.left);
}

void content_hole(struct content *c, uint64_t len)
{
    static const uint8_t zeros[HOLE_FED];

    len = LESSER(len, c->fact.size - c->position);
    if (len > sizeof(zeros)) {
        c->shortened = true;
        c->position += len - sizeof(zeros);
    }
    content_feed(c, cursor_over(zeros, LESSER(len, sizeof(zeros))));
}

/* A record names files, and a name can hold a secret. Both must be redacted alike. */
static void redact_details(struct content *c)
{
    struct file_details *details = &c->fact.details;

    LIST_EACH(secret, details->secrets)
        secret->variable = redact(c, secret->variable);
    if (c->reading.wants_secrets && details->secrets.count == 0)
        return;
    LIST_EACH(claim, details->claims)
        claim->path = redact(c, claim->path);
    LIST_EACH(account, details->accounts) {
        account->name = redact(c, account->name);
        account->members = redact(c, account->members);
        account->home = redact(c, account->home);
    }
    LIST_EACH(row, details->sudo) {
        row->subject = redact(c, row->subject);
        row->run_as = redact(c, row->run_as);
        row->value = redact(c, row->value);
    }
}

void content_end(struct content *c)
{
    if (S_ISREG(c->fact.file.mode) && !c->fact.hard_link &&
        (c->fact.size == 0 || c->position < c->fact.size)) {
        c->shortened = c->fact.size > 0;
        if (c->position > 0 || !c->shortened)
            take(c, cursor_of(""), true);
    }
    if (c->tally.overflowed)
        channel_send_gap(c->channel, GAP_LIMIT, FACT_FILE_SECRETS, c->fact.path,
                         "only its first %d secrets are reported", LIMIT_SECRETS_PER_FILE);

    c->fact.size = c->position;
    c->fact.details.secrets = c->tally.secrets;
    redact_details(c);
    channel_send_file(c->channel, &c->fact);
    tally_clear(&c->tally);
    arena_clear(&c->arena);
}

void content_clear(struct content *c)
{
    buffer_clear(&c->held);
    search_clear(&c->search);
    hasher_clear(&c->md5);
    hasher_clear(&c->sha256);
}
