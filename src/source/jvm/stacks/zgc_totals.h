/* ZGC's own count and time of its stalls since the JVM started, from its statistics. */
#pragma once

#include "source/jvm/stacks/native_frames.h"

enum { ZGC_ALLOCATION, ZGC_RELOCATION, ZGC_STALL_KINDS };

struct zgc_totals {
    const struct reader *reader;
    struct {
        uint32_t id;
        uint64_t first_cpu; /* of this second's figures; 0 when this ZGC has no such stall */
    } samplers[ZGC_STALL_KINDS];
    uint32_t cpu_count, cpu_stride;
    uint64_t history; /* 0 until it is found */
    struct total totals[ZGC_STALL_KINDS];
    struct batch batch;
};

bool zgc_totals_open(struct zgc_totals *totals, const struct vm *vm, struct error *err);
/* In the stack of the thread that keeps it. False in the JVM's first second. */
bool zgc_totals_find_history(struct zgc_totals *totals, struct native_frames *native, pid_t keeper);
/* False when the figures were being moved; `totals` are then as they were. */
bool zgc_totals_read(struct zgc_totals *totals);
void zgc_totals_free(struct zgc_totals *totals);
