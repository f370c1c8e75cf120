#include "ui/canvas/glyph.h"
#include "ui/widgets/draw.h"
#include "unit/ui/support/render.h"

static bool has_dots(const struct canvas *canvas, int x, int y)
{
    const uint32_t glyph = canvas_cell(canvas, x, y)->glyph;
    return glyph > GLYPH_BRAILLE && glyph <= GLYPH_BRAILLE + 0xFF;
}

static int dots_in_row(const struct canvas *canvas, int y)
{
    int count = 0;
    for (int x = 0; x < canvas->width; x++) {
        count += has_dots(canvas, x, y);
    }
    return count;
}

/* A minute at 10 Hz. */
static struct stage *with_heap(const char *keys, double (*used)(int step))
{
    struct stage *stage = stage_open_panel(keys);
    for (int step = 0; step <= 600; step++) {
        frame_set(stage->frame, "heap.used", used(step));
        frame_set(stage->frame, "heap.live", 256 * MIB - used(step));
        frame_set(stage->frame, "heap.max", 256 * MIB);
        stage_feed(stage, step / 10.0);
    }
    return stage;
}

static double steady(int step)
{
    return 64 * MIB;
}

static double one_spike(int step)
{
    return step == 300 ? 256 * MIB : MIB;
}

static double with_a_gap(int step)
{
    return step >= 200 && step < 400 ? NAN : 128 * MIB;
}

static double alternating(int step)
{
    return step % 2 == 0 ? 192 * MIB : 64 * MIB;
}

static void test_quality_is_written_and_not_only_coloured(void **state)
{
    assert_string_equal(show_number(MIB, UNIT_BYTES, QUALITY_ESTIMATE).text, "~1.00 MiB");
    assert_string_equal(show_number(3, UNIT_COUNT, QUALITY_LOWER_BOUND).text, ">=3");
    assert_string_equal(show_number(3, UNIT_COUNT, QUALITY_STALE).text, "3*");
    assert_string_equal(show_number(NAN, UNIT_COUNT, QUALITY_EXACT).text, "n/a");
}

static void test_every_widget_says_why_it_has_no_data(void **state)
{
    static const char *const types[] = {"chart",     "gauge",     "value",
                                        "sparkline", "histogram", "heatmap"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct stage *stage = stage_open_panel(textf("type: %s, value: pacing.time", types[i]));
        frame_set_absent(stage->frame, "pacing.time", "there is no GC log; start with -Xlog:gc");
        stage_feed(stage, 1);
        const char *text = stage_text(stage, 60, 12);
        assert_contains(text, "n/a");
        assert_contains(text, "there is no GC log");
        assert_contains(text, "start with -Xlog:gc");
        stage_close(stage);
    }
}

static void test_a_chart_keeps_a_peak_of_one_sample(void **state)
{
    struct stage *stage = with_heap("type: chart, value: heap.used", one_spike);
    assert_contains(stage_text(stage, 40, 16), "heap.used 1.00 MiB");
    assert_int_equal(dots_in_row(&stage->canvas, find_on_canvas(&stage->canvas, "256M┤").y), 1);
    stage_close(stage);
}

static void test_a_chart_shows_a_gap_as_a_gap(void **state)
{
    struct stage *stage = with_heap("type: chart, value: heap.used, max: heap.max", with_a_gap);
    stage_draw(stage, 72, 16);
    const int y = find_on_canvas(&stage->canvas, "128M┤").y;
    assert_near(dots_in_row(&stage->canvas, y), 40, 2);
    assert_false(has_dots(&stage->canvas, 40, y));
    assert_int_equal(dots_in_row(&stage->canvas, find_on_canvas(&stage->canvas, " 0┤").y), 0);
    stage_close(stage);
}

static void test_a_stack_never_adds_peaks_from_different_times(void **state)
{
    struct stage *stage =
        with_heap("type: chart, style: stacked, series: [{value: heap.used}, {value: heap.live}]",
                  alternating);
    const char *text = stage_text(stage, 60, 16);
    assert_contains(text, "256M┤░░░");
    assert_contains(text, "0┤███");
    assert_lacks(text, "384M");
    stage_close(stage);
}

static void test_a_chart_draws_and_names_its_thresholds(void **state)
{
    struct stage *stage = with_heap("type: chart, value: heap.used, max: heap.max, thresholds: "
                                    "[{above: 32MiB}, {above: 128MiB, label: half}]",
                                    steady);
    const char *text = stage_text(stage, 60, 16);
    assert_contains(text, "128M┤ half ╌╌╌");
    assert_contains(text, "! 64.0 MiB");
    stage_close(stage);
}

