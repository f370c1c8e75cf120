/* HotSpot's event log: the rings of timed text that it keeps for its crash reports. */
#include "base/clock.h"
#include "base/memory.h"
#include "source/jvm/event_log/around_pauses.h"
#include "source/jvm/event_log/numbering.h"
#include "source/jvm/event_log/pause_timers.h"
#include "source/jvm/event_log/record_queue.h"
#include "source/jvm/jvm.h"
#include "source/jvm/sources.h"
#include "source/poller.h"

#include <math.h>
#include <stdlib.h>

#define POLLING_BUDGET 0.01
#define SETTLING 0.003
#define LONGEST_LOOK 0.001
/* A frame's uptime may have been rounded up by this much. */
#define UPTIME_ROUNDING 0.0005

enum { ZGC_RELOCATING = 2 };

struct event_log {
    uint64_t next_id_address;
    uint64_t zgc_phase_address;
    uint64_t safepoint_address;
    struct poller poller;
    struct record_queue queue; /* under the poller's lock */

    struct event_decoder decoder;
    struct numbering numbering;
    double sampled_at; /* just after the counters were read; 0 at first */
    struct timing timings[TIMER_LIMIT];
    struct stop_sums sums;
    struct stop_sums settled_sums; /* from before the operation that is under way */
    double earlier_sync_time;      /* from before any operation whose pause is yet to be given */
    struct around_pauses around;
};

static void poll_rings(void *context, double uptime)
{
    struct event_log *log = context;
    record_queue_take(&log->queue, uptime - SETTLING);
    log->poller.period = log->queue.period;
}

static bool has_one_generation(const struct frame *upstream)
{
    const char *mode = frame_text(upstream, "gc.mode");
    return mode != NULL && text_equals(mode, "single");
}

