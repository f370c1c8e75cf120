/*
 * Names for stack frames, each written to shared memory once. A frame is named while it is on the
 * stack: later its class may be unloaded, and asking about it then can crash the JVM.
 */
#pragma once

#include <jvmti.h>
#include <stddef.h>
#include <stdint.h>

struct names;

/* `shared` has AGENT_NAMES_SIZE bytes. NULL without memory. */
struct names *names_new(char *shared);
void names_free(struct names *names);

/* The offset of each frame's name, or 0 once there is no room. Any thread may call; none waits. */
void names_of_stack(struct names *names, jvmtiEnv *jvmti, JNIEnv *jni, const jvmtiFrameInfo *frames,
                    size_t count, uint32_t *offsets);
