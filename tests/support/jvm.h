/* Real JVMs, running the programs in workloads/. */
#pragma once

#include "support/child.h"

#include <stddef.h>

#define SHOP_JARS                                                                                  \
    WORKLOADS_JAR ":/usr/share/java/h2.jar:/usr/share/tomcat10/lib/*:/usr/share/tomcat10/bin/"     \
                  "tomcat-juli.jar"

/* A collector on a JDK that has it. */
struct jvm_setup {
    const char *label; /* such as "jdk21-zgc-gen" */
    int jdk;
    const char *collector; /* as gc.collector names it */
    bool generational;
    const char *flags;
};

extern const struct jvm_setup jvm_setups[];
extern const size_t jvm_setup_count;

const struct jvm_setup *jvm_setup_labelled(const char *label);

/* A program of JDK 8, 11, 17, 21 or 25. Without that JDK the test is skipped, or fails in CI. */
const char *jdk_tool(int jdk, const char *tool);
/* As skip_without, where no javac has built WORKLOADS_JAR. */
void need_workloads(void);
/* A java command line; `arguments` holds flags, a workload's class and its own arguments. */
const char *jvm_command(int jdk, const char *arguments);
/* Starts it and waits for the workload to print READY. */
struct child *jvm_start(int jdk, const char *arguments);
struct child *jvm_start_setup(const struct jvm_setup *setup, const char *arguments);

/*
 * Runs `test` once for each label that `wanted` lists (blank-separated; NULL for all), with the
 * struct jvm_setup as its state. Returns the number of failures.
 */
int run_test_on_setups(const char *name, void (*test)(void **state), const char *wanted);
/*
 * The flag with which G1 starts its workers at once. It would start them inside a pause, where only
 * the log's timer counts the wait for the scheduler.
 */
const char *jvm_early_workers(const struct jvm_setup *setup);
