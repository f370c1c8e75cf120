/* Takes in a frame's metrics and tables. Its events go to analysis_events.c. */
#include "analysis/analysis_parts.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TABLE_PERIOD 1.0
/* No clock of a process gets here, and sums of such times stay exact enough. */
#define LATEST_TIME 1e12

static const struct {
    const char *metric;
    enum track track; /* TRACK_LIMIT for none */
} gauges[GAUGE_LIMIT] = {
    [GAUGE_HEAP_USED] = {"heap.used", TRACK_HEAP_USED},
    [GAUGE_HEAP_LIVE] = {"heap.live", TRACK_LIMIT},
    [GAUGE_HEAP_COMMITTED] = {"heap.committed", TRACK_LIMIT},
    [GAUGE_HEAP_MAX] = {"heap.max", TRACK_LIMIT},
    [GAUGE_RSS] = {"process.rss", TRACK_RSS},
    [GAUGE_MEMORY_LIMIT] = {"cgroup.memory.limit", TRACK_LIMIT},
    [GAUGE_MEMORY_HIGH] = {"cgroup.memory.high", TRACK_LIMIT},
    [GAUGE_MEMORY_CHARGED] = {"cgroup.memory.used", TRACK_LIMIT},
    [GAUGE_ALLOCATED] = {"alloc.total", TRACK_ALLOCATED},
    [GAUGE_CPU_TIME] = {"process.cpu.time", TRACK_CPU},
    [GAUGE_GC_CPU_TIME] = {"gc.cpu.time", TRACK_GC_CPU},
    [GAUGE_PAUSE_COUNT] = {"gc.pause.count", TRACK_LIMIT},
    [GAUGE_PAUSE_TIME] = {"gc.pause.time", TRACK_LIMIT},
    [GAUGE_FULL_COUNT] = {"gc.full.count", TRACK_LIMIT},
    [GAUGE_PACING_TIME] = {"pacing.time", TRACK_LIMIT},
    [GAUGE_STALL_TIME] = {"stall.time", TRACK_LIMIT},
    [GAUGE_THROTTLED_TIME] = {"cgroup.throttled.time", TRACK_LIMIT},
    [GAUGE_SAFEPOINTS] = {"safepoint.count", TRACK_LIMIT},
    [GAUGE_SAFEPOINT_TIME] = {"safepoint.time", TRACK_LIMIT},
    [GAUGE_SYNC_TIME] = {"safepoint.sync.time", TRACK_LIMIT},
    [GAUGE_MOUNTED] = {"threads.mounted", TRACK_LIMIT},
    [GAUGE_THREADS] = {"process.threads", TRACK_THREADS},
    [GAUGE_PROMOTED] = {"promotion.total", TRACK_PROMOTED},
    [GAUGE_REGION_SIZE] = {"regions.size", TRACK_LIMIT},
    [GAUGE_HUMONGOUS_BYTES] = {"heap.humongous.used", TRACK_LIMIT},
    [GAUGE_HUMONGOUS_OBJECTS] = {"heap.humongous.objects", TRACK_LIMIT},
    [GAUGE_METASPACE] = {"metaspace.committed", TRACK_LIMIT},
    [GAUGE_METASPACE_MAX] = {"metaspace.max", TRACK_LIMIT},
    [GAUGE_CLASSES_LOADED] = {"class.loaded", TRACK_LIMIT},
    [GAUGE_CLASSES_UNLOADED] = {"class.unloaded", TRACK_LIMIT},
    [GAUGE_DIRECT] = {"direct.used", TRACK_DIRECT},
    [GAUGE_DIRECT_COUNT] = {"direct.count", TRACK_LIMIT},
    [GAUGE_DIRECT_MAX] = {"direct.max", TRACK_LIMIT},
    [GAUGE_LOCK_TIME] = {"lock.time", TRACK_LIMIT},
};

