#include "base/file.h"
#include "base/memory.h"
#include "source/events/event_totals.h"
#include "source/file_format.h"
#include "source/jvm/gc/collectors.h"
#include "source/jvm/gclog/log_reader.h"
#include "source/jvm/gclog/other_kinds.h"
#include "source/jvm/gclog/rotation.h"
#include "source/rate.h"

#include <math.h>
#include <stdlib.h>

/* How much of its weight a stretch keeps when another follows. */
#define PLAIN_MEMORY 0.8

struct log_file {
    const struct file_set *set;
    struct log_reader *reader;
    struct event_totals sums;
    struct error others; /* of its rotated set, which were not named */
    bool gave_frame;
    bool follows_gap;
    struct log_facts shown; /* as the frame has them */
    double now;
    double heap_used;
    double used_at;
    bool has_copied; /* since then, while the program ran */
    double allocated;
    double plain_time, plain_bytes; /* of the latest stretches without that */
    struct rate allocation;
    double cycle;
};

static void close_log(void *state)
{
    struct log_file *log = state;
    log_reader_close(log->reader);
    event_totals_free(&log->sums);
    free(log);
}

static void mention_others(struct log_file *log)
{
    char stem[ERROR_PART_SIZE];
    const char *path = file_set_name(log->set, 0);
    const size_t count = log->set->paths == NULL && file_is_regular(path)
                             ? rotation_count_others(path, stem, sizeof stem)
                             : 0;
    if (count > 0) {
        error_set(&log->others, "%zu more file%s of this log %s beside %s", count,
                  count == 1 ? "" : "s", count == 1 ? "lies" : "lie", path);
        error_advise(&log->others, "name them all, as %s*", stem);
    }
}

static void *open_log(struct file_set *set, struct string_view head, struct error *err)
{
    const struct other_kind *kind = other_kind_of(head);
    if (kind != NULL && !kind->may_hold_a_log) {
        other_kind_refuse(kind, set->name, err);
        return NULL;
    }
    struct log_reader *reader = log_reader_open(set, err);
    if (reader == NULL) {
        return NULL;
    }
    struct log_file *log = memory_alloc(1, sizeof *log);
    log->set = set;
    log->reader = reader;
    log->now = log->heap_used = log->cycle = NAN;
    log->shown.heap_max = log->shown.region_size = NAN;
    mention_others(log);
    return log;
}

static struct file_status status_of(const void *state)
{
    const struct log_file *log = state;
    return (struct file_status){
        .size = log_reader_size(log->reader),
        .damage = log_reader_damage(log->reader),
        .notice = log->others.cause[0] != '\0' ? &log->others : NULL,
    };
}

static void show_totals(const struct log_file *log, unsigned kinds, struct frame *frame)
{
    const struct event_totals *sums = &log->sums;
    for (enum total_kind kind = 0; kinds >> kind != 0; kind++) {
        const struct total_names names = total_names(kind);
        if (kinds & 1U << kind && names.time != NULL) {
            frame_set(frame, names.time, round_to_microseconds(sums->totals[kind].time));
        }
        if (kinds & 1U << kind && names.count != NULL) {
            frame_set(frame, names.count, sums->totals[kind].count);
        }
    }
    if (kinds & 1U << TOTAL_PAUSES && sums->totals[TOTAL_PAUSES].count > 0) {
        frame_set(frame, "gc.pause.max", sums->longest_pause);
    }
}

static bool is_collector(const struct log_facts *facts, const char *name)
{
    return facts->collector != NULL && text_equals(facts->collector, name);
}

/* Starts the totals that this collector has, and says why others are missing. */
static void show_collector(const struct log_file *log, const struct log_facts *facts,
                           struct frame *frame)
{
    unsigned kinds =
        collectors_totals(facts->collector) | (facts->reports_pacing ? 1U << TOTAL_PACING : 0);
    for (enum total_kind kind = 0; kind < TOTAL_LIMIT; kind++) {
        kinds |= log->sums.totals[kind].count > 0 ? 1U << kind : 0;
    }
    if (is_collector(facts, "ZGC") && log->sums.totals[TOTAL_PAUSES].count == 0) {
        static const char why[] = "this log has no pause lines; ZGC writes them with -Xlog:gc*";
        kinds &= ~(1U << TOTAL_PAUSES);
        frame_set_absent(frame, "gc.pause.count", why);
        frame_set_absent(frame, "gc.pause.time", why);
    }
    if (is_collector(facts, "ZGC")) {
        frame_set(frame, "alloc.total", NAN);
    }
    if (is_collector(facts, "Shenandoah") && !facts->reports_pacing) {
        frame_set_absent(frame, "pacing.time",
                         "this log has no pacing report so far; -Xlog:gc+stats writes them");
    }
    show_totals(log, kinds, frame);
    frame_set_text(frame, "gc.collector", facts->collector);
    frame_set_text(frame, "gc.mode", facts->generational ? "generational" : NULL);
}

