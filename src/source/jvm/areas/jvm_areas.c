#include "source/jvm/areas/jvm_areas.h"

#include "base/memory.h"
#include "source/jvm/areas/gc_tables.h"
#include "source/jvm/memory/hotspot.h"

#include <stdlib.h>

enum { LIST_WORDS = 4, NODE_WORDS = 8, MAX_NODES = 8192, LEAST_ALIGNMENT = 4096 };
#define LARGEST_NODE (UINT64_C(1) << 36)
#define LARGEST_STACK (UINT64_C(1) << 32)

/*
 * No table describes a metaspace node. In every JDK it begins with the link to the next, soon
 * followed by its reservation: an address and a size, which JDK 8 first gives in words.
 */
static bool read_node(const struct reader *reader, uint64_t node, struct range *range,
                      uint64_t *next)
{
    uint64_t words[NODE_WORDS];
    *range = (struct range){0};
    if (!reader_read(reader, node, words, sizeof words)) {
        return false;
    }
    for (size_t i = 1; i + 1 < NODE_WORDS; i++) {
        const uint64_t size = words[i + 1];
        if (words[i] != 0 && (words[i] | size) % LEAST_ALIGNMENT == 0 && size < LARGEST_NODE &&
            size > range->length && (range->address == 0 || range->address == words[i])) {
            *range = (struct range){words[i], size};
        }
    }
    *next = words[0];
    return range->length > 0;
}

static void claim_metaspace(const struct reader *reader, const struct metaspace_list *place,
                            const char *name, struct claims *claims)
{
    uint64_t list = reader_pointer(reader, place->holder);
    list = place->in_a_context ? reader_pointer(reader, vm_at(list, WORD_SIZE)) : list;
    uint64_t heads[LIST_WORDS] = {0};
    reader_read(reader, list, heads, sizeof heads);
    size_t found = 0;
    for (size_t i = 0; i < LIST_WORDS && found == 0; i++) {
        struct range range;
        for (uint64_t node = heads[i]; found < MAX_NODES && read_node(reader, node, &range, &node);
             found++) {
            claims_add(claims, range.address, range.length, AREA_METASPACE, name);
        }
    }
}

static void claim_stacks(const struct landmarks *landmarks, struct landmark_scratch *scratch,
                         struct claims *claims)
{
    if (scratch->threads.reader == NULL) {
        scratch->threads = landmarks->threads;
    }
    thread_list_read(&scratch->threads);
    const struct addresses *threads = &scratch->threads.sorted;
    struct batch *batch = &scratch->batch;
    batch_clear(batch);
    for (size_t i = 0; i < threads->count; i++) {
        batch_add(batch, vm_at(threads->items[i], landmarks->stack_base), WORD_SIZE);
        batch_add(batch, vm_at(threads->items[i], landmarks->stack_size), WORD_SIZE);
    }
    batch_run(batch, &landmarks->reader);
    for (size_t i = 0; i < threads->count; i++) {
        const uint64_t top = batch_word(batch, 2 * i);
        const uint64_t size = batch_word(batch, 2 * i + 1);
        if ((top | size) % LEAST_ALIGNMENT == 0 && size < top && size < LARGEST_STACK) {
            claims_add(claims, top - size, size, AREA_STACKS, "stack");
        }
    }
}

static void add_all(struct claims *claims, const struct claims *more)
{
    for (size_t i = 0; i < more->count; i++) {
        const struct claim *claim = &more->items[i];
        claims_add(claims, claim->start, claim->end - claim->start, claim->area, claim->name);
    }
}

bool landmarks_claim(const struct landmarks *landmarks, struct landmark_scratch *scratch,
                     struct claims *claims)
{
    const struct reader *reader = &landmarks->reader;
    const bool by_nmt = landmarks->has_nmt && nmt_memory_claim(&landmarks->nmt, reader, claims);
    add_all(claims, &landmarks->untracked);
    if (by_nmt) {
        claims_settle(claims);
        return true;
    }
    add_all(claims, &landmarks->fixed);
    claim_metaspace(reader, &landmarks->metaspace, "metaspace", claims);
    claim_metaspace(reader, &landmarks->class_space, "class space", claims);
    if (landmarks->has_threads) {
        claim_stacks(landmarks, scratch, claims);
    }
    claims_settle(claims);
    return false;
}

