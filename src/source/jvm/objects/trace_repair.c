/* Keeps a trace true while the collector moves objects under it. */
#include "source/jvm/objects/tracer.h"

#include "base/clock.h"
#include "base/memory.h"

#include <stdlib.h>

#define LONGEST_PAUSE 10.0
#define PAUSE_POLL 0.0002

/* ZGC keeps its record of a page's moves long after it has used the place again. */
static bool starts_moving(struct tracer *tracer, const struct region *region)
{
    const uint64_t record = forwarding_record(&tracer->forwarding, region->address);
    const size_t known = key_map_get(&tracer->records, region->address);
    key_map_set(&tracer->records, region->address, record);
    return record != 0 && record != known;
}

static bool has_changed(struct tracer *tracer, const struct region *before, bool has_collected)
{
    const struct heap_probe *probe = tracer->probe;
    const struct region *now = heap_probe_region_at(probe, before->address);
    if (probe->careful.heap_bit != 0) {
        return starts_moving(tracer, before) || now == NULL ||
               now->descriptor != before->descriptor;
    }
    return now == NULL || now->used < before->used || now->state == REGION_CSET ||
           before->state == REGION_CSET ||
           (probe->has_eden && has_collected && before->generation == GENERATION_YOUNG) ||
           (probe->has_eden && now->state != before->state);
}

static int compare_with_span(const void *address, const void *item)
{
    const struct span *span = item;
    return (*(const uint64_t *)address >= span->end) - (*(const uint64_t *)address < span->start);
}

static bool lies_in_change(const struct tracer *tracer, uint64_t address)
{
    return bsearch(&address, tracer->changed, tracer->changed_count, sizeof *tracer->changed,
                   compare_with_span) != NULL;
}

/* The field that held it knows best. Else the old copy says where it went, until it is overwritten.
 */
static void repair(struct tracer *tracer, struct pending_reference *pending)
{
    const struct heap_probe *probe = tracer->probe;
    const uint64_t address = pending->reference & ~IS_ADDRESS;
    pending->holder = lies_in_change(tracer, pending->holder) ? 0 : pending->holder;
    if (!lies_in_change(tracer, address)) {
        return;
    }
    if (pending->holder != 0) {
        uint64_t field = 0;
        reader_read(probe->reader, pending->holder + pending->step.offset, &field,
                    probe->objects.reference_size);
        pending->reference = tracer_widen(tracer, field);
        return;
    }
    const uint64_t mark = reader_pointer(probe->reader, address);
    const struct region *region = heap_probe_region_at(probe, address);
    const bool stays =
        region != NULL && (region->state == REGION_CSET || region->state == REGION_OLD);
    pending->reference = (mark & LOCK_MASK) == FORWARDED ? mark & ~(uint64_t)(WORD_SIZE - 1)
                         : stays                         ? address
                                                         : 0;
}

void tracer_refresh(struct tracer *tracer)
{
    struct heap_probe *probe = tracer->probe;
    const struct epoch before = probe->epoch;
    const size_t count = probe->region_count;
    ARRAY_GROW(tracer->regions_before, tracer->regions_before_capacity, count + 1);
    for (size_t i = 0; i < count; i++) {
        tracer->regions_before[i] = probe->regions[i];
    }
    /* A pause that begins meanwhile leaves the regions half way. */
    double began = clock_monotonic();
    const double deadline = began + LONGEST_PAUSE;
    bool is_read = false;
    bool is_full = false;
    while (!is_read && !is_full && tracer_goes_on(tracer) && clock_monotonic() < deadline) {
        began = clock_monotonic();
        const struct epoch epoch = heap_probe_epoch(probe);
        is_full = epoch.compactions != before.compactions ||
                  (epoch.phase != NULL && text_equals(epoch.phase, "full"));
        is_read = !epoch_is_paused(epoch) && heap_probe_refresh(probe, true) &&
                  epoch_equals(epoch, heap_probe_epoch(probe));
        clock_sleep(is_read ? 0 : PAUSE_POLL);
    }
    tracer->trace->is_aborted |= is_full || !is_read;
    /* References that lead nowhere must not keep the trace reading regions. */
    tracer->refresh_due = clock_monotonic() + (clock_monotonic() - began);
    block_cache_clear(&tracer->tables);
    tracer->changed_count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct region *region = &tracer->regions_before[i];
        if (has_changed(tracer, region, probe->epoch.collections != before.collections)) {
            visited_forget(&tracer->visited, region->address, region->size);
            visited_forget(&tracer->scout.visited, region->address, region->size);
            *ARRAY_ADD(tracer->changed, tracer->changed_count, tracer->changed_capacity) =
                (struct span){region->address, region->address + region->size};
        }
    }
    if (tracer->changed_count > 0 || !epoch_equals(before, probe->epoch)) {
        block_cache_clear(&tracer->heap);
    }
    /* ZGC's references are looked up when their turn comes. */
    struct reference_queue *queues[] = {&tracer->queue, &tracer->soft, &tracer->locals};
    for (size_t i = 0;
         i < COUNT_OF(queues) && tracer->changed_count > 0 && probe->careful.heap_bit == 0; i++) {
        for (size_t item = queues[i]->head; item < queues[i]->count; item++) {
            repair(tracer, &queues[i]->items[item]);
        }
    }
}

bool tracer_follow_collector(struct tracer *tracer)
{
    tracer->fetches_checked = tracer->heap.fetches + tracer->tables.fetches;
    if (epoch_equals(tracer->probe->epoch, heap_probe_epoch(tracer->probe))) {
        return false;
    }
    tracer_refresh(tracer);
    return true;
}
