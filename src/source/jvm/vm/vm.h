/*
 * A running HotSpot JVM, known by the names in its own tables and symbols.
 *
 * Fields move between classes from one JDK to the next, so `names` is a blank-separated list of
 * alternatives, and the first that exists wins. Look-ups are for opening a source: keep the result.
 */
#pragma once

#include "base/error.h"
#include "process/memory_reader.h"
#include "process/process.h"

enum { VM_NO_OFFSET = -1, VM_MAX_OFFSET = 1 << 20 };
/* Values of SafepointSynchronize::_state. */
enum { SAFEPOINT_SYNCHRONIZING = 1, SAFEPOINT_SYNCHRONIZED = 2 };

struct flags;
struct libjvm_cache;
struct name_map;
struct vm;

/* A symbol of libjvm in the target. The address is 0 when the library lacks it. */
struct vm_symbol {
    uint64_t address;
    uint64_t size;
};

/* Reads the tables alone. NULL while the JVM is starting, too. `process` must outlive it. */
struct vm *vm_open(const struct process *process, struct error *err);
/* The same through any reader, given where libjvm is loaded. */
struct vm *vm_open_at(const struct reader *reader, uint64_t base, struct error *err);
/* For a JVM that has no library file to take them from. */
void vm_set_symbols(struct vm *vm, const struct name_map *symbols);
/* Adds the flags and, if the library's file has them, the symbols. `cache` may be NULL. */
void vm_load_details(struct vm *vm, struct libjvm_cache *cache);
/* Frees what look-ups by name need, which is most of its memory. They find nothing afterwards. */
void vm_forget_names(struct vm *vm);
void vm_close(struct vm *vm);
/* A view of it that reads through another reader. Both must outlive the view, which free() ends. */
struct vm *vm_through(const struct vm *vm, const struct reader *reader);

/* False once the process has ended (errno is then ESRCH) or the kernel has begun to refuse. */
bool vm_is_readable(const struct vm *vm, struct error *err);
const struct reader *vm_reader(const struct vm *vm);
/* The address of the CollectedHeap. */
uint64_t vm_heap(const struct vm *vm);
/* The addresses reserved for Java objects; empty when unknown. */
struct range vm_heap_range(const struct vm *vm);
/* Whether the address lies in libjvm, as every vtable does. */
bool vm_in_library(const struct vm *vm, uint64_t address);

/* Of an exported field, as in "Thread::_osthread JavaThread::_osthread"; or VM_NO_OFFSET. */
int64_t vm_offset(const struct vm *vm, const char *names);
/* The address of a static field: an exported one, or else one that vm_symbol knows; or 0. */
uint64_t vm_static(const struct vm *vm, const char *names);
/* Of an exported type; 0 when unknown. */
size_t vm_type_size(const struct vm *vm, const char *names);
int64_t vm_constant(const struct vm *vm, const char *names, int64_t fallback);
/* The present value of a numeric or boolean flag; NaN when the JVM has no such flag. */
double vm_flag(const struct vm *vm, const char *name);
const struct flags *vm_flags(const struct vm *vm);

/* By its C++ name, such as "Events::_messages", which must be listed in wanted_symbols.c. */
struct vm_symbol vm_symbol(const struct vm *vm, const char *names);
/* False when libjvm's symbols could not be read. `err` then says why, and what would help. */
bool vm_has_symbols(const struct vm *vm, struct error *err);
/* The class of a C++ object whose vtable is wanted, such as "VM_ShenandoahInitMark"; or NULL. */
const char *vm_class_of(const struct vm *vm, uint64_t object);

/* As in the ELF header. */
uint16_t vm_machine(const struct vm *vm);
/* The library's file, or -1 when it cannot be had, and where in it the code lies. */
int vm_open_code(const struct vm *vm, struct range *code);

/* `base` + `offset`; 0 when either is unknown, so that a chain of reads fails as a whole. */
static inline uint64_t vm_at(uint64_t base, int64_t offset)
{
    return base != 0 && offset >= 0 ? base + (uint64_t)offset : 0;
}

/* The offset of a field of an embedded structure. */
static inline int64_t vm_nested(int64_t outer, int64_t inner)
{
    return outer >= 0 && inner >= 0 ? outer + inner : VM_NO_OFFSET;
}

/* How much of a structure to read for a word at each of these offsets. */
size_t vm_extent(const int64_t *offsets, size_t count);
#define VM_EXTENT(...)                                                                             \
    vm_extent((const int64_t[]){__VA_ARGS__}, sizeof(int64_t[]){__VA_ARGS__} / sizeof(int64_t))

/* The address of a structure that is embedded in `object`, or 0. */
uint64_t vm_member(const struct vm *vm, uint64_t object, const char *names);
/* The pointer in a field of `object`; 0 when anything is unknown or unreadable. */
uint64_t vm_follow(const struct vm *vm, uint64_t object, const char *names);
/* The same for an unsigned field of `width` bytes; NaN when unknown. */
double vm_number(const struct vm *vm, uint64_t object, const char *names, size_t width);