static const char *const identity_metrics[IDENTITY_LIMIT] = {
    [IDENTITY_NAME] = "process.name",       [IDENTITY_JDK] = "jvm.version",
    [IDENTITY_COLLECTOR] = "gc.collector",  [IDENTITY_MODE] = "gc.mode",
    [IDENTITY_ARGUMENTS] = "jvm.arguments", [IDENTITY_CRASH] = "jvm.crash",
    [IDENTITY_UNREAD] = "gclog.unread",
};

struct analysis *analysis_new(bool for_report)
{
    struct analysis *analysis = memory_alloc(1, sizeof *analysis);
    analysis->flags = table_new("flags");
    if (for_report) {
        analysis->last_minutes = memory_alloc(1, sizeof *analysis->last_minutes);
        analysis->holders = table_new("holders");
        analysis->sources = table_new("sources");
    }
    analysis_reset(analysis, -INFINITY, INFINITY);
    return analysis;
}

struct analysis *analysis_copy(const struct analysis *analysis)
{
    struct analysis *copy = analysis_new(false);
    memcpy(copy, analysis, offsetof(struct analysis, allocators));
    for (size_t i = 0; i < IDENTITY_LIMIT; i++) {
        text_assign(&copy->identity[i], &analysis->identity[i]);
    }
    return copy;
}

void analysis_free(struct analysis *analysis)
{
    if (analysis == NULL) {
        return;
    }
    allocators_free(&analysis->allocators);
    for (size_t i = 0; i < IDENTITY_LIMIT; i++) {
        text_free(&analysis->identity[i]);
    }
    if (analysis->last_minutes != NULL) {
        free(analysis->last_minutes);
        table_free(analysis->holders);
        table_free(analysis->sources);
    }
    table_free(analysis->flags);
    free(analysis);
}

void analysis_reset(struct analysis *analysis, double from, double to)
{
    memset(analysis, 0, offsetof(struct analysis, allocators));
    allocators_reset(&analysis->allocators);
    analysis->from = from;
    analysis->to = to;
    analysis->start = analysis->end = analysis->earliest = NAN;
    analysis->tables_due = -INFINITY;
    for (size_t i = 0; i < GAUGE_LIMIT; i++) {
        analysis->gauges[i] = (struct followed){NAN, NAN, NAN, QUALITY_ABSENT};
    }
}

/* Frames keep their metrics in one order, so each place is looked up once. */
static enum gauge gauge_at(struct analysis *analysis, const struct scalars *metrics, size_t index)
{
    struct gauge_place *place = &analysis->gauge_places[index % GAUGE_PLACES];
    if (place->key != metrics->items[index].key) {
        *place = (struct gauge_place){metrics->items[index].key, 0};
        while (place->gauge < GAUGE_LIMIT &&
               !text_equals(gauges[place->gauge].metric, metrics->items[index].name)) {
            place->gauge++;
        }
    }
    return place->gauge;
}

static void follow_gauge(struct analysis *analysis, enum gauge gauge, const struct scalar *scalar)
{
    if (gauge == GAUGE_LIMIT || isnan(scalar->number)) {
        return;
    }
    struct followed *followed = &analysis->gauges[gauge];
    const enum track track = gauges[gauge].track;
    const double now = analysis->end;
    if (track >= TRACK_LONGEST_PAUSE && track < TRACK_LIMIT) {
        analysis_add_level(analysis, track, now, scalar->number);
    } else if (track < TRACK_LIMIT && scalar->number >= followed->last &&
               /* A total jumps when a better source takes over. */
               (scalar->quality <= followed->quality || followed->quality == QUALITY_STALE)) {
        analysis_add_amount(analysis, track, followed->last_at, now,
                            scalar->number - followed->last);
        analysis_add_watched(analysis, track, track, followed->last_at, now);
    }
    followed->first = isnan(followed->first) ? scalar->number : followed->first;
    followed->last = scalar->number;
    followed->last_at = now;
    followed->quality = scalar->quality;
}

