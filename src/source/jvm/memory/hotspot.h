/* The sources that read a JVM's memory, and what they offer to the sources that build on them. */
#pragma once

#include "source/jvm/vm/vm.h"
#include "source/source.h"

/* The raw counters, when no counter file gives them. */
extern const struct source_ops hotspot_counters_source;
/* Threads, heap, regions, phase and flags. Its state is a struct hotspot. */
extern const struct source_ops hotspot_source;

#define HOTSPOT_ENABLER "run without --no-memory"

struct hotspot;

enum { THREAD_NAME_SIZE = 96 };

/* A live Java thread. One that ends may leave its address to another, so key by `tid` too. */
struct java_thread {
    uint64_t address;            /* of its JavaThread */
    pid_t tid;                   /* on the host */
    char name[THREAD_NAME_SIZE]; /* safe to print; empty when unknown */
    uint64_t paced_time_address; /* of a double, in seconds; 0 when the JVM has no pacer */
    double paced_time;           /* the total, across the JVM's resets; NaN when unknown */
    double paced_reading;        /* what that double held, at the reading that gave the total */
};

/* The state of hotspot_source over a JVM that is open already, which it takes and will close. */
struct hotspot *hotspot_adopt(struct vm *vm, const struct source_context *context);

/* Good for as long as the source is open. */
const struct vm *hotspot_vm(const struct hotspot *hotspot);
/* The JVM's options, whole and unmasked; NULL when they could not all be read. */
const char *hotspot_arguments(const struct hotspot *hotspot);

/* The Java threads as of the latest sample. The pointers are good until the next one. */
size_t hotspot_thread_count(const struct hotspot *hotspot);
const struct java_thread *hotspot_thread(const struct hotspot *hotspot, size_t index);
