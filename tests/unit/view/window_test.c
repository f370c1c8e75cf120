#include "support/testing.h"
#include "view/expression.h"

struct run {
    struct expression *expression;
    struct expression_state *state;
    struct frame *frame;
};

static struct run start(const char *source)
{
    struct error err;
    struct run run = {.expression = expression_compile(source, NULL, NULL, &err),
                      .frame = frame_new()};
    assert_ok(run.expression != NULL, &err);
    run.state = expression_state_new(run.expression);
    return run;
}

static void finish(struct run run)
{
    expression_state_free(run.state);
    expression_free(run.expression);
    frame_free(run.frame);
}

static struct reading feed(struct run run, double time, const char *name, double number)
{
    frame_set(run.frame, name, number);
    return expression_step(run.state, run.frame, time);
}

static void test_a_rate_covers_its_window(void **state)
{
    struct run run = start("rate(alloc.total)");
    assert_string_equal(feed(run, 0, "alloc.total", 0).note, "waiting for more samples");
    for (int tick = 1; tick <= 50; tick++) {
        /* 1000 B/s for 2 s, then nothing. */
        const struct reading rate = feed(run, tick * 0.1, "alloc.total", fmin(tick, 20) * 100);
        assert_near(rate.number, tick <= 20 ? 1000 : fmax(30 - tick, 0) * 100, 1e-6);
        assert_int_equal(rate.unit, UNIT_BYTES_PER_SECOND);
        assert_int_equal(rate.quality, QUALITY_EXACT);
    }
    assert_same(feed(run, 65, "alloc.total", 8000).number, 100);
    assert_same(feed(run, 65, "alloc.total", 8000).number, 100);
    assert_absent(feed(run, 3, "alloc.total", 9000).number);
    finish(run);
}

static void test_a_rate_never_spans_a_fall_a_gap_or_a_change_of_quality(void **state)
{
    struct run run = start("rate(alloc.total, 10s)");
    feed(run, 0, "alloc.total", 0);
    assert_same(feed(run, 1, "alloc.total", 500).number, 500);
    assert_absent(feed(run, 2, "alloc.total", 400).number);
    assert_same(feed(run, 3, "alloc.total", 410).number, 10);
    assert_absent(feed(run, 4, "alloc.total", NAN).number);
    assert_absent(feed(run, 5, "alloc.total", 5000).number);
    scalar_qualify(frame_set(run.frame, "alloc.total", 9000), QUALITY_ESTIMATE, "from eden");
    assert_absent(expression_step(run.state, run.frame, 6).number);
    scalar_qualify(frame_set(run.frame, "alloc.total", 9020), QUALITY_ESTIMATE, "from eden");
    const struct reading estimate = expression_step(run.state, run.frame, 7);
    assert_same(estimate.number, 20);
    assert_string_equal(estimate.note, "from eden");
    assert_absent(feed(run, 8, "alloc.total", 20000).number);
    finish(run);
}

static void test_the_change_of_a_level_spans_a_time_when_it_was_stale(void **state)
{
    struct run run = start("delta(process.rss, 1m)");
    feed(run, 0, "process.rss", 100);
    scalar_qualify(frame_set(run.frame, "process.rss", 100), QUALITY_STALE, "counted rarely");
    expression_step(run.state, run.frame, 1);
    const struct reading change = feed(run, 2, "process.rss", 700);
    assert_same(change.number, 600);
    assert_int_not_equal(change.quality, QUALITY_STALE);
    scalar_qualify(frame_set(run.frame, "process.rss", 50), QUALITY_LOWER_BOUND, "of a part");
    assert_absent(expression_step(run.state, run.frame, 3).number);
    finish(run);
}

static void test_a_gauge_may_fall_but_a_sum_of_counters_may_not(void **state)
{
    struct run gauge = start("rate(heap.used)");
    feed(gauge, 0, "heap.used", 500);
    assert_same(feed(gauge, 1, "heap.used", 200).number, -300);
    finish(gauge);

    struct run sum = start("delta(2 * gc.young.count + gc.full.count)");
    frame_set(sum.frame, "gc.full.count", 1);
    feed(sum, 0, "gc.young.count", 5);
    assert_same(feed(sum, 1, "gc.young.count", 7).number, 4);
    assert_same(feed(sum, 2, "gc.young.count", 8).number, 2);
    assert_absent(feed(sum, 3, "gc.young.count", 1).number);
    finish(sum);
}

