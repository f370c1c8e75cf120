#include "source/jvm/objects/object_scan.h"

#include "base/memory.h"

#include <stdlib.h>
#include <sys/param.h>

enum { PAGE = 4096, FIRST_STEP_BACK = 512 };
/* So many objects in a row prove a start. */
enum { PROVING_CHAIN = 5 };
/* ZGC aligns the objects of a medium page more coarsely. */
enum { SMALL_PAGE = 2 << 20, MEDIUM_SLOTS = 8192 };

void tally_clear(struct tally *tally)
{
    for (size_t i = 0; i < tally->capacity; i++) {
        tally->items[i] = (struct class_count){0};
    }
    tally->unread = 0;
    tally->lacks_marks = false;
}

void tally_free(struct tally *tally)
{
    free(tally->items);
}

struct object_scan *object_scan_new(struct heap_probe *probe)
{
    struct object_scan *scan = memory_alloc(1, sizeof *scan);
    scan->probe = probe;
    heap_probe_refresh(probe, true);
    marking_open(&scan->marking, probe);
    return scan;
}

void object_scan_free(struct object_scan *scan)
{
    marking_close(&scan->marking);
    free(scan);
}

void object_scan_enter(struct object_scan *scan, const struct region *region, struct span span)
{
    const bool is_medium = scan->probe->careful.heap_bit != 0 && region->size > SMALL_PAGE &&
                           region->state != REGION_HUMONGOUS;
    scan->region = region;
    scan->span = span;
    scan->alignment = is_medium ? UINT64_C(1) << (63 - __builtin_clzll(region->size / MEDIUM_SLOTS))
                                : scan->probe->classes.alignment;
    scan->length = 0;
    marking_enter(&scan->marking, region);
}

/* What cannot be read is zeros, which are no object. */
static void fill(struct object_scan *scan, uint64_t address, uint64_t wanted)
{
    scan->address = address;
    scan->length = (size_t)MIN(MIN(MAX(wanted, HEADER_ROOM), SCAN_CHUNK), scan->span.end - address);
    const struct range range = {address, scan->length};
    const size_t read = scan->probe->reader->copy(scan->probe->reader, &range, 1, scan->bytes);
    scan->length = read < scan->length ? MIN(scan->length, read + PAGE) : scan->length;
    memset(scan->bytes + read, 0, scan->length - read + HEADER_ROOM);
}

/* `address` lies in the span. After a long leap, as over a large array, little is read ahead. */
static inline const uint8_t *header_at(struct object_scan *scan, uint64_t address)
{
    const uint64_t offset = address - scan->address;
    if (offset >= scan->length ||
        (offset + HEADER_ROOM > scan->length && scan->address + scan->length < scan->span.end)) {
        const bool has_leapt = scan->length > 0 && offset - scan->length + HEADER_ROOM > 4 * PAGE;
        const uint64_t left = scan->wanted_until > address ? scan->wanted_until - address : 0;
        fill(scan, address,
             MIN(left + FIRST_STEP_BACK, has_leapt ? PAGE : MAX(4 * scan->length, 2 * PAGE)));
    }
    return scan->bytes + (address - scan->address);
}

/* NULL unless it is an object that ends within the span. */
static inline struct known_class *object_at(struct object_scan *scan, uint64_t address,
                                            uint64_t *size)
{
    struct known_class *class =
        class_book_decode(&scan->probe->classes, header_at(scan, address), size);
    *size = (*size + scan->alignment - 1) & ~(scan->alignment - 1);
    return class != NULL && *size <= scan->span.end - address ? class : NULL;
}

static bool starts_a_chain(struct object_scan *scan, uint64_t address)
{
    uint64_t size = 0;
    for (int i = 0; i < PROVING_CHAIN && address < scan->span.end; i++, address += size) {
        if (object_at(scan, address, &size) == NULL) {
            return false;
        }
    }
    return true;
}

static bool is_start(struct object_scan *scan, uint64_t address)
{
    uint64_t size = 0;
    return (header_at(scan, address)[0] & LOCK_MASK) == UNLOCKED &&
           object_at(scan, address, &size) != NULL && starts_a_chain(scan, address);
}

