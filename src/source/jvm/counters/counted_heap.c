/* The heap's totals, spaces and tenuring, from the counters. */
#include "source/jvm/counters/gc_reading.h"

#include <math.h>
#include <stdio.h>

#define LIVE_REMEDY "; live figures need access to the JVM's memory (see 'heaptop doctor')"
#define LIVE_NOTE "read after the collection, so it may include what was allocated since"

/* Epsilon updates its counters after each MiB, and a buffer takes up to four more. */
enum { MAX_AGE = 15, EPSILON_STEP = 5 << 20 };

static void add_space(struct table *table, const char *name, struct counted_space space)
{
    const size_t row = table_add_row(table);
    table_put_text(table, "name", row, name);
    table_put(table, "used", row, space.used);
    table_put(table, "committed", row, space.capacity);
    table_put(table, "max", row, space.max);
}

static void fill_spaces(const struct gc_reading *now, struct table *table)
{
    switch (now->collector->shape) {
    case SHAPE_SPACES:
        add_space(table, "eden", now->eden);
        add_space(table, "survivor0", now->survivors[0]);
        add_space(table, "survivor1", now->survivors[1]);
        break;
    case SHAPE_G1:
        add_space(table, "eden", now->eden);
        add_space(table, "survivor", now->survivors[1]);
        break;
    case SHAPE_TWO_SHARING:
        add_space(table, "young", now->eden);
        break;
    case SHAPE_SINGLE:
        /* Shenandoah gives the space its maximum as its capacity; the generation has the truth. */
        add_space(table, "heap",
                  (struct counted_space){now->tenured.used, now->old.capacity, now->old.max});
        return;
    }
    add_space(table, "old", now->tenured);
}

static void set_size(struct frame *part, const char *name, double least, double most)
{
    struct scalar *size = frame_set(part, name, least);
    if (least < most) {
        scalar_qualify(size, QUALITY_LOWER_BOUND,
                       "both survivor spaces are empty, and either may be the one in use");
    }
}

/* One survivor space is always empty, so the JVM's own totals leave it out. */
static void set_sizes(const struct gc_reading *now, struct frame *part)
{
    double least = now->old.capacity;
    double most = least;
    double max = now->old.max;
    if (now->collector->shape == SHAPE_SPACES) {
        const struct counted_space *survivors = now->survivors;
        const double one = survivors[survivors[1].used > survivors[0].used].capacity;
        const double other = survivors[survivors[1].used >= survivors[0].used].capacity;
        least += now->eden.capacity + (one < other ? one : other);
        most += now->eden.capacity + (one < other ? other : one);
        max += now->young.max - survivors[0].max;
    } else if (now->collector->shape != SHAPE_SINGLE) {
        most = least += now->young.capacity;
    }
    set_size(part, "heap.committed", least, most);
    const bool may_exceed = now->collector->shape == SHAPE_SPACES;
    set_size(part, "heap.max", may_exceed && least > max ? least : max, may_exceed ? most : max);
}

/* Why the used bytes are as of the last collection, or NULL when they are live. */
static const char *why_stale(const struct gc_reading *now)
{
    if (gc_reading_heap_used(now) == 0) {
        return "the collector has not updated its counters yet" LIVE_REMEDY;
    }
    if (gc_reading_is(now, "ZGC")) {
        return "ZGC updates its counters only when it collects" LIVE_REMEDY;
    }
    if (now->collector->shape == SHAPE_SPACES && !now->sampled) {
        return "this JDK updates its counters only when it collects" LIVE_REMEDY;
    }
    return NULL;
}

static void qualify_cells(struct table *table, const char *name, enum quality quality,
                          const char *why)
{
    struct column *column = table_column(table, name);
    for (size_t row = 0; row < table->row_count && quality == QUALITY_ABSENT; row++) {
        column->cells[row] = NAN;
    }
    column_qualify(column, quality, why);
}

/*
 * A young collection empties eden. A full one leaves there what the old space cannot take, and the
 * counters do not tell that from what has been allocated since.
 */
static void set_live_with_eden(const struct gc_reading *now, bool just_ended, struct frame *part)
{
    const double used = gc_reading_heap_used(now);
    const bool after_full = now->collector->shape == SHAPE_SPACES &&
                            now->slots[1].last_exit >= now->slots[0].last_entry;
    const bool overflows = now->eden.used > now->tenured.max - now->tenured.used;
    if (after_full && (just_ended || overflows || !now->sampled)) {
        scalar_qualify(frame_set(part, "heap.live", used), QUALITY_ESTIMATE, LIVE_NOTE);
    } else if (after_full) {
        scalar_qualify(frame_set(part, "heap.live", used - now->eden.used), QUALITY_LOWER_BOUND,
                       "without what the collection may have left in eden" LIVE_REMEDY);
    } else {
        scalar_qualify(frame_set(part, "heap.live", used - now->eden.used), QUALITY_ESTIMATE,
                       LIVE_NOTE);
    }
}

