/* Folds old pauses, stalls and pacing into a few sums. Zero-initialised, it is empty. */
#pragma once

#include "frame/frame.h"

struct sums {
    struct string_pool keys;
    struct event *events; /* by the id of the key */
    size_t capacity;
    double longest_pause; /* of all that were ever added */
};

/* False for a kind that has no sum. */
bool sums_add(struct sums *sums, const struct event *event);
/* Moves them into the frame. */
void sums_give(struct sums *sums, struct frame *frame);
void sums_free(struct sums *sums);
