/* Keeps a trace true while the collector moves objects under it. */
#include "source/jvm/objects/tracer.h"

#include "base/clock.h"
#include "base/memory.h"

#include <stdlib.h>

#define LONGEST_PAUSE 10.0
#define PAUSE_POLL 0.0002
/* No collector empties a place and has it filled again in less. */
#define QUICKEST_REUSE 0.0002

/*
 * ZGC keeps its record of a page's moves long after it has used the place again. And the next one
 * may lie just where that did, so that only the colour tells them apart.
 */
static bool starts_moving(struct tracer *tracer, const struct region *region, struct epoch then)
{
    const struct epoch now = tracer->probe->epoch;
    const uint64_t record = forwarding_record(&tracer->forwarding, region->address);
    const size_t known = key_map_get(&tracer->records, region->address);
    key_map_set(&tracer->records, region->address, record);
    const bool is_new =
        record != 0 && (record != known ||
                        forwarding_has_flipped(&tracer->forwarding, region->address, then.colour,
                                               now.colour, now.collections - then.collections));
    if (is_new) {
        key_map_set(&tracer->new_records, record, 0);
        tracer->has_waited_in_vain = false;
    }
    return is_new;
}

static bool has_changed(struct tracer *tracer, const struct region *before, struct epoch then)
{
    const struct heap_probe *probe = tracer->probe;
    const uint64_t collections = probe->epoch.collections - then.collections;
    const struct region *now = heap_probe_region_at(probe, before->address);
    if (probe->careful.heap_bit != 0) {
        /* A record is made before the pause that flips the colour and starts the moves. */
        const bool may_have_begun =
            collections > 0 || probe->epoch.colour != then.colour || !tracer->knows_records;
        return (may_have_begun && starts_moving(tracer, before, then)) || now == NULL ||
               now->descriptor != before->descriptor ||
               (collections > 1 && before->generation == GENERATION_YOUNG);
    }
    return now == NULL || now->used < before->used || now->state == REGION_CSET ||
           before->state == REGION_CSET ||
           (probe->has_eden && collections > 0 && before->generation == GENERATION_YOUNG) ||
           (probe->has_eden && now->state != before->state);
}

static int compare_with_span(const void *address, const void *item)
{
    const struct span *span = item;
    return (*(const uint64_t *)address >= span->end) - (*(const uint64_t *)address < span->start);
}

static bool lies_in_change(const struct tracer *tracer, uint64_t address)
{
    return tracer->changed_count > 0 && bsearch(&address, tracer->changed, tracer->changed_count,
                                                sizeof *tracer->changed, compare_with_span) != NULL;
}

/* The field that held it knows best. Else the old copy says where it went, until it is overwritten.
 */
