#include "agent/tally.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__) && defined(__GLIBC__)
/* The first versions of these, which every container's libc has. */
__asm__(".symver pthread_key_create, pthread_key_create@GLIBC_2.2.5");
__asm__(".symver pthread_getspecific, pthread_getspecific@GLIBC_2.2.5");
__asm__(".symver pthread_setspecific, pthread_setspecific@GLIBC_2.2.5");
#endif

enum { WORD = 8 };

/* The start of HotSpot's ShenandoahAllocRequest. */
struct allocation_request {
    size_t least_words;
    size_t words;
};

typedef uintptr_t barrier_function(uintptr_t object, void *slot);
typedef void undo_function(void *buffer, uintptr_t place, size_t words);
typedef uintptr_t allocate_function(void *heap, const struct allocation_request *request);

struct thread_tally {
    _Alignas(64) atomic_bool is_taken;
    bool in_barrier;
    uintptr_t allocated; /* what the heap gave during this slow path; 0 for nothing */
    size_t allocated_words;
    struct barrier_counters *counters;
};

/* The wrappers stand in for functions that bring no argument of ours. */
static struct {
    struct tally_setup setup;
    pthread_key_t key;
    struct thread_tally threads[AGENT_MAX_THREADS];
    struct thread_tally uncounted; /* stands for each thread that came too late for one */
} tally;

/* One writer, so it needs no locked instruction. */
static void add(const struct thread_tally *thread, enum barrier_figure figure, uint64_t amount)
{
    _Atomic uint64_t *total = &thread->counters->totals[figure];
    atomic_store_explicit(total, atomic_load_explicit(total, memory_order_relaxed) + amount,
                          memory_order_relaxed);
}

static void count_copy(const struct thread_tally *thread, bool won, uint64_t bytes)
{
    add(thread, won ? BARRIER_COPIES : BARRIER_ABANDONED_COPIES, 1);
    add(thread, won ? BARRIER_COPIED_BYTES : BARRIER_ABANDONED_BYTES, bytes);
}

static void leave(void *argument)
{
    struct thread_tally *thread = argument;
    if (thread->counters != NULL) {
        thread->counters->tid = 0;
        thread->is_taken = false;
    }
}

static void take_over(struct thread_tally *thread, uint32_t index)
{
    struct agent_barriers *shared = tally.setup.shared;
    thread->counters = &shared->threads[index];
    for (size_t figure = 0; figure < BARRIER_FIGURES; figure++) {
        thread->counters->inherited[figure] = thread->counters->totals[figure];
    }
    thread->counters->tid = (uint32_t)syscall(SYS_gettid);
    uint32_t used = shared->used;
    while (used <= index && !atomic_compare_exchange_weak(&shared->used, &used, index + 1)) {
    }
}

static struct thread_tally *join(void)
{
    struct thread_tally *thread = &tally.uncounted;
    for (uint32_t i = 0; i < AGENT_MAX_THREADS && thread == &tally.uncounted; i++) {
        if (!tally.threads[i].is_taken && !atomic_exchange(&tally.threads[i].is_taken, true)) {
            thread = &tally.threads[i];
            take_over(thread, i);
        }
    }
    if (thread == &tally.uncounted) {
        tally.setup.shared->overflowed = true;
    }
    pthread_setspecific(tally.key, thread);
    return thread;
}

/* A copy that won stays in the buffer, or in a place of its own, and is what the barrier gives. */
static void account(const struct thread_tally *thread, struct evacuation_buffer before,
                    const struct evacuation_buffer *after, uintptr_t result)
{
    const bool is_new = after->bottom != before.bottom || after->bottom == thread->allocated;
    const uintptr_t start = is_new ? after->bottom : before.top;
    if (after->top != start && result == start) {
        count_copy(thread, true, after->top - start);
    } else if (after->top != start) {
        tally.setup.shared->state = BARRIERS_COPIES_UNKNOWN;
    } else if (thread->allocated != 0 && thread->allocated != after->bottom) {
        count_copy(thread, result == thread->allocated, thread->allocated_words * WORD);
    }
}

static const struct evacuation_buffer *buffer_of_this_thread(void)
{
    static const struct evacuation_buffer none;
    const uint8_t *thread = tally.setup.current_thread();
    const struct evacuation_buffer *buffer =
        thread != NULL ? *(void *const *)(const void *)(thread + tally.setup.buffer_field) : NULL;
    return buffer != NULL ? buffer : &none;
}

