/* The objects behind locks: where they are while a collector moves them, and their classes. */
#pragma once

#include "source/jvm/stacks/locks.h"

struct lock_class {
    char name[LOCK_NAME_SIZE];
    int64_t owner_offset; /* VM_NO_OFFSET when it has no owner */
    bool is_lock;         /* even when nobody owns it, as while readers hold it */
};

struct followed_reference {
    uint64_t reference;
    uint64_t object;
};

uint64_t locks_current_copy(const struct locks *locks, uint64_t object);
/* ZGC without generations has three addresses for an object, and one of them is the good one. */
uint64_t locks_resolve(const struct locks *locks, uint64_t reference);
/* For a full-width reference. What is read there counts only if locks_none_has_moved. */
uint64_t locks_follow(struct locks *locks, uint64_t reference);
bool locks_none_has_moved(const struct locks *locks);
/* For what a JavaThread or a monitor holds: a reference, or in newer JVMs a handle to one. */
uint64_t locks_follow_root(struct locks *locks, uint64_t root);
uint64_t locks_follow_bytes(struct locks *locks, struct cursor field);
uint64_t locks_follow_field(struct locks *locks, uint64_t object, int64_t offset);
uint64_t locks_class_at(struct locks *locks, uint64_t object);
const struct lock_class *locks_find_class(struct locks *locks, uint64_t klass);
void locks_forget_classes(struct locks *locks);
