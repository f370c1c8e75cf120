/*
 * When the last frame will do for the next, with a few numbers renewed: the target is idle, or it
 * is steady, and does nothing that heaptop shows but allocate.
 */
#pragma once

#include "frame/frame.h"
#include "process/activity.h"

/* Frames never come exactly on time: without this a period of 1 s would often take 1.1. */
#define EARLINESS 0.02
/* Around a lull, periodic work is done this much early or late, so that one frame does it all. */
#define LULL_HASTE 0.5
#define LULL_GRACE 0.3

enum lull_kind { LULL_NONE, LULL_STEADY, LULL_IDLE };

/* Zero-initialised, there is none. */
struct lull {
    uint64_t work_epoch;
    bool was_idle;          /* since the frame before */
    double since;           /* the uptime from which nothing has happened */
    uint64_t digest;        /* of the metrics of the last frame that was sampled */
    enum lull_kind kept_as; /* the frame before */
    double kept_at;         /* its uptime, if it was kept; else 0 */
    double idle_until;      /* when one is sampled in any case */
    double steady_until;
};

/* Call it at the start of every frame. `is_disturbed`: there is other reason to sample. */
enum lull_kind lull_begin(struct lull *lull, const struct thread_activity *activity,
                          bool is_disturbed, double uptime);
/* Call one of these with every frame. `rests_until`: when a source has more to do than keep up. */
void lull_note_kept(struct lull *lull, enum lull_kind kind, double uptime);
void lull_note_sampled(struct lull *lull, const struct frame *frame, double rests_until);
/* For a frame that is about to be sampled, as in struct source_context. */
double lull_idle_until(const struct lull *lull);