static void show_clock(const struct log_facts *facts, struct frame *frame)
{
    static const char *const names[] = {
        [LOG_CLOCK_NONE] = "none",
        [LOG_CLOCK_UPTIME] = "uptime",
        [LOG_CLOCK_WALL] = "wall",
        [LOG_CLOCK_MONOTONIC] = "monotonic",
    };
    frame_set_text(frame, "gclog.clock", names[facts->clock]);
    if (facts->clock == LOG_CLOCK_NONE) {
        frame_set_absent(frame, "alloc.rate",
                         "this log has no clock; write it with the uptime decorator");
    }
}

static void show_sources(const struct log_file *log, const struct log_facts *facts,
                         struct frame *frame)
{
    const bool timeless = facts->clock == LOG_CLOCK_NONE;
    const char *const cells[][2] = {
        {"name", "gclog"},
        {"state", "ok"},
        {"detail", timeless ? "this log has no clock, so its events have no place in time"
                            : "pauses, phases, stalls and pacing from a GC log"},
        {"remedy", timeless ? "write the log with the uptime decorator" : ""},
    };
    struct table *table = frame_begin_table(frame, "sources");
    const size_t row = table_add_row(table);
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        table_put_text(table, cells[i][0], row, cells[i][1]);
    }
    frame_set_text(frame, "gclog.path", log->set->name);
    const struct file_status status = status_of(log);
    const struct error *unread = status.damage != NULL ? status.damage : status.notice;
    frame_set_text(frame, "gclog.unread", unread != NULL ? error_line(unread).text : NULL);
}

static bool has_changed(double now, double before)
{
    return !isnan(now) && now != before;
}

static void show_heap_max(const struct log_facts *facts, struct frame *frame)
{
    frame_set(frame, "heap.max", facts->heap_max);
    if (isnan(facts->heap_max) && facts->ceiling.bytes > 0) {
        scalar_qualify(frame_set(frame, "heap.max", facts->ceiling.bytes), QUALITY_ESTIMATE,
                       "from how full the heap was; -Xlog:gc* states it");
    }
}

/* A log may hold millions of events, so only what has changed is written again. */
static void show_facts(struct log_file *log, struct frame *frame)
{
    const struct log_facts *facts = log_reader_facts(log->reader);
    const struct log_facts *shown = &log->shown;
    const bool first = !log->gave_frame;
    if (first || facts->clock != shown->clock) {
        show_clock(facts, frame);
        show_sources(log, facts, frame);
    }
    if (first || facts->collector != shown->collector ||
        facts->generational != shown->generational || facts->headings != shown->headings ||
        facts->reports_pacing != shown->reports_pacing) {
        show_collector(log, facts, frame);
        frame_set_text(frame, "jvm.version", facts->version[0] != '\0' ? facts->version : NULL);
        frame_set_text(frame, "jvm.arguments", facts->arguments);
    }
    if (!same_number(facts->heap_max, shown->heap_max) ||
        facts->ceiling.bytes != shown->ceiling.bytes) {
        show_heap_max(facts, frame);
    }
    if (!same_number(facts->region_size, shown->region_size)) {
        frame_set(frame, "regions.size", facts->region_size);
    }
    if (has_changed(facts->heap_committed, shown->heap_committed)) {
        frame_set(frame, "heap.committed", facts->heap_committed);
    }
    if (has_changed(facts->safepoint_count, shown->safepoint_count)) {
        frame_set(frame, "safepoint.count", facts->safepoint_count);
        frame_set(frame, "safepoint.time", round_to_microseconds(facts->safepoint_time));
        frame_set(frame, "safepoint.sync.time", round_to_microseconds(facts->safepoint_sync_time));
    }
    log->shown = *facts;
}

/* The parser reads ahead of its events, and a cycle is given after its parts. */
static void show_time(struct log_file *log, const struct event *event, struct frame *frame)
{
    const struct log_facts *facts = &log->shown;
    log->now = fmax(log->now, event != NULL ? event_end(event) : facts->now);
    frame->uptime = facts->clock == LOG_CLOCK_UPTIME ? round_to_microseconds(log->now) : NAN;
    frame->time = round_to_milliseconds(facts->wall_origin + log->now);
}

