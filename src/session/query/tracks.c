/*
 * Expressions as series. A track adds each frame that the position passes. Its past is filled in
 * from the newest column backwards, a slice at a time, in passes that all tracks share.
 */
#include "base/clock.h"
#include "session/internal.h"

#include <math.h>
#include <stdio.h>

/* An expression's way through consecutive frames. */
struct trace {
    struct expression_state *state;
    double time; /* of the latest frame; NaN before the first */
    double number;
};

struct track {
    struct playhead *playhead;
    const struct expression *asked; /* only until it has been copied */
    struct expression *expression;
    double span; /* as asked for */
    size_t count;
    struct series series;
    double reached; /* every frame between the last jump and this time has been added */
    bool jumped;
    bool outlined;
    bool rolled_up; /* the history has summaries of the expression itself */
    struct trace head;

    struct trace filler;
    bool filling; /* in the present pass, over from..to */
    double from;
    double to;
};

static void trace_reset(struct trace *trace)
{
    expression_state_reset(trace->state);
    trace->time = trace->number = NAN;
}

static void hold_until(struct track *track, const struct trace *trace, double time)
{
    if (time - trace->time <= playhead_longest_step(track->playhead)) {
        series_hold(&track->series, trace->time, time, trace->number);
    }
}

static void trace_step(struct trace *trace, const struct frame *frame, double time)
{
    trace->number = expression_step(trace->state, frame, time).number;
    trace->time = time;
}

static void track_add(void *state, const struct frame *frame, double time)
{
    struct track *track = state;
    const bool counts = !track->jumped;
    if (counts) {
        series_slide(&track->series, time);
        hold_until(track, &track->head, just_before(time));
    }
    trace_step(&track->head, frame, time);
    if (counts) {
        series_add(&track->series, time, track->head.number);
        track->reached = time;
    }
}

static void track_reset(void *state)
{
    struct track *track = state;
    trace_reset(&track->head);
    track->jumped = true;
}

static void track_release(void *state)
{
    struct track *track = state;
    expression_state_free(track->head.state);
    expression_state_free(track->filler.state);
    expression_free(track->expression);
    series_free(&track->series);
}

/* From a track that has only what was asked for, with the asker's expression. */
static void track_init(void *state, const void *wanted)
{
    struct track *track = state;
    *track = *(const struct track *)wanted;
    track->expression = expression_copy(track->asked);
    track->asked = NULL;
    track->head.state = expression_state_new(track->expression);
    track->filler.state = expression_state_new(track->expression);
}

static const struct fold_ops track_ops = {.state_size = sizeof(struct track),
                                          .init = track_init,
                                          .release = track_release,
                                          .add = track_add,
                                          .reset = track_reset,
                                          .is_urgent = true};

/* Brings the columns to the position and the zoom. */
static void align(struct track *track)
{
    const double position = track->playhead->position;
    const struct axis axis = playhead_axis(track->playhead, track->span, track->count);
    if (track->jumped || axis.width != track->series.axis.width) {
        series_jump(&track->series, axis, track->reached, position);
        track->jumped = track->outlined = false;
    } else {
        series_slide(&track->series, position);
    }
    track->reached = position;
}

/* The metric that the expression is, or is the rate of. */
static const char *metric_of(const struct expression *expression, enum expression_shape shape)
{
    const struct expression_facts *facts = expression_facts(expression);
    return facts->shape == shape && facts->reads == READS_METRICS ? facts->subject : NULL;
}

static bool choose_slice(struct track *track)
{
    const struct playhead *playhead = track->playhead;
    double floor = playhead->frames.start;
    if (metric_of(track->expression, EXPRESSION_PLAIN) != NULL) {
        floor = fmax(floor, playhead_worth_reading_from(playhead, track->series.axis));
    }
    if (!series_find_unknown(&track->series, floor, &track->from, &track->to)) {
        return false;
    }
    const double length =
        fmax(playhead_slice(playhead), 2 * expression_lookback(track->expression));
    track->from = fmax(track->from, fmin(track->to - length, just_before(track->to)));
    return true;
}

static struct track *track_at(const struct playhead *playhead, size_t index)
{
    struct fold *fold = playhead->folds[index];
    const bool shown =
        fold->ops == &track_ops && !fold->stale && playhead_is_recent(playhead, fold->asked_in);
    return shown ? fold->state : NULL;
}

static void fill_frame(struct track *track, const struct history_cursor *scan)
{
    if (track->filler.time >= track->to) {
        return;
    }
    if (scan->time >= track->from) {
        hold_until(track, &track->filler, just_before(scan->time));
    }
    trace_step(&track->filler, scan->frame, scan->time);
    if (scan->time >= track->from && scan->time < track->to) {
        series_add(&track->series, scan->time, track->filler.number);
    }
}

/* The frame before `from` gives the first columns their value, so it needs its window too. */
static bool scan_from_before(struct playhead *playhead, double from, double lookback)
{
    double next = 0;
    if (!playhead_scan_from(playhead, from - lookback - 2 * playhead_spacing(playhead))) {
        return false;
    }
    const bool sparse = !history_cursor_peek(playhead->scan, &next) || next >= from;
    return !sparse || playhead_scan_from(playhead, playhead->scan->time - lookback);
}

