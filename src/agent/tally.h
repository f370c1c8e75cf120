/* What runs in place of the barrier's slow path, and each thread's counters. No clock, no lock. */
#pragma once

#include "agent/libjvm.h"
#include "base/agent_format.h"

enum wrapped {
    WRAPPED_STRONG,
    WRAPPED_STRONG_NARROW,
    WRAPPED_WEAK,
    WRAPPED_WEAK_NARROW,
    WRAPPED_PHANTOM,
    WRAPPED_PHANTOM_NARROW,
    WRAPPED_UNDO,     /* gives back the place of a copy that lost its race */
    WRAPPED_ALLOCATE, /* gives a new buffer, or a place for a copy that does not fit in one */
    WRAPPED_LIMIT,
};

/* The start of HotSpot's PLAB, into which a thread copies. */
struct evacuation_buffer {
    uintptr_t other[5];
    uintptr_t bottom;
    uintptr_t top;
};

struct tally_setup {
    struct agent_barriers *shared;
    current_thread_function *current_thread;
    size_t buffer_field; /* in a thread; 0 when copies are not counted */
    uint8_t *originals[WRAPPED_LIMIT];
};

bool tally_prepare(void);
uintptr_t tally_wrapper(size_t wrapped);
/* Before any wrapper runs. */
void tally_begin(const struct tally_setup *setup);

/* The calling thread's figures; -1 for each that is not counted. */
void tally_of_this_thread(int64_t figures[BARRIER_FIGURES]);
