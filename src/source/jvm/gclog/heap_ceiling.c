#include "source/jvm/gclog/heap_ceiling.h"

#include "base/units.h"

#include <math.h>

/* From here up, the rounding of a share costs 5% at most. */
#define LEAST_SHARE 0.1
#define ZGC_GRANULE (2 * MIB)
#define FULL_HEAP 0.9

void heap_ceiling_add_share(struct heap_ceiling *ceiling, double used, double share)
{
    if (share > 0 && used > (1 + LEAST_SHARE) * ceiling->bytes) {
        *ceiling = (struct heap_ceiling){0};
    }
    if (share >= LEAST_SHARE && share <= 1 && share > ceiling->share) {
        ceiling->share = share;
        ceiling->bytes = round(used / share / ZGC_GRANULE) * ZGC_GRANULE;
    }
}

void heap_ceiling_add_pause(struct heap_ceiling *ceiling, bool is_full, double used,
                            double committed)
{
    if (is_full) {
        const double size = used >= FULL_HEAP * committed ? committed : 0;
        ceiling->bytes = fmax(ceiling->bytes, size == ceiling->full_size ? size : 0);
        ceiling->full_size = size;
    }
    if (ceiling->bytes > 0 && committed > ceiling->bytes) {
        ceiling->bytes = committed;
    }
}
