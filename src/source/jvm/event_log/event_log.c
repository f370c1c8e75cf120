#include "source/jvm/event_log/event_log.h"

#include "base/clock.h"
#include "base/memory.h"
#include "source/jvm/event_log/numbering.h"
#include "source/jvm/event_log/pause_timers.h"
#include "source/jvm/event_log/record_queue.h"
#include "source/jvm/jvm.h"
#include "source/poller.h"

#include <math.h>
#include <stdlib.h>

#define POLLING_BUDGET 0.01
#define SETTLING 0.003
/* A frame's uptime may have been rounded up by this much. */
#define UPTIME_ROUNDING 0.0005

enum { ZGC_RELOCATING = 2 };

struct rings {
    uint64_t next_id_address;
    uint64_t zgc_phase_address;
    struct poller poller;
    struct reading reading; /* under the poller's lock */

    struct story story;
    struct numbering numbering;
    double sampled_at; /* just after the counters were read; 0 at first */
    struct timing timings[TIMER_LIMIT];
    struct stop_sums sums;
    struct stop_sums settled_sums; /* from before the operation that is under way */
};

static void poll_rings(void *context, double uptime)
{
    struct rings *rings = context;
    reading_take(&rings->reading, uptime - SETTLING);
    rings->poller.period = rings->reading.period;
}

static bool has_one_generation(const struct frame *upstream)
{
    const char *mode = frame_text(upstream, "gc.mode");
    return mode != NULL && text_equals(mode, "single");
}

static enum story_style style_of(const struct frame *upstream)
{
    static const struct {
        const char *collector;
        enum story_style style;
    } styles[] = {{"ZGC", STYLE_ZGC},
                  {"Shenandoah", STYLE_SHENANDOAH},
                  {"G1", STYLE_G1},
                  {"CMS", STYLE_CMS},
                  {"Parallel", STYLE_PARALLEL}};
    const char *collector = frame_text(upstream, "gc.collector");
    for (size_t i = 0; i < COUNT_OF(styles) && collector != NULL; i++) {
        if (text_equals(collector, styles[i].collector)) {
            const bool split = styles[i].style == STYLE_ZGC && !has_one_generation(upstream);
            return split ? STYLE_GENERATIONAL_ZGC : styles[i].style;
        }
    }
    return STYLE_SERIAL;
}

static bool explain_absence(const struct vm *vm, struct error *err)
{
    if (vm_flag(vm, "LogEvents") == 0) {
        error_set(err, "the JVM keeps no events (-XX:-LogEvents)");
    } else {
        error_set(err, "the JVM's event rings were not found in its memory");
    }
    return error_advise(err, "use --attach");
}

static void *open_rings(const struct source_context *context, struct error *err)
{
    const struct vm *vm = jvm_vm(context, err);
    if (vm == NULL) {
        error_advise(err, "see the source named memory, or use --attach");
        return NULL;
    }
    if (!vm_has_symbols(vm, err)) {
        return NULL;
    }
    struct rings *rings = memory_alloc(1, sizeof *rings);
    const enum story_style style = style_of(context->upstream);
    if (!reading_open(&rings->reading, vm, style)) {
        explain_absence(vm, err);
        free(rings);
        return NULL;
    }
    story_init(&rings->story, style, reading_has(&rings->reading, story_timing_kind(style)));
    rings->story.last_resort = rings->reading.g1_young.last_resort;
    rings->story.is_told_of_marking = rings->reading.g1_young.tracer != 0;
    /* Parallel, and all collectors up to JDK 11, print the heap outside the log's timer. */
    const bool is_early = vm_symbol(vm, "Events::_vm_operations").address == 0;
    const bool is_wide = is_early || style == STYLE_PARALLEL;
    rings->timings[TIMER_YOUNG].is_wide = is_wide;
    rings->timings[TIMER_FULL].is_wide = is_wide && style != STYLE_G1;
    rings->timings[TIMER_CYCLE].is_wide = true;
    rings->numbering.never_skips = has_one_generation(context->upstream) || style == STYLE_PARALLEL;
    rings->next_id_address = vm_symbol(vm, "GCId::_next_id").address;
    rings->zgc_phase_address = style == STYLE_ZGC ? vm_symbol(vm, "ZGlobalPhase").address : 0;
    poller_init(&rings->poller, poll_rings, rings, READING_CALM_PERIOD, POLLING_BUDGET);
    return rings;
}

