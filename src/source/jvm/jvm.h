/* One description of a running JVM, which its sources share. */
#pragma once

#include "source/jvm/counters/uptime.h"
#include "source/jvm/vm/objects.h"

#define MEMORY_ENABLER "run without --no-memory"

/*
 * Only the sampler's thread may use it, and its pointers are good until the next frame. But `vm`
 * never changes and outlives the sources that use it, so any thread may read through that.
 */
struct jvm {
    struct runtime runtime;
    struct libjvm_cache *libraries;
    bool owns_libraries;
    struct clock_lag clock_lag;

    /* The memory source keeps these, and they are NULL while it is closed. */
    _Atomic(const struct vm *) vm; /* structures, symbols and flags; see also vm/classes.h */
    const struct objects *objects;
    const struct heap *heap;       /* memory/heap.h: the regions, with their addresses */
    const struct threads *threads; /* memory/threads.h */
    bool follows_allocation;       /* its last sample gave what the heap holds, and has gained */
    const char *arguments;         /* unmasked; NULL also when they could not all be read */

    const struct pacing *pacing; /* the pacing source's, likewise */
    struct wait_watch *waits;    /* and the stacks source's */
};

/* For the sources that only the JVM's runtime lists. */
static inline struct jvm *jvm_of(const struct source_context *context)
{
    return (struct jvm *)context->runtime;
}

/* NULL while its memory is not read: `err` says so. */
static inline const struct vm *jvm_vm(const struct source_context *context, struct error *err)
{
    if (jvm_of(context)->vm == NULL) {
        error_set(err, "the JVM's memory is not being read");
        error_advise(err, "see the source named memory");
    }
    return jvm_of(context)->vm;
}
