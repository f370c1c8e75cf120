/* heaptop report on made-up recordings and real GC logs: spans, comparisons and --fail-if. */
#include "analysis/statistics.h"
#include "unit/report/support/reports.h"

static void spike(struct frame *frame, int tick)
{
    if (tick == 305) {
        add_wait(frame, EVENT_PAUSE, "Young", 0.4);
    }
}

/* About `mib` a tick, in waves a few seconds long. */
static void allocate(struct frame *frame, int tick, double mib, double phase)
{
    set_threads(frame, "worker", (tick + 2 * sin(tick / 9.0 + phase)) * mib * MIB, 0);
}

static void usual(struct frame *frame, int tick)
{
    allocate(frame, tick, 5, 0);
}

static void usual_again(struct frame *frame, int tick)
{
    allocate(frame, tick, 5.02, 2);
}

static void busier(struct frame *frame, int tick)
{
    allocate(frame, tick, 6, 1);
    frame_set_text(frame, "jvm.arguments", "-Xmx2g -XX:+UseG1GC -XX:-UseTLAB");
}

static void shenandoah(struct frame *frame, int tick)
{
    frame_set_text(frame, "gc.collector", "Shenandoah");
}

static void paced_shenandoah(struct frame *frame, int tick)
{
    shenandoah(frame, tick);
    if (tick > 0) {
        add_wait(frame, EVENT_PACING, "Pacing", 0.01);
    }
}

static const char *log_path(void)
{
    size_t length = 0;
    const char *bytes = read_file(SOURCE_ROOT "/tests/data/gclog/jdk25-g1.log.gz", &length);
    return scratch_file("gc.log", bytes, length);
}

static void test_p_values_match_the_tables(void **state)
{
    assert_near(student_p_value(12.706, 1), 0.05, 1e-5);
    assert_near(student_p_value(-2.228, 10), 0.05, 1e-4);
    assert_near(student_p_value(3.646, 30), 0.001, 1e-5);
    assert_near(student_p_value(1.96, 5000), 0.05, 1e-4);
    assert_near(student_p_value(0, 4), 1, 1e-6);
    /* Equal variances of 2.5 and five values each: t is 2.306, with 8 degrees of freedom. */
    struct sample a = {0};
    struct sample b = {0};
    for (int i = 0; i < 5; i++) {
        sample_add(&a, i);
        sample_add(&b, i + 2.306);
    }
    assert_near(welch_p_value(&a, &b), 0.05, 1e-4);
    assert_absent(welch_p_value(&a, &(struct sample){1, 0, 0}));
}

static void test_pauses_of_a_log_equal_its_lines(void **state)
{
    const char *path = log_path();
    char *rest = run_shell(textf("awk '/\\[gc *\\].* Pause .*ms$/ { n++; t += $NF; "
                                 "if ($NF + 0 > m) m = $NF + 0 } END { print n, t, m }' %s",
                                 path))
                     .output;
    json_t *report = report_json(path);
    require(number_at(report, "pauses.count") > 3);
    assert_same(number_at(report, "pauses.count"), strtod(rest, &rest));
    assert_near(number_at(report, "pauses.total"), strtod(rest, &rest) / 1000, 1e-4);
    assert_near(number_at(report, "pauses.max"), strtod(rest, &rest) / 1000, 1e-6);
    json_t *piped = report_json(textf("- <%s", path));
    require(json_equal(json_at(piped, "pauses"), json_at(report, "pauses")));
    const double half = number_at(report_json(textf("%s --from 50%%", path)), "pauses.count");
    require(half > 0 && half < number_at(report, "pauses.count"));
}

static void test_from_and_to_choose_a_span(void **state)
{
    const char *path = made_up_recording("spike", 60, spike);
    static const char *const same_spans[] = {"--from 20s --to 40s", "--from -40s --to -20s",
                                             "--from @1020s --to @1040s",
                                             "--from 12:00:20 --to 12:00:40"};
    for (size_t i = 0; i < COUNT_OF(same_spans); i++) {
        json_t *report = report_json(textf("%s %s", path, same_spans[i]));
        assert_near(number_at(report, "span.from"), RUN_START + 20, 0.11);
        assert_same(number_at(report, "pauses.count"), 21);
        assert_string_equal(text_at(report, "findings.0.id"), "long-pause");
    }
    assert_null(json_at(report_json(textf("%s --to 50%%", path)), "findings.0"));
    json_t *beyond = report_json(textf("%s --from 5m", path));
    assert_contains(text_at(beyond, "caveats.0"), "no frames in the chosen span");
    assert_absent(number_at(beyond, "pauses.count"));
    assert_refusal(run_heaptop(textf("report %s --from soon", path)), 2, "is not a time");
    assert_refusal(run_heaptop(textf("report %s --from 9s --to 3s", path)), 2, "not before");
    assert_refusal(run_heaptop(textf("report - --from -9s <%s", path)), 2, "needs a file");
}

