/* The threads that ZGC has stalled at this moment, and since when. */
#pragma once

#include "source/jvm/stacks/roster.h"

struct zgc_stalls {
    uint64_t search_from; /* in the page allocator; 0 under another collector */
    uint64_t list;        /* of the stalled allocations; 0 until it is found */
    uint64_t phase;       /* what a stall's timer points to */
    struct batch batch;
};

struct stall_visitor {
    /* `stamp` is when the stall began, in nanoseconds of the JVM's clock. */
    void (*visit)(void *context, struct watched_thread *thread, uint64_t node, uint64_t stamp);
    void *context;
};

void zgc_stalls_open(struct zgc_stalls *stalls, const struct vm *vm);
void zgc_stalls_free(struct zgc_stalls *stalls);
/* `latest` is the stamp of now. */
void zgc_stalls_read(struct zgc_stalls *stalls, struct roster *roster, uint64_t latest,
                     const struct stall_visitor *visitor);
/* That of the latest stall that was queued at `node`; 0 for none. */
uint64_t zgc_stalls_stamp(struct zgc_stalls *stalls, const struct reader *reader, uint64_t node,
                          uint64_t latest);
