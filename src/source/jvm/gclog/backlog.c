#include "source/jvm/gclog/backlog.h"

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
    sum.count = 0;
    return sum;
}

bool backlog_add(struct backlog *backlog, const struct event *event)
{
    if (event->kind != EVENT_PAUSE && event->kind != EVENT_STALL && event->kind != EVENT_PACING) {
        return false;
    }
    const struct event empty = sum_for(event);
    char key[sizeof empty];
    snprintf(key, sizeof key, "%s/%s/%s", empty.name, empty.detail, empty.thread);
    uint32_t id = 0;
    if (!string_pool_find(&backlog->keys, key, &id)) {
        id = string_pool_intern(&backlog->keys, key);
        ARRAY_GROW(backlog->events, backlog->capacity, id + 1);
        backlog->events[id] = empty;
    }
    struct event *sum = &backlog->events[id];
    const double end = fmax(event_end(sum), event_end(event));
    sum->start = fmin(sum->start, event->start);
    sum->span = end - sum->start;
    sum->duration = round_to_microseconds(sum->duration + event->duration);
    sum->count++;
    if (event->kind == EVENT_PAUSE) {
        backlog->longest_pause = fmax(backlog->longest_pause, event->duration);
    }
    return true;
}

void backlog_give(struct backlog *backlog, struct frame *frame)
{
    if (backlog->keys.count > 0) {
        qsort(backlog->events, backlog->keys.count, sizeof *backlog->events, event_compare_ends);
        for (size_t i = 0; i < backlog->keys.count; i++) {
            frame_add_event(frame, &backlog->events[i]);
        }
        string_pool_free(&backlog->keys);
    }
}

void backlog_free(struct backlog *backlog)
{
    string_pool_free(&backlog->keys);
    free(backlog->events);
}
