/* The bracketed fields that head each line of a unified log. Any of them may be missing. */
#pragma once

#include "base/string_view.h"

struct log_line {
    struct string_view decorators;
    struct string_view message;
};

/* Seconds; NaN where the line has no such clock. */
struct stamp {
    double uptime;
    double wall;
    double nanos; /* a lone "[123ns]", which is either the uptime or the host's monotonic clock */
    bool verbose; /* at level debug or trace */
};

/* Cheap, as most lines are of no interest. */
struct log_line log_line_split(struct string_view line);
/*
 * Where a line was cut short and another follows with no line end between, moves on to that one.
 * False when there is none.
 */
bool log_line_skip_cut(struct log_line *line);
struct stamp log_line_stamp(const struct log_line *line);
/* Such as "gc,phases", without padding. Empty when the line has no GC tags. */
struct string_view log_line_tags(const struct log_line *line);
