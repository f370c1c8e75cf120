/* The little that the agent knows of x86-64 machine code. What it does not know, it refuses. */
#pragma once

#include "agent/libjvm.h"

#ifdef __x86_64__
#define X86_IS_THIS_MACHINE true
#else
#define X86_IS_THIS_MACHINE false
#endif

enum { X86_NO_FIELD = -1, X86_DETOUR_SIZE = 64 };

/* How many bytes of a function's start make way for a jump; 0 when they are not recognised. */
size_t x86_movable_start(const uint8_t *code, size_t size);
/*
 * Sends the function's callers to `wrapper`, by way of X86_DETOUR_SIZE bytes at `detour`, which is
 * within 2 GiB. Both must be writable. Returns an address that does what the function did.
 */
uint8_t *x86_divert(uint8_t *code, size_t size, uint8_t *detour, uintptr_t wrapper);

/* The first direct call of `callee`, or NULL. */
const uint8_t *x86_find_call(const struct libjvm_symbol *caller, const uint8_t *callee);
/* The field that is loaded as the first argument of that call. */
int x86_first_argument_field(const struct libjvm_symbol *caller, const uint8_t *call);
/* Whether some 64-bit instruction reaches this far from a register. */
bool x86_uses_field(const struct libjvm_symbol *function, uint8_t field);
/* The one field that the function adds a double to. */
int x86_summed_field(const struct libjvm_symbol *function);
