/* Finds the processes on this host that can be watched. */
#pragma once

#include "host/process_probe.h"

/* Zero-initialised, it is empty. */
struct candidates {
    struct candidate *items;
    size_t count;
    size_t capacity;
};

/* Replaces `found` with every live JVM, and every program that publishes counters, by pid. */
void discovery_scan(struct candidates *found);
void candidates_free(struct candidates *found);
/* False when a read of the process blocks, as opening it then would. */
bool discovery_answers(pid_t pid, uint32_t requests, struct error *err);

enum resolution { RESOLVED, RESOLVED_NONE, RESOLVED_SEVERAL };
/* A pid, a ":PORT", or a part of exactly one name or alias, or else of one command line. */
enum resolution discovery_resolve(const char *target, pid_t *pid, struct error *err);