void landmark_scratch_free(struct landmark_scratch *scratch)
{
    thread_list_free(&scratch->threads);
    batch_free(&scratch->batch);
}

const struct vm *landmarks_vm(const struct source_context *context, struct error *err)
{
    const struct hotspot *hotspot = context->state_of(context->sampler, &hotspot_source);
    if (hotspot == NULL) {
        error_set(err, "the JVM's memory is not being read");
        error_advise(err, "see the source named %s", hotspot_source.name);
        return NULL;
    }
    return hotspot_vm(hotspot);
}

static void claim_code_cache(const struct vm *vm, struct claims *claims)
{
    const struct reader *reader = vm_reader(vm);
    uint64_t low = reader_pointer(reader, vm_static(vm, "CodeCache::_low_bound"));
    uint64_t high = reader_pointer(reader, vm_static(vm, "CodeCache::_high_bound"));
    if (low == 0) {
        const uint64_t heap = reader_pointer(reader, vm_static(vm, "CodeCache::_heap"));
        const uint64_t memory = vm_member(vm, heap, "CodeHeap::_memory");
        low = vm_follow(vm, memory, "VirtualSpace::_low_boundary");
        high = vm_follow(vm, memory, "VirtualSpace::_high_boundary");
    }
    claims_add(claims, low, high - low, AREA_CODE, "code cache");
}

static struct metaspace_list find_list(const struct vm *vm, const char *context, const char *list)
{
    const uint64_t holder = vm_static(vm, context);
    return (struct metaspace_list){holder != 0 ? holder : vm_static(vm, list), holder != 0};
}

/* It has no `needs`, so that it is not closed while the thread that counts pages uses it. */
static void *open_source(const struct source_context *context, struct error *err)
{
    const struct vm *vm = landmarks_vm(context, err);
    if (vm == NULL) {
        return NULL;
    }
    struct landmarks *landmarks = memory_alloc(1, sizeof *landmarks);
    landmarks->reader = *vm_reader(vm);
    /* ZGC's range spans terabytes that are not its own. Its file's name tells its heap instead. */
    if (vm_flag(vm, "UseZGC") == 1) {
        gc_tables_claim_mark_stacks(vm, &landmarks->untracked);
    } else {
        const struct range heap = vm_heap_range(vm);
        claims_add(&landmarks->fixed, heap.address, heap.length, AREA_HEAP, "Java heap");
    }
    claim_code_cache(vm, &landmarks->fixed);
    gc_tables_claim(vm, &landmarks->fixed);
    landmarks->metaspace = find_list(vm, "metaspace::MetaspaceContext::_nonclass_space_context",
                                     "Metaspace::_space_list");
    landmarks->class_space = find_list(vm, "metaspace::MetaspaceContext::_class_space_context",
                                       "Metaspace::_class_space_list");
    landmarks->has_threads = thread_list_open(&landmarks->threads, vm);
    landmarks->threads.reader = &landmarks->reader;
    landmarks->stack_base = vm_offset(vm, "JavaThread::_stack_base Thread::_stack_base");
    landmarks->stack_size = vm_offset(vm, "JavaThread::_stack_size Thread::_stack_size");
    struct error ignored;
    landmarks->has_nmt = nmt_memory_open(&landmarks->nmt, vm, &ignored);
    return landmarks;
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    (void)part;
    const struct landmarks *landmarks = state;
    return landmarks->metaspace.holder != 0 || context->last ||
           error_set(err, "libjvm's symbols do not say where metaspace lies");
}

static void close_source(void *state)
{
    struct landmarks *landmarks = state;
    claims_free(&landmarks->fixed);
    claims_free(&landmarks->untracked);
    free(landmarks);
}

const struct source_ops landmarks_source = {
    .name = "areas",
    .reads = "where the JVM's areas lie, from its memory",
    .pace = PACE_DEFERRED,
    .open = open_source,
    .sample = sample_source,
    .close = close_source,
};
