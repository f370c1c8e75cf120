#include "base/file.h"
#include "base/memory.h"
#include "session/internal.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file's frames are all wanted, and take only the room that they need. */
enum { FILE_HISTORY_BYTES = 64 << 20, WHOLE_CHECK_BYTES = 16 << 20 };

static struct session *session_new(enum session_origin origin, const char *name,
                                   const struct session_options *options)
{
    struct session *session = memory_alloc(1, sizeof *session);
    session->options = *options;
    if (!(options->interval > 0)) {
        session->options.interval = SESSION_DEFAULT_INTERVAL;
    }
    if (!(options->span > 0)) {
        session->options.span = SESSION_DEFAULT_SPAN;
    }
    session->origin = origin;
    text_copy(session->name, sizeof session->name, name);
    session->vantage =
        (struct vantage){.position = NAN, .interval = NAN, .frames = {.start = NAN, .end = NAN}};
    session->no_frame = frame_new();
    session->file_fd = session->stop_fd = session->ready_fd = -1;
    session->speed = 1;
    session->updated_at = session->grew_at = session->dropped_start = NAN;
    return session;
}

/* Frees the session when there is no intake. */
static struct session *pump_from(struct session *session, struct intake *intake, double interval)
{
    if (intake == NULL) {
        session_close(session);
        return NULL;
    }
    struct ring *ring = NULL;
    if (session->options.history_bytes > 0) {
        ring = ring_new(session->options.history_bytes);
        vantage_init(&session->vantage, ring_history(ring), interval, session->options.span);
    }
    session->vantage.interval = interval;
    session->intake = intake;
    session->pump = pump_new(intake, ring);
    session->growing = session->following = true;
    return session;
}

struct session *session_open_process(pid_t pid, const struct session_options *options,
                                     struct error *err)
{
    struct session *session = session_new(ORIGIN_PROCESS, "", options);
    return pump_from(session, intake_open_process(pid, &session->options, err),
                     session->options.interval);
}

struct session *session_open_fed(const struct session_options *options)
{
    struct session *session = session_new(ORIGIN_PROCESS, "", options);
    if (options->history_bytes == 0) {
        session->options.history_bytes = SESSION_DEFAULT_HISTORY;
    }
    return pump_from(session, intake_open_fed(&session->options),
                     options->interval > 0 ? options->interval : (double)NAN);
}

static bool refuse_empty(const struct session *session, struct error *err)
{
    return error_set(err, "%s holds no frames that can be read", session->name);
}

static struct session *replay(struct recording *recording, enum session_origin origin,
                              const char *name, const struct session_options *options,
                              struct error *err)
{
    if (recording == NULL) {
        return NULL;
    }
    struct session *session = session_new(origin, name, options);
    session->recorded = recorded_new(recording, options->source.show_secrets);
    session->recording = recording;
    session->growing = recorded_is_growing(session->recorded);
    session->stored = true;
    vantage_init(&session->vantage, recorded_history(session->recorded), NAN,
                 session->options.span);
    vantage_move(&session->vantage, -INFINITY);
    if (session->vantage.head->frame == NULL && !session->growing) {
        refuse_empty(session, err);
        session->options.warn = NULL; /* its damage would be a second line */
        session_close(session);
        return NULL;
    }
    return session;
}

struct session *session_open_bytes(const void *bytes, size_t length, const char *name,
                                   const struct session_options *options, struct error *err)
{
    return replay(recording_open_bytes(bytes, length, name, err), ORIGIN_RECORDING, name, options,
                  err);
}

