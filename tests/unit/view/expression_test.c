#include "support/testing.h"
#include "view/expression.h"
#include "view/template.h"

static void add_thread(struct table *table, const char *name, const char *role, double tid,
                       double cpu, double rate)
{
    const size_t row = table_add_row(table);
    table_set_text(table, table_column(table, "name"), row, name);
    table_set_text(table, table_column(table, "role"), row, role);
    table_column(table, "tid")->cells[row] = tid;
    table_column(table, "cpu")->cells[row] = cpu;
    table_column(table, "alloc_rate")->cells[row] = rate;
}

static void add_counter(struct frame *frame, const char *name, enum unit unit, double number)
{
    scalar_set_number(scalars_add(&frame->counters, name, unit, KIND_COUNTER), number);
}

static int make_frame(void **state)
{
    struct frame *frame = *state = frame_new();
    frame->uptime = 12;
    frame_set(frame, "heap.used", 300 * MIB);
    frame_set(frame, "heap.max", 400 * MIB);
    frame_set(frame, "gc.pause.count", 4);
    frame_set(frame, "gc.pause.time", 0.2);
    frame_set(frame, "gc.full.count", 0);
    frame_set_text(frame, "gc.collector", "Shenandoah");
    scalar_qualify(frame_set(frame, "alloc.rate", 50 * MIB), QUALITY_ESTIMATE, "from eden");
    scalar_qualify(frame_set(frame, "pacing.count", 8), QUALITY_LOWER_BOUND, "polled");
    frame_set_absent(frame, "pacing.time", "needs a GC log");
    add_counter(frame, "sun.gc.collector.0.time", UNIT_NANOSECONDS, 1.5e9);
    add_counter(frame, "sun.gc.collector.1.time", UNIT_NANOSECONDS, 0.5e9);
    add_counter(frame, "my app-requests", UNIT_COUNT, 7);
    scalar_set_text(scalars_add(&frame->counters, "sun.gc.cause", UNIT_NONE, KIND_TEXT), "No GC");
    struct table *threads = frame_begin_table(frame, "threads");
    add_thread(threads, "worker-1", "app", 11, 0.5, 30 * MIB);
    add_thread(threads, "worker-2", "app", 12, 0.25, 10 * MIB);
    add_thread(threads, "GC Thread#0", "gc", 13, 0.125, NAN);
    column_qualify(table_column(threads, "paced_time"), QUALITY_ABSENT, "no pacer");
    table_qualify(frame_begin_table(frame, "regions"), QUALITY_ABSENT, "memory cannot be read");
    struct event pause = event_make(EVENT_PAUSE, "Final Mark", 11.9, 0.003);
    event_add_detail(&pause, "unload classes");
    frame_add_event(frame, &pause);
    return 0;
}

static int free_frame(void **state)
{
    frame_free(*state);
    return 0;
}

static struct expression *compile(const char *source, const char *table)
{
    struct error err;
    struct expression *expression = expression_compile(source, table, NULL, &err);
    if (expression == NULL) {
        fail_with("%s: %s; %s", source, err.cause, err.remedy);
    }
    return expression;
}

/* "value", or "value (quality: note)". */
static const char *show(struct reading reading)
{
    const char *value = reading.text != NULL
                            ? reading.text
                            : textf("%s", unit_format(reading.number, reading.unit).text);
    return reading.quality == QUALITY_EXACT
               ? textf("%s", value)
               : textf("%s (%s: %s)", value, quality_name(reading.quality), reading.note);
}

static void check_all(const struct frame *frame, const char *const cases[][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct expression *expression = compile(cases[i][0], NULL);
        const char *shown = show(expression_evaluate(expression, frame));
        if (strcmp(shown, cases[i][1]) != 0) {
            fail_with("%s gave '%s', not '%s'", cases[i][0], shown, cases[i][1]);
        }
        expression_free(expression);
    }
}

