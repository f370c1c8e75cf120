#include "agent/counts.h"

#include "agent/thread_bytes.h"

#include <linux/memfd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PLACE_BITS = 15, PLACES = 1 << PLACE_BITS, PROBES = 32, READ_TRIES = 4 };
/* Reading a thread takes about 2 microseconds, so a JVM with more of them is read less often. */
enum { THREADS_PER_TICK = 128 };

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

/* From a JavaThread's address, which a later thread may get, to a serial, which none does. */
struct place {
    _Atomic uintptr_t address; /* 0 while free */
    _Atomic uint64_t serial;   /* 0 until the rest is written */
};

struct counted_thread {
    atomic_bool is_taken;
    _Atomic uint64_t uncounted; /* from before sampling began, and of dropped samples */
    uint64_t at_last_sample;
    uint32_t pool;
};

struct counts {
    jvmtiEnv *jvmti;
    struct agent_sampling *shared;
    struct thread_offsets layout;
    int scratch_file;
    int32_t ticks_to_skip;
    _Atomic uint64_t serials;
    _Atomic uint64_t pool_hashes[AGENT_POOLS - 1]; /* 0 while free */
    struct place places[PLACES + PROBES];
    struct counted_thread threads[AGENT_COUNTED_THREADS];
};

struct counts *counts_new(jvmtiEnv *jvmti, JNIEnv *jni, struct agent_sampling *shared)
{
    jthread current = NULL;
    struct thread_offsets layout;
    if ((*jvmti)->GetCurrentThread(jvmti, &current) != 0) {
        return NULL;
    }
    const bool found = thread_layout_find(&layout, jni, current);
    (*jni)->DeleteLocalRef(jni, current);
    struct counts *counts = found ? calloc(1, sizeof *counts) : NULL;
    if (counts != NULL) {
        counts->jvmti = jvmti;
        counts->shared = shared;
        counts->layout = layout;
        counts->scratch_file = (int)syscall(SYS_memfd_create, "heaptop-scratch", MFD_CLOEXEC);
    }
    return counts;
}

void counts_free(struct counts *counts)
{
    if (counts != NULL && counts->scratch_file >= 0) {
        close(counts->scratch_file);
    }
    free(counts);
}

static struct place *first_place(struct counts *counts, uintptr_t address)
{
    return &counts->places[address * GOLDEN_RATIO >> (64 - PLACE_BITS)];
}

static struct place *find(struct counts *counts, uintptr_t address)
{
    struct place *first = first_place(counts, address);
    for (struct place *place = first; place < first + PROBES; place++) {
        if (place->address == address) {
            return place;
        }
    }
    return NULL;
}

