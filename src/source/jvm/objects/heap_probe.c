#include "source/jvm/objects/heap_probe.h"

#include "base/clock.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define CALM_POLL 0.0005
/* The readers of regions look at them all again after a few seconds. */
#define LONG_AGO 60.0

/* After a TLAB's end comes room for a filler, or for prefetching if that is more. */
enum { LEAST_RESERVE_WORDS = 2, MOST_RESERVE_WORDS = 1024 };

struct heap_probe *heap_probe_open(const struct vm *vm, const struct process *process,
                                   struct error *err)
{
    struct heap_probe *probe = memory_alloc(1, sizeof *probe);
    probe->objects = objects_layout(vm);
    careful_reader_open(&probe->careful, vm_reader(vm), process, &probe->objects.forwarding);
    probe->reader = &probe->careful.reader;
    probe->vm = vm_through(vm, probe->reader);
    probe->no_counters = frame_new();
    probe->heap.for_objects = true;
    probe->collector = collector_of(vm);
    if (probe->collector != NULL && probe->collector->heap != NULL) {
        phase_reader_open(&probe->phase, probe->vm, probe->collector->phase);
        probe->heap_state = probe->collector->heap->open(probe->vm, &probe->heap);
    }
    if (probe->heap_state == NULL || probe->heap.no_map != NULL ||
        !thread_list_open(&probe->threads, probe->vm)) {
        heap_probe_close(probe);
        error_set(err, "heaptop cannot walk this collector's heap");
        error_advise(err, "'jcmd PID GC.class_histogram' can, but stops the JVM");
        return NULL;
    }
    return probe;
}

void heap_probe_close(struct heap_probe *probe)
{
    if (probe->heap_state != NULL) {
        probe->collector->heap->close(probe->heap_state);
    }
    heap_free(&probe->heap);
    phase_reader_free(&probe->phase);
    frame_free(probe->no_counters);
    thread_list_free(&probe->threads);
    class_book_free(&probe->classes);
    batch_free(&probe->batch);
    careful_reader_close(&probe->careful);
    free(probe->regions);
    free(probe->holes);
    free(probe->vm);
    free(probe);
}

bool heap_probe_read_classes(struct heap_probe *probe, struct error *err)
{
    careful_reader_refresh(&probe->careful);
    return class_book_read(&probe->classes, probe->vm, &probe->objects) ||
           error_set(
               err,
               probe->careful.minds_swap
                   ? "some of the JVM's classes are swapped out, and reading would bring them in"
                   : "the JVM's classes could not be read");
}

static bool is_one_of(const char *word, const char *first, const char *second)
{
    return word != NULL && (text_equals(word, first) || text_equals(word, second));
}

struct epoch heap_probe_epoch(struct heap_probe *probe)
{
    const struct vm *vm = probe->vm;
    const struct forwarding *forwarding = &probe->objects.forwarding;
    phase_reader_read(&probe->phase, probe->no_counters);
    const char *word = probe->phase.word;
    const bool marking = is_one_of(word, "mark", "reset");
    /* The count of full collections follows. ZGC's cycles count as such, and stop nothing. */
    const uint64_t counts = vm_follow(vm, vm_heap(vm), "CollectedHeap::_total_collections");
    return (struct epoch){
        .collections = counts & UINT32_MAX,
        .compactions = forwarding->offset_mask == 0 ? counts >> 32 : 0,
        .cycle = probe->phase.next_cycle > 0 ? (uint64_t)probe->phase.next_cycle : 0,
        .colour = reader_pointer(probe->reader, forwarding->good_mask_address),
        .phase = word,
        .moving = word != NULL && !marking && !text_equals(word, "idle"),
        .marking = marking,
    };
}

bool epoch_has_moved(struct epoch before, struct epoch after)
{
    return before.moving || after.moving || before.collections != after.collections ||
           before.cycle != after.cycle || before.colour != after.colour ||
           (before.marking && !after.marking);
}

bool epoch_equals(struct epoch a, struct epoch b)
{
    return a.collections == b.collections && a.cycle == b.cycle && a.colour == b.colour &&
           a.phase == b.phase;
}

bool epoch_is_paused(struct epoch epoch)
{
    return is_one_of(epoch.phase, "young", "full") ||
           is_one_of(epoch.phase, "pause", "degenerated");
}

bool heap_probe_await_calm(struct heap_probe *probe, double seconds)
{
    const double deadline = clock_monotonic() + seconds;
    while (heap_probe_epoch(probe).moving) {
        if (clock_monotonic() >= deadline) {
            return false;
        }
        clock_sleep(CALM_POLL);
    }
    return true;
}

