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
/* The collector that a message such as "Using G1" names. NULL for any other. */
const char *log_line_banner(struct string_view message);
/* Such as "gc,phases", without padding. Empty when the line has no GC tags. */
struct string_view log_line_tags(const struct log_line *line);

/* JDK 8 has no such fields, but stamps before its brackets. */

#define JDK8_FLAGS_LINE "CommandLine flags: "
#define JDK8_STOPPED_LINE "Total time for which application threads were stopped: "

enum jdk8_opening {
    OPENING_NONE,
    OPENING_PAUSE,
    OPENING_G1_PHASE,
    OPENING_CMS_PHASE,
    OPENING_SHENANDOAH,
};

/* Of what follows a bracket. A phase's `text` is moved on to its name. */
enum jdk8_opening log_line_jdk8_opening(struct string_view *text, bool is_in_pause);
/* Takes "DATE: UPTIME: #ID: ", or as much as there is of it, off the end of `text`. */
struct stamp log_line_jdk8_stamp(struct string_view *text, double *id);
