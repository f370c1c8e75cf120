/*
 * What a function remembers of earlier frames, in a fixed number of slots. Samples that are close
 * together share a slot, so a window's far edge is right to within one slot's width.
 */
#pragma once

#include "view/expression/tree.h"

struct window_slot {
    double time;
    double value;
    float weight; /* how many samples it stands for */
    uint8_t quality;
};

struct window {
    const struct node *node;
    struct window_slot *slots; /* a ring */
    size_t capacity;
    size_t first;
    size_t count;
    double began; /* NaN until the first sample */
    double now;
    double hidden_at; /* when a sum last stood in for samples; NaN for never */
    bool sampled;     /* at `now` */
    bool repeated;    /* `now` has been stepped before, so its samples are in already */
    double newest_bucket;
    uint32_t stride; /* a percentile keeps one sample in this many */
    uint32_t skipped;
    struct result latest;
};

void window_init(struct window *window, const struct node *node);
void window_reset(struct window *window);
void window_free(struct window *window);

/* A step is one advance, any number of samples, none of them absent, then one reading. */
void window_advance(struct window *window, double time);
void window_add(struct window *window, struct result sample);
struct reading window_read(const struct window *window);

/* What is left of the node's `reading` when a sum of pauses hides some of its samples. */
struct reading window_behind_sums(const struct node *node, struct reading reading);
