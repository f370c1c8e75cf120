/* Comparisons of real runs: few false alarms, and a real change is found. */
#include "support/jvm.h"
#include "unit/report/support/reports.h"

enum { COMPARISONS = 20, AT_ONCE = 3 };

static const char *path_of(int index)
{
    return scratch_path(textf("run-%d.heaptop", index));
}

static void record_runs(int first, int rate)
{
    struct child *recorders[AT_ONCE];
    for (int i = 0; i < AT_ONCE; i++) {
        const char *java =
            jvm_command(17, textf("-Xmx128m KnownRate seconds=12 retain=1 alloc:%d:1024", rate));
        recorders[i] = child_start(
            textf("exec '%s' record -o %s -- %s", HEAPTOP_PROGRAM, path_of(first + i), java));
    }
    for (int i = 0; i < AT_ONCE; i++) {
        assert_int_equal(child_wait(recorders[i]), 0);
    }
}

static void test_like_runs_seldom_differ_and_a_change_is_found(void **state)
{
    const int runs = COMPARISONS + 1;
    for (int first = 0; first < runs; first += AT_ONCE) {
        record_runs(first, 50);
    }
    size_t rows = 0;
    size_t significant = 0;
    for (int i = 0; i < COMPARISONS; i++) {
        /* Never two that ran side by side, and shared the host's ups and downs. */
        json_t *comparison =
            report_json(textf("%s %s", path_of(i), path_of((i + AT_ONCE + 1) % runs)));
        for (json_t *row = NULL; (row = json_array_get(json_at(comparison, "rows"), 0)) != NULL;
             json_array_remove(json_at(comparison, "rows"), 0)) {
            rows += !isnan(number_at(row, "p"));
            significant += json_is_true(json_at(row, "significant"));
        }
    }
    print_message("%zu of %zu tested rows are significant\n", significant, rows);
    require(rows >= 6 * COMPARISONS && significant * 10 <= rows);

    record_runs(runs, 60);
    const char *const pairings[] = {
        textf("%s %s", path_of(0), path_of(runs)),
        textf("%s %s %s vs %s %s %s", path_of(0), path_of(3), path_of(6), path_of(runs),
              path_of(runs + 1), path_of(runs + 2)),
    };
    for (size_t i = 0; i < COUNT_OF(pairings); i++) {
        json_t *row = row_named(report_json(textf("--from 2s %s", pairings[i])), "alloc_rate");
        print_message("allocation %+.1f%%, P %g\n", 100 * number_at(row, "difference"),
                      number_at(row, "p"));
        require(json_is_true(json_at(row, "significant")));
        assert_near(number_at(row, "difference"), 0.2, 0.05);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_like_runs_seldom_differ_and_a_change_is_found),
    };
    return run_tests_in(tests);
}
