/* Worker threads and timed waits. */
#pragma once

#include "base/error.h"

#include <pthread.h>
#include <stdbool.h>

/* The new thread blocks all asynchronous signals, so that they reach the main thread. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument, struct error *err);

/* Waits until woken, or until clock_monotonic() reaches `deadline`; false in that case. */
bool thread_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline);
