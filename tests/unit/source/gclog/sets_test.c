/* Logs as they arrive: rotated, packed, wrapped, mixed, cut and large. */
#include "live/support/exports.h"
#include "source/stream/file_set.h"
#include "unit/report/support/reports.h"

#include <unistd.h>

#define CASES SOURCE_ROOT "/tests/data/cases"
#define REPORT HEAPTOP_PROGRAM " report --format json "

/* In an empty folder of its own, with $C for the cases. */
static struct outcome shell(const char *command)
{
    static int folders;
    const char *folder = scratch_path(textf("set%d", folders++));
    return run_shell(textf("mkdir %s && cd %s && C=" CASES " && %s", folder, folder, command));
}

static json_t *check_report(const char *command, double pauses, double from, double to)
{
    const struct outcome outcome = shell(command);
    json_t *report = outcome.status == 0 ? json_kept(outcome.output) : NULL;
    if (outcome.errors[0] != '\0' || number_at(report, "pauses.count") != pauses ||
        !(fabs(number_at(report, "span.from") - from) < 0.05) ||
        !(fabs(number_at(report, "span.to") - to) < 0.05)) {
        fail_with("%s: %s%.600s", command, outcome.errors, outcome.output);
    }
    return report;
}

static void test_a_rotated_set_is_one_run(void **state)
{
    static const char *const ways[] = {
        REPORT "$C/rotated",
        REPORT "$C/rotated/gc.log*",
        "cat $C/rotated/gc.log* | " REPORT "-",
        "cat $C/rotated/gc.log* >all && " REPORT "all",
        "cat $C/rotated/gc.log.0 $C/rotated/gc.log $C/rotated/gc.log.1 >all && " REPORT "all",
        "tar czf a.tgz -C $C rotated && " REPORT "a.tgz",
        "tar cJ -C $C rotated | " REPORT "-",
        "cp $C/rotated/* . && gzip gc.log.0 && zstd -q --rm gc.log.1 && zip -q a.zip gc* && " REPORT
        "a.zip",
        "cp $C/rotated/* . && bzip2 -k gc.log.0 && cp $C/openj9.xml . && echo hello >app.log "
        "&& " REPORT ".",
        "cat $C/rotated/gc.log.[01] $C/rotated/gc.log | split -d -l 60 - p. && cat $(ls p.* | rev "
        "| sort | rev) | " REPORT "-",
        HEAPTOP_PROGRAM " record $C/rotated/* -o a.heaptop 2>/dev/null && " REPORT "a.heaptop",
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        assert_string_equal(text_at(check_report(ways[i], 523, 0.2, 13.8), "findings.0.id"),
                            "heap-leak");
    }
    check_report(REPORT "$C/rotated/gc.log $C/rotated/gc.log.1", 326, 11.2, 13.8);
    assert_near(number_at(json_kept(shell(REPORT "$C/rotated --from -1s").output), "span.from"),
                12.8, 0.05);
}

static void test_one_file_of_a_set_mentions_the_others(void **state)
{
    const struct outcome outcome = shell(REPORT "$C/rotated/gc.log");
    assert_contains(outcome.errors, "2 more files of this log");
    assert_contains(text_at(json_kept(outcome.output), "span.unseen.0"), "rotated/gc.log*");
}

static void test_a_missing_file_is_no_quiet_time(void **state)
{
    const char *report =
        "cp $C/rotated/gc.log.0 $C/rotated/gc.log . && touch -d yesterday gc.log.0 && " REPORT ".";
    json_t *holed = json_kept(shell(report).output);
    assert_contains(text_at(holed, "span.unseen.0"), "lost for 1.60 s");
    assert_near(number_at(holed, "pauses.share"),
                number_at(holed, "pauses.total") / (13.766 - 0.171 - 1.6), 0.001);
    assert_int_equal(shell(textf("%s --fail-if 'pauses.max > 1s'", report)).status, 2);
}