static void test_a_click_on_a_chart_asks_for_that_time(void **state)
{
    struct stage *stage = with_heap("type: chart, value: heap.used", one_spike);
    stage_draw(stage, 80, 16);
    const int y = find_on_canvas(&stage->canvas, "256M┤").y;
    int x = 0;
    while (!has_dots(&stage->canvas, x, y)) {
        x++;
    }
    const struct widget_outcome outcome = screen_click(stage->screen, stage->session, x, y);
    assert_int_equal(outcome.kind, OUTCOME_SEEK);
    assert_near(outcome.time, 30.5, 0.55);
    stage_close(stage);
}

static void test_a_gauge_fills_its_share(void **state)
{
    struct stage *stage =
        with_heap("type: gauge, series: [{label: Heap, value: heap.used, max: heap.max}]", steady);
    assert_contains(stage_text(stage, 51, 8), "Heap ■■■■············  25% 64.0 MiB of 256 MiB");
    stage_close(stage);
}

static void test_a_number_is_never_cut_short(void **state)
{
    struct canvas canvas = {0};
    const struct reading reading = {.number = 12345, .unit = UNIT_COUNT, .quality = QUALITY_EXACT};
    canvas_reset(&canvas, 4, 1);
    draw_reading(&canvas, canvas_bounds(&canvas), reading, ALIGN_RIGHT, pen_of(ROLE_TEXT));
    assert_string_equal(text_of_canvas(&canvas), "####\n");
    canvas_free(&canvas);
}

static void test_a_list_of_values_obeys_when_and_unit(void **state)
{
    struct stage *stage = with_heap("type: value, series: [{label: used, value: heap.used}, "
                                    "{label: hidden, value: heap.max, when: heap.used > 1GiB}, "
                                    "{label: paced, value: pacing.time}, "
                                    "{label: block, value: 2048, unit: bytes, detail: each}]",
                                    steady);
    const char *text = stage_text(stage, 40, 10);
    assert_contains(text, "used   64.0 MiB");
    assert_contains(text, "paced       n/a");
    assert_contains(text, "block  2.00 KiB  each");
    assert_lacks(text, "hidden");
    stage_close(stage);
}

static void test_a_stale_value_has_a_footnote(void **state)
{
    struct stage *stage = stage_open_panel("type: value, value: heap.used");
    scalar_qualify(frame_set(stage->frame, "heap.used", MIB), QUALITY_STALE, "as of the last GC");
    stage_feed(stage, 1);
    assert_contains(stage_text(stage, 40, 10), "1.00 MiB*");
    assert_contains(stage_text(stage, 40, 10), "* stale");
    stage_close(stage);
}

static void test_text_is_filled_in_and_scrolls(void **state)
{
    struct stage *stage = with_heap(
        "type: text, text: \"{heap.used} and {pacing.time}\\n2\\n3\\n4\\n5\\nthe end\"", steady);
    assert_contains(stage_text(stage, 40, 8), "64.0 MiB and n/a");
    assert_contains(stage_text(stage, 40, 8), "↓ 2 more");
    screen_act(stage->screen, stage->session, ACTION_LAST);
    assert_contains(stage_text(stage, 40, 8), "the end");
    stage_close(stage);
}

static void test_a_sparkline_keeps_its_peak(void **state)
{
    struct stage *stage = with_heap("type: sparkline, height: 3, value: heap.used", one_spike);
    assert_contains(stage_text(stage, 90, 8), "▁▇▁");
    assert_contains(stage_text(stage, 90, 8), "1.00 MiB  max 256 MiB");
    stage_close(stage);
}

static struct stage *with_pauses(const char *keys)
{
    static const double durations[] = {0.0011, 0.0012, 0.0013, 0.03};
    struct stage *stage = stage_open_panel(keys);
    stage_feed(stage, 0);
    for (size_t i = 0; i < COUNT_OF(durations); i++) {
        const struct event pause = event_make(EVENT_PAUSE, "Young", 0.5 + (double)i, durations[i]);
        frame_add_event(stage->frame, &pause);
        stage_feed(stage, 1 + (double)i);
    }
    return stage;
}

static void test_a_histogram_counts_durations(void **state)
{
    struct stage *stage = with_pauses("type: histogram, kinds: [pause], scale: log");
    const char *text = stage_text(stage, 30, 12);
    assert_contains(text, "  1ms - 2ms ■■■■■■■■■■■■ 3");
    assert_contains(text, "20ms - 50ms ■■■■········ 1");
    stage_close(stage);
}

static void test_a_heat_map_puts_long_pauses_above_short_ones(void **state)
{
    struct stage *stage = with_pauses("type: heatmap, kinds: [pause], legend: false");
    stage_draw(stage, 76, 10);
    const struct rect longest = find_on_canvas(&stage->canvas, "░");
    assert_int_equal(longest.y, find_on_canvas(&stage->canvas, "<50ms").y);
    assert_true(longest.y < find_on_canvas(&stage->canvas, "<2ms").y);
    stage_close(stage);
}

