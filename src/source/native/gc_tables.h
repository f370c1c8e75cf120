/* The side tables that a collector maps: card tables, mark bitmaps and the like. */
#pragma once

#include "source/hotspot/vm.h"
#include "source/native/claims.h"

/* Some of the claims may repeat or overlap others: settle them. */
void gc_tables_claim(const struct vm *vm, struct claims *claims);
