#include "source/jvm/stacks/methods.h"

#include "base/memory.h"
#include "frame/stack.h"
#include "source/jvm/vm/classes.h"
#include "source/jvm/vm/packed.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum { ACCESS_NATIVE = 0x100, HAS_LINES = 1, LONG_STEP = 255, LINE_BITS = 3 };
enum { MOST_LINES_SIZE = 256 << 10, MOST_COUNTERS_SIZE = 1 << 20, COUNTER_HEADER_SIZE = 20 };

/* In the JVM's own memory, so that it can be read in one call with a stack. */
static uint64_t find_unload_counter(struct methods *methods)
{
    static const char name[] = "java.cls.unloadedClasses";
    const struct vm *vm = methods->vm;
    const uint64_t start = reader_pointer(vm_reader(vm), vm_static(vm, "PerfMemory::_start"));
    const uint64_t top = reader_pointer(vm_reader(vm), vm_static(vm, "PerfMemory::_top"));
    struct batch batch = {0};
    struct cursor all =
        batch_fetch(&batch, vm_reader(vm), start, MIN(top - start, MOST_COUNTERS_SIZE));
    const uint8_t *found = all.failed ? NULL : memmem(all.next, all.left, name, sizeof name);
    const uint64_t entry = found != NULL && found - all.next >= COUNTER_HEADER_SIZE
                               ? start + (uint64_t)(found - all.next) - COUNTER_HEADER_SIZE
                               : 0;
    batch_free(&batch);
    const double offset = vm_number(vm, entry, "PerfDataEntry::data_offset", sizeof(int32_t));
    return offset < VM_MAX_OFFSET ? entry + (uint64_t)offset : 0;
}

void methods_open(struct methods *methods, const struct vm *vm)
{
    /* Both changed in one release. */
    *methods = (struct methods){
        .vm = vm, .packing_avoids_zero = vm_offset(vm, "GrowableArrayBase::_capacity") >= 0};
    methods->epoch_address = find_unload_counter(methods);
    if (methods->epoch_address == 0) {
        methods->epoch_address = vm_member(vm, vm_heap(vm), "CollectedHeap::_total_collections");
        methods->epoch_is_rough = true;
    }
}

void methods_forget(struct methods *methods)
{
    methods->count = methods->place_count = 0;
    key_map_clear(&methods->by_address);
    key_map_clear(&methods->places_by_bytecode);
    string_pool_clear(&methods->texts);
}

void methods_free(struct methods *methods)
{
    free(methods->items);
    free(methods->places);
    key_map_free(&methods->by_address);
    key_map_free(&methods->places_by_bytecode);
    string_pool_free(&methods->texts);
    batch_free(&methods->batch);
}

static enum method_kind kind_of_native(const char *class, const char *name)
{
    if (text_equals(class, "java.lang.Runtime") && text_equals(name, "gc")) {
        return METHOD_CALLS_GC;
    }
    const bool idles = text_starts_with(name, "park") || text_starts_with(name, "sleep") ||
                       text_starts_with(name, "wait");
    return idles ? METHOD_IDLE : METHOD_NATIVE;
}

static bool read_method(struct methods *methods, uint64_t address, struct java_method *method)
{
    const struct vm *vm = methods->vm;
    const uint64_t body = vm_follow(vm, address, "Method::_constMethod");
    const uint64_t klass = method_class(vm, address);
    const double access = vm_number(vm, address, "Method::_access_flags", sizeof(uint16_t));
    const double code_size = vm_number(vm, body, "ConstMethod::_code_size", sizeof(uint16_t));
    const double words = vm_number(vm, body, "ConstMethod::_constMethod_size", sizeof(int32_t));
    const double flags = vm_number(vm, body, "ConstMethod::_flags ConstMethod::_flags._flags", 1);
    char class[CLASS_NAME_SIZE];
    char name[CLASS_NAME_SIZE];
    char file[CLASS_NAME_SIZE];
    if (isnan(access + code_size + words + flags) || !class_name(vm, klass, class, sizeof class) ||
        !method_name(vm, address, name, sizeof name)) {
        return false;
    }
    class_source_file(vm, klass, file, sizeof file);
    for (char *at = strpbrk(class, "/+"); at != NULL; at = strpbrk(at + 1, "/+")) {
        *at = *at == '/' ? '.' : '/';
    }
    const size_t header = vm_type_size(vm, "ConstMethod");
    const double rest = fmin(words * WORD_SIZE - (double)header - code_size, MOST_LINES_SIZE);
    *method = (struct java_method){
        .code = body + header,
        .code_size = (uint32_t)code_size,
        .lines_size = ((unsigned)flags & HAS_LINES) != 0 && rest > 0 ? (uint32_t)rest : 0,
        .kind = ((unsigned)access & ACCESS_NATIVE) != 0 ? kind_of_native(class, name) : METHOD_JAVA,
        .class = string_pool_intern(&methods->texts, class),
        .name = string_pool_intern(&methods->texts, name),
        .file = string_pool_intern(&methods->texts, file),
    };
    return true;
}

