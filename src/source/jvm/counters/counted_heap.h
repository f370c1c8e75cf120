/* The heap's totals, spaces and tenuring, from the counters. */
#pragma once

#include "frame/frame.h"
#include "source/jvm/counters/gc_reading.h"

/* `before` is NULL for the first reading. */
void counted_heap_interpret(const struct gc_reading *now, const struct gc_reading *before,
                            struct frame *part);
void tenuring_interpret(const struct scalars *counters, const struct gc_reading *now,
                        struct frame *part);
