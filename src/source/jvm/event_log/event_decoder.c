#include "source/jvm/event_log/event_decoder.h"

#include <math.h>

/* A Shenandoah cycle is over after this long with no step; sooner after one of its last steps. */
#define LONG_SILENCE 1.0
#define SHORT_SILENCE 0.05

#define STOP_KINDS (EVENT_BIT(EVENT_PAUSE) | EVENT_BIT(EVENT_SAFEPOINT))

void decoder_init(struct event_decoder *decoder, enum decoder_style style, bool times_pauses)
{
    *decoder = (struct event_decoder){
        .style = style,
        .kinds = EVENT_BIT(EVENT_SAFEPOINT),
        .timed_from = times_pauses ? 0 : INFINITY,
        .operation.time = NAN,
        .heap.time = NAN,
        .heap_after = NAN,
        .cycle = NAN,

    };
    if (times_pauses) {
        const bool has_cycles = style == STYLE_G1 || decoder_timing_kind(style) != RECORD_HEAP;
        decoder->kinds |= EVENT_BIT(EVENT_PAUSE) | (has_cycles ? CONCURRENT_KINDS : 0);
    }
}

bool decoder_has_gross_pauses(const struct event_decoder *decoder)
{
    return decoder->style == STYLE_G1 || decoder->style == STYLE_CMS;
}

bool decoder_starts_collection(const struct event_decoder *decoder, const struct record *record)
{
    const bool by_name =
        decoder->style == STYLE_GENERATIONAL_ZGC || decoder->style == STYLE_SHENANDOAH;
    return !record->done && !record->lost &&
           (by_name ? record->takes_id : record->kind == RECORD_HEAP);
}

/* Adds to a pause what the operation around it knows. */
static void place_in_operation(struct event_decoder *decoder, struct event *pause,
                               struct frame *part)
{
    const struct record *operation = &decoder->operation;
    const double earlier_end = decoder->latest_pause_end;
    decoder->latest_pause_end = event_end(pause);
    if (!(operation->time <= pause->start + 1e-6)) {
        return;
    }
    /* A last resort has a cause of its own, and not the one that the operation began with. */
    const bool renames = decoder->style == STYLE_G1 || decoder->style == STYLE_PARALLEL;
    if (!renames || !event_is_full(pause) || !operation->for_allocation) {
        record_give_cause(operation, pause);
    } else if (decoder->last_resort != NULL) {
        event_set_cause(pause, decoder->last_resort);
    }
    if (decoder->operation_told) {
        pause->to_safepoint = 0;
        if (earlier_end > operation->time && pause->start - earlier_end >= LEAST_AROUND_PAUSE) {
            struct event between = record_around_pause(earlier_end, pause->start);
            between.to_safepoint = 0;
            decoder_give(decoder, &between, part);
        }
    } else if (operation->time >= decoder->timed_from) {
        pause->to_safepoint = round_to_microseconds(fmax(0, pause->start - operation->time));
    }
    decoder->operation_told = true;
}

static void add_step(struct event_decoder *decoder, const struct record *record, struct frame *part)
{
    if (record->cancels) {
        for (size_t i = 0; i < decoder->step_count; i++) {
            decoder->steps[i].cancels = true;
        }
        return;
    }
    if (!record->done) {
        decoder->step_count -= decoder->step_count == DECODER_MOST_NESTED;
        decoder->steps[decoder->step_count++] = *record;
        return;
    }
    size_t open = decoder->step_count;
    while (open > 0 && !record_ends(record, &decoder->steps[open - 1])) {
        open--;
    }
    if (open == 0) {
        const enum event_kind kind = record->role == ROLE_PAUSE ? EVENT_PAUSE : EVENT_PHASE;
        const struct event lost = event_make(kind, "", record->time, NAN);
        decoder_give(decoder, &lost, part);
        decoder->operation_told |= kind == EVENT_PAUSE;
        return;
    }
    decoder->step_count = open - 1;
    struct event event = record_event(record, decoder->steps[open - 1].time, record->time);
    if (event.type.phase != PHASE_UNCOMMIT) {
        event.cycle = decoder->cycle;
    }
    if (event.kind == EVENT_PAUSE) {
        place_in_operation(decoder, &event, part);
    }
    if (event.type.phase == PHASE_DEGENERATED) {
        event_set_cause(&event, "Allocation Failure");
        /* It gives up only for a full collection, which has no record of its own. */
        if (decoder->steps[open - 1].cancels) {
            event_add_detail(&event, DETAIL_UPGRADED);
        }
    }
    decoder_pass_step(decoder, &event, part);
    decoder_give(decoder, &event, part);
}

