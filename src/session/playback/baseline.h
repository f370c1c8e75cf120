/* A moment to compare with. It belongs to the one who looks, so it is never recorded. */
#pragma once

#include "frame/frame.h"

#define BASELINE_SUFFIX "_change"

/* Zero-initialised, none is set. */
struct baseline {
    struct frame *then; /* only the tables that can be compared */
    struct frame *compared;
    uint64_t stamp; /* of the frame that `compared` was made from */
};

/* Whether the table has columns that compare with a baseline. */
bool baseline_applies(const char *table);

/* False, and nothing changes, when the frame has nothing to compare. */
bool baseline_set(struct baseline *baseline, const struct frame *frame);
void baseline_clear(struct baseline *baseline);

/*
 * `frame` itself while none is set. Else a copy with `baseline.age` and each column that the
 * catalogue lists as X_change, good until it is asked with another `stamp`.
 */
const struct frame *baseline_compare(struct baseline *baseline, const struct frame *frame,
                                     uint64_t stamp);
