#include "source/jvm/vm/classes.h"

#include "base/text.h"
#include "source/jvm/vm/name_map.h"
#include "source/jvm/vm/packed.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_FIELDS = 4096, MAX_METADATA_SIZE = 64 << 10, SYMBOL_SIZE = 512 };
/* A step of a search takes about two microseconds. */
enum { STEPS_AT_ONCE = 2000, MAX_STEPS = 1 << 20 };

enum { ACCESS_STATIC = 8 };

/* For a field's name, or else for its place. */
struct lookup {
    const struct vm *vm;
    uint64_t klass;
    const char *field;
    uint64_t offset;
    bool is_static;
    uint64_t symbol; /* the name of the one that was found */
    struct batch batch;
};

uint64_t class_well_known(const struct vm *vm, const char *name)
{
    char names[2 * VM_NAME_SIZE];
    snprintf(names, sizeof names,
             "vmClasses::_klasses[static_cast<int>(vmClassID::%s_klass_knum)] "
             "SystemDictionary::_well_known_klasses[SystemDictionary::%s_klass_knum]",
             name, name);
    return reader_pointer(vm_reader(vm), vm_static(vm, names));
}

static bool symbol_text(const struct vm *vm, uint64_t symbol, char *text, size_t size)
{
    char bytes[SYMBOL_SIZE];
    const double whole = vm_number(vm, symbol, "Symbol::_length", sizeof(uint16_t));
    const size_t length = whole < SYMBOL_SIZE ? (size_t)whole : SYMBOL_SIZE;
    const bool is_read =
        whole > 0 &&
        reader_read(vm_reader(vm), vm_member(vm, symbol, "Symbol::_body"), bytes, length);
    text_copy_bytes(text, size, bytes, is_read ? length : 0);
    return is_read;
}

/* The length comes first, as it spares most of them a second read. */
static bool symbol_equals(const struct vm *vm, uint64_t symbol, const char *text)
{
    char spelled[SYMBOL_SIZE];
    return vm_number(vm, symbol, "Symbol::_length", sizeof(uint16_t)) == (double)strlen(text) &&
           symbol_text(vm, symbol, spelled, sizeof spelled) && text_equals(spelled, text);
}

static uint64_t pool_symbol(const struct vm *vm, uint64_t pool, uint64_t index)
{
    return reader_pointer(vm_reader(vm),
                          pool + vm_type_size(vm, "ConstantPool") + index * WORD_SIZE);
}

uint64_t class_search_continue(struct class_search *search, const struct vm *vm, const char *name)
{
    const struct reader *reader = vm_reader(vm);
    if (search->next == 0) {
        search->next = search->first = reader_pointer(reader, search->head);
    }
    for (size_t i = 0; i < STEPS_AT_ONCE && search->steps < MAX_STEPS; i++, search->steps++) {
        const uint64_t klass = search->next;
        if (klass == 0 || klass == search->searched) {
            search->searched = search->first;
            search->next = 0;
            break;
        }
        if (symbol_equals(vm, vm_follow(vm, klass, "Klass::_name"), name)) {
            return klass;
        }
        search->next = reader_pointer(reader, vm_at(klass, search->link));
    }
    return 0;
}

uint64_t class_find_subclass(const struct vm *vm, uint64_t parent, const char *name)
{
    struct class_search search = {.head = vm_member(vm, parent, "Klass::_subklass"),
                                  .link = vm_offset(vm, "Klass::_next_sibling")};
    return class_search_continue(&search, vm, name);
}

/* Among the boot loader's classes or, where that list is not exported, the subclasses of Object. */
bool class_search_begin(struct class_search *search, const struct vm *vm)
{
    const uint64_t object = class_well_known(vm, "Object");
    const uint64_t loader = vm_follow(vm, object, "Klass::_class_loader_data");
    const struct class_search by_loader = {
        .head = vm_member(vm, loader, "ClassLoaderData::_klasses"),
        .link = vm_offset(vm, "Klass::_next_link"),
    };
    const struct class_search by_parent = {
        .head = vm_member(vm, object, "Klass::_subklass"),
        .link = vm_offset(vm, "Klass::_next_sibling"),
    };
    *search = by_loader.head != 0 && by_loader.link >= 0 ? by_loader : by_parent;
    return search->head != 0 && search->link >= 0 && vm_offset(vm, "Symbol::_body") >= 0;
}

