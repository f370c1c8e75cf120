/* Two sides, of one run or more each, and which of their differences are more than noise. */
#pragma once

#include "analysis/run.h"

#include "analysis/statistics.h"

enum { SIDE_A, SIDE_B, SIDES };
enum { SIDE_MAX_RUNS = 64, COMPARISON_MAX_ROWS = 16 };

struct side {
    struct run *runs[SIDE_MAX_RUNS];
    size_t count;
};

struct comparison_row {
    const char *key;
    const char *label;
    enum unit unit;
    struct sample samples[SIDES]; /* with no values where that side does not know */
    double difference;            /* of B from A, as a share of A; NaN when A is 0 or unknown */
    double p_value;               /* NaN when it could not be tested */
    bool unlikely;                /* to be chance */
    bool significant;             /* and large enough to matter */
};

struct comparison {
    const struct side *sides; /* A and B */
    bool by_run;              /* a sample is the mean of a run, rather than of a block of one */
    double threshold;         /* for the P value */
    struct comparison_row rows[COMPARISON_MAX_ROWS];
    size_t row_count;
    struct table *flags; /* those that differ: name, a, b. A cell is absent where it is not set */
    struct table *unknown_flags; /* those that are masked or cut off, in the same form */
    bool knows_flags;
    struct caveats caveats;
};

/* Each side has at least one run, and they outlive the comparison. */
struct comparison *comparison_new(const struct side sides[SIDES]);
void comparison_free(struct comparison *comparison);
/* Every row's key, whether or not a comparison has the row. NULL past the last. */
const char *comparison_key_at(size_t index);
