#include "source/jvm/counters/allocation.h"

#include <math.h>

#define EXACT_REMEDY "; exact figures need access to the JVM's memory (see 'heaptop doctor')"
/* Seconds over which the rate in quiet intervals is remembered, and the least that is trusted. */
#define QUIET_MEMORY 2.0
#define LEAST_QUIET_TIME 0.04
/* Some counters move by a MiB or more, and one such step says little about a moment. */
#define LEAST_COARSE_SPAN 0.19
/* A step that only polling has timed may have come a whole frame earlier. */
#define LEAST_POLLED_SPAN 0.29
#define LONGEST_GUESS 0.3
/* An average between two collections is of the past once the first is this long ago. */
#define RECENT_STEP 1.0

enum { ZGC_PAUSES_A_CYCLE = 3 };

static double pauses_since(const struct gc_reading *now, const struct gc_reading *before,
                           size_t slot)
{
    return slot_finished(&now->slots[slot]) - slot_finished(&before->slots[slot]);
}

/* Eden's growth, and across a collection all that it had left. */
static double wrapped_bytes(const struct gc_reading *now, const struct gc_reading *before)
{
    const double young = pauses_since(now, before, 0);
    const double full = pauses_since(now, before, 1);
    const bool emptied =
        full > 0 && (!gc_reading_is(now, "CMS") || now->eden.used < before->eden.used);
    /* A full collection of a crowded heap leaves eden partly full, by an unknown amount. */
    if (full > 0 && now->tenured.max - now->tenured.used < now->eden.capacity) {
        return NAN;
    }
    const double collections = young > 0 ? young : emptied;
    if (collections == 0) {
        return now->eden.used - before->eden.used;
    }
    const bool was_full = text_equals(now->cause, "Allocation Failure") ||
                          text_equals(now->cause, "G1 Evacuation Pause") ||
                          text_equals(now->cause, "Ergonomics");
    const double last = was_full ? before->eden.capacity : fmin(now->tlab_bytes, before->eden.max);
    /* Eden may have been resized by any of them. */
    const double between = fmin(before->eden.capacity, now->eden.capacity);
    return fmax(last - before->eden.used, 0) + (collections - 1) * between + now->eden.used;
}

static double paused_since(const struct gc_reading *now, const struct gc_reading *before)
{
    double seconds = 0;
    for (size_t i = 0; i < COLLECTOR_SLOTS; i++) {
        if (now->collector->slots[i].name != NULL) {
            seconds += fmax(now->slots[i].time - before->slots[i].time, 0);
        }
    }
    return seconds;
}

/* The heap's growth while nothing is collected; at other times, the rate that this showed. */
static double quiet_bytes(struct allocation_estimate *estimate, const struct gc_reading *now)
{
    const struct gc_reading *before = &estimate->before;
    const double elapsed = now->uptime - before->uptime;
    const double growth = gc_reading_heap_used(now) - gc_reading_heap_used(before);
    const double fade = exp(-elapsed / QUIET_MEMORY);
    estimate->quiet_bytes *= fade;
    estimate->quiet_time *= fade;
    if (growth >= 0 && !gc_reading_collected_since(now, before)) {
        estimate->quiet_bytes += growth;
        estimate->quiet_time += elapsed;
        estimate->quiet_at = now->uptime;
        return growth;
    }
    const bool has_eden = now->collector->shape == SHAPE_G1;
    const bool known = estimate->quiet_time >= LEAST_QUIET_TIME;
    /* Several collections in one interval are a burst that the quiet rate knows nothing of. */
    if (has_eden && (!known || pauses_since(now, before, 0) > 1)) {
        return wrapped_bytes(now, before);
    }
    const double running = fmax(elapsed - paused_since(now, before), 0);
    return known ? fmax(growth, running * estimate->quiet_bytes / estimate->quiet_time)
                 : (double)NAN;
}

/* The rate of the quiet intervals says less and less of a collection that goes on. */
static bool is_guessing(const struct allocation_estimate *estimate, const struct gc_reading *now)
{
    return now->collector->formula == FORMULA_QUIET && now->collector->concurrent &&
           now->uptime - estimate->quiet_at > LONGEST_GUESS;
}

static void advance_smoothly(struct allocation_estimate *estimate, const struct gc_reading *now)
{
    double bytes = gc_reading_heap_used(now) - gc_reading_heap_used(&estimate->before);
    if (now->collector->formula == FORMULA_WRAP) {
        bytes = wrapped_bytes(now, &estimate->before);
    } else if (now->collector->formula == FORMULA_QUIET) {
        bytes = quiet_bytes(estimate, now);
    }
    const double added = bytes > 0 ? round(bytes) : 0;
    estimate->total += added;
    estimate->guessed += is_guessing(estimate, now) ? added : 0;
    estimate->latest_rate =
        rate_update(&estimate->rate, now->uptime, isnan(bytes) ? bytes : estimate->total);
    const bool is_coarse = now->collector->shape == SHAPE_G1 || gc_reading_is(now, "Epsilon");
    if (is_coarse && now->uptime - estimate->rate.times[0] < LEAST_COARSE_SPAN) {
        estimate->latest_rate = NAN;
    }
}

