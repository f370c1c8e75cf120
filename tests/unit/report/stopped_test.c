/* Sums of pauses, time stopped and types, as each command shows them from a recording. */
#include "unit/report/support/reports.h"
#include "unit/ui/support/panels.h"
#include "view/alerts.h"

static void drop_pauses(struct frame *frame)
{
    frame->event_count = 0;
    frame_set(frame, "gc.pause.count", NAN);
    frame_set(frame, "gc.pause.time", NAN);
}

/* Every 5 s, 40 pauses of 232 ms together, stored as the first release did, and one of 6.4 ms. */
static void old_sums(struct frame *frame, int tick)
{
    drop_pauses(frame);
    if (tick > 0 && tick % 50 == 0) {
        struct event *sum = add_wait(frame, EVENT_PAUSE, "Young", 0.232);
        sum->start = frame->uptime - 5;
        sum->span = 4.9;
        sum->count = 40;
        sum->exact = false;
        add_wait(frame, EVENT_PAUSE, "Young", 0.0064);
    }
}

static void new_sums(struct frame *frame, int tick)
{
    old_sums(frame, tick);
    if (frame->event_count > 0) {
        frame->events[0].kind = EVENT_PAUSE_SUM;
    }
}

static fault *const sums[] = {old_sums, new_sums};

static char *panel_of(const char *path, const char *keys)
{
    const char *view = scratch_text("one.yaml", textf("name: one\nrows:\n  - {%s}\n", keys));
    const struct outcome outcome =
        run_heaptop(textf("snapshot %s --size 120x16 --view %s", path, view));
    assert_string_equal(outcome.errors, "");
    return outcome.output;
}

static char *value_of(const char *path, const char *expression)
{
    return line_from(panel_of(path, textf("type: text, text: 'is {%s} .'", expression)), "is ");
}

static void test_panels_count_a_sum_and_never_take_it_for_a_pause(void **state)
{
    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        const char *path = made_up_recording("sums", 20, sums[i]);
        const char *text = panel_of(path, "type: pauses, window: 20s");
        assert_contains(line_from(text, "stopped"), "stopped >=4.77%");
        assert_contains(line_from(text, "count"), "count ~164");
        assert_contains(line_from(text, "max"), "max >=6.40 ms");
        assert_contains(line_from(text, "p99"), "p99 n/a");
        assert_string_equal(line_from(text, "Least"), "Least left to run in any n/a");
        assert_contains(text, "--attach");
        assert_contains(line_from(panel_of(path, "type: timeline"), "GC pause"), ">=6.40 ms");
        assert_contains(panel_of(path, "type: events, kinds: [pause]"), "(4) each a sum");
        assert_contains(line_from(panel_of(path, "type: histogram, kinds: [pause]"), ">="), ">=4");
        assert_lacks(panel_of(path, "type: cycles"), "232 ms");
    }
}

static void test_expressions_count_a_sum_and_never_take_it_for_a_pause(void **state)
{
    const char *path = made_up_recording("sums", 20, old_sums);
    assert_string_equal(value_of(path, "max(events.pause, 9s)"), "is >=6.40 ms .");
    assert_string_equal(value_of(path, "count(events.pause, 9s)"), "is ~82 .");
    assert_string_equal(value_of(path, "sum(events.pause, 9s)"), "is ~477 ms .");
    assert_string_equal(value_of(path, "count(events.pause > 100ms, 9s)"), "is >=0 .");
    assert_contains(value_of(path, "percentile(events.pause, 99, 9s)"), "n/a");
}

static void test_record_takes_no_sum_for_the_longest_pause(void **state)
{
    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        const char *path = made_up_recording("sums", 20, sums[i]);
        assert_contains(
            run_heaptop(textf("record %s --force -o %s", path, scratch_path("copy"))).errors,
            "164 seen, 954 ms in all, longest at least 6.40 ms");
    }
}

static void test_an_alert_on_long_pauses_waits_for_one(void **state)
{
    struct error err;
    struct expression *when =
        expression_compile("max(events.pause, 10s) > 200ms", NULL, NULL, &err);
    const struct alert_rule rule = {.name = textf("long"), .when = when, .enabled = true};
    struct alerts *alerts = alerts_new(&rule, 1);
    struct frame *frame = frame_new();
    for (int tick = 0; tick <= 101; tick++) {
        healthy_frame(frame, tick);
        new_sums(frame, tick);
        if (tick == 101) {
            add_wait(frame, EVENT_PAUSE, "Young", 0.232);
        }
        const size_t before = frame->event_count;
        alerts_step(alerts, frame, frame->uptime);
        assert_int_equal(frame->event_count - before, tick == 101);
    }
    frame_free(frame);
    alerts_free(alerts);
    expression_free(when);
}

