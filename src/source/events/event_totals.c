#include "source/events/event_totals.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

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
        [TOTAL_EVACUATION_FAILURES] = {"gc.evacuation_failure.count", NULL},
        [TOTAL_HUMONGOUS] = {"gc.humongous.count", NULL},
    };
    return names[kind];
}

bool event_totals_is_young(const struct event *pause)
{
    return pause->type.phase == PHASE_YOUNG || pause->type.phase == PHASE_MIXED ||
           (pause->type.phase == PHASE_UNKNOWN && pause->generation == GENERATION_YOUNG);
}

static unsigned totals_of(const struct event *event)
{
    if (event->kind == EVENT_PACING) {
        return 1U << TOTAL_PACING;
    }
    if (event->kind == EVENT_STALL) {
        const bool relocates = (event->type.flags & EVENT_RELOCATION) != 0;
        return 1U << (relocates ? TOTAL_RELOCATION_STALLS : TOTAL_STALLS);
    }
    if (!event_is_pause_time(event)) {
        return 0;
    }
    return 1U << TOTAL_PAUSES | (unsigned)event_totals_is_young(event) << TOTAL_YOUNG |
           (unsigned)event_is_full(event) << TOTAL_FULL |
           (unsigned)(event->type.phase == PHASE_DEGENERATED) << TOTAL_DEGENERATED |
           (unsigned)((event->type.flags & EVENT_EVACUATION_FAILED) != 0)
               << TOTAL_EVACUATION_FAILURES |
           (unsigned)(event->type.cause == CAUSE_HUMONGOUS) << TOTAL_HUMONGOUS;
}

static struct thread_waits *waits_of(struct event_totals *sums, const char *thread)
{
    uint32_t id = 0;
    if (!string_pool_find(&sums->thread_names, thread, &id)) {
        if (sums->thread_names.count == MOST_WAITING_THREADS) {
            return NULL;
        }
        id = string_pool_intern(&sums->thread_names, thread);
        ARRAY_GROW(sums->threads, sums->thread_capacity, id + 1);
    }
    return &sums->threads[id];
}

unsigned event_totals_add(struct event_totals *sums, const struct event *event)
{
    const unsigned changed = totals_of(event);
    const double count = isnan(event->count) ? 1 : event->count;
    for (size_t kind = 0; changed >> kind != 0; kind++) {
        if (changed & 1U << kind) {
            sums->totals[kind].count += count;
            sums->totals[kind].time += fmax(event->duration, 0);
        }
    }
    if (event->kind == EVENT_PAUSE) {
        sums->longest_pause = fmax(sums->longest_pause, event->duration);
    }
    const bool by_thread =
        (changed & (1U << TOTAL_PACING | 1U << TOTAL_STALLS)) != 0 && event->thread[0] != '\0';
    sums->has_polled_stalls |= event->kind == EVENT_STALL && !event->exact;
    struct thread_waits *waits = by_thread ? waits_of(sums, event->thread) : NULL;
    if (waits != NULL && event->kind == EVENT_PACING) {
        waits->paced_time += event->duration;
    } else if (waits != NULL) {
        waits->stalls.count += count;
        waits->stalls.time +=
            event->duration - (event->exact ? 0 : fmin(STALL_MOST_GUESSED, event->duration / 2));
    }
    return changed;
}

static void write_row(const struct event_totals *sums, uint32_t row, bool pacing,
                      struct table *table)
{
    const struct thread_waits *waits = &sums->threads[row];
    if (pacing) {
        table_put(table, "paced_time", row, round_to_microseconds(waits->paced_time));
    } else {
        table_put(table, "stall_time", row, round_to_microseconds(waits->stalls.time));
        table_put(table, "stall_count", row, waits->stalls.count);
    }
}

static void add_rows(const struct event_totals *sums, bool pacing, struct table *table)
{
    for (uint32_t row = (uint32_t)table->row_count; row < sums->thread_names.count; row++) {
        table_put_text(table, "name", table_add_row(table),
                       string_pool_get(&sums->thread_names, row));
        write_row(sums, row, pacing, table);
    }
}

struct table *event_totals_write_threads(const struct event_totals *sums, bool pacing,
                                         struct frame *frame)
{
    struct table *table = frame_begin_table(frame, "threads");
    table_column(table, "name");
    table_column(table, pacing ? "paced_time" : "stall_time");
    if (!pacing) {
        table_column(table, "stall_count");
    }
    add_rows(sums, pacing, table);
    return table;
}

void event_totals_update_thread(const struct event_totals *sums, const struct event *wait,
                                struct frame *frame)
{
    const bool pacing = wait->kind == EVENT_PACING;
    struct table *table = frame_add_table(frame, "threads");
    uint32_t row = 0;
    if (table->quality == QUALITY_ABSENT) {
        event_totals_write_threads(sums, pacing, frame);
    } else if (string_pool_find(&sums->thread_names, wait->thread, &row)) {
        add_rows(sums, pacing, table);
        write_row(sums, row, pacing, table);
        table_touch(table);
    }
}

void event_totals_free(struct event_totals *sums)
{
    string_pool_free(&sums->thread_names);
    free(sums->threads);
    *sums = (struct event_totals){0};
}
