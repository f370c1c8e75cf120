/*
 * Reads and writes that wait for the other end only until heaptop is asked to stop. It has been
 * asked once stop_note was called, and while a blocked SIGINT, SIGTERM or SIGHUP is pending.
 */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Safe in a signal handler. */
void stop_note(void);
bool stop_is_noted(void);
/* Whether `fd`, such as a signalfd, has become readable. -1 never has. */
bool stop_is_asked(int fd);

/*
 * As file_write_all, for a pipe or a terminal. After a stop, a slow reader still gets everything;
 * one that takes nothing for a second fails it with ECANCELED. For the main thread: it uses
 * SIGALRM.
 */
bool stop_write(int fd, const void *bytes, size_t length);
/*
 * Around a library's own reads and writes, which are interrupted now and then. A second after a
 * stop, `fd` (or -1) is turned into /dev/null, and stop_unguard then returns false.
 */
void stop_guard(int fd);
bool stop_unguard(void);
/* Prints to standard error through stop_write. */
void stop_print(const char *format, ...) PRINTF_LIKE(1, 2);
/* As read. After a stop, a silent pipe fails it with ECANCELED. */
ssize_t stop_read(int fd, void *bytes, size_t size);

/* A short text from a dying program, on any thread or in a handler. It waits a second at most. */
void stop_write_last(int fd, const char *text);