/* Reads on to the first frame at or after `to`, which tells a gap from a mere step. */
static void read_slice(struct playhead *playhead, double from, double lookback, double to)
{
    struct history_cursor *scan = playhead->scan;
    for (bool more = scan_from_before(playhead, from, lookback); more;
         more = scan->time < to && history_cursor_advance(scan, playhead->position)) {
        for (size_t i = 0; i < playhead->fold_count; i++) {
            struct track *track = track_at(playhead, i);
            if (track != NULL && track->filling) {
                fill_frame(track, scan);
            }
        }
    }
}

static void finish_slice(struct track *track)
{
    const struct frame_range *frames = &track->playhead->frames;
    const bool nothing_earlier = track->from <= frames->start && frames->first == 0;
    series_learn(&track->series, nothing_earlier ? (double)-INFINITY : track->from, track->to);
    track->filling = false;
}

/* Fills the leader's slice, and those of the other tracks that overlap it. */
static void fill_slice(struct track *leader)
{
    struct playhead *playhead = leader->playhead;
    double from = leader->from;
    double to = leader->to;
    double lookback = 0;
    for (size_t i = 0; i < playhead->fold_count; i++) {
        struct track *track = track_at(playhead, i);
        if (track == NULL) {
            continue;
        }
        align(track);
        if (choose_slice(track) && track->from < leader->to && track->to > leader->from) {
            track->filling = true;
            trace_reset(&track->filler);
            from = fmin(from, track->from);
            to = fmax(to, track->to);
            lookback = fmax(lookback, expression_lookback(track->expression));
        }
    }
    read_slice(playhead, from, lookback, to);
    for (size_t i = 0; i < playhead->fold_count; i++) {
        struct track *track = track_at(playhead, i);
        if (track != NULL && track->filling) {
            finish_slice(track);
        }
    }
}

static void outline(struct track *track)
{
    struct history *history = track->playhead->history;
    const double position = track->playhead->position;
    const char *plain = metric_of(track->expression, EXPRESSION_PLAIN);
    const char *rated = metric_of(track->expression, EXPRESSION_RATE);
    if (rated != NULL) {
        series_outline(&track->series, history, rated, OUTLINE_OF_RATE, position);
    }
    if (plain != NULL || track->rolled_up) {
        series_outline(&track->series, history,
                       plain != NULL ? plain : expression_source(track->expression),
                       OUTLINE_OF_METRIC, position);
    }
}

/* False while some of it is still to be read. */
static bool fill(struct track *track)
{
    struct playhead *playhead = track->playhead;
    /* Summaries first, where frames will be long in coming or are gone. */
    const double span = playhead->position - track->series.axis.start;
    double from = 0;
    double to = 0;
    const bool needs_outline = (span > playhead_slice(playhead) || playhead->frames.first > 0) &&
                               series_find_unknown(&track->series, -INFINITY, &from, &to);
    if (!track->outlined && needs_outline && playhead_may_fill(playhead)) {
        const double began = clock_monotonic();
        outline(track);
        track->outlined = true;
        playhead_spend(playhead, began);
    }
    bool unread = false;
    while ((unread = choose_slice(track)) && playhead_may_fill(playhead)) {
        const double began = clock_monotonic();
        fill_slice(track);
        playhead_spend(playhead, began);
    }
    hold_until(track, &track->head, playhead->position);
    return !unread && (track->outlined || !needs_outline);
}

struct axis session_axis(const struct session *session, double span, size_t count)
{
    return playhead_axis(&session->playhead, span, count);
}

struct samples session_series(struct session *session, const struct expression *expression,
                              double span, size_t count)
{
    const struct track wanted = {.playhead = &session->playhead,
                                 .asked = expression,
                                 .span = span > 0 ? span : 0,
                                 .count = count};
    char key[EXPRESSION_MAX_LENGTH + 64];
    snprintf(key, sizeof key, "%a %zu %s", wanted.span, count, expression_source(expression));
    const struct fold *fold = playhead_fold(&session->playhead, &track_ops, key, &wanted,
                                            expression_lookback(expression));
    struct track *track = fold->state;
    if (!track->rolled_up && !session->stored && metric_of(expression, EXPRESSION_PLAIN) == NULL) {
        track->rolled_up = true;
        frame_input_watch(session->input, expression);
    }
    bool finished = true;
    if (fold->stale) {
        series_jump(&track->series, session_axis(session, span, count), NAN, -INFINITY);
    } else {
        align(track);
        finished = fill(track);
    }
    struct samples samples = {track->series.axis, track->series.columns, NAN, NAN, false};
    samples.rough = series_render(&track->series) || !finished;
    for (size_t i = 0; i < samples.axis.count; i++) {
        const struct bucket *column = &samples.columns[i];
        samples.min = column->min < samples.min || isnan(samples.min) ? column->min : samples.min;
        samples.max = column->max > samples.max || isnan(samples.max) ? column->max : samples.max;
    }
    return samples;
}
