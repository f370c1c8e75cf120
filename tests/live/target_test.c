/* How the program finds its TARGET, and how a watch with no screen ends. */
#include "../unit/session/support/story.h"
#include "support/jvm.h"

#include <signal.h>

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text != '\0'; text++) {
        count += *text == '\n';
    }
    return count;
}

static void assert_frames(struct outcome outcome, size_t count)
{
    assert_string_equal(outcome.errors, "");
    assert_same(outcome.status, 0);
    assert_same(count_lines(outcome.output), count);
}

static void test_bad_targets_and_flags_get_one_line(void **state)
{
    const char *recording = story_record("good.rec", 5);
    assert_refusal(run_heaptop("export 99999999"), 1, "99999999");
    assert_refusal(run_heaptop("export no-such-main-class"), 1, "no-such-main-class");
    assert_refusal(run_heaptop("export ./missing.rec"), 1, "no such file");
    assert_refusal(run_heaptop(textf("export %s", scratch_path(""))), 1, "there is no GC log in");
    assert_refusal(run_heaptop(textf("export %s", scratch_text("empty", ""))), 1, "is empty");
    assert_refusal(run_heaptop(textf("export %s", scratch_text("prose", "hello\n"))), 1, "prose");
    assert_refusal(run_heaptop("export - </dev/null"), 1, "standard input is empty");
    assert_refusal(run_heaptop("export ''"), 2, "no target");
    assert_refusal(run_heaptop(textf("export %s --interval 0", recording)), 2, "--interval");
    assert_refusal(run_heaptop(textf("export %s --duration 0", recording)), 2, "--duration");
    assert_refusal(run_heaptop("export -- /no/such/program"), 1, "/no/such/program");
    assert_refusal(run_heaptop("export -- sh -c 'exit 7'"), 7, "JVM");
}

static void test_a_command_is_guessed_at(void **state)
{
    assert_refusal(run_heaptop("recrod"), 1, "did you mean 'heaptop record'?");
    assert_contains(run_heaptop("help record").output, "Usage: heaptop record");
}

static void test_export_follows_the_config(void **state)
{
    const char *config = scratch_text(
        "slow.yaml", "interval: 700ms\nalerts: [{name: resident, when: process.rss > 0}]\n");
    const struct outcome outcome = run_shell(
        textf("exec %s export $$ --any --duration 1s --config %s", HEAPTOP_PROGRAM, config));
    assert_same(outcome.status, 0);
    assert_in_range(count_lines(outcome.output), 1, 3);
    assert_contains(outcome.output, "resident");
}

static void test_files_are_told_by_content_wherever_they_come_from(void **state)
{
    const char *recording = story_record("named-like.log", 250);
    assert_frames(run_heaptop(textf("export %s", recording)), 250);
    assert_frames(run_heaptop(textf("export - <%s", recording)), 250);
    assert_frames(run_shell(textf("cat %s | %s export -", recording, HEAPTOP_PROGRAM)), 250);
    assert_frames(run_shell(textf("%s export - <%s/tests/data/captures/jdk17-g1.hsperf.gz",
                                  HEAPTOP_PROGRAM, SOURCE_ROOT)),
                  1);
    story_record("99999999", 3);
    assert_frames(
        run_shell(textf("cd %s && %s export 99999999", scratch_path(""), HEAPTOP_PROGRAM)), 3);
}

static void test_damage_is_a_warning(void **state)
{
    size_t length = 0;
    char *bytes = read_file(story_record("whole.rec", 1000), &length);
    memset(bytes + length / 2, 0, 64);
    const struct outcome outcome =
        run_heaptop(textf("export %s", scratch_file("damaged.rec", bytes, length)));
    assert_refusal(outcome, 0, "damaged.rec");
    assert_in_range(count_lines(outcome.output), 700, 999);
}

static void test_a_signal_ends_a_watch_with_one_last_frame(void **state)
{
    static const int signals[] = {SIGINT, SIGTERM};
    struct child *target = child_start("exec sleep 600");
    assert_refusal(run_heaptop(textf("export %d", target->pid)), 1, "JVM");
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct child *watcher = child_start(
            textf("exec %s export --any --interval 1h %d", HEAPTOP_PROGRAM, target->pid));
        child_wait_for(watcher, "}\n");
        kill(watcher->pid, signals[i]);
        assert_same(child_wait(watcher), 0);
        assert_same(count_lines(child_output(watcher)), 2);
    }
    child_stop(target);
}

/* A jar is both a file and a part of the name of the JVM that runs it. */
static void test_a_jvm_is_found_by_its_jar(void **state)
{
    const char *name = textf("orders-%.0f.jar", clock_wall() * 1e6);
    const char *in_folder = textf("cd %s &&", scratch_path(""));
    const char *jar = jdk_tool(17, "jar");
    const char *make = textf("%s cp %s %s && %s --update --file %s --main-class KnownRate",
                             in_folder, WORKLOADS_JAR, name, jar, name);
    assert_same(run_shell(make).status, 0);
    const char *run = textf("%s exec %s -Xmx32m -jar %s seconds=0 retain=1 idle:1:1024", in_folder,
                            jdk_tool(17, "java"), name);
    const char *export = textf("%s %s export --count 1 %s", in_folder, HEAPTOP_PROGRAM, name);

    struct child *first = child_start(run);
    child_wait_for(first, "READY");
    const struct outcome outcome = run_shell(export);
    assert_frames(outcome, 1);
    assert_contains(outcome.output, textf("\"pid\":%d,", first->pid));

    struct child *second = child_start(run);
    child_wait_for(second, "READY");
    assert_refusal(run_shell(export), 2, textf("%d", second->pid));
    child_stop(first);
    child_stop(second);
}

static void test_a_refused_source_is_told_once(void **state)
{
    struct child *jvm = jvm_start(
        17, "-Xmx32m -XX:+DisableAttachMechanism KnownRate seconds=0 retain=1 idle:1:1024");
    const struct outcome outcome = run_heaptop(textf("export --attach --count 5 %d", jvm->pid));
    assert_refusal(outcome, 0, "ttach");
    assert_same(count_lines(outcome.output), 5);
    child_stop(jvm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_bad_targets_and_flags_get_one_line),
        cmocka_unit_test(test_a_command_is_guessed_at),
        cmocka_unit_test(test_export_follows_the_config),
        cmocka_unit_test(test_files_are_told_by_content_wherever_they_come_from),
        cmocka_unit_test(test_damage_is_a_warning),
        cmocka_unit_test(test_a_signal_ends_a_watch_with_one_last_frame),
        cmocka_unit_test(test_a_jvm_is_found_by_its_jar),
        cmocka_unit_test(test_a_refused_source_is_told_once),
    };
    return run_tests_in(tests);
}
