#include "source/events/wait_table.h"

#include "base/memory.h"
#include "source/derived_metrics.h"

#include <stdlib.h>

#define WRITE_PERIOD 1.0
#define UNSEEN "[not seen]"

/* Past so many rows a wait loses its stack, and past twice as many its pool too. */
enum { MOST_ROWS = 512 };

struct wait_sum {
    enum event_kind kind;
    uint32_t stack;
    char pool[NAME_MAX_SIZE];
    double time;
};

static uint64_t key_of(const struct wait_sum *sum)
{
    return (text_hash(sum->pool) * 31 + sum->kind) * 0x9E3779B97F4A7C15 + sum->stack;
}

void wait_table_add(struct wait_table *waits, const struct event *event)
{
    if ((EVENT_BIT(event->kind) & THREAD_WAIT_KINDS) == 0 || !(event->duration > 0)) {
        return;
    }
    struct wait_sum sum = {.kind = event->kind, .stack = event->stack};
    derived_metrics_pool_name(event->thread[0] != '\0' ? event->thread : UNSEEN, sum.pool,
                              sizeof sum.pool);
    if (waits->count >= MOST_ROWS && key_map_get(&waits->by_key, key_of(&sum)) == KEY_MISSING) {
        sum.stack = stack_parse(FRAME_OTHER);
        if (waits->count >= 2 * MOST_ROWS) {
            text_copy(sum.pool, sizeof sum.pool, FRAME_OTHER);
        }
    }
    size_t row = key_map_get(&waits->by_key, key_of(&sum));
    if (row == KEY_MISSING) {
        row = waits->count;
        key_map_set(&waits->by_key, key_of(&sum), row);
        *ARRAY_ADD(waits->sums, waits->count, waits->capacity) = sum;
    }
    waits->sums[row].time += event->duration;
    waits->has_changed = true;
}

/* Rows are only added, so the texts of the earlier ones stay. */
static void write_rows(struct wait_table *waits)
{
    struct table *table = waits->table;
    for (size_t row = table->row_count; row < waits->count; row++) {
        const struct wait_sum *sum = &waits->sums[row];
        const uint32_t stack = sum->stack != NO_STACK ? sum->stack : stack_parse(UNSEEN);
        char room[TEXT_MAX_SIZE];
        table_put(table, "id", table_add_row(table), (double)row);
        table_put_text(table, "kind", row, event_kind_name(sum->kind));
        table_put_text(table, "thread", row, sum->pool);
        table_put_text(table, "site", row, stack_site(stack));
        table_put_text(table, "stack", row, stack_text(stack, room));
    }
    struct column *times = table_column(table, "time");
    for (size_t row = 0; row < waits->count; row++) {
        times->cells[row] = round_to_microseconds(waits->sums[row].time);
    }
    column_qualify(times, QUALITY_ESTIMATE, "places are sampled, since heaptop began watching");
    table_touch(table);
}

void wait_table_publish(struct wait_table *waits, double uptime, bool is_last, struct frame *part)
{
    if (waits->has_changed && waits->table == NULL) {
        waits->table = table_new("waits");
        table_reset(waits->table);
        waits->written_at = -INFINITY;
    }
    if (waits->has_changed && (is_last || uptime >= waits->written_at + WRITE_PERIOD)) {
        write_rows(waits);
        waits->has_changed = false;
        waits->written_at = uptime;
    }
    if (waits->table != NULL) {
        table_copy(frame_add_table(part, "waits"), waits->table);
    }
}

void wait_table_free(struct wait_table *waits)
{
    free(waits->sums);
    key_map_free(&waits->by_key);
    table_free(waits->table);
}
