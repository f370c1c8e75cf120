/* How much a wait hurts: one scale for every panel, so that a colour always means the same. */
#pragma once

#include "frame/event.h"

/* A single wait of this length is a warning, and so are waits for memory that take this share. */
#define WARNING_WAIT 0.2
#define WARNING_SHARE 0.05

enum harm { HARM_NONE, HARM_NOTABLE, HARM_SEVERE };

/* Of one unbroken wait. */
enum harm harm_of_wait(double seconds);
/* Of waits of that kind which, summed over threads, take `share` of the time. */
enum harm harm_of_share(enum event_kind kind, double share);
enum harm harm_of_event(const struct event *event);

/* A collection of this type is no part of a healthy run, however short it is. */
bool harm_is_foretold(struct event_type type);
/* It does no harm, and a healthy JVM has its like all day. */
bool harm_is_routine(const struct event *event);

static inline enum harm harm_max(enum harm a, enum harm b)
{
    return a > b ? a : b;
}
