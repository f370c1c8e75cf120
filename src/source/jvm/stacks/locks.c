#include "source/jvm/stacks/locks.h"

#include "base/memory.h"
#include "base/text.h"
#include "source/jvm/stacks/deadlocks.h"
#include "source/jvm/stacks/locks_objects.h"
#include "source/jvm/vm/classes.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ANONYMOUS_OWNER = 1, DEFLATING = 2 };
enum { MOST_STACKED_LOCKS = 16, MOST_CLASSES = 1024 };

void locks_open(struct locks *locks, struct roster *roster, const struct objects *objects)
{
    const struct vm *vm = roster->vm;
    const int64_t lock_stack = vm_offset(vm, "JavaThread::_lock_stack");
    const uint64_t virtual_class = class_find_subclass(
        vm, class_find_subclass(vm, class_well_known(vm, "Thread"), "java/lang/BaseVirtualThread"),
        "java/lang/VirtualThread");
    const double mirrored = reader_number(
        vm_reader(vm), vm_static(vm, "java_lang_Class::_klass_offset"), sizeof(int32_t));
    *locks = (struct locks){.roster = roster};
    locks->layout = (struct lock_layout){
        .object = vm_offset(vm, "ObjectMonitor::_object"),
        .owner = vm_offset(vm, "ObjectMonitor::_owner"),
        .stack_locker = vm_offset(vm, "ObjectMonitor::_stack_locker"),
        .stack_top = vm_nested(lock_stack, vm_offset(vm, "LockStack::_top")),
        .stack_base = vm_nested(lock_stack, vm_offset(vm, "LockStack::_base[0]")),
        .thread_id = class_field_offset(vm, class_well_known(vm, "Thread"), "tid"),
        .mirrored_class = mirrored < VM_MAX_OFFSET ? (int64_t)mirrored : VM_NO_OFFSET,
        .collecting = vm_member(vm, vm_heap(vm),
                                "CollectedHeap::_is_stw_gc_active CollectedHeap::_is_gc_active"),
        .collections = vm_member(vm, vm_heap(vm), "CollectedHeap::_total_collections"),
        .virtual_state = vm_member(vm, virtual_class, "InstanceKlass::_init_state"),
        .initialised = (uint64_t)vm_constant(vm, "InstanceKlass::fully_initialized", -1),
        .virtual_class = virtual_class,
        .mirror_class = class_well_known(vm, "Class"),
        .marks_forward = vm_flag(vm, "UseShenandoahGC") == 1,
    };
    thread_names_open(&locks->names, vm, objects);
    locks->names.objects.forwarding.takes_unmoved = true;
}

void locks_free(struct locks *locks)
{
    thread_names_free(&locks->names);
    free(locks->classes);
    free(locks->followed);
    free(locks->found);
    free(locks->objects);
    key_map_free(&locks->classes_by_address);
    key_map_free(&locks->seen);
    batch_free(&locks->batch);
    batch_free(&locks->scratch);
}

bool locks_has_virtual_threads(const struct locks *locks)
{
    return reader_number(locks->names.reader, locks->layout.virtual_state, 1) ==
           (double)locks->layout.initialised;
}

/* A pool's idle threads, and those at a latch, park for something that nobody holds. */
static bool is_contended(struct locks *locks, uint64_t blocker)
{
    const struct lock_class *class = locks_find_class(locks, locks_class_at(locks, blocker));
    return class->is_lock || locks_follow_field(locks, blocker, class->owner_offset) != 0;
}

bool locks_seem_contended(struct locks *locks, const struct threads *threads)
{
    if (locks->class_count > MOST_CLASSES) {
        locks_forget_classes(locks);
    }
    key_map_clear(&locks->seen);
    locks->followed_count = 0;
    for (size_t i = 0; i < threads->chosen_count; i++) {
        const struct tracked_thread *thread = threads->chosen[i];
        const struct watched_thread *known =
            thread->due ? roster_find(locks->roster, thread->known.address) : NULL;
        if (!thread->due || (known != NULL && known->lock.lock != 0)) {
            continue;
        }
        if (thread->state != NULL && text_equals(thread->state, "blocked")) {
            return true;
        }
        if (thread->blocker != 0 && key_map_get(&locks->seen, thread->blocker) == KEY_MISSING) {
            key_map_set(&locks->seen, thread->blocker, i);
            if (is_contended(locks, locks_current_copy(locks, thread->blocker))) {
                return true;
            }
        }
    }
    return false;
}

