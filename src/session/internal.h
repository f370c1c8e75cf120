/* What the files of this folder share. Nothing outside it may include this. */
#pragma once

#include "history/file_history.h"
#include "session/input/sampler_thread.h"
#include "session/playback/baseline.h"
#include "session/playback/playhead.h"
#include "session/query/query.h"

enum { MAX_WARNINGS = 4 };

struct overview {
    struct overview_column *columns;
    size_t capacity;
    size_t count;
    struct frame_range frames; /* what the columns were made from */
};

struct session {
    struct session_options options;
    enum session_origin origin;
    char name[ERROR_PART_SIZE];

    /* Frames come either through a pump, which owns the intake, or from a recording. */
    struct pump *pump;
    struct intake *intake;
    struct recorded *recorded;
    const struct recording *recording; /* that `recorded` owns; only for pulling */
    int file_fd;                       /* that the recording is read from */
    struct vantage vantage;            /* its history is NULL where no history is kept */
    struct frame *no_frame;
    bool growing;
    double dropped_start; /* of a file that is too long to hold; else NaN */
    bool whole_file;      /* small enough to check for damage in one go, and not checked yet */

    /* Pulling. */
    bool stored; /* frames are pulled from the history */
    struct tape *pulling;
    int stop_fd;
    uint64_t pulled;
    double first_pulled;

    /* Playing. */
    bool started;
    int ready_fd;
    bool paused;
    bool following;
    bool stalled;
    double speed;
    double updated_at; /* by the monotonic clock; NaN when play has just been resumed */
    double grew_at;

    struct recorder *recorder;
    struct overview overview;
    struct baseline baseline;
    struct error warnings[MAX_WARNINGS];
    size_t warning_count;
    struct error damage; /* as last reported */
};

void session_warn(struct session *session, const struct error *warning);
/* Warns of the sources' problems, and of more damage to the recording than was reported. */
void session_report_problems(struct session *session);
/* Checks a small recording from end to end, so that the user hears of damage at once. */
void session_check_whole(struct session *session);

/* The least span on the zoom ladder that is at least `seconds`. */
double span_that_holds(double seconds);
/* Of an expression: the seconds of frames from which its windows come out as they did live. */
double expression_lookback(const struct expression *expression);