static void add_metrics(struct analysis *analysis, const struct frame *frame)
{
    struct followed before[GAUGE_LIMIT];
    memcpy(before, analysis->gauges, sizeof before);
    const struct followed *now = analysis->gauges;
    for (size_t i = 0; i < frame->metrics.count; i++) {
        follow_gauge(analysis, gauge_at(analysis, &frame->metrics, i), &frame->metrics.items[i]);
    }
    const double live = now[GAUGE_HEAP_LIVE].last;
    if (!isnan(live) && (live != before[GAUGE_HEAP_LIVE].last ||
                         now[GAUGE_PAUSE_COUNT].last > before[GAUGE_PAUSE_COUNT].last)) {
        analysis_add_level(analysis, TRACK_LIVE, analysis->end, live);
        analysis_follow_floor(analysis, live);
    }
    if (now[GAUGE_RSS].last_at == analysis->end) {
        analysis_add_level(analysis, TRACK_OFF_HEAP, analysis->end,
                           now[GAUGE_RSS].last - now[GAUGE_HEAP_COMMITTED].last);
    }
    const double objects = now[GAUGE_HUMONGOUS_OBJECTS].last - before[GAUGE_HUMONGOUS_OBJECTS].last;
    const double bytes = now[GAUGE_HUMONGOUS_BYTES].last - before[GAUGE_HUMONGOUS_BYTES].last;
    if (objects > 0 && bytes > 0) {
        analysis->humongous_objects += objects;
        analysis->humongous_bytes += bytes;
    }
    analysis_add_sync(analysis, before[GAUGE_SYNC_TIME].last_at, analysis->end,
                      now[GAUGE_SYNC_TIME].last - before[GAUGE_SYNC_TIME].last,
                      now[GAUGE_SAFEPOINTS].last - before[GAUGE_SAFEPOINTS].last);
}

static void keep_table(struct table *kept, const struct table *table)
{
    if (kept != NULL && table != NULL) {
        table_copy(kept, table);
    }
}

void analysis_add_holders(struct analysis *analysis, const struct table *holders, double time)
{
    suspects_add_holders(&analysis->suspects, holders, time);
    if (holders != NULL && holders->quality != QUALITY_LOWER_BOUND) {
        keep_table(analysis->holders, holders);
    }
}

static void add_tables(struct analysis *analysis, const struct frame *frame)
{
    allocators_add(&analysis->allocators, frame_table(frame, "threads"), analysis->end);
    if (suspects_add_tables(&analysis->suspects, frame)) {
        const struct top_contributors *areas = &analysis->suspects.resident.last;
        const double metaspace = top_contributors_amount(areas, "metaspace");
        analysis_add_level(analysis, TRACK_METASPACE, analysis->end,
                           metaspace > 0 ? metaspace : analysis->gauges[GAUGE_METASPACE].last);
        const double heap = top_contributors_amount(areas, "heap");
        /* A JVM whose heap was not told apart has it in some other area. */
        if (heap > 0 || isnan(analysis->gauges[GAUGE_HEAP_COMMITTED].last)) {
            analysis_add_level(analysis, TRACK_NATIVE, analysis->end, areas->total - heap);
        }
    }
    analysis_add_holders(analysis, frame_table(frame, "holders"),
                         fmin(frame_number(frame, "walk.uptime"), analysis->end));
    keep_table(analysis->flags, frame_table(frame, "flags"));
    /* Every source is lost when the process ends. */
    const char *state = frame_text(frame, "process.state");
    if (state == NULL || !text_equals(state, "exited")) {
        keep_table(analysis->sources, frame_table(frame, "sources"));
    }
    for (size_t i = 0; i < IDENTITY_LIMIT; i++) {
        const char *text = frame_text(frame, identity_metrics[i]);
        if (text != NULL) {
            analysis->has_arguments |= i == IDENTITY_ARGUMENTS;
            text_set(&analysis->identity[i], text);
        }
    }
}

