/*
 * Expressions over a frame: "rate(gc.pause.time)", "heap.used / heap.max > 90%",
 * "sum(threads.cpu where role == 'gc')". Compile once; evaluation never allocates.
 */
#pragma once

#include "base/error.h"
#include "frame/catalogue.h"
#include "frame/frame.h"

enum { EXPRESSION_MAX_LENGTH = 1024, EXPRESSION_MAX_DEPTH = 32 };

/* A result. Its texts last until the frame, the table or the expression changes. */
struct reading {
    double number;    /* NaN when absent or text; 1 or 0 for a condition */
    const char *text; /* NULL unless it is text */
    enum unit unit;
    enum quality quality;
    const char *note; /* why it is absent or not exact; empty when there is nothing to say */
};

/* Present, and neither zero nor empty. */
bool reading_is_true(struct reading reading);

/* Threads may share one, unless it was compiled for a table. */
struct expression;

/*
 * With a `table`, bare column names mean the cells of one of its rows; else it is NULL. On failure
 * `*offset`, unless NULL, is the byte of `source` that the error is about.
 */
struct expression *expression_compile(const char *source, const char *table, size_t *offset,
                                      struct error *err);
/* For one who keeps an expression longer than its view. */
struct expression *expression_copy(const struct expression *expression);
void expression_free(struct expression *expression);
/* Equal sources mean equal results, so this can be a cache's key. */
const char *expression_source(const struct expression *expression);

/* The catalogue's tables, and `counters`, which is the raw counters as rows. NULL when unknown. */
const struct table_definition *expression_table(const char *name);

enum expression_shape {
    EXPRESSION_PLAIN,     /* one metric, raw counter or column, and nothing else */
    EXPRESSION_RATE,      /* rate() of one */
    EXPRESSION_STATELESS, /* anything else that one frame decides */
    EXPRESSION_WINDOWED,  /* anything else that needs earlier frames */
};

enum expression_reads {
    READS_METRICS = 1 << 0,
    READS_COUNTERS = 1 << 1,
    READS_TABLES = 1 << 2,
    READS_EVENTS = 1 << 3,
    READS_ROW = 1 << 4,
};

/* What is known of an expression before any frame. */
struct expression_facts {
    enum expression_shape shape;
    const char *subject; /* PLAIN and RATE: the name; `reads` tells of which sort. Else NULL */
    unsigned reads;
    double window;  /* seconds of earlier frames that a result depends on; 0 when none */
    enum unit unit; /* UNIT_NONE too where only a frame can tell, as for a raw counter */
    bool is_text;
    bool is_condition;
};

const struct expression_facts *expression_facts(const struct expression *expression);
/* The seconds of frames from which its windows come out as they did live. */
double expression_lookback(const struct expression *expression);

/* From one frame alone: whatever needs a window is absent. */
struct reading expression_evaluate(const struct expression *expression, const struct frame *frame);
struct reading expression_evaluate_row(const struct expression *expression,
                                       const struct frame *frame, const struct table *table,
                                       size_t row);

/* What an expression's windows remember. Its size is fixed; the expression must outlive it. */
struct expression_state;

struct expression_state *expression_state_new(const struct expression *expression);
/* Forgets all frames, in constant time for each window. */
void expression_state_reset(struct expression_state *state);
void expression_state_free(struct expression_state *state);

/*
 * Takes the next frame, at `time` seconds. The same time again changes nothing; an earlier one
 * starts afresh. Frames may be any distance apart: a rate then covers at least the last two.
 */
struct reading expression_step(struct expression_state *state, const struct frame *frame,
                               double time);
/* One state follows one row. Or reset it, step an earlier row, then step the present one. */
struct reading expression_step_row(struct expression_state *state, const struct frame *frame,
                                   double time, const struct table *table, size_t row);
