#include "source/jvm/stacks/zgc_stalls.h"

#include "source/jvm/vm/zgc.h"

enum { SEARCHED_WORDS = 16, LIST_WORDS = 3, TIMER_REACH = 1024 };

void zgc_stalls_open(struct zgc_stalls *stalls, const struct vm *vm)
{
    char name[ZGC_NAMES_SIZE];
    const uint64_t heap = vm_at(vm_heap(vm), zgc_offset(vm, "ZCollectedHeap::_heap"));
    const uint64_t allocator = vm_at(heap, zgc_offset(vm, "ZHeap::_page_allocator"));
    *stalls = (struct zgc_stalls){
        .phase = vm_symbol(vm, zgc_names(vm, "ZCriticalPhaseAllocationStall", name)).address};
    if (vm_flag(vm, "UseZGC") == 1 && stalls->phase != 0) {
        stalls->search_from =
            vm_at(allocator, zgc_offset(vm, "ZPageAllocator::_used ZPageAllocator::_max_capacity"));
    }
}

void zgc_stalls_free(struct zgc_stalls *stalls)
{
    batch_free(&stalls->batch);
}

/* It is the first list there. When empty it points to itself, and else into threads' stacks. */
static uint64_t find_list(struct zgc_stalls *stalls, struct roster *roster)
{
    struct cursor words = batch_fetch(&stalls->batch, vm_reader(roster->vm), stalls->search_from,
                                      SEARCHED_WORDS * WORD_SIZE);
    for (uint64_t at = stalls->search_from; words.left >= LIST_WORDS * WORD_SIZE; at += WORD_SIZE) {
        const uint64_t next = cursor_u64(&words);
        if (next == at) {
            return at;
        }
        /* The list that follows it must not be taken for it. */
        struct cursor rest = words;
        const uint64_t last = cursor_u64(&rest);
        if (next != 0 && last != 0 &&
            reader_pointer(vm_reader(roster->vm), next + WORD_SIZE) == at) {
            return at;
        }
        if (roster_find_by_stack(roster, next) != NULL) {
            return 0;
        }
    }
    return 0;
}

/* Its timer lies a little under the node. Those of earlier stalls may still lie there too. */
uint64_t zgc_stalls_stamp(struct zgc_stalls *stalls, const struct reader *reader, uint64_t node,
                          uint64_t latest)
{
    struct cursor words = batch_fetch(&stalls->batch, reader, node - TIMER_REACH, TIMER_REACH);
    uint64_t stamp = 0;
    for (uint64_t before = 0; words.left >= WORD_SIZE && !words.failed;) {
        const uint64_t word = cursor_u64(&words);
        stamp = before == stalls->phase && word <= latest && word > stamp ? word : stamp;
        before = word;
    }
    return stamp;
}

void zgc_stalls_read(struct zgc_stalls *stalls, struct roster *roster, uint64_t latest,
                     const struct stall_visitor *visitor)
{
    const struct reader *reader = vm_reader(roster->vm);
    if (stalls->list == 0 && stalls->search_from != 0) {
        stalls->list = find_list(stalls, roster);
    }
    uint64_t node = reader_pointer(reader, stalls->list);
    for (size_t i = 0; i <= roster->count && node != stalls->list && node != 0; i++) {
        struct watched_thread *thread = roster_find_by_stack(roster, node);
        if (thread != NULL) {
            roster_read(roster, thread, 1);
            /* Until it blocks, it has not started its timer. */
            const uint64_t stamp =
                thread->mode == THREAD_BLOCKED ? zgc_stalls_stamp(stalls, reader, node, latest) : 0;
            if (stamp != 0 && stamp >= thread->last_stall) {
                visitor->visit(visitor->context, thread, node, stamp);
            }
        }
        node = reader_pointer(reader, node);
    }
}