bool class_name(const struct vm *vm, uint64_t klass, char *name, size_t size)
{
    return symbol_text(vm, vm_follow(vm, klass, "Klass::_name"), name, size);
}

bool class_source_file(const struct vm *vm, uint64_t klass, char *name, size_t size)
{
    const uint64_t pool = vm_follow(vm, klass, "InstanceKlass::_constants");
    const double index =
        fmax(vm_number(vm, klass, "InstanceKlass::_source_file_name_index", sizeof(uint16_t)),
             vm_number(vm, pool, "ConstantPool::_source_file_name_index", sizeof(uint16_t)));
    return symbol_text(vm, index > 0 ? pool_symbol(vm, pool, (uint64_t)index) : 0, name, size);
}

uint64_t class_mirror_reference(const struct vm *vm, const struct objects *objects, uint64_t klass)
{
    uint64_t mirror = vm_follow(vm, klass, "Klass::_java_mirror");
    /* From JDK 10 the class holds a handle, which lies outside the heap. */
    if (mirror - objects->heap.address >= objects->heap.length) {
        mirror = reader_pointer(vm_reader(vm), mirror);
    }
    return mirror;
}

uint64_t class_mirror(const struct vm *vm, const struct objects *objects, uint64_t klass)
{
    return forwarding_resolve(&objects->forwarding, class_mirror_reference(vm, objects, klass));
}

uint64_t class_constants_reference(const struct vm *vm, uint64_t klass)
{
    const uint64_t pool = vm_follow(vm, klass, "InstanceKlass::_constants");
    /* The class of an array has no pool. */
    if (vm_follow(vm, pool, "ConstantPool::_pool_holder") != klass) {
        return 0;
    }
    const char *const up_to_jdk8 = "ConstantPool::_resolved_references";
    const uint64_t handle = vm_offset(vm, up_to_jdk8) >= 0
                                ? vm_follow(vm, pool, up_to_jdk8)
                                : vm_follow(vm, vm_follow(vm, pool, "ConstantPool::_cache"),
                                            "ConstantPoolCache::_resolved_references");
    return reader_pointer(vm_reader(vm), handle);
}

uint64_t class_method(const struct vm *vm, uint64_t klass, size_t index)
{
    const uint64_t methods = vm_follow(vm, klass, "InstanceKlass::_methods");
    const uint64_t first = vm_member(vm, methods, "Array<Method*>::_data Array<Method*>::_data[0]");
    return first != 0 &&
                   (double)index < vm_number(vm, methods, "Array<int>::_length", sizeof(int32_t))
               ? reader_pointer(vm_reader(vm), first + index * WORD_SIZE)
               : 0;
}

static uint64_t method_pool(const struct vm *vm, uint64_t method)
{
    return vm_follow(vm, vm_follow(vm, method, "Method::_constMethod"), "ConstMethod::_constants");
}

uint64_t method_class(const struct vm *vm, uint64_t method)
{
    return vm_follow(vm, method_pool(vm, method), "ConstantPool::_pool_holder");
}

bool method_name(const struct vm *vm, uint64_t method, char *name, size_t size)
{
    const double index = vm_number(vm, vm_follow(vm, method, "Method::_constMethod"),
                                   "ConstMethod::_name_index", sizeof(uint16_t));
    return symbol_text(
        vm, index > 0 ? pool_symbol(vm, method_pool(vm, method), (uint64_t)index) : 0, name, size);
}

/* `name` is an entry of the class's constant pool. */
static bool is_wanted(struct lookup *lookup, uint64_t name, uint64_t offset, uint64_t access)
{
    const struct vm *vm = lookup->vm;
    if (lookup->field == NULL &&
        (offset != lookup->offset || ((access & ACCESS_STATIC) != 0) != lookup->is_static)) {
        return false;
    }
    lookup->symbol =
        pool_symbol(vm, vm_follow(vm, lookup->klass, "InstanceKlass::_constants"), name);
    return lookup->field == NULL || symbol_equals(vm, lookup->symbol, lookup->field);
}

