/* The side tables that a collector maps: card tables, mark bitmaps and the like. */
#pragma once

#include "source/address_ranges.h"
#include "source/jvm/vm/vm.h"

/* Some of the ranges may repeat or overlap others: settle them. */
void gc_tables_find(const struct vm *vm, struct address_ranges *ranges);
/* Of a JVM that runs ZGC. In JDK 11, Native Memory Tracking does not know of them. */
void gc_tables_find_mark_stacks(const struct vm *vm, struct address_ranges *ranges);
