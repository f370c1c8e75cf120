/* What --metrics chooses: names, patterns such as heap.*, and expressions. */
#pragma once

#include "frame/frame.h"

enum { SELECTION_MAX_ITEMS = 256 };

struct metric_filter;

struct metric_filter *metric_filter_new(void);
void metric_filter_free(struct metric_filter *selection);

/* Adds a list separated by commas. An expression may have a name: free=heap.max - heap.used */
bool metric_filter_add(struct metric_filter *selection, const char *list, struct error *err);

/*
 * The frame with only what was chosen, and all its events; an expression is a metric in it. It is
 * good until the next call. NULL when the first frame shows that a pattern matches nothing.
 */
const struct frame *metric_filter_apply(struct metric_filter *selection, const struct frame *frame,
                                        struct error *err);

/* The single values that the first frame settled, in the order asked for. NULL past the last. */
const char *metric_filter_column(const struct metric_filter *selection, size_t index);
/* Whether a raw counter is worth a column or a series unasked: a program's own, but no JVM's. */
bool metric_filter_shows_counter(const struct frame *frame, const struct scalar *counter);
