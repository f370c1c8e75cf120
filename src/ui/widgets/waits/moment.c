#include "ui/widgets/waits/moment.h"

#include <math.h>

enum { MOST_STEPS = 50 };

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

struct outcome moment_of(const struct widget_context *context, enum event_kind kind, double start,
                         double end)
{
    struct session *session = context->session;
    session_set_paused(session, true);
    session_seek(session, end);
    /* What happened before the first frame is known from that frame on. */
    for (int step = 0; step < MOST_STEPS && !is_known(session, kind, start); step++) {
        session_step(session, 1);
    }
    return (struct outcome){.kind = OUTCOME_SEEK, .time = session_status(session).position};
}
