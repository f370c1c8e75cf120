/* Reads earlier frames for the events that the cache lacks. */
#pragma once

#include "session/playback/event_cache.h"
#include "session/playback/playhead.h"

/* Files the events of `kinds` back to `from`, as far as the budget, frames and rings allow. */
void event_backfill(struct playhead *playhead, uint32_t kinds, double from);
/* Goes back some minutes more for those kinds of which only a few are at hand. */
void event_backfill_few(struct playhead *playhead, uint32_t kinds);
