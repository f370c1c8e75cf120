/* Counts one thread's writes to one word, in a debug register. It writes nothing to the target. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

/* A descriptor, or -1. Closing it, or the end of heaptop, clears the register. */
int watchpoint_open(pid_t tid, uint64_t address, struct error *err);
/* NaN when it cannot be read. It outlives the thread. */
double watchpoint_count(int fd);
