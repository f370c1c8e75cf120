#include "source/jvm/event_log/around_pauses.h"

#include "base/units.h"

#include <math.h>

/* A look just after a pause finds the threads held whatever follows. */
#define LEAST_SEEN 0.005

void around_pauses_note(struct around_pauses *around, const struct event_decoder *decoder,
                        bool are_held, double uptime)
{
    if (around->operation != decoder->operation.time) {
        around->operation = decoder->operation.time;
        around->held_at = around->running_at = NAN;
    }
    if (are_held && isnan(around->running_at)) {
        around->held_at = uptime;
    } else if (!isnan(around->held_at)) {
        around->running_at = fmin(around->running_at, uptime);
    }
}

static void split_off_before(size_t index, double sync_time, struct frame *part)
{
    struct event *pause = &part->events[index];
    const double excess = pause->to_safepoint - sync_time;
    if (excess >= LEAST_AROUND_PAUSE) {
        struct event before = record_around_pause(pause->start - excess, pause->start);
        before.to_safepoint = round_to_microseconds(sync_time);
        pause->to_safepoint = 0;
        frame_add_event(part, &before);
    }
}

/* `done` is NaN when that record was written over, and the last look is all there is. */
static void add_after(const struct around_pauses *around, double done, struct frame *part)
{
    const double end = isnan(done) ? around->held_at : fmin(done, around->running_at);
    if (around->pause_end > around->operation && around->held_at <= end &&
        around->held_at - around->pause_end >= LEAST_SEEN &&
        end - around->pause_end >= LEAST_AROUND_PAUSE) {
        struct event after = record_around_pause(around->pause_end, end);
        after.exact = !isnan(done);
        frame_add_event(part, &after);
    }
}

static void note_pauses_until(struct around_pauses *around, double time, const struct frame *part)
{
    for (size_t i = 0; i < part->event_count; i++) {
        if (part->events[i].kind == EVENT_PAUSE && part->events[i].start < time) {
            around->pause_end = event_end(&part->events[i]);
        }
    }
}

void around_pauses_add(struct around_pauses *around, const struct event_decoder *decoder,
                       double sync_time, struct frame *part)
{
    for (size_t i = 0, count = part->event_count; i < count; i++) {
        if (part->events[i].kind == EVENT_PAUSE) {
            split_off_before(i, sync_time, part);
        }
    }
    if (around->operation != decoder->operation.time) {
        const bool is_done = decoder->first_done.start == around->operation;
        const double done = is_done ? decoder->first_done.end : (double)NAN;
        note_pauses_until(around, fmax(done, around->held_at), part);
        add_after(around, done, part);
        around->held_at = NAN;
    }
    note_pauses_until(around, INFINITY, part);
}
