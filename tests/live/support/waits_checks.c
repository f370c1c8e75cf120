#include "live/support/waits_checks.h"

#include <signal.h>

#define WITNESS_LOG " -Xlog:gc,gc+phases,gc+marking%s:stdout:uptimenanos "
#define GENTLE_PRESSURE "-Xms96m -Xmx96m Pressure 600 12 4 1500"
/* Events this close to the start or the end of the watch may fall on either side of it. */
#define MARGIN 0.05
#define CLOSE 0.0003

enum { MOST_EVENTS = 20000, ENOUGH_PAUSES = 24 };

struct observation {
    struct event *events;
    size_t event_count;
    double from;
    double to;
    struct frame *last;
    struct witnessed *lines;
    size_t line_count;
    char *log;
};

bool source_is(const struct frame *frame, const char *source, const char *state)
{
    const char *actual = cell_text(frame, "sources", source, "state");
    return actual != NULL && strcmp(actual, state) == 0;
}

bool witness_read_line(char *text, struct witnessed *line)
{
    char *rest = NULL;
    line->end = strtod(text + 1, &rest) / 1e9;
    char *last = strrchr(text, ' ');
    if (text[0] != '[' || strncmp(rest, "ns] ", 4) != 0 || !text_ends_with(last, "ms")) {
        return false;
    }
    rest += 4;
    line->duration = strtod(last, NULL) / 1e3;
    line->id = NAN;
    if (text_starts_with(rest, "GC(")) {
        line->id = strtod(rest + 3, &rest);
        rest += strlen(") ");
        rest += rest[1] == ':' ? strlen("Y: ") : 0;
    }
    text_copy(line->text, sizeof line->text, rest);
    return true;
}

static void read_witness(struct observation *seen)
{
    seen->lines = memory_alloc(MOST_EVENTS, sizeof *seen->lines);
    char *copy = textf("%s", seen->log);
    for (char *text; (text = strsep(&copy, "\n")) != NULL && seen->line_count < MOST_EVENTS;) {
        seen->line_count +=
            text[0] != '\0' && witness_read_line(text, &seen->lines[seen->line_count]);
    }
}

static size_t keep_events(struct observation *seen, const struct frame *frame)
{
    size_t pauses = 0;
    for (size_t i = 0; i < frame->event_count; i++) {
        require(seen->event_count < MOST_EVENTS);
        seen->events[seen->event_count++] = frame->events[i];
        pauses += frame->events[i].kind == EVENT_PAUSE && frame->events[i].start > seen->from;
    }
    return pauses;
}

/* The JVM is stopped at the end, so that heaptop catches up with the very log that is compared. */
static struct observation observe(const struct jvm_setup *setup, const char *arguments,
                                  uint32_t requests, const char *source)
{
    struct child *jvm = jvm_start_setup(setup, arguments);
    struct sampler *sampler = watch(jvm->pid, requests);
    struct observation seen = {.events = memory_alloc(MOST_EVENTS, sizeof(struct event)),
                               .last = frame_new()};
    const struct frame *frame = NULL;
    watch_until(sampler, frame, (keep_events(&seen, frame), source_is(frame, source, "ok")));
    /* A frame's uptime is from before its sources were opened. */
    frame = watch_next(sampler);
    keep_events(&seen, frame);
    seen.from = frame->uptime + MARGIN;
    size_t pauses = 0;
    watch_until(sampler, frame,
                (pauses += keep_events(&seen, frame)) >= ENOUGH_PAUSES &&
                    frame->uptime > seen.from + 1.5);
    seen.to = frame->uptime - MARGIN;
    kill(jvm->pid, SIGSTOP);
    size_t frames = 0;
    watch_until(sampler, frame, (keep_events(&seen, frame), ++frames >= 6));
    frame_copy(seen.last, frame);
    seen.log = child_output(jvm);
    kill(jvm->pid, SIGCONT);
    watch_end(sampler);
    child_stop(jvm);
    read_witness(&seen);
    return seen;
}

static void forget(struct observation *seen)
{
    free(seen->events);
    free(seen->lines);
    frame_free(seen->last);
}

static bool is_watched(const struct observation *seen, const struct witnessed *line)
{
    return line->end - line->duration > seen->from && line->end < seen->to;
}

static bool names_match(const struct witnessed *line, const struct event *event)
{
    const char *rest = text_after(line->text, event->kind == EVENT_PAUSE ? "Pause " : "");
    rest = rest != NULL ? text_after(rest, event->name) : NULL;
    return rest != NULL && rest[0] == ' ' && strchr("(0123456789", rest[1]) != NULL;
}

