#include "source/events/pause_sums.h"

#include "base/units.h"
#include "source/events/event_totals.h"
#include "source/events/ownership.h"

#include <math.h>

/* A count that is read this long after a pause has it, if it ever will. */
#define QUIET_TIME 0.05

static enum sum_class sum_class_of(const struct event *pause)
{
    return event_is_full(pause) ? SUM_FULL : event_totals_is_young(pause) ? SUM_YOUNG : SUM_REST;
}

static struct event sum_make(enum sum_class class, double from, double to)
{
    static const char *const names[SUM_CLASS_LIMIT] = {"Young", "Full", "Pauses"};
    static const enum generation generations[SUM_CLASS_LIMIT] = {GENERATION_YOUNG,
                                                                 GENERATION_GLOBAL};
    struct event sum = event_make(EVENT_PAUSE_SUM, names[class], round_to_microseconds(from), 0);
    sum.generation = generations[class];
    sum.exact = false;
    sum.span = round_to_microseconds(to - from);
    sum.count = 0;
    return sum;
}

void pause_sums_note_hole(struct pause_sums *sums, double from, double to)
{
    sums->from = sums->owes && !sums->has_paid ? fmin(sums->from, from) : from;
    sums->to = fmax(sums->to, to);
    sums->owes = true;
    sums->has_paid = false;
}

void pause_sums_note_delivered(struct pause_sums *sums, const struct event *event)
{
    struct total *accounted = &sums->accounted[sum_class_of(event)];
    const double count = event->kind == EVENT_PAUSE_SUM ? event->count : 1;
    sums->last_start = fmax(sums->last_start, event->start);
    accounted->count += count;
    accounted->time += fmax(event->duration, 0);
    /* The JVM counts both halves of it. */
    sums->accounted[SUM_YOUNG].count += (event->type.flags & EVENT_AFTER_YOUNG) != 0 ? count : 0;
    sums->fulls += event->kind == EVENT_PAUSE && event_is_full(event);
}

static struct total less(struct total a, struct total b)
{
    return (struct total){a.count - b.count, a.time - b.time};
}

static struct total owed(const struct pause_sums *sums, enum sum_class class)
{
    const struct pause_counts *counts = &sums->counts;
    const struct total *accounted = sums->accounted;
    const struct total young = counts->by_class ? counts->young : accounted[SUM_YOUNG];
    const struct total full = counts->by_class ? counts->full : accounted[SUM_FULL];
    const struct total counted[SUM_CLASS_LIMIT] = {young, full,
                                                   less(less(counts->all, young), full)};
    return less(counted[class], accounted[class]);
}

/* The JVM books the first half of a young collection that became a full one as young. */
static void rebook_young_halves(struct pause_sums *sums)
{
    const struct total full = owed(sums, SUM_FULL);
    const double excess = fmin(-full.time, owed(sums, SUM_YOUNG).time);
    if (full.time < 0 && excess > 0) {
        sums->accounted[SUM_FULL].time -= excess;
        sums->accounted[SUM_YOUNG].time += excess;
    }
}

/*
 * With no hole, what differs is clocks and classes; and a full collection may hide a young one that
 * the JVM counted and gave up. Returns whether that explains it all.
 */
static bool forgive(struct pause_sums *sums)
{
    struct total totals[SUM_CLASS_LIMIT];
    double surplus = 0;
    for (enum sum_class class = 0; class < SUM_CLASS_LIMIT; class ++) {
        totals[class] = owed(sums, class);
        surplus += totals[class].count;
    }
    if (surplus > sums->fulls || (surplus > 0 && totals[SUM_FULL].count > 0)) {
        return false;
    }
    for (enum sum_class class = 0; class < SUM_CLASS_LIMIT; class ++) {
        sums->accounted[class].count += totals[class].count;
        sums->accounted[class].time += isnan(totals[class].time) ? 0 : totals[class].time;
    }
    return true;
}

static struct event sum_of(const struct pause_sums *sums, enum sum_class class, struct total total)
{
    /* The sources' clocks differ by microseconds a pause, which can outweigh a few lost ones. */
    const double mean = sums->counts.all.time / sums->counts.all.count;
    const double time = round_to_microseconds(total.time <= 0 ? mean * total.count : total.time);
    struct event sum = sum_make(class, fmax(0, fmin(sums->from, sums->to - time)), sums->to);
    sum.count = total.count;
    sum.duration = time;
    return sum;
}

size_t pause_sums_settle(struct pause_sums *sums, struct progress progress,
                         struct event due[SUM_CLASS_LIMIT])
{
    const double latest = sums->counts.latest;
    /* Sources are read one after another. This says that the count has all that was delivered. */
    const bool is_quiet = fmax(latest, progress.last_end) + CLOCK_SLACK / 2 < progress.now &&
                          (sums->last_start <= latest ||
                           (!sums->counts.is_old && progress.last_end + QUIET_TIME < progress.now));
    /* A log may stamp a short pause's end before its start. */
    const bool all_decided =
        progress.last_end > latest || progress.decided_until >= progress.now ||
        (sums->owes && latest < progress.deadline && progress.decided_until + CLOCK_SLACK > latest);
    if (!sums->counts.known || !(all_decided || progress.is_last)) {
        return 0;
    }
    if (is_quiet) {
        rebook_young_halves(sums);
    }
    /* A long pause that was delivered after the count was read can hide the time of many. */
    for (enum sum_class class = 0; class < SUM_CLASS_LIMIT && !is_quiet && !progress.is_last;
         class ++) {
        if (owed(sums, class).count >= 1 && owed(sums, class).time <= 0) {
            return 0;
        }
    }
    /* The JVM counts a pause an instant before it stamps it, so a surplus has to last. */
    if (is_quiet && !sums->owes && forgive(sums)) {
        sums->in_step_at = progress.now;
        sums->fulls = 0;
    } else if (is_quiet && !sums->owes && latest < progress.deadline) {
        pause_sums_note_hole(sums, sums->in_step_at, progress.now);
    }
    size_t count = 0;
    for (enum sum_class class = 0; class < SUM_CLASS_LIMIT && sums->owes; class ++) {
        if (owed(sums, class).count >= 1) {
            due[count++] = sum_of(sums, class, owed(sums, class));
        }
    }
    /* Pauses that came after the count may hide some, so more can be due until it is quiet. */
    sums->has_paid = sums->owes;
    sums->owes &= !is_quiet;
    return count;
}

void sums_fold(const struct event *events, size_t count, struct frame *frame)
{
    struct event sums[SUM_CLASS_LIMIT];
    struct event gap = {0};
    for (enum sum_class class = 0; class < SUM_CLASS_LIMIT; class ++) {
        sums[class] = sum_make(class, events[0].start, event_end(&events[count - 1]));
    }
    for (const struct event *event = events; event < events + count; event++) {
        if (event_is_pause_time(event)) {
            sums[sum_class_of(event)].count += event->kind == EVENT_PAUSE_SUM ? event->count : 1;
            sums[sum_class_of(event)].duration += event->duration;
        } else {
            gap = gap.kind == EVENT_GAP ? gap : *event;
            event_drop_into(&gap, event);
        }
    }
    for (enum sum_class class = 0; class < SUM_CLASS_LIMIT; class ++) {
        if (sums[class].count > 0) {
            sums[class].duration = round_to_microseconds(sums[class].duration);
            frame_add_event(frame, &sums[class]);
        }
    }
    if (gap.kind == EVENT_GAP) {
        frame_add_event(frame, &gap);
    }
}
