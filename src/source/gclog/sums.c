#include "source/gclog/sums.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* An empty sum that counts in the same totals as the event. */
static struct event sum_for(const struct event *event)
{
    const enum phase_class phase = event->type.phase;
    const bool is_pause = event->kind == EVENT_PAUSE;
    const char *name = !is_pause                                      ? event->name
                       : phase == PHASE_YOUNG || phase == PHASE_MIXED ? "Young"
                       : phase == PHASE_FULL                          ? "Full"
                       : phase == PHASE_DEGENERATED                   ? "Degenerated GC"
                                                                      : "Pauses";
    struct event sum = event_make(is_pause ? EVENT_PAUSE_SUM : event->kind, name, event->start, 0);
    text_copy(sum.thread, sizeof sum.thread, event->thread);
    if (event->type.flags & (EVENT_UPGRADED | EVENT_AFTER_YOUNG)) {
        event_add_detail(&sum, phase == PHASE_FULL ? DETAIL_AFTER_YOUNG : DETAIL_UPGRADED);
    }
    sum.exact = event->exact;
    sum.span = 0;
    sum.count = event->kind == EVENT_PACING ? NAN : 0; /* a report does not count the waits */
    return sum;
}

bool sums_add(struct sums *sums, const struct event *event)
{
    if (event->kind != EVENT_PAUSE && event->kind != EVENT_STALL && event->kind != EVENT_PACING) {
        return false;
    }
    const struct event empty = sum_for(event);
    char key[sizeof empty];
    snprintf(key, sizeof key, "%s/%s/%s", empty.name, empty.detail, empty.thread);
    uint32_t id = 0;
    if (!string_pool_find(&sums->keys, key, &id)) {
        id = string_pool_intern(&sums->keys, key);
        sums->events = memory_grow(sums->events, &sums->capacity, id + 1, sizeof *sums->events);
        sums->events[id] = empty;
    }
    struct event *sum = &sums->events[id];
    const double end = fmax(event_end(sum), event_end(event));
    sum->start = fmin(sum->start, event->start);
    sum->span = end - sum->start;
    sum->duration = round_to_microseconds(sum->duration + event->duration);
    sum->count++;
    if (event->kind == EVENT_PAUSE) {
        sums->longest_pause = fmax(sums->longest_pause, event->duration);
    }
    return true;
}

static int compare_ends(const void *left, const void *right)
{
    return (event_end(left) > event_end(right)) - (event_end(left) < event_end(right));
}

void sums_give(struct sums *sums, struct frame *frame)
{
    if (sums->keys.count > 0) {
        qsort(sums->events, sums->keys.count, sizeof *sums->events, compare_ends);
        for (size_t i = 0; i < sums->keys.count; i++) {
            frame_add_event(frame, &sums->events[i]);
        }
        string_pool_free(&sums->keys);
    }
}

void sums_free(struct sums *sums)
{
    string_pool_free(&sums->keys);
    free(sums->events);
}
