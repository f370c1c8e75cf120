#include "analysis/allocators.h"

#define UNKNOWN (KEY_MISSING - 1)

void allocators_add(struct allocators *allocators, const struct table *threads, double time)
{
    const struct column *totals = table_find(threads, "alloc_total");
    if (totals == NULL || totals->quality == QUALITY_ABSENT || threads->row_count == 0) {
        return;
    }
    const struct column *tids = table_find(threads, "tid");
    const struct column *names = table_find(threads, "name");
    const struct column *pools = table_find(threads, "pool");
    key_map_turn(&allocators->totals, &allocators->before);
    for (size_t row = 0; row < threads->row_count; row++) {
        const double tid = table_number(tids, row);
        const double total = table_number(totals, row);
        if (!(tid >= 0 && tid <= INT32_MAX)) {
            continue;
        }
        /* A new thread allocated all of its total. One whose total is absent stays unknown. */
        const size_t before = key_map_get(&allocators->before, (uint64_t)tid);
        key_map_set(&allocators->totals, (uint64_t)tid,
                    total >= 0 && total < 0x1p63 ? (size_t)total : UNKNOWN);
        const double bytes = !allocators->begun || before == UNKNOWN
                                 ? 0
                                 : total - (before != KEY_MISSING ? (double)before : 0);
        const char *name = table_text(threads, names, row);
        const char *pool = table_text(threads, pools, row);
        top_contributors_add(&allocators->threads, name, bytes);
        top_contributors_add(&allocators->pools, pool != NULL ? pool : name, bytes);
    }
    allocators->seconds += allocators->begun ? time - allocators->seen_at : 0;
    allocators->seen_at = time;
    allocators->begun = true;
}

void allocators_reset(struct allocators *allocators)
{
    *allocators = (struct allocators){.before = allocators->before, .totals = allocators->totals};
}

void allocators_free(struct allocators *allocators)
{
    key_map_free(&allocators->totals);
    key_map_free(&allocators->before);
}
