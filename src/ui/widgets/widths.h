/* Shares a width among the columns of a list, dropping those that matter least when it is short. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { COLUMN_GAP = 2 };

struct slot {
    int least;  /* below this it is dropped; 0 hides it */
    int useful; /* between `least` and this, more room would only be blank */
    int wanted;
    int most; /* what it takes of any room that is left over */
    int priority;

    int x;     /* from the left of the list */
    int width; /* 0 when dropped */
};

/* The lowest priority goes first, and among equals the rightmost. One column always stays. */
void widths_share(struct slot *slots, size_t count, int width);
