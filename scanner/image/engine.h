/* Gets an image out of the local Docker or Podman, as a stream. */
#pragma once

#include <stdint.h>

#include "scanner/worker/child.h"

/* The process that writes the image. `child.fd` reads it. */
struct export
{
    const char *source; /* "docker-daemon" or "podman" */
    struct child child;
    int errors; /* a memory file with what the process said, or -1 */
};

/* Asks Docker, and then Podman. -ENOENT if neither has the image, with what each one said. */
MUST_USE int export_start(struct export *export, const char *name, int64_t deadline,
                          struct error *err);
/* Once the stream has been read: did the engine give all of it? */
MUST_USE int export_finish(struct export *export, struct error *err);
void export_stop(struct export *export);
