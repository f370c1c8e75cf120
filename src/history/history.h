/*
 * Frames that can be read again from any time, and summaries of them: a ring in memory
 * (memory_history.h) or a recording (file_history.h). Any thread may use a history, each through
 * cursors of its own.
 */
#pragma once

#include "recording/summary.h"

#include <math.h>
#include <stdbool.h>

#define NO_VALUES ((struct bucket){NAN, NAN, NAN, NAN, 0})

/* The events of one kind that a run of frames brought. */
struct period_events {
    uint64_t count;
    double total;
    double longest;       /* 0 when no duration is known */
    double longest_start; /* NaN when unknown */
};

/* A run of frames, with the values that one metric took. */
struct period_summary {
    double start; /* the times of the first frame and the last */
    double end;
    struct bucket values; /* NO_VALUES when it had none */
    struct period_events events[EVENT_KIND_LIMIT];
};

/* Returns false to stop. It must not use the history. */
typedef bool period_visitor(const struct period_summary *summary, void *context);

struct period_query {
    double from;
    double to;
    double resolution;  /* summaries this long are fine enough; they may be longer all the same */
    const char *metric; /* NULL for none */
    period_visitor *visit;
    void *context;
};

struct history {
    const struct history_ops *ops;
};

/* A place in a history. `frame` is NULL before the first move, and good until the next. */
struct history_cursor {
    const struct history_ops *ops;
    const struct frame *frame;
    double time; /* the frame's uptime, kept from running backwards */
    uint64_t number;
};

struct history_ops {
    struct frame_range (*frames)(struct history *history);
    void (*summarise)(struct history *history, const struct period_query *query);
    void (*close)(struct history *history);
    struct history_cursor *(*cursor_new)(struct history *history);
    void (*cursor_free)(struct history_cursor *cursor);
    bool (*peek)(struct history_cursor *cursor, double *time);
    bool (*next)(struct history_cursor *cursor);
    bool (*seek)(struct history_cursor *cursor, double time);
};

/*
 * A frame's place on the axis, after one at `previous` (NaN for the first). A log that has only a
 * wall clock gives no uptime, but its events still count from its first line.
 */
double history_axis_time(const struct frame *frame, double previous);

struct frame_range history_frames(struct history *history);
/* In order of time. Summaries may reach past either end, and further back than the frames do. */
void history_summarise(struct history *history, const struct period_query *query);
/* Free its cursors first. */
void history_close(struct history *history);

struct history_cursor *history_cursor_new(struct history *history);
void history_cursor_free(struct history_cursor *cursor);
/* The time of the next frame. False when there is none yet. */
bool history_cursor_peek(struct history_cursor *cursor, double *time);
/* Moves to the next frame if it is no later than `limit`. */
bool history_cursor_advance(struct history_cursor *cursor, double limit);
/* To the last frame at or before `time`, or else to the first. False when there are no frames. */
bool history_cursor_seek(struct history_cursor *cursor, double time);

void period_events_add(struct period_events *events, const struct event *event);
void period_events_merge(struct period_events *events, const struct period_events *other);

/* The least time after `time`, to turn "up to and including" into "before". */
double just_after(double time);
double just_before(double time);
