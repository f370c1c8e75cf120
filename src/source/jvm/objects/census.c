#include "source/jvm/objects/census.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define WALK_PATIENCE 1.0
#define SAMPLE_PATIENCE 0.1
/* The most that a sample searches for the starts of large arrays. */
#define SEARCH_BUDGET (256.0 * MIB)

enum { ATTEMPTS = 3, STRIDE = 2 << 20 };

double census_random(uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (double)(*seed >> 11) * 0x1p-53;
}

static bool begin(struct census *census, struct object_scan *scan, double patience,
                  struct error *err)
{
    struct heap_probe *probe = scan->probe;
    heap_probe_await_calm(probe, patience);
    tally_clear(&census->tally);
    /* A collection that moves the bounds of spaces can spoil a reading. */
    if (!heap_probe_refresh(probe, true) &&
        !(heap_probe_await_calm(probe, patience) && heap_probe_refresh(probe, true))) {
        return error_set(err, "the JVM's regions could not be read");
    }
    heap_probe_read_holes(probe);
    /* G1 marks into a second map. Without an eden, marks are all that tells what is garbage. */
    const bool keeps_marks = probe->collector->heap == &g1_reader || !probe->epoch.marking;
    scan->uses_marks = keeps_marks && (probe->has_eden || scan->marking.locate != NULL) &&
                       probe->epoch.collections + probe->epoch.cycle > 0;
    return true;
}

static void end(struct census *census, struct object_scan *scan, struct epoch first)
{
    const struct epoch last = heap_probe_epoch(scan->probe);
    census->is_disturbed = epoch_has_moved(first, last);
    census->tally.lacks_marks |=
        scan->probe->collector->heap != &g1_reader && scan->marking.locate != NULL &&
        (last.marking || last.cycle != first.cycle || last.collections != first.collections);
}

struct walk {
    struct object_scan *scan;
    struct tally *tally;
    struct scan_progress *progress;
    double done;
    uint64_t counted_until; /* by a huge object */
};

/* Young regions are soon used again, so they are given up at the first collection. */
static bool goes_on(struct walk *walk, const struct region *region)
{
    struct heap_probe *probe = walk->scan->probe;
    walk->progress->share = fmin(walk->done / (double)probe->used, 1);
    return !walk->progress->is_cancelled && heap_probe_still_holds(probe, region) &&
           (region->generation != GENERATION_YOUNG || !probe->has_eden ||
            probe->careful.heap_bit != 0 ||
            heap_probe_epoch(probe).collections == probe->epoch.collections);
}

static void walk_region(struct walk *walk, const struct region *region)
{
    struct object_scan *scan = walk->scan;
    if (region->address < walk->counted_until || !goes_on(walk, region)) {
        return;
    }
    if (object_scan_is_huge(scan, region)) {
        walk->counted_until = object_scan_count_huge(scan, region, walk->tally);
        walk->done += (double)(walk->counted_until - region->address);
        return;
    }
    for (struct span span = heap_probe_span_from(scan->probe, region, region->address);
         span.start < span.end; span = heap_probe_span_from(scan->probe, region, span.end)) {
        object_scan_enter(scan, region, span);
        uint64_t start = span.start;
        for (uint64_t from = span.start;
             from < span.end && (from == span.start || goes_on(walk, region)); from += STRIDE) {
            start =
                object_scan_count(scan, start, (struct span){from, from + STRIDE}, 1, walk->tally);
            walk->done += (double)MIN(STRIDE, span.end - from);
        }
    }
}

/* A collection empties some old regions into others, so those still to come are looked up anew. */
static void walk_old_regions(struct walk *walk)
{
    struct heap_probe *probe = walk->scan->probe;
    for (size_t i = 0; i < probe->region_count && !walk->progress->is_cancelled; i++) {
        const struct region region = probe->regions[i];
        if (region.state == REGION_EDEN || region.state == REGION_SURVIVOR) {
            continue;
        }
        walk_region(walk, &region);
        if (epoch_has_moved(probe->epoch, heap_probe_epoch(probe))) {
            /* Shenandoah's moves take long, and leave the way to each copy behind. */
            heap_probe_await_calm(probe, probe->has_eden ? WALK_PATIENCE : 0);
            heap_probe_refresh(probe, true);
            heap_probe_read_holes(probe);
            for (i = 0; i < probe->region_count && probe->regions[i].address <= region.address;) {
                i++;
            }
            i--;
        }
    }
}

