/* The demo's Java program, compiled and run on the user's JDK in a folder that does not last. */
#pragma once

#include "base/embedded.h"
#include "base/error.h"
#include "cli/demo_folder.h"

#include <limits.h>
#include <sys/types.h>

struct workload {
    char tools[PATH_MAX];      /* the folder that has java and javac */
    struct demo_folder folder; /* for its class files and its GC log */
    struct launch *launch;
    pid_t pid; /* of the JVM */
};

/* In JAVA_HOME, and then along PATH. It sets `tools`. */
bool workload_find_jdk(struct workload *workload);
/* The JVM dies with this process, and the folder goes, however this process ends. */
bool workload_start(struct workload *workload, struct error *err);
/* Also after a start that failed. */
void workload_stop(struct workload *workload);

/* A recording of the workload. */
const struct embedded_file *workload_recording(void);