static struct cursor read_array(struct lookup *lookup, const char *member, const char *data,
                                size_t item_size)
{
    const struct vm *vm = lookup->vm;
    const uint64_t array = vm_follow(vm, lookup->klass, member);
    const double size =
        vm_number(vm, array, "Array<int>::_length", sizeof(int32_t)) * (double)item_size;
    return batch_fetch(&lookup->batch, vm_reader(vm), vm_at(array, vm_offset(vm, data)),
                       size <= MAX_METADATA_SIZE ? (size_t)size : 0);
}

static uint64_t slot_value(const struct vm *vm, struct cursor *field, const char *slot)
{
    const int64_t index = vm_constant(vm, slot, VM_NO_OFFSET);
    return cursor_field(field, index < MAX_FIELDS && index >= 0 ? 2 * index : VM_NO_OFFSET, 2);
}

/* Each field is a row of 16-bit slots. */
static int64_t search_slots(struct lookup *lookup)
{
    const struct vm *vm = lookup->vm;
    const struct cursor fields =
        read_array(lookup, "InstanceKlass::_fields", "Array<u2>::_data", sizeof(uint16_t));
    const double count =
        vm_number(vm, lookup->klass, "InstanceKlass::_java_fields_count", sizeof(uint16_t));
    const size_t size = sizeof(uint16_t) * (uint8_t)vm_constant(vm, "FieldInfo::field_slots", 0);
    for (size_t i = 0; (double)i < count && i < MAX_FIELDS; i++) {
        struct cursor field = cursor_slice(fields, i * size, size);
        const uint64_t packed = slot_value(vm, &field, "FieldInfo::high_packed_offset") << 16 |
                                slot_value(vm, &field, "FieldInfo::low_packed_offset");
        const uint64_t name = slot_value(vm, &field, "FieldInfo::name_index_offset");
        const uint64_t access = slot_value(vm, &field, "FieldInfo::access_flags_offset");
        const uint64_t offset = packed >> (vm_constant(vm, "FIELDINFO_TAG_SIZE", 0) & 31);
        if (!field.failed && is_wanted(lookup, name, offset, access)) {
            return (int64_t)offset;
        }
    }
    return VM_NO_OFFSET;
}

/* Each field is five packed numbers, and one more for each of some flags. */
static int64_t search_stream(struct lookup *lookup)
{
    static const char *const with_extra[] = {
        "FieldInfo::FieldFlags::_ff_initialized",
        "FieldInfo::FieldFlags::_ff_generic",
        "FieldInfo::FieldFlags::_ff_contended",
        NULL,
    };
    struct cursor stream =
        read_array(lookup, "InstanceKlass::_fieldinfo_stream", "Array<u1>::_data", 1);
    const uint64_t count = packed_take(&stream, true);
    packed_take(&stream, true); /* injected fields */
    for (size_t i = 0; i < count && i < MAX_FIELDS && !stream.failed; i++) {
        const uint64_t name = packed_take(&stream, true);
        packed_take(&stream, true); /* signature */
        const uint64_t offset = packed_take(&stream, true);
        const uint64_t access = packed_take(&stream, true);
        const uint64_t flags = packed_take(&stream, true);
        if (!stream.failed && is_wanted(lookup, name, offset, access)) {
            return (int64_t)offset;
        }
        for (const char *const *flag = with_extra; *flag != NULL; flag++) {
            if ((flags >> (vm_constant(lookup->vm, *flag, 63) & 63) & 1) != 0) {
                packed_take(&stream, true);
            }
        }
    }
    return VM_NO_OFFSET;
}

static int64_t search_fields(struct lookup *lookup)
{
    const int64_t offset = vm_offset(lookup->vm, "InstanceKlass::_fieldinfo_stream") >= 0
                               ? search_stream(lookup)
                               : search_slots(lookup);
    batch_free(&lookup->batch);
    return offset < VM_MAX_OFFSET ? offset : VM_NO_OFFSET;
}

int64_t class_field_offset(const struct vm *vm, uint64_t klass, const char *field)
{
    return search_fields(&(struct lookup){.vm = vm, .klass = klass, .field = field});
}

bool class_field_name(const struct vm *vm, uint64_t klass, uint64_t offset, bool is_static,
                      char *name, size_t size)
{
    struct lookup lookup = {.vm = vm, .klass = klass, .offset = offset, .is_static = is_static};
    return search_fields(&lookup) >= 0 && symbol_text(vm, lookup.symbol, name, size);
}
