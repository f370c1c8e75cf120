#include "agent/sampling.h"

#include "agent/counts.h"
#include "agent/names.h"
#include "agent/survivors.h"

#include <math.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { FIRST_VERSION_WITH_SAMPLING = 11, LEAVE_POLL_NANOSECONDS = 1000 * 1000 };

/* The JVM's callback brings no argument of ours. */
static struct {
    atomic_bool is_on;
    _Atomic uint32_t visitors; /* threads inside a callback */
    _Atomic uint64_t tickets;
    uint32_t interval;
    JNIEnv *own_thread;
    struct agent_sampling *shared;
    struct counts *counts; /* NULL when the JVM does not tell them */
    struct names *names;
    struct survivors *survivors;
} sampling = {.interval = AGENT_JVM_INTERVAL};

static const jvmtiCapabilities capabilities = {
    .can_generate_sampled_object_alloc_events = 1,
    .can_get_line_numbers = 1,
};

/*
 * The gaps between samples are exponential, so an object is sampled with the probability
 * 1 - exp(-size / interval). A thread that had drawn its gap before the interval changed carries
 * the old one in its storage.
 */
static double weigh(jvmtiEnv *jvmti, jlong size)
{
    void *earlier = NULL;
    if ((*jvmti)->GetThreadLocalStorage(jvmti, NULL, &earlier) == 0 && earlier != NULL) {
        (*jvmti)->SetThreadLocalStorage(jvmti, NULL, NULL);
    }
    const double interval = earlier != NULL ? (double)(uintptr_t)earlier : sampling.interval;
    return (double)size / -expm1(-(double)size / interval);
}

static void note_interval_in_threads(jvmtiEnv *jvmti, JNIEnv *jni)
{
    /* The frame takes the references that GetAllThreads makes. */
    if ((*jni)->PushLocalFrame(jni, AGENT_MAX_THREADS) != JNI_OK) {
        (*jni)->ExceptionClear(jni);
        return;
    }
    jint count = 0;
    jthread *threads = NULL;
    if ((*jvmti)->GetAllThreads(jvmti, &count, &threads) == 0) {
        for (jint i = 0; i < count; i++) {
            void *noted = NULL;
            if ((*jvmti)->GetThreadLocalStorage(jvmti, threads[i], &noted) == 0 && noted == NULL) {
                (*jvmti)->SetThreadLocalStorage(jvmti, threads[i],
                                                (void *)(uintptr_t)sampling.interval);
            }
        }
        (*jvmti)->Deallocate(jvmti, (unsigned char *)threads);
    }
    (*jni)->PopLocalFrame(jni, NULL);
}

static bool next_has_room(uint64_t *ticket)
{
    /* In this order, so that the ticket is never behind what has been read. */
    const uint64_t read = sampling.shared->read;
    *ticket = sampling.tickets;
    return *ticket - read < AGENT_RING_SIZE;
}

static bool take_ticket(uint64_t *ticket)
{
    while (next_has_room(ticket)) {
        if (atomic_compare_exchange_weak(&sampling.tickets, ticket, *ticket + 1)) {
            return true;
        }
    }
    return false;
}

/* Copies and frees a text of the JVM's. `to` starts as zeros. */
static void take_text(jvmtiEnv *jvmti, char *text, char *to, size_t size)
{
    if (text != NULL) {
        memcpy(to, text, strnlen(text, size - 1));
        (*jvmti)->Deallocate(jvmti, (unsigned char *)text);
    }
}

static void describe(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class,
                     struct agent_sample *sample)
{
    char *signature = NULL;
    if ((*jvmti)->GetClassSignature(jvmti, class, &signature, NULL) == 0) {
        take_text(jvmti, signature, sample->signature, sizeof sample->signature);
    }
    jvmtiThreadInfo info;
    if ((*jvmti)->GetThreadInfo(jvmti, thread, &info) == 0) {
        take_text(jvmti, info.name, sample->thread, sizeof sample->thread);
    }
    jvmtiFrameInfo frames[AGENT_MAX_DEPTH + 1];
    jint depth = 0;
    if ((*jvmti)->GetStackTrace(jvmti, NULL, 0, AGENT_MAX_DEPTH + 1, frames, &depth) == 0) {
        sample->depth = (uint32_t)depth;
        names_of_stack(sampling.names, jvmti, jni, frames,
                       depth < AGENT_MAX_DEPTH ? (size_t)depth : AGENT_MAX_DEPTH, sample->frames);
    }
}

/* All calls into the JVM come first: one may wait at a safepoint, and must not hold up the ring. */
static bool publish(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object, jclass class,
                    struct agent_sample *sample)
{
    describe(jvmti, jni, thread, class, sample);
    jweak reference = survivors_refer(jni, object);
    uint64_t ticket = 0;
    const bool has_ticket = take_ticket(&ticket);
    sample->tracked =
        has_ticket ? survivors_track(sampling.survivors, reference, ticket) : AGENT_MAX_TRACKED;
    if (has_ticket) {
        counts_keep(sampling.counts, sample);
        struct agent_sample *slot = &sampling.shared->ring[ticket % AGENT_RING_SIZE];
        const size_t start = offsetof(struct agent_sample, size);
        memcpy((char *)slot + start, (const char *)sample + start, sizeof *sample - start);
        atomic_store_explicit(&slot->ready, ticket + 1, memory_order_release);
    }
    if (sample->tracked == AGENT_MAX_TRACKED && reference != NULL) {
        (*jni)->DeleteWeakGlobalRef(jni, reference);
    }
    return has_ticket;
}

