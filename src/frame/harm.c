#include "frame/harm.h"

#include <math.h>

#define SEVERE_WAIT 0.5
/* A share of less time than this says little. */
#define SHORTEST_SPAN 1.0

static enum harm grade(double value, double notable, double severe)
{
    return value >= severe ? HARM_SEVERE : value >= notable ? HARM_NOTABLE : HARM_NONE;
}

enum harm harm_of_wait(double seconds)
{
    return grade(seconds, WARNING_WAIT, SEVERE_WAIT);
}

enum harm harm_of_share(enum event_kind kind, double share)
{
    switch (kind) {
    case EVENT_LOCK:
        return grade(share, 1.5, 2.5); /* threads that wait, on average: one is no queue */
    case EVENT_PACING:
    case EVENT_STALL:
    case EVENT_THROTTLE:
        return grade(share, WARNING_SHARE, 0.25);
    default:
        return grade(share, 0.15, 0.3); /* a busy collector stops a healthy JVM for a tenth */
    }
}

enum harm harm_of_event(const struct event *event)
{
    if (event->kind == EVENT_CYCLE || event->kind == EVENT_PHASE || event->kind == EVENT_GAP) {
        return HARM_NONE;
    }
    return event->span > 0
               ? harm_of_share(event->kind, event->duration / fmax(event->span, SHORTEST_SPAN))
               : harm_of_wait(event->duration);
}

bool harm_is_foretold(struct event_type type)
{
    return type.phase == PHASE_FULL || type.phase == PHASE_DEGENERATED ||
           (type.flags & (EVENT_EVACUATION_FAILED | EVENT_UPGRADED)) != 0 ||
           type.cause == CAUSE_STALL ||
           (type.cause >= CAUSE_SYSTEM_GC && type.cause <= CAUSE_COMMAND);
}

bool harm_is_routine(const struct event *event)
{
    const uint32_t everyday = EVENT_BIT(EVENT_PAUSE) | EVENT_BIT(EVENT_PAUSE_SUM) |
                              EVENT_BIT(EVENT_SAFEPOINT) | EVENT_BIT(EVENT_CYCLE) |
                              EVENT_BIT(EVENT_PHASE) | EVENT_BIT(EVENT_LOCK);
    return (everyday & EVENT_BIT(event->kind)) != 0 && harm_of_event(event) == HARM_NONE &&
           !harm_is_foretold(event->type);
}
