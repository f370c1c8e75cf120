#include "support/child.h"
#include "support/jvm.h"
#include "support/testing.h"

static const char *capture(void)
{
    size_t length = 0;
    const char *bytes = read_file(SOURCE_ROOT "/tests/data/captures/jdk17-g1.hsperf.gz", &length);
    return scratch_file("g1.hsperf", bytes, length);
}

static char *snapshot(const char *target, const char *options)
{
    const struct outcome outcome = run_heaptop(textf("snapshot %s %s", target, options));
    assert_string_equal(outcome.errors, "");
    assert_int_equal(outcome.status, 0);
    return outcome.output;
}

static void test_a_live_process_is_watched_until_rates_exist(void **state)
{
    struct child *jvm =
        jvm_start(17, "-XX:+UseG1GC -Xmx64m KnownRate seconds=0 retain=1 alloc:20:1024");
    const char *view = scratch_text(
        "rates.yaml", "rows: [{type: text, text: 'cpu {rate(process.cpu.time)} of {heap.max}.'}]");
    const char *text = snapshot(textf("%d", jvm->pid), textf("--view %s", view));
    assert_contains(text, textf("%d  KnownRate  JDK 17", jvm->pid));
    assert_contains(text, "% of 64.0 MiB.");
    child_stop(jvm);
}

static void test_each_format_has_the_size_asked_for(void **state)
{
    const char *file = capture();
    size_t lines = 0;
    for (const char *at = snapshot(file, "--size 80x24 --ascii"); *at != '\0'; at++) {
        require(*at == '\n' || (*at >= ' ' && *at <= '~'));
        lines += *at == '\n';
    }
    assert_int_equal(lines, 24);
    assert_contains(snapshot(file, "--format svg --size 80x24"), "width=\"820\" height=\"500\"");
    assert_contains(snapshot(file, "--format ansi"), ";38;5;");
    assert_lacks(snapshot(file, "--format ansi --theme monochrome"), ";38;");
    assert_contains(snapshot(file, "--view runtime"), "OpenJDK 64-Bit Server VM");
}

static void test_bad_options_are_refused(void **state)
{
    static const char *const sizes[] = {"80", "80x", "0x24", "80x24x1", "80x-1", "9999x9", "''"};
    const char *file = capture();
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_refusal(run_heaptop(textf("snapshot %s --size %s", file, sizes[i])), 2, "120x36");
    }
    assert_refusal(run_heaptop(textf("snapshot %s --at 1h", file)), 2, "past the end");
    assert_refusal(run_heaptop(textf("snapshot %s >/dev/full", file)), 1, "no space");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_live_process_is_watched_until_rates_exist),
        cmocka_unit_test(test_each_format_has_the_size_asked_for),
        cmocka_unit_test(test_bad_options_are_refused),
    };
    return run_tests_in(tests);
}
