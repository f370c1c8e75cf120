/* The spans of a recording that damage has taken. */
#pragma once

#include "recording/recording.h"

enum { MAX_LOSSES = 256 };

/* Zero-initialised, it is empty. */
struct losses {
    struct loss items[MAX_LOSSES]; /* by time; when full, a neighbour grows to hold a new one */
    size_t count;
    bool any_damage; /* also damage that cost no frame */
};

/* Joins it with those that it overlaps. */
void losses_add(struct losses *losses, struct loss loss);
/* Times are counted from `start`. `cut_off`: the file ends before its writer closed it. */
bool losses_describe(const struct losses *losses, const char *name, double start, bool cut_off,
                     struct error *warning);