/* The copies of a concurrent evacuation fill the heap too. The program goes on as it did before. */
static double without_copies(struct log_file *log, double growth, double seconds)
{
    if (!log->has_copied) {
        log->plain_bytes = PLAIN_MEMORY * log->plain_bytes + growth;
        log->plain_time = PLAIN_MEMORY * log->plain_time + fmax(seconds, 0);
        return growth;
    }
    return round(fmin(growth, log->plain_bytes / log->plain_time * fmax(seconds, 0)));
}

/* What the heap grew by between two lines was allocated. */
static void show_allocation(struct log_file *log, const struct event *event, struct frame *frame)
{
    static const char why[] = "from the heap's growth between the lines of the log";
    if (is_collector(&log->shown, "ZGC")) {
        frame_set_absent(frame, "alloc.rate", "ZGC frees memory between the lines of its log");
        return;
    }
    if (isnan(log->heap_used)) {
        const bool is_first = log->shown.from_start && !log->follows_gap;
        log->heap_used = is_first ? 0 : event->heap_before;
        log->used_at = is_first ? log->used_at : event->start;
    }
    const bool is_phase = event->kind == EVENT_PHASE;
    const double growth = fmax(0, event->heap_before - log->heap_used) +
                          (is_phase ? fmax(0, event->heap_after - event->heap_before) : 0);
    log->allocated +=
        without_copies(log, growth, (is_phase ? event_end(event) : event->start) - log->used_at);
    log->used_at = event_end(event);
    log->has_copied = false;
    scalar_qualify(frame_set(frame, "alloc.total", log->allocated), QUALITY_ESTIMATE, why);
    const double rate = rate_update(&log->allocation, event_end(event), log->allocated);
    if (!isnan(rate)) {
        scalar_qualify(frame_set(frame, "alloc.rate", round_rate(rate)), QUALITY_ESTIMATE, why);
    }
}

/* After a restart or a gap, the heap is no longer as it was. */
static void forget_levels(struct frame *frame)
{
    static const char *const names[] = {"heap.used", "heap.live", "alloc.rate"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!isnan(frame_number(frame, names[i]))) {
            frame_set_absent(frame, names[i], "no collection has been logged since the break");
        }
    }
}

static void show_event(struct log_file *log, const struct event *event, struct frame *frame)
{
    const unsigned changed = event_totals_add(&log->sums, event);
    show_totals(log, changed, frame);
    if (changed & (1U << TOTAL_PACING | 1U << TOTAL_STALLS)) {
        event_totals_update_thread(&log->sums, event, frame);
    }
    frame_add_event(frame, event);
    /* Ids interleave; only a restart takes them back. */
    if (event->cycle > log->cycle || (isnan(log->cycle) && !isnan(event->cycle))) {
        log->cycle = event->cycle;
        frame_set(frame, "gc.cycle", log->cycle);
    } else if ((event->type.flags & EVENT_RESTART) != 0 || event->kind == EVENT_GAP) {
        log->cycle = log->heap_used = NAN;
        log->follows_gap = event->kind == EVENT_GAP;
        log->allocation = (struct rate){0};
        forget_levels(frame);
    }
    if (event->cause[0] != '\0') {
        frame_set_text(frame, "gc.cause", event->cause);
    }
    log->has_copied |= event->kind == EVENT_PHASE && event->type.phase == PHASE_EVACUATE;
    if (isnan(event->heap_after)) {
        return;
    }
    const bool inferred = event->kind == EVENT_CYCLE && !is_collector(&log->shown, "ZGC");
    if (!inferred) {
        show_allocation(log, event, frame);
        log->heap_used = event->heap_after;
        frame_set(frame, "heap.used", event->heap_after);
    }
    if (event->kind == EVENT_CYCLE || (changed & ~(1U << TOTAL_PAUSES)) != 0) {
        frame_set(frame, "heap.live", event->heap_after);
    }
}

static enum file_step next_frame(void *state, struct frame *frame, struct error *err)
{
    struct log_file *log = state;
    const struct event *event = log_reader_next(log->reader, err);
    if (event == NULL && err->cause[0] != '\0') {
        return FILE_FAILED;
    }
    if (event == NULL && log->gave_frame) {
        return FILE_END;
    }
    show_facts(log, frame);
    show_time(log, event, frame);
    if (event != NULL) {
        show_event(log, event, frame);
    }
    log->gave_frame = true;
    return FILE_FRAME;
}

const struct file_source_ops gclog_file_source = {
    .name = "GC log",
    .open = open_log,
    .next = next_frame,
    .status = status_of,
    .close = close_log,
};
