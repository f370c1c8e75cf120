/*
 * Tells typed keys from pasted text, by a terminal's paste markers and by timing: not every
 * terminal sends the markers, and pasted text can hold a false one. It sees decoded inputs, never
 * bytes.
 */
#pragma once

#include "ui/terminal/input.h"

/* Inputs closer together than this are one burst. A lone character waits this long for company. */
#define PASTE_BURST_GAP 0.01
/* How long after a burst of text a lone key may still be its last piece. */
#define PASTE_AFTERMATH 0.5

enum { PASTE_CAPACITY = 2 * MOST_INPUTS_AT_ONCE };

struct paste_filter {
    struct input inputs[PASTE_CAPACITY];
    size_t taken, judged, count; /* those from `judged` on are the burst that is still open */
    bool bracketed;              /* between the markers */
    double arrived_at;           /* the latest input */
    double pasted_at;            /* the latest text */
    double typed_at;             /* the latest character that came alone, or repeated */
    uint32_t typed_key;
};

void paste_init(struct paste_filter *filter);
/* Times are clock_monotonic(). Take what there is after each MOST_INPUTS_AT_ONCE inputs at most. */
void paste_add(struct paste_filter *filter, struct input input, double arrived_at);
/* The next input whose `origin` is known. Markers and unknown sequences are left out. */
bool paste_take(struct paste_filter *filter, double now, struct input *input);
/* When paste_take will have something more, with no further input; INFINITY for never. */
double paste_due(const struct paste_filter *filter);
/* Drops all but the terminal's answers. */
void paste_drop_keys(struct paste_filter *filter);
