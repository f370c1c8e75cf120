/* Where a trace begins: threads, classes and stacks. */
#include "source/jvm/objects/tracer.h"

#include "base/clock.h"
#include "source/jvm/memory/thread_names.h"

#include <sys/param.h>

/* How long a running thread, and all of them, are given to leave Java code. */
#define THREAD_PATIENCE 0.02
#define THREADS_PATIENCE 0.2
#define THREAD_POLL 0.0005

enum { MIRRORS_AT_ONCE = 128, ATTEMPTS = 3, FRAME_LOOKS = 16, MOST_STATICS = 1 << 16 };
/* The outer frames of a thread that runs Java code, and so has noted no stack pointer. */
enum { RUNNING_STACK = 16 << 10, MOST_STACK = 64 << 20 };

static uint64_t thread_object(const struct tracer *tracer, const struct thread_names *names,
                              uint64_t thread)
{
    const struct reader *reader = tracer->probe->reader;
    const uint64_t field = reader_pointer(reader, vm_at(thread, names->object_offset));
    return names->behind_handle ? reader_pointer(reader, field) : field;
}

void tracer_push_threads(struct tracer *tracer, struct key_map *nodes)
{
    struct heap_probe *probe = tracer->probe;
    struct thread_names names;
    thread_names_open(&names, probe->vm, &probe->objects);
    thread_list_read(&probe->threads);
    for (size_t i = 0; i < probe->threads.sorted.count && tracer_goes_on(tracer); i++) {
        struct thread_description thread = {.address = probe->threads.sorted.items[i]};
        for (int attempt = 0; attempt < ATTEMPTS && thread.name[0] == '\0'; attempt++) {
            thread_names_read(&names, &thread, 1);
        }
        char label[sizeof "thread " + THREAD_NAME_SIZE];
        snprintf(label, sizeof label, "thread %s",
                 thread.name[0] != '\0' ? thread.name : "[unnamed]");
        const uint32_t node = holder_tree_add_root(&tracer->trace->tree, label);
        key_map_set(nodes, thread.address, node);
        tracer_follow_collector(tracer);
        tracer_push(
            tracer, &tracer->queue,
            (struct pending_reference){.reference = thread_object(tracer, &names, thread.address),
                                       .step = {node, 0, STEP_ITSELF}});
    }
    thread_names_free(&names);
}

/* A mirror holds its class's static fields after its own, the references first. */
static void push_mirror(struct tracer *tracer, uint64_t mirror, uint32_t class, uint32_t node,
                        bool statics)
{
    struct class_book *book = &tracer->probe->classes;
    uint8_t header[HEADER_ROOM];
    uint64_t size = 0;
    mirror = tracer_settle(tracer, mirror, header);
    struct known_class *mirror_class = mirror != 0 ? class_book_decode(book, header, &size) : NULL;
    if (mirror_class == NULL || mirror_class->kind != CLASS_MIRROR) {
        return;
    }
    if (!statics) {
        tracer_push_instance(tracer, mirror, (uint32_t)(mirror_class - book->items), node);
        return;
    }
    tracer->trace->tree.nodes[node].class = (uint32_t)(mirror_class - book->items);
    tracer_charge(tracer, node, mirror_class, size);
    const size_t count = (size_t)MIN(
        class_book_word(header, book->statics_count_offset, sizeof(uint32_t)), MOST_STATICS);
    if (book->statics_count_offset > 0 &&
        mirror_class->size + count * book->objects->reference_size <= size) {
        tracer_push_fields(tracer, &tracer->queue, mirror,
                           (struct path_step){NO_NODE, class, mirror_class->size}, count);
    }
}

/* False when ZGC has yet to move one of them. */
static bool find_mirrors(struct tracer *tracer, size_t first, size_t count, uint64_t *mirrors)
{
    struct heap_probe *probe = tracer->probe;
    bool has_all = true;
    block_cache_clear(&tracer->tables);
    for (int attempt = 0; attempt == 0 || (tracer_follow_collector(tracer) && attempt < ATTEMPTS);
         attempt++) {
        bool is_behind = false;
        has_all = true;
        for (size_t i = 0; i < count; i++) {
            const uint64_t reference = class_mirror_reference(
                probe->vm, &probe->objects, probe->classes.items[first + i].klass);
            mirrors[i] = tracer_resolve(tracer, reference);
            has_all &= mirrors[i] != 0 || reference <= LARGEST_NULL;
            is_behind |= mirrors[i] != 0 && !block_cache_want(&tracer->heap, mirrors[i]);
        }
        block_cache_fetch(&tracer->heap);
        if (is_behind) {
            tracer_refresh(tracer);
        }
    }
    return has_all;
}

