#include "live/support/count_checks.h"

#include "audit/support/rules.h"
#include "live/support/waits_checks.h"
#include "recording/frame_reader.h"
#include "unit/report/support/reports.h"
#include "unit/ui/support/panels.h"

#include <signal.h>

struct child *counted_jvm_start(const struct jvm_setup *setup, const char *flags, bool with_log,
                                const char *steps)
{
    static int started;
    const char *log = scratch_path(textf("counted-%d.log", started++));
    return jvm_start_setup(setup,
                           textf("%s %s %s -Xlog:gc,gc+phases:stdout:uptimenanos %s Steps %s",
                                 flags, jvm_early_workers(setup),
                                 text_equals(setup->collector, "ZGC")
                                     ? "-XX:+UnlockDiagnosticVMOptions -XX:-ZProactive"
                                     : "",
                                 with_log ? textf("'-Xlog:gc*:file=%s'", log) : "", steps));
}

void counted_jvm_resume(struct child *jvm, const char *reached)
{
    child_send(jvm, "\n");
    child_wait_for(jvm, reached);
}

struct pause_total counted_jvm_pauses(const struct child *jvm, double most)
{
    struct pause_total total = {0, 0};
    struct witnessed before = {.id = NAN};
    char *log = child_output(jvm);
    for (char *text; total.count < most && (text = strsep(&log, "\n")) != NULL;) {
        struct witnessed line;
        if (text[0] == '[' && witness_read_line(text, &line) &&
            text_starts_with(line.text, "Pause ")) {
            /* A young collection that fails becomes a full one, which is logged inside it. */
            const bool is_around = text_starts_with(line.text, "Pause Young") &&
                                   text_starts_with(before.text, "Pause Full") &&
                                   line.id + 1 == before.id;
            total.count += !is_around;
            total.time += line.duration - (is_around ? before.duration : 0);
            before = line;
        }
    }
    return total;
}

static size_t frames_in(const char *path)
{
    struct error err;
    struct recording *recording = recording_open(path, &err);
    if (recording == NULL) {
        return 0;
    }
    struct frame_reader *reader = frame_reader_new(recording);
    size_t count = 0;
    while (frame_reader_next(reader) != NULL) {
        count++;
    }
    frame_reader_free(reader);
    recording_close(recording);
    return count;
}

struct record_run record_run_start(const struct child *jvm, const char *options)
{
    static int started;
    const char *path = scratch_path(textf("counted-%d.heaptop", started++));
    struct child *child = child_start(
        textf("exec '%s' record %d %s -o '%s'", HEAPTOP_PROGRAM, jvm->pid, options, path));
    return (struct record_run){child, path, options};
}

void record_run_wait(const struct record_run *recorder)
{
    wait_until(frames_in(recorder->path) > 0);
}

void record_run_stop(const struct record_run *recorder)
{
    kill(recorder->child->pid, SIGINT);
    assert_int_equal(child_wait(recorder->child), 0);
}

static void add_events(struct recorded_pauses *seen, const struct frame *frame)
{
    for (const struct event *event = frame->events; event < frame->events + frame->event_count;
         event++) {
        seen->gaps += event->kind == EVENT_GAP;
        seen->sums += event->kind == EVENT_PAUSE_SUM;
        if (event_is_pause_time(event)) {
            seen->events.count += event->kind == EVENT_PAUSE_SUM ? event->count : 1;
            seen->events.time += event->duration;
        }
    }
}

struct recorded_pauses recorded_pauses(const struct record_run *recorder)
{
    struct error err;
    struct recording *recording = recording_open(recorder->path, &err);
    assert_ok(recording != NULL, &err);
    struct frame_reader *reader = frame_reader_new(recording);
    struct recorded_pauses seen = {0};
    for (const struct frame *frame; (frame = frame_reader_next(reader)) != NULL;) {
        add_events(&seen, frame);
        seen.metrics = (struct pause_total){frame_number(frame, "gc.pause.count"),
                                            frame_number(frame, "gc.pause.time")};
        const enum quality count = metric_quality(frame, "gc.pause.count");
        const enum quality time = metric_quality(frame, "gc.pause.time");
        seen.quality = count < time ? count : time;
    }
    frame_reader_free(reader);
    recording_close(recording);
    return seen;
}

double pauses_distance(struct pause_total shown, struct pause_total logged)
{
    return fabs(shown.time - logged.time) / fmax(0.01 * logged.time, 1e-5 * logged.count);
}

static void fail_to_agree(const char *where, struct pause_total shown, struct pause_total logged)
{
    fail_with("%s: %.0f pauses for %.6f s; the log has %.0f for %.6f s", where, shown.count,
              shown.time, logged.count, logged.time);
}

void assert_pauses_agree(const char *where, struct pause_total shown, struct pause_total logged)
{
    if (shown.count != logged.count || !(pauses_distance(shown, logged) <= 1)) {
        fail_to_agree(where, shown, logged);
    }
}

/* "count ~1,204" or "total 6.40 ms". */
static double figure_in(const char *panel, const char *label)
{
    char digits[32];
    size_t length = 0;
    const char *at = line_from(panel, label) + strlen(label);
    for (at += strspn(at, " ~"); *at != '\0' && strchr("0123456789.,", *at) && length < 31; at++) {
        digits[length] = *at;
        length += *at != ',';
    }
    digits[length] = '\0';
    const double scale = text_starts_with(at, " ms")   ? 1e-3
                         : text_starts_with(at, " us") ? 1e-6
                                                       : 1;
    return length > 0 ? strtod(digits, NULL) * scale : NAN;
}

