#include "base/memory.h"
#include "session/internal.h"

#include <math.h>
#include <stdlib.h>

#define MINUTE 60.0
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

static const double speeds[] = {SESSION_MIN_SPEED, 0.25, 0.5, 1, 2, 5, 10, 25, 50,
                                SESSION_MAX_SPEED};
static const double spans[] = {
    2,           5,    10,       20,       30,        MINUTE, 2 * MINUTE, 5 * MINUTE, 10 * MINUTE,
    30 * MINUTE, HOUR, 2 * HOUR, 6 * HOUR, 12 * HOUR, DAY,    2 * DAY,    7 * DAY,
};

/* The nearest rung above or below `value`, which need not be on one; else the last that way. */
static double next_rung(const double *ladder, size_t count, double value, bool up)
{
    for (size_t i = 0; i < count; i++) {
        const double rung = ladder[up ? i : count - 1 - i];
        if (up ? rung > value : rung < value) {
            return rung;
        }
    }
    return value;
}

static double climb(const double *ladder, size_t count, double value, int steps)
{
    for (int i = 0; i < abs(steps); i++) {
        value = next_rung(ladder, count, value, steps > 0);
    }
    return value;
}

void session_fit_span(struct session *session)
{
    struct playhead *playhead = &session->playhead;
    /* The margin is for the first event, which began before its frame. */
    const double whole = 1.05 * (playhead->frames.end - playhead->frames.start);
    if (whole > 0 && !islessgreater(playhead->span, session->fitted_span)) {
        const bool is_on_ladder =
            whole < spans[COUNT_OF(spans) - 1] && (session->growing || !session->started);
        session_set_span(session, is_on_ladder
                                      ? next_rung(spans, COUNT_OF(spans), just_before(whole), true)
                                  : session->growing ? exp2(ceil(log2(whole)))
                                                     : whole);
        session->fitted_span = playhead->span;
    }
}

void session_grow_span(struct session *session)
{
    static const double early[] = {2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50};
    const double goal = session->span_goal;
    if (!isnan(goal)) {
        const double watched =
            fmax(session->playhead.frames.end - session->playhead.frames.start, 0);
        const double rung = next_rung(early, COUNT_OF(early), watched, true);
        const double span = rung > watched && rung < goal ? rung : goal;
        if (span != session->playhead.span) {
            session_set_span(session, span);
        }
        session->span_goal = span < goal ? goal : (double)NAN;
    }
}

void session_set_span(struct session *session, double span)
{
    if (span > 0 && isfinite(span)) {
        session->span_goal = NAN;
        session->playhead.span = span;
        session->playhead.round_over = true;
    }
}

void session_zoom(struct session *session, int steps)
{
    session_set_span(session, climb(spans, COUNT_OF(spans), session->playhead.span, steps));
}

void session_set_speed(struct session *session, double speed)
{
    session->speed = fmax(SESSION_MIN_SPEED, fmin(speed, SESSION_MAX_SPEED));
}

void session_change_speed(struct session *session, int steps)
{
    session_set_speed(session, climb(speeds, COUNT_OF(speeds), session->speed, steps));
}

void session_set_paused(struct session *session, bool paused)
{
    struct playhead *playhead = &session->playhead;
    const bool at_end = !(playhead->position < playhead->frames.end);
    if (!paused && session->paused && at_end && !session->growing) {
        playhead_move(playhead, -INFINITY);
    }
    session->following = !paused && (session->following || (at_end && session->growing));
    session->paused = paused;
    session->updated_at = NAN;
}

void session_step(struct session *session, int frames)
{
    struct playhead *playhead = &session->playhead;
    session_set_paused(session, true);
    double time = 0;
    for (; frames > 0 && history_cursor_peek(playhead->head, &time); frames--) {
        playhead_move(playhead, time);
    }
    if (frames < 0 && playhead->head->frame != NULL) {
        time = playhead->head->time;
        for (; frames < 0 && playhead_scan_from(playhead, time) && playhead->scan->time < time;
             frames++) {
            time = playhead->scan->time;
        }
        playhead_move(playhead, time);
    }
}

void session_seek(struct session *session, double time)
{
    if (session->following) {
        session_set_paused(session, true);
    }
    playhead_move(&session->playhead, time);
    session->updated_at = NAN;
}

void session_go_to_now(struct session *session)
{
    playhead_move(&session->playhead, INFINITY);
    session->following = session->growing || session->origin == ORIGIN_PROCESS;
    session->paused = !session->following;
}