static enum decoder_style style_of(const struct frame *upstream)
{
    static const struct {
        const char *collector;
        enum decoder_style style;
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

static void *open_log(const struct source_context *context, struct error *err)
{
    const struct vm *vm = jvm_vm(context, err);
    if (vm == NULL) {
        error_advise(err, "see the source named memory, or use --attach");
        return NULL;
    }
    if (!vm_has_symbols(vm, err)) {
        return NULL;
    }
    struct event_log *log = memory_alloc(1, sizeof *log);
    const enum decoder_style style = style_of(context->upstream);
    if (!record_queue_open(&log->queue, vm, style)) {
        explain_absence(vm, err);
        free(log);
        return NULL;
    }
    decoder_init(&log->decoder, style, record_queue_has(&log->queue, decoder_timing_kind(style)));
    log->decoder.last_resort = log->queue.g1_young.last_resort;
    log->decoder.is_told_of_marking = log->queue.g1_young.tracer != 0;
    /* Parallel, and all collectors up to JDK 11, print the heap outside the log's timer. */
    const bool is_early = vm_symbol(vm, "Events::_vm_operations").address == 0;
    const bool is_wide = is_early || style == STYLE_PARALLEL;
    log->timings[TIMER_YOUNG].is_wide = is_wide;
    log->timings[TIMER_FULL].is_wide = is_wide && style != STYLE_G1;
    log->timings[TIMER_CYCLE].is_wide = true;
    log->numbering.never_skips = has_one_generation(context->upstream) || style == STYLE_PARALLEL;
    log->next_id_address = vm_symbol(vm, "GCId::_next_id").address;
    log->zgc_phase_address = style == STYLE_ZGC ? vm_symbol(vm, "ZGlobalPhase").address : 0;
    log->safepoint_address = vm_static(vm, "SafepointSynchronize::_state");
    poller_init(&log->poller, poll_rings, log, CALM_PERIOD, POLLING_BUDGET);
    return log;
}

static void close_log(void *state)
{
    struct event_log *log = state;
    poller_stop(&log->poller);
    record_queue_close(&log->queue);
    free(log);
}

/* A Mark End may be tried again, so only what follows a ZGC pause tells it from Relocate Start. */
static void look_ahead(struct record_queue *queue, double zgc_phase)
{
    enum phase_class phase = zgc_phase == ZGC_RELOCATING ? PHASE_RELOCATE_START : PHASE_MARK_END;
    phase = isnan(zgc_phase) ? PHASE_UNKNOWN : phase;
    for (size_t i = queue->count; i-- > 0;) {
        struct record *record = &queue->pending[i];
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

static void read_and_number(struct event_log *log, double uptime)
{
    struct record_queue *queue = &log->queue;
    const struct reader *reader = &queue->reader;
    const double zgc_phase = reader_number(reader, log->zgc_phase_address, sizeof(uint32_t));
    const double before = reader_number(reader, log->next_id_address, sizeof(uint32_t));
    record_queue_take(queue, uptime);
    bool steady = before == reader_number(reader, log->next_id_address, sizeof(uint32_t)) &&
                  queue->until >= uptime;
    for (size_t i = 0; i < RECORD_KIND_LIMIT; i++) {
        steady &= !queue->rings[i].withholds;
    }
    numbering_apply(&log->numbering, steady ? before : (double)NAN, queue->lost_ids, &log->decoder,
                    queue->pending, queue->count);
    queue->lost_ids = false;
    if (log->decoder.style == STYLE_ZGC) {
        look_ahead(queue, zgc_phase);
    }
}

/*
 * Mostly the operations' ring is overrun by handshakes or class loading, and nothing of interest is
 * gone. That is certain where it has shown as many stops as the counters have counted.
 */
static uint32_t spared_kinds(const struct event_log *log, const struct stop_sums *now,
                             double horizon)
{
    double safepoints = now->safepoints - log->sums.safepoints;
    double pauses = now->pauses - log->sums.pauses;
    bool begun = false;
    for (size_t i = 0; i < log->queue.count && log->queue.pending[i].time <= horizon; i++) {
        const struct record *record = &log->queue.pending[i];
        if (record->kind == RECORD_OPERATION) {
            safepoints -= begun && record->done;
            pauses -= begun && record->done && record->role == ROLE_PAUSE;
            begun = !record->done && !record->lost && record->time > log->sampled_at;
        }
    }
    return (safepoints <= 0 ? EVENT_BIT(EVENT_SAFEPOINT) : 0) |
           (safepoints <= 0 || pauses <= 0 ? EVENT_BIT(EVENT_PAUSE) : 0);
}

/* Records from after the counters were read wait for the next frame, so that the two agree. */
static void decode_records(struct event_log *log, const struct stop_sums *now, double uptime,
                           struct frame *part)
{
    struct record_queue *queue = &log->queue;
    double horizon = fmin(uptime, queue->until);
    const uint32_t spared = spared_kinds(log, now, horizon);
    size_t told = 0;
    for (; told < queue->count && queue->pending[told].time <= horizon; told++) {
        struct record *record = &queue->pending[told];
        if (part->event_count + 2 * DECODER_MOST_EVENTS_OF_RECORD > FRAME_MAX_EVENTS) {
            horizon = record->time - SETTLING;
            break;
        }
        record->spared = record->end <= horizon ? spared : 0;
        decoder_add(&log->decoder, record, part);
    }
    record_queue_drop(queue, told);
    decoder_rest(&log->decoder, horizon, part);
}

/* Polls until well after the next frame that is sampled, if a ring might not last until then. */
static void pace_polling(struct event_log *log, const struct source_context *context)
{
    const double known = context->options->interval;
    const double interval = known > 0 ? known : CALM_PERIOD;
    const bool wanted = log->queue.period < interval && !context->options->light && !context->last;
    log->poller.period = log->queue.period;
    poller_run_for(&log->poller, context->uptime, wanted ? 2 * interval + 2 : 0);
}

static void trim(struct event_log *log, const struct frame *upstream, double sync_time,
                 struct frame *part)
{
    const struct event_decoder *decoder = &log->decoder;
    const double until = decoder->latest_pause_end;
    struct timing *timings = log->timings;
    struct gc_reading reading;
    gc_reading_take(&reading, &upstream->counters, upstream->uptime);
    if (decoder_timing_kind(decoder->style) == RECORD_HEAP) {
        struct timing *full = &timings[TIMER_FULL];
        const bool alone =
            pause_timers_fit_pauses(part, &reading, TIMER_YOUNG, &timings[TIMER_YOUNG], until, 0);
        /* Or else a full collection may have begun as a young one, which its timer leaves out. */
        if (alone || !full->is_wide || decoder->style == STYLE_PARALLEL) {
            pause_timers_fit_pauses(part, &reading, TIMER_FULL, full, until, 0);
        } else {
            full->told = (struct total){NAN, NAN};
        }
    }
    if (decoder_has_gross_pauses(decoder)) {
        pause_timers_fit_pauses(part, &reading, TIMER_CYCLE, &timings[TIMER_CYCLE], until,
                                sync_time - log->settled_sums.sync_time);
    }
    around_pauses_add(&log->around, decoder, sync_time - log->earlier_sync_time, part);
    pause_timers_fit_stops(part, upstream, &log->settled_sums, decoder->operations_done,
                           decoder_has_gross_pauses(decoder));
}

static void look_at_threads(struct event_log *log, const struct source_context *context)
{
    const struct record *operation = &log->decoder.operation;
    if (!isnan(operation->time) && operation->role != ROLE_OTHER) {
        const double now = clock_monotonic() - context->clock_origin;
        const double state =
            reader_number(&log->queue.reader, log->safepoint_address, sizeof(int32_t));
        if (clock_monotonic() - context->clock_origin < now + LONGEST_LOOK) {
            around_pauses_note(&log->around, &log->decoder, state == SAFEPOINT_SYNCHRONIZED, now);
        }
    }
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

static bool sample_log(void *state, const struct source_context *context, struct frame *part,
                       struct error *err)
{
    (void)err;
    struct event_log *log = state;
    const struct frame *upstream = context->upstream;
    struct event_decoder *decoder = &log->decoder;
    const struct stop_sums sums = pause_timers_sums(upstream);
    const double sampled_at = fmax(context->uptime, clock_monotonic() - context->clock_origin);
    decoder->operations_done = 0;
    poller_lock(&log->poller);
    read_and_number(log, context->uptime - UPTIME_ROUNDING);
    decode_records(log, &sums, context->uptime - UPTIME_ROUNDING, part);
    /* From JDK 17 on, ZGC's perf counters have the time as well. */
    if (!decoder_is_zgc(decoder) || isnan(sums.pauses)) {
        part->pause_counts = log->queue.counts;
    }
    pace_polling(log, context);
    poller_unlock(&log->poller);

    decoder_note_cause(decoder, frame_text(upstream, "gc.cause"), part);
    trim(log, upstream, sums.sync_time, part);
    look_at_threads(log, context);
    frame_set(part, "heap.live", decoder->heap_after);
    if (log->sampled_at == 0 && decoder_is_zgc(decoder)) {
        explain_stalls(part);
    }
    if (!(decoder->operation.time < log->sampled_at)) {
        log->earlier_sync_time = log->sums.sync_time;
    }
    log->sums = sums;
    if (decoder->operations_done > 0 || isnan(decoder->operation.time)) {
        log->settled_sums = sums;
    }
    log->sampled_at = sampled_at;
    return true;
}

/* Without a safepoint, which the counters tell of, the rings gain nothing that is needed. */
static double rests_until(void *state, const struct source_context *context)
{
    (void)context;
    struct event_log *log = state;
    poller_lock(&log->poller);
    const bool is_busy = log->queue.count > 0 || log->queue.period < CALM_PERIOD;
    poller_unlock(&log->poller);
    return is_busy || !isnan(log->decoder.operation.time) ? 0 : INFINITY;
}

const struct source_ops event_log_source = {
    .name = "rings",
    .reads = "the JVM's own record of its latest pauses and phases",
    .pace = PACE_DEFERRED,
    .light = true,
    .needs = REQUEST_READ_MEMORY,
    .enabler = MEMORY_ENABLER,
    .open = open_log,
    .sample = sample_log,
    .rests_until = rests_until,
    .close = close_log,
};
