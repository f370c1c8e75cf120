#include "source/jvm/stacks/roster.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

enum { THREADS_AT_ONCE = 256, MOST_SLICE_SIZE = 4096, STANDING_LOOKS = 3 };

bool roster_open(struct roster *roster, const struct vm *vm)
{
    struct roster_layout layout = {
        .os_thread = vm_offset(vm, "Thread::_osthread JavaThread::_osthread"),
        .state = vm_offset(vm, "JavaThread::_thread_state"),
        .anchor = vm_offset(vm, "JavaThread::_anchor"),
        .sp = vm_offset(vm, "JavaFrameAnchor::_last_Java_sp"),
        .pc = vm_offset(vm, "JavaFrameAnchor::_last_Java_pc"),
        .fp = vm_offset(vm, "JavaFrameAnchor::_last_Java_fp"),
        .stack_base = vm_offset(vm, "JavaThread::_stack_base Thread::_stack_base"),
        .stack_size = vm_offset(vm, "JavaThread::_stack_size Thread::_stack_size"),
        .pending_monitor =
            vm_offset(vm, "JavaThread::_current_pending_monitor Thread::_current_pending_monitor"),
        .waiting_monitor =
            vm_offset(vm, "JavaThread::_current_waiting_monitor Thread::_current_waiting_monitor"),
        .owner_id = vm_offset(vm, "JavaThread::_monitor_owner_id"),
        .own_handle = vm_offset(vm, "JavaThread::_threadObj"),
        .mounted = vm_offset(vm, "JavaThread::_vthread JavaThread::_threadObj"),
        .in_native = (uint64_t)vm_constant(vm, "_thread_in_native", -1),
        .blocked = (uint64_t)vm_constant(vm, "_thread_blocked", -1),
        .starting = (uint64_t)vm_constant(vm, "_thread_new", -1),
    };
    const int64_t needed[] = {
        layout.state,           vm_nested(layout.anchor, layout.sp),
        layout.stack_base,      vm_nested(layout.anchor, layout.pc),
        layout.stack_size,      vm_nested(layout.anchor, layout.fp),
        layout.pending_monitor, layout.waiting_monitor,
        layout.own_handle,      layout.mounted,
        layout.os_thread,
    };
    layout.first = layout.anchor;
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        layout.first = needed[i] < layout.first ? needed[i] : layout.first;
    }
    layout.size = VM_EXTENT((int64_t)vm_extent(needed, COUNT_OF(needed)), layout.owner_id) -
                  (size_t)layout.first;
    *roster = (struct roster){.vm = vm, .layout = layout};
    return layout.first >= 0 && layout.size <= MOST_SLICE_SIZE;
}

void roster_free(struct roster *roster)
{
    free(roster->items);
    batch_free(&roster->batch);
}

static bool is_same(const struct watched_thread *thread, const struct tracked_thread *tracked)
{
    return thread->address == tracked->known.address && thread->tid == tracked->known.tid;
}

/* Both lists are in order of address: first the ended go, then the new are merged in from the end.
 */
void roster_follow(struct roster *roster, const struct threads *threads)
{
    size_t kept = 0;
    for (size_t i = 0, next = 0; i < roster->count; i++) {
        while (next < threads->count &&
               threads->items[next].known.address < roster->items[i].address) {
            next++;
        }
        if (next < threads->count && is_same(&roster->items[i], &threads->items[next]) &&
            kept++ != i) {
            roster->items[kept - 1] = roster->items[i];
        }
    }
    ARRAY_GROW(roster->items, roster->capacity, threads->count);
    roster->count = threads->count;
    for (size_t to = threads->count; to-- > 0;) {
        const struct tracked_thread *tracked = &threads->items[to];
        struct watched_thread *thread = &roster->items[to];
        if (kept == 0 || !is_same(&roster->items[kept - 1], tracked)) {
            *thread = (struct watched_thread){.address = tracked->known.address,
                                              .tid = tracked->known.tid,
                                              .inner_tid = tracked->inner_tid,
                                              .os_thread = tracked->os_thread,
                                              .tid_address =
                                                  vm_at(tracked->os_thread, threads->layout.tid),
                                              .stack_read_at = -INFINITY};
        } else if (--kept != to) {
            *thread = roster->items[kept];
        }
        memcpy(thread->name, tracked->known.name, sizeof thread->name);
        thread->says_blocked = tracked->state != NULL && text_equals(tracked->state, "blocked");
    }
}