static void test_a_leak_stays_one_when_the_dying_thread_lets_go(void **state)
{
    json_t *report = json_kept(
        shell("(cat $C/rotated/gc.log.[01] $C/rotated/gc.log; echo '[13.900s][info][gc] GC(433) "
              "Pause Full (G1 Compaction Pause) 46M->1M(10M) 1.739ms') | " REPORT "-")
            .output);
    assert_string_equal(text_at(report, "findings.0.id"), "heap-leak");
    assert_contains(text_at(report, "findings.0.title"), "the heap was full at");
}

static void test_each_life_of_a_jvm_keeps_its_own_clock_and_collector(void **state)
{
    const char *log = scratch_text(
        "lives.log",
        "[2026-01-02T03:00:00.000+0000][0.000s] Using G1\n"
        "[2026-01-02T03:00:10.000+0000][10.000s] GC(0) Pause Young (Normal) 9M->1M(64M) 1.000ms\n"
        "[2026-01-02T03:00:20.000+0000][20.000s] GC(1) Pause Young (Normal) 9M->1M(64M) 9.000ms\n"
        "[2026-01-02T05:00:00.000+0000][0.000s] Using The Z Garbage Collector\n"
        "[2026-01-02T05:00:10.000+0000][10.000s] GC(0) Pause Mark Start 0.010ms\n"
        "[2026-01-02T05:00:20.000+0000][20.000s] GC(0) Pause Mark End 0.010ms\n");
    const char *report = textf("TZ=UTC " HEAPTOP_PROGRAM " report %s", log);
    const char *text = shell(report).output;
    assert_contains(text, "from 2026-01-02 03:00:10");
    assert_contains(text, "03:00:19.9 (uptime 20.0s)");
    assert_contains(text, "1, the last at 05:00:00.0");
    require(strstr(text, "generational") == NULL);
    assert_contains(shell(textf("%s --from 03:00:15 --to 05:00:15", report)).output,
                    "uptime 20.0s to 30.0s");
}

/* The first run's beginning was rotated away, and its uptime would fit on to the second's. */
static void test_the_date_tells_runs_apart_whose_uptimes_would_join(void **state)
{
    const char *first = scratch_text(
        "first.log",
        "[2026-01-02T03:00:05.000+0000][5.000s] GC(4) Pause Young (Normal) 9M->1M(64M) 1.000ms\n"
        "[2026-01-02T03:00:09.000+0000][9.000s] GC(5) Pause Young (Normal) 9M->1M(64M) 1.000ms\n");
    const char *second = scratch_text(
        "second.log",
        "[2026-01-02T03:00:20.000+0000][0.000s] Using G1\n"
        "[2026-01-02T03:00:24.000+0000][4.000s] GC(0) Pause Young (Normal) 9M->1M(64M) 1.000ms\n");
    const char *text =
        shell(textf("mkdir runs && cp %s %s runs && TZ=UTC " HEAPTOP_PROGRAM " report runs", first,
                    second))
            .output;
    assert_contains(text, "from 2026-01-02 03:00:05");
    assert_contains(text, "1, the last at 03:00:20.0");
}

static void test_two_runs_are_still_compared(void **state)
{
    static const char *const ways[] = {
        "cp $C/plain.log gc.log && cp $C/start-up.log gc.log.0 && " REPORT "gc.log gc.log.0",
        REPORT "$C/plain.log $C/plain.log",
        REPORT "$C/plain.log $C/rotated/gc.log",
        REPORT "$C/plain.log vs $C/rotated/*",
        REPORT "$C/plain.log $C/rotated",
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        json_t *comparison = json_kept(shell(ways[i]).output);
        assert_int_equal(json_array_size(json_at(comparison, "a")), 1);
        assert_int_equal(json_array_size(json_at(comparison, "b")), 1);
    }
}

static void test_runs_of_jdk_8_in_one_file_are_laid_end_to_end(void **state)
{
    check_report("cat $C/jdk8-parallel.log $C/jdk8-parallel.log >a && " REPORT "a", 18, 0.28, 2.26);
}

