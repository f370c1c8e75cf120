/* What the rings vouch for. Each kind of event has its own intervals. */
#include "source/jvm/event_log/event_decoder.h"

#include <math.h>

/* An event's end is the sum of two rounded times. */
#define ROUNDING 2e-6

/* The earliest that an event which is yet to be given may have ended; NaN when none is under way.
 */
static double earliest_end(const struct story *story, enum event_kind kind)
{
    const bool has_rest = kind == EVENT_SAFEPOINT && story->operation.role == ROLE_OTHER;
    double start = story->operation_told && !has_rest ? (double)NAN : story->operation.time;
    if (!story_is_zgc(story)) {
        start = fmin(start, story->heap.time);
    }
    for (size_t i = 0; i < story->step_count; i++) {
        const bool is_pause = story->steps[i].role == ROLE_PAUSE;
        if (kind == EVENT_CYCLE || kind == (is_pause ? EVENT_PAUSE : EVENT_PHASE)) {
            start = fmin(start, story->steps[i].time);
        }
    }
    const struct cycle *cycle = &story->cycles.of[GENERATION_NONE];
    if (kind == EVENT_CYCLE && story->style == STYLE_SHENANDOAH && cycle->open) {
        start = fmin(start, event_end(&cycle->event));
    }
    return start - ROUNDING;
}

void story_cover(const struct story *story, uint32_t kinds, double uptime, struct frame *part)
{
    for (enum event_kind kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        if ((kinds & story->kinds & EVENT_BIT(kind)) == 0) {
            continue;
        }
        const double until = fmin(uptime, earliest_end(story, kind));
        if (until >= story->covered_from[kind]) {
            coverages_extend(&part->coverages, EVENT_BIT(kind), story->covered_from[kind], until);
        }
    }
}

void story_lose(struct story *story, uint32_t kinds, double from, double to, struct frame *part)
{
    story_cover(story, kinds, from > 0 ? from + ROUNDING : -1, part);
    for (enum event_kind kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        if ((kinds & EVENT_BIT(kind)) != 0) {
            story->covered_from[kind] = fmax(story->covered_from[kind], to + ROUNDING);
        }
    }
}

void story_give(struct story *story, const struct event *event, struct frame *part)
{
    if (isnan(event->duration)) {
        story_lose(story, EVENT_BIT(event->kind), event->start - 2 * ROUNDING, event->start, part);
    } else if ((story->kinds & EVENT_BIT(event->kind)) != 0 &&
               event_end(event) > story->covered_from[event->kind]) {
        frame_add_event(part, event);
    }
}
