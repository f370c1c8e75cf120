/* When a target is so idle that the last frame still holds, and need not be sampled again. */
#pragma once

#include "frame/frame.h"
#include "process/activity.h"

/* Zero-initialised, there is none. */
struct lull {
    uint64_t work_epoch;
    bool was_idle;   /* since the frame before */
    double since;    /* the uptime from which nothing has happened */
    uint64_t digest; /* of the metrics of the last frame that was sampled */
    double kept_at;  /* the uptime of the frame before, if that was kept; else 0 */
    double until;    /* when one is sampled in any case */
};

/* Call it at the start of every frame. `is_disturbed`: there is other reason to sample. */
bool lull_holds(struct lull *lull, const struct thread_activity *activity, bool is_disturbed,
                double uptime);
/* Call one of these with every frame. */
void lull_note_kept(struct lull *lull, double uptime);
void lull_note_sampled(struct lull *lull, const struct frame *frame);
/* For a frame that is about to be sampled, as in struct source_context. */
double lull_idle_until(const struct lull *lull);
