#include "source/lull.h"

#include <math.h>
#include <string.h>

/* Rates, the states of threads and events that wait for a better source all take a second. */
#define SETTLING_TIME 1.5
/* The figures of the host and the cgroup move on. */
#define LONGEST 10.0

enum lull_kind lull_begin(struct lull *lull, const struct thread_activity *activity,
                          bool is_disturbed, double uptime)
{
    lull->was_idle = activity_was_idle(activity, &lull->work_epoch) && !is_disturbed;
    if (!lull->was_idle) {
        lull->since = uptime;
        lull->idle_until = 0;
    }
    if (lull->was_idle && uptime < lull->idle_until) {
        return LULL_IDLE;
    }
    const bool is_steady =
        !is_disturbed && lull->kept_as != LULL_IDLE && uptime < lull->steady_until - EARLINESS;
    return is_steady ? LULL_STEADY : LULL_NONE;
}

static uint64_t digest_of(const struct scalars *metrics)
{
    uint64_t digest = 1;
    for (size_t i = 0; i < metrics->count; i++) {
        const struct scalar *metric = &metrics->items[i];
        uint64_t bits = 0;
        /* Clockwork takes CPU time too. */
        if (!text_starts_with(metric->name, "process.cpu")) {
            memcpy(&bits, &metric->number, sizeof bits);
        }
        digest = (digest ^ digest >> 29) * 31 + bits + metric->quality;
    }
    return digest;
}

void lull_note_kept(struct lull *lull, enum lull_kind kind, double uptime)
{
    lull->kept_as = kind;
    lull->kept_at = uptime;
}

double lull_idle_until(const struct lull *lull)
{
    return lull->was_idle || lull->kept_as != LULL_IDLE ? 0 : lull->kept_at;
}

/*
 * It takes two frames that are alike; after that, what differs is the host's doing. Time lost to a
 * lock grows though no thread runs.
 */
void lull_note_sampled(struct lull *lull, const struct frame *frame, double rests_until)
{
    lull_note_kept(lull, LULL_NONE, 0);
    const uint64_t earlier = lull->digest;
    lull->digest = lull->was_idle ? digest_of(&frame->metrics) : 0;
    if (frame->event_count > 0 || frame_number(frame, "threads.blocked") != 0) {
        lull->since = frame->uptime;
    }
    const double lasted = frame->uptime - lull->since;
    const bool is_settled =
        lasted >= SETTLING_TIME && (lull->digest == earlier || lull->idle_until > 0);
    /* Once it could be idle, frames are sampled until two are alike. */
    lull->steady_until = fmin(rests_until, lull->since + SETTLING_TIME);
    lull->idle_until = is_settled ? frame->uptime + fmin(lasted, LONGEST) : 0;
}
