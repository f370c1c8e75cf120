/* Offsets that no table exports, taken from the machine code of the library that uses them. */
#pragma once

#include "source/jvm/vm/vm.h"

enum { LONGEST_CODE_PATTERN = 32 };
/* The collector's data lies early in a thread. Elsewhere the pattern is not unique. */
enum { PACED_TIME_LOWEST = 0x40, PACED_TIME_HIGHEST = 0x78 };

/* What one architecture's compilers make of a few lines of HotSpot. */
struct code_patterns {
    /* The field of `this` that a function begins by loading, or VM_NO_OFFSET. */
    int64_t (*first_field)(const uint8_t *code, size_t length);
    /* The first 32-bit field that it loads and soon stores again, or VM_NO_OFFSET. */
    int64_t (*updated_field)(const uint8_t *code, size_t length);
    /*
     * Looks for `thread->paced_time += x`, starting within `starts` bytes. Returns how often it
     * occurs, and sets `offset` to the field of the last.
     */
    size_t (*paced_time_updates)(const uint8_t *code, size_t length, size_t starts,
                                 int64_t *offset);
    /* The address that a function which is one `switch` returns for `value`; or 0. */
    uint64_t (*switch_result)(const struct reader *reader, uint64_t function, uint32_t value);
};

extern const struct code_patterns code_patterns_x86_64;
extern const struct code_patterns code_patterns_aarch64;

/* By the ELF header's machine; NULL when there are none. */
const struct code_patterns *code_patterns_for(uint16_t machine);

/* Each gives VM_NO_OFFSET when it cannot be sure. `function` must be a wanted symbol. */
int64_t code_first_field(const struct vm *vm, const char *function);
int64_t code_updated_field(const struct vm *vm, const char *function);
int64_t code_paced_time_offset(const struct vm *vm);
/* As switch_result, if that address lies in the library. */
uint64_t code_switch_result(const struct vm *vm, const char *function, uint32_t value);
