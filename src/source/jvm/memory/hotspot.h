/* The sources that read a JVM's memory. */
#pragma once

#include "source/jvm/jvm.h"

/* The raw counters, when no counter file gives them. */
extern const struct source_ops hotspot_counters_source;
/* Threads, heap, regions, phase and flags. It keeps the struct jvm up to date. */
extern const struct source_ops hotspot_source;

struct hotspot;

/* The state of hotspot_source over a JVM that is open already, which it takes and will close. */
struct hotspot *hotspot_adopt(struct vm *vm, const struct source_context *context);
