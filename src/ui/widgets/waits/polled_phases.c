#include "ui/widgets/waits/polled_phases.h"

#include <math.h>

/* No more frames than this are read for it after a jump. */
#define LONGEST_LOOKBACK 60.0

enum { MAX_STRETCHES = 512 };

/* From the first frame that showed it to the last that did. */
struct stretch {
    double from;
    double to;
    enum activity activity;
};

struct polled_phases {
    struct stretch ring[MAX_STRETCHES];
    size_t added;
    double time; /* of the last frame; NaN before the first */
};

static void phases_reset(void *state)
{
    struct polled_phases *phases = state;
    phases->added = 0;
    phases->time = NAN;
}

static void phases_add(void *state, const struct frame *frame, double time)
{
    struct polled_phases *phases = state;
    const char *name = frame_text(frame, "gc.phase");
    const enum activity activity = name != NULL ? event_style_activity_named(name) : ACTIVITY_NONE;
    struct stretch *last = &phases->ring[(phases->added + MAX_STRETCHES - 1) % MAX_STRETCHES];
    if (phases->added > 0 && last->activity == activity && last->to == phases->time) {
        last->to = time;
    } else if (activity != ACTIVITY_NONE) {
        phases->ring[phases->added++ % MAX_STRETCHES] = (struct stretch){time, time, activity};
    }
    phases->time = time;
}

const struct polled_phases *polled_phases_get(struct session *session, double span)
{
    static const struct fold_ops ops = {
        .state_size = sizeof(struct polled_phases), .add = phases_add, .reset = phases_reset};
    return session_fold(session, &ops, "", NULL, fmin(span, LONGEST_LOOKBACK));
}

enum activity polled_phases_between(const struct polled_phases *phases, double from, double to,
                                    double *seconds)
{
    enum activity longest = ACTIVITY_NONE;
    *seconds = 0;
    for (size_t back = 1; back <= phases->added && back <= MAX_STRETCHES; back++) {
        const struct stretch *stretch = &phases->ring[(phases->added - back) % MAX_STRETCHES];
        if (stretch->to < from) {
            break;
        }
        const double overlap =
            stretch->from < to ? fmin(stretch->to, to) - fmax(stretch->from, from) : -1;
        if (overlap > *seconds || (overlap == 0 && longest == ACTIVITY_NONE)) {
            longest = stretch->activity;
            *seconds = overlap;
        }
    }
    return longest;
}