static void test_wrapped_lines_read_as_plain_ones(void **state)
{
    static const char *const ways[] = {
        REPORT "$C/docker-json.log",
        REPORT "$C/utf16.log",
        "iconv -f UTF-16 -t UTF-16BE $C/utf16.log | { printf '\\376\\377'; cat; } | gzip | " REPORT
        "-",
        REPORT "$C/plain.zip",
        REPORT "$C/coloured-prefix.log",
        "sed 's/ /\\xc2\\xa0/g' $C/plain.log | " REPORT "-",
        "sed 's/.*/\\x1b[32m&\\x1b[0m/' $C/docker-json.log | " REPORT "-",
        "sed 's/^/Jan 02 03:04:05 host java[1234]: /' $C/plain.log | " REPORT "-",
        "{ yes '[2026-01-02T03:04:05.000+0000] INFO started [ok]' | head -150000; cat "
        "$C/plain.log; } >a && " REPORT "a",
        "truncate -s 1G a && cat $C/plain.log >>a && " REPORT "a",
        "truncate -s 1M a && cat $C/plain.log >>a && xz a && " REPORT "a.xz",
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        json_t *report = check_report(ways[i], 5, 1.9, 5.2);
        assert_same(number_at(report, "pauses.total"), 0.058716);
        assert_absent(number_at(report, "span.time"));
    }
    check_report("sed 's/^/2026-01-02T03:04:05.123456789Z stdout F /' $C/jdk8-g1.log | " REPORT "-",
                 18, 0.18, 0.99);
    check_report("sed 's/^/[pod\\/a] /' $C/jdk8-tenuring-stdout.log | " REPORT "-", 2, 0.96, 1.8);
}

static void test_mixed_jvms_are_refused(void **state)
{
    assert_refusal(shell(REPORT "$C/two-pods.log"), 1, "'[pod/a/app]' and '[pod/b/app]'");
    assert_refusal(shell("sort -s -k1,1 $C/two-pods.log | " REPORT "-"), 1, "are mixed");
    assert_refusal(shell("cut -d' ' -f2- $C/two-pods.log | " REPORT "-"), 1, "are mixed");
    assert_refusal(shell("sed p $C/plain.log | " REPORT "-"), 1, "are mixed");
    assert_refusal(
        shell("for i in 1 2; do printf '%s\\n' \"[2026-01-02T03:04:0$i.000+0000] GC(1) Pause "
              "Remark 1.0ms\" "
              "'[2026-01-02T03:04:09.000+0000] GC(1) Pause Cleanup 1.0ms' >$i.log; done; " REPORT
              "."),
        1, "at the same time");
    check_report("grep -F pod/a $C/two-pods.log | sed '1~3s/ / working... /' | " REPORT "-", 20, 10,
                 29);
    json_t *one = check_report("grep -F pod/a $C/two-pods.log | " REPORT "-", 20, 10, 29);
    assert_near(number_at(one, "pauses.share"), 0.04, 0.003);
}

static void test_what_a_cut_file_has_is_read(void **state)
{
    static const char *const ways[] = {"gzip <$C/rotated/gc.log.0 | head -c 2000 >a",
                                       "tar c -C $C/rotated gc.log.0 | head -c 12000 >a"};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const struct outcome outcome = shell(textf("%s && " REPORT "a", ways[i]));
        assert_int_equal(outcome.status, 0);
        assert_contains(outcome.errors, "cut short");
        assert_contains(text_at(json_kept(outcome.output), "span.unseen.0"), "cut short");
        require(number_at(json_kept(outcome.output), "pauses.count") > 50);
        assert_int_equal(
            shell(textf("%s && " REPORT "a --fail-if 'pauses.max > 1s'", ways[i])).status, 2);
    }
    const struct outcome wrong =
        shell("gzip <$C/plain.log | head -c -8 >a && printf 12345678 >>a && " REPORT "a");
    assert_contains(wrong.errors, "damaged");
}

