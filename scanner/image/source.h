/* Opens what --image names: a file, a folder, standard input, or an image in an engine. */
#pragma once

#include "scanner/base/arena.h"
#include "scanner/image/engine.h"

struct source {
    const char *kind;   /* as a report names it. NULL for an archive whose content must tell */
    const char *label;  /* as an error names it */
    const char *name;   /* which image of an archive, or NULL */
    const char *prefix; /* what to type before ":NAME" to choose one */
    int fd;
    struct export export;
};

#define SOURCE_CLOSED ((struct source){.fd = -1, .export.errors = -1})

MUST_USE int source_open(struct arena *arena, const char *reference, int64_t deadline,
                         struct source *source, struct error *err);
void source_close(struct source *source);
