#include "history/file_history.h"

#include "base/memory.h"
#include "recording/reader.h"
#include "source/masking/masker.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

struct recorded {
    struct history history;
    pthread_mutex_t lock; /* a recording and its readers serve one thread at a time */
    struct recording *recording;
    bool show_secrets;
};

struct recorded_tape {
    struct tape tape;
    struct recorded *recorded;
    struct reader *reader;
    struct masker masker;
};

static struct recording *take(struct recorded *recorded)
{
    pthread_mutex_lock(&recorded->lock);
    return recorded->recording;
}

/* Passes `result` on, so that a locked call is one line. */
static bool release(struct recorded *recorded, bool result)
{
    pthread_mutex_unlock(&recorded->lock);
    return result;
}

bool recorded_refresh(struct recorded *recorded, double timeout)
{
    return release(recorded, recording_refresh(take(recorded), timeout));
}

bool recorded_is_growing(struct recorded *recorded)
{
    return release(recorded, recording_is_growing(take(recorded)));
}

bool recorded_damage(struct recorded *recorded, struct error *warning)
{
    return release(recorded, recording_damage(take(recorded), warning));
}

void recorded_scan(struct recorded *recorded)
{
    recording_scan(take(recorded));
    release(recorded, true);
}

static struct frame_range recorded_frames(struct history *history)
{
    struct recorded *recorded = (struct recorded *)history;
    const struct frame_range range = recording_frames(take(recorded));
    release(recorded, true);
    return range.count > 0 ? range : (struct frame_range){.start = NAN, .end = NAN};
}

static bool visit_summary(const struct summary *summary, void *context)
{
    const struct brief_query *query = context;
    struct brief brief = {summary->frames.start, summary->frames.end, NAN, NAN, NAN, NAN, {{0}}};
    const struct metric_summary *metric =
        query->metric != NULL ? summary_metric(summary, query->metric) : NULL;
    if (metric != NULL) {
        brief.min = metric->min;
        brief.max = metric->max;
        brief.mean = metric->mean;
        brief.last = metric->last;
    }
    for (size_t kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        const struct event_summary *events = &summary->events[kind];
        if (events->count > 0) {
            brief_events_add(&brief.events[kind], &events->worst);
            brief.events[kind].count = events->count;
            brief.events[kind].total = events->total;
        }
    }
    return query->visit(&brief, query->context);
}

static void recorded_summarise(struct history *history, const struct brief_query *query)
{
    struct recorded *recorded = (struct recorded *)history;
    struct brief_query context = *query;
    recording_summarise(take(recorded), query->from, query->to, query->resolution, visit_summary,
                        &context);
    release(recorded, true);
}

static void recorded_close(struct history *history)
{
    struct recorded *recorded = (struct recorded *)history;
    recording_close(recorded->recording);
    pthread_mutex_destroy(&recorded->lock);
    free(recorded);
}

static struct tape *recorded_tape_new(struct history *history)
{
    struct recorded_tape *tape = memory_alloc(1, sizeof *tape);
    tape->recorded = (struct recorded *)history;
    tape->reader = reader_new(take(tape->recorded));
    release(tape->recorded, true);
    return &tape->tape;
}

static void recorded_tape_free(struct tape *base)
{
    struct recorded_tape *tape = (struct recorded_tape *)base;
    take(tape->recorded);
    reader_free(tape->reader);
    release(tape->recorded, true);
    masker_free(&tape->masker);
    free(tape);
}

static struct reader *take_reader(struct tape *base)
{
    struct recorded_tape *tape = (struct recorded_tape *)base;
    take(tape->recorded);
    return tape->reader;
}

/* Notes where the reader has got to, and releases it. */
static bool arrive(struct tape *base, const struct frame *frame)
{
    struct recorded_tape *tape = (struct recorded_tape *)base;
    base->frame = tape->recorded->show_secrets ? frame : masker_view(&tape->masker, frame);
    if (frame != NULL) {
        base->time = reader_position(tape->reader);
        base->number = reader_frame_number(tape->reader);
    }
    return release(tape->recorded, frame != NULL);
}

static bool recorded_peek(struct tape *base, double *time)
{
    return release(((struct recorded_tape *)base)->recorded, reader_peek(take_reader(base), time));
}

static bool recorded_next(struct tape *base)
{
    return arrive(base, reader_next(take_reader(base)));
}

static bool recorded_seek(struct tape *base, double time)
{
    return arrive(base, reader_seek(take_reader(base), time));
}

static const struct history_ops recorded_ops = {
    .frames = recorded_frames,
    .summarise = recorded_summarise,
    .close = recorded_close,
    .tape_new = recorded_tape_new,
    .tape_free = recorded_tape_free,
    .peek = recorded_peek,
    .next = recorded_next,
    .seek = recorded_seek,
};

struct recorded *recorded_new(struct recording *recording, bool show_secrets)
{
    struct recorded *recorded = memory_alloc(1, sizeof *recorded);
    recorded->history.ops = &recorded_ops;
    recorded->recording = recording;
    recorded->show_secrets = show_secrets;
    pthread_mutex_init(&recorded->lock, NULL);
    return recorded;
}

struct history *recorded_history(struct recorded *recorded)
{
    return &recorded->history;
}
