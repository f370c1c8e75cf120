/* Makes one timeline of what all sources give: each event once, or inside one sum. */
#pragma once

#include "frame/frame.h"

struct timeline;

/* `totals_of` is the runtime's. */
struct timeline *timeline_new(uint32_t (*totals_of)(const char *collector));
void timeline_free(struct timeline *timeline);

/*
 * Takes a source's events, coverage and counts. `rank` is its place among the sources, and a later
 * one is better. The events of a source that covers nothing are delivered as they are.
 */
void timeline_take(struct timeline *timeline, size_t rank, const struct frame *part);
/*
 * Adds to `frame` the events that are decided by its uptime, in order of start; with `is_last`, all
 * of them. Returns the totals, as a part to merge over it.
 */
const struct frame *timeline_deliver(struct timeline *timeline, struct frame *frame, bool is_last);
/* Whether all that was taken has been delivered, and shows in the totals. */
bool timeline_is_settled(const struct timeline *timeline);
/* The kinds that would have given the events last delivered their places, by SIGHTING_BIT. */
uint32_t timeline_wanted_sightings(const struct timeline *timeline);
