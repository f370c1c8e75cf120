#include "history/file_history.h"

#include "base/memory.h"
#include "recording/frame_reader.h"
#include "source/masking/masker.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

struct file_history {
    struct history history;
    pthread_mutex_t lock; /* a recording and its readers serve one thread at a time */
    struct recording *recording;
    bool show_secrets;
};

struct recorded_cursor {
    struct history_cursor cursor;
    struct file_history *recorded;
    struct frame_reader *reader;
    struct masker masker;
};

static struct recording *take(struct file_history *recorded)
{
    pthread_mutex_lock(&recorded->lock);
    return recorded->recording;
}

/* Passes `result` on, so that a locked call is one line. */
static bool release(struct file_history *recorded, bool result)
{
    pthread_mutex_unlock(&recorded->lock);
    return result;
}

bool file_history_refresh(struct file_history *recorded, double timeout)
{
    return release(recorded, recording_refresh(take(recorded), timeout));
}

bool file_history_is_growing(struct file_history *recorded)
{
    return release(recorded, recording_is_growing(take(recorded)));
}

bool file_history_damage(struct file_history *recorded, struct error *warning)
{
    return release(recorded, recording_damage(take(recorded), warning));
}

void file_history_scan(struct file_history *recorded)
{
    recording_scan(take(recorded));
    release(recorded, true);
}

static struct frame_range recorded_frames(struct history *history)
{
    struct file_history *recorded = (struct file_history *)history;
    const struct frame_range range = recording_frames(take(recorded));
    release(recorded, true);
    return range.count > 0 ? range : (struct frame_range){.start = NAN, .end = NAN};
}

static bool visit_summary(const struct summary *stored, void *context)
{
    const struct period_query *query = context;
    const struct metric_summary *metric =
        query->metric != NULL ? summary_metric(stored, query->metric) : NULL;
    struct period_summary summary = {.start = stored->frames.start,
                                     .end = stored->frames.end,
                                     .values = metric != NULL ? metric->values : NO_VALUES};
    for (size_t kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        const struct event_summary *events = &stored->events[kind];
        if (events->count > 0) {
            period_events_add(&summary.events[kind], &events->worst);
            summary.events[kind].count = events->count;
            summary.events[kind].total = events->total;
        }
    }
    return query->visit(&summary, query->context);
}

static void recorded_summarise(struct history *history, const struct period_query *query)
{
    struct file_history *recorded = (struct file_history *)history;
    struct period_query context = *query;
    recording_summarise(take(recorded), query->from, query->to, query->resolution, visit_summary,
                        &context);
    release(recorded, true);
}

static void recorded_close(struct history *history)
{
    struct file_history *recorded = (struct file_history *)history;
    recording_close(recorded->recording);
    pthread_mutex_destroy(&recorded->lock);
    free(recorded);
}

static struct history_cursor *recorded_cursor_new(struct history *history)
{
    struct recorded_cursor *cursor = memory_alloc(1, sizeof *cursor);
    cursor->recorded = (struct file_history *)history;
    cursor->reader = frame_reader_new(take(cursor->recorded));
    release(cursor->recorded, true);
    return &cursor->cursor;
}

static void recorded_cursor_free(struct history_cursor *base)
{
    struct recorded_cursor *cursor = (struct recorded_cursor *)base;
    take(cursor->recorded);
    frame_reader_free(cursor->reader);
    release(cursor->recorded, true);
    masker_free(&cursor->masker);
    free(cursor);
}

static struct frame_reader *take_reader(struct history_cursor *base)
{
    struct recorded_cursor *cursor = (struct recorded_cursor *)base;
    take(cursor->recorded);
    return cursor->reader;
}

/* Notes where the reader has got to, and releases it. */
static bool arrive(struct history_cursor *base, const struct frame *frame)
{
    struct recorded_cursor *cursor = (struct recorded_cursor *)base;
    base->frame = cursor->recorded->show_secrets ? frame : masker_view(&cursor->masker, frame);
    if (frame != NULL) {
        base->time = frame_reader_position(cursor->reader);
        base->number = frame_reader_frame_number(cursor->reader);
    }
    return release(cursor->recorded, frame != NULL);
}

static bool recorded_peek(struct history_cursor *base, double *time)
{
    return release(((struct recorded_cursor *)base)->recorded,
                   frame_reader_peek(take_reader(base), time));
}

static bool recorded_next(struct history_cursor *base)
{
    return arrive(base, frame_reader_next(take_reader(base)));
}

static bool recorded_seek(struct history_cursor *base, double time)
{
    return arrive(base, frame_reader_seek(take_reader(base), time));
}

static const struct history_ops recorded_ops = {
    .frames = recorded_frames,
    .summarise = recorded_summarise,
    .close = recorded_close,
    .cursor_new = recorded_cursor_new,
    .cursor_free = recorded_cursor_free,
    .peek = recorded_peek,
    .next = recorded_next,
    .seek = recorded_seek,
};

struct file_history *file_history_new(struct recording *recording, bool show_secrets)
{
    struct file_history *recorded = memory_alloc(1, sizeof *recorded);
    recorded->history.ops = &recorded_ops;
    recorded->recording = recording;
    recorded->show_secrets = show_secrets;
    pthread_mutex_init(&recorded->lock, NULL);
    return recorded;
}

struct history *file_history_base(struct file_history *recorded)
{
    return &recorded->history;
}
