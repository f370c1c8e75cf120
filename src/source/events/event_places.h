/* Gives events the thread and the stack that were seen while they lasted. */
#pragma once

#include "frame/frame.h"

enum { KEPT_SIGHTINGS = 2048 };

/* Zero-initialised, it is empty. */
struct event_places {
    struct sighting *ring; /* KEPT_SIGHTINGS of them, once there is one */
    size_t count;          /* ever */
    uint32_t wanted;       /* the kinds that events have called for, by SIGHTING_BIT */
};

void event_places_take(struct event_places *places, const struct sightings *sightings);
void event_places_annotate(struct event_places *places, struct event *event);
void event_places_free(struct event_places *places);
