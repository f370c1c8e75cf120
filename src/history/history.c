#include "history/history.h"

#include "recording/codec.h"

double history_axis_time(const struct frame *frame, double previous)
{
    const bool by_event = isnan(frame->uptime) && frame->event_count > 0;
    return position_after(previous, by_event ? event_end(&frame->events[0]) : frame->uptime);
}

struct frame_range history_frames(struct history *history)
{
    return history->ops->frames(history);
}

void history_summarise(struct history *history, const struct period_query *query)
{
    history->ops->summarise(history, query);
}

void history_close(struct history *history)
{
    if (history != NULL) {
        history->ops->close(history);
    }
}

struct history_cursor *history_cursor_new(struct history *history)
{
    struct history_cursor *cursor = history->ops->cursor_new(history);
    *cursor = (struct history_cursor){.ops = history->ops, .time = NAN};
    return cursor;
}

void history_cursor_free(struct history_cursor *cursor)
{
    if (cursor != NULL) {
        cursor->ops->cursor_free(cursor);
    }
}

bool history_cursor_peek(struct history_cursor *cursor, double *time)
{
    return cursor->ops->peek(cursor, time);
}

bool history_cursor_advance(struct history_cursor *cursor, double limit)
{
    double time = 0;
    return history_cursor_peek(cursor, &time) && time <= limit && cursor->ops->next(cursor);
}

bool history_cursor_seek(struct history_cursor *cursor, double time)
{
    return cursor->ops->seek(cursor, time);
}

void period_events_add(struct period_events *events, const struct event *event)
{
    const double duration = event->duration > 0 ? event->duration : 0;
    period_events_merge(
        events, &(struct period_events){summary_weight(event), duration, duration, event->start});
}

void period_events_merge(struct period_events *events, const struct period_events *other)
{
    if (other->count > 0 && (events->count == 0 || other->longest > events->longest)) {
        events->longest = other->longest;
        events->longest_start = other->longest_start;
    }
    events->count += other->count;
    events->total += other->total;
}

double just_after(double time)
{
    return nextafter(time, INFINITY);
}

double just_before(double time)
{
    return nextafter(time, -INFINITY);
}
