/* A state that is built from the frames that lead up to the position. */
#pragma once

#include "frame/frame.h"

struct fold_ops {
    size_t state_size; /* it starts zeroed, and is reset before its first frame */
    void (*init)(void *state, const void *argument); /* may be NULL; `argument` does not last */
    /* Each frame in order, up to the position. `time` never runs backwards. */
    void (*add)(void *state, const struct frame *frame, double time);
    /* Empties the state: the position has jumped, and frames will be added afresh. */
    void (*reset)(void *state);
    void (*release)(void *state); /* frees what the state points to; may be NULL */
    bool is_urgent;               /* it is rebuilt in one go, however long its lookback */
};
