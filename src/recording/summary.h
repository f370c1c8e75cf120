/* What a run of frames held: enough to draw it zoomed out with its peaks. */
#pragma once

#include "base/bucket.h"
#include "base/string_pool.h"
#include "frame/frame.h"

/* Over the frames in which the metric had a value. */
struct metric_summary {
    enum unit unit;
    enum kind kind;
    enum quality quality; /* the worst */
    double first;
    struct bucket values; /* from a file, the mean is good to 1 part in 16,000 of max - min */
    uint64_t key;         /* as of its scalar, which spares comparing names; or 0 */
};

/* Of the events that those frames carried, which may have started earlier. */
struct event_summary {
    uint64_t count;
    double total;       /* of the durations that are known */
    struct event worst; /* the longest, or else the first; unset while `count` is 0 */
};

/* Frames are numbered from 0 at the start of recording. Positions are those of position_after. */
struct frame_range {
    uint64_t first;
    uint64_t count;
    double start; /* the position of the first frame */
    double end;   /* and of the last */
};

/* Zero-initialised, it is empty. */
struct summary {
    struct frame_range frames;
    struct string_pool names; /* of the numeric metrics; an id is an index into `metrics` */
    struct metric_summary *metrics;
    size_t metric_capacity;
    struct event_summary events[EVENT_KIND_LIMIT];
};

/* What it adds to a count: 1, or the pauses in a sum. */
uint64_t summary_weight(const struct event *event);

void summary_add_frame(struct summary *summary, const struct frame *frame, uint64_t number,
                       double position);
/* Only its events. */
void summary_add_events(struct summary *summary, const struct frame *frame);
/* `later` follows `summary` in time. */
void summary_merge(struct summary *summary, const struct summary *later);
/* NULL when the metric never had a value. */
const struct metric_summary *summary_metric(const struct summary *summary, const char *name);

void summary_clear(struct summary *summary);
void summary_free(struct summary *summary);