static void test_a_rate_never_spans_a_switch_to_the_fallback(void **state)
{
    struct run run = start("rate(pacing.time ?? stall.time)");
    feed(run, 0, "stall.time", 1);
    assert_same(feed(run, 1, "stall.time", 1.5).number, 0.5);
    assert_absent(feed(run, 2, "pacing.time", 80).number);
    assert_int_equal(feed(run, 3, "pacing.time", 80.25).unit, UNIT_RATIO);
    finish(run);
}

static double feed_threads(struct run run, double time, double second_tid, double total)
{
    struct table *table = frame_begin_table(run.frame, "threads");
    table_resize(table, 2);
    for (size_t row = 0; row < 2; row++) {
        table_column(table, "tid")->cells[row] = row == 0 ? 1 : second_tid;
        table_column(table, "alloc_total")->cells[row] = total;
    }
    return expression_step(run.state, run.frame, time).number;
}

static void test_a_rate_of_a_sum_never_spans_a_change_of_rows(void **state)
{
    struct run run = start("rate(sum(threads.alloc_total))");
    feed_threads(run, 0, 2, 100);
    assert_same(feed_threads(run, 1, 2, 150), 100);
    assert_absent(feed_threads(run, 2, 3, 400));
    finish(run);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void test_windows_agree_with_a_sorted_copy_of_the_samples(void **state)
{
    enum { WIDTH = 50, STEPS = 400 };
    struct run runs[] = {start("min(heap.used, 5s)"),
                         start("max(heap.used, 5s)"),
                         start("sum(heap.used, 5s)"),
                         start("avg(heap.used, 5s)"),
                         start("percentile(heap.used, 90, 5s)"),
                         start("count(heap.used, 5s)")};
    double samples[STEPS];
    uint64_t seed = 1;
    for (size_t step = 0; step < STEPS; step++) {
        samples[step] = (double)random_below(&seed, 200);
        const size_t count = step < WIDTH ? step + 1 : WIDTH;
        double sorted[WIDTH];
        double sum = 0;
        for (size_t i = 0; i < count; i++) {
            sum += sorted[i] = samples[step - i];
        }
        qsort(sorted, count, sizeof *sorted, ascending);
        const double expected[] = {sorted[0],
                                   sorted[count - 1],
                                   sum,
                                   sum / (double)count,
                                   sorted[(count * 9 + 9) / 10 - 1],
                                   (double)count};
        for (size_t i = 0; i < COUNT_OF(runs); i++) {
            const struct reading reading =
                feed(runs[i], 1000 + (double)step * 0.1, "heap.used", samples[step]);
            assert_near(reading.number, expected[i], 1e-9);
            assert_int_equal(reading.quality == QUALITY_EXACT, step >= WIDTH);
        }
    }
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        finish(runs[i]);
    }
}

static void test_long_windows_keep_peaks_and_say_what_they_thinned(void **state)
{
    struct run peak = start("max(heap.used, 10m)");
    struct run median = start("percentile(heap.used, 50, 10m)");
    struct reading highest = {0};
    struct reading middle = {0};
    uint64_t seed = 2;
    for (int tick = 0; tick < 7000; tick++) {
        const double sample = tick == 1500 ? 5000 : (double)random_below(&seed, 1000);
        highest = feed(peak, tick * 0.1, "heap.used", sample);
        middle = feed(median, tick * 0.1, "heap.used", sample);
    }
    assert_same(highest.number, 5000);
    assert_int_equal(highest.quality, QUALITY_EXACT);
    assert_near(middle.number, 500, 60);
    assert_int_equal(middle.quality, QUALITY_ESTIMATE);
    assert_same(feed(peak, 751, "heap.used", 1000).number, 1000);
    finish(peak);
    finish(median);
}

