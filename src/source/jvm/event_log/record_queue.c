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

bool reading_open(struct reading *reading, const struct vm *vm, enum story_style style)
{
    *reading = (struct reading){.reader = *vm_reader(vm), .period = READING_CALM_PERIOD};
    const uint64_t messages =
        reader_pointer(&reading->reader, vm_symbol(vm, "Events::_messages").address);
    const uint64_t operations =
        reader_pointer(&reading->reader, vm_symbol(vm, "Events::_vm_operations").address);
    const bool has_steps = style == STYLE_SHENANDOAH;
    const uint64_t objects[RECORD_KIND_LIMIT] = {
        [RECORD_OPERATION] = operations != 0 || has_steps ? operations : messages,
        [RECORD_STEP] = has_steps ? messages : 0,
        [RECORD_HEAP] = has_steps ? 0 : find_heap_ring(vm),
    };
    for (enum record_kind kind = 0; kind < RECORD_KIND_LIMIT; kind++) {
        ring_open(&reading->rings[kind], &reading->reader, objects[kind],
                  vm_flag(vm, "LogEventsBufferEntries"));
    }
    if (story_timing_kind(style) == RECORD_PAUSE) {
        zgc_pauses_open(&reading->zgc_pauses, vm, style == STYLE_GENERATIONAL_ZGC);
    }
    if (style == STYLE_G1) {
        g1_young_open(&reading->g1_young, vm);
    }
    reading->pause_manager = has_steps ? pause_counts_find(vm) : 0;
    return reading_has(reading, has_steps ? RECORD_STEP : RECORD_OPERATION);
}

void reading_close(struct reading *reading)
{
    for (size_t i = 0; i < RECORD_KIND_LIMIT; i++) {
        ring_close(&reading->rings[i]);
    }
    free(reading->pending);
}

bool reading_has(const struct reading *reading, enum record_kind kind)
{
    return kind == RECORD_PAUSE ? reading->zgc_pauses.length > 0 : reading->rings[kind].header != 0;
}

static void add_pending(struct reading *reading, const struct record *record)
{
    reading->pending = memory_grow(reading->pending, &reading->capacity, reading->count + 1,
                                   sizeof *reading->pending);
    /* Each ring's records are in order, so few have far to go. */
    size_t at = reading->count++;
    for (; at > 0 && reading->pending[at - 1].time > record->time; at--) {
        reading->pending[at] = reading->pending[at - 1];
    }
    reading->pending[at] = *record;
}

static void keep_up_with(struct reading *reading, double lasts)
{
    reading->period = fmax(LEAST_PERIOD, fmin(reading->period, lasts / READS_OF_A_TURN));
}

static void take_record(void *context, double time, struct piece text)
{
    struct reading *reading = context;
    struct record record = {.time = time};
    if (record_parse(text, &record)) {
        reading->collections += record.kind == RECORD_HEAP && record.done;
        add_pending(reading, &record);
    }
}

static void take_pause(void *context, double start, double end)
{
    add_pending(context, &(struct record){.kind = RECORD_PAUSE, .start = start, .time = end});
}

static void take_loss(void *context, double from, double to)
{
    struct reading *reading = context;
    struct record loss = {.kind = reading->kind, .lost = true, .time = fmax(from, 0), .end = to};
    add_pending(reading, &loss);
    if (loss.kind == RECORD_STEP && !reading_has(reading, RECORD_OPERATION)) {
        loss.kind = RECORD_OPERATION;
        add_pending(reading, &loss);
    }
    reading->lost_ids |= reading->kind == RECORD_STEP || reading->kind == RECORD_HEAP;
    keep_up_with(reading, reading->read_at - to);
}

/* Returns the share of the ring that was new; NaN when it could not be read. */
static double read_ring(struct reading *reading, enum record_kind kind, double settled)
{
    reading->kind = kind;
    if (kind == RECORD_PAUSE) {
        struct zgc_pauses *pauses = &reading->zgc_pauses;
        const uint64_t before = pauses->taken;
        const struct pause_visitor visitor = {take_pause, take_loss, reading};
        if (!zgc_pauses_read(pauses, &reading->reader, &visitor)) {
            return NAN;
        }
        reading->counts = zgc_pauses_counts(pauses);
        return (double)(pauses->taken - before) / (double)pauses->length;
    }
    struct ring *ring = &reading->rings[kind];
    const struct ring_visitor visitor = {take_record, take_loss, reading};
    const size_t given = ring_read(ring, &reading->reader, settled, &visitor);
    return ring->failed ? (double)NAN : (double)given / ring->length;
}

/* Returns the time from which records have to wait for what G1 will say. */
static double read_g1_young(struct reading *reading, double elapsed)
{
    struct record record;
    const enum g1_news news = g1_young_read(&reading->g1_young, &reading->reader, &record);
    if (news == G1_ENDED) {
        add_pending(reading, &record);
    }
    /* It is like a ring with room for one. */
    if (news != G1_NOTHING_NEW && reading->collections > 1) {
        keep_up_with(reading, elapsed / (double)reading->collections);
    }
    return news == G1_UNDER_WAY ? record.time : (double)INFINITY;
}

void reading_take(struct reading *reading, double settled)
{
    /* With no room, the rings are left to overrun, which the next reading will notice. */
    if (reading->count >= MOST_PENDING) {
        return;
    }
    const double elapsed = fmax(settled - reading->read_at, reading->period);
    reading->read_at = settled;
    reading->period = fmin(reading->period * RELAXING, READING_CALM_PERIOD);
    reading->collections = 0;
    bool complete = true;
    /* Operations first: whatever lies inside one that has ended is then in the other rings. */
    for (enum record_kind kind = 0; kind < RECORD_KIND_LIMIT; kind++) {
        const double share = reading_has(reading, kind) ? read_ring(reading, kind, settled) : 0;
        complete &= !isnan(share);
        if (share > 0) {
            keep_up_with(reading, elapsed / share);
        }
    }
    const double until = fmin(settled, read_g1_young(reading, elapsed));
    pause_counts_read(&reading->reader, reading->pause_manager, &reading->counts);
    reading->until = complete ? fmax(reading->until, until) : reading->until;
}

void reading_drop(struct reading *reading, size_t count)
{
    for (size_t i = count; i < reading->count; i++) {
        reading->pending[i - count] = reading->pending[i];
    }
    reading->count -= count;
}
