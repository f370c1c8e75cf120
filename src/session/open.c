#include "base/file.h"
#include "base/memory.h"
#include "session/internal.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file's frames are all wanted, and take only the room that they need. */
enum { FILE_HISTORY_BYTES = 64 << 20, MOST_LOADED_BYTES = 1 << 20, WHOLE_CHECK_BYTES = 16 << 20 };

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
    session->playhead =
        (struct playhead){.position = NAN, .interval = NAN, .frames = {.start = NAN, .end = NAN}};
    session->no_frame = frame_new();
    session->file_fd = session->stop_fd = session->ready_fd = -1;
    session->speed = 1;
    session->updated_at = session->grew_at = session->fitted_span = session->span_goal = NAN;
    return session;
}

static void begin_input(struct session *session, double interval)
{
    struct history *history = frame_input_history(session->input);
    if (history != NULL) {
        playhead_init(&session->playhead, history, interval, session->options.span);
    }
    session->playhead.interval = interval;
    session->growing = session->following = true;
}

struct session *session_open_process(pid_t pid, const struct session_options *options,
                                     struct error *err)
{
    struct session *session = session_new(ORIGIN_PROCESS, "", options);
    session->input = frame_input_new(&session->options);
    begin_input(session, session->options.interval);
    if (!frame_input_open_process(session->input, pid, err)) {
        session_close(session);
        return NULL;
    }
    return session;
}

struct session *session_open_fed(const struct session_options *options)
{
    struct session *session = session_new(ORIGIN_PROCESS, "", options);
    if (options->history_bytes == 0) {
        session->options.history_bytes = SESSION_DEFAULT_HISTORY;
    }
    session->input = frame_input_new(&session->options);
    begin_input(session, options->interval > 0 ? options->interval : (double)NAN);
    return session;
}

static bool refuse_empty(const struct session *session, struct error *err)
{
    return error_set(err, "%s holds no frames that can be read", session->name);
}

static void take_recording(struct session *session, struct recording *recording, double interval)
{
    session->recorded = file_history_new(recording, session->options.source.show_secrets);
    session->recording = recording;
    session->growing = file_history_is_growing(session->recorded);
    session->stored = true;
    playhead_init(&session->playhead, file_history_base(session->recorded), interval,
                  session->options.span);
}

static struct session *replay(struct recording *recording, enum session_origin origin,
                              const char *name, const struct session_options *options,
                              struct error *err)
{
    if (recording == NULL) {
        return NULL;
    }
    struct session *session = session_new(origin, name, options);
    take_recording(session, recording, NAN);
    playhead_move(&session->playhead, -INFINITY);
    if (session->playhead.head->frame == NULL && !session->growing) {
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
    while (step == SESSION_FRAME) {
        step = frame_input_next(session->input, &frame, err);
    }
    struct playhead *playhead = &session->playhead;
    playhead_refresh(playhead);
    if (playhead->frames.count == 0) {
        return step == SESSION_END && refuse_empty(session, err);
    }
    if (step == SESSION_FAILED) {
        session_warn(session, err);
        *err = (struct error){0};
    }
    session->stored = true;
    session->growing = false;
    session_fit_span(session);
    playhead_move(playhead, INFINITY);
    return true;
}

static bool convert(struct session *session, struct error *err)
{
    struct recording *recording = NULL;
    session->converter = converter_start(session->input, session->name, &recording, err);
    if (session->converter != NULL) {
        take_recording(session, recording, INFINITY);
        session->growing = session->following = true;
    }
    return session->converter != NULL;
}

static struct session *open_set(struct file_set *set, const struct session_options *options,
                                struct error *err)
{
    if (set == NULL) {
        return NULL;
    }
    const bool is_whole = set->pipe < 0;
    struct session *session =
        session_new(is_whole ? ORIGIN_FILE : ORIGIN_STREAM, set->name, options);
    session->options.history_bytes = 0;
    session->input = frame_input_new(&session->options);
    session->options.history_bytes = options->history_bytes;
    bool is_open = frame_input_open_files(session->input, set, err);
    const bool loads = is_open && is_whole && options->history_bytes > 0;
    if (loads && !(frame_input_file_status(session->input).size <= MOST_LOADED_BYTES)) {
        is_open = convert(session, err);
    } else if (is_open) {
        frame_input_keep_history(session->input,
                                 loads ? FILE_HISTORY_BYTES : options->history_bytes);
        begin_input(session, INFINITY);
        is_open = !loads || load(session, err);
    }
    if (!is_open) {
        session_close(session);
        return NULL;
    }
    return session;
}

struct session *session_open_logs(const char *const *paths, size_t count,
                                  const struct session_options *options, struct error *err)
{
    return open_set(file_set_of_paths(paths, count, err), options, err);
}

struct head {
    uint8_t bytes[RECORDING_SNIFF_BYTES];
    size_t length;
    bool regular;
    off_t size;
};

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
    if (recording_sniff(head.bytes, head.length)) {
        return open_recording(fd, name, &head, options, err);
    }
    struct file_set *set = file_set_of_fd(fd, name, head.bytes, head.length, err);
    file_close(&fd);
    return open_set(set, options, err);
}

void session_close(struct session *session)
{
    if (session == NULL) {
        return;
    }
    converter_free(session->converter);
    if (session->input != NULL) {
        frame_input_stop(session->input);
    }
    struct error warning;
    if (!session_stop_recording(session, &warning)) {
        session_warn(session, &warning);
    }
    session_report_problems(session);
    baseline_clear(&session->baseline);
    history_cursor_free(session->pulling);
    struct history *history = session->playhead.history;
    if (history != NULL) {
        playhead_free(&session->playhead);
    }
    if (session->input != NULL) {
        frame_input_free(session->input);
    }
    if (session->recorded != NULL) {
        history_close(history);
    }
    file_close(&session->file_fd);
    file_close(&session->ready_fd);
    frame_free(session->no_frame);
    for (size_t i = 0; i < session->answers.lane_count; i++) {
        free(session->answers.lanes[i].columns);
    }
    free(session->answers.lanes);
    free(session->answers.listed);
    stops_free(&session->answers.stops);
    free(session->overview.columns);
    free(session);
}
