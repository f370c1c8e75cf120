/* Finds the processes on this host that can be watched. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* The texts are safe to print. */
struct candidate {
    pid_t pid;
    char name[128]; /* main class, jar or program */
    char user[64];
    char version[32];   /* empty when unknown */
    char collector[16]; /* empty when unknown */
    double uptime;
    double heap_used; /* NaN when unknown */
    double heap_max;
    double rss;
    bool readable;        /* heaptop can watch it */
    struct error problem; /* why it cannot, or what is missing; an empty cause when all is well */
};

/* Zero-initialised, it is empty. */
struct candidates {
    struct candidate *items;
    size_t count;
    size_t capacity;
};

/* Replaces `found` with every live JVM, and every program that publishes counters, by pid. */
void discovery_scan(struct candidates *found);
/* Its name, user, age and RSS, without a look inside. False when it is nothing to watch. */
bool discovery_describe(pid_t pid, struct candidate *candidate);
void candidates_free(struct candidates *found);

/* Whether the process has loaded HotSpot or publishes counters, and whether it has finished
 * starting. */
enum jvm_presence { JVM_NONE, JVM_STARTING, JVM_READY };
enum jvm_presence discovery_probe(pid_t pid);

enum resolution { RESOLVED, RESOLVED_NONE, RESOLVED_SEVERAL };
/* A pid, or a part of exactly one main class or jar name. */
enum resolution discovery_resolve(const char *target, pid_t *pid, struct error *err);
