/* Reads an image's config into facts. Its values are searched here, and go no further. */
#pragma once

#include "scanner/base/json.h"
#include "scanner/model/facts.h"
#include "scanner/secrets/matcher.h"

/* False if there were more secrets than could be listed. */
MUST_USE bool config_read(struct arena *arena, struct matcher *matcher, const cJSON *config,
                          struct image_config *out);
/* Only what a container is started with: the user, the environment and the commands. */
void config_read_settings(struct arena *arena, struct matcher *matcher, const cJSON *settings,
                          struct image_config *out);

/* The instruction that made each of `count` layers. All are NULL if the history does not add up. */
const char **config_instructions(struct arena *arena, const cJSON *config, size_t count);
