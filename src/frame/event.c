#include "frame/event.h"

#include "base/text.h"

#include <math.h>

struct event event_make(enum event_kind kind, const char *name, double start, double duration)
{
    struct event event = {
        .kind = kind,
        .exact = true,
        .start = start,
        .duration = duration,
        .span = NAN,
        .count = NAN,
        .cycle = NAN,
        .to_safepoint = NAN,
        .heap_before = NAN,
        .heap_after = NAN,
    };
    event_set_name(&event, name);
    return event;
}

void event_set_name(struct event *event, const char *name)
{
    text_copy(event->name, sizeof event->name, name);
    event_classify(event);
}

void event_set_cause(struct event *event, const char *cause)
{
    text_copy(event->cause, sizeof event->cause, cause);
    event_classify(event);
}

void event_add_detail(struct event *event, const char *detail)
{
    size_t used = strlen(event->detail);
    if (used > 0) {
        used += text_copy(event->detail + used, sizeof event->detail - used, ", ");
    }
    text_copy(event->detail + used, sizeof event->detail - used, detail);
    event_classify(event);
}

double event_end(const struct event *event)
{
    const double length = isnan(event->span) ? event->duration : event->span;
    return event->start + (isnan(length) ? 0 : length);
}

void event_drop_into(struct event *gap, const struct event *dropped)
{
    const double start = fmin(gap->start, dropped->start);
    const double end = fmax(event_end(gap), event_end(dropped));
    *gap = event_make(EVENT_GAP, "Events lost", start, end - start);
    text_copy(gap->detail, sizeof gap->detail,
              "more came than one sample can hold; use a shorter --interval");
}

const char *generation_name(enum generation generation)
{
    static const char *const names[GENERATION_LIMIT] = {
        [GENERATION_NONE] = "",
        [GENERATION_YOUNG] = "young",
        [GENERATION_OLD] = "old",
        [GENERATION_GLOBAL] = "global",
    };
    return names[generation];
}

int event_compare_ends(const void *left, const void *right)
{
    return (event_end(left) > event_end(right)) - (event_end(left) < event_end(right));
}
