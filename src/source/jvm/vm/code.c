#include "source/jvm/vm/code.h"

#include "base/file.h"
#include "base/memory.h"

#include <elf.h>
#include <stdlib.h>
#include <unistd.h>

enum { LONGEST_FUNCTION = 4096, CHUNK_SIZE = 64 << 10, MAX_CODE_SIZE = 256 << 20 };

const struct code_patterns *code_patterns_for(uint16_t machine)
{
    return machine == EM_X86_64    ? &code_patterns_x86_64
           : machine == EM_AARCH64 ? &code_patterns_aarch64
                                   : NULL;
}

/* Returns its length, which is 0 when it cannot be read. */
static size_t read_function(const struct vm *vm, const char *name, uint8_t code[LONGEST_FUNCTION])
{
    const struct vm_symbol symbol = vm_symbol(vm, name);
    const size_t length = symbol.size < LONGEST_FUNCTION ? symbol.size : LONGEST_FUNCTION;
    return reader_read(vm_reader(vm), symbol.address, code, length) ? length : 0;
}

int64_t code_first_field(const struct vm *vm, const char *function)
{
    const struct code_patterns *patterns = code_patterns_for(vm_machine(vm));
    uint8_t code[LONGEST_FUNCTION];
    const size_t length = read_function(vm, function, code);
    return patterns != NULL && length > 0 ? patterns->first_field(code, length) : VM_NO_OFFSET;
}

int64_t code_updated_field(const struct vm *vm, const char *function)
{
    const struct code_patterns *patterns = code_patterns_for(vm_machine(vm));
    uint8_t code[LONGEST_FUNCTION];
    const size_t length = read_function(vm, function, code);
    return patterns != NULL && length > 0 ? patterns->updated_field(code, length) : VM_NO_OFFSET;
}

/* From the file: reading all the code from the target would add it to the JVM's resident memory. */
static size_t search_whole_library(const struct vm *vm, const struct code_patterns *patterns,
                                   int64_t *offset)
{
    struct range code;
    int fd = vm_open_code(vm, &code);
    uint8_t *chunk = memory_alloc(CHUNK_SIZE + LONGEST_CODE_PATTERN, 1);
    size_t found = 0;
    for (uint64_t done = 0; done < code.length && done < MAX_CODE_SIZE; done += CHUNK_SIZE) {
        const ssize_t length =
            pread(fd, chunk, CHUNK_SIZE + LONGEST_CODE_PATTERN, (off_t)(code.address + done));
        if (length <= 0) {
            break;
        }
        found += patterns->paced_time_updates(chunk, (size_t)length, CHUNK_SIZE, offset);
    }
    free(chunk);
    file_close(&fd);
    return found;
}

int64_t code_paced_time_offset(const struct vm *vm)
{
    const struct code_patterns *patterns = code_patterns_for(vm_machine(vm));
    if (patterns == NULL) {
        return VM_NO_OFFSET;
    }
    uint8_t code[LONGEST_FUNCTION];
    const size_t length = read_function(vm, "ShenandoahPacer::pace_for_alloc", code);
    int64_t offset = VM_NO_OFFSET;
    const size_t found = length > 0 ? patterns->paced_time_updates(code, length, length, &offset)
                                    : search_whole_library(vm, patterns, &offset);
    return found == 1 ? offset : VM_NO_OFFSET;
}

uint64_t code_switch_result(const struct vm *vm, const char *function, uint32_t value)
{
    const struct code_patterns *patterns = code_patterns_for(vm_machine(vm));
    const uint64_t address = vm_symbol(vm, function).address;
    const uint64_t result =
        patterns != NULL ? patterns->switch_result(vm_reader(vm), address, value) : 0;
    return vm_in_library(vm, result) ? result : 0;
}
