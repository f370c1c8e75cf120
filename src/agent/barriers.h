/* Counts what Shenandoah's load-reference barrier does, by wrapping its slow path. */
#pragma once

#include "base/agent_format.h"

#include <jni.h>

/* Only at start-up, while no thread can be in the code. It changes all it needs, or nothing. */
enum barrier_state barriers_wrap(JavaVM *vm, struct agent_barriers *shared);