static struct stage *with_threads(const char *type)
{
    static const char *const pools[] = {"idle", "worker", "worker"};
    struct stage *stage =
        stage_open_panel(textf("type: %s, table: threads, row_label: pool, value: cpu", type));
    struct table *threads = frame_begin_table(stage->frame, "threads");
    table_resize(threads, COUNT_OF(pools));
    for (size_t row = 0; row < COUNT_OF(pools); row++) {
        table_set_text(threads, table_column(threads, "pool"), row, pools[row]);
        table_column(threads, "cpu")->cells[row] = 0.2 * (double)row;
    }
    for (int second = 0; second < 10; second++) {
        stage_feed(stage, second);
    }
    return stage;
}

static void test_rows_with_one_label_are_summed(void **state)
{
    struct stage *stage = with_threads("histogram");
    assert_contains(stage_text(stage, 30, 8), "worker ■■■■■■■■■■■■■■■ 60%");
    stage_close(stage);

    stage = with_threads("heatmap");
    const char *text = stage_text(stage, 80, 12);
    assert_contains(text, "█ 60%");
    assert_contains(text, "███████ │");
    assert_true(strstr(text, "worker") < strstr(text, "idle"));
    stage_close(stage);
}

static void test_a_stack_is_in_proportion_and_a_steady_band_stays(void **state)
{
    struct stage *stage = stage_open_panel("type: chart, style: stacked, max: 1GiB, window: 20s, "
                                           "series: [heap.used, metaspace.used, direct.used]");
    for (int second = 0; second <= 20; second++) {
        frame_set(stage->frame, "heap.used", (300 + 7 * second) * MIB);
        frame_set(stage->frame, "metaspace.used", 100 * MIB);
        frame_set(stage->frame, "direct.used", 0.5 * MIB);
        stage_feed(stage, second);
    }
    stage->canvas.colorless = false;
    stage_draw(stage, 60, 24);
    int first = 0;
    for (int x = 15; x < 50; x++) {
        int eighths = 0;
        for (int y = 4; y < 22; y++) {
            const struct cell *cell = canvas_cell(&stage->canvas, x, y);
            const int lower =
                cell->glyph > U'▀' && cell->glyph <= U'█' ? (int)(cell->glyph - U'▀') : 0;
            eighths += (cell->pen.ink == ROLE_SERIES2) * lower +
                       (cell->pen.paper == ROLE_SERIES2) * (8 - lower);
            require(cell->pen.ink != ROLE_SERIES3 && cell->pen.paper != ROLE_SERIES3);
        }
        first = x == 15 ? eighths : first;
        assert_int_equal(eighths, first);
    }
    assert_in_range(first, 13, 16);
    stage_close(stage);
}

static void test_a_value_that_has_crossed_a_threshold_is_not_hidden(void **state)
{
    struct stage *stage = stage_open_panel("type: value, height: 4, series: [heap.used, heap.live, "
                                           "{value: heap.max, thresholds: 1MiB}]");
    frame_set(stage->frame, "heap.used", MIB);
    frame_set(stage->frame, "heap.live", MIB);
    frame_set(stage->frame, "heap.max", 7 * MIB);
    stage_feed(stage, 1);
    const char *text = stage_text(stage, 32, 24);
    assert_contains(text, "7.00 MiB");
    assert_contains(text, "1 more");
    stage_close(stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_stack_is_in_proportion_and_a_steady_band_stays),
        cmocka_unit_test(test_a_value_that_has_crossed_a_threshold_is_not_hidden),
        cmocka_unit_test(test_quality_is_written_and_not_only_coloured),
        cmocka_unit_test(test_every_widget_says_why_it_has_no_data),
        cmocka_unit_test(test_a_chart_keeps_a_peak_of_one_sample),
        cmocka_unit_test(test_a_chart_shows_a_gap_as_a_gap),
        cmocka_unit_test(test_a_stack_never_adds_peaks_from_different_times),
        cmocka_unit_test(test_a_chart_draws_and_names_its_thresholds),
        cmocka_unit_test(test_a_click_on_a_chart_asks_for_that_time),
        cmocka_unit_test(test_a_gauge_fills_its_share),
        cmocka_unit_test(test_a_number_is_never_cut_short),
        cmocka_unit_test(test_a_list_of_values_obeys_when_and_unit),
        cmocka_unit_test(test_a_stale_value_has_a_footnote),
        cmocka_unit_test(test_text_is_filled_in_and_scrolls),
        cmocka_unit_test(test_a_sparkline_keeps_its_peak),
        cmocka_unit_test(test_a_histogram_counts_durations),
        cmocka_unit_test(test_a_heat_map_puts_long_pauses_above_short_ones),
        cmocka_unit_test(test_rows_with_one_label_are_summed),
    };
    return run_tests_in(tests);
}