static void take_step(struct allocation_estimate *estimate, double time, double bytes)
{
    estimate->total += bytes > 0 ? bytes : 0;
    estimate->step_gap = time - estimate->step_time;
    estimate->step_time = time;
    const double rate = rate_update(&estimate->rate, time, isnan(bytes) ? bytes : estimate->total);
    estimate->latest_rate = isnan(rate) && !isnan(bytes) ? estimate->latest_rate : rate;
}

static double last_collection(const struct gc_reading *reading)
{
    return fmax(reading->slots[0].last_entry, reading->slots[1].last_entry);
}

static void advance_in_steps(struct allocation_estimate *estimate, const struct gc_reading *now)
{
    const struct gc_reading *before = &estimate->before;
    if (now->collector->formula == FORMULA_WRAP) {
        if (last_collection(now) > estimate->step_time) {
            take_step(estimate, last_collection(now), wrapped_bytes(now, before));
        }
    } else if (now->collector->shape == SHAPE_TWO_SHARING && pauses_since(now, before, 2) > 0) {
        /* A major cycle publishes twice in a row, and the second figure hides the first. */
        estimate->rate = (struct rate){0};
        take_step(estimate, now->uptime, 0);
    } else if (now->safepoints - before->safepoints > ZGC_PAUSES_A_CYCLE + 1) {
        /* Several cycles have published, and only the last one's figure is left. */
        take_step(estimate, now->uptime, NAN);
    } else if (now->tlab_bytes != before->tlab_bytes) {
        take_step(estimate, now->uptime, estimate->rate.count > 0 ? now->tlab_bytes : 0);
        if (now->uptime - estimate->rate.times[0] < LEAST_POLLED_SPAN) {
            estimate->latest_rate = NAN;
        }
    }
}

static bool moves_in_steps(const struct gc_reading *now)
{
    return now->collector->formula == FORMULA_TLAB ||
           (now->collector->formula == FORMULA_WRAP && !now->sampled);
}

static void begin(struct allocation_estimate *estimate, const struct gc_reading *now)
{
    *estimate =
        (struct allocation_estimate){.started = true, .quiet_at = now->uptime, .latest_rate = NAN};
    if (!moves_in_steps(now)) {
        rate_update(&estimate->rate, now->uptime, 0);
    } else if (now->collector->formula == FORMULA_WRAP) {
        take_step(estimate, last_collection(now), 0);
    }
}

static void publish(const struct allocation_estimate *estimate, const struct gc_reading *now,
                    struct frame *part)
{
    enum quality quality = QUALITY_ESTIMATE;
    const char *note = "estimated from the heap's counters" EXACT_REMEDY;
    if (!estimate->started || isnan(estimate->latest_rate)) {
        quality = QUALITY_ABSENT;
        note = moves_in_steps(now)
                   ? "the counters tell it only across collections" EXACT_REMEDY
                   : "it takes two readings with no collection between" EXACT_REMEDY;
    } else if (moves_in_steps(now)) {
        const bool recent = now->uptime - estimate->step_time + estimate->step_gap <= RECENT_STEP;
        quality = recent ? QUALITY_ESTIMATE : QUALITY_STALE;
        note = now->collector->formula == FORMULA_TLAB
                   ? "the average between the last collections, without large arrays" EXACT_REMEDY
                   : "the average between the last collections" EXACT_REMEDY;
    } else if (is_guessing(estimate, now)) {
        quality = QUALITY_STALE;
        note = "from before the collection that is under way" EXACT_REMEDY;
    }
    scalar_qualify(frame_set(part, "alloc.rate", estimate->latest_rate), quality, note);
    if (estimate->total > 0 || quality != QUALITY_ABSENT) {
        quality = QUALITY_LOWER_BOUND;
        note = "only what the counters have shown since heaptop began to watch" EXACT_REMEDY;
    }
    scalar_qualify(frame_set(part, "alloc.total", estimate->total - estimate->guessed), quality,
                   note);
}

void allocation_interpret(struct allocation_estimate *estimate, const struct gc_reading *now,
                          struct frame *part)
{
    /* In mid-pause the counters mix values from before and after it. */
    if (!gc_reading_in_pause(now)) {
        if (!estimate->started) {
            begin(estimate, now);
        } else if (moves_in_steps(now)) {
            advance_in_steps(estimate, now);
        } else {
            advance_smoothly(estimate, now);
        }
        estimate->before = *now;
    }
    publish(estimate, now, part);
}