uint64_t object_scan_find_start(struct object_scan *scan, uint64_t known, uint64_t address,
                                double *budget)
{
    uint64_t size = 0;
    scan->wanted_until = 0;
    if (address - known <= FIRST_STEP_BACK ||
        (object_at(scan, known, &size) != NULL && known + size > address)) {
        return known;
    }
    uint64_t at = known + (address - known) / scan->alignment * scan->alignment;
    /* One reading mostly does for the search, its proof and the window after it. */
    const uint64_t back = MIN(at - known, 5 * FIRST_STEP_BACK);
    if (at - scan->address >= scan->length || at - back < scan->address) {
        fill(scan, at - back, back + PAGE + 3 * FIRST_STEP_BACK);
    }
    for (uint64_t step = FIRST_STEP_BACK; at > known; step = MIN(4 * step, SCAN_CHUNK / 2)) {
        const uint64_t floor = at - MIN(step, at - known);
        if ((*budget -= (double)step) < 0) {
            return 0;
        }
        for (; at > floor; at -= scan->alignment) {
            /* Following a false chain takes the reading elsewhere. */
            if (at - scan->address >= scan->length || floor < scan->address) {
                fill(scan, floor, at - floor + HEADER_ROOM);
            }
            if (is_start(scan, at)) {
                return at;
            }
        }
    }
    return known;
}

static inline void charge(struct object_scan *scan, struct known_class *class, double bytes,
                          double size, bool is_live, struct tally *tally)
{
    struct class_count *count =
        tally_at(tally, class->name != NAME_UNREAD ? class->name
                                                   : class_book_name(&scan->probe->classes, class));
    count->objects += bytes == size ? 1 : bytes / size;
    count->bytes += bytes;
    count->live_bytes += is_live ? bytes : 0;
}

static void load_marks(struct object_scan *scan, uint64_t from, uint64_t to, struct tally *tally)
{
    scan->marking.until = 0;
    tally->lacks_marks |= !scan->uses_marks || !marking_load(&scan->marking, from, to);
}

static inline uint64_t overlap(uint64_t start, uint64_t end, struct span window)
{
    if (start >= window.start && end <= window.end) {
        return end - start;
    }
    return MIN(end, window.end) - MIN(MAX(start, window.start), MIN(end, window.end));
}

/* Its loop turns for each object of the heap, so all that it calls is inlined. */
__attribute__((flatten)) uint64_t object_scan_count(struct object_scan *scan, uint64_t start,
                                                    struct span window, double weight,
                                                    struct tally *tally)
{
    const struct marking *marking = &scan->marking;
    const bool is_new = scan->region->state == REGION_EDEN;
    window.end = MIN(window.end, scan->span.end);
    scan->wanted_until = window.end;
    load_marks(scan, start, window.end, tally);
    uint64_t marked = marking_next(marking, start);
    uint64_t at = start;
    for (uint64_t size = 0; at < window.end; at += size) {
        marked = marked < at && at < marking->until ? marking_next(marking, at) : marked;
        const uint64_t next_marked =
            marked > at && marked < marking->until ? marked : scan->span.end;
        struct known_class *class = object_at(scan, at, &size);
        /* What is left of older objects may parse, but cannot reach over one that is alive. */
        if (class == NULL || size > next_marked - at) {
            for (size = scan->alignment;
                 at + size < MIN(next_marked, window.end) && !is_start(scan, at + size);) {
                size += scan->alignment;
            }
            tally->unread += weight * (double)overlap(at, at + size, window);
            continue;
        }
        /* One that has been copied counts where it is now. */
        if ((header_at(scan, at)[0] & LOCK_MASK) != FORWARDED && at + size > window.start) {
            const bool is_live = !is_new && (at >= marking->until || at == marked);
            charge(scan, class, weight * (double)overlap(at, at + size, window), (double)size,
                   is_live, tally);
        }
        if (at + size > window.end) {
            break;
        }
    }
    return at;
}

static struct known_class *first_object(struct object_scan *scan, const struct region *region,
                                        uint64_t *size)
{
    object_scan_enter(scan, region, (struct span){region->address, region->address + region->used});
    fill(scan, region->address, HEADER_ROOM);
    return class_book_decode(&scan->probe->classes, scan->bytes, size);
}

bool object_scan_is_huge(struct object_scan *scan, const struct region *region)
{
    uint64_t size = 0;
    return region->state == REGION_HUMONGOUS ||
           (region->state == REGION_PINNED && first_object(scan, region, &size) != NULL &&
            size > region->size);
}

uint64_t object_scan_count_huge(struct object_scan *scan, const struct region *region,
                                struct tally *tally)
{
    uint64_t size = 0;
    struct known_class *class = first_object(scan, region, &size);
    if (class == NULL || heap_probe_region_at(scan->probe, region->address + size - 1) == NULL) {
        tally->unread += (double)region->used;
        return region->address + region->used;
    }
    load_marks(scan, region->address, region->address + WORD_SIZE, tally);
    const bool is_live = scan->marking.until <= region->address ||
                         marking_next(&scan->marking, region->address) == region->address;
    charge(scan, class, (double)size, (double)size, is_live, tally);
    return region->address + size;
}
