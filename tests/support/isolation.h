/* A world of its own for a test program, where it can see and harm only what it has started. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/*
 * Goes on in new pid and mount namespaces, with an empty /tmp. Call it first in main, which then
 * returns as usual. It takes root; without that it does nothing.
 */
void isolation_enter(void);
/* Skips the test, or fails it in CI, unless that has worked. */
void isolation_require(void);
/* Has the next process that starts get this pid. */
void isolation_reuse_pid(pid_t pid);
