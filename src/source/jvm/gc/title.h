/* How HotSpot names pauses, phases, cycles and VM operations, in its logs and in its memory. */
#pragma once

#include "frame/event.h"
#include "source/jvm/gclog/scan.h"

/*
 * Fills kind, name, generation, cause and detail from a title such as "Pause Young (Mixed) (G1
 * Evacuation Pause)". Whatever is no pause and no cycle is taken for a phase.
 */
void title_parse(struct piece title, struct event *event);

/* The collector that alone has such an event; NULL when several do. */
const char *title_collector(const struct event *event);

/* What a VM operation is, when it is no ordinary safepoint. */
struct operation {
    const char *name;
    const char *pause; /* the name of its GC pause; empty when that varies; NULL for no pause */
    enum generation generation;
};

/* NULL for an ordinary safepoint. */
const struct operation *operation_find(struct piece name);
