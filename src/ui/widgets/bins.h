/* Ranges with round edges, for counting values into. */
#pragma once

#include "ui/widgets/scale.h"

enum { BINS_MAX = 128 };

struct bins {
    double edges[BINS_MAX + 1]; /* bucket i holds edges[i] up to, but not, edges[i + 1] */
    int count;
};

/* At most `most` buckets, at least one, that cover `values`. There must be some, and none NaN. */
void bins_make(struct bins *bins, const double *values, size_t count, enum unit unit, bool log,
               int most);
/* What lies outside goes to the first or the last. */
int bins_find(const struct bins *bins, double value);

/* Numbers gathered in one draw. Zero-initialised, it is empty; it keeps its memory. */
struct numbers {
    double *items;
    size_t count;
    size_t capacity;
};

void numbers_add(struct numbers *numbers, double number);
/*
 * Replaces `durations`, and `starts` unless it is NULL, with those of the panel's kinds of event
 * (pauses by default) that start within from..to. Returns why some are missing, or NULL.
 */
const char *numbers_from_events(const struct widget_context *context, double from, double to,
                                struct numbers *durations, struct numbers *starts);
