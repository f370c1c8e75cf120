#include "source/published/threads.h"

#include "base/memory.h"
#include "frame/catalogue.h"
#include "source/rate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct slot_history {
    double inner_tid;
    double tid;
    struct rate allocation;
    double paced_time;
    double paced_count;
};

double published_number(double number, enum unit unit)
{
    return unit == UNIT_NANOSECONDS ? round_to_microseconds(number / 1e9) : number;
}

static struct column *column_for(struct table *table, const char *counter, enum unit unit)
{
    static const struct {
        const char *counter;
        const char *column;
    } renamed[] = {
        {"pacing.time", "paced_time"},
        {"pacing.count", "paced_count"},
        {"evacuation.bytes", "evacuated_bytes"},
    };
    char name[NAME_MAX_SIZE];
    text_copy(name, sizeof name, counter);
    for (size_t i = 0; i < COUNT_OF(renamed); i++) {
        if (text_equals(counter, renamed[i].counter)) {
            text_copy(name, sizeof name, renamed[i].column);
        }
    }
    for (char *dot = strchr(name, '.'); dot != NULL; dot = strchr(dot, '.')) {
        *dot = '_';
    }
    const enum unit shown = unit == UNIT_NANOSECONDS ? UNIT_SECONDS : unit;
    const struct definition *known = catalogue_column("threads", name);
    if (known != NULL && (known->kind != KIND_COUNTER || known->unit != shown)) {
        return NULL;
    }
    return table_add_column(table, name, shown, KIND_COUNTER);
}

static int64_t integer_at(const struct scalars *counters, counter_place place)
{
    const struct scalar *counter = counter_at(counters, place);
    return counter != NULL && counter->is_integer ? counter->integer : 0;
}

static void add_rows(struct published_threads *threads, const struct published_layout *layout,
                     const struct scalars *counters, const struct process *process,
                     struct table *table)
{
    struct column *tids = table_column(table, "tid");
    struct column *names = table_column(table, "name");
    for (size_t slot = 0; slot < layout->thread_capacity; slot++) {
        const int64_t inner = integer_at(counters, layout->threads[slot].tid);
        struct slot_history *history = &threads->slots[slot];
        if (inner <= 0 || inner > INT32_MAX) {
            history->inner_tid = 0;
            continue;
        }
        if (history->inner_tid != (double)inner) {
            const pid_t tid =
                process != NULL ? process_host_tid(process, (pid_t)inner) : (pid_t)inner;
            *history = (struct slot_history){
                .inner_tid = (double)inner, .tid = tid != 0 ? tid : (double)NAN, .paced_time = NAN};
        }
        const struct scalar *name = counter_at(counters, layout->threads[slot].name);
        const size_t row = table_add_row(table);
        tids->cells[row] = history->tid;
        table_set_text(table, names, row, name != NULL ? text_get(&name->text) : NULL);
    }
}

static void add_counter(const struct published_threads *threads,
                        const struct published_layout *layout, const struct scalars *counters,
                        size_t index, struct frame *part)
{
    const char *name = declared_name(layout, counters, index);
    const enum unit unit = counters->items[layout->declared[index] - 1].unit;
    struct column *column = column_for(frame_add_table(part, "threads"), name, unit);
    uint64_t sum = 0; /* unsigned, so that a hostile file wraps it and no more */
    size_t row = 0;
    for (size_t slot = 0; slot < layout->thread_capacity; slot++) {
        const int64_t total = integer_at(counters, layout->threads[slot].totals[index]);
        const int64_t base = integer_at(counters, layout->threads[slot].bases[index]);
        sum += (uint64_t)total;
        if (threads->slots[slot].inner_tid != 0 && column != NULL) {
            column->cells[row++] = published_number(fmax((double)total - (double)base, 0), unit);
        }
    }
    struct scalar *total = scalars_add(&part->counters, name, unit, KIND_COUNTER);
    if (total != NULL) {
        scalar_set_integer(total, (int64_t)sum);
    }
}

/* The program reads no clock to count, so a wait is known only to lie between two samples. */
static void add_pacing(struct slot_history *history, size_t row, double from, double to,
                       struct frame *part)
{
    const struct table *table = frame_table(part, "threads");
    const double time = table_number(table_find(table, "paced_time"), row);
    const double count = table_number(table_find(table, "paced_count"), row);
    if (time > history->paced_time) {
        struct event event = event_make(EVENT_PACING, "Pacing", from,
                                        round_to_microseconds(time - history->paced_time));
        const char *name = table_text_at(table, "name", row);
        text_copy(event.thread, sizeof event.thread, name != NULL ? name : "");
        event.exact = false;
        event.span = round_to_milliseconds(to - from);
        event.count = count > history->paced_count ? count - history->paced_count : (double)NAN;
        frame_add_event(part, &event);
    }
    history->paced_time = time;
    history->paced_count = count;
}

void published_threads_read(struct published_threads *threads,
                            const struct published_layout *layout, const struct scalars *counters,
                            const struct process *process, double uptime, struct frame *part)
{
    ARRAY_GROW(threads->slots, threads->capacity, layout->thread_capacity);
    struct table *table = frame_begin_table(part, "threads");
    add_rows(threads, layout, counters, process, table);
    struct column *rates = table_column(table, "alloc_rate");
    for (size_t index = 0; index < layout->declared_count; index++) {
        add_counter(threads, layout, counters, index, part);
    }
    const struct column *allocated = table_find(table, "alloc_total");
    size_t row = 0;
    for (size_t slot = 0; slot < layout->thread_capacity; slot++) {
        struct slot_history *history = &threads->slots[slot];
        if (history->inner_tid != 0) {
            rates->cells[row] =
                rate_update(&history->allocation, uptime, table_number(allocated, row));
            add_pacing(history, row++, threads->sampled_at, uptime, part);
        }
    }
    if (allocated == NULL) {
        column_qualify(rates, QUALITY_ABSENT, "the program has no counter named alloc.total");
    }
    threads->sampled_at = uptime;
}

void published_threads_free(struct published_threads *threads)
{
    free(threads->slots);
}
