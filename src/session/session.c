/* A session behind a screen: its clock, its status, and what the user can ask of it. */
#include "base/clock.h"
#include "session/input/recorder.h"
#include "session/internal.h"
#include "source/sampler.h"

#include <math.h>
#include <string.h>
#include <sys/eventfd.h>

/* What one draw may spend on reading the past, before keys are looked at again. */
#define FILL_BUDGET 0.04
#define FOLLOW_POLL 0.1
#define SHORTEST_TICK 0.05
#define LONGEST_TICK 0.5
#define LEAST_STALL 2.0
#define STALL_INTERVALS 5

void session_warn(struct session *session, const struct error *warning)
{
    if (session->options.warn != NULL) {
        session->options.warn(warning);
    } else if (session->warning_count < MAX_WARNINGS) {
        session->warnings[session->warning_count++] = *warning;
    }
}

bool session_take_warning(struct session *session, struct error *warning)
{
    session_report_problems(session);
    if (session->warning_count == 0) {
        return false;
    }
    *warning = session->warnings[0];
    memmove(session->warnings, session->warnings + 1, --session->warning_count * sizeof *warning);
    return true;
}

void session_report_problems(struct session *session)
{
    for (struct error problem;
         session->input != NULL && frame_input_take_problem(session->input, &problem);) {
        session_warn(session, &problem);
    }
    struct error damage;
    if (session->recorded != NULL && file_history_damage(session->recorded, &damage) &&
        !text_equals(damage.cause, session->damage.cause)) {
        session->damage = damage;
        session_warn(session, &damage);
    }
}

void session_check_whole(struct session *session)
{
    if (session->whole_file) {
        session->whole_file = false;
        file_history_scan(session->recorded);
    }
    session_report_problems(session);
}

bool session_start(struct session *session, struct error *err)
{
    if (session->playhead.history == NULL) {
        return error_set(err, "the session keeps no history");
    }
    session->ready_fd = eventfd(1, EFD_CLOEXEC | EFD_NONBLOCK);
    if (session->ready_fd < 0) {
        return error_set_errno(err, "cannot open a descriptor");
    }
    session->started = true;
    session->span_goal = session->origin == ORIGIN_PROCESS ? session->playhead.span : (double)NAN;
    session->following = session->growing;
    session->paused = session->origin == ORIGIN_FILE;
    session->grew_at = clock_monotonic();
    session_check_whole(session);
    return session->stored || frame_input_start(session->input, session->ready_fd, err);
}

int session_fd(const struct session *session)
{
    return session->ready_fd;
}

static double stall_time(const struct session *session)
{
    const struct playhead *playhead = &session->playhead;
    if (!session->growing || isinf(playhead->interval)) {
        return INFINITY;
    }
    return session->grew_at + fmax(LEAST_STALL, STALL_INTERVALS * playhead_spacing(playhead));
}

static bool is_playing(const struct session *session)
{
    return !session->paused && !session->following && session->playhead.head->frame != NULL;
}

static double time_to_next_frame(const struct session *session, double now)
{
    double next = 0;
    if (isnan(session->updated_at)) {
        return 0;
    }
    if (!history_cursor_peek(session->playhead.head, &next)) {
        next = session->playhead.position;
    }
    const double tick = (next - session->playhead.position) / session->speed;
    return session->updated_at + fmax(SHORTEST_TICK, fmin(tick, LONGEST_TICK)) - now;
}

double session_timeout(const struct session *session, double now)
{
    double timeout = session->playhead.pending ? 0 : INFINITY;
    if (is_playing(session)) {
        timeout = fmin(timeout, time_to_next_frame(session, now));
    }
    if (session->growing && session->recorded != NULL) {
        timeout = fmin(timeout, FOLLOW_POLL);
    }
    if (session->recorder != NULL) {
        timeout = fmin(timeout, LONGEST_TICK);
    }
    if (!session->stalled) {
        timeout = fmin(timeout, stall_time(session) - now);
    }
    return fmax(timeout, 0);
}

bool session_refresh_recorded(struct session *session, double timeout)
{
    const bool changed = file_history_refresh(session->recorded, timeout);
    session->growing = file_history_is_growing(session->recorded);
    struct error failure;
    if (session->started && session->converter != NULL && !session->growing &&
        converter_has_failed(session->converter, &failure)) {
        session_warn(session, &failure);
    }
    return changed;
}

static void take_in(struct session *session, double now)
{
    eventfd_t ignored = 0;
    eventfd_read(session->ready_fd, &ignored);
    if (session->growing && session->recorded != NULL) {
        session_refresh_recorded(session, 0);
    } else if (session->growing) {
        session->growing = !frame_input_has_ended(session->input);
    }
    const struct frame_range before = session->playhead.frames;
    playhead_refresh(&session->playhead);
    const struct frame_range *frames = &session->playhead.frames;
    if (frames->first + frames->count != before.first + before.count) {
        session->grew_at = now;
    }
    if (session->converter != NULL && session->following) {
        session_fit_span(session);
        playhead_move(&session->playhead, INFINITY);
        session->following = session->growing;
    }
    session_grow_span(session);
    session->stalled = now >= stall_time(session);
}

