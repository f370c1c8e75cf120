/* What young collections move to the old generation, from the growth of that. */
#pragma once

#include "frame/frame.h"

struct promotion_mark {
    double time;
    double total;
};

/* Zero-initialised, it knows nothing. */
struct promotion {
    bool has_begun;
    double old; /* at the last frame, less the humongous objects, which are born there */
    double collections;
    double pending; /* growth that no counted collection has explained yet */
    double total;
    struct promotion_mark earlier, later; /* the rate is since the earlier */
};

void promotion_add(struct promotion *promotion, struct frame *frame);
