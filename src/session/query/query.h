/*
 * What widgets ask. Every answer is as of the position, and holds only what was known by then.
 * Answers are cached and kept up frame by frame, so ask again at each draw; one that is no longer
 * asked for is dropped. A pointer is good until the position moves or session_update is called.
 */
#pragma once

#include "history/hidden_pauses.h"
#include "history/histogram.h"
#include "history/series.h"
#include "history/stops.h"
#include "session/playback/fold.h"
#include "session/position.h"
#include "view/expression.h"

/* Never NULL: before the first frame, all is absent. */
const struct frame *session_frame(struct session *session);

/* Later frames are compared with the one at the position. False: it has nothing to compare. */
bool session_set_baseline(struct session *session);
void session_clear_baseline(struct session *session);

/* Changes whenever that frame does. */
uint64_t session_frame_stamp(struct session *session);
/* The next queries belong to the last draw, so what they do not ask for still counts as shown. */
void session_extend_draw(struct session *session);
/* Seconds since 1970 at a time on the axis. NaN when the target has no such clock. */
double session_wall_time(struct session *session, double time);

/* With its windows filled from history. The session keeps a copy of the expression. */
struct reading session_value(struct session *session, const struct expression *expression);

/*
 * The alerts that hold, the most severe first: the rule as `name`, its severity as `cause`, its
 * message as `detail`, and as `start` when it fired. False past the last.
 */
bool session_alert(struct session *session, size_t index, struct event *alert);

/* Series. */

/* Its last column has the position. A `span` of 0 takes the session's, which the user zooms. */
struct axis session_axis(const struct session *session, double span, size_t count);

struct samples {
    struct axis axis;
    const struct bucket *columns;
    double min; /* over all columns; NaN when all are absent */
    double max;
    bool rough; /* some columns are estimated from summaries, for now or for want of frames */
};

struct samples session_series(struct session *session, const struct expression *expression,
                              double span, size_t count);

/* Events. */

/* The events of one kind that fall in one column. */
struct lane_column {
    uint32_t count; /* that start in it */
    double longest; /* of those; 0 when there is none */
    double busy;    /* seconds: each event's duration is spread over the columns that it covers */
};

/* A column for each of session_axis(span, count). Right at any zoom, however many events. */
const struct lane_column *session_lane(struct session *session, enum event_kind kind, double span,
                                       size_t count);

struct event_list {
    size_t count;
    uint64_t stamp; /* changes when events of these kinds are filed or dropped */
    bool complete; /* false: there were too many, or they are too old, and the oldest are missing */
};

/*
 * Lists, in order of start, the events of `kinds` that overlap from..to. `from` may be -INFINITY
 * for as many as are at hand. The list lasts until the next call.
 */
struct event_list session_events(struct session *session, uint32_t kinds, double from, double to);
/* One of the latest list. */
struct event session_event(const struct session *session, size_t index);

/* Stop-the-world GC pauses. */
struct pause_stats {
    double from; /* what they cover, which is less than asked where less is known */
    double to;
    struct histogram durations; /* of those that were seen one by one */
    struct summed_pauses sums;  /* the rest */
    double share; /* of from..to in which the application stood still; NaN when that is no time */
    bool exact;   /* none came from polling */
};

/* Over the `span` up to the position; 0 takes the session's. It lasts until the next call. */
const struct pause_stats *session_pauses(struct session *session, double span);
/* Why pauses cannot be seen here, and how they can; NULL when they can. */
const char *session_why_no_pauses(struct session *session);
/*
 * The least share of any `window` within that span left to the program. NaN if it does not fit, or
 * if sums hide it.
 */
double session_mutator_utilisation(struct session *session, double span, double window);

/* Anything else: a state built from the recent frames. */

/*
 * The state that `ops` and `key` name, having seen at least the last `lookback` seconds and one
 * frame before them. As the position advances it sees only the new frames, so it must forget old
 * ones by itself. The session owns it. On a screen, a long lookback takes several draws to fill.
 */
void *session_fold(struct session *session, const struct fold_ops *ops, const char *key,
                   const void *argument, double lookback);
