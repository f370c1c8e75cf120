/* A JVM whose threads are parked, and wake one at a time. */
#pragma once

#include "live/support/memory_checks.h"

struct watched watched_start_parked(const struct jvm_setup *setup, int count);
/* Whether a thread runs whose name begins so. */
bool watched_has_runner(const struct watched *watched, const char *prefix);
/* Returns what the JVM says the thread has allocated, once it is parked again. */
double watched_wake(struct watched *watched, int number);

/* A test on a setup. It needs seconds of calm. */
void an_idle_jvm_keeps_its_frame_until_a_thread_runs(void **state);
