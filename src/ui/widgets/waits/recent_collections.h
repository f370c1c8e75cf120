/* The collections up to a session's position, from no further back than a list of them needs. */
#pragma once

#include "analysis/collections.h"
#include "ui/widgets/waits/moment.h"

/* Zero-initialised, it is empty. */
struct recent_collections {
    struct collections all;
    size_t first; /* those before it may lack parts, and are not to be shown */
    struct lookback lookback;
    double from;
    uint64_t stamp;
};

/*
 * Holds at least the `wanted` newest collections, if there are so many, and all `since` that time.
 * Afterwards session_event reads the list that `all.owners` is about.
 */
void recent_collections_update(struct recent_collections *recent, struct session *session,
                               size_t wanted, double since);