static void test_fail_if(void **state)
{
    const char *path = made_up_recording("spike", 60, spike);
    static const struct {
        const char *expression;
        int status;
        const char *said;
    } cases[] = {
        {"pauses.max > 399ms", 3, "held for spike"},
        {"pauses.max > 401ms or pauses.p50 > 2ms", 0, ""},
        {"findings.long_pause > 0 and findings.full_gc == 0", 3, "held"},
        {"summary.alloc_rate > 21MiB/s", 0, ""},
        {"heap.live > 101MiB", 3, "at 12:00:02.0"},
        {"rate(gc.pause.time, 10s) > 5%", 0, ""},
        {"pacing.time > 1s", 2, "cannot be judged for spike: no source gives pacing.time"},
        {"not (pacing.time > 1s)", 2, "cannot be judged"},
        {"summary.stalled > 1%", 2, "cannot be judged"},
        {"findings.heap_leak > 0", 2, "cannot be judged"},
        {"(pacing.time ?? 0s) > 1s", 0, ""},
        {"pauses.p98 > 1s", 2, "p99"},
        {"heap.lve > 1", 2, "heap.live"},
        {"pauses.max", 2, "needs a condition"},
        {"change.cpu > 1%", 2, "needs two runs"},
        {"pauses.max > 1s and heap.used > 1", 2, "cannot mix"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct outcome outcome =
            run_heaptop(textf("report %s --fail-if '%s'", path, cases[i].expression));
        if (outcome.status != cases[i].status || strstr(outcome.errors, cases[i].said) == NULL) {
            fail_with("%s: status %d: %s", cases[i].expression, outcome.status, outcome.errors);
        }
        assert_contains(outcome.output, outcome.status == 2 ? "" : "Findings");
    }
    const char *empty = made_up_recording("short", 0, NULL);
    assert_int_equal(run_heaptop(textf("report %s --fail-if 'pauses.max > 1s'", empty)).status, 2);
}

static void test_a_comparison_finds_the_change_and_only_that(void **state)
{
    const char *a = made_up_recording("a", 30, usual);
    const char *b = made_up_recording("b", 30, busier);
    json_t *comparison = report_json(textf("%s %s", a, b));
    json_t *row = row_named(comparison, "alloc_rate");
    assert_near(number_at(row, "a.mean"), 50 * MIB, MIB);
    assert_near(number_at(row, "difference"), 0.2, 0.02);
    require(number_at(row, "b.samples") >= 4 && number_at(row, "b.deviation") > 0);
    require(json_is_true(json_at(row, "significant")));
    require(json_is_false(json_at(row_named(comparison, "waits"), "significant")));
    assert_string_equal(json_string_value(json_at(comparison, "flags.0.name")), "-Xmx");
    assert_string_equal(text_at(comparison, "flags.0.b"), "2g");
    assert_string_equal(text_at(comparison, "flags.1.name"), "UseTLAB");
    assert_null(json_at(comparison, "flags.2"));
    const char *gate = "--fail-if 'change.alloc_rate > 10%'";
    assert_int_equal(run_heaptop(textf("report %s %s %s", a, b, gate)).status, 3);

    const char *again = made_up_recording("again", 30, usual_again);
    const struct outcome alike = run_heaptop(textf("report %s %s %s", a, again, gate));
    assert_int_equal(alike.status, 0);
    assert_lacks(alike.output, " yes\n");
    json_t *several = report_json(textf("%s %s %s vs %s %s %s", a, again, a, b, b, b));
    assert_string_equal(text_at(several, "sample"), "run");
    assert_same(number_at(row_named(several, "alloc_rate"), "a.samples"), 3);
    require(json_is_true(json_at(row_named(several, "alloc_rate"), "significant")));
    assert_refusal(run_heaptop(textf("report %s %s %s", a, a, b)), 2, "one 'vs'");
    assert_refusal(run_heaptop(textf("report %s vs", a)), 2, "one 'vs'");
}

static void test_unlike_runs_say_what_cannot_be_concluded(void **state)
{
    const char *g1 = made_up_recording("g1", 30, NULL);
    const char *blind = made_up_recording("blind", 30, shenandoah);
    const char *text = run_heaptop(textf("report %s %s", g1, blind)).output;
    assert_contains(text, "The collectors differ");
    assert_contains(text, "blind does not tell of pacing");
    assert_absent(number_at(row_named(report_json(textf("%s %s", g1, blind)), "waits"), "b.mean"));
    json_t *paced =
        report_json(textf("%s %s", g1, made_up_recording("paced", 30, paced_shenandoah)));
    assert_near(number_at(row_named(paced, "waits"), "b.mean"), 0.102, 0.002);

    text = run_heaptop(textf("report %s %s", g1, log_path())).output;
    assert_contains(text, "different sources");
    assert_contains(text, "Side B has no figure for CPU");
    const char *brief = made_up_recording("brief", 1, busier);
    text = run_heaptop(textf("report %s %s", g1, brief)).output;
    assert_contains(text, "brief is too short");
    assert_lacks(text, " yes\n");
}

static void test_a_recording_with_no_frames_gives_a_report(void **state)
{
    size_t length = 0;
    const char *bytes = read_file(made_up_recording("whole", 1, NULL), &length);
    const char *path = scratch_file("cut", bytes, 64);
    assert_contains(text_at(report_json(path), "caveats.0"), "no frames");
    assert_refusal(run_heaptop(textf("report %s", scratch_path("missing"))), 1, "cannot open");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_p_values_match_the_tables),
        cmocka_unit_test(test_pauses_of_a_log_equal_its_lines),
        cmocka_unit_test(test_from_and_to_choose_a_span),
        cmocka_unit_test(test_fail_if),
        cmocka_unit_test(test_a_comparison_finds_the_change_and_only_that),
        cmocka_unit_test(test_unlike_runs_say_what_cannot_be_concluded),
        cmocka_unit_test(test_a_recording_with_no_frames_gives_a_report),
    };
    return run_tests_in(tests);
}
