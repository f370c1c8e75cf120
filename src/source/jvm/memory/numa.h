/* Parallel's eden under -XX:+UseNUMA, which is split into a space for each node. */
#pragma once

#include "source/jvm/vm/vm.h"

enum { MAX_NUMA_NODES = 64 };

/* The address of each part's MutableSpace. Returns how many; 0 when they are not recognised. */
size_t numa_find_parts(const struct vm *vm, uint64_t eden, uint64_t parts[MAX_NUMA_NODES]);
