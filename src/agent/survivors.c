#include "agent/survivors.h"

#include <stdbool.h>
#include <stdlib.h>

enum { CANARIES = 16, MAX_PROBES = 32, TICKS_PER_FULL_SWEEP = 10 };
/* Odd, so that each visits every slot; large, so that probes leave a run of survivors. */
enum { TICKET_STRIDE = 40503, PROBE_STRIDE = 12347 };

struct tracked {
    _Atomic(jweak) reference;
    _Atomic uint64_t ready; /* its ticket + 1 */
};

struct canary {
    jweak reference;
    uint64_t tickets; /* the samples that are older */
};

struct survivors {
    struct agent_sampling *shared;
    uint64_t ticks;
    uint64_t examined; /* a collection has looked at the tickets below this */
    uint64_t newest;   /* the `tickets` of the last canary */
    uint32_t canaries_made;
    struct canary canaries[CANARIES];
    struct tracked slots[AGENT_MAX_TRACKED];
};

struct survivors *survivors_new(struct agent_sampling *shared)
{
    struct survivors *survivors = calloc(1, sizeof *survivors);
    if (survivors != NULL) {
        survivors->shared = shared;
    }
    return survivors;
}

static void release(JNIEnv *jni, jweak reference)
{
    if (reference != NULL) {
        (*jni)->DeleteWeakGlobalRef(jni, reference);
    }
}

void survivors_free(struct survivors *survivors, JNIEnv *jni)
{
    for (size_t i = 0; survivors != NULL && i < AGENT_MAX_TRACKED; i++) {
        release(jni, survivors->slots[i].reference);
    }
    for (size_t i = 0; survivors != NULL && i < CANARIES; i++) {
        release(jni, survivors->canaries[i].reference);
    }
    free(survivors);
}

jweak survivors_refer(JNIEnv *jni, jobject object)
{
    if (object == NULL || (*jni)->ExceptionCheck(jni)) {
        return NULL;
    }
    jweak reference = (*jni)->NewWeakGlobalRef(jni, object);
    if (reference == NULL) {
        (*jni)->ExceptionClear(jni);
    }
    return reference;
}

uint32_t survivors_track(struct survivors *survivors, jweak reference, uint64_t ticket)
{
    for (uint64_t probe = 0; probe < MAX_PROBES && reference != NULL; probe++) {
        const uint32_t index = (ticket * TICKET_STRIDE + probe * PROBE_STRIDE) % AGENT_MAX_TRACKED;
        struct tracked *slot = &survivors->slots[index];
        if (atomic_compare_exchange_strong(&slot->reference, &(jweak){NULL}, reference)) {
            slot->ready = ticket + 1;
            return index;
        }
    }
    return AGENT_MAX_TRACKED;
}

/* Unlike making a strong reference, this does not keep the object alive. */
static bool is_gone(JNIEnv *jni, jweak reference)
{
    return (*jni)->IsSameObject(jni, reference, NULL);
}

static void check_canaries(struct survivors *survivors, JNIEnv *jni)
{
    for (struct canary *canary = survivors->canaries; canary < survivors->canaries + CANARIES;
         canary++) {
        if (canary->reference != NULL && canary->tickets > survivors->examined &&
            is_gone(jni, canary->reference)) {
            survivors->examined = canary->tickets;
        }
    }
}

/* Place k is refilled every 2^(k+1) times, so some canary is older than even a long cycle. */
static void drop_canary(struct survivors *survivors, JNIEnv *jni, uint64_t tickets)
{
    const int place = __builtin_ctz(++survivors->canaries_made | 1U << (CANARIES - 1));
    struct canary *canary = &survivors->canaries[place];
    jobject object = (*jni)->NewByteArray(jni, 0);
    if (object == NULL) {
        (*jni)->ExceptionClear(jni);
        return;
    }
    release(jni, canary->reference);
    *canary = (struct canary){.reference = survivors_refer(jni, object), .tickets = tickets};
    (*jni)->DeleteLocalRef(jni, object);
}

/* Looks at the tickets from `first` up to those that no collection has seen. */
static void sweep(struct survivors *survivors, JNIEnv *jni, uint64_t first)
{
    for (size_t i = 0; i < AGENT_MAX_TRACKED; i++) {
        struct tracked *slot = &survivors->slots[i];
        const uint64_t ready = atomic_load_explicit(&slot->ready, memory_order_acquire);
        if (ready <= first || ready > survivors->examined) {
            continue;
        }
        const bool gone = is_gone(jni, slot->reference);
        survivors->shared->tracked[i] = gone ? 0 : ready;
        if (gone) {
            release(jni, slot->reference);
            slot->ready = 0;
            slot->reference = NULL;
        }
    }
    survivors->shared->has_collected = survivors->examined > 0;
}

void survivors_tick(struct survivors *survivors, JNIEnv *jni, uint64_t tickets)
{
    const uint64_t before = survivors->examined;
    check_canaries(survivors, jni);
    if (++survivors->ticks % TICKS_PER_FULL_SWEEP == 0) {
        sweep(survivors, jni, 0);
    } else if (survivors->examined > before) {
        sweep(survivors, jni, before);
    }
    /* Only while the program allocates: the agent must not be what exhausts a heap. */
    if (tickets > survivors->newest) {
        survivors->newest = tickets;
        drop_canary(survivors, jni, tickets);
    }
}
