/* Finds where a JVM keeps its heap, code, metaspace and stacks, for the runtime's `areas`. */
#include "base/memory.h"
#include "source/jvm/areas/gc_tables.h"
#include "source/jvm/jvm.h"
#include "source/jvm/nmt/nmt_memory.h"
#include "source/jvm/sources.h"
#include "source/jvm/vm/thread_list.h"

#include <stdlib.h>

enum { LIST_WORDS = 4, NODE_WORDS = 8, MAX_NODES = 8192, LEAST_ALIGNMENT = 4096 };
#define LARGEST_NODE (UINT64_C(1) << 36)
#define LARGEST_STACK (UINT64_C(1) << 32)

struct metaspace_list {
    uint64_t holder;   /* a static; 0 when unknown */
    bool in_a_context; /* the static points to a context, which points to the list */
};

/* Once found these need no struct vm, so another thread may use them. */
struct jvm_areas {
    struct area_finder finder;
    struct runtime *runtime;
    struct reader reader;
    struct address_ranges fixed;
    struct address_ranges untracked; /* fixed ones that NMT may lack */
    struct metaspace_list metaspace;
    struct metaspace_list class_space;
    struct thread_list threads;
    struct batch batch;
    bool has_threads;
    int64_t stack_base;
    int64_t stack_size;
    struct nmt_layout nmt;
    bool has_nmt;
};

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

static void add_metaspace(const struct reader *reader, const struct metaspace_list *place,
                          const char *name, struct address_ranges *ranges)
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
            address_ranges_add(ranges, range.address, range.length, AREA_METASPACE, name);
        }
    }
}

static void add_stacks(struct jvm_areas *areas, struct address_ranges *ranges)
{
    thread_list_read(&areas->threads);
    const struct addresses *threads = &areas->threads.sorted;
    struct batch *batch = &areas->batch;
    batch_clear(batch);
    for (size_t i = 0; i < threads->count; i++) {
        batch_add(batch, vm_at(threads->items[i], areas->stack_base), WORD_SIZE);
        batch_add(batch, vm_at(threads->items[i], areas->stack_size), WORD_SIZE);
    }
    batch_run(batch, &areas->reader);
    for (size_t i = 0; i < threads->count; i++) {
        const uint64_t top = batch_word(batch, 2 * i);
        const uint64_t size = batch_word(batch, 2 * i + 1);
        if ((top | size) % LEAST_ALIGNMENT == 0 && size < top && size < LARGEST_STACK) {
            address_ranges_add(ranges, top - size, size, AREA_STACKS, "stack");
        }
    }
}

static void add_all(struct address_ranges *ranges, const struct address_ranges *more)
{
    for (size_t i = 0; i < more->count; i++) {
        const struct address_range *known_range = &more->items[i];
        address_ranges_add(ranges, known_range->start, known_range->end - known_range->start,
                           known_range->area, known_range->name);
    }
}

static bool find_areas(struct area_finder *finder, struct address_ranges *ranges)
{
    struct jvm_areas *areas = (struct jvm_areas *)finder;
    const struct reader *reader = &areas->reader;
    const bool by_nmt = areas->has_nmt && nmt_memory_find(&areas->nmt, reader, ranges);
    add_all(ranges, &areas->untracked);
    if (by_nmt) {
        address_ranges_settle(ranges);
        return true;
    }
    add_all(ranges, &areas->fixed);
    add_metaspace(reader, &areas->metaspace, "metaspace", ranges);
    add_metaspace(reader, &areas->class_space, "class space", ranges);
    if (areas->has_threads) {
        add_stacks(areas, ranges);
    }
    address_ranges_settle(ranges);
    return false;
}

static void add_code_cache(const struct vm *vm, struct address_ranges *ranges)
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
    address_ranges_add(ranges, low, high - low, AREA_CODE, "code cache");
}

static struct metaspace_list find_list(const struct vm *vm, const char *context, const char *list)
{
    const uint64_t holder = vm_static(vm, context);
    return (struct metaspace_list){holder != 0 ? holder : vm_static(vm, list), holder != 0};
}

/* It has no `needs`, so that it is not closed while the thread that counts pages uses it. */
static void *open_source(const struct source_context *context, struct error *err)
{
    const struct vm *vm = jvm_vm(context, err);
    if (vm == NULL) {
        return NULL;
    }
    struct jvm_areas *areas = memory_alloc(1, sizeof *areas);
    areas->reader = *vm_reader(vm);
    /* ZGC's range spans terabytes that are not its own. Its file's name tells its heap instead. */
    if (vm_flag(vm, "UseZGC") == 1) {
        gc_tables_find_mark_stacks(vm, &areas->untracked);
    } else {
        const struct range heap = vm_heap_range(vm);
        address_ranges_add(&areas->fixed, heap.address, heap.length, AREA_HEAP, "Java heap");
    }
    add_code_cache(vm, &areas->fixed);
    gc_tables_find(vm, &areas->fixed);
    areas->metaspace = find_list(vm, "metaspace::MetaspaceContext::_nonclass_space_context",
                                 "Metaspace::_space_list");
    areas->class_space = find_list(vm, "metaspace::MetaspaceContext::_class_space_context",
                                   "Metaspace::_class_space_list");
    areas->has_threads = thread_list_open(&areas->threads, vm);
    areas->threads.reader = &areas->reader;
    areas->stack_base = vm_offset(vm, "JavaThread::_stack_base Thread::_stack_base");
    areas->stack_size = vm_offset(vm, "JavaThread::_stack_size Thread::_stack_size");
    areas->has_nmt = nmt_memory_open(&areas->nmt, vm, IGNORED_ERROR);
    areas->finder.find = find_areas;
    areas->runtime = context->runtime;
    areas->runtime->areas = &areas->finder;
    return areas;
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    (void)part;
    const struct jvm_areas *areas = state;
    return areas->metaspace.holder != 0 || context->last ||
           error_set(err, "libjvm's symbols do not say where metaspace lies");
}

static void close_source(void *state)
{
    struct jvm_areas *areas = state;
    areas->runtime->areas = NULL;
    thread_list_free(&areas->threads);
    batch_free(&areas->batch);
    address_ranges_free(&areas->fixed);
    address_ranges_free(&areas->untracked);
    free(areas);
}

const struct source_ops jvm_areas_source = {
    .name = "areas",
    .reads = "where the JVM's areas lie, from its memory",
    .pace = PACE_DEFERRED,
    .open = open_source,
    .sample = sample_source,
    .close = close_source,
};
