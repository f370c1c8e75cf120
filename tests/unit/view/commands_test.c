#include "support/child.h"
#include "support/testing.h"

static void test_views_lists_prints_and_takes_a_copy_back(void **state)
{
    const struct outcome printed = run_heaptop("views overview");
    assert_string_equal(printed.output, read_file(SOURCE_ROOT "/views/overview.yaml", NULL));
    assert_refusal(run_heaptop("views overveiw"), 2, "did you mean overview?");
    assert_contains(run_heaptop("check").output, "There is no config and no view of your own");

    run_shell(textf("mkdir -p %s", scratch_path("home/heaptop/views")));
    const char *copy = scratch_text("home/heaptop/views/overview.yaml", printed.output);
    scratch_text("home/heaptop/views/draft.yaml", "rows: [{type: chart, value: heap.usd}]");
    const char *command = textf("XDG_CONFIG_HOME=%s " HEAPTOP_PROGRAM, scratch_path("home"));
    const struct outcome listed = run_shell(textf("%s views", command));
    assert_int_equal(listed.status, 0);
    assert_contains(listed.output, textf("(%s)\n", copy));
    assert_contains(listed.output, "broken: ");
    const struct outcome checked = run_shell(textf("%s check", command));
    assert_refusal(checked, 2, "draft.yaml:1:29: unknown name 'heap.usd'; did you mean heap.used?");
    assert_contains(checked.output, "ok, view 'overview'");
}

static void test_a_view_can_be_printed_into_the_file_that_replaces_it(void **state)
{
    const char *home = scratch_path("redirected");
    const char *copy = textf("%s/heaptop/views/gc.yaml", home);
    const char *views = textf("XDG_CONFIG_HOME=%s " HEAPTOP_PROGRAM " views gc", home);
    assert_int_equal(
        run_shell(textf("mkdir -p %s/heaptop/views; %s >%s", home, views, copy)).status, 0);
    assert_string_equal(read_file(copy, NULL), read_file(SOURCE_ROOT "/views/gc.yaml", NULL));
    assert_contains(run_shell(textf("echo '# mine' >>%s; %s", copy, views)).output, "# mine");
}

static void test_check_tells_files_apart_and_goes_on_after_a_bad_one(void **state)
{
    const struct outcome outcome =
        run_heaptop(textf("check %s %s %s", scratch_text("a.yaml", "interval: 1s\nintervall: 2s\n"),
                          scratch_text("b.yaml", "theme: light\n"),
                          scratch_text("c.yaml", "roles: {good: green}\n")));
    assert_refusal(outcome, 2,
                   "a.yaml:2:1: unknown key 'intervall' in this config; did you mean interval?");
    assert_contains(outcome.output, "b.yaml: ok, config");
    assert_contains(outcome.output, "c.yaml: ok, theme");
    assert_refusal(run_heaptop(textf("check %s", scratch_text("d.yaml", "view: nope\n"))), 2,
                   "'view' in the config: no view is named 'nope'");
    assert_refusal(run_heaptop("check /nonexistent.yaml"), 1, "cannot read /nonexistent.yaml");
    assert_refusal(run_heaptop("check /dev/zero"), 2, "larger than 128 KiB");
    assert_contains(
        run_shell(HEAPTOP_PROGRAM " views overview | " HEAPTOP_PROGRAM " check -").output,
        "ok, view 'overview'");
}

static const char *counter_file(void)
{
    size_t length = 0;
    const char *bytes = read_file(SOURCE_ROOT "/tests/data/captures/jdk21-g1.hsperf.gz", &length);
    return scratch_file("g1.hsperf", bytes, length);
}

static void test_check_verifies_a_recording(void **state)
{
    const char *path = scratch_path("one.rec");
    assert_int_equal(run_heaptop(textf("record %s -o %s", counter_file(), path)).status, 0);
    assert_contains(run_heaptop(textf("check %s", path)).output, "ok, 1 frame");
    assert_contains(run_shell(textf("cat %s | " HEAPTOP_PROGRAM " check -", path)).output,
                    "ok, 1 frame");
    size_t length = 0;
    char *bytes = read_file(path, &length);
    bytes[length / 2] ^= 1;
    assert_refusal(run_heaptop(textf("check %s", scratch_file("damaged.rec", bytes, length))), 1,
                   "damaged.rec");
}

static void test_metrics_lists_names_and_with_a_target_their_values(void **state)
{
    const char *all = run_shell(HEAPTOP_PROGRAM " metrics | tr -s ' '").output;
    assert_contains(all, "\n heap.used bytes heap in use");
    assert_contains(all, "\n threads.alloc_total bytes, total bytes allocated");
    const char *some = run_shell(textf(HEAPTOP_PROGRAM " metrics %s --match collector | tr -s ' '",
                                       counter_file()))
                           .output;
    assert_contains(some, "gc.collector text G1 ");
    assert_contains(some, "Raw counters\n sun.gc.collector.");
    assert_lacks(some, "heap.used");
    assert_refusal(run_heaptop("metrics --match nothing"), 2, "no name holds 'nothing'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_views_lists_prints_and_takes_a_copy_back),
        cmocka_unit_test(test_a_view_can_be_printed_into_the_file_that_replaces_it),
        cmocka_unit_test(test_check_tells_files_apart_and_goes_on_after_a_bad_one),
        cmocka_unit_test(test_check_verifies_a_recording),
        cmocka_unit_test(test_metrics_lists_names_and_with_a_target_their_values),
    };
    return run_tests_in(tests);
}
