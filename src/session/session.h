/*
 * One target: a live process, a recording or a file source. Its frames are either pulled one by
 * one, or kept as a history in which a position moves (position.h) and is asked about (query.h).
 * All times are in the target's uptime. One thread makes all the calls on a session.
 */
#pragma once

#include "base/error.h"
#include "frame/frame.h"
#include "source/source.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define SESSION_DEFAULT_INTERVAL 0.1
enum { SESSION_DEFAULT_HISTORY = 4 << 20 };

struct alert_rule;
struct session;

struct session_options {
    double interval;      /* between samples of a process; 0 for the default */
    double duration;      /* the session ends this long after its first frame; 0 for never */
    uint64_t count;       /* or after this many frames; 0 for never */
    size_t history_bytes; /* for the frames of a process or a stream; 0 keeps no history at all */
    double span;          /* of the time axis at first; 0 for the default. A GC log shows whole */
    struct source_options source;
    const struct alert_rule *alerts; /* they must outlive the session */
    size_t alert_count;
    void (*warn)(const struct error *warning); /* NULL keeps them for session_take_warning */
};

struct session *session_open_process(pid_t pid, const struct session_options *options,
                                     struct error *err);
/* A recording, a counter file or a GC log, in a file or a pipe. Takes `fd`, even on failure. */
struct session *session_open_file(int fd, const char *name, const struct session_options *options,
                                  struct error *err);
/* Several files or folders that hold one GC log. */
struct session *session_open_logs(const char *const *paths, size_t count,
                                  const struct session_options *options, struct error *err);
/* A recording in memory that outlives the session. */
struct session *session_open_bytes(const void *bytes, size_t length, const char *name,
                                   const struct session_options *options, struct error *err);
/* A session whose frames the caller makes. Its history has the default size unless set. */
struct session *session_open_fed(const struct session_options *options);
/* Only for such a session. The position follows, unless it is paused. */
void session_feed(struct session *session, const struct frame *frame);
/* Also finishes its recording, and undoes whatever the sources did to the process. */
void session_close(struct session *session);

/* Without a screen. */

enum session_step { SESSION_FRAME, SESSION_END, SESSION_FAILED };

/*
 * Waits for the next frame, which is good until the next call. A file's frames come at once. The
 * last frame of a process also carries the events that were held back.
 */
enum session_step session_next(struct session *session, const struct frame **frame,
                               struct error *err);
/* Whether the frames that were pulled between two times lack some, through damage. */
bool session_lost_frames(const struct session *session, double from, double to, struct error *why);
/* Takes all frames, up to the duration or count, into the history and goes to the last one. */
bool session_gather(struct session *session, struct error *err);
/* Until the process has that uptime, its frames may wait and come in a row, which costs less. */
void session_want_by(struct session *session, double uptime);
/* Once `fd` is readable, a process gives one last frame and the session ends. */
void session_stop_when_readable(struct session *session, int fd);

/* With a screen. The session needs a history. */

/*
 * From here on frames arrive by themselves, and slow queries answer in part rather than hold up
 * the screen. A recording that is not growing starts to play from its first frame.
 */
bool session_start(struct session *session, struct error *err);
/* Readable when session_update has something to take in. */
int session_fd(const struct session *session);
/* Seconds after `now` by which session_update is due in any case; INFINITY when it is not. */
double session_timeout(const struct session *session, double now);
/* Takes in new frames and moves the position. `now` is clock_monotonic(). True: draw again. */
bool session_update(struct session *session, double now);

enum session_origin { ORIGIN_PROCESS, ORIGIN_RECORDING, ORIGIN_STREAM, ORIGIN_FILE };

struct session_status {
    enum session_origin origin; /* for the title bar; nothing else should care */
    const char *name;           /* the file's; empty for a process */
    bool growing;               /* more frames may come */
    double progress;            /* of a long log that is still being read; else NaN */
    bool stalled;               /* they should be coming, and are not */
    double interval;            /* the usual time between frames; NaN when there is none */
    double start;               /* of the frames that can be visited; NaN before the first */
    double end;
    double position;
    double span;      /* of the time axis, which ends at the position */
    double full_span; /* that it grows to in the first seconds */
    double speed;
    bool paused;
    bool following;             /* the position keeps to the newest frame */
    const char *recording_path; /* NULL when not recording */
    uint64_t recording_bytes;
};

/* The texts are good until the next call on the session. */
struct session_status session_status(const struct session *session);

/* A damaged span, a failed recording or stream, a source that was refused. Each comes once. */
bool session_take_warning(struct session *session, struct error *warning);

/* Adds a mark to the next frame. Fails where no more frames will come. */
bool session_mark(struct session *session, const char *name, struct error *err);
/* As sampler_request. Fails unless the target is a running process. */
bool session_request(struct session *session, enum request request, bool wanted, struct error *err);
uint32_t session_requests(const struct session *session);
/* As sampler_note_shown, so that what is dear is read often only while it is looked at. */
void session_note_shown(struct session *session, const char *table, double row);

/* Writes the history held, and then each new frame, to a new file, without holding anything up. */
bool session_start_recording(struct session *session, const char *path, struct error *err);
/* False: `err` says what went wrong with it. What was written stays readable. */
bool session_stop_recording(struct session *session, struct error *err);
