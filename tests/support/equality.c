#include "support/equality.h"

bool event_equal(const struct event *a, const struct event *b)
{
    return a->kind == b->kind && a->generation == b->generation && a->exact == b->exact &&
           same_number(a->start, b->start) && same_number(a->duration, b->duration) &&
           same_number(a->span, b->span) && same_number(a->count, b->count) &&
           same_number(a->cycle, b->cycle) && same_number(a->to_safepoint, b->to_safepoint) &&
           same_number(a->heap_before, b->heap_before) &&
           same_number(a->heap_after, b->heap_after) && text_equals(a->name, b->name) &&
           text_equals(a->cause, b->cause) && text_equals(a->thread, b->thread) &&
           text_equals(a->detail, b->detail);
}

static bool scalar_equal(const struct scalar *a, const struct scalar *b)
{
    if (a->unit != b->unit || a->kind != b->kind || a->quality != b->quality ||
        !text_equals(text_get(&a->note), text_get(&b->note))) {
        return false;
    }
    if (a->quality == QUALITY_ABSENT) {
        return true;
    }
    if (a->kind == KIND_TEXT) {
        return text_equals(text_get(&a->text), text_get(&b->text));
    }
    return a->is_integer == b->is_integer &&
           (a->is_integer ? a->integer == b->integer : a->number == b->number);
}

static bool contains_all(const struct scalars *set, const struct scalars *wanted)
{
    for (size_t i = 0; i < wanted->count; i++) {
        const struct scalar *item = &wanted->items[i];
        const struct scalar *found = scalars_find(set, item->name);
        if (!scalar_is_blank(item) && (found == NULL || !scalar_equal(item, found))) {
            return false;
        }
    }
    return true;
}

static bool scalars_equal(const struct scalars *a, const struct scalars *b)
{
    return contains_all(a, b) && contains_all(b, a);
}

static bool cells_equal(const struct table *a, const struct column *in_a, const struct table *b,
                        const struct column *in_b, size_t row)
{
    const double left = table_number(in_a, row);
    const double right = table_number(in_b, row);
    if (isnan(left) || isnan(right)) {
        return isnan(left) && isnan(right);
    }
    return in_a->kind == KIND_TEXT ? text_equals(table_text(a, in_a, row), table_text(b, in_b, row))
                                   : left == right;
}

static bool has_column(const struct table *table, const struct table *other,
                       const struct column *wanted)
{
    const struct column *found = table_find(table, wanted->name);
    if (found == NULL || found->unit != wanted->unit || found->kind != wanted->kind ||
        found->quality != wanted->quality ||
        !text_equals(text_get(&found->note), text_get(&wanted->note))) {
        return false;
    }
    for (size_t row = 0; row < table->row_count; row++) {
        if (!cells_equal(table, found, other, wanted, row)) {
            return false;
        }
    }
    return true;
}

static bool has_all_columns(const struct table *table, const struct table *other)
{
    for (size_t i = 0; i < other->column_count; i++) {
        if (!column_is_blank(&other->columns[i]) && !has_column(table, other, &other->columns[i])) {
            return false;
        }
    }
    return true;
}

static bool table_equal(const struct table *a, const struct table *b)
{
    return a->quality == b->quality && a->row_count == b->row_count &&
           text_equals(text_get(&a->note), text_get(&b->note)) && has_all_columns(a, b) &&
           has_all_columns(b, a);
}

static bool has_all_tables(const struct frame *frame, const struct frame *other)
{
    for (size_t i = 0; i < other->table_count; i++) {
        const struct table *wanted = other->tables[i];
        const struct table *found = frame_find_table(frame, wanted->name);
        if (!table_is_blank(wanted) && (found == NULL || !table_equal(found, wanted))) {
            return false;
        }
    }
    return true;
}

bool frame_equal(const struct frame *a, const struct frame *b)
{
    if (!same_number(a->time, b->time) || !same_number(a->uptime, b->uptime) || a->pid != b->pid ||
        a->event_count != b->event_count) {
        return false;
    }
    for (size_t i = 0; i < a->event_count; i++) {
        if (!event_equal(&a->events[i], &b->events[i])) {
            return false;
        }
    }
    return scalars_equal(&a->metrics, &b->metrics) && scalars_equal(&a->counters, &b->counters) &&
           has_all_tables(a, b) && has_all_tables(b, a);
}
