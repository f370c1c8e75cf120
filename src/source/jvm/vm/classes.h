/* Where the fields of a Java class lie, by the JVM's metadata. For a libjvm without symbols. */
#pragma once

#include "source/jvm/vm/vm.h"

/* The InstanceKlass of one that the JVM names, such as "Thread" or "String"; or 0. */
uint64_t class_well_known(const struct vm *vm, const char *name);
/* Within an instance; VM_NO_OFFSET when the class has no such field among its first 256. */
int64_t class_field_offset(const struct vm *vm, uint64_t klass, const char *field);
