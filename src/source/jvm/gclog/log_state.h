/* What the files of the parser share. */
#pragma once

#include "source/jvm/gclog/jdk8_lines.h"
#include "source/jvm/gclog/log_parser.h"
#include "source/jvm/gclog/trigger.h"

enum { PARSER_QUEUE_SIZE = 16, PARSER_OPEN_CYCLES = 4 };

struct open_cycle {
    double id;
    double start;
};

/* What a line says of a pause, a phase or a cycle. */
struct statement {
    double id;
    enum generation generation;
    struct string_view title;
    double duration;
    double heap_before;
    double heap_after;
    double share_before; /* of the maximum; only ZGC tells it */
    double heap_committed;
    bool aborted;
};

/* The parser reads ahead, so each event keeps these as they were. */
struct moving_facts {
    double heap_committed;
    double wall_origin;
};

/* What a line says of a safepoint. All but `total` may be NaN. */
struct logged_stop {
    double total;
    double reaching;
    double leaving; /* the time to wake the threads */
};

struct log_parser {
    struct log_facts facts;
    double shift; /* added to the times of a later run of the JVM in the same file */
    double line_time;
    bool saw_line;
    bool saw_event;
    bool has_run; /* an event or a pause has come since the last restart */
    bool expects_restart;
    bool is_unified, is_jdk8; /* neither, until a line has told */
    double paused_since_stop; /* seconds, since the last line on a safepoint; NaN for no pause */
    bool expects_gap;

    struct event queue[PARSER_QUEUE_SIZE];
    struct moving_facts queued_facts[PARSER_QUEUE_SIZE];
    struct moving_facts moving;
    size_t queued;
    size_t taken;

    bool holds_pause; /* the safepoint line that follows a pause adds to it */
    struct event held_pause;
    double ended_id;    /* of the latest pause or phase, or NaN */
    double full_id;     /* of the latest pause if that was a full collection, or NaN */
    bool awaits_young;  /* the held pause may be the inner part of one that is yet to end */
    char operation[64]; /* of the safepoint under way, on JDK 9 to 12 */

    double pause_id;     /* of the pause under way, or NaN */
    bool upgraded;       /* that pause has turned into a full collection */
    double exhausted_id; /* of the latest pause that ran out of to-space, or NaN */
    double longest_step;
    char longest_step_name[64];

    struct open_cycle open_cycles[PARSER_OPEN_CYCLES];
    size_t cycles_opened;
    struct cycles builder;
    double last_id;

    struct jdk8_state jdk8;
    char arguments[4096];
};

/* Moves the clock to this line's time, and returns whether the line is at a verbose level. */
bool log_state_read_clock(struct log_parser *parser, const struct log_line *line);
void log_state_set_clock(struct log_parser *parser, const struct stamp *stamp);
/* To a time on the axis of events, unless that is NaN. */
void log_state_move_clock(struct log_parser *parser, double time);
/* It ends at the time of the line. An empty name is that of a pause's. */
void log_state_add_safepoint(struct log_parser *parser, struct string_view name,
                             struct logged_stop stop);
/* An event that ends at the time of the line. */
struct event log_state_event(const struct log_parser *parser, enum event_kind kind,
                             double duration);
void log_state_emit(struct log_parser *parser, const struct event *event);
void log_state_release_pause(struct log_parser *parser);
void log_state_finish_cycle(struct log_parser *parser);

struct statement log_state_statement(double id);
/* Of something that has ended, at the time of the line. */
void log_state_read_end(struct log_parser *parser, const struct statement *statement);
/* `message` is what follows "GC(". */
void log_state_read_collection(struct log_parser *parser, const struct log_line *line,
                               struct string_view message);
/* Takes a duration such as "0,339ms" or "0.101s" off the end. NaN when there is none. */
double log_state_take_duration(struct string_view *message);
