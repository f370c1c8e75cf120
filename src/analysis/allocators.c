#include "analysis/allocators.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

struct thread_total {
    double tid;
    double bytes;
};

static int by_tid(const void *left, const void *right)
{
    const struct thread_total *a = left;
    const struct thread_total *b = right;
    return (a->tid > b->tid) - (a->tid < b->tid);
}

/* All that a thread has allocated is new if the thread is. */
static double growth_of(const struct allocators *allocators, const struct thread_total *now)
{
    const struct thread_totals *before = &allocators->before;
    const struct thread_total *found =
        before->count > 0 ? bsearch(now, before->items, before->count, sizeof *now, by_tid) : NULL;
    return found != NULL ? now->bytes - found->bytes : now->bytes;
}

void allocators_add(struct allocators *allocators, const struct table *threads, double time)
{
    const struct column *totals = table_find(threads, "alloc_total");
    if (totals == NULL || totals->quality == QUALITY_ABSENT || threads->row_count == 0) {
        return;
    }
    const struct column *tids = table_find(threads, "tid");
    const struct column *names = table_find(threads, "name");
    const struct column *pools = table_find(threads, "pool");
    struct thread_totals now = allocators->spare;
    now.items = memory_grow(now.items, &now.capacity, threads->row_count, sizeof *now.items);
    now.count = 0;
    for (size_t row = 0; row < threads->row_count; row++) {
        const struct thread_total total = {table_number(tids, row), table_number(totals, row)};
        if (isnan(total.tid)) {
            continue;
        }
        now.items[now.count++] = total;
        const double bytes = allocators->begun ? growth_of(allocators, &total) : 0;
        const char *name = table_text(threads, names, row);
        const char *pool = table_text(threads, pools, row);
        top_contributors_add(&allocators->threads, name, bytes);
        top_contributors_add(&allocators->pools, pool != NULL ? pool : name, bytes);
    }
    qsort(now.items, now.count, sizeof *now.items, by_tid);
    allocators->spare = allocators->before;
    allocators->before = now;
    allocators->seconds += allocators->begun ? time - allocators->seen_at : 0;
    allocators->seen_at = time;
    allocators->begun = true;
}

void allocators_reset(struct allocators *allocators)
{
    *allocators = (struct allocators){.before = allocators->before, .spare = allocators->spare};
}

void allocators_free(struct allocators *allocators)
{
    free(allocators->before.items);
    free(allocators->spare.items);
}