static void repair(struct tracer *tracer, struct pending_reference *pending, uint64_t collections)
{
    const struct heap_probe *probe = tracer->probe;
    const uint64_t address = pending->reference & ~IS_ADDRESS;
    if (!lies_in_change(tracer, address)) {
        return;
    }
    /* Beside an eden the holder is old, and will still be there when its turn comes. */
    if (pending->holder != 0 && probe->has_eden) {
        pending->is_doubtful = true;
        pending->reference = 0;
        return;
    }
    if (pending->holder != 0) {
        uint64_t field = 0;
        reader_read(probe->reader, pending->holder + pending->step.offset, &field,
                    probe->objects.reference_size);
        pending->reference = tracer_widen(tracer, field);
        return;
    }
    /* By a second collection, the old place tells of another object. */
    if (probe->has_eden && collections > 1) {
        pending->reference = 0;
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

/* How many of ZGC's relocations have begun since the last refresh. */
enum relocations { RELOCATIONS_NONE, RELOCATIONS_ONE, RELOCATIONS_SEVERAL };

/* Each flips the colour, so two look like none but for their records. */
static enum relocations relocations_since(const struct tracer *tracer, struct epoch before)
{
    const struct epoch now = tracer->probe->epoch;
    const uint64_t cycles = now.collections - before.collections;
    const bool has_records = tracer->new_records.count > 0;
    if (cycles > 1 || (cycles == 1 && has_records && now.colour == before.colour)) {
        return RELOCATIONS_SEVERAL;
    }
    return has_records || now.colour != before.colour ? RELOCATIONS_ONE : RELOCATIONS_NONE;
}

/* ZGC's records last for one cycle. A reference that they cannot vouch for is better lost. */
static uint64_t follow_record(const struct tracer *tracer, uint64_t address,
                              enum relocations relocations)
{
    const uint64_t record = forwarding_record(&tracer->forwarding, address);
    const struct region *region = heap_probe_region_at(tracer->probe, address);
    if (record != 0 && key_map_get(&tracer->new_records, record) != KEY_MISSING) {
        return relocations == RELOCATIONS_ONE ? address | IS_LEAVING : 0;
    }
    /* Its page took an emptied place, or was promoted whole. */
    const bool stays = region != NULL &&
                       (relocations == RELOCATIONS_NONE ||
                        (relocations == RELOCATIONS_ONE && region->generation == GENERATION_OLD));
    return stays ? address | IS_ADDRESS : 0;
}

/* A cycle can be over before a whole queue is read again, so that waits for each one's turn. */
static void repair_lazily(struct tracer *tracer, struct pending_reference *pending,
                          enum relocations relocations)
{
    const uint64_t address = pending->reference & ~IS_ADDRESS;
    const bool is_pinned = (pending->reference & IS_LEAVING) == IS_ADDRESS;
    const struct region *region = is_pinned ? heap_probe_region_at(tracer->probe, address) : NULL;
    const bool is_young = region == NULL || region->generation == GENERATION_YOUNG;
    const bool is_changed = is_pinned && lies_in_change(tracer, address);
    pending->is_doubtful |= is_young || is_changed;
    if (is_changed) {
        pending->reference = follow_record(tracer, address, relocations);
    } else if (is_pinned ? is_young && relocations == RELOCATIONS_SEVERAL
                         : relocations != RELOCATIONS_NONE) {
        pending->reference = 0;
    }
    pending->reference = tracer_pin(tracer, pending->reference);
}

static bool is_lost_root(const struct pending_reference *pending)
{
    return pending->reference == 0 && pending->holder == 0 &&
           (pending->step.parent == NO_NODE || pending->step.offset == STEP_ITSELF);
}

static void repair_queues(struct tracer *tracer, struct epoch before)
{
    struct reference_queue *queues[] = {&tracer->queue, &tracer->soft, &tracer->parked,
                                        &tracer->locals, &tracer->moving};
    const bool is_zgc = tracer->probe->careful.heap_bit != 0;
    const enum relocations relocations = relocations_since(tracer, before);
    const uint64_t collections = tracer->probe->epoch.collections - before.collections;
    const bool has_fallen_behind = is_zgc ? relocations == RELOCATIONS_SEVERAL : collections > 1;
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        for (size_t item = queues[i]->head; item < queues[i]->count; item++) {
            struct pending_reference *pending = &queues[i]->items[item];
            const bool was_known = pending->reference != 0 || pending->holder != 0;
            pending->holder = lies_in_change(tracer, pending->holder) ? 0 : pending->holder;
            if (is_zgc) {
                repair_lazily(tracer, pending, relocations);
            } else {
                repair(tracer, pending, collections);
            }
            tracer->trace->has_lost_root |= was_known && has_fallen_behind && is_lost_root(pending);
        }
    }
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
    key_map_clear(&tracer->new_records);
    for (size_t i = 0; i < count; i++) {
        const struct region *region = &tracer->regions_before[i];
        if (has_changed(tracer, region, before)) {
            visited_forget(&tracer->visited, region->address, region->size);
            visited_forget(&tracer->scout.visited, region->address, region->size);
            *ARRAY_ADD(tracer->changed, tracer->changed_count, tracer->changed_capacity) =
                (struct span){region->address, region->address + region->size};
        }
    }
    tracer->knows_records = true;
    if (tracer->changed_count > 0 || !epoch_equals(before, probe->epoch)) {
        block_cache_clear(&tracer->heap);
        repair_queues(tracer, before);
    }
}

static bool epoch_stands(struct tracer *tracer)
{
    tracer->checked_at = clock_monotonic();
    return epoch_equals(tracer->probe->epoch, heap_probe_epoch(tracer->probe));
}

bool tracer_is_in_step(struct tracer *tracer)
{
    return clock_monotonic() < tracer->checked_at + QUICKEST_REUSE || epoch_stands(tracer);
}

bool tracer_follow_collector(struct tracer *tracer)
{
    tracer->fetches_checked = tracer->heap.fetches + tracer->tables.fetches;
    if (epoch_stands(tracer)) {
        return false;
    }
    tracer_refresh(tracer);
    return true;
}
