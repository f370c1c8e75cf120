/* The JVM's classes, with their fields and methods. A class is a Klass's address. */
#pragma once

#include "source/jvm/vm/class_names.h"
#include "source/jvm/vm/objects.h"

/* An InstanceKlass, or 0. From JDK 11 on, only a few are exported: Object, Class, String, Thread.
 */
uint64_t class_well_known(const struct vm *vm, const char *name);

/* Among the direct subclasses of `parent`, for a name such as "java/lang/VirtualThread"; or 0. */
uint64_t class_find_subclass(const struct vm *vm, uint64_t parent, const char *name);

/* Follows a list of classes, to which the JVM adds at the front, a stretch at a time. */
struct class_search {
    uint64_t head; /* where the pointer to the first is */
    int64_t link;
    uint64_t searched; /* the first class of the last whole search */
    uint64_t first;    /* of the search under way */
    uint64_t next;     /* 0 between searches */
    size_t steps;
};

/* Among the boot loader's classes. False when the JVM does not export them. */
bool class_search_begin(struct class_search *search, const struct vm *vm);
/* For a name such as "java/nio/Bits". 0 when this stretch, of a few milliseconds, lacks it. */
uint64_t class_search_continue(struct class_search *search, const struct vm *vm, const char *name);

/* Each name is the JVM's own spelling, cut to `size` and safe to print. False when unreadable. */
bool class_name(const struct vm *vm, uint64_t klass, char *name, size_t size);
bool class_source_file(const struct vm *vm, uint64_t klass, char *name, size_t size);
/* Its java.lang.Class, which holds its static fields. A collection may move that. */
uint64_t class_mirror(const struct vm *vm, const struct objects *objects, uint64_t klass);
/* The same as the class holds it, with its colour under ZGC. */
uint64_t class_mirror_reference(const struct vm *vm, const struct objects *objects, uint64_t klass);
/* Likewise, the array of its string literals, lambdas and other constants; 0 if it has none. */
uint64_t class_constants_reference(const struct vm *vm, uint64_t klass);
/* Within an instance; VM_NO_OFFSET when the class has no such field among its first 4,096. */
int64_t class_field_offset(const struct vm *vm, uint64_t klass, const char *field);
/* Of a field that the class itself declares. A static one's offset is within the mirror. */
bool class_field_name(const struct vm *vm, uint64_t klass, uint64_t offset, bool is_static,
                      char *name, size_t size);

/* The address of a Method; 0 past the last. */
uint64_t class_method(const struct vm *vm, uint64_t klass, size_t index);
uint64_t method_class(const struct vm *vm, uint64_t method);
bool method_name(const struct vm *vm, uint64_t method, char *name, size_t size);
