#include "report/report.h"

#include "base/memory.h"
#include "report/evidence.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

enum { SHOWN_ALLOCATORS = 5, SHOWN_WAITS = 5 };

static const struct measure measures[] = {
    {"stopped", "time stopped, for GC or not", TRACK_STOPPED, UNIT_RATIO},
    {"paused", "time in GC pauses", TRACK_PAUSED, UNIT_RATIO},
    {"paced", "pacing, over all threads", TRACK_PACED, UNIT_RATIO},
    {"stalled", "stalls, over all threads", TRACK_STALLED, UNIT_RATIO},
    {"throttled", "CPU throttling", TRACK_THROTTLED, UNIT_RATIO},
    {"alloc_rate", "allocation", TRACK_ALLOCATED, UNIT_BYTES_PER_SECOND},
    {"cpu", "CPU (100% is one core)", TRACK_CPU, UNIT_RATIO},
    {"gc_cpu", "CPU of GC threads", TRACK_GC_CPU, UNIT_RATIO},
    {"heap_peak", "heap used, at most", TRACK_HEAP_USED, UNIT_BYTES},
    {"rss_peak", "RSS, at most", TRACK_RSS, UNIT_BYTES},
};

const struct measure *report_measure_at(size_t index)
{
    return index < COUNT_OF(measures) ? &measures[index] : NULL;
}

double report_last_minute_start(const struct analysis *analysis)
{
    return fmax(analysis->start, analysis->end - LAST_MINUTE);
}

double report_last_minute(const struct analysis *analysis, const struct measure *measure)
{
    return analysis->frames > 0 && analysis_knows(analysis, measure->track)
               ? time_slices_read_between(analysis->last_minutes, measure->track,
                                          report_last_minute_start(analysis), INFINITY)
               : (double)NAN;
}

static void put_target(const struct run *run, const struct page *page)
{
    const struct analysis *analysis = run->analysis;
    const char *name = analysis_identity(analysis, IDENTITY_NAME);
    if (run->name[0] != '\0' && name[0] != '\0') {
        page_field(page, "Process", "%s (pid %d)", name, analysis->pid);
    }
    page_field(page, "JVM", "%s", run_platform(run).text);
    page_field(page, "Options", "%s", analysis_identity(run->judged, IDENTITY_ARGUMENTS));
    if (analysis->frames == 0 || analysis->is_timeless) {
        return;
    }
    const double start = analysis_span_start(analysis);
    const struct phrase date = analysis_date(run->analysis, start);
    page_field(page, "Span", "%s%s%s, %s %.1fs to %.1fs",
               unit_format(analysis->end - start, UNIT_SECONDS).text,
               date.text[0] != '\0' ? " from " : "", date.text,
               analysis->has_uptime ? "uptime" : "at", start, analysis->end);
    if (run->lives.count > 0) {
        page_field(page, "Restarts", "%zu, the last at %s", run->lives.count - 1,
                   run_moment(run, analysis->born_at).text);
        page_field(page, "",
                   "Each life of the JVM is judged by itself. The worst is from %s to %s.",
                   analysis_clock(analysis, run->judged->start, 1).text,
                   analysis_clock(analysis, run->judged->end, 1).text);
    }
    if (!analysis->looks_back && analysis->earliest < analysis->start - 1) {
        page_field(page, "", "and the pauses that the JVM remembered, back to %s",
                   run_moment(run, analysis->earliest).text);
    }
}

static void put_charts(const struct run *run, const struct time_slices *over_time, double from,
                       const struct page *page)
{
    const struct analysis *analysis = run->analysis;
    struct page_chart charts[] = {
        {"Heap", UNIT_BYTES, .ceiling = analysis->gauges[GAUGE_HEAP_MAX].last,
         .lines = {{"used", .track = TRACK_HEAP_USED}, {"after GC", .track = TRACK_LIVE}}},
        {"Longest GC pause", UNIT_SECONDS, .bars = true,
         .lines = {{"", .track = TRACK_LONGEST_PAUSE}}},
        {"Time lost", UNIT_RATIO,
         .lines = {{"pauses", .track = TRACK_PAUSED},
                   {"pacing", .track = TRACK_PACED},
                   {"stalls", .track = TRACK_STALLED},
                   {"throttling", .track = TRACK_THROTTLED}}},
        {"Allocation", UNIT_BYTES_PER_SECOND, .lines = {{"", .track = TRACK_ALLOCATED}}},
        {"CPU", UNIT_RATIO,
         .lines = {{"process", .track = TRACK_CPU}, {"GC threads", .track = TRACK_GC_CPU}}},
        {"Resident memory", UNIT_BYTES, .ceiling = analysis->gauges[GAUGE_MEMORY_LIMIT].last,
         .lines = {{"RSS", .track = TRACK_RSS}, {"outside the heap", .track = TRACK_NATIVE}}},
    };
    for (struct page_chart *chart = charts; chart < charts + COUNT_OF(charts); chart++) {
        chart->run = run;
        chart->from = from;
        chart->to = analysis->end;
        for (size_t i = 0; i < CHART_MAX_LINES && chart->lines[i].label != NULL; i++) {
            struct chart_line line = chart->lines[i];
            line.over_time = over_time;
            if (analysis_knows(analysis, line.track)) {
                chart->lines[chart->line_count++] = line;
            }
        }
    }
    if (page->ops->charts != NULL && analysis->frames > 0) {
        page->ops->charts(page->out, charts, COUNT_OF(charts));
    }
}