static void test_a_report_leaves_out_what_sums_hide(void **state)
{
    const char *path = made_up_recording("sums", 20, old_sums);
    json_t *report = report_json(path);
    assert_absent(number_at(report, "pauses.p50"));
    assert_absent(number_at(report, "pauses.max"));
    assert_same(number_at(report, "pauses.max_at_least"), 0.0064);
    assert_same(number_at(report, "pauses.count"), 164);
    assert_near(number_at(report, "summary.stopped"), 4 * 0.2384 / 20, 1e-5);
    assert_same(number_at(report, "longest_waits.0.duration"), 0.0064);
    static const struct {
        const char *condition;
        int status;
    } gates[] = {{"pauses.max > 5ms", 3},
                 {"pauses.max > 100ms", 2},
                 {"pauses.p99 > 300ms", 0},
                 {"max(events.pause, 10s) > 200ms", 2},
                 {"count(events.pause, 10s) > 500", 0}};
    for (size_t i = 0; i < COUNT_OF(gates); i++) {
        assert_int_equal(
            run_heaptop(textf("report %s --fail-if '%s'", path, gates[i].condition)).status,
            gates[i].status);
    }
}

/* 1.06 s, of which 0.2 s to stop and 0.3 s in a collection. */
static void heap_dump(struct frame *frame, int tick)
{
    drop_pauses(frame);
    if (tick == 105) {
        add_wait(frame, EVENT_PAUSE, "Full", 0.3)->start -= 0.5;
        add_wait(frame, EVENT_SAFEPOINT, "HeapDumper", 0.86)->to_safepoint = 0.2;
    }
}

static void test_every_stop_counts_once(void **state)
{
    const char *path = made_up_recording("dump", 20, heap_dump);
    const char *text = panel_of(path, "type: pauses, window: 20s");
    assert_contains(line_from(text, "Least"), " 1s 0% ");
    assert_contains(line_from(text, "stopped"), "stopped 5.3");
    json_t *report = report_json(path);
    assert_near(number_at(report, "summary.stopped"), 1.06 / 20, 1e-6);
    assert_near(number_at(report, "summary.paused"), 0.3 / 20, 1e-6);
    assert_same(number_at(report, "longest_waits.0.stopped"), 1.06);
}

static void dump_by_counters(struct frame *frame, int tick)
{
    drop_pauses(frame);
    frame_set(frame, "safepoint.time", tick < 50 ? 3 : tick < 105 ? 3.1 : 4.1);
    if (tick == 50) {
        add_wait(frame, EVENT_PAUSE, "Young", 0.1)->exact = false;
    }
}

static void test_a_stop_that_only_the_counters_have_counts_too(void **state)
{
    json_t *report = report_json(made_up_recording("counted", 20, dump_by_counters));
    assert_near(number_at(report, "summary.stopped"), 1.1 / 20, 1e-6);
    assert_near(number_at(report, "summary.paused"), 0.1 / 20, 1e-6);
}

static void counted_only(struct frame *frame, int tick)
{
    frame->event_count = 0;
}

static void uncounted(struct frame *frame, int tick)
{
    drop_pauses(frame);
    frame_set_absent(frame, "gc.pause.max", "they are not counted; try --attach");
}

static void test_pauses_that_cannot_be_seen_are_not_none(void **state)
{
    fault *const plants[] = {counted_only, uncounted};
    for (size_t i = 0; i < COUNT_OF(plants); i++) {
        const char *path = made_up_recording("unseen", 20, plants[i]);
        static const char *const types[] = {"pauses", "cycles", "events",
                                            "histogram, kinds: [pause]", "heatmap, kinds: [pause]"};
        for (size_t k = 0; k < COUNT_OF(types); k++) {
            assert_contains(panel_of(path, textf("type: %s", types[k])), "--attach");
        }
        assert_absent(number_at(report_json(path), "pauses.count"));
        assert_contains(run_heaptop(textf("report %s", path)).output, "cannot be seen one by one");
        assert_refusal(run_heaptop(textf("report %s --fail-if 'pauses.max > 1s'", path)), 2,
                       "--attach");
    }
}

/* Each second a thread waits 0.5 s, with a pause of 0.3 s inside that comes before it or after. */
static void paused_while_paced(struct frame *frame, int tick)
{
    drop_pauses(frame);
    frame_set_text(frame, "gc.collector", "Shenandoah");
    const double second = RUN_START + floor(tick / 10.0);
    if (tick % 10 == 7) {
        add_wait(frame, EVENT_PACING, "Pacing", 0.5)->start = second + 0.1;
    }
    if (tick % 20 == 6 || tick % 20 == 18) {
        add_wait(frame, EVENT_PAUSE, "Degenerated GC", 0.3)->start = second + 0.2;
    }
}

static void test_a_pause_during_pacing_is_in_waits_once(void **state)
{
    const char *path = made_up_recording("paced", 20, paused_while_paced);
    json_t *comparison = report_json(textf("%s %s", path, path));
    assert_near(number_at(row_named(comparison, "waits"), "a.mean"), 0.5, 0.01);
    assert_near(number_at(row_named(comparison, "paced"), "a.mean"), 0.5, 0.01);
    assert_near(number_at(row_named(comparison, "paused"), "a.mean"), 0.3, 0.01);
}

