/* Threads that take whole files off a reader's hands, so that a slow file does not hold up the
 * stream. The facts are still sent in the order of the files. One thread calls all of this. */
#pragma once

#include "scanner/files/content.h"

struct crew;

/* NULL where there is no CPU to spare. Its threads start when there is work for them. */
struct crew *crew_new(struct reading reading, struct channel *channel);
void crew_free(struct crew **crew);

/* False if so much is waiting that a file of that size is better read by the caller. */
bool crew_has_room(struct crew *crew, uint64_t size);
/* Copies a regular file, which has no attributes, from its feed. Returns the feed's failure. */
MUST_USE int crew_take(struct crew *crew, const struct file_fact *fact, struct feed feed,
                       struct error *err);
/* Sends what is ready, and gives the caller's own `content` its channel for the next file. */
void crew_catch_up(struct crew *crew, struct content *content);
/* Helps with what is waiting, until all is sent. */
void crew_finish(struct crew *crew, struct content *content);
