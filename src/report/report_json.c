#include "analysis/sizing.h"
#include "export/json.h"
#include "export/jsonl.h"
#include "report/report.h"

#include <math.h>

enum { LISTED_ALLOCATORS = 10 };

static void put_target(const struct run *run, struct buffer *out)
{
    static const char *const keys[IDENTITY_LIMIT] = {
        [IDENTITY_NAME] = "name",           [IDENTITY_JDK] = "jdk",
        [IDENTITY_COLLECTOR] = "collector", [IDENTITY_MODE] = "mode",
        [IDENTITY_ARGUMENTS] = "arguments", [IDENTITY_CRASH] = "crash",
        [IDENTITY_UNREAD] = "unread",
    };
    const struct analysis *analysis = run->analysis;
    json_open_object(out, "target");
    json_put_filled_text(out, "file", run->name);
    json_put_number(out, "pid", analysis->pid != 0 ? analysis->pid : (double)NAN);
    for (enum identity_text i = 0; i < IDENTITY_LIMIT; i++) {
        json_put_filled_text(out, keys[i],
                             analysis_identity(i == IDENTITY_UNREAD ? analysis : run->judged, i));
    }
    json_close_object(out);
    json_open_object(out, "span");
    json_put_number(out, "from", analysis_span_start(analysis));
    json_put_number(out, "to", analysis->end);
    json_put_number(out, "earliest", analysis->earliest);
    json_put_number(
        out, "time",
        round_to_milliseconds(wall_clock_at(&analysis->wall, analysis_span_start(analysis))));
    json_put_integer(out, "frames", (int64_t)analysis->frames);
    if (run->lives.count > 0) {
        json_put_integer(out, "restarts", (int64_t)run->lives.count - 1);
    }
    json_open_array(out, "unseen");
    for (size_t i = 0; i < run->unseen.count; i++) {
        json_put_text(out, NULL, run->unseen.items[i]);
    }
    json_close_array(out);
    json_close_object(out);
}

static void put_events(struct buffer *out, const char *key, const struct kept_events *kept,
                       double from)
{
    json_open_array(out, key);
    for (const struct event *event = kept->items; event < kept->items + kept->count; event++) {
        if (event->start >= from) {
            json_open_object(out, NULL);
            jsonl_put_event(out, event);
            /* In a report, every event has a name. */
            json_put_text(out, "name", event->name[0] == '\0' ? "" : NULL);
            json_close_object(out);
        }
    }
    json_close_array(out);
}

static void put_measure(struct buffer *out, const struct measure *measure, double value)
{
    json_put_number(out, measure->key,
                    measure->unit == UNIT_RATIO ? round_to_microseconds(value) : round(value));
}

static void put_ending(const struct analysis *analysis, struct buffer *out)
{
    json_open_object(out, "exit");
    json_put_number(out, "at", analysis->exit.start);
    json_put_filled_text(out, "cause", analysis->exit.cause);
    json_put_filled_text(out, "detail", analysis->exit.detail);
    json_close_object(out);
    if (!analysis_died(analysis)) {
        return;
    }
    json_open_object(out, "last_minute");
    json_put_number(out, "from", round_to_milliseconds(report_last_minute_start(analysis)));
    for (size_t i = 0; report_measure_at(i) != NULL; i++) {
        put_measure(out, report_measure_at(i), report_last_minute(analysis, report_measure_at(i)));
    }
    put_events(out, "events", &analysis->latest_events, analysis->end - LAST_MINUTE);
    json_close_object(out);
}

static void put_lines(struct buffer *out, const char *key, const struct finding_lines *lines)
{
    json_open_array(out, key);
    for (size_t i = 0; i < lines->count; i++) {
        json_put_text(out, NULL, lines->items[i]);
    }
    json_close_array(out);
}

static void put_finding(const struct findings *all, const struct finding *finding,
                        struct buffer *out)
{
    char room[TEXT_MAX_SIZE];
    json_open_object(out, NULL);
    json_put_text(out, "id", finding->id);
    json_put_text(out, "severity", finding_severity_name(finding->severity));
    json_put_text(out, "title", finding->title);
    json_put_filled_text(out, "culprit", finding->culprit);
    json_put_filled_text(out, "stack", stack_text(finding->stack, room));
    json_put_number(out, "cost", round_to_microseconds(finding->cost));
    json_put_bool(out, "cost_inferred", finding->cost_inferred);
    json_put_number(out, "from", round_to_microseconds(finding->from));
    json_put_number(out, "to", round_to_microseconds(finding->to));
    json_put_number(out, "at", round_to_microseconds(finding->at));
    json_put_text(out, "view", finding->view);
    json_open_object(out, "figures");
    for (size_t i = 0; i < finding->figure_count; i++) {
        json_put_number(out, finding->figures[i].key, finding->figures[i].number);
    }
    json_close_object(out);
    if (finding->contributor_count > 0) {
        json_open_array(out, finding->contributor_sort);
        for (size_t i = 0; i < finding->contributor_count; i++) {
            json_open_object(out, NULL);
            json_put_text(out, "name", finding->contributors[i].name);
            json_put_number(out, unit_name(finding->contributor_unit),
                            round_to_microseconds(finding->contributors[i].amount));
            json_close_object(out);
        }
        json_close_array(out);
    }
    put_lines(out, "measured", &finding->measured);
    put_lines(out, "inferred", &finding->inferred);
    put_lines(out, "try", &finding->advice);
    json_open_array(out, "symptoms");
    for (size_t i = all->count; i < all->total; i++) {
        if (all->items[i].cause == finding->id) {
            put_finding(all, &all->items[i], out);
        }
    }
    json_close_array(out);
    json_close_object(out);
}