static void classes(struct frame *frame, int tick)
{
    drop_pauses(frame);
    if (tick == 50) {
        add_wait(frame, EVENT_PAUSE, "full", 0.02);
    } else if (tick == 60) {
        add_wait(frame, EVENT_PAUSE, "Collection", 0.01)->generation = GENERATION_YOUNG;
    } else if (tick == 70) {
        struct event *pause = add_wait(frame, EVENT_PAUSE, "Young", 0.005);
        event_set_cause(pause, "G1 Humongous Allocation");
        event_add_detail(pause, DETAIL_MIXED ", " DETAIL_EVACUATION_FAILED);
    }
}

static void test_panels_and_findings_agree_on_what_is_full(void **state)
{
    const char *path = made_up_recording("classes", 10, classes);
    assert_string_equal(text_at(report_json(path), "findings.0.id"), "full-gc");
    const char *text = panel_of(path, "type: cycles");
    assert_in_order(text, "mixed unknown full");
    assert_lacks(text, "young");
}

static void test_exports_have_the_types(void **state)
{
    static const char *const formats[] = {"jsonl", "trace"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *path = made_up_recording("classes", 10, classes);
        assert_contains(run_heaptop(textf("export %s --format %s", path, formats[i])).output,
                        "\"phase_class\":\"mixed\",\"cause_class\":\"humongous\","
                        "\"flags\":[\"evacuation-failed\"]");
        path = made_up_recording("sums", 5, new_sums);
        assert_contains(run_heaptop(textf("export %s --format %s", path, formats[i])).output,
                        "\"phase_class\":\"young\",\"sum\":true,\"stopped\":0.232");
    }
}

static void test_a_sum_with_no_time_still_counts(void **state)
{
    struct run *run = made_up_run(5, NULL);
    struct frame *frame = frame_new();
    healthy_frame(frame, 51);
    struct event *sum = add_wait(frame, EVENT_PAUSE_SUM, "Pauses", 0.1);
    *sum = event_make(EVENT_PAUSE_SUM, "Pauses", sum->start, NAN);
    sum->count = 7;
    analysis_add(run->analysis, frame);
    const struct pause_summary pauses = analysis_pauses(run->analysis);
    assert_same(pauses.count, 12);
    assert_absent(pauses.total);
    assert_absent(pauses.share);
    assert_absent(pauses.max);
    frame_free(frame);
    run_free(run);
}

static void test_a_span_that_looks_back_begins_with_the_earliest_event(void **state)
{
    struct run *run = run_new("live");
    analysis_reset(run->analysis, RUN_START - 300, INFINITY);
    run->analysis->looks_back = true;
    struct frame *frame = frame_new();
    for (int tick = 0; tick <= 100; tick++) {
        healthy_frame(frame, tick);
        if (tick < 9) {
            add_wait(frame, EVENT_PAUSE, "Young", 0.1)->start = RUN_START - 10 * (tick + 1);
        }
        analysis_add(run->analysis, frame);
    }
    assert_same(analysis_span_start(run->analysis), RUN_START - 90);
    assert_near(analysis_read(run->analysis, TRACK_PAUSED), (0.9 + 0.02) / 100, 1e-9);
    assert_near(analysis_read(run->analysis, TRACK_CPU), 0.5, 1e-6);
    frame_free(frame);
    run_free(run);
}

static void test_lint_refuses_a_comparison_of_texts_outside_the_parsers(void **state)
{
    static const char *const folders[] = {"source/jvm/gclog", "report"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const struct outcome outcome = run_shell(textf(
            "mkdir -p %s/%s && cd %s && printf 'struct event *one;\\nstrstr(\\n one->name, x);' "
            ">%s/a.c && '" SOURCE_ROOT "/tools/event_texts.sh' .",
            scratch_path("src"), folders[i], scratch_path("src"), folders[i]));
        assert_int_equal(outcome.status, i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_panels_count_a_sum_and_never_take_it_for_a_pause),
        cmocka_unit_test(test_expressions_count_a_sum_and_never_take_it_for_a_pause),
        cmocka_unit_test(test_record_takes_no_sum_for_the_longest_pause),
        cmocka_unit_test(test_an_alert_on_long_pauses_waits_for_one),
        cmocka_unit_test(test_a_report_leaves_out_what_sums_hide),
        cmocka_unit_test(test_every_stop_counts_once),
        cmocka_unit_test(test_a_stop_that_only_the_counters_have_counts_too),
        cmocka_unit_test(test_pauses_that_cannot_be_seen_are_not_none),
        cmocka_unit_test(test_a_pause_during_pacing_is_in_waits_once),
        cmocka_unit_test(test_panels_and_findings_agree_on_what_is_full),
        cmocka_unit_test(test_exports_have_the_types),
        cmocka_unit_test(test_a_sum_with_no_time_still_counts),
        cmocka_unit_test(test_a_span_that_looks_back_begins_with_the_earliest_event),
        cmocka_unit_test(test_lint_refuses_a_comparison_of_texts_outside_the_parsers),
    };
    return run_tests_in(tests);
}
