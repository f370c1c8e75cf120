/* What is read from a JVM's memory, checked against what the JVM itself says. */
#pragma once

#include "source/sampler.h"
#include "support/jvm.h"

/* A JVM, and a sampler on it. */
struct watched {
    struct child *jvm;
    pid_t pid;
    int jdk;
    struct sampler *sampler;
    const struct frame *frame; /* the latest */
    int commands;
};

#define QUIET_FLAGS "-Xms128m -Xmx256m -XX:TieredStopAtLevel=1"
#define SMALL_THREAD "small-arrays-under-a-long-name"

struct watched watched_start(const struct jvm_setup *setup, const char *arguments);
/* `pid` differs from the child's own when a wrapper starts the JVM. */
struct watched watched_adopt(struct child *jvm, pid_t pid, int jdk);
const struct frame *watched_sample(struct watched *watched);
/* Has the Quiet workload carry out a command, then takes a sample. */
void watched_command(struct watched *watched, const char *command);
void watched_stop(struct watched *watched);

/* Cells of the latest frame; absent when there is no such thread. */
double watched_thread_number(const struct watched *watched, const char *thread, const char *column);
const char *watched_thread_text(const struct watched *watched, const char *thread,
                                const char *column);
/* Over the rows in `state`, or all rows for NULL. */
double watched_region_sum(const struct watched *watched, const char *column, const char *state);
enum quality watched_quality(const struct watched *watched, const char *metric);

/* These need the Quiet workload. */
void check_threads_against_bean(struct watched *watched);
void check_regions_against_jcmd(struct watched *watched);

/* Tests whose state is a struct jvm_setup. */
void test_quiet_jvm(void **state);
void test_pacing_on_a_stock_jvm(void **state);
void test_evacuation_by_a_reading_thread(void **state);

/* Watches threads start and end in a tight loop. */
void check_thread_churn(const struct jvm_setup *setup, double seconds);
/* Reads a real JVM through a reader that spoils what it copies. */
void test_damaged_reads(void **state);
/* The launcher of a private copy of a JDK, after `change` has been run on its libjvm.so. */
const char *java_with_own_library(int jdk, const char *name, const char *change);
void check_stripped_library(const struct jvm_setup *setup);
void check_pid_namespace(const struct jvm_setup *setup);
/* Hides, one at a time, each name that these files of source/hotspot look up. */
void check_hidden_names(const struct jvm_setup *setup, const char *files);
