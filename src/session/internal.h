/* What the files of this folder share. Nothing outside it may include this. */
#pragma once

#include "history/file_history.h"
#include "session/input/converter.h"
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

struct event_place {
    uint32_t kind;
    uint32_t index;
};

struct cached_lane {
    struct lane_column *columns;
    size_t capacity;
    enum event_kind kind;
    struct axis axis; /* with the rest, what the columns were made from */
    uint64_t stamp;
    double known_from;
    double position;
    uint64_t asked_in;
};

/* The latest answers about events. */
struct event_answers {
    struct event_place *listed;
    size_t listed_capacity;
    struct cached_lane *lanes;
    size_t lane_count;
    size_t lane_capacity;
    struct pause_stats pauses;
    struct stops stops;
    uint64_t pauses_stamp; /* each summed over the rings of stops */
    size_t first_pause;
};

struct session {
    struct session_options options;
    enum session_origin origin;
    char name[ERROR_PART_SIZE];

    /* Frames come through an input or from a recording; of a long log, through both. */
    struct frame_input *input;
    struct converter *converter; /* between the two; else NULL */
    struct file_history *recorded;
    const struct recording *recording; /* that `recorded` owns; only for pulling */
    int file_fd;                       /* that the recording is read from */
    struct playhead playhead;          /* its history is NULL where no history is kept */
    struct frame *no_frame;
    bool growing;
    double span_goal;   /* that the span grows to with the first frames; NaN once it is set */
    double fitted_span; /* as it was last fitted to a log; else NaN */
    bool whole_file;    /* small enough to check for damage in one go, and not checked yet */

    /* Pulling. */
    bool stored; /* frames are pulled from the history */
    struct history_cursor *pulling;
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
    struct event_answers answers;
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

/* Shows all of a log, unless the user has zoomed. */
void session_fit_span(struct session *session);
/* So that the first seconds of a process fill the charts. */
void session_grow_span(struct session *session);
/* Takes in more of a recording that grows, and waits for that long at most. True if any came. */
bool session_refresh_recorded(struct session *session, double timeout);
