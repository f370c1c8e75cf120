/* Travel in time, the same live and in replay. session_status tells where the position is. */
#pragma once

#include "session/session.h"

#define SESSION_MIN_SPEED 0.1
#define SESSION_MAX_SPEED 100.0
#define SESSION_DEFAULT_SPAN 60.0

/* A set of event kinds. */
#define ALL_EVENTS (EVENT_BIT(EVENT_KIND_LIMIT) - 1)

/* Playing on to the newest frame follows it. Playing from the end of a file starts it again. */
void session_set_paused(struct session *session, bool paused);
void session_set_speed(struct session *session, double speed);
/* Moves `steps` along 0.1, 0.25, 0.5, 1, 2, 5, 10, 25, 50, 100. */
void session_change_speed(struct session *session, int steps);

/* Pauses, and moves by whole frames; back when negative. */
void session_step(struct session *session, int frames);
/* Goes to `time`, kept within start..end. A position that was following pauses. */
void session_seek(struct session *session, double time);
/* Goes to the newest frame, and follows it. */
void session_go_to_now(struct session *session);
/*
 * Pauses at the nearest later (`direction` > 0) or earlier frame that brought an event of one of
 * `kinds`, and gives the longest such event. False, with no move, when there is none. It passes
 * over those that `skips` holds for, unless that is NULL, or they have gone on for very many
 * frames.
 */
bool session_go_to_event(struct session *session, int direction, uint32_t kinds,
                         bool (*skips)(const struct event *event), struct event *found);
/*
 * Reads a time as a user types it: "5m" from the start, "-30s" or "+1m" from the position,
 * "14:02:31" on the local clock, "50%" of the whole, "start" or "end".
 */
bool session_parse_time(struct session *session, const char *text, double *time, struct error *err);

void session_set_span(struct session *session, double span);
/* Moves `steps` along a ladder of spans from 2 seconds to 7 days; positive shows more time. */
void session_zoom(struct session *session, int steps);

/* One column of a scrub bar. */
struct overview_column {
    double start;
    bool has_frames;
    double heap_used;    /* the most; NaN when unknown */
    double longest_wait; /* the longest pause, safepoint, stall or pacing; 0 when there was none */
    uint32_t kinds;      /* of the events in it */
};

/* Fills `count` columns that share start..end equally, from summaries alone. */
void session_overview(struct session *session, struct overview_column *columns, size_t count);
/* Pauses at the frame that brought the longest wait of all. False when there was none. */
bool session_go_to_worst(struct session *session, struct event *found);