bool heap_probe_refresh(struct heap_probe *probe, bool thorough)
{
    careful_reader_refresh(&probe->careful);
    probe->epoch = heap_probe_epoch(probe);
    probe->clock += thorough ? LONG_AGO : 0;
    const struct moment moment = {.uptime = probe->clock + clock_monotonic(),
                                  .phase = probe->phase.word,
                                  .cycle = probe->phase.next_cycle};
    const bool is_read = probe->collector->heap->read(probe->heap_state, &moment, &probe->heap);
    probe->region_count = probe->used = 0;
    probe->has_eden = probe->heap.has_generations && probe->collector->heap != &shenandoah_reader;
    bool is_sorted = true;
    for (size_t i = 0; is_read && i < probe->heap.region_count; i++) {
        struct region region = probe->heap.regions[i];
        if (region.used > 0 && region.state > REGION_FREE && region.state != REGION_TRASH) {
            region.address = heap_probe_address(probe, region.address);
            is_sorted &= probe->region_count == 0 ||
                         probe->regions[probe->region_count - 1].address < region.address;
            *ARRAY_ADD(probe->regions, probe->region_count, probe->region_capacity) = region;
            probe->used += region.used;
        }
    }
    if (!is_sorted) {
        qsort(probe->regions, probe->region_count, sizeof *probe->regions, compare_addresses);
    }
    return is_read;
}

void heap_probe_read_holes(struct heap_probe *probe)
{
    const struct vm *vm = probe->vm;
    const int64_t tlab = vm_offset(vm, "Thread::_tlab");
    const int64_t top = vm_offset(vm, "ThreadLocalAllocBuffer::_top");
    const int64_t end = vm_offset(vm, "ThreadLocalAllocBuffer::_end");
    const double words =
        reader_number(probe->reader,
                      vm_static(vm, "ThreadLocalAllocBuffer::_reserve_for_allocation_prefetch "
                                    "Abstract_VM_Version::_reserve_for_allocation_prefetch"),
                      sizeof(int32_t));
    const uint64_t reserve =
        WORD_SIZE * (words <= MOST_RESERVE_WORDS ? (uint64_t)fmax(words, LEAST_RESERVE_WORDS)
                                                 : LEAST_RESERVE_WORDS);
    thread_list_read(&probe->threads);
    const struct addresses *threads = &probe->threads.sorted;
    batch_clear(&probe->batch);
    for (size_t i = 0; i < threads->count; i++) {
        batch_add(&probe->batch, vm_at(threads->items[i], tlab),
                  MIN(VM_EXTENT(top, end), HEADER_ROOM));
    }
    batch_run(&probe->batch, probe->reader);
    probe->hole_count = 0;
    for (size_t i = 0; i < threads->count; i++) {
        struct cursor fields = batch_bytes(&probe->batch, i);
        const uint64_t from = heap_probe_address(probe, cursor_field(&fields, top, WORD_SIZE));
        const uint64_t to = heap_probe_address(probe, cursor_field(&fields, end, WORD_SIZE));
        const struct region *region = heap_probe_region_at(probe, from);
        if (region != NULL && from <= to && to <= region->address + region->size) {
            const uint64_t alignment = MAX(probe->classes.alignment, WORD_SIZE);
            *ARRAY_ADD(probe->holes, probe->hole_count, probe->hole_capacity) =
                (struct span){from, (to + reserve + alignment - 1) & ~(alignment - 1)};
        }
    }
    if (probe->hole_count > 0) {
        qsort(probe->holes, probe->hole_count, sizeof *probe->holes, compare_addresses);
    }
}

/* How many of the items, which are sorted and begin with an address, start at or before this one.
 */
static size_t count_up_to(const void *items, size_t count, size_t size, uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (compare_addresses((const uint8_t *)items + middle * size, &address) <= 0) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

const struct region *heap_probe_region_at(const struct heap_probe *probe, uint64_t address)
{
    const size_t count =
        count_up_to(probe->regions, probe->region_count, sizeof *probe->regions, address);
    const struct region *region = count > 0 ? &probe->regions[count - 1] : NULL;
    return region != NULL && address - region->address < region->used ? region : NULL;
}

struct span heap_probe_span_from(const struct heap_probe *probe, const struct region *region,
                                 uint64_t address)
{
    const uint64_t top = region->address + region->used;
    size_t next = count_up_to(probe->holes, probe->hole_count, sizeof *probe->holes, address);
    uint64_t start = next > 0 ? MAX(probe->holes[next - 1].end, region->address) : region->address;
    for (; next < probe->hole_count && probe->holes[next].start <= start; next++) {
        start = MAX(start, probe->holes[next].end);
    }
    const uint64_t end = next < probe->hole_count ? MIN(probe->holes[next].start, top) : top;
    return (struct span){address < top ? MIN(start, end) : end, end};
}

bool heap_probe_still_holds(const struct heap_probe *probe, const struct region *region)
{
    const uint64_t top =
        reader_pointer(probe->reader, vm_at(region->descriptor, probe->heap.top_offset));
    const uint64_t used = heap_probe_address(probe, top) - region->address;
    return used >= region->used && (used <= region->size || region->state == REGION_HUMONGOUS);
}

uint64_t heap_probe_address(const struct heap_probe *probe, uint64_t pointer)
{
    const uint64_t bit = probe->careful.heap_bit;
    return bit != 0 ? (pointer & (bit - 1)) | bit : pointer;
}