static void put_events(const struct run *run, const char *heading, const struct event *events,
                       size_t count, const struct page *page)
{
    struct page_table table = {.layout = "lrrll"};
    page_table_add_all(&table, (const char *[]){"When", "Length", "To stop", "Kind", "What", NULL});
    for (const struct event *event = events; event < events + count; event++) {
        char what[sizeof *event];
        const char *more = event->thread[0] != '\0'     ? event->thread
                           : event->kind == EVENT_ALERT ? event->detail
                                                        : event->cause;
        snprintf(what, sizeof what, "%s%s%s%s%s", event->name, more[0] != '\0' ? ": " : "", more,
                 event->stack != NO_STACK ? " at " : "", stack_site(event->stack));
        page_table_add(&table, run_moment(run, event->start).text);
        const double times[] = {event->duration, event->to_safepoint};
        for (size_t i = 0; i < COUNT_OF(times); i++) {
            page_table_add(&table, isnan(times[i]) ? "" : unit_format(times[i], UNIT_SECONDS).text);
        }
        page_table_add_all(&table, (const char *[]){event_kind_name(event->kind), what, NULL});
    }
    page_put_table(page, heading, &table);
}

static void put_level(const struct page *page, const char *label, const char *what,
                      const struct followed *gauge, const struct followed *most)
{
    const double limit = most->last;
    const double level = gauge->last;
    if (!isnan(level) && limit > 0) {
        page_field(page, label, "%s%s %s, %s of the limit of %s%s", analysis_hedge(gauge),
                   unit_format(level, UNIT_BYTES).text, what,
                   unit_format(level / limit, UNIT_RATIO).text, analysis_hedge(most),
                   unit_format(limit, UNIT_BYTES).text);
    } else if (!isnan(level)) {
        page_field(page, label, "%s%s %s", analysis_hedge(gauge),
                   unit_format(level, UNIT_BYTES).text, what);
    }
}

static void put_levels(const struct analysis *analysis, const struct page *page)
{
    const struct followed *gauges = analysis->gauges;
    put_level(page, "Heap", "after the last collection", &gauges[GAUGE_HEAP_LIVE],
              &gauges[GAUGE_HEAP_MAX]);
    put_level(page, "RSS", "when last seen", &gauges[GAUGE_RSS], &gauges[GAUGE_MEMORY_LIMIT]);
}

static void put_last_minute(const struct run *run, const struct page *page)
{
    const struct analysis *analysis = run->analysis;
    const struct event *exit = &analysis->exit;
    const double from = report_last_minute_start(analysis);
    page->ops->heading(page->out, "The last minute");
    page_field(page, "Ended", "%s: %s%s%s", run_moment(run, exit->start).text,
               exit->cause[0] != '\0' ? exit->cause : "exit status unknown",
               exit->detail[0] != '\0' ? "; " : "", exit->detail);
    put_levels(analysis, page);
    for (size_t i = 0, shown = 0; i < COUNT_OF(measures); i++) {
        const double value = report_last_minute(analysis, &measures[i]);
        if (value > 0) {
            page_field(page, shown++ == 0 ? "Before it" : "", "%s: %s", measures[i].label,
                       unit_format(value, measures[i].unit).text);
        }
    }
    const struct kept_events *latest = &analysis->latest_events;
    size_t first = 0;
    while (first < latest->count && latest->items[first].start < analysis->end - LAST_MINUTE) {
        first++;
    }
    put_events(run, NULL, latest->items + first, latest->count - first, page);
    if (from > analysis->start) {
        put_charts(run, analysis->last_minutes, from, page);
    }
}

