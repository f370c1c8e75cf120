#include "source/jvm/event_log/event_decoder.h"

#include <math.h>

/* A Shenandoah cycle is over after this long with no step; sooner, if the last is one it ends with.
 */
#define LONG_SILENCE 1.0
#define SHORT_SILENCE 0.05

#define STOP_KINDS (EVENT_BIT(EVENT_PAUSE) | EVENT_BIT(EVENT_SAFEPOINT))

void story_init(struct story *story, enum story_style style, bool times_pauses)
{
    *story = (struct story){
        .style = style,
        .kinds = EVENT_BIT(EVENT_SAFEPOINT),
        .timed_from = times_pauses ? 0 : INFINITY,
        .operation.time = NAN,
        .heap.time = NAN,
        .heap_after = NAN,
        .cycle = NAN,

    };
    if (times_pauses) {
        const bool has_cycles = style == STYLE_G1 || story_timing_kind(style) != RECORD_HEAP;
        story->kinds |= EVENT_BIT(EVENT_PAUSE) | (has_cycles ? CONCURRENT_KINDS : 0);
    }
}

enum record_kind story_timing_kind(enum story_style style)
{
    if (style == STYLE_ZGC || style == STYLE_GENERATIONAL_ZGC) {
        return RECORD_PAUSE;
    }
    return style == STYLE_SHENANDOAH ? RECORD_STEP : RECORD_HEAP;
}

bool story_is_zgc(const struct story *story)
{
    return story_timing_kind(story->style) == RECORD_PAUSE;
}

bool story_has_gross_pauses(const struct story *story)
{
    return story->style == STYLE_G1 || story->style == STYLE_CMS;
}

bool story_starts_collection(const struct story *story, const struct record *record)
{
    const bool by_name = story->style == STYLE_GENERATIONAL_ZGC || story->style == STYLE_SHENANDOAH;
    return !record->done && !record->lost &&
           (by_name ? record->takes_id : record->kind == RECORD_HEAP);
}

/* Adds to a pause what the operation around it knows. */
static void place_in_operation(struct story *story, struct event *pause)
{
    const struct record *operation = &story->operation;
    story->latest_pause_end = event_end(pause);
    if (!(operation->time <= pause->start + 1e-6)) {
        return;
    }
    /* A last resort has a cause of its own, and not the one that the operation began with. */
    const bool renames = story->style == STYLE_G1 || story->style == STYLE_PARALLEL;
    if (!renames || !event_is_full(pause) || !operation->for_allocation) {
        record_give_cause(operation, pause);
    } else if (story->last_resort != NULL) {
        event_set_cause(pause, story->last_resort);
    }
    if (story->operation_told) {
        pause->to_safepoint = 0;
    } else if (operation->time >= story->timed_from) {
        pause->to_safepoint = round_to_microseconds(fmax(0, pause->start - operation->time));
    }
    story->operation_told = true;
}

static void add_step(struct story *story, const struct record *record, struct frame *part)
{
    if (record->cancels) {
        for (size_t i = 0; i < story->step_count; i++) {
            story->steps[i].cancels = true;
        }
        return;
    }
    if (!record->done) {
        story->step_count -= story->step_count == STORY_MOST_NESTED;
        story->steps[story->step_count++] = *record;
        return;
    }
    size_t open = story->step_count;
    while (open > 0 && !record_ends(record, &story->steps[open - 1])) {
        open--;
    }
    if (open == 0) {
        const enum event_kind kind = record->role == ROLE_PAUSE ? EVENT_PAUSE : EVENT_PHASE;
        const struct event lost = event_make(kind, "", record->time, NAN);
        story_give(story, &lost, part);
        story->operation_told |= kind == EVENT_PAUSE;
        return;
    }
    story->step_count = open - 1;
    struct event event = record_event(record, story->steps[open - 1].time, record->time);
    if (event.type.phase != PHASE_UNCOMMIT) {
        event.cycle = story->cycle;
    }
    if (event.kind == EVENT_PAUSE) {
        place_in_operation(story, &event);
    }
    if (event.type.phase == PHASE_DEGENERATED) {
        event_set_cause(&event, "Allocation Failure");
        /* It gives up only for a full collection, which has no record of its own. */
        if (story->steps[open - 1].cancels) {
            event_add_detail(&event, DETAIL_UPGRADED);
        }
    }
    story_pass_step(story, &event, part);
    story_give(story, &event, part);
}