double analysis_time_of(const struct frame *frame)
{
    double time = frame->uptime;
    for (size_t i = 0; i < frame->event_count && isnan(frame->uptime); i++) {
        time = fmax(time, event_end(&frame->events[i]));
    }
    return fabs(time) < LATEST_TIME ? time : (double)NAN;
}

bool analysis_begins_life(const struct frame *frame)
{
    bool begins = false;
    for (size_t i = 0; i < frame->event_count; i++) {
        begins |= (frame->events[i].type.flags & EVENT_RESTART) != 0;
    }
    return begins;
}

/* Nobody watched until then, so it is no quiet time. */
static void pass_over(struct analysis *analysis, double time)
{
    analysis->missing += time - analysis->end;
    analysis->end = time;
    for (enum gauge gauge = 0; gauge < GAUGE_LIMIT; gauge++) {
        analysis->gauges[gauge].last_at = time;
    }
}

static void advance(struct analysis *analysis, const struct frame *frame, double time)
{
    if (analysis->frames++ == 0) {
        analysis->start = analysis->end = time;
        analysis->earliest = fmin(analysis->earliest, time);
        time_slices_begin(&analysis->over_time,
                          analysis->looks_back ? fmax(analysis->from, 0) : time, false);
        if (analysis->last_minutes != NULL) {
            time_slices_begin(analysis->last_minutes, time, true);
        }
    }
    if (frame->event_count == 1 && event_is_missing_log(frame->events)) {
        pass_over(analysis, time);
    }
    analysis_add_watched(analysis, TRACK_PAUSED, TRACK_THROTTLED, analysis->end, time);
    analysis->end = time;
    analysis->has_uptime |= !isnan(frame->uptime);
    analysis->pid = frame->pid != 0 ? frame->pid : analysis->pid;
    wall_clock_add(&analysis->wall, time, frame->time);
}

/* Each is put at 0, and counts for all that needs no time. */
static void add_timeless(struct analysis *analysis, struct event event)
{
    if (!isfinite(analysis->from) && !isfinite(analysis->to)) {
        analysis->is_timeless = true;
        event.start = 0;
        analysis_add_event(analysis, &event);
    }
}

/* It brings a result, and the data may end before the tables' next turn. */
static bool cannot_wait(const struct frame *frame)
{
    return frame->pid != 0 && (frame_text(frame, "jvm.crash") != NULL ||
                               frame_number(frame, "walk.uptime") == frame->uptime);
}

void analysis_add(struct analysis *analysis, const struct frame *frame)
{
    const double time = fmax(fmax(analysis_time_of(frame), analysis->end), 0);
    if (time >= analysis->from && time <= analysis->to) {
        advance(analysis, frame, time);
        add_metrics(analysis, frame);
        pause_sight_add(&analysis->pauses.sight, frame, time);
        startup_add(&analysis->startup, frame);
        suspects_add_locks(&analysis->suspects, frame, time);
        /* Sources start one after another, so the first frames each bring something new. */
        if (time >= analysis->tables_due || time < analysis->start + TABLE_PERIOD ||
            cannot_wait(frame)) {
            /* A log may span years, and has no table that changes. */
            const double period =
                frame->pid != 0 ? TABLE_PERIOD : fmax(TABLE_PERIOD, analysis->over_time.width);
            analysis->tables_due = floor(time / period + 1) * period;
            add_tables(analysis, frame);
        }
    }
    for (size_t i = 0; i < frame->event_count; i++) {
        const struct event *event = &frame->events[i];
        const double reaches = event->kind == EVENT_GAP ? event_end(event) : event->start;
        if (isnan(event->start) && isnan(frame->uptime)) {
            add_timeless(analysis, *event);
        } else if (reaches >= analysis->from && event->start <= analysis->to &&
                   fabs(event->start) < LATEST_TIME && fabs(event_end(event)) < LATEST_TIME) {
            analysis_add_event(analysis, event);
        }
    }
}
