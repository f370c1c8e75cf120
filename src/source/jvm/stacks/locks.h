/* Which lock each thread waits for, and who holds it: monitors and java.util.concurrent's. */
#pragma once

#include "base/key_map.h"
#include "source/jvm/stacks/roster.h"

struct lock_class;
struct followed_reference;

/* VM_NO_OFFSET where this JVM has none. */
struct lock_layout {
    int64_t object, owner, stack_locker; /* in an ObjectMonitor */
    int64_t stack_top, stack_base;       /* of the lock stack, in a JavaThread */
    int64_t thread_id, mirrored_class;   /* in a Thread, and in a Class */
    uint64_t collecting, collections;    /* addresses in the CollectedHeap */
    uint64_t virtual_state, initialised; /* of the class VirtualThread */
    uint64_t virtual_class, mirror_class;
    bool marks_forward; /* a moved object points to its copy, while the program runs */
};

struct locks {
    struct roster *roster;
    struct thread_names names;
    struct lock_layout layout;
    struct lock_class *classes; /* met in this look */
    size_t class_count, class_capacity;
    struct key_map classes_by_address;
    struct key_map seen;                 /* from a lock to the first of its waiters */
    struct followed_reference *followed; /* in this look, if objects move while the program runs */
    size_t followed_count, followed_capacity;
    struct lock_wait *found;
    uint64_t *objects; /* two for each thread */
    size_t found_capacity, object_capacity;
    struct batch batch, scratch;
};

void locks_open(struct locks *locks, struct roster *roster, const struct objects *objects);
void locks_free(struct locks *locks);

/* A cheap sign of a new waiter, among the threads that were described in this frame. */
bool locks_seem_contended(struct locks *locks, const struct threads *threads);
/*
 * Reads all of the roster, and sets each `lock` and `virtual_name`. False when
 * a collection moved objects meanwhile: what depends on those is then as it was.
 */
bool locks_look(struct locks *locks);
/* Whether the program has ever made one. */
bool locks_has_virtual_threads(const struct locks *locks);
