/* What --metrics chooses: names, patterns such as heap.*, and expressions. */
#pragma once

#include "frame/frame.h"

enum { SELECTION_MAX_ITEMS = 256 };

struct selection;

struct selection *selection_new(void);
void selection_free(struct selection *selection);

/* Adds a list separated by commas. An expression may have a name: free=heap.max - heap.used */
bool selection_add(struct selection *selection, const char *list, struct error *err);

/*
 * The frame with only what was chosen, and all its events; an expression is a metric in it. It is
 * good until the next call. NULL when the first frame shows that a pattern matches nothing.
 */
const struct frame *selection_apply(struct selection *selection, const struct frame *frame,
                                    struct error *err);

/* The single values that the first frame settled, in the order asked for. NULL past the last. */
const char *selection_column(const struct selection *selection, size_t index);