bool census_walk(struct census *census, struct object_scan *scan, struct scan_progress *progress,
                 struct error *err)
{
    static const enum region_state first[] = {REGION_SURVIVOR, REGION_EDEN};
    struct heap_probe *probe = scan->probe;
    census->is_sampled = false;
    census->is_disturbed = true;
    for (int attempt = 0; attempt < ATTEMPTS && census->is_disturbed && !progress->is_cancelled;
         attempt++) {
        if (!heap_probe_read_classes(probe, err) || !begin(census, scan, WALK_PATIENCE, err)) {
            return false;
        }
        const struct epoch epoch = probe->epoch;
        struct walk walk = {.scan = scan, .tally = &census->tally, .progress = progress};
        for (size_t i = 0; i < COUNT_OF(first) * probe->region_count; i++) {
            const struct region *region = &probe->regions[i % probe->region_count];
            if (region->state == first[i / probe->region_count]) {
                walk_region(&walk, region);
            }
        }
        walk_old_regions(&walk);
        end(census, scan, epoch);
    }
    return !progress->is_cancelled || error_set(err, "the walk was given up");
}

struct piece {
    const struct region *region;
    struct span span;
    struct span part; /* of the span, within the range */
};

struct pieces {
    struct piece *items;
    size_t count;
    size_t capacity;
    double bytes;
};

static void list_pieces(struct pieces *pieces, struct object_scan *scan, struct range range,
                        struct tally *tally)
{
    const struct heap_probe *probe = scan->probe;
    const uint64_t range_end = range.address + range.length;
    struct tally outside = {0};
    uint64_t counted_until = 0;
    for (size_t i = 0; i < probe->region_count && probe->regions[i].address < range_end; i++) {
        const struct region *region = &probe->regions[i];
        if (region->address < counted_until) {
            continue;
        }
        if (object_scan_is_huge(scan, region)) {
            const bool is_inside = region->address >= range.address ||
                                   object_scan_count_huge(scan, region, &outside) > range.address;
            counted_until = object_scan_count_huge(scan, region, is_inside ? tally : &outside);
            continue;
        }
        for (struct span span = heap_probe_span_from(probe, region, region->address);
             span.start < span.end; span = heap_probe_span_from(probe, region, span.end)) {
            const struct span part = {MAX(span.start, range.address), MIN(span.end, range_end)};
            if (part.start < part.end) {
                *ARRAY_ADD(pieces->items, pieces->count, pieces->capacity) =
                    (struct piece){region, span, part};
                pieces->bytes += (double)(part.end - part.start);
            }
        }
    }
    tally_free(&outside);
}

/* Each window lies somewhere in a stride of its own, and stands for all of it. */
static void count_windows(const struct pieces *pieces, struct object_scan *scan, size_t windows,
                          uint64_t *seed, struct tally *tally)
{
    const double stride = fmax(pieces->bytes / (double)windows, CENSUS_WINDOW);
    double budget = SEARCH_BUDGET;
    double passed = 0; /* the bytes of the pieces before this one */
    double window = 0;
    double from = floor(census_random(seed) * (stride - CENSUS_WINDOW));
    for (const struct piece *piece = pieces->items; piece < pieces->items + pieces->count;
         piece++) {
        const double length = (double)(piece->part.end - piece->part.start);
        uint64_t known = piece->span.start;
        object_scan_enter(scan, piece->region, piece->span);
        const bool is_there =
            from < passed + length && heap_probe_still_holds(scan->probe, piece->region);
        while (from < passed + length) {
            const struct span part = {piece->part.start + (uint64_t)fmax(from - passed, 0),
                                      piece->part.start +
                                          (uint64_t)fmin(from + CENSUS_WINDOW - passed, length)};
            const uint64_t start =
                is_there ? object_scan_find_start(scan, MIN(known, part.start), part.start, &budget)
                         : 0;
            if (start != 0) {
                known = object_scan_count(scan, start, part, stride / CENSUS_WINDOW, tally);
            } else {
                tally->unread += stride / CENSUS_WINDOW * (double)(part.end - part.start);
            }
            /* The rest of the window lies in the next piece. */
            if (from + CENSUS_WINDOW > passed + length) {
                break;
            }
            from = floor(++window * stride + census_random(seed) * (stride - CENSUS_WINDOW));
        }
        passed += length;
    }
}

bool census_sample(struct census *census, struct object_scan *scan, struct range range,
                   size_t windows, uint64_t *seed, struct error *err)
{
    census->is_sampled = census->is_disturbed = true;
    for (int attempt = 0; attempt < ATTEMPTS && census->is_disturbed; attempt++) {
        if (!begin(census, scan, SAMPLE_PATIENCE, err)) {
            return false;
        }
        struct pieces pieces = {0};
        list_pieces(&pieces, scan, range, &census->tally);
        if (pieces.count > 0) {
            count_windows(&pieces, scan, windows, seed, &census->tally);
        }
        free(pieces.items);
        end(census, scan, scan->probe->epoch);
    }
    return true;
}
