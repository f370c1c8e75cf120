#include "session/playback/baseline.h"

#include "frame/catalogue.h"

#include <string.h>

bool baseline_applies(const char *table)
{
    const struct table_definition *definition = catalogue_table(table);
    if (definition == NULL) {
        return false;
    }
    const struct definition *column = definition->columns;
    while (column->name != NULL && !text_ends_with(column->name, BASELINE_SUFFIX)) {
        column++;
    }
    return column->name != NULL;
}

bool baseline_set(struct baseline *baseline, const struct frame *frame)
{
    struct frame *then = frame_new();
    then->uptime = frame->uptime;
    for (size_t i = 0; i < frame->table_count; i++) {
        if (frame->tables[i]->quality != QUALITY_ABSENT &&
            baseline_applies(frame->tables[i]->name)) {
            table_copy(frame_add_table(then, frame->tables[i]->name), frame->tables[i]);
        }
    }
    if (then->table_count == 0) {
        frame_free(then);
        return false;
    }
    baseline_clear(baseline);
    baseline->then = then;
    return true;
}

void baseline_clear(struct baseline *baseline)
{
    frame_free(baseline->then);
    frame_free(baseline->compared);
    *baseline = (struct baseline){0};
}

/* A row that has gone holds nothing now, and that is a change too. */
static void add_lost_rows(struct table *now, const struct table *then, const char *key)
{
    for (size_t old = 0; old < then->row_count && now->row_count < TABLE_MAX_ROWS; old++) {
        const char *name = table_text_at(then, key, old);
        size_t row = 0;
        if (name == NULL || table_find_row(now, key, name, &row)) {
            continue;
        }
        row = table_add_row(now);
        for (size_t i = 0; i < now->column_count; i++) {
            struct column *column = &now->columns[i];
            if (text_equals(column->name, key)) {
                table_set_text(now, column, row, name);
            } else if (column->kind == KIND_GAUGE && column->quality != QUALITY_ABSENT) {
                column->cells[row] = 0;
            }
        }
    }
}

static void add_change(struct table *now, const struct table *then, const char *key,
                       const char *change_name)
{
    char name[NAME_MAX_SIZE];
    text_copy_bytes(name, sizeof name, change_name, strlen(change_name) - strlen(BASELINE_SUFFIX));
    const struct column *present = table_find(now, name);
    const struct column *past = table_find(then, name);
    struct column *change = table_add_column(now, change_name, UNIT_BYTES, KIND_GAUGE);
    if (present == NULL || past == NULL || change == NULL) {
        return;
    }
    for (size_t row = 0; row < now->row_count; row++) {
        const char *id = table_text_at(now, key, row);
        size_t old = 0;
        const bool was_there = id != NULL && table_find_row(then, key, id, &old);
        change->cells[row] = table_number(present, row) - (was_there ? table_number(past, old) : 0);
    }
    if (present->quality < QUALITY_EXACT || past->quality < QUALITY_EXACT ||
        then->quality < QUALITY_EXACT) {
        column_qualify(change, QUALITY_ESTIMATE, "one of the two values is not exact");
    }
}

static void compare_table(struct table *now, const struct table *then)
{
    const struct table_definition *definition = catalogue_table(then->name);
    /* A sample lists only the largest, so what has left it need not have gone. */
    if (!text_equals(now->name, "classes")) {
        add_lost_rows(now, then, definition->key);
    }
    for (const struct definition *column = definition->columns; column->name != NULL; column++) {
        if (text_ends_with(column->name, BASELINE_SUFFIX)) {
            add_change(now, then, definition->key, column->name);
        }
    }
    table_touch(now);
}

const struct frame *baseline_compare(struct baseline *baseline, const struct frame *frame,
                                     uint64_t stamp)
{
    if (baseline->then == NULL) {
        return frame;
    }
    if (baseline->compared == NULL) {
        baseline->compared = frame_new();
    } else if (baseline->stamp == stamp) {
        return baseline->compared;
    }
    baseline->stamp = stamp;
    frame_copy(baseline->compared, frame);
    frame_set(baseline->compared, "baseline.age", frame->uptime - baseline->then->uptime);
    for (size_t i = 0; i < baseline->then->table_count; i++) {
        const struct table *then = baseline->then->tables[i];
        if (frame_table(frame, then->name) != NULL) {
            compare_table(frame_add_table(baseline->compared, then->name), then);
        }
    }
    return baseline->compared;
}