static void test_a_slope_sees_through_a_sawtooth(void **state)
{
    struct run run = start("slope(process.rss, 1m)");
    for (int tick = 0; tick < 1500; tick++) {
        const double rss = 4 * GIB + tick * 100.0 + tick % 7 * 500;
        const struct reading slope = feed(run, 86400 + tick * 0.1, "process.rss", rss);
        if (tick < 300) {
            assert_absent(slope.number);
        } else {
            assert_near(slope.number, 1000, 10);
            assert_int_equal(slope.unit, UNIT_BYTES_PER_SECOND);
        }
    }
    finish(run);
}

static struct reading feed_pause(struct run run, double time, double start, double duration)
{
    const struct event pause = event_make(EVENT_PAUSE, "Young", start, duration);
    run.frame->event_count = 0;
    if (duration > 0) {
        frame_add_event(run.frame, &pause);
    }
    return expression_step(run.state, run.frame, time);
}

static void test_events_fill_a_window_once_each(void **state)
{
    struct run run = start("sum(events.pause, 10s)");
    assert_absent(feed_pause(run, 100, 20, 3).number);
    assert_same(feed_pause(run, 101, 100.5, 0.25).number, 0.25);
    assert_same(feed_pause(run, 101, 100.5, 0.25).number, 0.25);
    assert_int_equal(feed_pause(run, 102, 0, 0).quality, QUALITY_LOWER_BOUND);
    assert_same(feed_pause(run, 105, 104, 0.5).number, 0.75);
    assert_same(feed_pause(run, 112, 0, 0).number, 0.5);
    const struct reading quiet = feed_pause(run, 120, 0, 0);
    assert_same(quiet.number, 0);
    assert_int_equal(quiet.quality, QUALITY_EXACT);
    finish(run);
}

static void test_a_count_of_nothing_is_zero_once_there_was_something_to_judge(void **state)
{
    struct run samples = start("count(heap.used > 100, 10s)");
    assert_absent(feed(samples, 0, "heap.used", NAN).number);
    assert_same(feed(samples, 1, "heap.used", 50).number, 0);
    assert_same(feed(samples, 2, "heap.used", 150).number, 1);
    assert_same(feed(samples, 3, "heap.used", 50).number, 1);
    finish(samples);

    struct run full = start("count(events.pause where name == 'Full', 10s)");
    assert_absent(feed_pause(full, 1, 0, 0).number);
    assert_same(feed_pause(full, 2, 1.5, 0.1).number, 0);
    finish(full);
}

static void test_the_result_does_not_depend_on_where_stepping_began(void **state)
{
    struct run early = start("avg(rate(alloc.total, 3s), 20s)");
    struct run late = start("avg(rate(alloc.total, 3s), 20s)");
    uint64_t seed = 3;
    double total = 0;
    for (int tick = 0; tick < 1000; tick++) {
        total += (double)random_below(&seed, 1000);
        if (tick == 333) {
            expression_state_reset(late.state);
        }
        const double expected = feed(early, tick * 0.1, "alloc.total", total).number;
        const double actual = feed(late, tick * 0.1, "alloc.total", total).number;
        require(tick < 333 + 240 || actual == expected);
    }
    finish(early);
    finish(late);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_rate_covers_its_window),
        cmocka_unit_test(test_a_rate_never_spans_a_fall_a_gap_or_a_change_of_quality),
        cmocka_unit_test(test_the_change_of_a_level_spans_a_time_when_it_was_stale),
        cmocka_unit_test(test_a_gauge_may_fall_but_a_sum_of_counters_may_not),
        cmocka_unit_test(test_a_rate_never_spans_a_switch_to_the_fallback),
        cmocka_unit_test(test_a_rate_of_a_sum_never_spans_a_change_of_rows),
        cmocka_unit_test(test_windows_agree_with_a_sorted_copy_of_the_samples),
        cmocka_unit_test(test_long_windows_keep_peaks_and_say_what_they_thinned),
        cmocka_unit_test(test_a_slope_sees_through_a_sawtooth),
        cmocka_unit_test(test_events_fill_a_window_once_each),
        cmocka_unit_test(test_a_count_of_nothing_is_zero_once_there_was_something_to_judge),
        cmocka_unit_test(test_the_result_does_not_depend_on_where_stepping_began),
    };
    return run_tests_in(tests);
}