void tracer_push_mirrors(struct tracer *tracer, uint32_t node, bool statics)
{
    const struct class_book *classes = &tracer->probe->classes;
    for (size_t first = 0; first < classes->count && tracer_goes_on(tracer);
         first += MIRRORS_AT_ONCE) {
        const size_t count = MIN(classes->count - first, MIRRORS_AT_ONCE);
        const double since = clock_monotonic();
        uint64_t mirrors[MIRRORS_AT_ONCE];
        while (!find_mirrors(tracer, first, count, mirrors) && tracer_waits_on(tracer, since)) {
            block_cache_clear(&tracer->heap);
        }
        for (size_t i = 0; i < count; i++) {
            push_mirror(tracer, mirrors[i], (uint32_t)(first + i), node, statics);
        }
    }
}

void tracer_push_constants(struct tracer *tracer, uint32_t node)
{
    const struct heap_probe *probe = tracer->probe;
    for (size_t i = 0; i < probe->classes.count && tracer_goes_on(tracer); i++) {
        if (i % MIRRORS_AT_ONCE == 0) {
            tracer_follow_collector(tracer);
        }
        const uint64_t reference =
            class_constants_reference(probe->vm, probe->classes.items[i].klass);
        if (reference != 0) {
            tracer_push(
                tracer, &tracer->queue,
                (struct pending_reference){.reference = reference, .step = {node, 0, STEP_ITSELF}});
        }
    }
}

static bool is_in_java(const struct vm *vm, uint64_t thread)
{
    return (int64_t)(vm_follow(vm, thread, "JavaThread::_thread_state") & UINT32_MAX) ==
           vm_constant(vm, "_thread_in_Java", -1);
}

static uint64_t last_java_frame(const struct vm *vm, uint64_t thread)
{
    return vm_follow(vm, vm_member(vm, thread, "JavaThread::_anchor"),
                     "JavaFrameAnchor::_last_Java_sp");
}

/* Compilers and the like have none. One that enters and leaves Java code may elude a look. */
static bool has_java_frames(const struct vm *vm, uint64_t thread)
{
    bool has_any = vm_constant(vm, "_thread_in_Java", -1) < 0;
    for (int look = 0; look < FRAME_LOOKS && !has_any; look++) {
        has_any = is_in_java(vm, thread) || last_java_frame(vm, thread) != 0;
    }
    return has_any;
}

/* In Java code it may keep a reference in a register alone. True if it was waited for. */
static bool await_rest(const struct vm *vm, uint64_t thread, double deadline)
{
    bool has_waited = false;
    while (is_in_java(vm, thread) && clock_monotonic() < deadline) {
        clock_sleep(THREAD_POLL);
        has_waited = true;
    }
    return has_waited;
}

void tracer_push_locals(struct tracer *tracer, const struct key_map *nodes)
{
    struct heap_probe *probe = tracer->probe;
    const struct vm *vm = probe->vm;
    const double deadline = clock_monotonic() + THREADS_PATIENCE;
    /* Stacks lead to the newest objects: above the tops that were read, or in pages read before. */
    tracer_refresh(tracer);
    block_cache_clear(&tracer->heap);
    thread_list_read(&probe->threads);
    for (size_t i = 0; i < probe->threads.sorted.count && tracer_goes_on(tracer); i++) {
        const uint64_t thread = probe->threads.sorted.items[i];
        const size_t node = key_map_get(nodes, thread);
        if (await_rest(vm, thread, MIN(deadline, clock_monotonic() + THREAD_PATIENCE))) {
            tracer_refresh(tracer);
        } else {
            tracer_follow_collector(tracer);
        }
        const uint64_t base = vm_follow(vm, thread, "JavaThread::_stack_base Thread::_stack_base");
        const uint64_t size =
            MIN(vm_follow(vm, thread, "JavaThread::_stack_size Thread::_stack_size"), MOST_STACK);
        const uint64_t top = last_java_frame(vm, thread);
        if (node != KEY_MISSING && base > size && (top != 0 || has_java_frames(vm, thread))) {
            const struct span stack = {base - top <= size ? top : base - MIN(size, RUNNING_STACK),
                                       base};
            tracer_push_stack(tracer, &tracer->locals, probe->reader, stack, (uint32_t)node);
        }
    }
}
