/* One writer for each format. A writer changes no verdict, and does no I/O. */
#pragma once

#include "scanner/base/buffer.h"
#include "scanner/model/report.h"

#define TOOL_NAME "sbx-audit"

struct look {
    bool colour;
};

typedef void report_writer(const struct report *report, struct look look, struct buffer *out);

report_writer text_write;
report_writer json_write;
report_writer sarif_write;

/* NULL if there is no such format. */
report_writer *writer_named(const char *name);
#define WRITER_NAMES "text, json or sarif"

/* "/app/main.py:12", "python3 (pid 7) heap", or "image env: SESSION_ID". It is not escaped. */
const char *location_text(struct arena *arena, const struct location *location);
/* Up to `most` of a finding's places, and how many more there are. It is not escaped. */
const char *finding_places(struct arena *arena, const struct finding *finding, size_t most);
/* The gap's place, if it has one, and its reason. It is not escaped. */
const char *gap_text(struct arena *arena, const struct gap *gap);
