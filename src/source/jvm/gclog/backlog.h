/* Folds old pauses, stalls and pacing into a few sums. Zero-initialised, it is empty. */
#pragma once

#include "frame/frame.h"

struct backlog {
    struct string_pool keys;
    struct event *events; /* by the id of the key */
    size_t capacity;
    double longest_pause; /* of all that were ever added */
};

/* False for a kind that has no sum. */
bool backlog_add(struct backlog *backlog, const struct event *event);
/* Moves them into the frame. */
void backlog_give(struct backlog *backlog, struct frame *frame);
void backlog_free(struct backlog *backlog);