static void test_other_kinds_are_named_with_what_reads_them(void **state)
{
    static const char *const cases[][2] = {
        {"cp $C/openj9.xml a", "OpenJ9, which heaptop does not read; read it with IBM's GCMV"},
        {"printf 'FLR\\0\\0\\2\\0\\1' >a", "'jfr print'"},
        {"printf '#\\n# A fatal error has been detected by the Java\\n' >a", "hs_err"},
        {"printf 'JAVA PROFILE 1.0.2\\0' | gzip >a", "Eclipse MAT"},
        {"printf 'JAVA PROFILE 1.0.2\\0' >b && tar cf a b", "b in ./a is a heap dump"},
        {"mkdir a && echo hello >a/b", "there is no GC log in ./a"},
        {"echo hello >a", "no kind of file"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_refusal(shell(textf("%s && " REPORT "./a", cases[i][0])), 1, cases[i][1]);
    }
}

static void test_an_archive_without_end_is_refused(void **state)
{
    assert_refusal(
        shell("yes | head -c 64M | zstd -q >part && for i in $(seq 2000); do echo part; done | "
              "xargs cat >a && " REPORT "a"),
        1, "expands far more");
}

static void test_all_of_a_long_log_can_be_reached(void **state)
{
    static const char *const clocks[] = {"%d.000s", "1767225%03d000ms"};
    for (size_t i = 0; i < COUNT_OF(clocks); i++) {
        const char *path = scratch_path("long.log");
        FILE *file = fopen(path, "w");
        require(file != NULL);
        for (int line = 0; line < 60000; line++) {
            fprintf(file, "[%s] GC(%d) Pause Young (Normal) %dM->%dM(900M) 1.000ms\n",
                    textf(clocks[i], 1 + line / 100), line, 700 + line / 30000, 7 + line / 30000);
        }
        require(fclose(file) == 0);
        const char *start = run_heaptop(textf("snapshot %s --at 2s", path)).output;
        assert_contains(start, "7.00 MiB");
        assert_contains(run_heaptop(textf("snapshot %s", path)).output, "8.00 MiB");
        assert_int_equal(strstr(start, "  up 3s") != NULL || strstr(start, "  up 2s") != NULL,
                         i == 0);
        assert_same(number_at(report_json(textf("%s --from -100s", path)), "pauses.count"), 10000);
    }
}

static void test_a_file_that_is_renamed_meanwhile_is_still_read(void **state)
{
    const char *path = scratch_text("gc.log.0.current", "old");
    struct error err;
    struct file_set *set = file_set_of_paths(&path, 1, &err);
    require(rename(path, scratch_path("gc.log.0")) == 0);
    scratch_text("gc.log.0.current", "new");
    char text[4] = "";
    const int fd = file_set_open(set, 0, &err);
    assert_int_equal(read(fd, text, 3), 3);
    assert_string_equal(text, "old");
    close(fd);
    file_set_free(set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_rotated_set_is_one_run),
        cmocka_unit_test(test_one_file_of_a_set_mentions_the_others),
        cmocka_unit_test(test_a_file_that_is_renamed_meanwhile_is_still_read),
        cmocka_unit_test(test_a_missing_file_is_no_quiet_time),
        cmocka_unit_test(test_a_leak_stays_one_when_the_dying_thread_lets_go),
        cmocka_unit_test(test_each_life_of_a_jvm_keeps_its_own_clock_and_collector),
        cmocka_unit_test(test_the_date_tells_runs_apart_whose_uptimes_would_join),
        cmocka_unit_test(test_two_runs_are_still_compared),
        cmocka_unit_test(test_runs_of_jdk_8_in_one_file_are_laid_end_to_end),
        cmocka_unit_test(test_wrapped_lines_read_as_plain_ones),
        cmocka_unit_test(test_mixed_jvms_are_refused),
        cmocka_unit_test(test_what_a_cut_file_has_is_read),
        cmocka_unit_test(test_other_kinds_are_named_with_what_reads_them),
        cmocka_unit_test(test_an_archive_without_end_is_refused),
        cmocka_unit_test(test_all_of_a_long_log_can_be_reached),
    };
    return run_tests_in(tests);
}
