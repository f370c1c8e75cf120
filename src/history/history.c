#include "history/history.h"

#include "recording/codec.h"

#include <math.h>

double frame_axis_time(const struct frame *frame, double previous)
{
    const bool by_event = isnan(frame->uptime) && frame->event_count > 0;
    return position_after(previous, by_event ? event_end(&frame->events[0]) : frame->uptime);
}

struct frame_range history_frames(struct history *history)
{
    return history->ops->frames(history);
}

void history_summarise(struct history *history, const struct brief_query *query)
{
    history->ops->summarise(history, query);
}

void history_close(struct history *history)
{
    if (history != NULL) {
        history->ops->close(history);
    }
}

struct tape *tape_new(struct history *history)
{
    struct tape *tape = history->ops->tape_new(history);
    *tape = (struct tape){.ops = history->ops, .time = NAN};
    return tape;
}

void tape_free(struct tape *tape)
{
    if (tape != NULL) {
        tape->ops->tape_free(tape);
    }
}

bool tape_peek(struct tape *tape, double *time)
{
    return tape->ops->peek(tape, time);
}

bool tape_advance(struct tape *tape, double limit)
{
    double time = 0;
    return tape_peek(tape, &time) && time <= limit && tape->ops->next(tape);
}

bool tape_seek(struct tape *tape, double time)
{
    return tape->ops->seek(tape, time);
}

void brief_events_add(struct brief_events *events, const struct event *event)
{
    const double duration = event->duration > 0 ? event->duration : 0;
    brief_events_merge(
        events, &(struct brief_events){summary_weight(event), duration, duration, event->start});
}

void brief_events_merge(struct brief_events *events, const struct brief_events *other)
{
    if (other->count > 0 && (events->count == 0 || other->longest > events->longest)) {
        events->longest = other->longest;
        events->longest_start = other->longest_start;
    }
    events->count += other->count;
    events->total += other->total;
}