static void close_rings(void *state)
{
    struct rings *rings = state;
    poller_stop(&rings->poller);
    reading_close(&rings->reading);
    free(rings);
}

/* A Mark End may be tried again, so only what follows a ZGC pause tells it from Relocate Start. */
static void look_ahead(struct reading *reading, double zgc_phase)
{
    enum phase_class phase = zgc_phase == ZGC_RELOCATING ? PHASE_RELOCATE_START : PHASE_MARK_END;
    phase = isnan(zgc_phase) ? PHASE_UNKNOWN : phase;
    for (size_t i = reading->count; i-- > 0;) {
        struct record *record = &reading->pending[i];
        if (record->kind != RECORD_OPERATION && record->lost) {
            phase = PHASE_UNKNOWN;
        } else if (record->kind == RECORD_PAUSE) {
            record->phase = phase;
            phase = PHASE_MARK_END;
        } else if (record->kind == RECORD_HEAP) {
            phase = PHASE_RELOCATE_START;
        }
    }
}

static void read_and_number(struct rings *rings, double uptime)
{
    struct reading *reading = &rings->reading;
    const struct reader *reader = &reading->reader;
    const double zgc_phase = reader_number(reader, rings->zgc_phase_address, sizeof(uint32_t));
    const double before = reader_number(reader, rings->next_id_address, sizeof(uint32_t));
    reading_take(reading, uptime);
    bool steady = before == reader_number(reader, rings->next_id_address, sizeof(uint32_t)) &&
                  reading->until >= uptime;
    for (size_t i = 0; i < RECORD_KIND_LIMIT; i++) {
        steady &= !reading->rings[i].withholds;
    }
    numbering_apply(&rings->numbering, steady ? before : (double)NAN, reading->lost_ids,
                    &rings->story, reading->pending, reading->count);
    reading->lost_ids = false;
    if (rings->story.style == STYLE_ZGC) {
        look_ahead(reading, zgc_phase);
    }
}

/*
 * Mostly the operations' ring is overrun by handshakes or class loading, and nothing of interest is
 * gone. That is certain where it has shown as many stops as the counters have counted.
 */
static uint32_t spared_kinds(const struct rings *rings, const struct stop_sums *now, double horizon)
{
    double safepoints = now->safepoints - rings->sums.safepoints;
    double pauses = now->pauses - rings->sums.pauses;
    bool begun = false;
    for (size_t i = 0; i < rings->reading.count && rings->reading.pending[i].time <= horizon; i++) {
        const struct record *record = &rings->reading.pending[i];
        if (record->kind == RECORD_OPERATION) {
            safepoints -= begun && record->done;
            pauses -= begun && record->done && record->role == ROLE_PAUSE;
            begun = !record->done && !record->lost && record->time > rings->sampled_at;
        }
    }
    return (safepoints <= 0 ? EVENT_BIT(EVENT_SAFEPOINT) : 0) |
           (safepoints <= 0 || pauses <= 0 ? EVENT_BIT(EVENT_PAUSE) : 0);
}

/* Records from after the counters were read wait for the next frame, so that the two agree. */
static void tell_story(struct rings *rings, const struct stop_sums *now, double uptime,
                       struct frame *part)
{
    struct reading *reading = &rings->reading;
    double horizon = fmin(uptime, reading->until);
    const uint32_t spared = spared_kinds(rings, now, horizon);
    size_t told = 0;
    for (; told < reading->count && reading->pending[told].time <= horizon; told++) {
        struct record *record = &reading->pending[told];
        if (part->event_count + 2 * STORY_MOST_EVENTS_OF_RECORD > FRAME_MAX_EVENTS) {
            horizon = record->time - SETTLING;
            break;
        }
        record->spared = record->end <= horizon ? spared : 0;
        story_add(&rings->story, record, part);
    }
    reading_drop(reading, told);
    story_rest(&rings->story, horizon, part);
}

