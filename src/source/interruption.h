/*
 * A sample's values are all taken to be of one instant. When heaptop is suspended in the middle of
 * one, or cannot read a part, they are not, and rates that span it would be wrong.
 */
#pragma once

#include "frame/frame.h"

/* Zero-initialised, there has been none. */
struct interruption {
    double usual;         /* how long the sample before took */
    double doubted_until; /* in uptime */
};

/* Whether a sample that ran between these uptimes was interrupted, and must be taken again. */
bool interruption_notice(struct interruption *interruption, double began, double ended);
/* The same for a frame that was kept, which says nothing of how long a sample takes. */
bool interruption_notice_in_lull(struct interruption *interruption, double began, double ended);
/* For a frame whose /proc/PID/stat is an earlier frame's. */
void interruption_mark_old_stat(struct interruption *interruption, struct frame *frame);
/* Makes the frame's rates absent while they may span an interruption. */
void interruption_withhold_rates(const struct interruption *interruption, struct frame *frame);
