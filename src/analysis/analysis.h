/*
 * All that is kept of a run, which comes frame by frame. Its size does not grow with the run's
 * length. Findings, reports and comparisons read it; only analysis*.c write it.
 */
#pragma once

#include "analysis/allocators.h"
#include "analysis/startup.h"
#include "analysis/suspects.h"
#include "analysis/time_slices.h"
#include "analysis/wait_stats.h"
#include "analysis/wall_clock.h"
#include "frame/frame.h"
#include "history/hidden_pauses.h"
#include "history/histogram.h"
#include "history/stops.h"
#include "source/jvm/gc/collectors.h"

/* From here up a single wait is long enough to show in a request's latency. */
#define LONG_WAIT 0.05
#define LAST_MINUTE 60.0

/* Each pause is of one of the first three. */
enum wait_sort {
    WAIT_SHORT_PAUSE,
    WAIT_LONG_PAUSE,
    WAIT_FULL_GC, /* degenerated collections too */
    WAIT_PACING,
    WAIT_STALL,
    WAIT_STALL_CYCLE, /* a collection that a stall set off: the only trace of it without a log */
    WAIT_THROTTLE,
    WAIT_LONG_OPERATION, /* a safepoint that is no GC */
    WAIT_AROUND_PAUSE,
    WAIT_LONG_SYNC,   /* for threads to reach a safepoint, as events tell it */
    WAIT_POLLED_SYNC, /* the same, as the counters tell it */
    WAIT_LOCK,
    WAIT_CYCLE, /* a concurrent collection, for which nobody waits */
    /* Pauses that are among the first three too. */
    WAIT_EVACUATION_FAILURE,
    WAIT_HUMONGOUS,
    WAIT_SYSTEM_GC, /* and cycles with that cause */
    WAIT_LIMIT,
};

/* The metrics that are followed. */
enum gauge {
    GAUGE_HEAP_USED,
    GAUGE_HEAP_LIVE,
    GAUGE_HEAP_COMMITTED,
    GAUGE_HEAP_MAX,
    GAUGE_RSS,
    GAUGE_MEMORY_LIMIT,
    GAUGE_MEMORY_HIGH,
    GAUGE_MEMORY_CHARGED,
    GAUGE_ALLOCATED,
    GAUGE_CPU_TIME,
    GAUGE_GC_CPU_TIME,
    GAUGE_PAUSE_COUNT,
    GAUGE_PAUSE_TIME,
    GAUGE_FULL_COUNT,
    GAUGE_PACING_TIME,
    GAUGE_STALL_TIME,
    GAUGE_THROTTLED_TIME,
    GAUGE_SAFEPOINTS,
    GAUGE_SAFEPOINT_TIME,
    GAUGE_SYNC_TIME,
    GAUGE_THREADS,
    GAUGE_MOUNTED,
    GAUGE_PROMOTED,
    GAUGE_REGION_SIZE,
    GAUGE_HUMONGOUS_BYTES,
    GAUGE_HUMONGOUS_OBJECTS,
    GAUGE_METASPACE,
    GAUGE_METASPACE_MAX,
    GAUGE_CLASSES_LOADED,
    GAUGE_CLASSES_UNLOADED,
    GAUGE_DIRECT,
    GAUGE_DIRECT_COUNT,
    GAUGE_DIRECT_MAX,
    GAUGE_LOCK_TIME,
    GAUGE_LIMIT,
};

/* NaN until a frame has the metric. */
struct followed {
    double first;
    double last;
    double last_at;
    enum quality quality;
};

enum identity_text {
    IDENTITY_NAME,
    IDENTITY_JDK,
    IDENTITY_COLLECTOR,
    IDENTITY_MODE,
    IDENTITY_ARGUMENTS,
    IDENTITY_CRASH,
    IDENTITY_UNREAD,
    IDENTITY_LIMIT,
};

enum { KEPT_PAUSES = 128, KEPT_EVENTS = 8, KEPT_HOLDS = 512 };

struct pause_record {
    struct histogram durations; /* of those that came one by one */
    struct summed_pauses sums;
    struct pause_sight sight;
    double count;
    double total;
    double longest[KEPT_PAUSES]; /* falling; they make the high percentiles exact */
};

/* The latest, in a ring. Sources lag, so either of two that share time may come first. */
struct holds {
    struct hold items[KEPT_HOLDS];
    size_t added;
    double latest_end;
};

enum { GAUGE_PLACES = 256 };

struct gauge_place {
    uint64_t key; /* of the metric that was last found there */
    enum gauge gauge;
};

struct kept_events {
    struct event items[KEPT_EVENTS];
    size_t count;
};

/* The lowest heap after GC since the old objects were last collected. */
struct heap_floor {
    bool open;
    bool moved;     /* a collection has ended since */
    bool is_latest; /* the latest collection took in the old objects too */
    bool has_cycles;
    double time;
    double value;
};

