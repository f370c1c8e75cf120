#include "frame/region.h"

const char *region_state_name(enum region_state state)
{
    static const char *const names[REGION_STATE_LIMIT] = {
        [REGION_UNCOMMITTED] = "uncommitted",
        [REGION_FREE] = "free",
        [REGION_EDEN] = "eden",
        [REGION_SURVIVOR] = "survivor",
        [REGION_OLD] = "old",
        [REGION_REGULAR] = "regular",
        [REGION_HUMONGOUS] = "humongous",
        [REGION_CSET] = "cset",
        [REGION_PINNED] = "pinned",
        [REGION_TRASH] = "trash",
    };
    return names[state];
}
