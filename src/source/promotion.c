#include "source/promotion.h"

/* Young collections are often seconds apart. */
#define RATE_WINDOW 10.0
#define LEAST_WINDOW 1.0

void promotion_add(struct promotion *promotion, struct frame *frame)
{
    static const char note[] = "from the old generation's growth at young collections";
    const struct table *spaces = frame_table(frame, "spaces");
    const double collections = frame_number(frame, "gc.young.count");
    size_t row = 0;
    if (isnan(collections) || !table_find_row(spaces, "name", "old", &row)) {
        return;
    }
    const double old = table_number(table_find(spaces, "used"), row) -
                       fmax(frame_number(frame, "heap.humongous.used"), 0);
    if (!promotion->has_begun) {
        promotion->earlier.time = promotion->later.time = frame->uptime;
    } else if (collections > promotion->collections) {
        promotion->total += promotion->pending + fmax(old - promotion->old, 0);
        promotion->pending = 0;
    } else {
        /* The pause is counted once it has ended, which may be a frame later. */
        promotion->pending = old != promotion->old
                                 ? fmax(promotion->pending + old - promotion->old, 0)
                                 : promotion->pending;
    }
    promotion->has_begun = true;
    promotion->old = old;
    promotion->collections = collections;
    if (frame->uptime - promotion->later.time >= RATE_WINDOW) {
        promotion->earlier = promotion->later;
        promotion->later = (struct promotion_mark){frame->uptime, promotion->total};
    }
    const double seconds = frame->uptime - promotion->earlier.time;
    scalar_qualify(frame_set(frame, "promotion.total", promotion->total), QUALITY_ESTIMATE, note);
    if (seconds >= LEAST_WINDOW) {
        /* By whole seconds, as a rate that crept in each frame would swell a recording. */
        const double rate = (promotion->total - promotion->earlier.total) / floor(seconds + 0.5);
        scalar_qualify(frame_set(frame, "promotion.rate", round_rate(rate)), QUALITY_ESTIMATE,
                       note);
    }
}
