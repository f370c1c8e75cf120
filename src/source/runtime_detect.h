/* Whether a process has loaded HotSpot or publishes counters, and has finished starting. */
#pragma once

#include "process/process.h"

enum jvm_presence { JVM_NONE, JVM_STARTING, JVM_READY };

enum jvm_presence presence_of_process(const struct process *process);
enum jvm_presence presence_of_pid(pid_t pid);
