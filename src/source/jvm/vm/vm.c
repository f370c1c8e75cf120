#include "source/jvm/vm/vm.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "process/refusal.h"
#include "source/jvm/vm/elf_symbols.h"
#include "source/jvm/vm/libjvm_file.h"
#include "source/jvm/vm/vm_flags.h"
#include "source/jvm/vm/vm_structs.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* An object points past the first two words of its vtable. */
enum { VTABLE_HEADER_SIZE = 2 * WORD_SIZE };

struct vm {
    struct reader reader;
    const struct process *process; /* NULL when there is only a reader */
    struct libjvm_place place;
    struct image image;
    struct tables tables;
    struct flags flags;
    struct name_map symbols;
    bool has_symbols;
    struct error no_symbols;
    uint64_t heap;
};

/* The second thread starts once the heap and the basic classes are there. */
static bool has_started(struct vm *vm, struct error *err)
{
    vm->heap = reader_pointer(&vm->reader, vm_static(vm, "Universe::_collectedHeap"));
    const double threads =
        reader_number(&vm->reader, vm_static(vm, "Threads::_number_of_threads"), sizeof(int32_t));
    return (vm->heap != 0 && (isnan(threads) || threads > 1)) ||
           error_set(err, "the JVM is still starting");
}

struct vm *vm_open_at(const struct reader *reader, uint64_t base, struct error *err)
{
    struct vm *vm = memory_alloc(1, sizeof *vm);
    vm->reader = *reader;
    error_set(&vm->no_symbols, "libjvm's symbols were not read");
    if (image_read(&vm->image, reader, base, err)) {
        vm_structs_read(&vm->tables, reader, &vm->image);
        if (has_started(vm, err)) {
            return vm;
        }
    }
    vm_close(vm);
    return NULL;
}

static bool explain_failure(const struct process *process, bool maps_readable, struct error *err)
{
    if (errno == EPERM || errno == EACCES || errno == ENOSYS) {
        return refusal_diagnose(process, maps_readable, err);
    }
    return error_set_errno(err, "cannot read the memory of process %d", process->pid);
}

static bool reach_library(const struct process *process, const struct reader *reader,
                          struct libjvm_place *place, struct error *err)
{
    if (!libjvm_locate(process, place)) {
        return explain_failure(process, false, err);
    }
    if (place->start == 0) {
        return error_set(err, "process %d has not loaded HotSpot's libjvm.so", process->pid);
    }
    uint8_t byte = 0;
    return reader_read(reader, place->start, &byte, 1) || explain_failure(process, true, err);
}

struct vm *vm_open(const struct process *process, struct error *err)
{
    const struct reader reader = reader_of_process(process->pid);
    struct libjvm_place place;
    struct vm *vm =
        reach_library(process, &reader, &place, err) ? vm_open_at(&reader, place.start, err) : NULL;
    if (vm != NULL) {
        vm->process = process;
        vm->place = place;
    }
    return vm;
}

static int open_library(const struct vm *vm, struct error *err)
{
    return vm->process != NULL ? libjvm_open(vm->process, &vm->place, &vm->image, err) : -1;
}

void vm_set_symbols(struct vm *vm, const struct name_map *symbols)
{
    name_map_copy(&vm->symbols, symbols);
    vm->has_symbols = true;
}

void vm_load_details(struct vm *vm, struct libjvm_cache *cache)
{
    const struct flags_layout layout = {
        .array = vm_static(vm, "JVMFlag::flags Flag::flags"),
        .count = vm_static(vm, "JVMFlag::numFlags Flag::numFlags"),
        .stride = vm_type_size(vm, "JVMFlag Flag"),
        .name = vm_offset(vm, "JVMFlag::_name Flag::_name"),
        .type = vm_offset(vm, "JVMFlag::_type Flag::_type"),
        .value = vm_offset(vm, "JVMFlag::_addr Flag::_addr"),
        .origin = vm_offset(vm, "JVMFlag::_flags Flag::_flags"),
    };
    flags_read(&vm->flags, &vm->reader, &layout);
    int fd = open_library(vm, &vm->no_symbols);
    if (fd >= 0) {
        vm->has_symbols = libjvm_symbols(fd, &vm->image, cache, &vm->symbols, &vm->no_symbols);
    }
    file_close(&fd);
}

void vm_forget_names(struct vm *vm)
{
    image_free(&vm->image);
    vm_structs_free(&vm->tables);
    flags_free(&vm->flags);
}