static uintptr_t run_barrier(enum wrapped which, uintptr_t object, void *slot)
{
    barrier_function *original = AS_FUNCTION(barrier_function, tally.setup.originals[which]);
    struct thread_tally *thread = pthread_getspecific(tally.key);
    thread = thread != NULL ? thread : join();
    if (thread->counters != NULL) {
        add(thread, BARRIER_SLOW, 1);
    }
    if (thread->counters == NULL || tally.setup.buffer_field == 0) {
        return original(object, slot);
    }
    const struct evacuation_buffer *buffer = buffer_of_this_thread();
    const struct evacuation_buffer before = {.bottom = buffer->bottom, .top = buffer->top};
    thread->allocated = 0;
    thread->in_barrier = true;
    const uintptr_t result = original(object, slot);
    thread->in_barrier = false;
    account(thread, before, buffer, result);
    return result;
}

#define WRAP_BARRIER(name, which)                                                                  \
    static uintptr_t name(uintptr_t object, void *slot)                                            \
    {                                                                                              \
        return run_barrier(which, object, slot);                                                   \
    }

WRAP_BARRIER(on_strong, WRAPPED_STRONG)
WRAP_BARRIER(on_strong_narrow, WRAPPED_STRONG_NARROW)
WRAP_BARRIER(on_weak, WRAPPED_WEAK)
WRAP_BARRIER(on_weak_narrow, WRAPPED_WEAK_NARROW)
WRAP_BARRIER(on_phantom, WRAPPED_PHANTOM)
WRAP_BARRIER(on_phantom_narrow, WRAPPED_PHANTOM_NARROW)

/* NULL for the collector's threads, and outside the slow path. */
static struct thread_tally *thread_in_barrier(void)
{
    struct thread_tally *thread = pthread_getspecific(tally.key);
    return thread != NULL && thread->in_barrier ? thread : NULL;
}

static void on_undo(void *buffer, uintptr_t place, size_t words)
{
    const struct thread_tally *thread = thread_in_barrier();
    if (thread != NULL) {
        count_copy(thread, false, words * WORD);
    }
    AS_FUNCTION(undo_function, tally.setup.originals[WRAPPED_UNDO])(buffer, place, words);
}

static uintptr_t on_allocate(void *heap, const struct allocation_request *request)
{
    const uintptr_t place =
        AS_FUNCTION(allocate_function, tally.setup.originals[WRAPPED_ALLOCATE])(heap, request);
    struct thread_tally *thread = thread_in_barrier();
    if (thread != NULL) {
        thread->allocated = place;
        thread->allocated_words = request->words;
    }
    return place;
}

bool tally_prepare(void)
{
    return pthread_key_create(&tally.key, leave) == 0;
}

uintptr_t tally_wrapper(size_t wrapped)
{
    const uintptr_t wrappers[WRAPPED_LIMIT] = {
        [WRAPPED_STRONG] = (uintptr_t)on_strong,
        [WRAPPED_STRONG_NARROW] = (uintptr_t)on_strong_narrow,
        [WRAPPED_WEAK] = (uintptr_t)on_weak,
        [WRAPPED_WEAK_NARROW] = (uintptr_t)on_weak_narrow,
        [WRAPPED_PHANTOM] = (uintptr_t)on_phantom,
        [WRAPPED_PHANTOM_NARROW] = (uintptr_t)on_phantom_narrow,
        [WRAPPED_UNDO] = (uintptr_t)on_undo,
        [WRAPPED_ALLOCATE] = (uintptr_t)on_allocate,
    };
    return wrappers[wrapped];
}

void tally_begin(const struct tally_setup *setup)
{
    tally.setup = *setup;
}

void tally_of_this_thread(int64_t figures[BARRIER_FIGURES])
{
    const struct agent_barriers *shared = tally.setup.shared;
    const struct thread_tally *thread = shared != NULL ? pthread_getspecific(tally.key) : NULL;
    for (size_t figure = 0; figure < BARRIER_FIGURES; figure++) {
        if (shared == NULL || thread == &tally.uncounted ||
            (figure != BARRIER_SLOW && shared->state != BARRIERS_COUNTED)) {
            figures[figure] = -1;
        } else if (thread == NULL) {
            figures[figure] = 0;
        } else {
            const struct barrier_counters *counters = thread->counters;
            figures[figure] = (int64_t)(counters->totals[figure] - counters->inherited[figure]);
        }
    }
}
