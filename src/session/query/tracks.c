/*
 * Expressions as series. A track adds each frame that the position passes. Its past is filled in
 * from the newest column backwards, a slice at a time, in passes that all tracks share.
 */
#include "base/clock.h"
#include "base/memory.h"
#include "session/internal.h"

#include <math.h>
#include <stdlib.h>

/* An expression's way through consecutive frames. */
struct trace {
    struct expression_state *state;
    double time; /* of the latest frame; NaN before the first */
    double number;
};

struct track {
    struct follower follower;
    struct vantage *vantage;
    struct expression *expression;
    double span; /* as asked for */
    size_t count;
    struct series series;
    double reached; /* every frame between the last jump and this time has been added */
    bool jumped;
    bool outlined;
    bool digested; /* the history has briefs of the expression itself */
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
    if (time - trace->time <= vantage_longest_step(track->vantage)) {
        series_hold(&track->series, trace->time, time, trace->number);
    }
}

static void trace_step(struct trace *trace, const struct tape *tape)
{
    trace->number = expression_step(trace->state, tape->frame, tape->time).number;
    trace->time = tape->time;
}

static void track_add(struct follower *follower, const struct tape *tape, bool replayed)
{
    struct track *track = (struct track *)follower;
    const bool counts = !replayed && !track->jumped;
    if (counts) {
        series_slide(&track->series, tape->time);
        hold_until(track, &track->head, just_before(tape->time));
    }
    trace_step(&track->head, tape);
    if (counts) {
        series_add(&track->series, tape->time, track->head.number);
        track->reached = tape->time;
    }
}

static void track_reset(struct follower *follower)
{
    struct track *track = (struct track *)follower;
    trace_reset(&track->head);
    track->jumped = true;
}

static void track_destroy(struct follower *follower)
{
    struct track *track = (struct track *)follower;
    expression_state_free(track->head.state);
    expression_state_free(track->filler.state);
    expression_free(track->expression);
    series_free(&track->series);
    free(track);
}

static const struct follower_ops track_ops = {track_add, track_reset, track_destroy};

/* Brings the columns to the position and the zoom. */
static void align(struct track *track)
{
    const double position = track->vantage->position;
    const struct axis axis = vantage_axis(track->vantage, track->span, track->count);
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
    const struct vantage *vantage = track->vantage;
    double floor = vantage->frames.start;
    if (metric_of(track->expression, EXPRESSION_PLAIN) != NULL) {
        floor = fmax(floor, vantage_worth_reading_from(vantage, track->series.axis));
    }
    if (!series_find_unknown(&track->series, floor, &track->from, &track->to)) {
        return false;
    }
    const double length = fmax(vantage_slice(vantage), 2 * track->follower.lookback);
    track->from = fmax(track->from, fmin(track->to - length, just_before(track->to)));
    return true;
}

static struct track *track_at(const struct vantage *vantage, size_t index)
{
    struct follower *follower = vantage->followers[index];
    const bool shown = follower->ops == &track_ops && !follower->stale &&
                       vantage_is_recent(vantage, follower->asked_in);
    return shown ? (struct track *)follower : NULL;
}

static void fill_frame(struct track *track, const struct tape *scan)
{
    if (track->filler.time >= track->to) {
        return;
    }
    if (scan->time >= track->from) {
        hold_until(track, &track->filler, just_before(scan->time));
    }
    trace_step(&track->filler, scan);
    if (scan->time >= track->from && scan->time < track->to) {
        series_add(&track->series, scan->time, track->filler.number);
    }
}

/* The frame before `from` gives the first columns their value, so it needs its window too. */
static bool scan_from_before(struct vantage *vantage, double from, double lookback)
{
    double next = 0;
    if (!vantage_scan_from(vantage, from - lookback - 2 * vantage_spacing(vantage))) {
        return false;
    }
    const bool sparse = !tape_peek(vantage->scan, &next) || next >= from;
    return !sparse || vantage_scan_from(vantage, vantage->scan->time - lookback);
}

/* Reads on to the first frame at or after `to`, which tells a gap from a mere step. */
static void read_slice(struct vantage *vantage, double from, double lookback, double to)
{
    struct tape *scan = vantage->scan;
    for (bool more = scan_from_before(vantage, from, lookback); more;
         more = scan->time < to && tape_advance(scan, vantage->position)) {
        for (size_t i = 0; i < vantage->follower_count; i++) {
            struct track *track = track_at(vantage, i);
            if (track != NULL && track->filling) {
                fill_frame(track, scan);
            }
        }
    }
}

static void finish_slice(struct track *track)
{
    const struct frame_range *frames = &track->vantage->frames;
    const bool nothing_earlier = track->from <= frames->start && frames->first == 0;
    series_learn(&track->series, nothing_earlier ? (double)-INFINITY : track->from, track->to);
    track->filling = false;
}