/* 0 for a thread that is not counted. */
static uint64_t serial_of(struct counts *counts, uintptr_t address)
{
    const struct place *place = find(counts, address);
    const uint64_t serial = place != NULL ? place->serial : 0;
    return serial != 0 && place->address == address ? serial : 0;
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static uint64_t hash_without_last_number(const char *name)
{
    size_t length = strlen(name);
    while (length > 0 && !is_digit(name[length - 1])) {
        length--;
    }
    const char *rest = name + length;
    while (length > 0 && is_digit(name[length - 1])) {
        length--;
    }
    uint64_t hash = 0;
    for (const char *at = name; *at != '\0'; at++) {
        if (at < name + length || at >= rest) {
            hash = (hash + (uint8_t)*at) * GOLDEN_RATIO;
        }
    }
    return hash | 1;
}

static uint32_t pool_of(struct counts *counts, JNIEnv *jni, jthread thread)
{
    jvmtiThreadInfo info;
    if ((*counts->jvmti)->GetThreadInfo(counts->jvmti, thread, &info) != 0) {
        return AGENT_POOLS - 1;
    }
    const uint64_t hash = hash_without_last_number(info.name != NULL ? info.name : "");
    (*counts->jvmti)->Deallocate(counts->jvmti, (unsigned char *)info.name);
    (*jni)->DeleteLocalRef(jni, info.thread_group);
    (*jni)->DeleteLocalRef(jni, info.context_class_loader);
    uint32_t pool = 0;
    for (; pool < AGENT_POOLS - 1; pool++) {
        uint64_t held = counts->pool_hashes[pool];
        if (held == 0) {
            atomic_compare_exchange_strong(&counts->pool_hashes[pool], &held, hash);
        }
        if (held == 0 || held == hash) {
            break;
        }
    }
    return pool;
}

/* In turn, so that heaptop has time to read the count of a thread that has ended. */
static uint64_t take_serial(struct counts *counts, uint32_t pool, uint64_t bytes)
{
    for (size_t tried = 0; tried < AGENT_COUNTED_THREADS; tried++) {
        const uint64_t serial = ++counts->serials;
        struct counted_thread *thread = &counts->threads[serial % AGENT_COUNTED_THREADS];
        if (!atomic_exchange(&thread->is_taken, true)) {
            struct agent_thread *shared = &counts->shared->threads[serial % AGENT_COUNTED_THREADS];
            thread->uncounted = bytes;
            thread->at_last_sample = 0;
            thread->pool = pool;
            shared->serial = serial;
            shared->allocated = 0;
            shared->has_ended = false;
            return serial;
        }
    }
    return 0;
}

static void add(struct counts *counts, uintptr_t address, uint32_t pool, uint64_t bytes)
{
    struct place *first = first_place(counts, address);
    for (struct place *place = first; place < first + PROBES; place++) {
        if (atomic_compare_exchange_strong(&place->address, &(uintptr_t){0}, address)) {
            place->serial = take_serial(counts, pool, bytes);
            return;
        }
    }
}

static void forget(struct counts *counts, uintptr_t address)
{
    for (struct place *place; (place = find(counts, address)) != NULL; place->address = 0) {
        const uint64_t serial = atomic_exchange(&place->serial, 0);
        if (serial != 0) {
            counts->shared->threads[serial % AGENT_COUNTED_THREADS].has_ended = true;
            counts->threads[serial % AGENT_COUNTED_THREADS].is_taken = false;
        }
    }
}

static uint64_t counted_part(const struct counts *counts, uint64_t serial, uint64_t bytes)
{
    const uint64_t uncounted = counts->threads[serial % AGENT_COUNTED_THREADS].uncounted;
    return bytes > uncounted ? bytes - uncounted : 0;
}

/* The thread and the agent's own both do it, so the greater count stands. */
static void publish(struct counts *counts, uint64_t serial, uint64_t allocated)
{
    const size_t index = serial % AGENT_COUNTED_THREADS;
    _Atomic uint64_t *count = &counts->shared->threads[index].allocated;
    for (uint64_t known = *count; known < allocated;) {
        if (atomic_compare_exchange_weak(count, &known, allocated)) {
            counts->shared->pools[counts->threads[index].pool] += allocated - known;
            return;
        }
    }
}

static void visit(struct counts *counts, JNIEnv *jni, jthread thread, bool adds)
{
    const struct thread_offsets *layout = &counts->layout;
    const uintptr_t address = thread_address(layout, jni, thread);
    if (address == 0 || address == thread_own_address(layout, jni)) {
        return;
    }
    const uint64_t serial = serial_of(counts, address);
    uint64_t bytes = 0;
    bool is_read = false;
    for (int tried = 0; tried < READ_TRIES && !is_read; tried++) {
        is_read = thread_bytes(layout, address, counts->scratch_file, &bytes);
    }
    if (!is_read || thread_address(layout, jni, thread) != address) {
        return;
    }
    if (serial != 0) {
        publish(counts, serial, counted_part(counts, serial, bytes));
    } else if (adds) {
        add(counts, address, pool_of(counts, jni, thread), bytes);
    }
}

static void visit_all(struct counts *counts, JNIEnv *jni, bool adds)
{
    jvmtiEnv *jvmti = counts->jvmti;
    /* The frame takes the references that GetAllThreads makes. */
    if ((*jni)->PushLocalFrame(jni, AGENT_COUNTED_THREADS) != JNI_OK) {
        (*jni)->ExceptionClear(jni);
        return;
    }
    jint count = 0;
    jthread *threads = NULL;
    if ((*jvmti)->GetAllThreads(jvmti, &count, &threads) == 0) {
        for (jint i = 0; i < count; i++) {
            visit(counts, jni, threads[i], adds);
        }
        (*jvmti)->Deallocate(jvmti, (unsigned char *)threads);
    }
    (*jni)->PopLocalFrame(jni, NULL);
    counts->ticks_to_skip = count / THREADS_PER_TICK;
}

void counts_add_running(struct counts *counts, JNIEnv *jni)
{
    visit_all(counts, jni, true);
}

void counts_tick(struct counts *counts, JNIEnv *jni)
{
    if (counts->ticks_to_skip-- <= 0) {
        visit_all(counts, jni, false);
    }
}

void counts_start_thread(struct counts *counts, JNIEnv *jni, jthread thread)
{
    const uintptr_t address = thread_own_address(&counts->layout, jni);
    /* One that was ending as sampling began may have left this address behind. */
    forget(counts, address);
    add(counts, address, pool_of(counts, jni, thread), 0);
}

void counts_stamp(struct counts *counts, JNIEnv *jni, struct agent_sample *sample)
{
    sample->serial = serial_of(counts, thread_own_address(&counts->layout, jni));
    uint64_t bytes = 0;
    if (sample->serial != 0) {
        const struct counted_thread *thread =
            &counts->threads[sample->serial % AGENT_COUNTED_THREADS];
        sample->pool = thread->pool;
        sample->allocated = thread_own_bytes(&counts->layout, jni, &bytes)
                                ? counted_part(counts, sample->serial, bytes)
                                : thread->at_last_sample;
    }
}

void counts_end_thread(struct counts *counts, JNIEnv *jni)
{
    struct agent_sample last = {0};
    counts_stamp(counts, jni, &last);
    counts_keep(counts, &last);
    forget(counts, thread_own_address(&counts->layout, jni));
}

void counts_keep(struct counts *counts, const struct agent_sample *sample)
{
    if (sample->serial != 0) {
        counts->threads[sample->serial % AGENT_COUNTED_THREADS].at_last_sample = sample->allocated;
        publish(counts, sample->serial, sample->allocated);
    }
}

uint64_t counts_drop(struct counts *counts, const struct agent_sample *sample)
{
    struct counted_thread *thread = &counts->threads[sample->serial % AGENT_COUNTED_THREADS];
    const uint64_t gap =
        sample->allocated > thread->at_last_sample ? sample->allocated - thread->at_last_sample : 0;
    thread->uncounted += gap;
    return gap;
}
