#include "source/jvm/event_log/record_queue.h"

#include "base/memory.h"
#include "source/jvm/event_log/pause_counts.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_PERIOD 0.002
/* A ring is read this many times in the time that it lasts. */
#define READS_OF_A_TURN 4
/* The period shortens at once, and grows by this factor with each reading. */
#define RELAXING 1.02

/* About 12 MB, and a minute of 350 pauses a second. */
enum { MOST_PENDING = 65536, MOST_RINGS = 32, NEXT_RING_OFFSET = WORD_SIZE };

static uint64_t find_heap_ring(const struct vm *vm)
{
    const struct reader *reader = vm_reader(vm);
    uint64_t ring = reader_pointer(reader, vm_symbol(vm, "Events::_logs").address);
    for (size_t i = 0; ring != 0 && i < MOST_RINGS; i++) {
        const char *class = vm_class_of(vm, ring);
        if (class != NULL && text_equals(class, "GCHeapLog")) {
            return ring;
        }
        ring = reader_pointer(reader, ring + NEXT_RING_OFFSET);
    }
    return 0;
}

bool record_queue_open(struct record_queue *queue, const struct vm *vm, enum decoder_style style)
{
    *queue = (struct record_queue){.reader = *vm_reader(vm), .period = CALM_PERIOD};
    const uint64_t messages =
        reader_pointer(&queue->reader, vm_symbol(vm, "Events::_messages").address);
    const uint64_t operations =
        reader_pointer(&queue->reader, vm_symbol(vm, "Events::_vm_operations").address);
    const bool has_steps = style == STYLE_SHENANDOAH;
    const uint64_t objects[RECORD_KIND_LIMIT] = {
        [RECORD_OPERATION] = operations != 0 || has_steps ? operations : messages,
        [RECORD_STEP] = has_steps ? messages : 0,
        [RECORD_HEAP] = has_steps ? 0 : find_heap_ring(vm),
    };
    for (enum record_kind kind = 0; kind < RECORD_KIND_LIMIT; kind++) {
        log_ring_open(&queue->rings[kind], &queue->reader, objects[kind],
                      vm_flag(vm, "LogEventsBufferEntries"));
    }
    if (decoder_timing_kind(style) == RECORD_PAUSE) {
        zgc_pauses_open(&queue->zgc_pauses, vm, style == STYLE_GENERATIONAL_ZGC);
    }
    if (style == STYLE_G1) {
        g1_young_open(&queue->g1_young, vm);
    }
    queue->pause_manager = has_steps ? pause_counts_find(vm) : 0;
    return record_queue_has(queue, has_steps ? RECORD_STEP : RECORD_OPERATION);
}

void record_queue_close(struct record_queue *queue)
{
    for (size_t i = 0; i < RECORD_KIND_LIMIT; i++) {
        log_ring_close(&queue->rings[i]);
    }
    free(queue->pending);
}

bool record_queue_has(const struct record_queue *queue, enum record_kind kind)
{
    return kind == RECORD_PAUSE ? queue->zgc_pauses.length > 0 : queue->rings[kind].header != 0;
}

static void add_pending(struct record_queue *queue, const struct record *record)
{
    ARRAY_GROW(queue->pending, queue->capacity, queue->count + 1);
    /* Each ring's records are in order, so few have far to go. */
    size_t at = queue->count++;
    for (; at > 0 && queue->pending[at - 1].time > record->time; at--) {
        queue->pending[at] = queue->pending[at - 1];
    }
    queue->pending[at] = *record;
}

static void keep_up_with(struct record_queue *queue, double lasts)
{
    queue->period = fmax(LEAST_PERIOD, fmin(queue->period, lasts / READS_OF_A_TURN));
}

static void take_record(void *context, double time, struct string_view text)
{
    struct record_queue *queue = context;
    struct record record = {.time = time};
    if (record_parse(text, &record)) {
        queue->collections += record.kind == RECORD_HEAP && record.done;
        add_pending(queue, &record);
    }
}

static void take_pause(void *context, double start, double end)
{
    add_pending(context, &(struct record){.kind = RECORD_PAUSE, .start = start, .time = end});
}

static void take_loss(void *context, double from, double to)
{
    struct record_queue *queue = context;
    struct record loss = {.kind = queue->kind, .lost = true, .time = fmax(from, 0), .end = to};
    add_pending(queue, &loss);
    if (loss.kind == RECORD_STEP && !record_queue_has(queue, RECORD_OPERATION)) {
        loss.kind = RECORD_OPERATION;
        add_pending(queue, &loss);
    }
    queue->lost_ids |= queue->kind == RECORD_STEP || queue->kind == RECORD_HEAP;
    keep_up_with(queue, queue->read_at - to);
}

/* Returns the share of the ring that was new; NaN when it could not be read. */
static double read_ring(struct record_queue *queue, enum record_kind kind, double settled)
{
    queue->kind = kind;
    if (kind == RECORD_PAUSE) {
        struct zgc_pauses *pauses = &queue->zgc_pauses;
        const uint64_t before = pauses->taken;
        const struct pause_visitor visitor = {take_pause, take_loss, queue};
        if (!zgc_pauses_read(pauses, &queue->reader, &visitor)) {
            return NAN;
        }
        queue->counts = zgc_pauses_counts(pauses);
        return (double)(pauses->taken - before) / (double)pauses->length;
    }
    struct log_ring *ring = &queue->rings[kind];
    const struct ring_visitor visitor = {take_record, take_loss, queue};
    const size_t given = log_ring_read(ring, &queue->reader, settled, &visitor);
    return ring->failed ? (double)NAN : (double)given / ring->length;
}

/* Returns the time from which records have to wait for what G1 will say. */
static double read_g1_young(struct record_queue *queue, double elapsed)
{
    struct record record;
    const enum g1_news news = g1_young_read(&queue->g1_young, &queue->reader, &record);
    if (news == G1_ENDED) {
        add_pending(queue, &record);
    }
    /* It is like a ring with room for one. */
    if (news != G1_NOTHING_NEW && queue->collections > 1) {
        keep_up_with(queue, elapsed / (double)queue->collections);
    }
    return news == G1_UNDER_WAY ? record.time : (double)INFINITY;
}

void record_queue_take(struct record_queue *queue, double settled)
{
    /* With no room, the rings are left to overrun, which the next reading will notice. */
    if (queue->count >= MOST_PENDING) {
        return;
    }
    const double elapsed = fmax(settled - queue->read_at, queue->period);
    queue->read_at = settled;
    queue->period = fmin(queue->period * RELAXING, CALM_PERIOD);
    queue->collections = 0;
    bool complete = true;
    /* Operations first: whatever lies inside one that has ended is then in the other rings. */
    for (enum record_kind kind = 0; kind < RECORD_KIND_LIMIT; kind++) {
        const double share = record_queue_has(queue, kind) ? read_ring(queue, kind, settled) : 0;
        complete &= !isnan(share);
        if (share > 0) {
            keep_up_with(queue, elapsed / share);
        }
    }
    const double until = fmin(settled, read_g1_young(queue, elapsed));
    pause_counts_read(&queue->reader, queue->pause_manager, &queue->counts);
    queue->until = complete ? fmax(queue->until, until) : queue->until;
}

void record_queue_drop(struct record_queue *queue, size_t count)
{
    for (size_t i = count; i < queue->count; i++) {
        queue->pending[i - count] = queue->pending[i];
    }
    queue->count -= count;
}