/* Polls until well after the next frame, if a ring might not last until then. */
static void pace_polling(struct rings *rings, const struct source_context *context)
{
    const double known = context->options->interval;
    const double interval = known > 0 ? known : READING_CALM_PERIOD;
    const bool wanted =
        rings->reading.period < interval && !context->options->light && !context->last;
    rings->poller.period = rings->reading.period;
    poller_run_for(&rings->poller, context->uptime, wanted ? 2 * interval + 1 : 0);
}

static void trim(struct rings *rings, const struct frame *upstream, double sync_time,
                 struct frame *part)
{
    const struct story *story = &rings->story;
    const double until = story->latest_pause_end;
    struct timing *timings = rings->timings;
    struct gc_reading reading;
    gc_reading_take(&reading, &upstream->counters, upstream->uptime);
    if (story_timing_kind(story->style) == RECORD_HEAP) {
        struct timing *full = &timings[TIMER_FULL];
        const bool alone =
            trim_pauses(part, &reading, TIMER_YOUNG, &timings[TIMER_YOUNG], until, 0);
        /* Or else a full collection may have begun as a young one, which its timer leaves out. */
        if (alone || !full->is_wide || story->style == STYLE_PARALLEL) {
            trim_pauses(part, &reading, TIMER_FULL, full, until, 0);
        } else {
            full->told = (struct total){NAN, NAN};
        }
    }
    if (story_has_gross_pauses(story)) {
        trim_pauses(part, &reading, TIMER_CYCLE, &timings[TIMER_CYCLE], until, sync_time);
    }
    trim_stops(part, upstream, &rings->settled_sums, story->operations_done,
               story_has_gross_pauses(story));
}

static void explain_stalls(struct frame *part)
{
    static const char why[] = "ZGC tells of stalls only in its log; use --attach";
    struct table *threads = frame_begin_table(part, "threads");
    table_column(threads, "tid");
    column_qualify(table_column(threads, "stall_time"), QUALITY_ABSENT, why);
    column_qualify(table_column(threads, "stall_count"), QUALITY_ABSENT, why);
    frame_set_absent(part, "stall.time", why);
    frame_set_absent(part, "stall.count", why);
}

static bool sample_rings(void *state, const struct source_context *context, struct frame *part,
                         struct error *err)
{
    (void)err;
    struct rings *rings = state;
    const struct frame *upstream = context->upstream;
    struct story *story = &rings->story;
    const struct stop_sums sums = stop_sums_of(upstream);
    const double sampled_at = fmax(context->uptime, clock_monotonic() - context->clock_origin);
    story->operations_done = 0;
    poller_lock(&rings->poller);
    read_and_number(rings, context->uptime - UPTIME_ROUNDING);
    tell_story(rings, &sums, context->uptime - UPTIME_ROUNDING, part);
    /* From JDK 17 on, ZGC's perf counters have the time as well. */
    if (!story_is_zgc(story) || isnan(sums.pauses)) {
        part->pause_counts = rings->reading.counts;
    }
    pace_polling(rings, context);
    poller_unlock(&rings->poller);

    story_note_cause(story, frame_text(upstream, "gc.cause"), part);
    trim(rings, upstream, sums.sync_time - rings->settled_sums.sync_time, part);
    frame_set(part, "heap.live", story->heap_after);
    if (rings->sampled_at == 0 && story_is_zgc(story)) {
        explain_stalls(part);
    }
    rings->sums = sums;
    if (story->operations_done > 0 || isnan(story->operation.time)) {
        rings->settled_sums = sums;
    }
    rings->sampled_at = sampled_at;
    return true;
}

const struct source_ops rings_source = {
    .name = "rings",
    .reads = "the JVM's own record of its latest pauses and phases",
    .pace = PACE_DEFERRED,
    .light = true,
    .needs = REQUEST_READ_MEMORY,
    .enabler = "leave out --no-memory",
    .open = open_rings,
    .sample = sample_rings,
    .close = close_rings,
};
