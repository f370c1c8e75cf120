/* --from and --to: the part of a target that a command takes. */
#pragma once

#include "cli/target.h"

#define TIME_HELP "TIME is 5m from the start, -30s from the end, @90s of uptime, 14:02:31 or 50%."

extern const struct option_spec option_from;
extern const struct option_spec option_to;

enum time_anchor {
    ANCHOR_NONE,
    ANCHOR_START,  /* "5m" */
    ANCHOR_END,    /* "-30s": of a file; for a process, before now */
    ANCHOR_UPTIME, /* "@90s" */
    ANCHOR_SURVEY, /* "14:02:31" or "50%": only a look at the whole file can place it */
};

struct time_bound {
    const char *text;
    enum time_anchor anchor;
    double seconds;
};

struct time_span {
    struct time_bound from;
    struct time_bound to;
};

/* Whether they are times at all, which needs no target. */
bool span_read(const struct arguments *arguments, struct time_span *span, struct error *err);
/* The same for another option that takes a time. */
bool span_check_time(const struct arguments *arguments, const struct option_spec *option,
                     struct error *err);
/* Places those that depend on the end of a file, for which it is opened a second time. */
enum status span_place(struct time_span *span, const struct arguments *arguments,
                       struct operands operands, const struct session *session, struct error *err);
/* As an uptime, given that of the first frame. */
double span_time_of(const struct time_bound *bound, double first, double otherwise);
/* For how long after its end an event may still be told. */
double span_grace(const struct session *session);

/* The frames of a span. Its last one also has the events that were told after it. */
struct span_cut {
    struct time_span span;
    double from, to; /* NaN before the first frame */
    struct frame *held, *given;
    const struct option_spec *limit; /* --duration or --count, if one was given */
    bool holds, has_given, is_over;
};

enum status span_cut_open(struct span_cut *cut, const struct arguments *arguments,
                          const struct session *session, struct error *err);
/* As session_next. */
enum session_step span_cut_next(struct span_cut *cut, struct session *session,
                                const struct frame **frame, struct error *err);
void span_cut_close(struct span_cut *cut);
