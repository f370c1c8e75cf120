#include "export/jsonl.h"

#include "base/memory.h"
#include "export/format.h"
#include "export/json.h"
#include "history/stops.h"

#include <stdio.h>

static void add_scalars(struct buffer *out, const char *key, const struct scalars *set)
{
    json_open_object(out, key);
    for (size_t i = 0; i < set->count; i++) {
        const struct scalar *scalar = &set->items[i];
        if (scalar->quality == QUALITY_ABSENT) {
            continue;
        }
        if (scalar->kind == KIND_TEXT) {
            json_put_text(out, scalar->name, text_get(&scalar->text));
        } else if (scalar->is_integer) {
            json_put_integer(out, scalar->name, scalar->integer);
        } else {
            json_put_number(out, scalar->name, scalar->number);
        }
    }
    json_close_object(out);
}

static void add_quality(struct buffer *out, const char *name, enum quality quality)
{
    if (quality != QUALITY_EXACT && quality != QUALITY_ABSENT) {
        json_put_text(out, name, quality_name(quality));
    }
}

static void add_qualities(struct buffer *out, const struct frame *frame)
{
    json_open_object(out, "quality");
    for (size_t i = 0; i < frame->metrics.count; i++) {
        add_quality(out, frame->metrics.items[i].name, frame->metrics.items[i].quality);
    }
    for (size_t i = 0; i < frame->table_count; i++) {
        const struct table *table = frame->tables[i];
        add_quality(out, table->name, table->quality);
        for (size_t c = 0; c < table->column_count; c++) {
            char name[2 * NAME_MAX_SIZE];
            snprintf(name, sizeof name, "%s.%s", table->name, table->columns[c].name);
            add_quality(out, name, table->columns[c].quality);
        }
    }
    json_close_object(out);
}

void jsonl_put_table(struct buffer *out, const struct table *table)
{
    json_open_array(out, table->name);
    for (size_t row = 0; row < table->row_count; row++) {
        json_open_object(out, NULL);
        for (size_t i = 0; i < table->column_count; i++) {
            const struct column *column = &table->columns[i];
            if (column->kind == KIND_TEXT) {
                json_put_text(out, column->name, table_text(table, column, row));
            } else {
                json_put_number(out, column->name, table_number(column, row));
            }
        }
        json_close_object(out);
    }
    json_close_array(out);
}

void jsonl_put_event_type(struct buffer *out, const struct event *event)
{
    static const struct {
        enum event_flag flag;
        const char *name;
    } flags[] = {
        {EVENT_CONCURRENT_START, "concurrent-start"},
        {EVENT_EVACUATION_FAILED, "evacuation-failed"},
        {EVENT_UPGRADED, "upgraded"},
        {EVENT_AFTER_YOUNG, "after-young"},
        {EVENT_RELOCATION, "relocation"},
        {EVENT_RESTART, "restart"},
        {EVENT_HELD_UP, "held-up"},
        {EVENT_LAST_DITCH, "last-ditch"},
    };
    json_put_filled_text(out, "phase_class", phase_class_name(event->type.phase));
    json_put_filled_text(out, "cause_class", cause_class_name(event->type.cause));
    if (event->type.flags != 0) {
        json_open_array(out, "flags");
        for (size_t i = 0; i < COUNT_OF(flags); i++) {
            json_put_text(out, NULL,
                          (event->type.flags & flags[i].flag) != 0 ? flags[i].name : NULL);
        }
        json_close_array(out);
    }
    if (stops_hold_of(event).is_sum) {
        json_put_bool(out, "sum", true);
    }
    char room[TEXT_MAX_SIZE];
    json_put_filled_text(out, "site", stack_site(event->stack));
    json_put_filled_text(out, "stack", stack_text(event->stack, room));
    json_put_number(out, "stopped", round_to_microseconds(stops_of_event(event)));
}

void jsonl_put_event(struct buffer *out, const struct event *event)
{
    json_put_text(out, "kind", event_kind_name(event->kind));
    json_put_filled_text(out, "name", event->name);
    json_put_number(out, "start", event->start);
    json_put_number(out, "duration", event->duration);
    json_put_number(out, "span", event->span);
    json_put_number(out, "count", event->count);
    json_put_number(out, "cycle", event->cycle);
    json_put_filled_text(out, "cause", event->cause);
    json_put_filled_text(out, "generation", generation_name(event->generation));
    json_put_filled_text(out, "thread", event->thread);
    json_put_number(out, "to_safepoint", event->to_safepoint);
    json_put_number(out, "heap_before", event->heap_before);
    json_put_number(out, "heap_after", event->heap_after);
    json_put_filled_text(out, "detail", event->detail);
    json_put_bool(out, "exact", event->exact);
    jsonl_put_event_type(out, event);
}

void jsonl_add_frame(struct buffer *out, const struct frame *frame)
{
    json_open_object(out, NULL);
    json_put_number(out, "time", frame->time);
    json_put_number(out, "uptime", frame->uptime);
    if (frame->pid != 0) {
        json_put_integer(out, "pid", frame->pid);
    }
    add_scalars(out, "metrics", &frame->metrics);
    add_qualities(out, frame);
    add_scalars(out, "counters", &frame->counters);
    json_open_object(out, "tables");
    for (size_t i = 0; i < frame->table_count; i++) {
        if (frame->tables[i]->quality != QUALITY_ABSENT) {
            jsonl_put_table(out, frame->tables[i]);
        }
    }
    json_close_object(out);
    json_open_array(out, "events");
    for (size_t i = 0; i < frame->event_count; i++) {
        json_open_object(out, NULL);
        jsonl_put_event(out, &frame->events[i]);
        json_close_object(out);
    }
    json_close_array(out);
    json_close_object(out);
    buffer_add_byte(out, '\n');
}

static bool add_line(void *state, const struct frame *frame, struct buffer *out, struct error *err)
{
    (void)state;
    (void)err;
    jsonl_add_frame(out, frame);
    return true;
}

const struct export_format jsonl_format = {.name = "jsonl", .add = add_line};
