#include "source/rings/story.h"

#include "source/gclog/title.h"

#include <math.h>

/* A Shenandoah cycle is over after this long with no step; sooner, if the last is one it ends with.
 */
#define LONG_SILENCE 1.0
#define SHORT_SILENCE 0.05

void story_init(struct story *story, enum story_style style, bool has_heap_ring)
{
    *story = (struct story){
        .style = style,
        .heap_known_from = has_heap_ring ? 0 : INFINITY,
        .operation.time = NAN,
        .heap.time = NAN,
        .full_collections = NAN,
        .heap_after = NAN,
        .cycle = NAN,
        .latest_pause_end = NAN,
    };
}

bool story_is_zgc(const struct story *story)
{
    return story->style == STYLE_ZGC || story->style == STYLE_GENERATIONAL_ZGC;
}

bool story_starts_collection(const struct story *story, const struct record *record)
{
    const char *title = record->title;
    if (record->done || record->lost) {
        return false;
    }
    if (story->style == STYLE_GENERATIONAL_ZGC) {
        return text_starts_with(title, "ZMarkStartYoung");
    }
    if (story->style != STYLE_SHENANDOAH) {
        return record->kind == RECORD_HEAP;
    }
    return text_equals(title, "Concurrent reset") ||
           text_starts_with(title, "Concurrent reset (") ||
           text_starts_with(title, "Pause Degenerated") || text_starts_with(title, "Pause Full");
}

static struct event event_between(enum event_kind kind, const char *name,
                                  const struct record *start, const struct record *end)
{
    return event_make(kind, name, round_to_microseconds(start->time),
                      round_to_microseconds(fmax(0, end->time - start->time)));
}

/* JDK 21 and later add it in brackets. */
static void take_cause(const struct record *operation, struct event *event)
{
    const char *open = strchr(operation->title, '(');
    if (open != NULL && text_ends_with(open, ")") && event->cause[0] == '\0') {
        text_copy_bytes(event->cause, sizeof event->cause, open + 1, strlen(open) - 2);
    }
}

/* Adds to a pause what the operation around it knows. */
static void place_in_operation(struct story *story, struct event *pause)
{
    const struct record *operation = &story->operation;
    story->latest_pause_end = event_end(pause);
    if (operation->time <= pause->start + 1e-6) {
        take_cause(operation, pause);
        pause->to_safepoint = story->operation_told
                                  ? 0
                                  : round_to_microseconds(fmax(0, pause->start - operation->time));
        story->operation_told = true;
    }
}

static void finish_cycle(struct story *story, struct frame *part)
{
    const struct event *cycle = cycle_builder_finish(&story->builder);
    if (cycle != NULL) {
        frame_add_event(part, cycle);
    }
}

static void add_step(struct story *story, const struct record *record, struct frame *part)
{
    if (!record->done) {
        story->step_count -= story->step_count == STORY_MOST_NESTED;
        story->steps[story->step_count++] = *record;
        return;
    }
    size_t open = story->step_count;
    while (open > 0 && !text_equals(story->steps[open - 1].title, record->title)) {
        open--;
    }
    if (open == 0) {
        return;
    }
    story->step_count = open - 1;
    struct event event = event_between(EVENT_PHASE, "", &story->steps[open - 1], record);
    title_parse(piece_of(record->title), &event);
    if (!text_equals(event.name, "Concurrent uncommit")) {
        event.cycle = story->cycle;
    }
    if (event.kind == EVENT_PAUSE) {
        place_in_operation(story, &event);
    }
    if (text_equals(event.name, "Degenerated GC")) {
        text_copy(event.cause, sizeof event.cause, "Allocation Failure");
    }
    if (cycle_builder_is_past(&story->builder, &event)) {
        finish_cycle(story, part);
    }
    cycle_builder_add(&story->builder, &event);
    frame_add_event(part, &event);
}

static bool asks_for_full(const char *operation)
{
    return strstr(operation, "Full") != NULL || strstr(operation, "SystemGC") != NULL;
}

/* Parallel counts a full collection before its first record; CMS counts concurrent ones too. */
static bool was_full(const struct story *story, const struct record *after)
{
    const bool by_previous = story->style == STYLE_STOPPING && !isnan(story->full_collections);
    return after->full_collections >
           (by_previous ? story->full_collections : story->heap.full_collections);
}

