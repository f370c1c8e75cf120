#include "frame/frame.h"

#include "base/memory.h"
#include "frame/catalogue.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

struct frame *frame_new(void)
{
    struct frame *frame = memory_alloc(1, sizeof *frame);
    frame_clear(frame);
    return frame;
}

void frame_free(struct frame *frame)
{
    if (frame == NULL) {
        return;
    }
    scalars_free(&frame->metrics);
    scalars_free(&frame->counters);
    for (size_t i = 0; i < frame->table_count; i++) {
        table_free(frame->tables[i]);
    }
    free(frame->events);
    free(frame->coverages.items);
    free(frame->sightings.items);
    free(frame);
}

void frame_clear(struct frame *frame)
{
    frame->time = NAN;
    frame->uptime = NAN;
    frame->pid = 0;
    scalars_clear(&frame->metrics);
    scalars_clear(&frame->counters);
    for (size_t i = 0; i < frame->table_count; i++) {
        table_qualify(frame->tables[i], QUALITY_ABSENT, NULL);
    }
    frame->event_count = 0;
    frame->coverages.count = 0;
    frame->sightings.count = 0;
    frame->pause_counts.known = false;
}

void frame_copy(struct frame *to, const struct frame *from)
{
    to->time = from->time;
    to->uptime = from->uptime;
    to->pid = from->pid;
    scalars_copy(&to->metrics, &from->metrics);
    scalars_copy(&to->counters, &from->counters);
    for (size_t i = 0; i < to->table_count; i++) {
        if (frame_find_table(from, to->tables[i]->name) == NULL) {
            table_qualify(to->tables[i], QUALITY_ABSENT, NULL);
        }
    }
    for (size_t i = 0; i < from->table_count; i++) {
        struct table *copy = frame_add_table(to, from->tables[i]->name);
        if (copy != NULL) {
            table_copy(copy, from->tables[i]);
        }
    }
    coverages_copy(&to->coverages, &from->coverages);
    to->pause_counts = from->pause_counts;
    to->event_count = 0;
    for (size_t i = 0; i < from->event_count; i++) {
        frame_add_event(to, &from->events[i]);
    }
}

bool frame_is_unchanged(const struct frame *frame, const struct frame *copy)
{
    bool is_same = frame->event_count == 0 && frame->metrics.count == copy->metrics.count &&
                   frame->table_count == copy->table_count;
    for (size_t i = 0; i < frame->metrics.count && is_same; i++) {
        const struct scalar *now = &frame->metrics.items[i];
        const struct scalar *then = &copy->metrics.items[i];
        is_same = now->quality == then->quality && same_number(now->number, then->number) &&
                  text_equals(text_get(&now->text), text_get(&then->text));
    }
    for (size_t i = 0; i < frame->table_count && is_same; i++) {
        is_same = frame->tables[i]->stamp == copy->tables[i]->stamp;
    }
    return is_same;
}

static struct scalar *metric(struct frame *frame, const char *name)
{
    const struct scalar *known = scalars_find(&frame->metrics, name);
    if (known != NULL) {
        return &frame->metrics.items[known - frame->metrics.items];
    }
    const struct definition *definition = catalogue_metric(name);
    assert(definition != NULL && "a metric that the catalogue lacks");
    struct scalar *added = scalars_add(&frame->metrics, name, definition->unit, definition->kind);
    assert(added != NULL);
    return added;
}

struct scalar *frame_set(struct frame *frame, const char *name, double number)
{
    struct scalar *scalar = metric(frame, name);
    scalar_set_number(scalar, number);
    return scalar;
}

struct scalar *frame_set_text(struct frame *frame, const char *name, const char *text)
{
    struct scalar *scalar = frame_set(frame, name, NAN);
    if (text != NULL) {
        scalar_set_text(scalar, text);
    }
    return scalar;
}

void frame_set_absent(struct frame *frame, const char *name, const char *why)
{
    scalar_qualify(metric(frame, name), QUALITY_ABSENT, why);
}

double frame_number(const struct frame *frame, const char *name)
{
    return scalars_number(&frame->metrics, name);
}

const char *frame_text(const struct frame *frame, const char *name)
{
    return scalars_text(&frame->metrics, name);
}

static struct table *table_named(const struct frame *frame, const char *name)
{
    for (size_t i = 0; i < frame->table_count; i++) {
        if (text_equals(frame->tables[i]->name, name)) {
            return frame->tables[i];
        }
    }
    return NULL;
}

struct table *frame_add_table(struct frame *frame, const char *name)
{
    struct table *table = table_named(frame, name);
    if (table != NULL) {
        return table;
    }
    char safe[NAME_MAX_SIZE];
    text_copy(safe, sizeof safe, name);
    table = table_named(frame, safe);
    if (table == NULL && frame->table_count < FRAME_MAX_TABLES) {
        table = table_new(safe);
        frame->tables[frame->table_count++] = table;
    }
    return table;
}

struct table *frame_begin_table(struct frame *frame, const char *name)
{
    assert((table_named(frame, name) != NULL || catalogue_table(name) != NULL) &&
           "a table that the catalogue lacks");
    struct table *table = frame_add_table(frame, name);
    assert(table != NULL);
    table_reset(table);
    return table;
}

const struct table *frame_find_table(const struct frame *frame, const char *name)
{
    return table_named(frame, name);
}

const struct table *frame_table(const struct frame *frame, const char *name)
{
    const struct table *table = table_named(frame, name);
    return table != NULL && table->quality != QUALITY_ABSENT ? table : NULL;
}

bool frame_add_event(struct frame *frame, const struct event *event)
{
    if (frame->event_count == FRAME_MAX_EVENTS) {
        event_drop_into(&frame->events[FRAME_MAX_EVENTS - 1], event);
        return false;
    }
    *ARRAY_ADD(frame->events, frame->event_count, frame->event_capacity) = *event;
    return true;
}