static void test_operators_and_their_precedence(void **state)
{
    static const char *const cases[][2] = {
        {"1 + 2 * 3", "7"},
        {"(1 + 2) * 3", "9"},
        {"10 - 4 - 3", "3"},
        {"12 / 3 / 2", "2"},
        {"-2 * -3", "6"},
        {"-2 + 3", "1"},
        {"abs(2 - 5)", "3"},
        {"least(2, 5)", "2"},
        {"greatest(2, 5)", "5"},
        {"1 < 2", "1"},
        {"2 <= 2", "1"},
        {"2 > 2", "0"},
        {"2 >= 3", "0"},
        {"2 != 3", "1"},
        {"true or true and false", "1"},
        {"not false and false", "0"},
        {"not 1 > 2", "1"},
        {"pacing.time ?? 3s > 2s", "1"},
        {"heap.used*2", "600 MiB"},
        {"1e3", "1000"},
        {"gc.collector == 'shenandoah'", "1"},
        {"gc.collector != \"G1\"", "1"},
        {"gc.collector =~ 'Shen*h'", "1"},
        {"gc.collector =~ 'Shen'", "0"},
        {"if(heap.used > 1GiB, 'large', 'small')", "small"},
    };
    check_all(*state, cases, COUNT_OF(cases));
}

static void test_units_carry_through(void **state)
{
    static const char *const cases[][2] = {
        {"heap.max - heap.used", "100 MiB"},
        {"heap.used / heap.max", "75%"},
        {"90% * heap.max", "360 MiB"},
        {"heap.used / uptime", "25.0 MiB/s"},
        {"heap.used / 100MiB/s", "3.00 s"},
        {"10MiB/s * 1m30s", "900 MiB"},
        {"gc.pause.time / gc.pause.count", "50.0 ms"},
        {"gc.pause.count / 2s", "2/s"},
        {"gc.pause.time / 2s", "10%"},
        {"2/s * 50ms", "10%"},
        {"heap.used / 1MiB", "300"},
        {"heap.used / heap.max * 100", "75"},
        {"heap.used + 1024", "300 MiB"},
        {"heap.live ?? 0", "0 B"},
        {"sun.gc.collector.0.time", "1.50 s"},
        {"sun.gc.collector.0.time > 1s", "1"},
        {"heap.live ?? 'unknown'", "unknown"},
    };
    check_all(*state, cases, COUNT_OF(cases));
}

static void test_absent_stays_absent_with_its_reason(void **state)
{
    static const char *const cases[][2] = {
        {"pacing.time * 2 + 1s", "n/a (absent: needs a GC log)"},
        {"heap.live", "n/a (absent: no source gives heap.live)"},
        {"0 * pacing.time", "n/a (absent: needs a GC log)"},
        {"least(pacing.time, 1s)", "n/a (absent: needs a GC log)"},
        {"not pacing.time > 0", "n/a (absent: needs a GC log)"},
        {"pacing.time > 0 and true", "n/a (absent: needs a GC log)"},
        {"pacing.time > 0 and false", "0"},
        {"pacing.time > 0 or true", "1"},
        {"if(pacing.time > 0, 1, 2)", "n/a (absent: needs a GC log)"},
        {"pacing.time ?? stall.time", "n/a (absent: needs a GC log)"},
        {"1 / gc.full.count", "n/a (absent: division by zero)"},
        {"1e300 * 1e300", "n/a (absent: too large)"},
        {"sun.gc.cause + 1", "n/a (absent: text cannot be used as a number)"},
        {"sun.no.such", "n/a (absent: there is no counter sun.no.such)"},
        {"rate(gc.pause.time)", "n/a (absent: it needs more than one sample)"},
        {"exists(pacing.time)", "0"},
        {"exists(gc.full.count)", "1"},
        {"exists(1 > 2)", "1"},
    };
    check_all(*state, cases, COUNT_OF(cases));
}

static void test_a_lower_bound_stays_one_only_where_that_is_true(void **state)
{
    static const char *const cases[][2] = {
        {"alloc.rate * 2", "100 MiB/s (estimate: from eden)"},
        {"pacing.count + 1", "9 (lower_bound: polled)"},
        {"pacing.count / 2", "4 (lower_bound: polled)"},
        {"10 - pacing.count", "2 (estimate: polled)"},
        {"pacing.count * -1", "-8 (estimate: polled)"},
        {"heap.max / pacing.count", "50.0 MiB (estimate: polled)"},
        {"-pacing.count", "-8 (estimate: polled)"},
    };
    check_all(*state, cases, COUNT_OF(cases));
}

