/*
 * Which sampled objects have survived a collection and are still alive.
 *
 * The JVM's own GC events come for each pause, and so say nothing of a concurrent cycle. Instead
 * the agent drops a tiny object now and then. When that has been collected, a collection has looked
 * at all that was allocated before it.
 */
#pragma once

#include "base/agent_format.h"

#include <jni.h>

struct survivors;

/* NULL without memory. */
struct survivors *survivors_new(struct agent_sampling *shared);
/* Once no thread is in survivors_track. `survivors` may be NULL. */
void survivors_free(struct survivors *survivors, JNIEnv *jni);

/* A weak reference, or NULL. It leaves no exception of its own behind. */
jweak survivors_refer(JNIEnv *jni, jobject object);
/* For any thread. Takes the reference and returns its index, or else AGENT_MAX_TRACKED. */
uint32_t survivors_track(struct survivors *survivors, jweak reference, uint64_t ticket);
/* For the agent's thread. `tickets` is the number of samples so far. */
void survivors_tick(struct survivors *survivors, JNIEnv *jni, uint64_t tickets);
