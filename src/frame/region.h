/* The words of the `state` column of table `regions`. */
#pragma once

enum region_state {
    REGION_UNKNOWN,
    REGION_UNCOMMITTED,
    REGION_FREE,
    REGION_EDEN,
    REGION_SURVIVOR,
    REGION_OLD,
    REGION_REGULAR,
    REGION_HUMONGOUS,
    REGION_CSET,
    REGION_PINNED,
    REGION_TRASH,
    REGION_STATE_LIMIT,
};

/* NULL for REGION_UNKNOWN. */
const char *region_state_name(enum region_state state);
