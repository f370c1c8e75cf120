#include "source/published/ring.h"

#include <math.h>
#include <stdlib.h>

struct numbered_event {
    uint64_t number;
    struct event event;
};

static bool parse_event(const char *text, double clock_origin, struct numbered_event *parsed)
{
    static const enum event_kind kinds[] = {
        [PUBLISHED_PHASE] = EVENT_PHASE,
        [PUBLISHED_PAUSE] = EVENT_PAUSE,
        [PUBLISHED_CYCLE] = EVENT_CYCLE,
    };
    char *rest = NULL;
    const unsigned long checksum = strtoul(text, &rest, 10);
    if (*rest != ' ' || checksum != published_format_checksum(rest + 1)) {
        return false;
    }
    parsed->number = strtoull(rest, &rest, 10);
    const unsigned long kind = strtoul(rest, &rest, 10);
    const double cycle = (double)strtoll(rest, &rest, 10);
    const double start = (double)strtoll(rest, &rest, 10) / 1e9 - clock_origin;
    const double duration = (double)strtoll(rest, &rest, 10) / 1e9;
    if (kind > PUBLISHED_CYCLE || duration < 0 || *rest != ' ') {
        return false;
    }
    parsed->event = event_make(kinds[kind], rest + 1, round_to_microseconds(start),
                               round_to_microseconds(duration));
    parsed->event.cycle = cycle;
    return true;
}

static int compare_numbers(const void *a, const void *b)
{
    const uint64_t left = ((const struct numbered_event *)a)->number;
    const uint64_t right = ((const struct numbered_event *)b)->number;
    return (left > right) - (left < right);
}

void published_ring_read(struct ring_position *position, const struct published_layout *layout,
                         const struct scalars *counters, double clock_origin, struct frame *part)
{
    struct numbered_event fresh[PUBLISHED_EVENTS];
    size_t count = 0;
    for (size_t i = 0; i < PUBLISHED_EVENTS; i++) {
        const struct scalar *entry = counter_at(counters, layout->events[i]);
        count += entry != NULL &&
                 parse_event(text_get(&entry->text), clock_origin, &fresh[count]) &&
                 fresh[count].number > position->number;
    }
    qsort(fresh, count, sizeof *fresh, compare_numbers);
    for (size_t i = 0; i < count; i++) {
        if (position->number != 0 && fresh[i].number != position->number + 1) {
            /* One that is being written will be whole next time; more, and the ring has wrapped. */
            if (count < PUBLISHED_EVENTS / 2) {
                return;
            }
            struct event gap = event_make(EVENT_GAP, "Phases lost", position->end,
                                          fmax(fresh[i].event.start - position->end, 0));
            gap.count = (double)(fresh[i].number - position->number - 1);
            frame_add_event(part, &gap);
        }
        frame_add_event(part, &fresh[i].event);
        *position = (struct ring_position){fresh[i].number, event_end(&fresh[i].event)};
    }
}
