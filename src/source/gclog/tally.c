#include "source/gclog/tally.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct total_names total_names(enum total_kind kind)
{
    static const struct total_names names[TOTAL_LIMIT] = {
        [TOTAL_PAUSES] = {"gc.pause.count", "gc.pause.time"},
        [TOTAL_YOUNG] = {"gc.young.count", "gc.young.time"},
        [TOTAL_FULL] = {"gc.full.count", "gc.full.time"},
        [TOTAL_DEGENERATED] = {"gc.degenerated.count", "gc.degenerated.time"},
        [TOTAL_PACING] = {NULL, "pacing.time"},
        [TOTAL_STALLS] = {"stall.count", "stall.time"},
        [TOTAL_RELOCATION_STALLS] = {"stall.relocation.count", "stall.relocation.time"},
    };
    return names[kind];
}

static unsigned totals_of(const struct event *event)
{
    const char *name = event->name;
    switch (event->kind) {
    case EVENT_PACING:
        return 1U << TOTAL_PACING;
    case EVENT_STALL:
        return 1U << (text_starts_with(name, "Relocation") ? TOTAL_RELOCATION_STALLS
                                                           : TOTAL_STALLS);
    case EVENT_PAUSE:
        break;
    default:
        return 0;
    }
    unsigned totals = 1U << TOTAL_PAUSES;
    if (text_equals(name, "Young") || text_equals(name, "Mixed")) {
        totals |= 1U << TOTAL_YOUNG;
    } else if (text_equals(name, "Full") || strstr(event->detail, "upgraded to full") != NULL) {
        totals |= 1U << TOTAL_FULL;
    }
    return text_equals(name, "Degenerated GC") ? totals | 1U << TOTAL_DEGENERATED : totals;
}

static struct thread_waits *waits_of(struct tally *tally, const char *thread)
{
    uint32_t id = 0;
    if (!string_pool_find(&tally->thread_names, thread, &id)) {
        if (tally->thread_names.count == TALLY_MAX_THREADS) {
            return NULL;
        }
        id = string_pool_intern(&tally->thread_names, thread);
        tally->threads =
            memory_grow(tally->threads, &tally->thread_capacity, id + 1, sizeof *tally->threads);
    }
    return &tally->threads[id];
}

unsigned tally_add(struct tally *tally, const struct event *event)
{
    const unsigned changed = totals_of(event);
    for (size_t kind = 0; changed >> kind != 0; kind++) {
        if (changed & 1U << kind) {
            tally->totals[kind].count++;
            tally->totals[kind].time += event->duration;
        }
    }
    if (event->kind == EVENT_PAUSE) {
        tally->longest_pause = fmax(tally->longest_pause, event->duration);
    }
    const bool by_thread = changed & (1U << TOTAL_PACING | 1U << TOTAL_STALLS);
    struct thread_waits *waits = by_thread ? waits_of(tally, event->thread) : NULL;
    if (waits != NULL && event->kind == EVENT_PACING) {
        waits->paced_time += event->duration;
    } else if (waits != NULL) {
        waits->stalls.count++;
        waits->stalls.time += event->duration;
    }
    return changed;
}

static void write_row(const struct tally *tally, uint32_t row, bool pacing, struct table *table)
{
    const struct thread_waits *waits = &tally->threads[row];
    if (pacing) {
        table_column(table, "paced_time")->cells[row] = round_to_microseconds(waits->paced_time);
    } else {
        table_column(table, "stall_time")->cells[row] = round_to_microseconds(waits->stalls.time);
        table_column(table, "stall_count")->cells[row] = waits->stalls.count;
    }
}

static void add_rows(const struct tally *tally, bool pacing, struct table *table)
{
    for (uint32_t row = (uint32_t)table->row_count; row < tally->thread_names.count; row++) {
        table_set_text(table, table_column(table, "name"), table_add_row(table),
                       string_pool_get(&tally->thread_names, row));
        write_row(tally, row, pacing, table);
    }
}

struct table *tally_write_threads(const struct tally *tally, bool pacing, struct frame *frame)
{
    struct table *table = frame_begin_table(frame, "threads");
    table_column(table, "name");
    table_column(table, pacing ? "paced_time" : "stall_time");
    if (!pacing) {
        table_column(table, "stall_count");
    }
    add_rows(tally, pacing, table);
    return table;
}