static void set_live(const struct gc_reading *now, const struct gc_reading *before,
                     struct frame *part)
{
    const bool has_eden = !now->collector->concurrent;
    const bool has_collected = now->cause[0] != '\0';
    const bool is_news = before != NULL ? gc_reading_collected_since(now, before) : has_collected;
    const bool at_rest = !now->collecting && !gc_reading_in_pause(now);
    const double known = frame_number(part, "heap.live");
    if (gc_reading_is(now, "ZGC")) {
        frame_set_absent(part, "heap.live",
                         "ZGC updates its counters before it frees memory" LIVE_REMEDY);
    } else if (is_news && at_rest && has_eden) {
        set_live_with_eden(now, before != NULL, part);
    } else if (is_news && at_rest && before != NULL) {
        scalar_qualify(frame_set(part, "heap.live", gc_reading_heap_used(now)), QUALITY_ESTIMATE,
                       LIVE_NOTE);
    } else if (isnan(known)) {
        frame_set_absent(part, "heap.live",
                         has_collected ? "no collection has ended since heaptop began to watch"
                                       : "no collection has ended yet");
    } else if (is_news) {
        scalar_qualify(frame_set(part, "heap.live", known), QUALITY_STALE,
                       "from before the collection that is under way" LIVE_REMEDY);
    }
}

static void qualify_committed(enum quality quality, const char *why, struct table *spaces,
                              struct frame *part)
{
    scalar_qualify(frame_set(part, "heap.committed", frame_number(part, "heap.committed")), quality,
                   why);
    qualify_cells(spaces, "committed", quality, why);
}

void counted_heap_interpret(const struct gc_reading *now, const struct gc_reading *before,
                            struct frame *part)
{
    struct table *spaces = frame_begin_table(part, "spaces");
    fill_spaces(now, spaces);
    set_sizes(now, part);
    set_live(now, before, part);

    if (now->collector->shape == SHAPE_G1 && now->cause[0] == '\0') {
        qualify_committed(QUALITY_ESTIMATE, "G1 counts its archive regions at its first collection",
                          spaces, part);
    }
    const double used = gc_reading_heap_used(now);
    if (gc_reading_is(now, "Epsilon") && now->old.capacity < now->old.max &&
        used + EPSILON_STEP > now->old.capacity) {
        qualify_committed(QUALITY_LOWER_BOUND, "it may have grown since Epsilon last counted",
                          spaces, part);
    }
    struct scalar *total = frame_set(part, "heap.used", used);
    const char *stale = why_stale(now);
    if (stale == NULL) {
        return;
    }
    const enum quality quality = used > 0 ? QUALITY_STALE : QUALITY_ABSENT;
    scalar_qualify(total, quality, stale);
    table_qualify(spaces, QUALITY_STALE, stale);
    qualify_cells(spaces, "used", quality, stale);
    /* The others commit memory only in a pause. */
    if (gc_reading_is(now, "ZGC")) {
        qualify_committed(quality, stale, spaces, part);
    }
}

static void fill_ages(const struct scalars *counters, struct table *ages)
{
    struct column *age_column = table_column(ages, "age");
    struct column *bytes_column = table_column(ages, "bytes");
    char name[] = "sun.gc.generation.0.agetable.bytes.00";
    for (int age = 1; age <= MAX_AGE; age++) {
        name[sizeof name - 3] = (char)('0' + age / 10);
        name[sizeof name - 2] = (char)('0' + age % 10);
        const size_t row = table_add_row(ages);
        age_column->cells[row] = age;
        bytes_column->cells[row] = scalars_number(counters, name);
    }
}

void tenuring_interpret(const struct scalars *counters, const struct gc_reading *now,
                        struct frame *part)
{
    struct table *ages = frame_begin_table(part, "ages");
    if (isnan(scalars_number(counters, "sun.gc.generation.0.agetable.size"))) {
        char note[64];
        snprintf(note, sizeof note, "%s publishes no table of ages", now->collector->name);
        table_qualify(ages, QUALITY_ABSENT, note);
    } else if (slot_finished(&now->slots[0]) == 0) {
        table_qualify(ages, QUALITY_ABSENT, "no young collection has run yet");
    } else {
        fill_ages(counters, ages);
    }
}
