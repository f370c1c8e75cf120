/* What a source vouches for beside its events. It is never recorded. Times are uptimes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Every event of these kinds that ended in (from, until] has been given, in this sample or an
 * earlier one. `from` is 0 for all since the target started. A loss ends an interval.
 */
struct coverage {
    uint32_t kinds; /* of EVENT_BIT */
    double from;
    double until;
};

enum { MOST_COVERAGES = 256 };

/* The latest intervals, oldest first. They last from sample to sample. Zeroed, it is empty. */
struct coverages {
    struct coverage *items;
    size_t count;
    size_t capacity;
};

/* Moves the end of the interval that has these kinds and this start, or else adds it. */
void coverages_extend(struct coverages *list, uint32_t kinds, double from, double until);
void coverages_copy(struct coverages *to, const struct coverages *from);

struct total {
    double count;
    double time; /* NaN where only the count is kept */
};

/* The pauses that have ended since the target started, as it counts them itself. */
struct pause_counts {
    bool known;
    bool by_class;   /* `young` and `full` are known too; the rest of `all` is neither */
    bool incomplete; /* there are pauses that it does not count */
    bool untimed;    /* or that it does not time apart from the wait for them */
    bool is_old;     /* it could not be read again, as during a pause */
    double latest;   /* when the latest of them began; 0 for none */
    struct total all;
    struct total young;
    struct total full;
};
