#include "ui/widgets/widths.h"

#include "ui/canvas/rect.h"

static int room_left(const struct slot *slots, size_t count, int width)
{
    for (size_t i = 0; i < count; i++) {
        width -= slots[i].width > 0 ? slots[i].width + COLUMN_GAP : 0;
    }
    return width + COLUMN_GAP;
}

/* False when only one is left; that one is then cut to `width`. */
static bool drop_one(struct slot *slots, size_t count, int width)
{
    struct slot *weakest = NULL;
    size_t shown = 0;
    for (size_t i = 0; i < count; i++) {
        if (slots[i].width > 0) {
            shown++;
            weakest =
                weakest == NULL || slots[i].priority <= weakest->priority ? &slots[i] : weakest;
        }
    }
    if (weakest != NULL) {
        weakest->width = shown > 1 || width < 0 ? 0 : width;
    }
    return shown > 1;
}

static bool wants_more(const struct slot *slot, int limit)
{
    return slot->width > 0 && slot->width < limit;
}

/* One after another, since a few whole bars are of more use than a stub of each. */
static int grant_wanted(struct slot *slots, size_t count, int room)
{
    while (room > 0) {
        struct slot *first = NULL;
        for (size_t i = 0; i < count; i++) {
            if (wants_more(&slots[i], slots[i].wanted) &&
                (first == NULL || slots[i].priority > first->priority)) {
                first = &slots[i];
            }
        }
        if (first == NULL) {
            break;
        }
        if (first->width + room < first->useful) {
            first->wanted = first->most = first->width;
        }
        const int more = int_min(room, first->wanted - first->width);
        first->width += more;
        room -= more;
    }
    return room;
}

/* A cell at a time to each in turn, so that all grow alike. */
static void share_rest(struct slot *slots, size_t count, int room)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < count && room > 0; i++) {
            if (wants_more(&slots[i], slots[i].most)) {
                slots[i].width++;
                room--;
                grew = true;
            }
        }
    }
}

void widths_share(struct slot *slots, size_t count, int width)
{
    for (size_t i = 0; i < count; i++) {
        slots[i].width = slots[i].least;
    }
    while (room_left(slots, count, width) < 0 && drop_one(slots, count, width)) {
    }
    share_rest(slots, count, grant_wanted(slots, count, room_left(slots, count, width)));
    int x = 0;
    for (size_t i = 0; i < count; i++) {
        slots[i].x = x;
        x += slots[i].width > 0 ? slots[i].width + COLUMN_GAP : 0;
    }
}
