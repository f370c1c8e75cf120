/* Shenandoah's perf counters do not count its pauses, but the manager behind its MXBean does. */
#pragma once

#include "frame/coverage.h"
#include "source/jvm/vm/vm.h"

/* Where the manager keeps its name; 0 when it is not found. */
uint64_t pause_counts_find(const struct vm *vm);
/* Leaves `counts` alone during a pause, and when the layout is not the one expected. */
void pause_counts_read(const struct reader *reader, uint64_t name, struct pause_counts *counts);
