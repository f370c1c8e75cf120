/* The JVM's sources. Each says in `reads` what it does, and runtime.c has their order. */
#pragma once

#include "source/source.h"

/* What some requests need of a JVM, in words, for those that offer them. */
#define BARRIERS_SUMMARY "count Shenandoah's barrier in the JVM that '-- java' starts"
#define NMT_DETAIL_FLAG "-XX:NativeMemoryTracking=detail"

enum { AGENT_DEFAULT_INTERVAL = 2 << 20 }; /* mean bytes between samples */

/* The most that a trace takes: a bit for each word of the heap, and its queue, tree and cache. */
static inline double jvm_trace_need(double heap_used)
{
    return heap_used / 64 + 90 * MIB;
}

extern const struct source_ops agent_source;
extern const struct source_ops attach_source;
extern const struct source_ops barriers_source;
extern const struct source_ops classes_source;
extern const struct source_ops count_pacing_source;
extern const struct source_ops counter_file_source;
extern const struct source_ops crash_report_source;
extern const struct source_ops direct_buffers_source;
extern const struct source_ops event_log_source;
extern const struct source_ops gclog_source;
extern const struct source_ops holders_source;
extern const struct source_ops hotspot_counters_source;
extern const struct source_ops hotspot_source;
extern const struct source_ops interpreter_source;
extern const struct source_ops jvm_areas_source;
extern const struct source_ops nmt_attach_source;
extern const struct source_ops nmt_detail_source;
extern const struct source_ops nmt_source;
extern const struct source_ops pacing_source;
extern const struct source_ops stacks_source;
extern const struct source_ops stalls_source;
extern const struct source_ops walk_source;