static void add_zgc_pause(struct event_decoder *decoder, const struct record *record,
                          struct frame *part)
{
    const struct record *operation = &decoder->operation;
    struct event pause = operation->time <= record->start && operation->role == ROLE_PAUSE
                             ? record_event(operation, record->start, record->time)
                             : record_pause("Cycle Pause", record->start, record->time);
    place_in_operation(decoder, &pause, part);
    decoder_pass_zgc_pause(decoder, &pause, record->phase, part);
    decoder_give(decoder, &pause, part);
}

/* Parallel counts a full collection before its first record; CMS counts concurrent ones too. */
static double full_collections_before(const struct event_decoder *decoder,
                                      const struct record *after)
{
    if (decoder_has_gross_pauses(decoder)) {
        return decoder->heap.full_collections;
    }
    if (after->full_collections == 0 || after->full_collections > decoder->heap.full_collections) {
        return decoder->heap.full_collections;
    }
    return decoder->full_collections;
}

/* G1 tells only of its latest, so one that was soon followed by another stays unknown. */
static void name_g1_young(struct event_decoder *decoder, const struct record *after,
                          struct event *pause)
{
    const struct record *record = &decoder->young;
    if (!(record->time <= decoder->heap.time && after->time <= record->end)) {
        event_set_name(pause, "Young or Mixed");
        decoder->heap.begins_marking &= !decoder->is_told_of_marking;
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
    decoder->heap.begins_marking = record->begins_marking;
}

static void add_collection(struct event_decoder *decoder, const struct record *after,
                           struct frame *part)
{
    const double fulls = after->full_collections - full_collections_before(decoder, after);
    if (isnan(decoder->heap.time) || isnan(fulls)) {
        decoder_lose(decoder, EVENT_BIT(EVENT_PAUSE), decoder->latest_pause_end, after->time, part);
        decoder->operation_told = true;
        return;
    }
    struct event pause =
        record_pause(fulls > 0 ? "Full" : "Young", decoder->heap.time, after->time);
    pause.generation = fulls > 0 ? GENERATION_GLOBAL : GENERATION_YOUNG;
    pause.cycle = decoder->cycle;
    pause.heap_before = decoder->heap.heap_used;
    pause.heap_after = after->heap_used;
    if (decoder->style == STYLE_G1 && fulls <= 0) {
        name_g1_young(decoder, after, &pause);
    }
    place_in_operation(decoder, &pause, part);
    decoder_give(decoder, &pause, part);
    if (fulls > 0) {
        decoder->cycles = (struct cycles){0};
    } else if (decoder->heap.begins_marking) {
        decoder_begin_marking(decoder, decoder->cycle + 1);
    }
}

static void add_heap(struct event_decoder *decoder, const struct record *record, struct frame *part)
{
    if (decoder->style == STYLE_SHENANDOAH) {
        return;
    }
    if (decoder_is_zgc(decoder)) {
        decoder_pass_zgc_heap(decoder, record, part);
    } else if (record->done) {
        add_collection(decoder, record, part);
    } else if (!isnan(decoder->heap.time)) {
        decoder_lose(decoder, EVENT_BIT(EVENT_PAUSE), decoder->heap.time, record->time, part);
    }
    decoder->heap = *record;
    if (record->done) {
        decoder->heap.time = NAN;
        decoder->full_collections = record->full_collections;
        decoder->heap_after = record->heap_used;
    }
}

static bool is_gross_pause(const struct event_decoder *decoder, const struct record *operation)
{
    return operation->role == ROLE_PAUSE && decoder_has_gross_pauses(decoder);
}

/* What is lost with one of an operation's two records. */
static uint32_t kinds_of(const struct event_decoder *decoder, const struct record *operation)
{
    return is_gross_pause(decoder, operation) ? EVENT_BIT(EVENT_PAUSE) | CONCURRENT_KINDS
                                              : EVENT_BIT(EVENT_SAFEPOINT);
}

/* No other record has told of a pause inside it. */
static void finish_operation(struct event_decoder *decoder, double end, struct frame *part)
{
    const struct record *operation = &decoder->operation;
    if (is_gross_pause(decoder, operation)) {
        struct event pause = record_event(operation, operation->time, end);
        decoder->latest_pause_end = event_end(&pause);
        if (decoder->style == STYLE_G1) {
            decoder_pass_g1_pause(decoder, &pause, part);
        }
        decoder_give(decoder, &pause, part);
    } else if (operation->role != ROLE_OTHER && operation->time < decoder->timed_from) {
        decoder_lose(decoder, STOP_KINDS, operation->time, end, part);
    } else {
        /* One that asked for a collection and found it needless is a plain safepoint too. */
        const struct event safepoint = record_safepoint(operation, end);
        decoder_give(decoder, &safepoint, part);
    }
}

static void add_operation(struct event_decoder *decoder, const struct record *record,
                          struct frame *part)
{
    if (!record->done) {
        decoder->operation = *record;
        decoder->operation_told = false;
        return;
    }
    if (isnan(decoder->operation.time) || !record_ends(record, &decoder->operation)) {
        decoder_lose(decoder, kinds_of(decoder, record), decoder->latest_pause_end, record->time,
                     part);
    } else {
        if (decoder->operations_done++ == 0) {
            decoder->first_done.start = decoder->operation.time;
            decoder->first_done.end = record->time;
        }
        if (!decoder->operation_told) {
            finish_operation(decoder, record->time, part);
        } else if (record->role == ROLE_OTHER &&
                   decoder->latest_pause_end > decoder->operation.time) {
            /* A heap dump, say, goes on after its collection. */
            decoder->operation.time = decoder->latest_pause_end;
            struct event rest = record_safepoint(&decoder->operation, record->time);
            rest.to_safepoint = 0;
            decoder_give(decoder, &rest, part);
        }
    }
    decoder->operation.time = NAN;
}

static void lose_operations(struct event_decoder *decoder, const struct record *loss,
                            struct frame *part)
{
    uint32_t kinds = EVENT_BIT(EVENT_SAFEPOINT) & ~loss->spared;
    if (decoder_has_gross_pauses(decoder) && (loss->spared & EVENT_BIT(EVENT_PAUSE)) == 0) {
        kinds |= EVENT_BIT(EVENT_PAUSE) | CONCURRENT_KINDS;
    }
    if (!isnan(decoder->operation.time) && !decoder->operation_told) {
        kinds |= kinds_of(decoder, &decoder->operation);
    }
    decoder_lose(decoder, kinds, loss->time, loss->end, part);
    decoder->operation.time = NAN;
    if ((kinds & CONCURRENT_KINDS) != 0) {
        decoder->cycles = (struct cycles){0};
    }
    if (decoder->style == STYLE_GENERATIONAL_ZGC) {
        decoder->cycle = NAN;
    }
}

static void lose_records(struct event_decoder *decoder, const struct record *loss,
                         struct frame *part)
{
    const bool times_pauses = loss->kind == decoder_timing_kind(decoder->style);
    decoder_lose(decoder, (times_pauses ? STOP_KINDS : 0) | CONCURRENT_KINDS, loss->time, loss->end,
                 part);
    if (times_pauses) {
        decoder->timed_from = loss->end;
    }
    if (loss->kind == RECORD_HEAP) {
        decoder->heap.time = decoder->full_collections = NAN;
    }
    decoder->step_count = 0;
    decoder->cycles = (struct cycles){0};
    decoder->cycle_is_partial = true;
    decoder->cycle = NAN;
}

void decoder_add(struct event_decoder *decoder, const struct record *record, struct frame *part)
{
    if (decoder_starts_collection(decoder, record)) {
        decoder->cycle = record->cycle;
    }
    if (record->lost) {
        (record->kind == RECORD_OPERATION ? lose_operations : lose_records)(decoder, record, part);
    } else if (record->kind == RECORD_OPERATION) {
        add_operation(decoder, record, part);
    } else if (record->kind == RECORD_STEP) {
        add_step(decoder, record, part);
    } else if (record->kind == RECORD_PAUSE) {
        add_zgc_pause(decoder, record, part);
    } else if (record->kind == RECORD_YOUNG) {
        decoder->young = *record;
    } else {
        add_heap(decoder, record, part);
    }
}

void decoder_rest(struct event_decoder *decoder, double uptime, struct frame *part)
{
    const double silence = uptime - event_end(&decoder->cycles.of[GENERATION_NONE].event);
    if (decoder->style == STYLE_SHENANDOAH && decoder->step_count == 0 &&
        isnan(decoder->operation.time) &&
        silence > (decoder->cycles.may_be_over ? SHORT_SILENCE : LONG_SILENCE)) {
        decoder_finish_cycle(decoder, part);
    }
    decoder_cover(decoder, decoder->kinds, uptime, part);
}