static void test_tables_counters_and_events_reduce_to_one_value(void **state)
{
    static const char *const cases[][2] = {
        {"sum(threads.alloc_rate)", "40.0 MiB/s"},
        {"avg(threads.alloc_rate)", "20.0 MiB/s"},
        {"min(threads.cpu where role == 'app')", "25%"},
        {"max(threads.cpu * 2)", "100%"},
        {"count(threads)", "3"},
        {"count(threads.alloc_rate)", "2"},
        {"count(threads.cpu > 20%)", "2"},
        {"count(threads where name =~ 'worker-*')", "2"},
        {"count(threads where role == 'jit')", "0"},
        {"count(threads where not exists(alloc_rate))", "1"},
        {"sum(threads.cpu where role == 'jit')", "n/a (absent: no row of threads fits)"},
        {"sum(threads.paced_time)", "n/a (absent: no pacer)"},
        {"count(threads where paced_time > 0)", "n/a (absent: no pacer)"},
        {"count(regions)", "n/a (absent: memory cannot be read)"},
        {"count(spaces)", "n/a (absent: no source gives the table spaces)"},
        {"exists(threads)", "1"},
        {"exists(regions)", "0"},
        {"exists(threads.paced_time)", "0"},
        {"sum(sun.gc.collector.*.time)", "2.00 s"},
        {"max(counter('*.time'))", "1.50 s"},
        {"count(sun.gc.*)", "3"},
        {"counter('my app-requests')", "7"},
        {"sun.gc.cause == 'no gc'", "1"},
        {"sum(sun.no.*)", "n/a (absent: there is no counter sun.no.*)"},
        {"max(events.pause where name =~ 'final*')", "3.00 ms"},
        {"count(events.pause where detail =~ 'unload*')", "1"},
        {"count(events.pause where detail =~ 'final*')", "0"},
        {"count(events.stall)", "n/a (absent: no stall has been seen in that time)"},
    };
    check_all(*state, cases, COUNT_OF(cases));
}

static void test_a_row_can_use_a_sum_over_its_table_as_that_changes(void **state)
{
    struct frame *frame = frame_new();
    frame_copy(frame, *state);
    struct table *threads = frame_add_table(frame, "threads");
    struct expression *share = compile("alloc_rate / sum(threads.alloc_rate)", "threads");
    assert_string_equal(show(expression_evaluate_row(share, frame, threads, 0)), "75%");
    assert_string_equal(show(expression_evaluate_row(share, frame, threads, 1)), "25%");
    assert_absent(expression_evaluate_row(share, frame, threads, 2).number);
    assert_absent(expression_evaluate_row(share, frame, threads, 3).number);
    add_thread(threads, "burst", "app", 14, 1, 60 * MIB);
    table_touch(threads);
    assert_string_equal(show(expression_evaluate_row(share, frame, threads, 0)), "30%");
    expression_free(share);
    frame_free(frame);
}

static void test_facts(void **state)
{
    static const struct {
        const char *source;
        const char *subject;
        enum expression_shape shape;
        unsigned reads;
        double window;
    } cases[] = {
        {"(heap.used)", "heap.used", EXPRESSION_PLAIN, READS_METRICS, 0},
        {"cpu", "cpu", EXPRESSION_PLAIN, READS_ROW, 0},
        {"rate(sun.gc.x, 5s)", "sun.gc.x", EXPRESSION_RATE, READS_COUNTERS, 5},
        {"sum(spaces.used) / heap.max", NULL, EXPRESSION_STATELESS, READS_TABLES | READS_METRICS,
         0},
        {"delta(gc.cycle)", NULL, EXPRESSION_WINDOWED, READS_METRICS, 0},
        {"max(rate(alloc.total), 1m)", NULL, EXPRESSION_WINDOWED, READS_METRICS, 61},
        {"count(events.pause, 10s)", NULL, EXPRESSION_WINDOWED, READS_EVENTS, 10},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct expression *original = compile(cases[i].source, "threads");
        struct expression *copy = expression_copy(original);
        expression_free(original);
        const struct expression_facts *facts = expression_facts(copy);
        assert_int_equal(facts->shape, cases[i].shape);
        assert_int_equal(facts->reads, cases[i].reads);
        assert_same(facts->window, cases[i].window);
        assert_string_equal(facts->subject != NULL ? facts->subject : "",
                            cases[i].subject != NULL ? cases[i].subject : "");
        expression_free(copy);
    }
}