static void add_zgc_pause(struct story *story, const struct record *record, struct frame *part)
{
    const struct record *operation = &story->operation;
    struct event pause = operation->time <= record->start && operation->role == ROLE_PAUSE
                             ? record_event(operation, record->start, record->time)
                             : record_pause("Cycle Pause", record->start, record->time);
    place_in_operation(story, &pause);
    story_pass_zgc_pause(story, &pause, record->phase, part);
    story_give(story, &pause, part);
}

/* Parallel counts a full collection before its first record; CMS counts concurrent ones too. */
static double full_collections_before(const struct story *story, const struct record *after)
{
    if (story_has_gross_pauses(story)) {
        return story->heap.full_collections;
    }
    if (after->full_collections == 0 || after->full_collections > story->heap.full_collections) {
        return story->heap.full_collections;
    }
    return story->full_collections;
}

/* G1 tells only of its latest, so one that was soon followed by another stays unknown. */
static void name_g1_young(struct story *story, const struct record *after, struct event *pause)
{
    const struct record *record = &story->young;
    if (!(record->time <= story->heap.time && after->time <= record->end)) {
        event_set_name(pause, "Young or Mixed");
        story->heap.begins_marking &= !story->is_told_of_marking;
        return;
    }
    event_set_cause(pause, record->young.cause);
    if (record->young.detail != NULL) {
        event_add_detail(pause, record->young.detail);
    }
    if (record->young.failed) {
        event_add_detail(pause, DETAIL_EVACUATION_FAILED);
    }
    if (record->young.is_timed) {
        pause->start = round_to_microseconds(record->time);
        pause->duration = round_to_microseconds(record->end - record->time);
    }
    story->heap.begins_marking = record->begins_marking;
}

static void add_collection(struct story *story, const struct record *after, struct frame *part)
{
    const double fulls = after->full_collections - full_collections_before(story, after);
    if (isnan(story->heap.time) || isnan(fulls)) {
        story_lose(story, EVENT_BIT(EVENT_PAUSE), story->latest_pause_end, after->time, part);
        story->operation_told = true;
        return;
    }
    struct event pause = record_pause(fulls > 0 ? "Full" : "Young", story->heap.time, after->time);
    pause.generation = fulls > 0 ? GENERATION_GLOBAL : GENERATION_YOUNG;
    pause.cycle = story->cycle;
    pause.heap_before = story->heap.heap_used;
    pause.heap_after = after->heap_used;
    if (story->style == STYLE_G1 && fulls <= 0) {
        name_g1_young(story, after, &pause);
    }
    place_in_operation(story, &pause);
    story_give(story, &pause, part);
    if (fulls > 0) {
        story->cycles = (struct cycles){0};
    } else if (story->heap.begins_marking) {
        story_begin_marking(story, story->cycle + 1);
    }
}

static void add_heap(struct story *story, const struct record *record, struct frame *part)
{
    if (story->style == STYLE_SHENANDOAH) {
        return;
    }
    if (story_is_zgc(story)) {
        story_pass_zgc_heap(story, record, part);
    } else if (record->done) {
        add_collection(story, record, part);
    } else if (!isnan(story->heap.time)) {
        story_lose(story, EVENT_BIT(EVENT_PAUSE), story->heap.time, record->time, part);
    }
    story->heap = *record;
    if (record->done) {
        story->heap.time = NAN;
        story->full_collections = record->full_collections;
        story->heap_after = record->heap_used;
    }
}

static bool is_gross_pause(const struct story *story, const struct record *operation)
{
    return operation->role == ROLE_PAUSE && story_has_gross_pauses(story);
}

/* What is lost with one of an operation's two records. */
static uint32_t kinds_of(const struct story *story, const struct record *operation)
{
    return is_gross_pause(story, operation) ? EVENT_BIT(EVENT_PAUSE) | CONCURRENT_KINDS
                                            : EVENT_BIT(EVENT_SAFEPOINT);
}

