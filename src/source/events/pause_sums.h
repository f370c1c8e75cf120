/* The pauses that no source gave: the rise of the target's own count, less what was delivered. */
#pragma once

#include "frame/frame.h"

enum sum_class { SUM_YOUNG, SUM_FULL, SUM_REST, SUM_CLASS_LIMIT };

/* Zero-initialised, it owes nothing. */
struct pause_sums {
    struct pause_counts counts;              /* the latest that a source gave */
    struct total accounted[SUM_CLASS_LIMIT]; /* the part of them that is delivered, or forgiven */
    bool owes;                               /* for a hole, and not yet for certain how much */
    bool has_paid;                           /* some of that */
    double from;                             /* of the hole */
    double to;
    double in_step_at; /* when the count last agreed with what was delivered */
    double fulls;      /* delivered since then */
    double last_start; /* of those that were delivered */
};

void pause_sums_note_hole(struct pause_sums *sums, double from, double to);
void pause_sums_note_delivered(struct pause_sums *sums, const struct event *event);

/* How far the timeline has come. */
struct progress {
    double now;
    double deadline; /* a source that lags has had time to give what ended before it */
    double decided_until;
    double last_end; /* of the pauses that were delivered */
    bool is_last;
};

/* Returns how many sums are due. Each is to be delivered like any other event. */
size_t pause_sums_settle(struct pause_sums *sums, struct progress progress,
                         struct event due[SUM_CLASS_LIMIT]);

/* For events that a frame has no room for: adds their pauses as sums, and the rest as a gap. */
void sums_fold(const struct event *events, size_t count, struct frame *frame);