static void name_virtual(struct locks *locks, uint64_t object, char name[THREAD_NAME_SIZE])
{
    thread_names_read_object(&locks->names, object, name);
    if (name[0] == '\0') {
        snprintf(name, THREAD_NAME_SIZE, "virtual #%" PRIu64,
                 reader_pointer(locks->names.reader, vm_at(object, locks->layout.thread_id)));
    }
}

static void set_owner(struct lock_wait *wait, const struct watched_thread *owner)
{
    if (owner != NULL && owner->is_read) {
        wait->owner = owner->address;
        text_copy(wait->owner_name, sizeof wait->owner_name,
                  owner->virtual_name[0] != '\0' ? owner->virtual_name : owner->name);
    }
}

/* A thread that has locked without contention notes the object only on a stack of its own. */
static const struct watched_thread *find_in_lock_stacks(struct locks *locks, uint64_t object)
{
    const struct lock_layout *layout = &locks->layout;
    const struct forwarding *forwarding = &locks->names.objects.forwarding;
    const struct roster *roster = locks->roster;
    batch_clear(&locks->batch);
    for (size_t i = 0; i < roster->count; i++) {
        batch_add(&locks->batch, vm_at(roster->items[i].address, layout->stack_top),
                  sizeof(uint32_t));
    }
    batch_run(&locks->batch, locks->names.reader);
    for (size_t i = 0; i < roster->count && object != 0; i++) {
        const uint64_t depth =
            (batch_word(&locks->batch, i) - (uint64_t)layout->stack_base) / WORD_SIZE;
        for (uint64_t at = 0; at < depth && depth <= MOST_STACKED_LOCKS; at++) {
            const uint64_t held = reader_pointer(
                locks->names.reader,
                vm_at(roster->items[i].address, layout->stack_base) + at * WORD_SIZE);
            /* These have no colour under generational ZGC, and are corrected late. */
            if (forwarding->generational
                    ? held == object || forwarding_guess(forwarding, 0, held) == object ||
                          forwarding_guess(forwarding, 1, held) == object
                    : locks_resolve(locks, held) == object) {
                return &roster->items[i];
            }
        }
    }
    return NULL;
}

static void find_monitor_owner(struct locks *locks, struct lock_wait *wait, uint64_t object)
{
    struct roster *roster = locks->roster;
    const uint64_t owner =
        reader_pointer(locks->names.reader, vm_at(wait->lock, locks->layout.owner));
    if (owner == ANONYMOUS_OWNER) {
        const uint64_t locker =
            reader_pointer(locks->names.reader, vm_at(wait->lock, locks->layout.stack_locker));
        set_owner(wait, locker != 0 ? roster_find_by_stack(roster, locker)
                                    : find_in_lock_stacks(locks, object));
        /* One that leaves its carrier takes that stack along. */
        if (wait->owner == 0 && object != 0 && locks_has_virtual_threads(locks)) {
            text_copy(wait->owner_name, sizeof wait->owner_name, "a virtual thread");
        }
    } else if (owner > DEFLATING && roster->layout.owner_id < 0) {
        const struct watched_thread *thread = roster_find(roster, owner);
        set_owner(wait, thread != NULL ? thread : roster_find_by_stack(roster, owner));
    } else if (owner > DEFLATING) {
        for (size_t i = 0; i < roster->count; i++) {
            set_owner(wait, roster->items[i].owner_id == owner ? &roster->items[i] : NULL);
        }
        if (wait->owner == 0) {
            snprintf(wait->owner_name, sizeof wait->owner_name, "thread #%" PRIu64, owner);
        }
    }
}

