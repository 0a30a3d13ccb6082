#include <sys/mman.h>

#include "scanner/content/file_pool.h"
#include "tests/unit/unit.h"

#define SIZE (2 * MIB)

/* The caller may find the file done, wait for it, or read it. Gives the first message sent. */
static enum message first_message(struct scan_settings scan, struct cursor bytes,
                                  useconds_t head_start)
{
    AUTO_FD int fd = memfd_create("sent", MFD_CLOEXEC);
    struct channel channel = {.fd = fd, .counters = &(struct progress_counters){0}};
    AUTO(file_reader_clear) struct file_reader reader = {.scan = scan, .channel = &channel};
    AUTO(file_pool_free) struct file_pool *pool = file_pool_new(scan, &channel);
    struct byte_reader input = {0};
    uint8_t type = 0;

    byte_reader_open_bytes(&input, bytes);
    file_reader_begin(&reader, &(struct file_fact){"a", .size = bytes.left, .file.mode = S_IFREG});
    assert_true(file_pool_accepts(pool, &reader));
    assert_int_equal(
        file_pool_submit(pool, &reader, byte_reader_source(&input), &(struct error){0}), 0);
    if (head_start > 0)
        usleep(head_start);
    file_pool_finish(pool, &reader);
    channel_flush(&channel);
    buffer_clear(&channel.pending);
    assert_int_equal(pread(fd, &type, 1, 0), 1);
    return type;
}

/* The channel has sent nothing yet, so a heartbeat is due from the start. */
static void a_slow_file_is_not_taken_for_a_stall(void **state)
{
    AUTO(matcher_free) struct matcher *matcher = NULL;
    AUTO_BUFFER struct buffer text = {0};
    struct search_policy policy = {0};

    while (text.len < SIZE)
        buffer_puts(&text, "a TOKEN=word, ");
    assert_int_equal(matcher_new(&policy, &matcher, &(struct error){0}), 0);

    struct scan_settings scan = {matcher, true, true, 2};
    for (useconds_t start = 0; start <= 2000; start += 2000)
        for (int tries = 0; first_message(scan, buffer_view(&text), start) != MESSAGE_HEARTBEAT;
             tries++)
            assert_in_range(tries, 0, 20);
}

static void a_full_queue_is_worked_off_and_the_files_keep_their_order(void **state)
{
    static const char *const names[] = {"a", "b", "c", "d", "e"};
    AUTO_ARENA struct arena arena = {0};
    AUTO(matcher_free) struct matcher *matcher = NULL;
    AUTO_BUFFER struct buffer text = {0};
    AUTO_BUFFER struct buffer order = {0};
    struct search_policy policy = {0};

    while (text.len < FILE_POOL_BYTES / 3)
        buffer_puts(&text, "a TOKEN=word, ");
    assert_int_equal(matcher_new(&policy, &matcher, &(struct error){0}), 0);

    struct scan_settings scan = {matcher, true, true, 2};
    struct channel channel = {.fd = CHANNEL_HELD, .counters = &(struct progress_counters){0}};
    AUTO(file_reader_clear) struct file_reader reader = {.scan = scan, .channel = &channel};
    AUTO(file_pool_free) struct file_pool *pool = file_pool_new(scan, &channel);
    for (size_t i = 0; i < LENGTH(names); i++) {
        struct byte_reader input = {0};

        byte_reader_open_bytes(&input, buffer_view(&text));
        file_reader_begin(&reader,
                          &(struct file_fact){names[i], .size = text.len, .file.mode = S_IFREG});
        file_pool_make_room(pool, &reader);
        assert_true(file_pool_accepts(pool, &reader));
        assert_int_equal(
            file_pool_submit(pool, &reader, byte_reader_source(&input), &(struct error){0}), 0);
    }
    file_pool_finish(pool, &reader);

    enum message type = MESSAGE_HELLO;
    for (struct cursor rest = buffer_view(&channel.pending), body;
         wire_next(&rest, &type, &body);) {
        struct file_fact fact = {0};

        codec_file(&(struct wire){.in = body, .arena = &arena}, &arena, &fact);
        buffer_puts(&order, fact.path);
    }
    buffer_clear(&channel.pending);
    assert_string_equal(buffer_text(&order), "abcde");
}

RUN(TEST(a_slow_file_is_not_taken_for_a_stall),
    TEST(a_full_queue_is_worked_off_and_the_files_keep_their_order))