static void put_summary(const struct analysis *analysis, struct buffer *out)
{
    const struct pause_summary pauses = analysis_pauses(analysis);
    json_open_object(out, "pauses");
    json_put_number(out, "count", pauses.count);
    json_put_number(out, "total", pauses.total);
    json_put_number(out, "max", pauses.max);
    if (analysis->pauses.sums.count > 0) {
        json_put_number(out, "in_sums", analysis->pauses.sums.count);
        json_put_number(out, "max_at_least", pauses.max_at_least);
    }
    json_put_number(out, "p50", pauses.p50);
    json_put_number(out, "p99", pauses.p99);
    json_put_number(out, "share", pauses.share);
    json_close_object(out);
    json_open_object(out, "summary");
    for (size_t i = 0; report_measure_at(i) != NULL; i++) {
        put_measure(out, report_measure_at(i),
                    analysis_read(analysis, report_measure_at(i)->track));
    }
    json_close_object(out);
}

static void put_allocators(const struct allocators *allocators, struct buffer *out)
{
    json_open_array(out, "allocators");
    for (size_t i = 0; i < allocators->threads.count && i < LISTED_ALLOCATORS; i++) {
        const struct contributor *thread = &allocators->threads.items[i];
        json_open_object(out, NULL);
        json_put_text(out, "name", thread->name);
        json_put_number(out, "bytes", thread->amount);
        json_put_number(out, "bytes_per_second", round(thread->amount / allocators->seconds));
        json_close_object(out);
    }
    json_close_array(out);
}

static void put_startup(const struct startup *startup, struct buffer *out)
{
    json_open_object(out, "startup");
    json_put_number(out, "duration", startup->totals.uptime);
    json_put_number(out, "classes", startup->totals.classes);
    for (size_t i = 0; i < STARTUP_PARTS; i++) {
        json_put_number(out, startup_part(startup, i).key, startup_part(startup, i).seconds);
    }
    json_close_object(out);
}

static void put_sizing(const struct run *run, struct buffer *out)
{
    const struct sizing sizing = sizing_of(run->judged);
    json_open_object(out, "sizing");
    json_put_number(out, "live_set", round(sizing.live_set));
    json_put_number(out, "outside_heap", round(sizing.outside_heap));
    json_put_number(out, "heap_max", sizing.heap_max);
    json_put_number(out, "memory_limit", sizing.memory_limit);
    if (!isnan(run->analysis->gauges[GAUGE_MEMORY_LIMIT].last +
               run->analysis->gauges[GAUGE_HEAP_MAX].last)) {
        json_put_bool(out, "fits_now", !sizing.cannot_fit);
    }
    json_put_text(out, "holds_for", isnan(sizing.heap_max) ? NULL : run_sizing_reach(run).text);
    json_close_object(out);
}

void report_put_caveats(const struct caveats *caveats, struct buffer *out)
{
    json_open_array(out, "caveats");
    for (size_t i = 0; i < caveats->count; i++) {
        json_put_text(out, NULL, caveats->items[i]);
    }
    json_close_array(out);
}

void report_put_members(const struct run *run, struct buffer *out)
{
    const struct analysis *analysis = run->analysis;
    put_target(run, out);
    if (analysis->exited) {
        put_ending(analysis, out);
    }
    json_open_array(out, "findings");
    for (size_t i = 0; i < run->findings.count; i++) {
        put_finding(&run->findings, &run->findings.items[i], out);
    }
    json_close_array(out);
    struct caveats caveats = run->unseen;
    for (size_t i = 0; i < run->caveats.count; i++) {
        caveats_add(&caveats, "%s", run->caveats.items[i]);
    }
    report_put_caveats(&caveats, out);
    put_summary(analysis, out);
    put_sizing(run, out);
    if (analysis->holders->row_count > 0) {
        jsonl_put_table(out, analysis->holders);
    }
    put_events(out, "longest_waits", &analysis->longest_waits, -INFINITY);
    if (analysis->allocators.seconds > 0) {
        put_allocators(&analysis->allocators, out);
    }
    if (analysis->startup.watched) {
        put_startup(&analysis->startup, out);
    }
}

void report_write_json(const struct run *run, struct buffer *out)
{
    json_open_object(out, NULL);
    report_put_members(run, out);
    json_close_object(out);
    buffer_add_byte(out, '\n');
}