static void add_heap(struct story *story, const struct record *record, struct frame *part)
{
    if (story_is_zgc(story)) {
        concurrent_add_zgc_heap(story, record, part);
    } else if (record->done && !isnan(story->heap.time) && story->style != STYLE_SHENANDOAH) {
        const bool full = was_full(story, record) ||
                          (isnan(story->full_collections) && story->style == STYLE_STOPPING &&
                           !isnan(story->operation.time) && asks_for_full(story->operation.title));
        struct event pause =
            event_between(EVENT_PAUSE, full ? "Full" : "Young", &story->heap, record);
        pause.generation = full ? GENERATION_GLOBAL : GENERATION_YOUNG;
        pause.cycle = story->cycle;
        pause.heap_before = story->heap.heap_used;
        pause.heap_after = record->heap_used;
        place_in_operation(story, &pause);
        frame_add_event(part, &pause);
        if (story->heap.begins_marking) {
            story_begin_marking(story, story->cycle + 1);
        }
    }
    story->heap = *record;
    if (record->done) {
        story->heap.time = NAN;
        story->full_collections = record->full_collections;
        story->heap_after = record->heap_used;
    }
}

static void finish_operation(struct story *story, const struct record *done, struct frame *part)
{
    const struct operation *known = operation_find(piece_of(done->title));
    struct event event = event_between(EVENT_SAFEPOINT, "", &story->operation, done);
    take_cause(done, &event);
    const bool varies = known != NULL && known->pause[0] == '\0';
    if (known == NULL || (varies && event.start >= story->heap_known_from)) {
        /* One that asked for a collection and found it needless is a plain safepoint too. */
        text_copy_bytes(event.name, sizeof event.name, done->title, strcspn(done->title, " "));
        frame_add_event(part, &event);
        return;
    }
    event.kind = EVENT_PAUSE;
    event.generation = known->generation;
    const char *guess = asks_for_full(done->title) ? "Full" : "Collection";
    text_copy(event.name, sizeof event.name, varies ? guess : known->pause);
    if (story_is_zgc(story)) {
        concurrent_add_zgc_pause(story, &event, part);
    } else if (story->style == STYLE_G1 && !varies) {
        concurrent_add_g1_pause(story, &event, part);
    }
    frame_add_event(part, &event);
}

static void add_operation(struct story *story, const struct record *record, struct frame *part)
{
    if (!record->done) {
        story->operation = *record;
        story->operation_told = false;
        story->operations_begun++;
        return;
    }
    if (!isnan(story->operation.time) && text_equals(story->operation.title, record->title)) {
        story->operations_done++;
        if (!story->operation_told) {
            finish_operation(story, record, part);
        }
    }
    story->operation.time = NAN;
}

static void forget(struct story *story, enum record_kind kind, struct frame *part)
{
    if (kind == RECORD_OPERATION) {
        story->operation.time = NAN;
        /* The first pause may be among what is gone. */
        struct concurrent_work *work = &story->work[GENERATION_NONE];
        work->stage = work->stage == STAGE_STARTING ? STAGE_UNKNOWN : work->stage;
    } else if (kind == RECORD_STEP) {
        finish_cycle(story, part);
        story->step_count = 0;
    } else {
        story->heap.time = story->full_collections = NAN;
        memset(story->work, 0, sizeof story->work);
    }
    if (kind != RECORD_OPERATION || story->style == STYLE_GENERATIONAL_ZGC) {
        story->cycle = NAN;
    }
}

void story_add(struct story *story, const struct record *record, struct frame *part)
{
    if (story_starts_collection(story, record)) {
        story->cycle = record->cycle;
    }
    if (record->lost) {
        forget(story, record->kind, part);
    } else if (record->kind == RECORD_OPERATION) {
        add_operation(story, record, part);
    } else if (record->kind == RECORD_STEP) {
        add_step(story, record, part);
    } else {
        add_heap(story, record, part);
    }
}

void story_rest(struct story *story, double uptime, struct frame *part)
{
    const struct event *cycle = &story->builder.cycle;
    const bool silent =
        uptime - event_end(cycle) > (story->builder.may_be_over ? SHORT_SILENCE : LONG_SILENCE);
    if (story->step_count == 0 && isnan(story->operation.time) && silent) {
        finish_cycle(story, part);
    }
}

void story_note_cause(struct story *story, const char *cause, struct frame *part)
{
    struct event *cycle = NULL;
    if (story->style == STYLE_ZGC && story->work[GENERATION_NONE].has_cycle) {
        cycle = &story->work[GENERATION_NONE].cycle;
    } else if (story->builder.open) {
        cycle = &story->builder.cycle;
    } else if (story->style == STYLE_ZGC || story->style == STYLE_SHENANDOAH) {
        struct event *last = part->event_count > 0 ? &part->events[part->event_count - 1] : NULL;
        cycle = last != NULL && last->kind == EVENT_CYCLE ? last : NULL;
    }
    if (cycle != NULL && cycle->cause[0] == '\0' && cause != NULL) {
        text_copy(cycle->cause, sizeof cycle->cause, cause);
    }
}
