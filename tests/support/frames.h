/* Frames from files and from live processes, without a session in between. */
#pragma once

#include "source/file/file_source.h"
#include "source/jvm/gclog/log_outputs.h"
#include "source/sampler.h"
#include "support/testing.h"

/* NULL, with `err`, when it is refused. */
struct file_source *source_from_file(const char *path, struct error *err);
/* The last frame of a counter file or a GC log; NULL, with `err`, when it is refused. */
struct frame *frame_from_file(const char *path, struct error *err);

/* Good until the next call. */
const struct log_output *log_output_at(const char *path, int file_count);

/* Closed when the program ends, unless watch_end does it sooner. */
struct sampler *watch(pid_t pid, uint32_t requests);
void watch_end(struct sampler *sampler);
/* The next frame, after the default interval. */
const struct frame *watch_next(struct sampler *sampler);

/* Sets `frame` to one frame after another until `condition` holds. */
#define watch_until(sampler, frame, condition)                                                     \
    wait_until(((frame) = watch_next(sampler), (condition)))

enum quality metric_quality(const struct frame *frame, const char *name);
const char *metric_note(const struct frame *frame, const char *name);
/* From the row whose `name` is `row_name`; NaN or NULL when there is none. */
double cell_number(const struct frame *frame, const char *table, const char *row_name,
                   const char *column);
const char *cell_text(const struct frame *frame, const char *table, const char *row_name,
                      const char *column);
/* The first of that kind in this frame, or NULL. */
const struct event *event_of_kind(const struct frame *frame, enum event_kind kind);
