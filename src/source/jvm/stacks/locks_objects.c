#include "source/jvm/stacks/locks_objects.h"

#include "base/memory.h"
#include "base/text.h"
#include "source/jvm/vm/classes.h"

#define LOCKS_PACKAGE "java.util.concurrent.locks."

enum { FORWARDED = 3, HEADER_SIZE = 16, MOST_SUPERCLASSES = 32 };

uint64_t locks_current_copy(const struct locks *locks, uint64_t object)
{
    const uint64_t mark =
        locks->layout.marks_forward ? reader_pointer(locks->names.reader, object) : 0;
    return (mark & FORWARDED) == FORWARDED && mark != FORWARDED ? mark & ~(uint64_t)FORWARDED
                                                                : object;
}

uint64_t locks_resolve(const struct locks *locks, uint64_t reference)
{
    const struct forwarding *forwarding = &locks->names.objects.forwarding;
    const uint64_t object = forwarding_resolve(forwarding, reference);
    return object != 0 && forwarding->offset_mask != 0 && !forwarding->generational
               ? (object & forwarding->offset_mask) |
                     reader_pointer(locks->names.reader, forwarding->good_mask_address)
               : locks_current_copy(locks, object);
}

uint64_t locks_follow(struct locks *locks, uint64_t reference)
{
    const uint64_t object = locks_resolve(locks, reference);
    if (reference > LARGEST_NULL &&
        (locks->layout.marks_forward || locks->names.objects.forwarding.offset_mask != 0)) {
        *ARRAY_ADD(locks->followed, locks->followed_count, locks->followed_capacity) =
            (struct followed_reference){reference, object};
    }
    return object;
}

bool locks_none_has_moved(const struct locks *locks)
{
    for (size_t i = 0; i < locks->followed_count; i++) {
        const struct followed_reference *followed = &locks->followed[i];
        if (followed->object == 0 ||
            locks_resolve(locks, followed->reference) != followed->object) {
            return false;
        }
    }
    return true;
}

uint64_t locks_follow_root(struct locks *locks, uint64_t root)
{
    return locks_follow(
        locks, locks->names.behind_handle ? reader_pointer(locks->names.reader, root) : root);
}

uint64_t locks_follow_bytes(struct locks *locks, struct cursor field)
{
    const struct objects *objects = &locks->names.objects;
    return locks_follow(locks, objects->reference_size == WORD_SIZE
                                   ? cursor_u64(&field)
                                   : objects_reference(objects, &field, 0));
}

uint64_t locks_follow_field(struct locks *locks, uint64_t object, int64_t offset)
{
    return locks_follow_bytes(locks, batch_fetch(&locks->scratch, locks->names.reader,
                                                 vm_at(object, offset),
                                                 locks->names.objects.reference_size));
}

uint64_t locks_class_at(struct locks *locks, uint64_t object)
{
    struct cursor header = batch_fetch(&locks->scratch, locks->names.reader, object, HEADER_SIZE);
    const uint64_t klass = objects_class(&locks->names.objects, &header);
    return header.failed ? 0 : klass;
}

static void spell_class(const struct vm *vm, uint64_t klass, char *name, size_t size)
{
    char spelled[CLASS_NAME_SIZE];
    class_name(vm, klass, spelled, sizeof spelled);
    class_names_respell(spelled, name, size);
}

const struct lock_class *locks_find_class(struct locks *locks, uint64_t klass)
{
    const size_t known = key_map_get(&locks->classes_by_address, klass);
    if (known != KEY_MISSING) {
        return &locks->classes[known];
    }
    const struct vm *vm = locks->roster->vm;
    struct lock_class class = {.owner_offset = VM_NO_OFFSET};
    spell_class(vm, klass, class.name, sizeof class.name);
    class.is_lock = text_starts_with(class.name, LOCKS_PACKAGE) &&
                    !text_ends_with(class.name, "ConditionObject");
    uint64_t super = class.name[0] != '\0' ? klass : 0;
    for (int i = 0; i < MOST_SUPERCLASSES && super != 0; i++) {
        char name[LOCK_NAME_SIZE];
        spell_class(vm, super, name, sizeof name);
        if (text_equals(name, LOCKS_PACKAGE "AbstractOwnableSynchronizer")) {
            class.owner_offset = class_field_offset(vm, super, "exclusiveOwnerThread");
        }
        super = vm_follow(vm, super, "Klass::_super");
    }
    key_map_set(&locks->classes_by_address, klass, locks->class_count);
    *ARRAY_ADD(locks->classes, locks->class_count, locks->class_capacity) = class;
    return &locks->classes[locks->class_count - 1];
}

void locks_forget_classes(struct locks *locks)
{
    locks->class_count = 0;
    key_map_clear(&locks->classes_by_address);
}
