#include "source/jvm/vm/thread_list.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { ATTEMPTS = 4 };

bool thread_list_open(struct thread_list *list, const struct vm *vm)
{
    *list = (struct thread_list){
        .reader = vm_reader(vm),
        .head = vm_static(vm, "ThreadsSMRSupport::_java_thread_list"),
        .count = vm_static(vm, "Threads::_number_of_threads"),
        .next_offset = VM_NO_OFFSET,
        .length_offset = vm_offset(vm, "ThreadsList::_length"),
        .array_offset = vm_offset(vm, "ThreadsList::_threads"),
    };
    if (list->head != 0 && list->length_offset >= 0 && list->array_offset >= 0) {
        return true;
    }
    list->head = vm_static(vm, "Threads::_thread_list");
    list->next_offset = vm_offset(vm, "JavaThread::_next");
    return list->head != 0 && list->next_offset >= 0;
}

static void resize(struct addresses *addresses, size_t count)
{
    ARRAY_GROW(addresses->items, addresses->capacity, count + 1);
    addresses->count = count;
}

static void copy(struct addresses *to, const struct addresses *from)
{
    resize(to, from->count);
    memcpy(to->items, from->items, from->count * sizeof(uint64_t));
}

/* The JVM never edits an array: it publishes another. So one that is still current was whole. */
static bool read_array(struct thread_list *list)
{
    const uint64_t header = reader_pointer(list->reader, list->head);
    struct cursor fields = batch_fetch(&list->batch, list->reader, header,
                                       VM_EXTENT(list->length_offset, list->array_offset));
    const uint64_t length = cursor_field(&fields, list->length_offset, sizeof(uint32_t));
    const uint64_t array = cursor_field(&fields, list->array_offset, WORD_SIZE);
    if (fields.failed || length > MAX_JAVA_THREADS) {
        return false;
    }
    batch_clear(&list->batch);
    const size_t threads = batch_add(&list->batch, array, length * WORD_SIZE);
    const size_t head = batch_add(&list->batch, list->head, WORD_SIZE);
    /* A later header may be given the address of this one. */
    const size_t length_now =
        batch_add(&list->batch, vm_at(header, list->length_offset), sizeof(uint32_t));
    const size_t array_now = batch_add(&list->batch, vm_at(header, list->array_offset), WORD_SIZE);
    batch_run(&list->batch, list->reader);
    struct cursor items = batch_bytes(&list->batch, threads);
    resize(&list->fresh, length);
    for (size_t i = 0; i < length; i++) {
        list->fresh.items[i] = cursor_u64(&items);
    }
    return !items.failed && batch_word(&list->batch, head) == header &&
           batch_word(&list->batch, length_now) == length &&
           batch_word(&list->batch, array_now) == array;
}

/* The links of the threads already known come in one batch, rather than one call each. */
static bool read_chain(struct thread_list *list)
{
    batch_clear(&list->batch);
    for (size_t i = 0; i < list->sorted.count; i++) {
        batch_add(&list->batch, vm_at(list->sorted.items[i], list->next_offset), WORD_SIZE);
    }
    const size_t head = batch_add(&list->batch, list->head, WORD_SIZE);
    const size_t count = batch_add(&list->batch, list->count, sizeof(int32_t));
    batch_run(&list->batch, list->reader);
    const uint64_t expected = batch_word(&list->batch, count);
    uint64_t thread = batch_word(&list->batch, head);
    resize(&list->fresh, 0);
    while (thread != 0 && list->fresh.count < expected && expected <= MAX_JAVA_THREADS) {
        /* In a loop, the walk sooner or later meets the thread that it saw half way. */
        if (list->fresh.count > 0 && thread == list->fresh.items[list->fresh.count / 2]) {
            return false;
        }
        resize(&list->fresh, list->fresh.count + 1);
        list->fresh.items[list->fresh.count - 1] = thread;
        const uint64_t *known = thread_list_find(list, thread);
        thread = known != NULL ? batch_word(&list->batch, (size_t)(known - list->sorted.items))
                               : reader_pointer(list->reader, vm_at(thread, list->next_offset));
    }
    return thread == 0 && expected > 0 && list->fresh.count == expected;
}

static bool all_differ(const struct addresses *sorted)
{
    for (size_t i = 0; i < sorted->count; i++) {
        if (sorted->items[i] == (i > 0 ? sorted->items[i - 1] : 0)) {
            return false;
        }
    }
    return true;
}

static bool accept_fresh(struct thread_list *list)
{
    struct addresses *fresh = &list->fresh;
    if (fresh->count > 0 && fresh->count == list->settled.count &&
        memcmp(fresh->items, list->settled.items, fresh->count * sizeof(uint64_t)) == 0) {
        return true;
    }
    copy(&list->settled, fresh);
    qsort(fresh->items, fresh->count, sizeof(uint64_t), compare_addresses);
    if (!all_differ(fresh)) {
        list->settled.count = 0;
        return false;
    }
    copy(&list->sorted, fresh);
    return true;
}

bool thread_list_read(struct thread_list *list)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if ((list->next_offset >= 0 ? read_chain(list) : read_array(list)) && accept_fresh(list)) {
            return true;
        }
    }
    return false;
}

bool thread_list_seems_unchanged(struct thread_list *list)
{
    batch_clear(&list->batch);
    batch_add(&list->batch, list->head, WORD_SIZE);
    batch_add(&list->batch, list->count, sizeof(int32_t));
    batch_run(&list->batch, list->reader);
    const uint64_t marks[] = {batch_word(&list->batch, 0), batch_word(&list->batch, 1)};
    const bool is_same = memcmp(marks, list->marks, sizeof marks) == 0;
    memcpy(list->marks, marks, sizeof marks);
    return is_same && marks[1] == list->sorted.count;
}

const uint64_t *thread_list_find(const struct thread_list *list, uint64_t address)
{
    return list->sorted.count == 0 ? NULL
                                   : bsearch(&address, list->sorted.items, list->sorted.count,
                                             sizeof address, compare_addresses);
}

void thread_list_free(struct thread_list *list)
{
    free(list->sorted.items);
    free(list->settled.items);
    free(list->fresh.items);
    batch_free(&list->batch);
}
