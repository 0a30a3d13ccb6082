#include "scanner/image/store.h"

#include <fcntl.h>

#include "scanner/base/limits.h"
#include "scanner/base/text.h"
#include "scanner/image/layer.h"
#include "scanner/image/tarstream.h"

#define TAR_BLOCK 512

struct member {
    struct blob blob;
    const char *link;    /* the member that this one stands for, or NULL */
    struct cursor bytes; /* of streamed metadata */
};

/* A streamed member, whose first bytes were read to see what it is. */
struct passing {
    struct tarstream *tar;
    uint8_t head[TAR_BLOCK];
    struct cursor unsent;
};

const char *blob_name_digest(struct arena *arena, const char *name)
{
    struct cursor rest = cursor_of(path_clean(arena, name));

    if (!cursor_skip(&rest, "blobs/"))
        return NULL;
    const char *algorithm = cursor_string(arena, cursor_until(&rest, '/'));
    const char *label = arena_printf(arena, "%s:%s", algorithm, cursor_string(arena, rest));
    return digest_label_algorithm(label) ? label : NULL;
}

int blob_open(int folder_fd, const char *name, uint64_t *size, struct error *err)
{
    struct stat status;

    if (fstatat(folder_fd, name, &status, 0) < 0)
        return error_system(err, -errno, "it cannot be opened");
    if (!S_ISREG(status.st_mode))
        return error_set(err, -EINVAL, "it is not a regular file");

    int fd = openat(folder_fd, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    *size = (uint64_t)status.st_size;
    return fd >= 0 ? fd : error_system(err, -errno, "it cannot be opened");
}

static int fill_from_member(void *context, uint8_t *block, size_t size, size_t *filled,
                            struct error *err)
{
    struct passing *passing = context;

    *filled = MOVE(passing->unsent.left, 0);
    if (*filled > 0)
        memcpy(block, passing->unsent.at, *filled);
    while (*filled < size) {
        la_ssize_t got = archive_read_data(passing->tar->archive, block + *filled, size - *filled);

        if (got <= 0)
            return got < 0 ? tarstream_failure(passing->tar, err) : 0;
        *filled += (size_t)got;
    }
    return 0;
}

static int hold_metadata(struct store *store, struct passing *passing, struct member *member,
                         struct error *err)
{
    size_t size = member->blob.size;

    member->blob.place = BLOB_NOT_A_TAR;
    if (size > LIMIT_METADATA)
        return 0; /* an error only if it is asked for */
    if ((store->held += size) > LIMIT_METADATA_TOTAL)
        return error_set(err, -EFBIG, "it holds over %zu MiB of metadata",
                         LIMIT_METADATA_TOTAL / MIB);

    uint8_t *bytes = arena_alloc(&store->arena, size + TAR_BLOCK);
    member->bytes.at = bytes;
    return fill_from_member(passing, bytes, size, &member->bytes.left, err);
}

static int take_passing(struct store *store, struct tarstream *tar, struct member *member,
                        struct reading reading, struct channel *channel, struct error *err)
{
    struct passing passing = {.tar = tar};
    size_t len = 0;

    int r = fill_from_member(&passing, passing.head, sizeof(passing.head), &len, err);
    if (r < 0)
        return r;
    passing.unsent = cursor_over(passing.head, len);

    /* Every tar header has a NUL, and no JSON has one. */
    if (len > 0 && !cursor_has_byte(passing.unsent, 0) && !compression_of(passing.unsent))
        return hold_metadata(store, &passing, member, err);

    enum algorithm named =
        digest_label_algorithm(blob_name_digest(&store->arena, member->blob.name));
    layer_read((struct supply){fill_from_member, &passing}, named ?: ALGORITHM_SHA256,
               ALGORITHM_SHA256, reading, channel);
    member->blob.place = BLOB_SCANNED;
    member->blob.offset = store->scanned++;
    return tar->supply_result < 0 ? tarstream_failure(tar, err) : 0;
}

static struct member *add_member(struct store *store, struct archive_entry *entry)
{
    struct arena *arena = &store->arena;
    struct member *member = NEW(arena, struct member);
    const char *name = path_clean(arena, archive_entry_pathname(entry));
    const char *link = archive_entry_symlink(entry);

    if (link && link[0] != '/')
        link = arena_printf(arena, "%s/%s", path_folder(arena, name), link);
    link = link ?: archive_entry_hardlink(entry);

    member->blob = (struct blob){.name = name, .size = (uint64_t)archive_entry_size(entry)};
    member->link = link ? path_clean(arena, link) : NULL;
    map_put(&store->members, cursor_of(name), member);
    return member;
}

/* Without a channel, the archive is a file that can be read again, and is only indexed. */
static int read_members(struct store *store, struct tarstream *tar, struct reading reading,
                        struct channel *channel, struct error *err)
{
    struct archive_entry *entry = NULL;
    int r = 0;

    for (size_t count = 0; r == 0 && (r = tarstream_next(tar, &entry, err)) > 0; count++) {
        struct member *member = add_member(store, entry);

        r = 0;
        if (count == LIMIT_ARCHIVE_MEMBERS)
            return error_set(err, -E2BIG, "it has over %d members, which no image has",
                             LIMIT_ARCHIVE_MEMBERS);
        if (member->link || archive_entry_filetype(entry) != AE_IFREG)
            continue;
        if (channel) {
            r = take_passing(store, tar, member, reading, channel, err);
        } else if (archive_entry_sparse_count(entry) > 0) {
            return -ESPIPE; /* its bytes are not one range of the file */
        } else {
            member->blob.place = BLOB_IN_FILE;
            member->blob.offset = (uint64_t)archive_filter_bytes(tar->archive, 0);
        }
    }
    return r;
}

static int index_file(struct store *store, struct error *err)
{
    AUTO(tarstream_close) struct tarstream tar = {.archive = tar_reader_new()};
    uint8_t head[TAR_BLOCK];
    ssize_t len = pread(store->fd, head, sizeof(head), 0);

    if (len <= 0 || lseek(store->fd, 0, SEEK_CUR) != 0 ||
        compression_of(cursor_over(head, (size_t)len)))
        return -ESPIPE;
    if (archive_read_open_fd(tar.archive, store->fd, 16 * KIB) != ARCHIVE_OK)
        return tarstream_failure(&tar, err);

    int r = read_members(store, &tar, (struct reading){0}, NULL, err);
    if (r == -ESPIPE && lseek(store->fd, 0, SEEK_SET) < 0)
        return error_system(err, -errno, "it cannot be read");
    return r;
}

static int read_stream(struct store *store, struct reading reading, struct channel *channel,
                       struct error *err)
{
    struct span span = {.fd = store->fd, .size = SIZE_UNKNOWN};
    AUTO(tarstream_close) struct tarstream tar = {0};
    const char *no_digest = NULL;

    int r = tarstream_open(&tar, span_supply(&span), ALGORITHM_NONE, ALGORITHM_NONE, err);
    if (r == 0)
        r = read_members(store, &tar, reading, channel, err);
    return r < 0 ? r : tarstream_finish(&tar, &store->arena, &no_digest, &no_digest, err);
}

int store_open(struct store *store, int fd, struct reading reading, struct channel *channel,
               struct error *err)
{
    struct stat status;

    *store = (struct store){.fd = fd};
    if (fstat(fd, &status) < 0)
        return error_system(err, -errno, "it cannot be read");
    store->is_folder = S_ISDIR(status.st_mode);
    if (store->is_folder)
        return 0;

    int r = S_ISREG(status.st_mode) ? index_file(store, err) : -ESPIPE;
    if (r == -ESPIPE)
        r = read_stream(store, reading, channel, err);
    if (r == -ENOTSUP)
        return error_set(err, r, "%s; decompress it, and pipe it to --image -", err->message);
    if (r == -EMEDIUMTYPE || r == -E2BIG)
        return error_set(
            err, r,
            "%s; give what docker save or podman save writes, an OCI folder, or --rootfs DIR",
            err->message);
    if (r == 0 && store->members.count == 0)
        return error_set(err, -ENODATA,
                         "it is empty; check the command that should have written it");

    store->damage = r < 0 ? arena_string(&store->arena, err->message) : NULL;
    return 0;
}

void store_close(struct store *store)
{
    map_clear(&store->members);
    arena_clear(&store->arena);
}

static const struct member *find_member(const struct store *store, const char *name)
{
    const struct member *member = map_get(&store->members, cursor_of(name));

    for (int hops = 0; member && member->link; hops++)
        member =
            hops < LIMIT_SYMLINK_HOPS ? map_get(&store->members, cursor_of(member->link)) : NULL;
    return member;
}

struct blob store_locate(struct store *store, const char *name)
{
    name = path_clean(&store->arena, name);
    if (store->is_folder) {
        bool missing = faccessat(store->fd, name, F_OK, 0) < 0 && errno == ENOENT;

        return (struct blob){.place = missing ? BLOB_MISSING : BLOB_IN_FOLDER, .name = name};
    }

    const struct member *member = find_member(store, name);
    return member ? member->blob : (struct blob){.name = name};
}

bool store_has(struct store *store, const char *name)
{
    return store_locate(store, name).place != BLOB_MISSING;
}

int store_read(struct store *store, const char *name, struct cursor *out, struct error *err)
{
    struct blob blob = store_locate(store, name);
    AUTO_FD int fd = -1;

    if (blob.place == BLOB_MISSING)
        return error_set(err, -ENOENT, "it is missing");
    if (blob.place == BLOB_SCANNED)
        return error_set(err, -EBADMSG, "it is not JSON");
    if (blob.place == BLOB_IN_FOLDER && (fd = blob_open(store->fd, blob.name, &blob.size, err)) < 0)
        return fd;
    if (blob.size > LIMIT_METADATA)
        return error_set(err, -EFBIG, "it is over %zu MiB", LIMIT_METADATA / MIB);
    if (blob.place == BLOB_NOT_A_TAR) {
        *out = find_member(store, blob.name)->bytes;
        return 0;
    }
    if ((store->held += blob.size) > LIMIT_METADATA_TOTAL)
        return error_set(err, -EFBIG, "the metadata is over %zu MiB", LIMIT_METADATA_TOTAL / MIB);

    struct span span = {fd >= 0 ? fd : store->fd, blob.offset, blob.size};
    uint8_t *bytes = arena_alloc(&store->arena, blob.size);
    *out = cursor_over(bytes, 0);
    return span_supply(&span).fill(&span, bytes, blob.size, &out->left, err);
}
