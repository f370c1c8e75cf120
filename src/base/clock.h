/* Clocks, in seconds. Rates and deadlines use the monotonic one. */
#pragma once

#include <time.h>

double clock_monotonic(void);
double clock_wall(void);
/* Since boot, suspended time included: the clock of process start times in /proc. */
double clock_boot(void);
/* CPU time used by all of this process's threads, and by the calling one. */
double clock_process_cpu(void);
double clock_thread_cpu(void);

struct timespec clock_timespec(double seconds);
/* May return early on a signal. */
void clock_sleep(double seconds);
