#include "frame/value.h"

const char *quality_name(enum quality quality)
{
    static const char *const names[QUALITY_LIMIT] = {
        [QUALITY_ABSENT] = "absent",     [QUALITY_STALE] = "stale",
        [QUALITY_ESTIMATE] = "estimate", [QUALITY_LOWER_BOUND] = "lower_bound",
        [QUALITY_EXACT] = "exact",
    };
    return names[quality];
}

const char *kind_name(enum kind kind)
{
    static const char *const names[KIND_LIMIT] = {
        [KIND_GAUGE] = "gauge",
        [KIND_COUNTER] = "counter",
        [KIND_TEXT] = "text",
    };
    return names[kind];
}