static void describe_monitor(struct locks *locks, struct lock_wait *wait)
{
    const struct lock_layout *layout = &locks->layout;
    const uint64_t object = locks_follow_root(
        locks, reader_pointer(locks->names.reader, vm_at(wait->lock, layout->object)));
    const uint64_t klass = locks_class_at(locks, object);
    size_t length =
        text_copy(wait->class, sizeof wait->class, locks_find_class(locks, klass)->name);
    const uint64_t mirrored =
        klass == layout->mirror_class
            ? reader_pointer(locks->names.reader, vm_at(object, layout->mirrored_class))
            : 0;
    if (mirrored != 0) {
        length += text_copy(wait->class + length, sizeof wait->class - length, " for ");
        text_copy(wait->class + length, sizeof wait->class - length,
                  locks_find_class(locks, mirrored)->name);
    }
    find_monitor_owner(locks, wait, object);
}

static void describe_blocker(struct locks *locks, struct lock_wait *wait)
{
    if (!is_contended(locks, wait->lock)) {
        wait->lock = 0;
        return;
    }
    const struct lock_class *class = locks_find_class(locks, locks_class_at(locks, wait->lock));
    const uint64_t owner = locks_follow_field(locks, wait->lock, class->owner_offset);
    text_copy(wait->class, sizeof wait->class, class->name);
    for (size_t i = 0; i < 2 * locks->roster->count && owner != 0; i++) {
        set_owner(wait, locks->objects[i] == owner ? &locks->roster->items[i / 2] : NULL);
    }
    if (owner == 0 || wait->owner != 0) {
        return;
    }
    if (locks_class_at(locks, owner) == locks->layout.virtual_class) {
        name_virtual(locks, owner, wait->owner_name);
    } else {
        /* It has ended without letting go. */
        thread_names_read_object(&locks->names, owner, wait->owner_name);
    }
}

/* Each thread's own java.lang.Thread, and then the one that runs on it. */
static void read_thread_objects(struct locks *locks)
{
    struct roster *roster = locks->roster;
    const bool is_behind = locks->names.behind_handle;
    const bool has_virtual = locks_has_virtual_threads(locks);
    batch_clear(&locks->batch);
    for (size_t i = 0; i < roster->count && is_behind; i++) {
        batch_add(&locks->batch, roster->items[i].own_handle, WORD_SIZE);
    }
    batch_run(&locks->batch, locks->names.reader);
    for (size_t i = 0; i < roster->count; i++) {
        struct watched_thread *thread = &roster->items[i];
        const uint64_t own =
            locks_follow(locks, is_behind ? batch_word(&locks->batch, i) : thread->own_handle);
        const uint64_t mounted = has_virtual ? locks_follow_root(locks, thread->mounted) : own;
        locks->objects[2 * i] = own;
        locks->objects[2 * i + 1] = mounted;
        thread->virtual_name[0] = '\0';
        if (mounted != own && locks_class_at(locks, mounted) == locks->layout.virtual_class) {
            name_virtual(locks, mounted, thread->virtual_name);
        }
    }
}

/* After Object.wait a thread enters the monitor again, and only its Java state says so. */
static uint64_t wanted_monitor(struct locks *locks, const struct watched_thread *thread)
{
    if (thread->pending_monitor != 0 || thread->waiting_monitor == 0 || !thread->says_blocked) {
        return thread->pending_monitor;
    }
    struct thread_description now = {.address = thread->address};
    thread_names_read(&locks->names, &now, 1);
    return now.state != NULL && text_equals(now.state, "blocked") ? thread->waiting_monitor : 0;
}

static void find_wanted_locks(struct locks *locks)
{
    const struct roster *roster = locks->roster;
    const struct objects *objects = &locks->names.objects;
    batch_clear(&locks->batch);
    for (size_t i = 0; i < roster->count; i++) {
        const bool may_park = roster->items[i].is_read && roster->items[i].mode == THREAD_BLOCKED;
        batch_add(&locks->batch,
                  may_park ? vm_at(locks->objects[2 * i + 1], locks->names.blocker_offset) : 0,
                  objects->reference_size);
    }
    batch_run(&locks->batch, locks->names.reader);
    for (size_t i = 0; i < roster->count; i++) {
        const struct watched_thread *thread = &roster->items[i];
        const uint64_t monitor = thread->is_read ? wanted_monitor(locks, thread) : 0;
        locks->found[i] = (struct lock_wait){
            .lock =
                monitor != 0 ? monitor : locks_follow_bytes(locks, batch_bytes(&locks->batch, i)),
            .is_monitor = monitor != 0,
        };
    }
}