struct anchor roster_anchor(const struct roster_layout *layout, struct cursor bytes)
{
    struct anchor anchor = {.pc = cursor_field(&bytes, layout->pc, WORD_SIZE)};
    anchor.fp = cursor_field(&bytes, layout->fp, WORD_SIZE);
    anchor.sp = cursor_field(&bytes, layout->sp, WORD_SIZE);
    return anchor;
}

static uint64_t field(const struct roster_layout *layout, struct cursor slice, int64_t offset)
{
    return cursor_field(&slice, offset >= 0 ? offset - layout->first : VM_NO_OFFSET, WORD_SIZE);
}

static void take_fields(const struct roster_layout *layout, struct watched_thread *thread,
                        struct cursor slice)
{
    const uint64_t state = field(layout, slice, layout->state) & UINT32_MAX;
    const uint64_t size = field(layout, slice, layout->stack_size);
    thread->is_read = !slice.failed && state != layout->starting && size > 0;
    thread->mode = state == layout->blocked     ? THREAD_BLOCKED
                   : state == layout->in_native ? THREAD_IN_NATIVE
                                                : THREAD_RUNS;
    thread->stack_range = (struct range){field(layout, slice, layout->stack_base) - size, size};
    thread->pending_monitor = field(layout, slice, layout->pending_monitor);
    thread->waiting_monitor = field(layout, slice, layout->waiting_monitor);
    thread->owner_id = field(layout, slice, layout->owner_id);
    thread->own_handle = field(layout, slice, layout->own_handle);
    thread->mounted = field(layout, slice, layout->mounted);
    cursor_take(&slice, (size_t)(layout->anchor - layout->first));
    thread->anchor = roster_anchor(layout, slice);
}

void roster_read(struct roster *roster, struct watched_thread *first, size_t count)
{
    const struct roster_layout *layout = &roster->layout;
    for (size_t done = 0; done < count; done += THREADS_AT_ONCE) {
        batch_clear(&roster->batch);
        for (size_t i = done; i < count && i < done + THREADS_AT_ONCE; i++) {
            batch_add(&roster->batch, vm_at(first[i].address, layout->first), layout->size);
            batch_add(&roster->batch, first[i].tid_address, sizeof(pid_t));
        }
        batch_run(&roster->batch, vm_reader(roster->vm));
        for (size_t i = 0; i < roster->batch.count / 2; i++) {
            struct watched_thread *thread = &first[done + i];
            const bool is_there =
                batch_word(&roster->batch, 2 * i + 1) == (uint64_t)thread->inner_tid &&
                field(layout, batch_bytes(&roster->batch, 2 * i), layout->os_thread) ==
                    thread->os_thread;
            take_fields(layout, thread,
                        is_there ? batch_bytes(&roster->batch, 2 * i)
                                 : (struct cursor){.failed = true});
        }
    }
}

static bool has_stayed(struct roster *roster, const struct watched_thread *thread)
{
    struct watched_thread now = *thread;
    roster_read(roster, &now, 1);
    return now.is_read && now.mode != THREAD_RUNS && now.anchor.sp == thread->anchor.sp &&
           now.anchor.pc == thread->anchor.pc && now.pending_monitor == thread->pending_monitor;
}

bool roster_waits_stand(struct roster *roster)
{
    size_t waiters = 0;
    for (size_t i = 0; i < roster->count; i++) {
        const struct watched_thread *thread = &roster->items[i];
        if (thread->lock.lock == 0) {
            continue;
        }
        const struct watched_thread *owner = roster_find(roster, thread->lock.owner);
        if (thread->lock.looks < STANDING_LOOKS || owner == NULL || !has_stayed(roster, thread) ||
            !has_stayed(roster, owner)) {
            return false;
        }
        waiters++;
    }
    return waiters > 0;
}

struct watched_thread *roster_find(const struct roster *roster, uint64_t address)
{
    return roster->count == 0 ? NULL
                              : bsearch(&address, roster->items, roster->count,
                                        sizeof *roster->items, compare_addresses);
}

struct watched_thread *roster_find_by_stack(struct roster *roster, uint64_t address)
{
    for (size_t i = 0; i < roster->count; i++) {
        struct watched_thread *thread = &roster->items[i];
        if (!thread->is_read) {
            roster_read(roster, thread, 1);
        }
        if (thread->is_read && address - thread->stack_range.address < thread->stack_range.length) {
            return thread;
        }
    }
    return NULL;
}