/* The event that ends nearest to the line, if one overlaps it. */
static const struct event *find_event(const struct observation *seen, const struct witnessed *line,
                                      enum event_kind kind)
{
    const struct event *best = NULL;
    for (size_t i = 0; i < seen->event_count; i++) {
        const struct event *event = &seen->events[i];
        const double slack = names_match(line, event) ? 0.01 : 0.002;
        const bool overlaps = event->start < line->end + slack &&
                              event_end(event) > line->end - line->duration - slack;
        if (event->kind == kind && overlaps && isnan(event->span) &&
            (kind == EVENT_PAUSE || names_match(line, event)) &&
            (best == NULL ||
             fabs(event_end(event) - line->end) < fabs(event_end(best) - line->end))) {
            best = event;
        }
    }
    return best;
}

static bool is_well_inside(const struct observation *seen, const struct event *event)
{
    return event->start > seen->from + 0.002 && event_end(event) < seen->to - 0.002;
}

static size_t count_events(const struct observation *seen, enum event_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < seen->event_count; i++) {
        count += seen->events[i].kind == kind && is_well_inside(seen, &seen->events[i]);
    }
    return count;
}

struct agreement {
    size_t lines;
    size_t found;
    size_t close; /* within 0.3 ms */
    size_t same;  /* to the microsecond that the log rounds to */
    size_t named;
    size_t numbered;
    size_t misnumbered;
    size_t unknown;     /* of no class, and so neither named nor misnamed */
    double logged_time; /* of those that are close */
    double given_time;
};

static struct agreement compare(const struct observation *seen, const char *prefix,
                                enum event_kind kind)
{
    struct agreement agreement = {0};
    for (size_t i = 0; i < seen->line_count; i++) {
        const struct witnessed *line = &seen->lines[i];
        if (!is_watched(seen, line) || !text_starts_with(line->text, prefix)) {
            continue;
        }
        const struct event *event = find_event(seen, line, kind);
        agreement.lines++;
        if (event != NULL) {
            agreement.found++;
            const double apart = fabs(event->duration - line->duration);
            const bool close = apart <= CLOSE;
            agreement.close += close;
            agreement.same += apart < 1.5e-6;
            agreement.logged_time += close ? line->duration : 0;
            agreement.given_time += close ? event->duration : 0;
            agreement.unknown += event->type.phase == PHASE_UNKNOWN;
            agreement.named += names_match(line, event) && event->type.phase != PHASE_UNKNOWN;
            agreement.numbered += event->cycle == line->id;
            agreement.misnumbered += !isnan(event->cycle) && event->cycle != line->id;
        }
    }
    print_message("%-22s %3zu lines: %3zu found, %3zu within 0.3 ms, %3zu named, %3zu numbered, "
                  "%zu misnumbered, %zu unknown; %.3f ms for %.3f ms\n",
                  prefix, agreement.lines, agreement.found, agreement.close, agreement.named,
                  agreement.numbered, agreement.misnumbered, agreement.unknown,
                  agreement.given_time * 1e3, agreement.logged_time * 1e3);
    return agreement;
}

static void assert_mostly_exact(struct agreement agreement)
{
    require(agreement.lines > 0);
    require(100 * agreement.found >= 95 * agreement.lines);
    /* The JVM may lose the CPU between its timer for the log and the one that heaptop reads. */
    require(10 * agreement.close >= 9 * agreement.found);
    assert_int_equal(agreement.named + agreement.unknown, agreement.found);
    require(2 * agreement.named >= agreement.found);
    require(20 * agreement.misnumbered <= agreement.lines);
}

/* By how much its event is longer than the line, where the two are not close; else 0. */
static double stray_of(const struct observation *seen, const struct witnessed *line)
{
    const struct event *event = find_event(seen, line, EVENT_PAUSE);
    if (event == NULL || fabs(event->duration - line->duration) <= CLOSE) {
        return 0;
    }
    print_message("at %.3f s the log has %.3f ms, and heaptop %.3f ms\n", line->end,
                  line->duration * 1e3, event->duration * 1e3);
    return event->duration - line->duration;
}

static void print_pauses(const struct observation *seen)
{
    for (size_t i = 0; i < seen->event_count; i++) {
        const struct event *event = &seen->events[i];
        if (event->kind == EVENT_PAUSE || event->kind == EVENT_PAUSE_SUM ||
            event->kind == EVENT_GAP) {
            print_message("heaptop: %s %s until %.6f, %.6f s, count %.0f\n",
                          event_kind_name(event->kind), event->name, event_end(event),
                          event->duration, event->count);
        }
    }
    for (size_t i = 0; i < seen->line_count; i++) {
        if (text_starts_with(seen->lines[i].text, "Pause ")) {
            print_message("log: until %.6f, %s\n", seen->lines[i].end, seen->lines[i].text);
        }
    }
}

