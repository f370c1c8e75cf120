/*
 * Frames that can be read again from any time, and summaries of them: a ring in memory (ring.h)
 * or a recording (recorded.h). Any thread may use a history, each through tapes of its own.
 */
#pragma once

#include "recording/summary.h"

#include <stdbool.h>

/* The events of one kind that a run of frames brought. */
struct brief_events {
    uint64_t count;
    double total;
    double longest;       /* 0 when no duration is known */
    double longest_start; /* NaN when unknown */
};

/* A run of frames, with one metric's course. Its numbers are NaN when it had no value. */
struct brief {
    double start; /* the times of the first frame and the last */
    double end;
    double min;
    double max;
    double mean;
    double last;
    struct brief_events events[EVENT_KIND_LIMIT];
};

/* Returns false to stop. It must not use the history. */
typedef bool brief_visitor(const struct brief *brief, void *context);

struct brief_query {
    double from;
    double to;
    double resolution;  /* briefs this long are fine enough; they may be longer all the same */
    const char *metric; /* NULL for none */
    brief_visitor *visit;
    void *context;
};

struct history {
    const struct history_ops *ops;
};

/* A place in a history. `frame` is NULL before the first move, and good until the next. */
struct tape {
    const struct history_ops *ops;
    const struct frame *frame;
    double time; /* the frame's uptime, kept from running backwards */
    uint64_t number;
};

struct history_ops {
    struct frame_range (*frames)(struct history *history);
    void (*summarise)(struct history *history, const struct brief_query *query);
    void (*close)(struct history *history);
    struct tape *(*tape_new)(struct history *history);
    void (*tape_free)(struct tape *tape);
    bool (*peek)(struct tape *tape, double *time);
    bool (*next)(struct tape *tape);
    bool (*seek)(struct tape *tape, double time);
};

/*
 * A frame's place on the axis, after one at `previous` (NaN for the first). A log that has only a
 * wall clock gives no uptime, but its events still count from its first line.
 */
double frame_axis_time(const struct frame *frame, double previous);

struct frame_range history_frames(struct history *history);
/* In order of time. Briefs may reach past either end, and further back than the frames do. */
void history_summarise(struct history *history, const struct brief_query *query);
/* Free its tapes first. */
void history_close(struct history *history);

struct tape *tape_new(struct history *history);
void tape_free(struct tape *tape);
/* The time of the next frame. False when there is none yet. */
bool tape_peek(struct tape *tape, double *time);
/* Moves to the next frame if it is no later than `limit`. */
bool tape_advance(struct tape *tape, double limit);
/* To the last frame at or before `time`, or else to the first. False when there are no frames. */
bool tape_seek(struct tape *tape, double time);

void brief_events_add(struct brief_events *events, const struct event *event);
void brief_events_merge(struct brief_events *events, const struct brief_events *other);
