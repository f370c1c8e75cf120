#include "base/memory.h"
#include "session/internal.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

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

double span_that_holds(double seconds)
{
    return next_rung(spans, COUNT_OF(spans), just_before(seconds), true);
}

void session_set_span(struct session *session, double span)
{
    if (span > 0 && isfinite(span)) {
        session->vantage.span = span;
        session->vantage.round_over = true;
    }
}

void session_zoom(struct session *session, int steps)
{
    session_set_span(session, climb(spans, COUNT_OF(spans), session->vantage.span, steps));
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
    struct vantage *vantage = &session->vantage;
    const bool at_end = !(vantage->position < vantage->frames.end);
    if (!paused && session->paused && at_end && !session->growing) {
        vantage_move(vantage, -INFINITY);
    }
    session->following = !paused && (session->following || (at_end && session->growing));
    session->paused = paused;
    session->updated_at = NAN;
}

void session_step(struct session *session, int frames)
{
    struct vantage *vantage = &session->vantage;
    session_set_paused(session, true);
    double time = 0;
    for (; frames > 0 && tape_peek(vantage->head, &time); frames--) {
        vantage_move(vantage, time);
    }
    if (frames < 0 && vantage->head->frame != NULL) {
        time = vantage->head->time;
        for (; frames < 0 && vantage_scan_from(vantage, time) && vantage->scan->time < time;
             frames++) {
            time = vantage->scan->time;
        }
        vantage_move(vantage, time);
    }
}

void session_seek(struct session *session, double time)
{
    if (session->following) {
        session_set_paused(session, true);
    }
    vantage_move(&session->vantage, time);
    session->updated_at = NAN;
}

void session_go_to_now(struct session *session)
{
    vantage_move(&session->vantage, INFINITY);
    session->following = session->growing || session->origin == ORIGIN_PROCESS;
    session->paused = !session->following;
}

/* "14:02" or "14:02:31.5", as seconds since midnight. */
static bool scan_time_of_day(const char *text, double *seconds)
{
    static const double limits[] = {24, 60, 60};
    static const double weights[] = {HOUR, MINUTE, 1};
    *seconds = 0;
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        char *end = NULL;
        const double part = strtod(text, &end);
        if (*text < '0' || *text > '9' || part >= limits[i] || (i < 2 && part != floor(part))) {
            return false;
        }
        *seconds += part * weights[i];
        if (*end != ':') {
            return *end == '\0' && i > 0;
        }
        text = end + 1;
    }
    return false;
}

/* The moment with that time of day, `days` after the day of `wall`. */
static double on_day(double wall, int days, double time_of_day)
{
    const time_t whole = (time_t)wall;
    struct tm date = {0};
    localtime_r(&whole, &date);
    const int seconds = (int)time_of_day;
    date.tm_mday += days;
    date.tm_hour = seconds / (int)HOUR;
    date.tm_min = seconds % (int)HOUR / (int)MINUTE;
    date.tm_sec = seconds % (int)MINUTE;
    date.tm_isdst = -1;
    return (double)mktime(&date) + (time_of_day - seconds);
}

/* Of the days that the frames cover, the one nearest to the position. */
static bool find_time_of_day(struct session *session, const char *text, double time_of_day,
                             double start, double *time, struct error *err)
{
    const struct vantage *vantage = &session->vantage;
    const double wall = session_wall_time(session, vantage->position);
    if (!(fabs(wall) < 1e12)) {
        error_set(err, "these frames have no time of day");
        return error_advise(err, "give a time from the start, such as 5m");
    }
    /* "14:02" is a whole minute, and the frames may begin within it. */
    const double earliest = start - MINUTE;
    *time = INFINITY;
    for (int days = -1; days <= 1; days++) {
        const double found = vantage->position + on_day(wall, days, time_of_day) - wall;
        if (found > earliest && found <= vantage->frames.end &&
            fabs(found - vantage->position) < fabs(*time - vantage->position)) {
            *time = found;
        }
    }
    return isfinite(*time) || error_set(err, "no frames at %s", text);
}

static bool scan_share(const char *text, double *share)
{
    enum unit unit = UNIT_NONE;
    const char *end = unit_scan(text, share, &unit);
    return end != NULL && *end == '\0' && unit == UNIT_RATIO && *share >= 0 && *share <= 1;
}

static bool parse_time(struct session *session, const char *text, double start, double *time,
                       struct error *err)
{
    const struct frame_range *frames = &session->vantage.frames;
    const bool relative = *text == '-' || *text == '+';
    double number = 0;
    if (frames->count == 0) {
        return error_set(err, "there are no frames yet");
    }
    if (text_equals(text, "start") || text_equals(text, "end") || text_equals(text, "now")) {
        *time = text_equals(text, "start") ? start : frames->end;
    } else if (scan_time_of_day(text, &number)) {
        return find_time_of_day(session, text, number, start, time, err);
    } else if (!relative && scan_share(text, &number)) {
        *time = start + number * (frames->end - start);
    } else if (unit_parse_duration(text + relative, &number, err)) {
        *time = (relative ? session->vantage.position : start) + (*text == '-' ? -number : number);
    } else {
        error_set(err, "'%s' is not a time", text);
        return error_advise(err, "try 5m, -30s, +1m, 14:02:31, 50%%, start or end");
    }
    return true;
}

bool session_parse_time(struct session *session, const char *text, double *time, struct error *err)
{
    return parse_time(session, text, session->vantage.frames.start, time, err);
}

bool session_parse_file_time(struct session *session, const char *text, double *time,
                             struct error *err)
{
    const double start = fmin(session->dropped_start, session->vantage.frames.start);
    return parse_time(session, text, start, time, err);
}