static void test_mistakes_are_placed_and_explained(void **state)
{
    static const struct {
        const char *source;
        size_t offset;
        const char *message;
    } cases[] = {
        {"1 + heap.usde", 4, "unknown name 'heap.usde'; did you mean heap.used?"},
        {"Heap_Used", 0, "did you mean heap.used?"},
        {"rss", 0, "did you mean process.rss?"},
        {"sum(threads.cpu where rol == 'gc')", 22,
         "threads has no column 'rol'; did you mean role?"},
        {"rte(heap.used)", 0, "did you mean rate?"},
        {"count(events.pauses)", 6, "did you mean events.pause?"},
        {"gc.collector == G1", 16, "text needs quotes"},
        {"gc.collector = 'G1'", 13, "write =="},
        {"true && true", 5, "write 'and'"},
        {"rate(alloc.total[5m])", 16, "a window is an argument"},
        {"heap.used > 200 MiB", 16, "no space"},
        {"heap.used > 200mb", 12, "'200mb' is not a number"},
        {"1.2.3", 0, "not a number"},
        {"0x10", 0, "not a number"},
        {"heap.used > 90%", 10, "a size and the other a share; for a share, divide first"},
        {"heap.used / heap.max > 90", 21, "did you mean 90%?"},
        {"heap.used + uptime", 10, "a size and the other a time"},
        {"gc.phase * 2", 9, "is text"},
        {"gc.phase == 3", 9, "one side is text"},
        {"1 < 2 < 3", 6, "chained"},
        {"threads.cpu", 0, "as in sum(threads.cpu)"},
        {"sun.gc.*.time", 0, "many values"},
        {"sum(threads.cpu + spaces.used)", 18, "both threads and spaces"},
        {"sum(rate(threads.cpu_time))", 0, "put the window outside"},
        {"avg(heap.used)", 0, "needs a window"},
        {"max(heap.used, heap.max)", 0, "greatest(a, b)"},
        {"rate(alloc.total, 10)", 0, "from 1ms to 7d"},
        {"percentile(heap.used, 0.99, 1m)", 0, "from 1 to 100"},
        {"abs()", 4, "needs more arguments"},
        {"abs(1, 2)", 5, "too many"},
        {"counter(3)", 0, "in quotes"},
        {"(1", 2, "ends where ')'"},
        {"'abc", 0, "no closing '"},
        {"", 0, "ends where a value"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        size_t offset = 0;
        if (expression_compile(cases[i].source, NULL, &offset, &err) != NULL) {
            fail_with("%s compiled", cases[i].source);
        }
        assert_contains(error_line(&err).text, cases[i].message);
        assert_string_equal(textf("%s at %zu", cases[i].source, offset),
                            textf("%s at %zu", cases[i].source, cases[i].offset));
    }
}

static void test_limits(void **state)
{
    struct error err;
    char source[EXPRESSION_MAX_LENGTH + 2] = "";
    memset(source, '(', EXPRESSION_MAX_LENGTH);
    assert_null(expression_compile(source, NULL, NULL, &err));
    assert_contains(err.cause, "nests more than 32 deep");
    for (size_t i = 0; i <= EXPRESSION_MAX_LENGTH; i++) {
        source[i] = i % 2 == 0 ? '1' : '+';
    }
    assert_null(expression_compile(source, NULL, NULL, &err));
    assert_contains(err.cause, "longer than 1024");
    source[EXPRESSION_MAX_LENGTH - 1] = '\0';
    check_all(*state, (const char *const[][2]){{source, "512"}}, 1);
}

static void test_templates(void **state)
{
    struct error err;
    size_t offset = 0;
    struct text_template *text =
        template_compile("{{a}} {heap.used} of\n{ heap.max }", &offset, &err);
    assert_ok(text != NULL, &err);
    assert_int_equal(text->part_count, 3);
    assert_string_equal(text->parts[0].text, "{a} ");
    assert_string_equal(text->parts[1].text, " of\n");
    assert_same(expression_evaluate(text->parts[1].value, *state).number, 400 * MIB);
    assert_null(text->parts[2].value);
    template_free(text);
    assert_null(template_compile("used {1 + nope}", &offset, &err));
    assert_int_equal(offset, 10);
    assert_null(template_compile("used {heap.used", &offset, &err));
    assert_contains(err.cause, "no closing }");
}

static const char *random_expression(uint64_t *seed, int depth)
{
    static const char *const leaves[] = {
        "heap.used", "pacing.time", "alloc.rate",  "gc.collector", "threads",      "threads.cpu",
        "cpu",       "name",        "spaces.used", "sun.gc.*",     "sun.gc.cause", "events.pause",
        "0",         "1e308",       "5s",          "'a*'",         "uptime"};
    static const char *const joints[] = {
        "+", "-", "*", "/", "??", "==", "<", "=~", "and", "or", "where", ","};
    static const char *const calls[][2] = {
        {"sum(", ")"},        {"count(", ", 1s)"}, {"avg(", ", 2s)"},
        {"max(", ")"},        {"exists(", ")"},    {"rate(", ")"},
        {"delta(", ")"},      {"slope(", ", 1s)"}, {"percentile(", ", 50, 1s)"},
        {"if(", ", 1, 'a')"}, {"(-", ")"},         {"(not ", ")"}};
    if (depth == 0 || random_below(seed, 4) == 0) {
        return leaves[random_below(seed, COUNT_OF(leaves))];
    }
    const char *inner = random_expression(seed, depth - 1);
    if (random_below(seed, 2) == 0) {
        const char *const *call = calls[random_below(seed, COUNT_OF(calls))];
        return textf("%s%s%s", call[0], inner, call[1]);
    }
    const char *joint = joints[random_below(seed, COUNT_OF(joints))];
    return textf("%s %s %s", inner, joint, random_expression(seed, depth - 1));
}

static void test_whatever_compiles_gives_a_value_or_a_reason(void **state)
{
    const struct table *threads = frame_table(*state, "threads");
    uint64_t seed = 6;
    int compiled = 0;
    for (int round = 0; round < 6000; round++) {
        char *source = textf("%s", random_expression(&seed, 3));
        if (round % 8 == 0) {
            random_damage(&seed, (uint8_t *)source, strlen(source));
        }
        struct error err = {0};
        size_t offset = 0;
        struct expression *expression =
            expression_compile(source, round % 2 ? "threads" : NULL, &offset, &err);
        if (expression == NULL) {
            require(err.cause[0] != '\0' && offset <= strlen(source));
            continue;
        }
        struct expression_state *windows = expression_state_new(expression);
        for (int step = 0; step < 4; step++) {
            const struct reading reading =
                expression_step_row(windows, *state, 12 + step * 0.4, threads, 1);
            const bool has_value = isfinite(reading.number) != (reading.text != NULL);
            if (reading.unit >= UNIT_LIMIT ||
                (reading.quality == QUALITY_ABSENT ? has_value || reading.note[0] == '\0'
                                                   : !has_value)) {
                fail_with("%s gave %g in unit %d, %s: %s", source, reading.number, reading.unit,
                          quality_name(reading.quality), reading.note);
            }
        }
        expression_state_free(windows);
        expression_free(expression);
        compiled++;
    }
    require(compiled > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_operators_and_their_precedence),
        cmocka_unit_test(test_units_carry_through),
        cmocka_unit_test(test_absent_stays_absent_with_its_reason),
        cmocka_unit_test(test_a_lower_bound_stays_one_only_where_that_is_true),
        cmocka_unit_test(test_tables_counters_and_events_reduce_to_one_value),
        cmocka_unit_test(test_a_row_can_use_a_sum_over_its_table_as_that_changes),
        cmocka_unit_test(test_facts),
        cmocka_unit_test(test_mistakes_are_placed_and_explained),
        cmocka_unit_test(test_limits),
        cmocka_unit_test(test_templates),
        cmocka_unit_test(test_whatever_compiles_gives_a_value_or_a_reason),
    };
    testing_begin();
    return cmocka_run_group_tests(tests, make_frame, free_frame);
}