static void assert_pause_totals(const struct observation *seen)
{
    double count = 0;
    double time = 0;
    double strays = 0;
    for (size_t i = 0; i < seen->line_count; i++) {
        if (text_starts_with(seen->lines[i].text, "Pause ")) {
            const double stray = stray_of(seen, &seen->lines[i]);
            count++;
            strays += stray != 0;
            time += seen->lines[i].duration + stray;
        }
    }
    /* G1 starts its workers in its first pause, between the log's timer and the others. */
    require(10 * (strays - 1) <= count);
    print_message("%.0f pauses, %.6f s; heaptop: %.0f, %.6f s, %s\n", count, time,
                  frame_number(seen->last, "gc.pause.count"),
                  frame_number(seen->last, "gc.pause.time"),
                  quality_name(metric_quality(seen->last, "gc.pause.count")));
    if (fabs(frame_number(seen->last, "gc.pause.count") - count) > 1) {
        print_pauses(seen);
    }
    /* The JVM may have been stopped in the middle of one. */
    if (metric_quality(seen->last, "gc.pause.count") == QUALITY_EXACT) {
        assert_near(frame_number(seen->last, "gc.pause.count"), count, 1);
    } else {
        require(frame_number(seen->last, "gc.pause.count") >= 0.9 * count);
    }
    /* Pauses from before the watch are known only by timers that are further from the log's. */
    if (frame_number(seen->last, "gc.pause.count") == count) {
        assert_near(frame_number(seen->last, "gc.pause.time"), time,
                    fmax(0.05 * time, 1e-4 * count));
    }
}

void check_passive_timeline(void **state)
{
    const struct jvm_setup *setup = *state;
    const bool is_shenandoah = strcmp(setup->collector, "Shenandoah") == 0;
    struct observation seen =
        observe(setup, textf(WITNESS_LOG GENTLE_PRESSURE, ""), REQUEST_READ_MEMORY, "rings");
    require(!source_is(seen.last, "gclog", "ok"));
    const struct agreement pauses = compare(&seen, "Pause ", EVENT_PAUSE);
    assert_pause_totals(&seen);
    assert_mostly_exact(pauses);
    assert_near(pauses.given_time, pauses.logged_time,
                fmax(0.01 * pauses.logged_time, 1e-5 * (double)pauses.found));
    if (strcmp(setup->collector, "ZGC") == 0) {
        assert_int_equal(pauses.same, pauses.lines);
    }
    require(count_events(&seen, EVENT_PAUSE) <= pauses.lines + 1);
    if (is_shenandoah) {
        assert_mostly_exact(compare(&seen, "Concurrent marking", EVENT_PHASE));
        assert_mostly_exact(compare(&seen, "Concurrent evacuation", EVENT_PHASE));
        assert_int_equal(metric_quality(seen.last, "gc.pause.time"), QUALITY_EXACT);
    }
    if (is_shenandoah || strcmp(setup->collector, "ZGC") == 0) {
        require(count_events(&seen, EVENT_CYCLE) > 0);
    }
    forget(&seen);
}

double witness_paced_time(const char *log, const char *thread)
{
    double sum = 0;
    char *copy = textf("%s", log);
    for (const char *line; (line = strsep(&copy, "\n")) != NULL;) {
        if (text_ends_with(line, textf("%%): %s", thread))) {
            sum += strtod(strrchr(line, ']') + 1, NULL) / 1e3;
        }
    }
    return sum;
}

/* Two lines may be all but equal, so each takes the nearest event that no other has taken. */
static bool take_copy(const struct observation *seen, const struct witnessed *line, bool *taken)
{
    size_t best = seen->event_count;
    double least = 0.002;
    for (size_t i = 0; i < seen->event_count; i++) {
        const struct event *event = &seen->events[i];
        const double apart = fabs(event_end(event) - line->end);
        if (!taken[i] && event->exact && event->cycle == line->id && names_match(line, event) &&
            fabs(event->duration - line->duration) < 5e-7 && apart < least) {
            least = apart;
            best = i;
        }
    }
    taken[best] = true;
    return best < seen->event_count;
}

/* The log takes over from the rings only between pauses that are well apart. */
static double log_takes_over(const struct observation *seen)
{
    double last_end = 0;
    for (const struct witnessed *line = seen->lines; line < seen->lines + seen->line_count;
         line++) {
        const double start = line->end - line->duration;
        if (text_starts_with(line->text, "Pause ")) {
            if (start > seen->from && start - last_end > 0.025) {
                return fmax(seen->from, start - 0.005);
            }
            last_end = line->end;
        }
    }
    return seen->from;
}