/* Times are the target's uptime, or count from a log's first line where it has none. */
struct analysis {
    double from; /* frames and events outside from..to are left out */
    double to;
    bool looks_back; /* the span takes in what a live target tells of the time before the watch */
    double looked_back[TRACK_LIMIT]; /* seconds before `start` that each track covers */

    uint64_t frames;
    double start; /* of the frames; NaN before the first */
    double end;
    double
        earliest; /* of frames and waits: HotSpot's event log has some from before it was watched */
    double missing; /* seconds of a log, between files that were given */
    struct wall_clock wall;
    bool has_uptime;
    bool is_timeless;   /* a log with no clock: its events have lengths, and no place */
    bool has_arguments; /* they are known, if only to be none */
    int32_t pid;
    double tables_due;

    struct followed gauges[GAUGE_LIMIT];
    struct time_slices over_time;
    struct pause_record pauses;
    struct holds stops;
    bool has_exact_stop;
    double counted_stops; /* seconds that analysis_add_counted_stops has added */
    struct holds thread_waits;
    struct wait_stats waits[WAIT_LIMIT];
    struct kept_events longest_waits; /* falling */
    struct kept_events latest_events; /* long waits, alerts and marks, oldest first */
    struct wait_stats gaps;
    double born_at; /* the latest restart within a log; else 0 */
    double errors;  /* OutOfMemoryErrors that a log tells of */
    struct event first_error;
    bool exited;
    struct event exit;
    struct heap_floor floor;
    double humongous_bytes, humongous_objects; /* that were seen to be allocated */
    double last_ditches; /* collections that cleared soft references to make room for classes */
    double metaspace_grew_at; /* the latest collection that it asked for */
    struct suspects suspects;
    struct startup startup;

    /* From here on, a reset keeps the memory. */
    struct allocators allocators;
    struct gauge_place gauge_places[GAUGE_PLACES];
    struct text identity[IDENTITY_LIMIT];
    struct table *flags;
    struct time_slices *last_minutes; /* these three are NULL unless it is for a report */
    struct table *sources;
    struct table *holders;
};

/* `for_report` also keeps what no finding needs: the last minute, the sources and the holders. */
struct analysis *analysis_new(bool for_report);
/* Of what findings on a log need. */
struct analysis *analysis_copy(const struct analysis *analysis);
void analysis_free(struct analysis *analysis);
/* Forgets all frames. The span may be infinite at either end. */
void analysis_reset(struct analysis *analysis, double from, double to);

/* A frame's place on the time axis; NaN when it has none. */
double analysis_time_of(const struct frame *frame);
/* It is the first frame after a restart within a log. */
bool analysis_begins_life(const struct frame *frame);
/* Frames must come in order. Go on a little past `to`, as events arrive late. */
void analysis_add(struct analysis *analysis, const struct frame *frame);
/* A trace that was made after the last frame, at that time. */
void analysis_add_holders(struct analysis *analysis, const struct table *holders, double time);
/* After the last frame. Where only counters told of stops, adds those that were no pause. */
void analysis_add_counted_stops(struct analysis *analysis);

/* The first frame, or else the earliest wait if it looks back. */
double analysis_span_start(const struct analysis *analysis);
/* Why no pause could be seen, and how they can; NULL when they could. */
const char *analysis_why_no_pauses(const struct analysis *analysis);
/* From the first frame to the last. */
double analysis_watched(const struct analysis *analysis);
/* The share of the time that these waits took, over the time in which they could be seen. */
double analysis_share(const struct analysis *analysis, const struct wait_stats *waits,
                      double seconds);
/* An amount per second, or the highest or lowest level, over the whole run. */
double analysis_read(const struct analysis *analysis, enum track track);
/* Whether the run's sources tell of that track at all. */
bool analysis_knows(const struct analysis *analysis, enum track track);
/* Empty when unknown. */
const char *analysis_identity(const struct analysis *analysis, enum identity_text identity);
const struct collector_traits *analysis_collector(const struct analysis *analysis);
/* What goes before its figure: "about ", "at least " or nothing. */
const char *analysis_hedge(const struct followed *gauge);

struct phrase {
    char text[2 * NAME_MAX_SIZE];
};

/* The local time, "14:02:31.2", with its date in a run of days; or else on the run's own axis. */
struct phrase analysis_clock(const struct analysis *analysis, double time, int decimals);
/* "2026-03-01 14:02:31 UTC"; empty when the run has no such clock. */
struct phrase analysis_date(const struct analysis *analysis, double time);
/* It ended, and not by returning 0. */
bool analysis_died(const struct analysis *analysis);

/* NaN where unknown. */
struct pause_summary {
    double count;
    double total;
    double max;
    double max_at_least; /* these two differ where sums hide it */
    double max_at_most;
    double p50;
    double p99;
    double share;
};

struct pause_summary analysis_pauses(const struct analysis *analysis);