static const struct java_method *add_method(struct methods *methods, uint64_t address)
{
    struct java_method method;
    if (!read_method(methods, address, &method)) {
        return NULL;
    }
    key_map_set(&methods->by_address, address, methods->count);
    *ARRAY_ADD(methods->items, methods->count, methods->capacity) = method;
    return &methods->items[methods->count - 1];
}

const struct java_method *methods_find(struct methods *methods, uint64_t method)
{
    const size_t index = key_map_get(&methods->by_address, method);
    return index != KEY_MISSING ? &methods->items[index] : add_method(methods, method);
}

static uint32_t take_step(const struct methods *methods, struct cursor *table)
{
    const uint32_t zigzag = packed_take(table, methods->packing_avoids_zero);
    return zigzag >> 1 ^ -(zigzag & 1);
}

/* The table is in no order: the entry that starts nearest before the bytecode has its line. */
static int32_t line_of(struct methods *methods, const struct java_method *method, uint32_t bytecode)
{
    struct cursor table = batch_fetch(&methods->batch, vm_reader(methods->vm),
                                      method->code + method->code_size, method->lines_size);
    uint32_t start = 0;
    uint32_t line = 0;
    uint32_t best_start = 0;
    int32_t best = NO_LINE;
    for (uint8_t byte = cursor_u8(&table); byte != 0; byte = cursor_u8(&table)) {
        start += byte == LONG_STEP ? take_step(methods, &table) : (uint32_t)byte >> LINE_BITS;
        line += byte == LONG_STEP ? take_step(methods, &table) : byte & ((1U << LINE_BITS) - 1);
        if (start <= bytecode && start >= best_start && line <= UINT16_MAX) {
            best_start = start;
            best = (int32_t)line;
        }
        if (start == bytecode) {
            break;
        }
    }
    return best;
}

static uint32_t name_frame(const struct methods *methods, const struct java_method *method,
                           int32_t line)
{
    char name[FRAME_NAME_SIZE];
    const size_t room = sizeof name - sizeof ":65535";
    snprintf(name, room, "%s.%s", string_pool_get(&methods->texts, method->class),
             string_pool_get(&methods->texts, method->name));
    class_names_tidy(name);
    if (line != NO_LINE) {
        snprintf(name + strlen(name), sizeof name - room, ":%u", (uint16_t)line);
    }
    return stack_name_frame(name);
}

static int32_t place_in(struct methods *methods, const struct java_method *method, int32_t bytecode)
{
    const uint32_t index = (uint32_t)(method - methods->items);
    const uint64_t key = (uint64_t)index << 32 | (uint32_t)bytecode;
    const size_t known = key_map_get(&methods->places_by_bytecode, key);
    if (known != KEY_MISSING) {
        return (int32_t)known;
    }
    const int32_t line = (uint32_t)bytecode < method->code_size && method->lines_size > 0
                             ? line_of(methods, method, (uint32_t)bytecode)
                             : NO_LINE;
    key_map_set(&methods->places_by_bytecode, key, methods->place_count);
    *ARRAY_ADD(methods->places, methods->place_count, methods->place_capacity) =
        (struct java_place){index, line, name_frame(methods, method, line)};
    return (int32_t)methods->place_count - 1;
}

int32_t methods_place(struct methods *methods, uint64_t method, int32_t bytecode)
{
    const struct java_method *found = methods_find(methods, method);
    return found != NULL ? place_in(methods, found, bytecode) : NO_PLACE;
}

/* During a full collection, JDK 8 keeps an index in place of the pointer. */
static int32_t bytecode_at(const struct java_method *method, uint64_t pointer)
{
    const uint64_t index = pointer <= UINT16_MAX ? pointer : pointer - method->code;
    return index < method->code_size ? (int32_t)index : NO_BYTECODE;
}

int32_t methods_place_at(struct methods *methods, uint64_t method, uint64_t pointer)
{
    const struct java_method *found = methods_find(methods, method);
    /* Redefining a class frees its methods, and no count tells. */
    if (found != NULL && found->kind == METHOD_JAVA && bytecode_at(found, pointer) == NO_BYTECODE) {
        found = add_method(methods, method);
    }
    if (found == NULL || (found->kind == METHOD_JAVA && bytecode_at(found, pointer) < 0)) {
        return NO_PLACE;
    }
    return place_in(methods, found, bytecode_at(found, pointer));
}