static void describe_locks(struct locks *locks)
{
    key_map_clear(&locks->seen);
    for (size_t i = 0; i < locks->roster->count; i++) {
        struct lock_wait *wait = &locks->found[i];
        const size_t first = key_map_get(&locks->seen, wait->lock);
        if (first != KEY_MISSING) {
            *wait = locks->found[first];
        } else if (wait->lock != 0) {
            key_map_set(&locks->seen, wait->lock, i);
            (wait->is_monitor ? describe_monitor : describe_blocker)(locks, wait);
        }
    }
}

static void take_wait(struct watched_thread *thread, struct lock_wait found)
{
    /* It has been given the lock, and has yet to note that. */
    if (found.owner == thread->address) {
        found.lock = 0;
    }
    const bool is_same = found.lock != 0 && thread->lock.lock != 0 &&
                         found.owner == thread->lock.owner && thread->anchor.sp == thread->lock.sp;
    found.looks = is_same ? thread->lock.looks + 1 : 1;
    found.is_timed = is_same && thread->lock.is_timed;
    found.sp = thread->anchor.sp;
    thread->lock = found.lock != 0 ? found : (struct lock_wait){0};
}

/* A monitor stays where it is, and so does a thread that has not run. */
static void keep_wait(struct watched_thread *thread, struct lock_wait found)
{
    const bool has_stayed = thread->lock.lock != 0 && thread->anchor.sp == thread->lock.sp &&
                            found.is_monitor == thread->lock.is_monitor &&
                            (!found.is_monitor || found.lock == thread->lock.lock);
    if (!has_stayed) {
        take_wait(thread, found.is_monitor
                              ? (struct lock_wait){.lock = found.lock, .is_monitor = true}
                              : (struct lock_wait){0});
    }
}

/* NaN while a collection has the world stopped. */
static double collections_if_at_rest(const struct locks *locks)
{
    return reader_number(locks->names.reader, locks->layout.collecting, 1) == 0
               ? reader_number(locks->names.reader, locks->layout.collections, sizeof(uint32_t))
               : (double)NAN;
}

static bool find_waits(struct locks *locks)
{
    const double collections = collections_if_at_rest(locks);
    locks->followed_count = 0;
    locks_forget_classes(locks);
    roster_read(locks->roster, locks->roster->items, locks->roster->count);
    read_thread_objects(locks);
    find_wanted_locks(locks);
    describe_locks(locks);
    return locks_none_has_moved(locks) && collections == collections_if_at_rest(locks);
}

/* A wait with a time-out breaks its circle by itself. */
static bool rule_out_timed_waits(struct locks *locks)
{
    bool has_any = false;
    for (size_t i = 0; i < locks->roster->count; i++) {
        struct lock_wait *wait = &locks->roster->items[i].lock;
        if (wait->is_deadlocked && !wait->is_monitor) {
            struct thread_description now = {.address = locks->roster->items[i].address};
            thread_names_read(&locks->names, &now, 1);
            /* While its object moves it has no state, and what the last look found must do. */
            wait->is_timed = now.state != NULL ? now.is_timed || !text_equals(now.state, "parked")
                                               : wait->is_timed;
            has_any |= wait->is_timed;
            wait->looks = wait->is_timed ? 0 : wait->looks;
        }
    }
    return has_any;
}

bool locks_look(struct locks *locks)
{
    struct roster *roster = locks->roster;
    ARRAY_GROW(locks->found, locks->found_capacity, roster->count);
    ARRAY_GROW(locks->objects, locks->object_capacity, 2 * roster->count);
    const bool is_settled =
        find_waits(locks) || (!isnan(collections_if_at_rest(locks)) && find_waits(locks));
    for (size_t i = 0; i < roster->count; i++) {
        (is_settled ? take_wait : keep_wait)(&roster->items[i], locks->found[i]);
    }
    if (!is_settled) {
        locks_forget_classes(locks);
    }
    deadlocks_mark(roster);
    if (rule_out_timed_waits(locks)) {
        deadlocks_mark(roster);
    }
    return is_settled;
}
