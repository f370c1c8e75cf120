/* Allocation sampling. The agent's thread starts, ticks and stops it. */
#pragma once

#include "base/agent_format.h"

#include <jvmti.h>
#include <stdbool.h>

enum agent_verdict sampling_start(jvmtiEnv *jvmti, JNIEnv *jni, struct agent_sampling *shared,
                                  uint32_t interval);
void sampling_tick(JNIEnv *jni);
/* Gives back the JVM's sampler, for other profilers, and all memory. */
void sampling_stop(jvmtiEnv *jvmti, JNIEnv *jni);

/* Runs in the thread that allocated, and waits for neither the agent's thread nor heaptop. */
void JNICALL sampling_on_allocation(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                                    jclass class, jlong size);
void JNICALL sampling_on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);
void JNICALL sampling_on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);
