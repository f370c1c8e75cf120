/* Turns the lines of a JVM's log, unified or of JDK 8, into events. */
#pragma once

#include "base/string_view.h"
#include "frame/event.h"
#include "source/jvm/gclog/heap_ceiling.h"

/* The collector is set up within this many seconds of uptime. */
#define JVM_START_SLACK 0.2

enum log_clock { LOG_CLOCK_NONE, LOG_CLOCK_UPTIME, LOG_CLOCK_WALL, LOG_CLOCK_MONOTONIC };

/* What the lines so far have said, besides events. Numbers are NaN where they have not. */
struct log_facts {
    const char *collector; /* as gc.collector names it, or NULL */
    char version[48];
    const char *arguments; /* or NULL */
    unsigned headings;     /* that have told of those */
    bool generational;
    bool from_start; /* the log began with the JVM */
    bool reports_pacing;
    double paced_from;  /* where the window of the first whole pacing report begins */
    double paced_until; /* and where that of the latest ends */
    enum log_clock clock;
    double origin;      /* that clock's reading where `start` is 0 */
    double wall_origin; /* the wall clock's */
    double now;         /* the latest time, on the axis of `start` */
    double heap_max;
    struct heap_ceiling ceiling;
    double region_size;
    double heap_committed;
    double safepoint_count;
    double safepoint_time;
    double safepoint_sync_time;
};

struct log_parser;

struct log_parser *log_parser_new(void);
void log_parser_free(struct log_parser *parser);

/* Unknown lines are skipped. Take all the events before feeding the next line. */
void log_parser_feed(struct log_parser *parser, struct string_view line);
/* The last line of a file, which has no line end and so may have been cut. */
void log_parser_feed_last(struct log_parser *parser, struct string_view line);
/*
 * The writer has no more for now: gives up a pause that waits for its safepoint line and, when the
 * log has been `quiet` for some seconds, what looks complete and may not be.
 */
void log_parser_rest(struct log_parser *parser, double quiet);
/* The next line with a time is of another run of the JVM. */
void log_parser_expect_restart(struct log_parser *parser);
/* Lines are missing before the next one with a time. */
void log_parser_expect_gap(struct log_parser *parser);
/* The log has ended: gives up all that is held. */
void log_parser_finish(struct log_parser *parser);

/* The start of a cycle that may have ended, and has not been given. NaN for none. */
double log_parser_held_cycle(const struct log_parser *parser);

/* NULL when there is none. Good until the parser is next fed. */
const struct event *log_parser_take(struct log_parser *parser);
const struct log_facts *log_parser_facts(const struct log_parser *parser);
