/* The output formats of `heaptop export`. Each is one file, and one row in format.c. */
#pragma once

#include "base/buffer.h"
#include "export/metric_filter.h"
#include "frame/frame.h"

struct export_format {
    const char *name;
    /* It describes a state, not a time series: of a live process it takes one frame unless told
     * more. */
    bool is_snapshot;
    /* NULL `selection`: the user has chosen nothing. A format with no state has no `open`. */
    void *(*open)(const struct metric_filter *selection);
    /* The frame holds only what was selected. False: `err` says why no more can be taken. */
    bool (*add)(void *state, const struct frame *frame, struct buffer *out, struct error *err);
    /* After the last frame. False: `err` says why none had what it needs. May be NULL. */
    bool (*has_result)(const void *state, struct error *err);
    /* Adds what had to wait for the end, and frees the state. May be NULL. */
    void (*finish)(void *state, struct buffer *out);
};

/* The names, as an option's help shows them; export_format_at has the same order. */
#define EXPORT_FORMAT_NAMES "jsonl|csv|openmetrics|prometheus|trace|collapsed|collapsed-live"
const struct export_format *export_format_at(size_t index);

extern const struct export_format collapsed_format;
extern const struct export_format collapsed_live_format;
extern const struct export_format csv_format;
extern const struct export_format jsonl_format;
extern const struct export_format openmetrics_format;
extern const struct export_format prometheus_format;
extern const struct export_format trace_format;
