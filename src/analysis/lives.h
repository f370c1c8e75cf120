/*
 * A log may hold several lives of a JVM. A trend does not carry over a restart, and the next life
 * may have other flags, so each is judged by itself.
 */
#pragma once

#include "analysis/findings.h"

/* All zero while there has been no restart. */
struct lives {
    struct analysis *current;
    struct analysis *worst; /* of those that have been judged, the one with the first finding */
    struct findings *findings;
    size_t count;
};

/* Call it before `whole` is given the frame. */
void lives_add(struct lives *lives, const struct analysis *whole, const struct frame *frame);
/* After the last frame. Returns the life that the first finding is of. */
const struct analysis *lives_conclude(struct lives *lives, const struct analysis *whole,
                                      struct findings *findings);
void lives_free(struct lives *lives);
