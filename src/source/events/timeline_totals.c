#include "source/events/timeline_totals.h"

#include <math.h>

static const char partial_note[] = "counts only what heaptop saw, which is not all since the start";
static const char polled_note[] = "polling misses the shortest stalls; --attach sees each one";

static enum quality quality_in(const struct frame *frame, const char *name)
{
    const struct scalar *metric = scalars_find(&frame->metrics, name);
    return metric != NULL ? metric->quality : QUALITY_ABSENT;
}

/* An estimate of the whole says more than a count of a part. */
static void set_total(const struct frame *merged, struct frame *part, const char *name,
                      double total, bool is_whole)
{
    if (is_whole) {
        frame_set(part, name, round_to_microseconds(total));
    } else if (quality_in(merged, name) != QUALITY_ESTIMATE) {
        const double most = fmax(round_to_microseconds(total), frame_number(merged, name));
        scalar_qualify(frame_set(part, name, most), QUALITY_LOWER_BOUND, partial_note);
    }
}

static void publish_kind(const struct timeline_totals *totals, enum total_kind kind, bool is_whole,
                         const struct frame *merged, struct frame *part)
{
    const struct total *total = &totals->counted.totals[kind];
    const struct total_names names = total_names(kind);
    set_total(merged, part, names.count, total->count, is_whole);
    set_total(merged, part, names.time, total->time,
              is_whole && !(kind <= TOTAL_DEGENERATED && totals->sums_lack_time));
}

static void publish_longest(const struct timeline_totals *totals, bool is_whole,
                            const struct frame *merged, struct frame *part)
{
    const double own =
        totals->times_are_rough ? totals->longest_collection : totals->counted.longest_pause;
    const double longest = fmax(own, frame_number(merged, "gc.pause.max"));
    if (longest > 0) {
        const bool is_sure = is_whole && !totals->sums_hide_longest && !totals->times_are_rough;
        scalar_qualify(frame_set(part, "gc.pause.max", longest),
                       is_sure ? QUALITY_EXACT : QUALITY_LOWER_BOUND,
                       is_sure ? NULL : "of the pauses that heaptop saw one by one");
    }
}

static void mark_rough(struct frame *part, const char *name)
{
    if (quality_in(part, name) == QUALITY_EXACT) {
        scalar_qualify(frame_set(part, name, frame_number(part, name)), QUALITY_ESTIMATE,
                       "this JDK does not time a marking's pauses apart from the wait for them");
    }
}

/* A source's own figure must not stand in for a moment, as the total would then fall. */
static void withdraw_own_totals(struct frame *merged, enum total_kind kind)
{
    frame_set(merged, total_names(kind).count, NAN);
    frame_set(merged, total_names(kind).time, NAN);
}

static void publish_pauses(const struct timeline_totals *totals, struct frame *merged,
                           struct frame *part)
{
    const uint32_t expected = totals->totals_of(frame_text(merged, "gc.collector"));
    const bool is_whole =
        ((totals->holed & EVENT_BIT(EVENT_PAUSE)) == 0 || totals->pauses_are_counted) &&
        !totals->sums_are_due;
    for (enum total_kind kind = TOTAL_PAUSES; kind <= TOTAL_DEGENERATED; kind++) {
        if ((expected & 1U << kind) != 0 || totals->counted.totals[kind].count > 0) {
            if (totals->sums_are_due && !totals->sums_lack_time && !totals->times_are_rough &&
                (kind == TOTAL_PAUSES || !totals->sums_hide_classes)) {
                withdraw_own_totals(merged, kind);
            }
            publish_kind(totals, kind,
                         is_whole && (kind == TOTAL_PAUSES || !totals->sums_hide_classes), merged,
                         part);
        }
    }
    /* Without a log, a pause's cause may be written over before it is read. */
    for (enum total_kind kind = TOTAL_EVACUATION_FAILURES; kind <= TOTAL_HUMONGOUS; kind++) {
        if ((expected & 1U << kind) != 0) {
            set_total(merged, part, total_names(kind).count, totals->counted.totals[kind].count,
                      false);
        }
    }
    publish_longest(totals, is_whole, merged, part);
    if (totals->times_are_rough) {
        mark_rough(part, "gc.pause.time");
    }
}

static void publish_stalls(const struct timeline_totals *totals, const struct frame *merged,
                           struct frame *part)
{
    const bool is_whole = (totals->holed & EVENT_BIT(EVENT_STALL)) == 0;
    /* The JVM's own totals are better than a sum of what polling saw. */
    if (quality_in(merged, "stall.count") != QUALITY_EXACT) {
        publish_kind(totals, TOTAL_STALLS, is_whole, merged, part);
        publish_kind(totals, TOTAL_RELOCATION_STALLS, is_whole, merged, part);
    }
    struct table *table = event_totals_write_threads(&totals->counted, false, part);
    const bool is_polled = totals->counted.has_polled_stalls;
    if (!is_whole || is_polled) {
        const char *note = is_polled ? polled_note : partial_note;
        column_qualify(table_column(table, "stall_time"), QUALITY_LOWER_BOUND, note);
        column_qualify(table_column(table, "stall_count"), QUALITY_LOWER_BOUND, note);
    }
}

/*
 * A log reports pacing when a cycle ends, and the JVM's memory has it sooner but loses some to the
 * reset that each report causes. Neither overstates, so the greater is the better.
 */
static void publish_pacing(const struct timeline_totals *totals, const struct frame *merged,
                           struct frame *part)
{
    const bool is_whole = (totals->holed & EVENT_BIT(EVENT_PACING)) == 0;
    set_total(merged, part, "pacing.time",
              fmax(totals->counted.totals[TOTAL_PACING].time, frame_number(merged, "pacing.time")),
              is_whole);
    struct table *table = event_totals_write_threads(&totals->counted, true, part);
    struct column *times = table_column(table, "paced_time");
    const struct table *threads = frame_table(merged, "threads");
    const struct column *read = table_find(threads, "paced_time");
    for (size_t row = 0, found = 0; read != NULL && row < table->row_count; row++) {
        if (table_find_row(threads, "name", table_text_at(table, "name", row), &found)) {
            times->cells[row] = fmax(times->cells[row], table_number(read, found));
        }
    }
    if (!is_whole) {
        column_qualify(times, QUALITY_LOWER_BOUND, partial_note);
    }
}

void timeline_totals_withhold(struct frame *frame)
{
    for (enum total_kind kind = TOTAL_PAUSES; kind <= TOTAL_DEGENERATED; kind++) {
        withdraw_own_totals(frame, kind);
    }
}

void timeline_totals_publish(const struct timeline_totals *totals, struct frame *merged,
                             struct frame *part)
{
    frame_clear(part);
    if ((totals->covered & EVENT_BIT(EVENT_PAUSE)) != 0) {
        publish_pauses(totals, merged, part);
    } else if (quality_in(merged, "gc.pause.count") == QUALITY_ESTIMATE) {
        frame_set_absent(part, "gc.pause.max",
                         "this collector's pauses cannot be seen in its counters; let heaptop read "
                         "the JVM's memory, or use --attach");
    }
    if ((totals->covered & EVENT_BIT(EVENT_STALL)) != 0) {
        publish_stalls(totals, merged, part);
    } else if ((totals->covered & EVENT_BIT(EVENT_PACING)) != 0) {
        publish_pacing(totals, merged, part);
    }
}
