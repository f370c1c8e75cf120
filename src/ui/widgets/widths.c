#include "ui/widgets/widths.h"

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

/* A cell at a time to each in turn, so that all grow alike. */
static int grow(struct slot *slots, size_t count, int room, bool to_most)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < count && room > 0; i++) {
            if (slots[i].width > 0 &&
                slots[i].width < (to_most ? slots[i].most : slots[i].wanted)) {
                slots[i].width++;
                room--;
                grew = true;
            }
        }
    }
    return room;
}

void widths_share(struct slot *slots, size_t count, int width)
{
    for (size_t i = 0; i < count; i++) {
        slots[i].width = slots[i].least;
    }
    while (room_left(slots, count, width) < 0 && drop_one(slots, count, width)) {
    }
    grow(slots, count, grow(slots, count, room_left(slots, count, width), false), true);
    int x = 0;
    for (size_t i = 0; i < count; i++) {
        slots[i].x = x;
        x += slots[i].width > 0 ? slots[i].width + COLUMN_GAP : 0;
    }
}
