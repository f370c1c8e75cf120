/* What gc.phase said lately, for the time that no event has told of: the present, or all of it. */
#pragma once

#include "ui/widgets/waits/event_style.h"

struct polled_phases;

/* Good until the position moves. */
const struct polled_phases *polled_phases_get(struct session *session, double span);
/* The activity that took most of from..to, and for how many `*seconds`. */
enum activity polled_phases_between(const struct polled_phases *phases, double from, double to,
                                    double *seconds);
