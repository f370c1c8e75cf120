/* Finds a JVM's attach socket, and has the JVM open it where that is safe. */
#pragma once

#include "source/jvm/attach/client.h"

/* What decides whether SIGQUIT would open the socket, print a thread dump, or kill. */
struct signal_evidence {
    bool has_libjvm;
    enum attach_support support;
    const char *status; /* the text of /proc/PID/status */
};

bool listener_may_signal(const struct signal_evidence *evidence, struct error *err);

/* A non-blocking connection, proven to be with the target; or -1. */
int listener_connect(const struct attach_target *target, double deadline, struct error *err);

/* By a signal or a debugger. */
bool listener_is_stopped(const struct process *process);
