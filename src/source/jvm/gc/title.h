/* How HotSpot names pauses, phases, cycles and VM operations, in its logs and in its memory. */
#pragma once

#include "base/string_view.h"
#include "frame/event.h"

/*
 * Fills kind, name, generation, cause and detail from a title such as "Pause Young (Mixed) (G1
 * Evacuation Pause)". Whatever is no pause and no cycle is taken for a phase.
 */
void title_parse(struct string_view title, struct event *event);

/* The collector that alone has such an event; NULL when several do. */
const char *title_collector(const struct event *event);

/* What a VM operation is, when it is no ordinary safepoint. */
struct vm_operation {
    const char *name;
    const char *pause; /* the name of its GC pause; empty when that varies; NULL for no pause */
    enum generation generation;
};

/* NULL for an ordinary safepoint. */
const struct vm_operation *title_find_operation(struct string_view name);
