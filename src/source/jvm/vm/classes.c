#include "source/jvm/vm/classes.h"

#include "source/jvm/vm/name_map.h"

#include <stdio.h>
#include <string.h>

enum { MAX_FIELDS = 256, MAX_METADATA_SIZE = 16 << 10, FIELD_NAME_SIZE = 64 };

/* HotSpot's variable-length integers: no byte is 0, and one below this ends the number. */
enum { PACKED_LAST_BELOW = 192, PACKED_MAX_BYTES = 5, PACKED_BITS = 6 };

struct lookup {
    const struct vm *vm;
    uint64_t klass;
    const char *field;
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

/* Whether that entry of the class's constant pool spells the field's name. */
static bool is_wanted(const struct lookup *lookup, uint64_t index)
{
    const struct vm *vm = lookup->vm;
    const uint64_t pool = vm_follow(vm, lookup->klass, "InstanceKlass::_constants");
    const uint64_t symbol =
        reader_pointer(vm_reader(vm), pool + vm_type_size(vm, "ConstantPool") + index * WORD_SIZE);
    const size_t length = strlen(lookup->field);
    char name[FIELD_NAME_SIZE];
    return length <= sizeof name &&
           vm_number(vm, symbol, "Symbol::_length", sizeof(uint16_t)) == (double)length &&
           reader_read(vm_reader(vm), vm_at(symbol, vm_offset(vm, "Symbol::_body")), name,
                       length) &&
           memcmp(name, lookup->field, length) == 0;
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
        if (!field.failed && is_wanted(lookup, name)) {
            return (int64_t)(packed >> (vm_constant(vm, "FIELDINFO_TAG_SIZE", 0) & 31));
        }
    }
    return VM_NO_OFFSET;
}

static uint64_t take_packed(struct cursor *stream)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < PACKED_MAX_BYTES; i++) {
        const uint8_t byte = cursor_u8(stream);
        value += (uint64_t)(uint8_t)(byte - 1) << (PACKED_BITS * i);
        if (byte < PACKED_LAST_BELOW) {
            break;
        }
    }
    return value;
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
    const uint64_t count = take_packed(&stream);
    take_packed(&stream); /* injected fields */
    for (size_t i = 0; i < count && i < MAX_FIELDS && !stream.failed; i++) {
        const uint64_t name = take_packed(&stream);
        take_packed(&stream); /* signature */
        const uint64_t offset = take_packed(&stream);
        take_packed(&stream); /* access */
        const uint64_t flags = take_packed(&stream);
        if (!stream.failed && is_wanted(lookup, name)) {
            return (int64_t)offset;
        }
        for (const char *const *flag = with_extra; *flag != NULL; flag++) {
            if ((flags >> (vm_constant(lookup->vm, *flag, 63) & 63) & 1) != 0) {
                take_packed(&stream);
            }
        }
    }
    return VM_NO_OFFSET;
}

int64_t class_field_offset(const struct vm *vm, uint64_t klass, const char *field)
{
    struct lookup lookup = {.vm = vm, .klass = klass, .field = field};
    const int64_t offset = vm_offset(vm, "InstanceKlass::_fieldinfo_stream") >= 0
                               ? search_stream(&lookup)
                               : search_slots(&lookup);
    batch_free(&lookup.batch);
    return offset < VM_MAX_OFFSET ? offset : VM_NO_OFFSET;
}