struct vm *vm_through(const struct vm *vm, const struct reader *reader)
{
    struct vm *view = memory_alloc(1, sizeof *view);
    *view = *vm;
    view->reader = *reader;
    return view;
}

void vm_close(struct vm *vm)
{
    if (vm == NULL) {
        return;
    }
    vm_forget_names(vm);
    name_map_free(&vm->symbols);
    free(vm);
}

bool vm_is_readable(const struct vm *vm, struct error *err)
{
    uint8_t byte = 0;
    if (reader_read(&vm->reader, vm->heap, &byte, 1)) {
        return true;
    }
    return error_set_errno(err, "the JVM's memory can no longer be read");
}

const struct reader *vm_reader(const struct vm *vm)
{
    return &vm->reader;
}

uint64_t vm_heap(const struct vm *vm)
{
    return vm->heap;
}

struct range vm_heap_range(const struct vm *vm)
{
    const uint64_t reserved = vm_member(vm, vm->heap, "CollectedHeap::_reserved");
    return (struct range){
        .address = vm_follow(vm, reserved, "MemRegion::_start"),
        .length = vm_follow(vm, reserved, "MemRegion::_word_size") * WORD_SIZE,
    };
}

bool vm_in_library(const struct vm *vm, uint64_t address)
{
    return address - vm->image.base < vm->image.size;
}

int64_t vm_offset(const struct vm *vm, const char *names)
{
    const struct named *field = name_map_find(&vm->tables.offsets, names);
    return field != NULL && field->value < VM_MAX_OFFSET ? (int64_t)field->value : VM_NO_OFFSET;
}

uint64_t vm_static(const struct vm *vm, const char *names)
{
    const struct named *field = name_map_find(&vm->tables.statics, names);
    return field != NULL ? field->value : vm_symbol(vm, names).address;
}

size_t vm_type_size(const struct vm *vm, const char *names)
{
    const struct named *type = name_map_find(&vm->tables.sizes, names);
    return type != NULL && type->value < VM_MAX_OFFSET ? type->value : 0;
}

int64_t vm_constant(const struct vm *vm, const char *names, int64_t fallback)
{
    const struct named *constant = name_map_find(&vm->tables.constants, names);
    return constant != NULL ? (int64_t)constant->value : fallback;
}

double vm_flag(const struct vm *vm, const char *name)
{
    return flags_number(&vm->flags, &vm->reader, name);
}

const struct flags *vm_flags(const struct vm *vm)
{
    return &vm->flags;
}

struct vm_symbol vm_symbol(const struct vm *vm, const char *names)
{
    const struct named *symbol = name_map_find(&vm->symbols, names);
    if (symbol == NULL || symbol->value >= vm->image.size) {
        return (struct vm_symbol){0};
    }
    return (struct vm_symbol){.address = vm->image.base + symbol->value, .size = symbol->detail};
}

bool vm_has_symbols(const struct vm *vm, struct error *err)
{
    if (!vm->has_symbols) {
        *err = vm->no_symbols;
    }
    return vm->has_symbols;
}

const char *vm_class_of(const struct vm *vm, uint64_t object)
{
    const uint64_t vtable =
        reader_pointer(&vm->reader, object) - VTABLE_HEADER_SIZE - vm->image.base;
    for (uint32_t id = 0; id < vm->symbols.names.count; id++) {
        if (vm->symbols.items[id].value == vtable) {
            return text_after(string_pool_get(&vm->symbols.names, id), VTABLE_PREFIX);
        }
    }
    return NULL;
}

uint16_t vm_machine(const struct vm *vm)
{
    return vm->image.machine;
}

int vm_open_code(const struct vm *vm, struct range *code)
{
    *code = (struct range){.address = vm->image.code_offset, .length = vm->image.code_size};
    return open_library(vm, IGNORED_ERROR);
}

size_t vm_extent(const int64_t *offsets, size_t count)
{
    int64_t last = 0;
    for (size_t i = 0; i < count; i++) {
        last = offsets[i] > last ? offsets[i] : last;
    }
    return (size_t)last + WORD_SIZE;
}

uint64_t vm_member(const struct vm *vm, uint64_t object, const char *names)
{
    return vm_at(object, vm_offset(vm, names));
}

uint64_t vm_follow(const struct vm *vm, uint64_t object, const char *names)
{
    return reader_pointer(&vm->reader, vm_member(vm, object, names));
}

double vm_number(const struct vm *vm, uint64_t object, const char *names, size_t width)
{
    return reader_number(&vm->reader, vm_member(vm, object, names), width);
}
