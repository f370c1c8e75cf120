/*
 * A running HotSpot JVM, known by the names in its own tables and symbols.
 *
 * Fields move between classes from one JDK to the next, so `names` is a blank-separated list of
 * alternatives, and the first that exists wins. Look-ups are for opening a source: keep the result.
 */
#pragma once

#include "base/error.h"
#include "source/hotspot/reader.h"

enum { VM_NO_OFFSET = -1, VM_MAX_OFFSET = 1 << 20 };

struct vm;

/* A symbol of libjvm in the target. The address is 0 when the library lacks it. */
struct vm_symbol {
    uint64_t address;
    uint64_t size;
};

const struct reader *vm_reader(const struct vm *vm);

/* Of an exported field, as in "Thread::_osthread JavaThread::_osthread"; or VM_NO_OFFSET. */
int64_t vm_offset(const struct vm *vm, const char *names);
/* The address of a static field: an exported one, or else one that vm_symbol knows; or 0. */
uint64_t vm_static(const struct vm *vm, const char *names);
/* Of an exported type; 0 when unknown. */
size_t vm_type_size(const struct vm *vm, const char *names);
int64_t vm_constant(const struct vm *vm, const char *names, int64_t fallback);
/* The present value of a numeric or boolean flag; NaN when the JVM has no such flag. */
double vm_flag(const struct vm *vm, const char *name);

/* By its C++ name, such as "Events::_messages", which must be listed in wanted_symbols.c. */
struct vm_symbol vm_symbol(const struct vm *vm, const char *names);
/* False when libjvm's symbols could not be read. `err` then says why, and what would help. */
bool vm_has_symbols(const struct vm *vm, struct error *err);
/* The class of a C++ object whose vtable is wanted, such as "VM_ShenandoahInitMark"; or NULL. */
const char *vm_class_of(const struct vm *vm, uint64_t object);

/* `base` + `offset`; 0 when either is unknown, so that a chain of reads fails as a whole. */
static inline uint64_t vm_at(uint64_t base, int64_t offset)
{
    return base != 0 && offset >= 0 ? base + (uint64_t)offset : 0;
}

/* The pointer in a field of `object`; 0 when anything is unknown or unreadable. */
uint64_t vm_follow(const struct vm *vm, uint64_t object, const char *names);
