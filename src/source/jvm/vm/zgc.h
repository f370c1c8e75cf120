/* JDK 21 has two ZGCs, and writes X for Z in the names of the older. These look up either. */
#pragma once

#include "source/jvm/vm/vm.h"

enum { ZGC_NAMES_SIZE = 192 };

bool zgc_is_generational(const struct vm *vm);

/* `names`, written with Z, as the running ZGC spells them. Returns `spelled`. */
const char *zgc_names(const struct vm *vm, const char *names, char spelled[ZGC_NAMES_SIZE]);
int64_t zgc_offset(const struct vm *vm, const char *names);
/* 0 when unknown. */
int64_t zgc_constant(const struct vm *vm, const char *names);
/* The address of the structure that points to ZGC's global variables. */
uint64_t zgc_globals(const struct vm *vm);
