/* What the heap holds, by class: from all of its objects, or from a sample. */
#pragma once

#include "source/jvm/objects/object_scan.h"

#include <stdatomic.h>

/* Shared with the thread that waits for long work. */
struct scan_progress {
    _Atomic double share; /* of the step that is under way */
    atomic_bool is_cancelled;
};

struct census {
    struct tally tally;
    bool is_sampled;
    bool is_disturbed; /* a collection moved objects meanwhile */
};

/* Each replaces `census`. False, with `err`, when the heap could not be read or it was cancelled.
 */

/* It starts again, twice at most, if a collection gets in the way. */
bool census_walk(struct census *census, struct object_scan *scan, struct scan_progress *progress,
                 struct error *err);
/* Of the addresses in `range`, from so many windows, whatever its size. Huge objects count whole.
 */
bool census_sample(struct census *census, struct object_scan *scan, struct range range,
                   size_t windows, uint64_t *seed, struct error *err);

/* So many windows give each class's share of a whole heap within 2 points. */
enum { CENSUS_WINDOW = 4096, CENSUS_WINDOWS = 1024 };
/* Evenly from 0 up to 1. */
double census_random(uint64_t *seed);