static void assert_each_line_once(const struct observation *seen)
{
    bool taken[MOST_EVENTS + 1] = {0};
    size_t pauses = 0;
    size_t phases = 0;
    for (size_t i = 0; i < seen->line_count; i++) {
        const struct witnessed *line = &seen->lines[i];
        const bool is_pause = text_starts_with(line->text, "Pause ");
        const bool is_phase = text_starts_with(line->text, "Concurrent ") ||
                              text_starts_with(line->text, "Coalescing ");
        if (is_watched(seen, line) && (is_pause || is_phase)) {
            pauses += is_pause;
            phases += is_phase;
            if (!take_copy(seen, line, taken)) {
                print_pauses(seen);
                fail_with("no event for GC(%.0f) %s at %.6f", line->id, line->text, line->end);
            }
        }
    }
    print_message("%zu pauses and %zu phases\n", pauses, phases);
    require(pauses > 0);
    for (size_t i = 0; i < seen->event_count; i++) {
        const struct event *event = &seen->events[i];
        if ((event->kind == EVENT_PAUSE || event->kind == EVENT_PHASE) && !taken[i] &&
            is_well_inside(seen, event)) {
            fail_with("no line for the %s %s at %.6f, %.6f s long",
                      event->exact ? "exact" : "polled", event->name, event->start,
                      event->duration);
        }
    }
}

static void assert_stalls(const struct observation *seen)
{
    double logged = 0;
    double given = 0;
    for (size_t i = 0; i < seen->line_count; i++) {
        const struct witnessed *line = &seen->lines[i];
        const bool counts = text_starts_with(line->text, "Allocation Stall (alloc-fast)");
        logged += counts && line->end > seen->from ? line->duration : 0;
    }
    for (size_t i = 0; i < seen->event_count; i++) {
        const struct event *event = &seen->events[i];
        const bool counts = strcmp(event->name, "Allocation Stall") == 0 &&
                            strcmp(event->thread, "alloc-fast") == 0;
        given += counts && event_end(event) > seen->from ? event->duration : 0;
    }
    print_message("stalls: %.6f s logged, %.6f s given\n", logged, given);
    require(logged > 0);
    assert_near(given, logged, 0.02 * logged);
    require(cell_number(seen->last, "threads", "alloc-fast", "stall_time") >= given - 1e-5);
}

/* The total also holds what has accrued since the last report, and lacks what was reported, and so
 * reset, before heaptop came. */
static void assert_pacing(const struct observation *seen)
{
    const double logged = witness_paced_time(seen->log, "alloc-fast");
    const double given = cell_number(seen->last, "threads", "alloc-fast", "paced_time");
    double reported_at = 0;
    double unseen = 0;
    for (const char *at = seen->log; (at = strstr(at + 1, "%): <total>")) != NULL;) {
        const char *line = memrchr(seen->log, '\n', (size_t)(at - seen->log));
        reported_at = strtod(line + 2, NULL) / 1e9;
        if (reported_at < seen->from) {
            unseen =
                witness_paced_time(textf("%.*s", (int)(at - seen->log), seen->log), "alloc-fast");
        }
    }
    double since = 0;
    for (size_t i = 0; i < seen->event_count; i++) {
        const struct event *event = &seen->events[i];
        const bool counts = event->kind == EVENT_PACING && strcmp(event->thread, "alloc-fast") == 0;
        since += counts && event_end(event) > reported_at ? event->duration : 0;
    }
    print_message("pacing: %.3f s logged, %.3f s of it early; %.3f s given, %.3f s of it late\n",
                  logged, unseen, given, since);
    require(logged > unseen);
    require(given >= 0.98 * (logged - unseen));
    require(given <= 1.02 * logged + since);
}

void check_attached_timeline(void **state)
{
    const struct jvm_setup *setup = *state;
    const bool paces = strcmp(setup->collector, "Shenandoah") == 0;
    const bool stalls = strcmp(setup->collector, "ZGC") == 0;
    const char *arguments =
        textf(WITNESS_LOG "%s", paces ? ",gc+stats" : "",
              paces || stalls ? HEAVY_PRESSURE : "-Xms96m -Xmx96m Pressure 600 40 2");
    struct observation seen =
        observe(setup, arguments, REQUEST_READ_MEMORY | REQUEST_ATTACH, "attach");
    struct observation logged = seen;
    logged.from = log_takes_over(&seen);
    assert_each_line_once(&logged);
    assert_pause_totals(&seen);
    if (paces) {
        assert_pacing(&seen);
    }
    if (stalls) {
        assert_stalls(&seen);
    }
    forget(&seen);
}
