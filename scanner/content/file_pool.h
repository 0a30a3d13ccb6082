/* A pool of threads that search whole files for a file reader, so that one slow file does not hold
 * up the stream. The facts are still sent in the order of the files. All of these functions must be
 * called from one thread. */
#pragma once

#include "scanner/content/file_reader.h"

struct file_pool;

/* Returns NULL if there is no CPU to spare. A NULL pool is valid, and accepts no file. Threads
 * start when there is work for them. If none can be started, the caller does all the work. */
struct file_pool *file_pool_new(struct scan_settings scan, struct channel *channel);
void file_pool_free(struct file_pool **pool);

/* False if the caller should itself read the file that `reader` has begun: the file is too small to
 * be worth a copy, or too large, or the queue is full. */
bool file_pool_accepts(struct file_pool *pool, const struct file_reader *reader);
/* Works on the waiting files until the queue has room for the one that `reader` has begun, or none
 * waits. A caller that read a slow file itself would leave the threads without work meanwhile. */
void file_pool_make_room(struct file_pool *pool, struct file_reader *reader);
/* Queues the file, in place of file_reader_read and file_reader_end. Returns the source's error, if
 * any. */
MUST_USE int file_pool_submit(struct file_pool *pool, struct file_reader *reader,
                              struct byte_source source, struct error *err);
/* Sends the facts that are ready, and points `reader` at the channel for its next file. */
void file_pool_send_ready(struct file_pool *pool, struct file_reader *reader);
/* Works on the queued files alongside the threads, until all facts are sent. */
void file_pool_finish(struct file_pool *pool, struct file_reader *reader);
