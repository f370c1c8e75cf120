/* How this JVM lays out Java objects. They move, so whatever is read must be checked. */
#pragma once

#include "source/jvm/vm/forwarding.h"

enum { OBJECT_CLASS_OFFSET = 8 };

struct objects {
    size_t reference_size;
    uint64_t reference_base;
    unsigned reference_shift;
    struct forwarding forwarding;
    struct range heap; /* empty under ZGC, whose range holds more than the heap */
    bool compact_headers;
    unsigned compact_class_shift;
    size_t class_size;
    uint64_t class_base;
    unsigned class_shift;
    int64_t array_length_offset;
    int64_t layout_helper_offset; /* in a Klass; from here on, how to read that field */
    unsigned array_tag_shift;
    uint32_t primitive_array_tag;
    unsigned header_size_shift;
    unsigned element_size_shift;
};

/* Where the elements of an array of a primitive type lie. */
struct array_layout {
    int64_t data_offset; /* VM_NO_OFFSET when the class is no such array */
    size_t element_size;
};

struct objects objects_layout(const struct vm *vm);

/* The address in a reference field of an object that has been read; 0 for null. */
uint64_t objects_reference(const struct objects *objects, struct cursor *object, int64_t offset);
uint64_t objects_class(const struct objects *objects, struct cursor *object);
/* As the array's class itself states it. That differs among JDKs with the same flags. */
struct array_layout objects_array_layout(const struct objects *objects, const struct reader *reader,
                                         uint64_t klass);