static void gather_warnings(struct session *session)
{
    struct error warning;
    if (session->recorder != NULL && recorder_has_failed(session->recorder) &&
        !session_stop_recording(session, &warning)) {
        session_warn(session, &warning);
    }
    session_report_problems(session);
}

static void play(struct session *session, double now)
{
    struct playhead *playhead = &session->playhead;
    if (session->following || isnan(playhead->position)) {
        playhead_move(playhead, INFINITY);
    } else if (is_playing(session) && now > session->updated_at) {
        playhead_move(playhead, playhead->position + (now - session->updated_at) * session->speed);
        if (playhead->position >= playhead->frames.end) {
            session->following = session->growing;
            session->paused = !session->growing;
        }
    }
    session->updated_at = now;
}

/* What a screen shows of the session besides the frame, with times to the second. */
static bool looks_same(const struct session_status *a, const struct session_status *b)
{
    return a->growing == b->growing && a->stalled == b->stalled && a->paused == b->paused &&
           a->following == b->following && !islessgreater(floor(a->end), floor(b->end)) &&
           !islessgreater(a->position, b->position) && isnan(b->progress) &&
           (a->recording_path == NULL) == (b->recording_path == NULL);
}

bool session_update(struct session *session, double now)
{
    struct playhead *playhead = &session->playhead;
    const struct session_status before = session_status(session);
    const uint64_t stamp = playhead->stamp;
    const bool pending = playhead->pending;
    take_in(session, now);
    play(session, now);
    gather_warnings(session);
    playhead->round_over = true;
    playhead->pending = false;
    playhead->budget = session->started ? FILL_BUDGET : INFINITY;
    const struct session_status after = session_status(session);
    return pending || stamp != playhead->stamp || session->warning_count > 0 ||
           !looks_same(&before, &after);
}

struct session_status session_status(const struct session *session)
{
    const struct playhead *playhead = &session->playhead;
    const bool regular =
        isfinite(playhead->interval) || (isnan(playhead->interval) && playhead->frames.count > 1);
    const struct recorder *recorder = session->recorder;
    return (struct session_status){
        .origin = session->origin,
        .name = session->name,
        .growing = session->growing,
        .progress = session->converter != NULL && session->growing
                        ? frame_input_progress(session->input)
                        : (double)NAN,
        .stalled = session->stalled,
        .interval = regular ? playhead_spacing(playhead) : (double)NAN,
        .start = playhead->frames.start,
        .end = playhead->frames.end,
        .position = playhead->position,
        .span = playhead->span,
        .full_span = fmax(playhead->span, session->span_goal),
        .speed = session->speed,
        .paused = session->paused,
        .following = session->following,
        .recording_path = recorder != NULL ? recorder_path(recorder) : NULL,
        .recording_bytes = recorder != NULL ? recorder_bytes(recorder) : 0,
    };
}

static bool require_process(const struct session *session, const char *action, struct error *err)
{
    if (session->origin != ORIGIN_PROCESS) {
        return error_set(err, "cannot %s: %s is not a running process", action, session->name);
    }
    return session->growing || error_set(err, "cannot %s: the watch has ended", action);
}

bool session_mark(struct session *session, const char *name, struct error *err)
{
    return require_process(session, "add a mark", err) &&
           (frame_input_mark(session->input, name) ||
            error_set(err, "cannot add a mark: too many are waiting for the next frame"));
}

static struct sampler *sampler_of(const struct session *session)
{
    return session->input != NULL ? frame_input_sampler(session->input) : NULL;
}

bool session_request(struct session *session, enum request request, bool wanted, struct error *err)
{
    if (!require_process(session, "change the access", err)) {
        return false;
    }
    if (sampler_of(session) == NULL) {
        return error_set(err, "cannot change the access: no process is being sampled");
    }
    sampler_request(sampler_of(session), request, wanted);
    return true;
}

void session_note_shown(struct session *session, const char *table, double row)
{
    if (sampler_of(session) != NULL) {
        sampler_note_shown(sampler_of(session), table, row);
    }
}

uint32_t session_requests(const struct session *session)
{
    return sampler_of(session) != NULL ? sampler_requests(sampler_of(session)) : 0;
}

bool session_start_recording(struct session *session, const char *path, struct error *err)
{
    if (session->recorder != NULL) {
        return error_set(err, "already recording to %s", recorder_path(session->recorder));
    }
    if (session->playhead.history == NULL) {
        return error_set(err, "the session keeps no history");
    }
    if (session->origin == ORIGIN_RECORDING) {
        return error_set(err, "%s is a recording already", session->name);
    }
    session->recorder = recorder_start(session->playhead.history, path, err);
    return session->recorder != NULL;
}

bool session_stop_recording(struct session *session, struct error *err)
{
    struct recorder *recorder = session->recorder;
    session->recorder = NULL;
    return recorder == NULL || recorder_finish(recorder, err);
}
