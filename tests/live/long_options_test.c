/* Options that the JVM's counters cut short, and that its command line lacks. */
#include "support/jvm.h"
#include "support/testing.h"

static const char *properties(size_t count)
{
    const char *text = "";
    for (size_t i = 0; i < count; i++) {
        text = textf("%s-Dsome.property.number%03zu=true ", text, i);
    }
    return text;
}

static const char *exported(const struct child *jvm, const char *options)
{
    const struct outcome outcome = run_heaptop(
        textf("export %d --count 1 --metrics 'jvm.*,gclog.path,sources' %s", jvm->pid, options));
    assert_int_equal(outcome.status, 0);
    return outcome.output;
}

static void they_are_whole_from_memory_and_marked_without_it(void **state)
{
    const char *log = scratch_path("tool.log");
    const char *options = textf("%s-Xlog:gc*:file=%s", properties(50), log);
    const char *argument = textf("%02000d", 7);
    struct child *jvm = child_start(textf("JAVA_TOOL_OPTIONS='%s' exec %s", options,
                                          jvm_command(17, textf("Sleeper %s", argument))));
    child_wait_for(jvm, "READY");
    const char *whole = exported(jvm, "--show-secrets");
    assert_contains(whole, textf("\"jvm.arguments\":\"%s\"", options));
    assert_contains(whole, textf("\"jvm.command\":\"Sleeper %s\"", argument));
    assert_contains(whole, textf("\"gclog.path\":\"%s\"", log));

    const char *cut = exported(jvm, "--no-memory");
    assert_contains(cut, textf("\"jvm.arguments\":\"%s...\"", properties(33)));
    assert_contains(cut, "\"jvm.arguments\":\"lower_bound\"");
    assert_contains(cut, "only some of the JVM's options can be read");
    child_stop(jvm);
}

static void a_log_is_found_past_what_a_frame_keeps(void **state)
{
    const char *log = scratch_path("file.log");
    const char *file = scratch_text("options", textf("%s-Xlog:gc:file=%s", properties(600), log));
    struct child *jvm = jvm_start(17, textf("@%s Sleeper", file));
    const char *output = exported(jvm, "");
    assert_contains(output, textf("\"gclog.path\":\"%s\"", log));
    assert_contains(output, "=true ...\"");
    child_stop(jvm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_are_whole_from_memory_and_marked_without_it),
        cmocka_unit_test(a_log_is_found_past_what_a_frame_keeps),
    };
    return run_tests_in(tests);
}
