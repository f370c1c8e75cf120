/* What the detectors share. Each fills a blank finding, or returns false when all is well. */
#pragma once

#include "analysis/advice.h"
#include "analysis/findings.h"
#include "analysis/trend.h"
#include "frame/harm.h"

#include <math.h>

#define KILLED_TITLE "The kernel killed the process for want of memory"

typedef bool detector(const struct analysis *analysis, struct finding *finding);

detector detect_long_pause;
detector detect_full_gc;
detector detect_gc_overhead;
detector detect_pacing;
detector detect_allocation_stall;
detector detect_slow_safepoint;
detector detect_cpu_throttled;
detector detect_hot_allocator;
detector detect_heap_leak;
detector detect_heap_full;
detector detect_native_growth;
detector detect_slow_start;
detector detect_evacuation_failure;
detector detect_humongous;
detector detect_constant_marking;
detector detect_metaspace_full;
detector detect_direct_memory_full;
detector detect_memory_limit;
detector detect_thread_leak;
detector detect_lock_contention;
detector detect_deadlock;
detector detect_crash;

/* The text lasts to the end of the statement that it is in. */
#define AS_TIME(number) (unit_format(number, UNIT_SECONDS).text)
#define AS_SIZE(number) (unit_format(number, UNIT_BYTES).text)
#define AS_RATE(number) (unit_format(number, UNIT_BYTES_PER_SECOND).text)
#define AS_SHARE(number) (unit_format(number, UNIT_RATIO).text)
#define AS_COUNT(number) (unit_format(number, UNIT_COUNT).text)
#define PLURAL(count) ((count) == 1 ? "" : "s")

void finding_title(struct finding *finding, const char *format, ...) PRINTF_LIKE(2, 3);
void finding_say(struct finding_lines *lines, const char *format, ...) PRINTF_LIKE(2, 3);
void finding_culprit(struct finding *finding, const char *format, ...) PRINTF_LIKE(2, 3);
void finding_advise(struct finding *finding, const struct analysis *analysis, enum advice advice);
void finding_advise_size(struct finding *finding, const struct analysis *analysis,
                         enum advice advice, double bytes);
/* With the limit that it would need, if the present one is too low. */
void finding_advise_larger_heap(struct finding *finding, const struct analysis *analysis);
void finding_figure(struct finding *finding, const char *key, double number);
void finding_blame(struct finding *finding, const char *sort, enum unit unit,
                   const struct top_contributors *contributors);
void finding_warn_if(struct finding *finding, bool condition);

/* Takes when, the cost and the usual figures from waits that stop the whole application. */
void finding_from_waits(struct finding *finding, const struct analysis *analysis,
                        const struct wait_stats *waits);
/* Takes when and the usual figures. `until_full` may be NaN. */
void finding_from_trend(struct finding *finding, const struct trend *trend, double until_full);
/* The culprit is where these waits stood, if known; else what is allocated most. `waits` may be
 * NULL. */
void finding_blame_allocation(struct finding *finding, const struct analysis *analysis,
                              const struct wait_stats *waits);
/* The culprit is the classes that were loaded, and the class of their loaders. */
void finding_blame_classes(struct finding *finding, const struct analysis *analysis);
/* A measured line about the longest of them. */
void finding_tell_longest(struct finding *finding, const struct wait_stats *waits);
/* A measured line about heap and allocation, for waits that come from a shortage of memory. */
void finding_tell_pressure(struct finding *finding, const struct analysis *analysis);
/* For harm that is `seconds` away. */
void finding_foresee(struct finding *finding, double seconds);
/* True when start-up explains the growth, which then becomes a note. `until_full` may be NaN. */
bool finding_excuse_startup(struct finding *finding, const struct analysis *analysis,
                            double until_full);

/* The share of the heap's maximum that was in use after the last collection; NaN if unknown. */
double detector_occupancy(const struct analysis *analysis);
/* That of the full collections that took most time. */
enum cause_class detector_full_gc_cause(const struct analysis *analysis);
/* Those were for want of heap, and not because someone asked. */
bool detector_full_gcs_lack_room(const struct analysis *analysis);
/* NaN unless start-up was watched, and was short enough to excuse anything. */
double detector_startup_end(const struct analysis *analysis);
