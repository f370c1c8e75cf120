/* A time as a user types it. */
#include "base/memory.h"
#include "session/internal.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#define MINUTE 60.0
#define HOUR (60 * MINUTE)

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
    const struct playhead *playhead = &session->playhead;
    const double wall = session_wall_time(session, playhead->position);
    if (!(fabs(wall) < 1e12)) {
        error_set(err, "these frames have no time of day");
        return error_advise(err, "give a time from the start, such as 5m");
    }
    /* "14:02" is a whole minute, and the frames may begin within it. */
    const double earliest = start - MINUTE;
    *time = INFINITY;
    for (int days = -1; days <= 1; days++) {
        const double found = playhead->position + on_day(wall, days, time_of_day) - wall;
        if (found > earliest && found <= playhead->frames.end &&
            fabs(found - playhead->position) < fabs(*time - playhead->position)) {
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
    const struct frame_range *frames = &session->playhead.frames;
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
    } else if (*text == '@' && unit_parse_duration(text + 1, &number, err)) {
        *time = number;
    } else if (unit_parse_duration(text + relative, &number, err)) {
        *time = (relative ? session->playhead.position : start) + (*text == '-' ? -number : number);
    } else {
        error_set(err, "'%s' is not a time", text);
        return error_advise(err, "try 5m, -30s, +1m, @90s, 14:02:31, 50%%, start or end");
    }
    return true;
}

bool session_parse_time(struct session *session, const char *text, double *time, struct error *err)
{
    return parse_time(session, text, session->playhead.frames.start, time, err);
}