void JNICALL sampling_on_allocation(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                                    jclass class, jlong size)
{
    sampling.visitors++;
    if (sampling.is_on && size > 0 && jni != sampling.own_thread) {
        struct agent_sample sample = {.size = (uint64_t)size, .weight = weigh(jvmti, size)};
        if (sampling.counts != NULL) {
            counts_stamp(sampling.counts, jni, &sample);
        }
        if (!next_has_room(&(uint64_t){0}) ||
            !publish(jvmti, jni, thread, object, class, &sample)) {
            sampling.shared->dropped_bytes += sample.serial != 0
                                                  ? counts_drop(sampling.counts, &sample)
                                                  : (uint64_t)sample.weight;
            sampling.shared->dropped++;
        }
    }
    sampling.visitors--;
}

/* These two hear only of platform threads, as the agent does not ask for virtual ones. */
void JNICALL sampling_on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti;
    sampling.visitors++;
    if (sampling.is_on && sampling.counts != NULL) {
        counts_start_thread(sampling.counts, jni, thread);
    }
    sampling.visitors--;
}

void JNICALL sampling_on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti;
    (void)thread;
    sampling.visitors++;
    if (sampling.is_on && sampling.counts != NULL) {
        counts_end_thread(sampling.counts, jni);
    }
    sampling.visitors--;
}

static enum agent_verdict take_sampler(jvmtiEnv *jvmti)
{
    jint version = 0;
    (*jvmti)->GetVersionNumber(jvmti, &version);
    if ((version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR <
        FIRST_VERSION_WITH_SAMPLING) {
        return VERDICT_TOO_OLD;
    }
    const jvmtiError error = (*jvmti)->AddCapabilities(jvmti, &capabilities);
    if (error == JVMTI_ERROR_NOT_AVAILABLE) {
        return VERDICT_SAMPLER_TAKEN;
    }
    return error == JVMTI_ERROR_NONE ? VERDICT_SAMPLING : VERDICT_FAILED;
}

static bool set_interval(jvmtiEnv *jvmti, JNIEnv *jni, uint32_t interval)
{
    if (interval < AGENT_LEAST_INTERVAL || interval > AGENT_GREATEST_INTERVAL) {
        return false;
    }
    if (interval != sampling.interval) {
        note_interval_in_threads(jvmti, jni);
    }
    sampling.interval = interval;
    return (*jvmti)->SetHeapSamplingInterval(jvmti, (jint)interval) == 0;
}

static bool set_event(jvmtiEnv *jvmti, jvmtiEventMode mode, jvmtiEvent event)
{
    return (*jvmti)->SetEventNotificationMode(jvmti, mode, event, NULL) == 0;
}

/* In this order, so that every thread is counted by the time of its first sample. */
static bool start_events(jvmtiEnv *jvmti, JNIEnv *jni)
{
    if (!set_event(jvmti, JVMTI_ENABLE, JVMTI_EVENT_THREAD_END) ||
        !set_event(jvmti, JVMTI_ENABLE, JVMTI_EVENT_THREAD_START)) {
        return false;
    }
    if (sampling.counts != NULL) {
        counts_add_running(sampling.counts, jni);
    }
    return set_event(jvmti, JVMTI_ENABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC);
}

enum agent_verdict sampling_start(jvmtiEnv *jvmti, JNIEnv *jni, struct agent_sampling *shared,
                                  uint32_t interval)
{
    const enum agent_verdict verdict = take_sampler(jvmti);
    if (verdict != VERDICT_SAMPLING) {
        return verdict;
    }
    sampling.own_thread = jni;
    sampling.shared = shared;
    shared->interval = interval;
    sampling.tickets = 0;
    sampling.names = names_new(shared->names);
    sampling.survivors = survivors_new(shared);
    sampling.counts = counts_new(jvmti, jni, shared);
    sampling.is_on =
        sampling.names != NULL && sampling.survivors != NULL && set_interval(jvmti, jni, interval);
    if (!sampling.is_on || !start_events(jvmti, jni)) {
        sampling_stop(jvmti, jni);
        return VERDICT_FAILED;
    }
    return VERDICT_SAMPLING;
}

void sampling_tick(JNIEnv *jni)
{
    if (sampling.counts != NULL) {
        counts_tick(sampling.counts, jni);
    }
    survivors_tick(sampling.survivors, jni, sampling.tickets);
}

void sampling_stop(jvmtiEnv *jvmti, JNIEnv *jni)
{
    sampling.is_on = false;
    set_event(jvmti, JVMTI_DISABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC);
    set_event(jvmti, JVMTI_DISABLE, JVMTI_EVENT_THREAD_START);
    set_event(jvmti, JVMTI_DISABLE, JVMTI_EVENT_THREAD_END);
    while (sampling.visitors != 0) {
        nanosleep(&(struct timespec){.tv_nsec = LEAVE_POLL_NANOSECONDS}, NULL);
    }
    set_interval(jvmti, jni, AGENT_JVM_INTERVAL);
    (*jvmti)->RelinquishCapabilities(jvmti, &capabilities);
    counts_free(sampling.counts);
    names_free(sampling.names);
    survivors_free(sampling.survivors, jni);
    if (madvise(sampling.shared, sizeof *sampling.shared, MADV_REMOVE) != 0) {
        memset(sampling.shared, 0, sizeof *sampling.shared);
    }
}
