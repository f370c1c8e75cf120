#include "source/published/layout.h"

#include "base/memory.h"
#include "frame/catalogue.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const struct scalar *counter_at(const struct scalars *counters, counter_place place)
{
    const struct scalar *counter = place != 0 ? &counters->items[place - 1] : NULL;
    return counter != NULL && counter->quality != QUALITY_ABSENT ? counter : NULL;
}

const char *declared_name(const struct published_layout *layout, const struct scalars *counters,
                          size_t index)
{
    return counters->items[layout->declared[index] - 1].name + strlen(PUBLISHED_COUNTER);
}

/* What follows the prefix and a number below `limit`, or NULL. */
static const char *after_number(const char *name, const char *prefix, size_t limit, size_t *number)
{
    const char *digits = text_after(name, prefix);
    if (digits == NULL || !isdigit((unsigned char)*digits)) {
        return NULL;
    }
    char *rest = NULL;
    *number = strtoul(digits, &rest, 10);
    return *number < limit ? rest : NULL;
}

static void place_thread_entry(struct published_layout *layout, const struct scalars *counters,
                               size_t slot, const char *field, counter_place place)
{
    ARRAY_GROW(layout->threads, layout->thread_capacity, slot + 1);
    struct thread_places *thread = &layout->threads[slot];
    thread->tid = text_equals(field, ".tid") ? place : thread->tid;
    thread->name = text_equals(field, ".name") ? place : thread->name;
    const char *total = text_after(field, ".total.");
    const char *name = total != NULL ? total : text_after(field, ".base.");
    for (size_t i = 0; name != NULL && i < layout->declared_count; i++) {
        if (text_equals(declared_name(layout, counters, i), name)) {
            (total != NULL ? thread->totals : thread->bases)[i] = place;
        }
    }
}

static void place_counter(struct published_layout *layout, const struct scalars *counters,
                          counter_place place)
{
    const char *name = counters->items[place - 1].name;
    size_t number = 0;
    const char *field = after_number(name, PUBLISHED_THREAD, PUBLISHED_THREADS, &number);
    if (field != NULL) {
        place_thread_entry(layout, counters, number, field, place);
    } else if (after_number(name, PUBLISHED_REGION, PUBLISHED_REGIONS, &number) != NULL) {
        ARRAY_GROW(layout->regions, layout->region_capacity, number + 1);
        layout->regions[number] = place;
    } else if (after_number(name, PUBLISHED_EVENT, PUBLISHED_EVENTS, &number) != NULL) {
        layout->events[number] = place;
    } else if (text_starts_with(name, PUBLISHED_COUNTER) &&
               layout->declared_count < PUBLISHED_COUNTERS) {
        layout->declared[layout->declared_count++] = place;
    } else if (catalogue_metric(name) != NULL) {
        *ARRAY_ADD(layout->metrics, layout->metric_count, layout->metric_capacity) = place;
    }
}

void published_layout_update(struct published_layout *layout, const struct scalars *counters)
{
    while (layout->seen < counters->count) {
        place_counter(layout, counters, (counter_place)++layout->seen);
    }
}

void published_layout_free(struct published_layout *layout)
{
    free(layout->threads);
    free(layout->regions);
    free(layout->metrics);
}