static void put_lines(const struct page *page, const char *label, const struct finding_lines *lines)
{
    for (size_t i = 0; i < lines->count; i++) {
        page->ops->field(page->out, i == 0 ? label : "", lines->items[i]);
    }
}

static void put_contributors(const struct finding *finding, const struct page *page)
{
    struct buffer list = {0};
    for (size_t i = 0; i < finding->contributor_count; i++) {
        buffer_printf(&list, "%s%s %s", i > 0 ? ", " : "", finding->contributors[i].name,
                      unit_format(finding->contributors[i].amount, finding->contributor_unit).text);
    }
    if (finding->contributor_count > 0) {
        char label[32];
        text_copy(label, sizeof label, finding->contributor_sort);
        label[0] = (char)toupper((unsigned char)label[0]);
        page->ops->field(page->out, label, buffer_text(&list));
    }
    buffer_free(&list);
}

static void put_finding(const struct run *run, size_t index, const struct page *page)
{
    const struct finding *finding = &run->findings.items[index];
    page->ops->open_finding(page->out, index + 1, finding);
    page_field(page, "Culprit", "%s", finding->culprit);
    if (!(finding->to - finding->from >= 1)) {
        page_field(page, "When", "%s", run_moment(run, finding->at).text);
    } else if (finding->at == finding->to) {
        page_field(page, "When", "%s to %s", analysis_clock(run->analysis, finding->from, 1).text,
                   run_moment(run, finding->to).text);
    } else {
        page_field(page, "When", "%s to %s, worst at %s",
                   analysis_clock(run->analysis, finding->from, 1).text,
                   analysis_clock(run->analysis, finding->to, 1).text,
                   run_moment(run, finding->at).text);
    }
    if (!finding->cost_inferred) {
        page_field(page, "Cost", "%s of the time", unit_format(finding->cost, UNIT_RATIO).text);
    }
    put_contributors(finding, page);
    put_lines(page, "Measured", &finding->measured);
    put_lines(page, "Inferred", &finding->inferred);
    put_lines(page, "Try", &finding->advice);
    const struct findings *all = &run->findings;
    for (size_t i = all->count, shown = 0; i < all->total; i++) {
        if (all->items[i].cause == finding->id) {
            page_field(page, shown++ == 0 ? "It causes" : "", "%s: %s", all->items[i].id,
                       all->items[i].title);
        }
    }
    evidence_put_stack(page, finding->stack);
    page->ops->close_finding(page->out);
}

static void put_findings(const struct run *run, const struct page *page)
{
    const struct findings *findings = &run->findings;
    page->ops->heading(page->out, "Findings");
    size_t warnings = 0;
    size_t critical = 0;
    for (size_t i = 0; i < findings->count; i++) {
        warnings += findings->items[i].severity != FINDING_NOTE;
        critical += findings->items[i].severity == FINDING_CRITICAL;
    }
    char of_which[48];
    snprintf(of_which, sizeof of_which, " (%zu critical)", critical);
    const size_t notes = findings->count - warnings;
    if (findings->count == 0) {
        page_say(page, "None in this data.");
    } else {
        page_say(page, "%zu warning%s%s and %zu note%s, the costliest first.", warnings,
                 warnings == 1 ? "" : "s", critical > 0 ? of_which : "", notes,
                 notes == 1 ? "" : "s");
    }
    for (size_t i = 0; i < findings->count; i++) {
        put_finding(run, i, page);
    }
}

