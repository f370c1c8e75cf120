/* A state that is built from the frames that lead up to the position. */
#pragma once

#include "frame/frame.h"

struct fold_ops {
    /* An empty state. `argument` is good only during the call. */
    void *(*create)(const void *argument);
    /* Each frame in order, up to the position. `time` never runs backwards. */
    void (*add)(void *state, const struct frame *frame, double time);
    /* Empties the state: the position has jumped, and frames will be added afresh. */
    void (*reset)(void *state);
    void (*destroy)(void *state);
    bool is_urgent; /* it is rebuilt in one go, however long its lookback */
};
