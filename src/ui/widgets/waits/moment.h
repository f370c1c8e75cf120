/* What the lists of events share: looking back no further than needed, and going to a moment. */
#pragma once

#include "ui/widgets/widget.h"

enum { LOOKBACK_GROWTH = 3 };

/* Zero-initialised, it has not looked back yet. */
struct lookback {
    double seconds;
    bool exhausted; /* the last list had all that is at hand */
};

/* Lists the events of `kinds` up to the position, from further back at each call. */
struct event_list moment_look_further_back(struct lookback *lookback, struct session *session,
                                           uint32_t kinds);

/*
 * Pauses at the first frame that knows of the event, which sources deliver a little after its end.
 * The context's frame is no longer good afterwards.
 */
struct widget_outcome moment_of(const struct widget_context *context, const struct event *event);
