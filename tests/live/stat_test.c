#include "support/jstat.h"
#include "support/jvm.h"
#include "support/testing.h"

#include <signal.h>

#define CAPTURES SOURCE_ROOT "/tests/data/captures/"

static void test_a_capture_gives_what_jstat_gave(void **state)
{
    const struct jvm_setup *setup = *state;
    const char *script = textf(
        "for option in gcutil gc gccause gccapacity class compiler; do echo \"# jstat -$option\"; "
        "'%s' stat -$option file:" CAPTURES "%s.hsperf.gz; done",
        HEAPTOP_PROGRAM, setup->label);
    assert_same_fields(run_shell(script).output,
                       read_file(textf(CAPTURES "%s.jstat.txt", setup->label), NULL));
}

static void test_a_live_jvm_gives_what_jstat_gives(void **state)
{
    struct child *jvm = jvm_start(17, "-XX:+UseG1GC -Xmx64m KnownRate seconds=0 report=500 gcAt=0");
    child_wait_for(jvm, "TOTAL");
    kill(jvm->pid, SIGSTOP);
    assert_stat_equals_jstat(17, textf("-h2 %d 10ms 3", jvm->pid));
    child_stop(jvm);
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; (text = strchr(text, '\n')) != NULL; text++) {
        count++;
    }
    return count;
}

static void test_a_file_takes_a_timestamp_and_an_interval(void **state)
{
    const struct outcome outcome =
        run_heaptop("stat -class -t -h 2 -J-Xmx8m file://" CAPTURES "jdk17-g1.hsperf.gz 1 3");
    assert_int_equal(count_lines(outcome.output), 5);
    assert_contains(outcome.output, "Timestamp");
    assert_contains(outcome.output, " 3.3    940 ");
}

static void test_bad_arguments_are_named(void **state)
{
    assert_refusal(run_heaptop("stat -gcutl 1"), 2, "unknown option '-gcutl'");
    assert_refusal(run_heaptop("stat -gc -class 1"), 2, "only one");
    assert_refusal(run_heaptop("stat -gc"), 2, "for example");
    assert_refusal(run_heaptop("stat -gc 1 5m"), 2, "not an interval");
    assert_refusal(run_heaptop("stat -gc 1 1s none"), 2, "not a count");
    assert_refusal(run_heaptop("stat -gc 1@elsewhere"), 2, "ssh");
    assert_refusal(run_heaptop("stat -gc 4194305"), 1, "no process");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_live_jvm_gives_what_jstat_gives),
        cmocka_unit_test(test_a_file_takes_a_timestamp_and_an_interval),
        cmocka_unit_test(test_bad_arguments_are_named),
    };
    return run_tests_in(tests) +
           run_test_on_setups("stat", test_a_capture_gives_what_jstat_gave, NULL);
}
