/* Frames one by one, for commands with no screen. */
#include "base/stop.h"
#include "session/internal.h"

#include <math.h>

#define STREAM_WAIT 0.1
enum { FRAMES_PER_STOP_CHECK = 64 };

void session_stop_when_readable(struct session *session, int fd)
{
    session->stop_fd = fd;
    if (session->input != NULL) {
        frame_input_stop_when_readable(session->input, fd);
    }
}

void session_want_by(struct session *session, double uptime)
{
    if (session->input != NULL) {
        frame_input_want_by(session->input, uptime);
    }
}

static void follow(struct session *session)
{
    if (session->playhead.history != NULL) {
        playhead_refresh(&session->playhead);
        if (session->following) {
            playhead_move(&session->playhead, INFINITY);
        }
    }
}

void session_feed(struct session *session, const struct frame *frame)
{
    frame_input_feed(session->input, frame);
    follow(session);
}

/* A stream is waited for. A file that is still being written is read as far as it goes. */
static bool await_more(struct session *session)
{
    while ((session->origin == ORIGIN_STREAM || session->converter != NULL) && session->growing &&
           !stop_is_asked(session->stop_fd)) {
        if (session_refresh_recorded(session, STREAM_WAIT)) {
            playhead_refresh(&session->playhead);
            return true;
        }
    }
    return false;
}

static bool is_over(const struct session *session)
{
    const uint64_t pulled = session->pulled;
    return (pulled > 0 && pulled == session->options.count) ||
           (pulled % FRAMES_PER_STOP_CHECK == FRAMES_PER_STOP_CHECK - 1 &&
            stop_is_asked(session->stop_fd));
}

static bool next_stored(struct session *session)
{
    if (session->pulling == NULL) {
        session->pulling = history_cursor_new(session->playhead.history);
    }
    struct history_cursor *cursor = session->pulling;
    double time = 0;
    if (is_over(session)) {
        return false;
    }
    while (!history_cursor_peek(cursor, &time)) {
        if (!await_more(session)) {
            return false;
        }
    }
    if (session->pulled++ == 0) {
        session->first_pulled = time;
    }
    /* The recorder's own last frame of the same duration came a little after its time. */
    const double duration = session->options.duration;
    const double slack = session->recorded != NULL ? playhead_spacing(&session->playhead) / 2 : 0;
    return history_cursor_advance(cursor, duration > 0
                                              ? session->first_pulled + duration + fmin(slack, 0.05)
                                              : (double)INFINITY);
}

enum session_step session_next(struct session *session, const struct frame **frame,
                               struct error *err)
{
    if (!session->stored) {
        const enum session_step step = frame_input_next(session->input, frame, err);
        session->growing = step == SESSION_FRAME;
        follow(session);
        session_report_problems(session);
        return step;
    }
    if (!next_stored(session)) {
        const bool failed =
            session->recording != NULL && recording_failure(session->recording, err);
        if (failed) {
            session->damage = *err; /* so that it is not a warning as well */
        }
        session_report_problems(session);
        return failed ? SESSION_FAILED : SESSION_END;
    }
    *frame = session->pulling->frame;
    if (session->options.history_bytes > 0) {
        playhead_move(&session->playhead, session->pulling->time);
    }
    return SESSION_FRAME;
}

bool session_lost_frames(const struct session *session, double from, double to, struct error *why)
{
    const struct error *damage = session->input != NULL && session->converter == NULL
                                     ? frame_input_file_status(session->input).damage
                                     : NULL;
    if (damage != NULL) {
        *why = *damage;
        return true;
    }
    if (session->recording == NULL || session->pulled == 0) {
        return false;
    }
    const double last = fmin(to, session->pulling->time);
    const struct loss *loss = NULL;
    for (size_t i = 0; (loss = recording_loss(session->recording, i)) != NULL; i++) {
        if (!(loss->after > last) && !(loss->before <= from)) {
            return recording_damage(session->recording, why);
        }
    }
    return false;
}

bool session_gather(struct session *session, struct error *err)
{
    struct playhead *playhead = &session->playhead;
    if (session->converter != NULL) {
        while (await_more(session)) {
        }
        if (converter_has_failed(session->converter, err)) {
            return false;
        }
        session_fit_span(session);
    }
    if (session->stored && session->origin != ORIGIN_STREAM && session->options.count == 0) {
        const double duration = session->options.duration;
        session_check_whole(session);
        playhead_move(playhead,
                      duration > 0 ? playhead->frames.start + duration : (double)INFINITY);
        return true;
    }
    const struct frame *frame = NULL;
    enum session_step step = SESSION_FRAME;
    while (step == SESSION_FRAME) {
        step = session_next(session, &frame, err);
    }
    if (step == SESSION_END && playhead->frames.count == 0) {
        return error_set(err, "%s gave no frames",
                         session->origin == ORIGIN_PROCESS ? "the process" : session->name);
    }
    return step == SESSION_END;
}