static void put_summary(const struct run *run, const struct page *page)
{
    const struct analysis *analysis = run->analysis;
    const struct pause_summary pauses = analysis_pauses(analysis);
    const struct followed *gauges = analysis->gauges;
    page->ops->heading(page->out, "Summary");
    if (analysis->pauses.sums.count > 0) {
        page_field(page, "Pauses", "%s, for %s in all; longest %s%s",
                   unit_format(pauses.count, UNIT_COUNT).text,
                   unit_format(pauses.total, UNIT_SECONDS).text,
                   isnan(pauses.max) ? "at least " : "",
                   unit_format(pauses.max_at_least, UNIT_SECONDS).text);
    } else if (pauses.count > 0) {
        page_field(page, "Pauses", "%s, for %s in all; median %s, p99 %s, longest %s",
                   unit_format(pauses.count, UNIT_COUNT).text,
                   unit_format(pauses.total, UNIT_SECONDS).text,
                   unit_format(pauses.p50, UNIT_SECONDS).text,
                   unit_format(pauses.p99, UNIT_SECONDS).text,
                   unit_format(pauses.max, UNIT_SECONDS).text);
    } else {
        page_field(page, "Pauses", "%s", pauses.count == 0 ? "none" : "unknown");
    }
    if (gauges[GAUGE_PAUSE_COUNT].last > fmax(pauses.count, 0)) {
        page_field(page, "", "since the JVM started: %s%s, for %s%s",
                   analysis_hedge(&gauges[GAUGE_PAUSE_COUNT]),
                   unit_format(gauges[GAUGE_PAUSE_COUNT].last, UNIT_COUNT).text,
                   analysis_hedge(&gauges[GAUGE_PAUSE_TIME]),
                   unit_format(gauges[GAUGE_PAUSE_TIME].last, UNIT_SECONDS).text);
    }
    if (gauges[GAUGE_FULL_COUNT].last > analysis->waits[WAIT_FULL_GC].count) {
        page_field(page, "", "full collections since it started: %s%s",
                   analysis_hedge(&gauges[GAUGE_FULL_COUNT]),
                   unit_format(gauges[GAUGE_FULL_COUNT].last, UNIT_COUNT).text);
    }
    put_levels(analysis, page);
    for (size_t i = 0, shown = 0; i < COUNT_OF(measures); i++) {
        const double value = analysis_read(analysis, measures[i].track);
        if (!isnan(value)) {
            const bool is_rough = measures[i].track == TRACK_ALLOCATED &&
                                  gauges[GAUGE_ALLOCATED].quality != QUALITY_EXACT;
            page_field(page, shown++ == 0 ? "Overall" : "", "%s: %s%s", measures[i].label,
                       is_rough ? "about " : "", unit_format(value, measures[i].unit).text);
        }
    }
    put_charts(run, &analysis->over_time, analysis_span_start(analysis), page);
}

static void put_allocators(const struct allocators *allocators, const struct page *page)
{
    const struct top_contributors *threads = &allocators->threads;
    struct page_table table = {.layout = "rrl"};
    page_table_add_all(&table, (const char *[]){"Rate", "Share", "Thread", NULL});
    for (size_t i = 0; i < threads->count && i < SHOWN_ALLOCATORS; i++) {
        page_table_add_number(&table, threads->items[i].amount / allocators->seconds,
                              UNIT_BYTES_PER_SECOND);
        page_table_add_number(&table, threads->items[i].amount / threads->total, UNIT_RATIO);
        page_table_add(&table, threads->items[i].name);
    }
    page_put_table(page, "Top allocators", &table);
}

static void put_startup(const struct run *run, const struct page *page)
{
    const struct startup *startup = &run->analysis->startup;
    if (!startup->watched || findings_find(&run->findings, "slow-start") != NULL) {
        return;
    }
    struct page_table table = {.layout = "rl"};
    page_table_add_all(&table, (const char *[]){"Time", "Part", NULL});
    page_table_add_number(&table, startup->totals.uptime, UNIT_SECONDS);
    page_table_add(&table, "until classes stopped being loaded in numbers");
    for (size_t i = 0; i < STARTUP_PARTS; i++) {
        page_table_add_number(&table, startup_part(startup, i).seconds, UNIT_SECONDS);
        page_table_add(&table, startup_part(startup, i).label);
    }
    page_put_table(page, "Start-up", &table);
}

void report_write_page(const struct run *run, const struct page *page)
{
    const struct analysis *analysis = run->analysis;
    const struct kept_events *longest = &analysis->longest_waits;
    char title[sizeof(struct phrase) + 32];
    snprintf(title, sizeof title, "heaptop report: %s", run_label(run).text);
    page->ops->begin(page->out, title);
    for (size_t i = 0; i < run->unseen.count; i++) {
        page->ops->field(page->out, i == 0 ? "Not seen" : "", run->unseen.items[i]);
    }
    put_target(run, page);
    if (analysis_died(analysis)) {
        put_last_minute(run, page);
    }
    put_findings(run, page);
    page_put_caveats(page, &run->caveats);
    evidence_put_holders(page, analysis);
    if (!isnan(analysis->earliest)) {
        put_summary(run, page);
    }
    evidence_put_sizing(page, run);
    put_events(run, "Longest waits", longest->items,
               longest->count < SHOWN_WAITS ? longest->count : SHOWN_WAITS, page);
    put_allocators(&analysis->allocators, page);
    put_startup(run, page);
    page->ops->end(page->out);
}
