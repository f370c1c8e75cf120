#include "ui/widgets/waits/recent_collections.h"

#include <math.h>

static struct event listed_event(const void *session, size_t index)
{
    return session_event(session, index);
}

/* Those that began before `from` lack parts, and so may the first one after. */
static size_t first_whole(const struct collections *collections, double from)
{
    size_t first = 0;
    while (first < collections->count && collections->items[first].start < from) {
        first++;
    }
    return first < collections->count ? first + 1 : first;
}

static bool has_enough(const struct recent_collections *recent, size_t wanted, double since)
{
    return recent->lookback.exhausted ||
           (recent->all.count - recent->first >= wanted && recent->from <= since);
}

void recent_collections_update(struct recent_collections *recent, struct session *session,
                               size_t wanted, double since)
{
    const double position = session_status(session).position;
    struct lookback *lookback = &recent->lookback;
    const double from = lookback->exhausted ? -(double)INFINITY : recent->from;
    if (lookback->seconds > 0 && position > from && has_enough(recent, wanted, since)) {
        const struct event_list list = session_events(session, COLLECTION_KINDS, from, INFINITY);
        if (list.stamp == recent->stamp && list.count == recent->all.event_count) {
            return;
        }
    }
    *lookback = (struct lookback){.seconds = fmax(position - since, 0) / LOOKBACK_GROWTH};
    do {
        const struct event_list list =
            moment_look_further_back(lookback, session, COLLECTION_KINDS);
        recent->stamp = list.stamp;
        recent->from = position - lookback->seconds;
        collections_assemble(&recent->all, listed_event, session, list.count);
        recent->first = lookback->exhausted ? 0 : first_whole(&recent->all, recent->from);
    } while (!has_enough(recent, wanted, since));
}