void tally_update_thread(const struct tally *tally, const struct event *wait, struct frame *frame)
{
    const bool pacing = wait->kind == EVENT_PACING;
    struct table *table = frame_add_table(frame, "threads");
    uint32_t row = 0;
    if (table->quality == QUALITY_ABSENT) {
        tally_write_threads(tally, pacing, frame);
    } else if (string_pool_find(&tally->thread_names, wait->thread, &row)) {
        add_rows(tally, pacing, table);
        write_row(tally, row, pacing, table);
        table_touch(table);
    }
}

void tally_free(struct tally *tally)
{
    string_pool_free(&tally->thread_names);
    free(tally->threads);
    *tally = (struct tally){0};
}

void total_offer(struct joined_total *total, const char *name, double own,
                 enum tally_coverage coverage, const struct frame *so_far, struct frame *part)
{
    const struct scalar *earlier = scalars_find(&so_far->metrics, name);
    const enum quality quality = earlier != NULL ? earlier->quality : QUALITY_ABSENT;
    const double said = quality != QUALITY_ABSENT ? earlier->number : NAN;
    if (!total->joined && !isnan(said)) {
        total->base = coverage == COVERS_ALL ? 0 : fmax(0, said - own);
        total->joined = true;
    } else if (coverage == COVERS_GAP) {
        total->base += fmax(0, (said - total->earlier) - (own - total->own));
    }
    total->earlier = said;
    total->own = own;
    if (quality == QUALITY_EXACT) {
        frame_set(part, name, NAN);
        return;
    }
    struct scalar *scalar = frame_set(part, name, round_to_microseconds(total->base + own));
    if (coverage != COVERS_ALL && total->joined && quality != QUALITY_LOWER_BOUND) {
        scalar_qualify(scalar, QUALITY_ESTIMATE,
                       "exact for the events that heaptop saw; estimated for the time before");
    } else if (coverage != COVERS_ALL) {
        scalar_qualify(scalar, QUALITY_LOWER_BOUND,
                       "counts the events that heaptop saw, which do not go back to the start");
    }
}

bool tally_applies(const struct tally *tally, enum total_kind kind, const char *collector)
{
    if (tally->totals[kind].count > 0 || collector == NULL) {
        return tally->totals[kind].count > 0;
    }
    const bool is_zgc = text_equals(collector, "ZGC");
    const bool is_shenandoah = text_equals(collector, "Shenandoah");
    switch (kind) {
    case TOTAL_YOUNG:
        return !is_zgc && !is_shenandoah;
    case TOTAL_DEGENERATED:
        return is_shenandoah;
    case TOTAL_STALLS:
    case TOTAL_RELOCATION_STALLS:
        return is_zgc;
    case TOTAL_FULL:
        return !is_zgc;
    default:
        return kind == TOTAL_PAUSES;
    }
}

void tally_offer_pauses(const struct tally *tally, struct joined_pauses *joined,
                        enum tally_coverage coverage, const struct frame *so_far,
                        struct frame *part)
{
    const char *collector = frame_text(so_far, "gc.collector");
    for (enum total_kind kind = TOTAL_PAUSES; kind <= TOTAL_DEGENERATED; kind++) {
        if (tally_applies(tally, kind, collector)) {
            const struct total *own = &tally->totals[kind];
            const struct total_names names = total_names(kind);
            total_offer(&joined->counts[kind], names.count, own->count, coverage, so_far, part);
            total_offer(&joined->times[kind], names.time, own->time, coverage, so_far, part);
        }
    }
    const struct scalar *earlier = scalars_find(&so_far->metrics, "gc.pause.max");
    const bool adds =
        coverage != COVERS_ALL && earlier != NULL && earlier->quality >= QUALITY_LOWER_BOUND;
    const double longest = fmax(tally->longest_pause, adds ? earlier->number : 0);
    struct scalar *scalar = frame_set(part, "gc.pause.max", longest > 0 ? longest : NAN);
    if (longest > 0 && coverage != COVERS_ALL) {
        scalar_qualify(scalar, QUALITY_LOWER_BOUND, "of the pauses that heaptop saw");
    }
}
