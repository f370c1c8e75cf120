/*
 * What a thread has allocated, as ThreadMXBean gives it. It is read from HotSpot's own record of
 * the thread, so it needs no Java class, and a virtual thread's bytes are its carrier's.
 */
#pragma once

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FIELD_RETIRED, FIELD_TLAB_START, FIELD_TLAB_TOP, THREAD_FIELDS };

/* Offsets in a JavaThread. */
struct thread_offsets {
    size_t fields[THREAD_FIELDS];
    size_t jni;
    jfieldID address; /* the field of java.lang.Thread that points to it */
};

/* `current` is the calling thread, which is not virtual. False when the JVM does not tell. */
bool thread_layout_find(struct thread_offsets *layout, JNIEnv *jni, jobject current);

/* Of the JavaThread that runs the caller. */
uintptr_t thread_own_address(const struct thread_offsets *layout, JNIEnv *jni);
/* 0 once the thread has ended. */
uintptr_t thread_address(const struct thread_offsets *layout, JNIEnv *jni, jobject thread);

/* Both return false when the JVM changed the count meanwhile. */
bool thread_own_bytes(const struct thread_offsets *layout, JNIEnv *jni, uint64_t *bytes);
/* The thread may end at any time: the result stands only if it has the same address afterwards. */
bool thread_bytes(const struct thread_offsets *layout, uintptr_t address, int scratch_file,
                  uint64_t *bytes);
