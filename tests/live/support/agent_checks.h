/* Checks of the agent on a real JVM, which the quick and the slow tests share. */
#pragma once

#include "support/frames.h"
#include "support/jvm.h"

#define AGENT_LIBRARY BUILD_ROOT "/src/agent/libheaptop-agent.so"
#define OTHER_PROFILER BUILD_ROOT "/tests/programs/libother_profiler.so"

/* Has the workload Sites do a job, and returns the bytes that the JVM counted for it. */
double sites_run(struct child *jvm, const char *kind, int megabytes);
/* The sum of a column over the rows whose site starts with `site`. */
double sites_sum(const struct frame *frame, const char *site, const char *column);
/* Returns once the agent samples. Close it with sampler_close. */
struct sampler *watch_allocations(pid_t pid, uint32_t interval);
/* Loads a library as any other tool would. Returns whether its Agent_OnAttach succeeded. */
bool load_library(pid_t pid, const char *path);

/* Estimates against the JVM's own count, then a planted leak. */
void check_sites(int jdk, const char *flags);
/* Under load and -Xcheck:jni. Every third heaptop is killed. */
void check_on_and_off(int jdk, const char *flags, int rounds);
/* The five figures against breakpoints, the JVM's own buffer statistics and the objects' size. */
void check_barriers(int jdk, const char *flags);
