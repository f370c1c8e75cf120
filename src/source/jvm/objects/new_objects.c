#include "source/jvm/objects/new_objects.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* Seconds in which a tick's weight falls to a third; and that while the rate is unlike theirs. */
#define FADING 10.0
#define QUICK_FADING 1.0
/* A rate that has changed by this factor, and by this much, is likely of other classes. */
#define UNLIKE 2.0
#define LEAST_JUMP MIB
/* A pause holds the rate down for less than this. */
#define LASTING 2.0
/* Ticks further apart than this are not compared. */
#define LONGEST_GAP 2.0
/* A thread that takes longer to fill its TLAB allocates too little to matter. */
#define LONGEST_WAIT 10.0
#define SEARCH_BUDGET (16.0 * MIB)

enum { WINDOWS_PER_TICK = 16, MOST_PENDING = 256 };

static bool takes_new_objects(const struct heap_probe *probe, const struct region *region)
{
    return probe->has_eden
               ? region->state == REGION_EDEN
               : region->state == REGION_REGULAR && region->generation != GENERATION_OLD;
}

/* Where its new objects begin. After a collection, all of eden is new. */
static uint64_t gain_from(const struct new_objects *objects, const struct heap_probe *probe,
                          const struct region *region, bool is_disturbed)
{
    const size_t before =
        is_disturbed ? KEY_MISSING : key_map_get(&objects->used_before, region->address);
    return region->address + (!takes_new_objects(probe, region) ? region->used
                              : before <= region->used          ? before
                                                                : 0);
}

static void place_windows(struct new_objects *objects, const struct heap_probe *probe,
                          bool is_disturbed, uint64_t *seed)
{
    double gained = 0;
    for (size_t i = 0; i < probe->region_count; i++) {
        const struct region *region = &probe->regions[i];
        gained += (double)(region->address + region->used -
                           gain_from(objects, probe, region, is_disturbed));
    }
    const double stride = fmax(gained / WINDOWS_PER_TICK, CENSUS_WINDOW);
    double next = census_random(seed) * stride;
    double passed = 0;
    for (size_t i = 0, window = 1; i < probe->region_count; i++) {
        const struct region *region = &probe->regions[i];
        const uint64_t from = gain_from(objects, probe, region, is_disturbed);
        const double length = (double)(region->address + region->used - from);
        while (next < passed + length && objects->pending_count < MOST_PENDING) {
            *ARRAY_ADD(objects->pending, objects->pending_count, objects->pending_capacity) =
                (struct pending_window){from + (uint64_t)(next - passed) / WORD_SIZE * WORD_SIZE,
                                        stride, objects->ticked_at};
            next = ((double)window++ + census_random(seed)) * stride;
        }
        passed += length;
    }
}

/* False while it lies in the unused part of a TLAB, or in an array that has no header yet. */
static bool count_window(struct new_objects *objects, struct object_scan *scan,
                         const struct pending_window *window, double *budget)
{
    const struct region *region = heap_probe_region_at(scan->probe, window->address);
    if (region == NULL) {
        return true;
    }
    const struct span span = heap_probe_span_from(scan->probe, region, window->address);
    if (window->address < span.start || window->address >= span.end || *budget < 0) {
        return false;
    }
    object_scan_enter(scan, region, span);
    const uint64_t start = object_scan_find_start(scan, span.start, window->address, budget);
    const struct span part = {window->address, MIN(window->address + CENSUS_WINDOW, span.end)};
    if (start != 0) {
        object_scan_count(scan, start, part, window->bytes / (double)(part.end - part.start),
                          &objects->tally);
        objects->windows++;
    }
    return start != 0;
}

static void count_windows(struct new_objects *objects, struct object_scan *scan)
{
    double budget = SEARCH_BUDGET;
    size_t kept = 0;
    if (objects->pending_count > 0) {
        heap_probe_read_holes(scan->probe);
    }
    for (size_t i = 0; i < objects->pending_count; i++) {
        const struct pending_window *window = &objects->pending[i];
        if (!count_window(objects, scan, window, &budget) &&
            objects->ticked_at - window->since < LONGEST_WAIT) {
            objects->pending[kept++] = *window;
        }
    }
    objects->pending_count = kept;
}

/* One whose header is not written yet stays unnoted, and so is new again in the next tick. */
static void note_regions(struct new_objects *objects, struct object_scan *scan, bool counts)
{
    const struct heap_probe *probe = scan->probe;
    uint64_t counted_until = 0;
    for (size_t i = 0; i < probe->region_count; i++) {
        const struct region *region = &probe->regions[i];
        if (region->state == REGION_HUMONGOUS && counts && region->address >= counted_until &&
            key_map_get(&objects->used_before, region->address) == KEY_MISSING) {
            const double unread = objects->tally.unread;
            counted_until = object_scan_count_huge(scan, region, &objects->tally);
            if (objects->tally.unread > unread) {
                objects->tally.unread = unread;
                continue;
            }
            objects->windows++;
        }
        if (region->state == REGION_HUMONGOUS || region->state == REGION_PINNED ||
            takes_new_objects(probe, region)) {
            key_map_set(&objects->used, region->address, region->used);
        }
    }
}

bool new_objects_miss(const struct new_objects *objects, double rate)
{
    const double usual = objects->rates / objects->ticks;
    return rate > UNLIKE * usual + LEAST_JUMP || usual > UNLIKE * rate + LEAST_JUMP;
}

static void fade(struct new_objects *objects, double seconds, double rate)
{
    objects->missed_for =
        new_objects_miss(objects, rate) ? objects->missed_for + fmin(seconds, LASTING) : 0;
    const double kept = exp(-seconds / (objects->missed_for >= LASTING ? QUICK_FADING : FADING));
    objects->rates = objects->rates * kept + fmax(rate, 0);
    objects->ticks = objects->ticks * kept + (rate >= 0);
    for (size_t i = 0; i < objects->tally.capacity; i++) {
        objects->tally.items[i].bytes *= kept;
    }
    objects->tally.unread *= kept;
    objects->windows *= kept;
}

void new_objects_tick(struct new_objects *objects, struct object_scan *scan, double now,
                      double rate, uint64_t *seed)
{
    struct heap_probe *probe = scan->probe;
    const bool follows = objects->ticked_at > 0 && now - objects->ticked_at <= LONGEST_GAP;
    fade(objects, now - objects->ticked_at, rate);
    objects->ticked_at = now;
    const bool is_read = heap_probe_refresh(probe, false);
    const bool is_disturbed = epoch_has_moved(objects->epoch, probe->epoch) || !is_read;
    objects->epoch = probe->epoch;
    objects->epoch.moving |= !is_read;
    objects->undisturbed_at = is_disturbed ? objects->undisturbed_at : now;
    objects->pending_count = is_disturbed || !follows ? 0 : objects->pending_count;
    /* A collection hides huge objects that came and went: its tick counts if most have one. */
    const bool counts =
        follows && (!is_disturbed ||
                    (probe->has_eden && probe->careful.heap_bit == 0 && !objects->epoch.moving &&
                     now - objects->undisturbed_at > LONGEST_GAP / 2));
    scan->uses_marks = false;
    key_map_turn(&objects->used, &objects->used_before);
    note_regions(objects, scan, counts);
    if (counts) {
        place_windows(objects, probe, is_disturbed, seed);
        count_windows(objects, scan);
    }
}

void new_objects_free(struct new_objects *objects)
{
    tally_free(&objects->tally);
    key_map_free(&objects->used);
    key_map_free(&objects->used_before);
    free(objects->pending);
}
