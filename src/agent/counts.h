/* Publishes each thread's exact count of bytes, to which heaptop scales its samples. No lock. */
#pragma once

#include "base/agent_format.h"

#include <jvmti.h>
#include <stdbool.h>

struct counts;

/* Called on the agent's thread. NULL when the JVM does not tell its counts. */
struct counts *counts_new(jvmtiEnv *jvmti, JNIEnv *jni, struct agent_sampling *shared);
void counts_free(struct counts *counts);

/* On the agent's thread, once it hears of starts and ends. Counts those that run from now on. */
void counts_add_running(struct counts *counts, JNIEnv *jni);
/* On the agent's thread. Catches up with the threads that have not been sampled lately. */
void counts_tick(struct counts *counts, JNIEnv *jni);

/* Each of these is called on the thread itself. */
void counts_start_thread(struct counts *counts, JNIEnv *jni, jthread thread);
void counts_end_thread(struct counts *counts, JNIEnv *jni);
/* Sets the sample's `serial`, `allocated` and `pool`, if its thread is counted. */
void counts_stamp(struct counts *counts, JNIEnv *jni, struct agent_sample *sample);
/* Takes the bytes since the sample before it out of the thread's count, and returns them. */
uint64_t counts_drop(struct counts *counts, const struct agent_sample *sample);
/* The sample has been published. */
void counts_keep(struct counts *counts, const struct agent_sample *sample);
