/* Threads that wait for each other's locks in a circle. */
#pragma once

#include "source/jvm/stacks/roster.h"

/* Sets each thread's `is_deadlocked`. Those that only wait for such a thread are not. */
void deadlocks_mark(struct roster *roster);