static struct pause_total panel_pauses(const char *path)
{
    const char *view =
        scratch_text("pauses.yaml", "name: one\nrows:\n  - {type: pauses, window: 1h}\n");
    const char *panel =
        run_heaptop(textf("snapshot %s --size 120x16 --view %s", path, view)).output;
    return (struct pause_total){figure_in(panel, "count "), figure_in(panel, "total ")};
}

struct recorded_pauses one_figure_of(const struct record_run *run)
{
    const struct recorded_pauses seen = recorded_pauses(run);
    json_t *report = report_json(run->path);
    const struct {
        const char *place;
        struct pause_total shown;
        double rounding;
    } others[] = {
        {"events", seen.events, 1e-5},
        {"report", {number_at(report, "pauses.count"), number_at(report, "pauses.total")}, 1e-5},
        {"panel", panel_pauses(run->path), 0.005 * seen.metrics.time + 5e-6},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        const struct pause_total shown = others[i].shown;
        const bool times_agree = seen.quality != QUALITY_EXACT
                                     ? isnan(shown.time)
                                     : fabs(shown.time - seen.metrics.time) <= others[i].rounding;
        if (shown.count != seen.metrics.count || !times_agree) {
            fail_with("%s: %.0f pauses for %.6f s in the %s, but %.0f for %.6f s in the metrics",
                      run->options, shown.count, shown.time, others[i].place, seen.metrics.count,
                      seen.metrics.time);
        }
    }
    return seen;
}

/* The last run is stopped while the JVM pauses more often than any of its rings can hold. */
void count_pauses_each_way(const struct jvm_setup *setup, bool with_log,
                           struct counted_way ways[COUNTED_WAYS])
{
    static const char *const options[COUNTED_WAYS] = {"--interval 10ms", "--interval 100ms",
                                                      "--interval 1m", ""};
    struct child *jvm =
        counted_jvm_start(setup, "-Xms64m -Xmx64m -XX:TieredStopAtLevel=1", with_log,
                          "wait:1 rate:1:300 gcs:5:3000 wait:2 gcs:90:1000 wait:3 gcs:10:5000");
    struct record_run runs[COUNTED_WAYS];
    for (size_t i = 0; i < COUNTED_WAYS; i++) {
        runs[i] = record_run_start(jvm, options[i]);
    }
    for (size_t i = 0; i < COUNTED_WAYS; i++) {
        record_run_wait(&runs[i]);
    }
    struct record_run *stopped = &runs[COUNTED_WAYS - 1];
    stopped->options = "stopped for a while";
    counted_jvm_resume(jvm, "WAIT 2");
    kill(stopped->child->pid, SIGSTOP);
    counted_jvm_resume(jvm, "WAIT 3");
    kill(stopped->child->pid, SIGCONT);
    counted_jvm_resume(jvm, "DONE");
    /* A concurrent collector may go on by itself while the runs end. */
    const double least = counted_jvm_pauses(jvm, INFINITY).count;
    require(least >= 105);
    for (size_t i = 0; i < COUNTED_WAYS; i++) {
        record_run_stop(&runs[i]);
    }
    child_stop(jvm);
    for (size_t i = 0; i < COUNTED_WAYS; i++) {
        const struct recorded_pauses seen = one_figure_of(&runs[i]);
        const struct pause_total shown = seen.metrics;
        ways[i] = (struct counted_way){runs[i].options, seen.quality, shown,
                                       counted_jvm_pauses(jvm, fmax(least, shown.count))};
        if (shown.count != ways[i].logged.count) {
            fail_to_agree(ways[i].name, shown, ways[i].logged);
        }
    }
}

/* The JVM times a pause once for its log and once for its rings; bench/pause_time says how apart.
 */
void check_counts_without_a_log(void **state)
{
    const struct jvm_setup *setup = *state;
    const struct tolerance *stated = &rule_for("gc.pause.time")->exact;
    struct counted_way ways[COUNTED_WAYS];
    count_pauses_each_way(setup, false, ways);
    for (const struct counted_way *way = ways; way < ways + COUNTED_WAYS; way++) {
        /* ZGC on JDK 11 keeps no sum of the times that its ring has lost. */
        if (way->quality != QUALITY_EXACT && text_equals(setup->label, "jdk11-zgc")) {
            require(way->quality == QUALITY_ESTIMATE ? way->shown.time >= way->logged.time
                                                     : way->shown.time <= way->logged.time);
            continue;
        }
        assert_int_equal(way->quality, QUALITY_EXACT);
        assert_near(way->shown.time, way->logged.time,
                    stated->share * way->logged.time + stated->per_pause * way->logged.count +
                        stated->amount);
    }
}

void check_counts_with_a_log(void **state)
{
    struct counted_way ways[COUNTED_WAYS];
    count_pauses_each_way(*state, true, ways);
    for (const struct counted_way *way = ways; way < ways + COUNTED_WAYS; way++) {
        assert_pauses_agree(way->name, way->shown, way->logged);
    }
}