/* Fills the leader's slice, and those of the other tracks that overlap it. */
static void fill_slice(struct track *leader)
{
    struct vantage *vantage = leader->vantage;
    double from = leader->from;
    double to = leader->to;
    double lookback = 0;
    for (size_t i = 0; i < vantage->follower_count; i++) {
        struct track *track = track_at(vantage, i);
        if (track == NULL) {
            continue;
        }
        align(track);
        if (choose_slice(track) && track->from < leader->to && track->to > leader->from) {
            track->filling = true;
            trace_reset(&track->filler);
            from = fmin(from, track->from);
            to = fmax(to, track->to);
            lookback = fmax(lookback, track->follower.lookback);
        }
    }
    read_slice(vantage, from, lookback, to);
    for (size_t i = 0; i < vantage->follower_count; i++) {
        struct track *track = track_at(vantage, i);
        if (track != NULL && track->filling) {
            finish_slice(track);
        }
    }
}

static void outline(struct track *track)
{
    struct history *history = track->vantage->history;
    const double position = track->vantage->position;
    const char *plain = metric_of(track->expression, EXPRESSION_PLAIN);
    const char *rated = metric_of(track->expression, EXPRESSION_RATE);
    if (rated != NULL) {
        series_outline(&track->series, history, rated, OUTLINE_OF_RATE, position);
    }
    if (plain != NULL || track->digested) {
        series_outline(&track->series, history,
                       plain != NULL ? plain : expression_source(track->expression),
                       OUTLINE_OF_METRIC, position);
    }
}

/* False while some of it is still to be read. */
static bool fill(struct track *track)
{
    struct vantage *vantage = track->vantage;
    /* Briefs first, where frames will be long in coming or are gone. */
    const double span = vantage->position - track->series.axis.start;
    double from = 0;
    double to = 0;
    const bool needs_outline = (span > vantage_slice(vantage) || vantage->frames.first > 0) &&
                               series_find_unknown(&track->series, -INFINITY, &from, &to);
    if (!track->outlined && needs_outline && vantage_may_fill(vantage)) {
        const double began = clock_monotonic();
        outline(track);
        track->outlined = true;
        vantage_spend(vantage, began);
    }
    bool unread = false;
    while ((unread = choose_slice(track)) && vantage_may_fill(vantage)) {
        const double began = clock_monotonic();
        fill_slice(track);
        vantage_spend(vantage, began);
    }
    hold_until(track, &track->head, vantage->position);
    return !unread && (track->outlined || !needs_outline);
}

static struct track *track_for(struct session *session, const struct expression *expression,
                               double span, size_t count)
{
    struct vantage *vantage = &session->vantage;
    vantage_note_query(vantage);
    for (size_t i = 0; i < vantage->follower_count; i++) {
        struct track *track = (struct track *)vantage->followers[i];
        if (vantage->followers[i]->ops == &track_ops && track->span == span &&
            track->count == count &&
            text_equals(track->follower.key, expression_source(expression))) {
            return track;
        }
    }
    struct track *track = memory_alloc(1, sizeof *track);
    *track = (struct track){
        .follower = {.ops = &track_ops, .lookback = expression_lookback(expression)},
        .vantage = vantage,
        .expression = expression_copy(expression),
        .span = span,
        .count = count,
        .jumped = true,
    };
    track->head.state = expression_state_new(track->expression);
    track->filler.state = expression_state_new(track->expression);
    vantage_adopt(vantage, &track->follower, expression_source(expression));
    track->digested = !session->stored && metric_of(expression, EXPRESSION_PLAIN) == NULL;
    if (track->digested) {
        pump_watch(session->pump, expression);
    }
    return track;
}

struct axis session_axis(const struct session *session, double span, size_t count)
{
    return vantage_axis(&session->vantage, span, count);
}

struct samples session_series(struct session *session, const struct expression *expression,
                              double span, size_t count)
{
    struct track *track = track_for(session, expression, span > 0 ? span : 0, count);
    vantage_use(&session->vantage, &track->follower);
    bool finished = true;
    if (track->follower.stale) {
        series_jump(&track->series, session_axis(session, span, count), NAN, -INFINITY);
    } else {
        align(track);
        finished = fill(track);
    }
    struct samples samples = {track->series.axis, track->series.columns, NAN, NAN, false};
    samples.rough = series_render(&track->series) || !finished;
    for (size_t i = 0; i < samples.axis.count; i++) {
        const struct series_column *column = &samples.columns[i];
        samples.min = column->min < samples.min || isnan(samples.min) ? column->min : samples.min;
        samples.max = column->max > samples.max || isnan(samples.max) ? column->max : samples.max;
    }
    return samples;
}
