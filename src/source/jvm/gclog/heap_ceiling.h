/* The heap's maximum, where a log does not state it: `-Xlog:gc` and `-verbose:gc` do not. */
#pragma once

#include <stdbool.h>

/* All zero at first. */
struct heap_ceiling {
    double bytes;     /* 0 while nothing has shown it */
    double share;     /* the greatest that ZGC has named */
    double full_size; /* of the heap that the latest full collection left full */
};

/* ZGC gives each size as a share of the maximum too, in whole percents. */
void heap_ceiling_add_share(struct heap_ceiling *ceiling, double used, double share);
/* After any pause. A heap that can grow does, rather than stay full. */
void heap_ceiling_add_pause(struct heap_ceiling *ceiling, bool is_full, double used,
                            double committed);
