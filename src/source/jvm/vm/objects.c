#include "source/jvm/vm/objects.h"

enum { MARK_SIZE = 8 };

static unsigned read_shift(const struct vm *vm, const char *names)
{
    const double shift = reader_number(vm_reader(vm), vm_static(vm, names), sizeof(int32_t));
    return shift < 64 ? (unsigned)shift : 0;
}

struct objects objects_layout(const struct vm *vm)
{
    const struct reader *reader = vm_reader(vm);
    struct objects objects = {
        .reference_size = vm_flag(vm, "UseCompressedOops") == 1 ? sizeof(uint32_t) : WORD_SIZE,
        .reference_base = reader_pointer(
            reader, vm_static(vm, "CompressedOops::_base CompressedOops::_narrow_oop._base "
                                  "Universe::_narrow_oop._base")),
        .reference_shift =
            read_shift(vm, "CompressedOops::_shift CompressedOops::_narrow_oop._shift "
                           "Universe::_narrow_oop._shift"),
        .heap = vm_flag(vm, "UseZGC") == 1 ? (struct range){0} : vm_heap_range(vm),
        .compact_headers = vm_flag(vm, "UseCompactObjectHeaders") == 1,
        .compact_class_shift = (unsigned)vm_constant(vm, "markWord::klass_shift", 0) & 63,
        .class_size = vm_flag(vm, "UseCompressedClassPointers") != 0 ? sizeof(uint32_t) : WORD_SIZE,
        .class_base = reader_pointer(reader, vm_static(vm, "CompressedKlassPointers::_base "
                                                           "CompressedKlassPointers::_narrow_klass."
                                                           "_base Universe::_narrow_klass._base")),
        .class_shift = read_shift(vm, "CompressedKlassPointers::_shift "
                                      "CompressedKlassPointers::_narrow_klass._shift "
                                      "Universe::_narrow_klass._shift"),
        .layout_helper_offset = vm_offset(vm, "Klass::_layout_helper"),
        .array_tag_shift = (unsigned)vm_constant(vm, "Klass::_lh_array_tag_shift", 0) & 31,
        .primitive_array_tag = (uint32_t)vm_constant(vm, "Klass::_lh_array_tag_type_value", 0),
        .header_size_shift = (unsigned)vm_constant(vm, "Klass::_lh_header_size_shift", 0) & 31,
        .element_size_shift =
            (unsigned)vm_constant(vm, "Klass::_lh_log2_element_size_shift", 0) & 31,
    };
    forwarding_open(&objects.forwarding, vm);
    objects.array_length_offset =
        MARK_SIZE + (objects.compact_headers ? 0 : (int64_t)objects.class_size);
    return objects;
}

uint64_t objects_reference(const struct objects *objects, struct cursor *object, int64_t offset)
{
    const uint64_t reference = cursor_field(object, offset, objects->reference_size);
    if (objects->reference_size == WORD_SIZE || reference == 0) {
        return forwarding_resolve(&objects->forwarding, reference);
    }
    return objects->reference_base + (reference << objects->reference_shift);
}

uint64_t objects_class(const struct objects *objects, struct cursor *object)
{
    const uint64_t word = objects->compact_headers
                              ? cursor_field(object, 0, MARK_SIZE) >> objects->compact_class_shift
                              : cursor_field(object, OBJECT_CLASS_OFFSET, objects->class_size);
    return objects->class_size == WORD_SIZE ? word
                                            : objects->class_base + (word << objects->class_shift);
}

struct array_layout objects_array_layout(const struct objects *objects, const struct reader *reader,
                                         uint64_t klass)
{
    uint32_t helper = 0;
    const bool is_array =
        reader_read(reader, vm_at(klass, objects->layout_helper_offset), &helper, sizeof helper) &&
        ((helper ^ objects->primitive_array_tag << objects->array_tag_shift) >>
         objects->array_tag_shift) == 0;
    const int64_t header_size = helper >> objects->header_size_shift & UINT8_MAX;
    const unsigned element_bits = helper >> objects->element_size_shift & UINT8_MAX;
    /* The length is the last field of the header, but for padding to a word. */
    const int64_t length_end = objects->array_length_offset + (int64_t)sizeof(int32_t);
    const bool fits =
        header_size == length_end || header_size == ((length_end + WORD_SIZE - 1) & -WORD_SIZE);
    if (!is_array || !fits || element_bits > 3) {
        return (struct array_layout){.data_offset = VM_NO_OFFSET};
    }
    return (struct array_layout){header_size, (size_t)1 << element_bits};
}