/* Takes in all of a file. What precedes a fault in it is still worth showing. */
static bool load(struct session *session, struct error *err)
{
    const struct frame *frame = NULL;
    enum session_step step = SESSION_FRAME;
    double start = NAN;
    while (step == SESSION_FRAME) {
        step = pump_next(session->pump, &frame, err);
        start = isnan(start) && step == SESSION_FRAME ? frame_axis_time(frame, NAN) : start;
    }
    struct vantage *vantage = &session->vantage;
    vantage_refresh(vantage);
    if (vantage->frames.count == 0) {
        return step == SESSION_END && refuse_empty(session, err);
    }
    if (step == SESSION_FAILED) {
        session_warn(session, err);
        *err = (struct error){0};
    }
    if (vantage->frames.first > 0) {
        session->dropped_start = start;
        struct error warning;
        error_set(&warning, "%s is too long to hold: its frames before %s are left out",
                  session->name, unit_format(vantage->frames.start, UNIT_SECONDS).text);
        session_warn(session, &warning);
    }
    session->stored = true;
    session->growing = false;
    if (vantage->frames.end > vantage->frames.start) {
        /* The margin is for the first event, which began before its frame. */
        vantage->span = span_that_holds(1.05 * (vantage->frames.end - vantage->frames.start));
    }
    vantage_move(vantage, INFINITY);
    return true;
}

struct head {
    uint8_t bytes[RECORDING_SNIFF_BYTES];
    size_t length;
    bool regular;
    off_t size;
};

static struct session *open_file_source(int fd, const char *name, const struct head *head,
                                        const struct session_options *options, struct error *err)
{
    struct session *session =
        session_new(head->regular ? ORIGIN_FILE : ORIGIN_STREAM, name, options);
    const bool loads = head->regular && options->history_bytes > 0;
    if (loads && options->history_bytes < FILE_HISTORY_BYTES) {
        session->options.history_bytes = FILE_HISTORY_BYTES;
    }
    struct intake *intake =
        intake_open_file(fd, session->name, head->bytes, head->length, &session->options, err);
    session = pump_from(session, intake, INFINITY);
    if (session != NULL && loads && !load(session, err)) {
        session_close(session);
        return NULL;
    }
    return session;
}

static struct session *open_recording(int fd, const char *name, const struct head *head,
                                      const struct session_options *options, struct error *err)
{
    struct recording *recording = recording_open_stream(fd, head->bytes, head->length, name, err);
    struct session *session =
        replay(recording, head->regular ? ORIGIN_RECORDING : ORIGIN_STREAM, name, options, err);
    if (session == NULL) {
        file_close(&fd);
        return NULL;
    }
    session->file_fd = fd;
    session->whole_file = head->regular && head->size <= WHOLE_CHECK_BYTES;
    return session;
}

static bool read_head(int fd, const char *name, struct head *head, struct error *err)
{
    struct stat status;
    if (fstat(fd, &status) != 0) {
        return error_set_errno(err, "cannot read %s", name);
    }
    head->regular = S_ISREG(status.st_mode);
    head->size = status.st_size;
    while (head->length < sizeof head->bytes) {
        const ssize_t count =
            read(fd, head->bytes + head->length, sizeof head->bytes - head->length);
        if (count < 0) {
            return error_set_errno(err, "cannot read %s", name);
        }
        if (count == 0) {
            break;
        }
        head->length += (size_t)count;
    }
    return head->length > 0 || error_set(err, "%s is empty", name);
}

struct session *session_open_file(int fd, const char *name, const struct session_options *options,
                                  struct error *err)
{
    struct head head = {0};
    if (!read_head(fd, name, &head, err)) {
        file_close(&fd);
        return NULL;
    }
    return recording_sniff(head.bytes, head.length)
               ? open_recording(fd, name, &head, options, err)
               : open_file_source(fd, name, &head, options, err);
}

void session_close(struct session *session)
{
    if (session == NULL) {
        return;
    }
    if (session->pump != NULL) {
        pump_stop(session->pump);
    }
    struct error warning;
    if (!session_stop_recording(session, &warning)) {
        session_warn(session, &warning);
    }
    session_report_problems(session);
    baseline_clear(&session->baseline);
    tape_free(session->pulling);
    struct history *history = session->vantage.history;
    if (history != NULL) {
        vantage_free(&session->vantage);
    }
    if (session->pump != NULL) {
        pump_free(session->pump);
    } else {
        history_close(history);
    }
    file_close(&session->file_fd);
    file_close(&session->ready_fd);
    frame_free(session->no_frame);
    free(session->overview.columns);
    free(session);
}