/* No other record has told of a pause inside it. */
static void finish_operation(struct story *story, double end, struct frame *part)
{
    const struct record *operation = &story->operation;
    if (is_gross_pause(story, operation)) {
        struct event pause = record_event(operation, operation->time, end);
        story->latest_pause_end = event_end(&pause);
        if (story->style == STYLE_G1) {
            story_pass_g1_pause(story, &pause, part);
        }
        story_give(story, &pause, part);
    } else if (operation->role != ROLE_OTHER && operation->time < story->timed_from) {
        story_lose(story, STOP_KINDS, operation->time, end, part);
    } else {
        /* One that asked for a collection and found it needless is a plain safepoint too. */
        const struct event safepoint = record_safepoint(operation, end);
        story_give(story, &safepoint, part);
    }
}

static void add_operation(struct story *story, const struct record *record, struct frame *part)
{
    if (!record->done) {
        story->operation = *record;
        story->operation_told = false;
        return;
    }
    if (isnan(story->operation.time) || !record_ends(record, &story->operation)) {
        story_lose(story, kinds_of(story, record), story->latest_pause_end, record->time, part);
    } else {
        story->operations_done++;
        if (!story->operation_told) {
            finish_operation(story, record->time, part);
        } else if (record->role == ROLE_OTHER && story->latest_pause_end > story->operation.time) {
            /* A heap dump, say, goes on after its collection. */
            story->operation.time = story->latest_pause_end;
            struct event rest = record_safepoint(&story->operation, record->time);
            rest.to_safepoint = 0;
            story_give(story, &rest, part);
        }
    }
    story->operation.time = NAN;
}

static void lose_operations(struct story *story, const struct record *loss, struct frame *part)
{
    uint32_t kinds = EVENT_BIT(EVENT_SAFEPOINT) & ~loss->spared;
    if (story_has_gross_pauses(story) && (loss->spared & EVENT_BIT(EVENT_PAUSE)) == 0) {
        kinds |= EVENT_BIT(EVENT_PAUSE) | CONCURRENT_KINDS;
    }
    if (!isnan(story->operation.time) && !story->operation_told) {
        kinds |= kinds_of(story, &story->operation);
    }
    story_lose(story, kinds, loss->time, loss->end, part);
    story->operation.time = NAN;
    if ((kinds & CONCURRENT_KINDS) != 0) {
        story->cycles = (struct cycles){0};
    }
    if (story->style == STYLE_GENERATIONAL_ZGC) {
        story->cycle = NAN;
    }
}

static void lose_records(struct story *story, const struct record *loss, struct frame *part)
{
    const bool times_pauses = loss->kind == story_timing_kind(story->style);
    story_lose(story, (times_pauses ? STOP_KINDS : 0) | CONCURRENT_KINDS, loss->time, loss->end,
               part);
    if (times_pauses) {
        story->timed_from = loss->end;
    }
    if (loss->kind == RECORD_HEAP) {
        story->heap.time = story->full_collections = NAN;
    }
    story->step_count = 0;
    story->cycles = (struct cycles){0};
    story->cycle_is_partial = true;
    story->cycle = NAN;
}

void story_add(struct story *story, const struct record *record, struct frame *part)
{
    if (story_starts_collection(story, record)) {
        story->cycle = record->cycle;
    }
    if (record->lost) {
        (record->kind == RECORD_OPERATION ? lose_operations : lose_records)(story, record, part);
    } else if (record->kind == RECORD_OPERATION) {
        add_operation(story, record, part);
    } else if (record->kind == RECORD_STEP) {
        add_step(story, record, part);
    } else if (record->kind == RECORD_PAUSE) {
        add_zgc_pause(story, record, part);
    } else if (record->kind == RECORD_YOUNG) {
        story->young = *record;
    } else {
        add_heap(story, record, part);
    }
}

void story_rest(struct story *story, double uptime, struct frame *part)
{
    const double silence = uptime - event_end(&story->cycles.of[GENERATION_NONE].event);
    if (story->style == STYLE_SHENANDOAH && story->step_count == 0 &&
        isnan(story->operation.time) &&
        silence > (story->cycles.may_be_over ? SHORT_SILENCE : LONG_SILENCE)) {
        story_finish_cycle(story, part);
    }
    story_cover(story, story->kinds, uptime, part);
}
