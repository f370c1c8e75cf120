/* What a process costs, read from outside it. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

/* Runs the program anew in a pid namespace, where a list shows only what it has started. */
void continue_alone(char *program);

/* Seconds, all threads. */
double cpu_of(pid_t pid);
double peak_rss_of(pid_t pid);
/* The longest safepoint in the text of -Xlog:safepoint, from `*from` on, which moves to its end. */
double longest_stop_of(const char *log, size_t *from);
/* Sorts the samples. */
double median_of(double *samples, size_t count);

/* Prints a ratio beside its target, and counts a miss. */
void judge(const char *what, double ratio, double target);
/* Fails the running benchmark if it has missed a target. */
void require_no_miss(void);

struct pty;
void pump_for(struct pty *pty, double seconds);
