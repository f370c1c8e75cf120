#include "ui/widgets/waits/moment.h"

#include <math.h>

/* Beyond this, the session decides how much is worth reading. */
#define LONGEST_LOOKBACK 600.0

enum { MOST_STEPS = 50 };

struct event_list moment_look_further_back(struct lookback *lookback, struct session *session,
                                           uint32_t kinds)
{
    lookback->seconds = fmax(1, lookback->seconds * LOOKBACK_GROWTH);
    const struct session_status status = session_status(session);
    const double from = status.position - lookback->seconds;
    lookback->exhausted = !(from > status.start) || lookback->seconds > LONGEST_LOOKBACK;
    if (lookback->exhausted) {
        /* Asking for a time has it read; asking for all gives only what is at hand. */
        const double oldest = fmax(status.start, status.position - LONGEST_LOOKBACK);
        session_events(session, kinds, oldest, oldest);
    }
    return session_events(session, kinds, lookback->exhausted ? -(double)INFINITY : from, INFINITY);
}

static bool is_known(struct session *session, enum event_kind kind, double start)
{
    const struct event_list list = session_events(session, EVENT_BIT(kind), start, start + 1e-6);
    for (size_t i = 0; i < list.count; i++) {
        if (session_event(session, i).start == start) {
            return true;
        }
    }
    return false;
}

struct widget_outcome moment_of(const struct widget_context *context, const struct event *event)
{
    struct session *session = context->session;
    session_set_paused(session, true);
    session_seek(session, event_end(event));
    /* What happened before the first frame is known from that frame on. */
    for (int step = 0; step < MOST_STEPS && !is_known(session, event->kind, event->start); step++) {
        session_step(session, 1);
    }
    return (struct widget_outcome){.kind = OUTCOME_SEEK, .time = session_status(session).position};
}
