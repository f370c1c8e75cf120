/* An ordinary user and their own JVM, where ptrace_scope is 1. */
#include "live/support/exports.h"

#define AS_NOBODY "setpriv --reuid=65534 --regid=65534 --clear-groups env HOME=/tmp "
#define WORKLOAD "-XX:+UseG1GC -Xms64m -Xmx64m Sleeper"

static bool has_regions(const json_t *frame)
{
    return json_array_size(json_object_get(json_object_get(frame, "tables"), "regions")) > 0;
}

static void the_user_sees_what_jstat_does_and_is_told_how_to_see_all(void **state)
{
    assert_string_equal(read_file("/proc/sys/kernel/yama/ptrace_scope", NULL), "1\n");
    struct child *jvm = child_start(textf("exec " AS_NOBODY "%s", jvm_command(17, WORKLOAD)));
    child_wait_for(jvm, "READY");
    const char *options = textf("-gccapacity %d | xargs", jvm->pid);
    assert_string_equal(
        run_shell(textf(AS_NOBODY HEAPTOP_PROGRAM " stat %s", options)).output,
        run_shell(textf(AS_NOBODY "%s -J-Xint %s", jdk_tool(17, "jstat"), options)).output);

    const json_t *frame = exported_frame(AS_NOBODY, "", jvm->pid);
    assert_same(exported_number(frame, "heap.max"), 64 * MIB);
    assert_near(exported_number(frame, "process.rss"), kernel_bytes(jvm->pid, "status", "VmRSS"),
                MIB);
    require(!has_regions(frame) && isnan(exported_number(frame, "lock.time")));
    const char *remedy =
        textf("run 'sudo heaptop %d', or start the JVM with 'heaptop -- java ...'", jvm->pid);
    static const char *const commands[] = {"doctor", "stacks", "heap", "snapshot --view regions"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *said =
            run_shell(textf(AS_NOBODY HEAPTOP_PROGRAM " %s %d 2>&1 | tr -s ' \\n' ' '", commands[i],
                            jvm->pid))
                .output;
        assert_contains(said, "Yama");
        assert_contains(said, remedy);
    }

    require(has_regions(exported_frame("", "", jvm->pid)));
    child_stop(jvm);
}

static void a_jvm_that_heaptop_has_started_can_be_read(void **state)
{
    const struct outcome outcome =
        run_shell(textf("(sleep 8; echo exit 0) | " AS_NOBODY HEAPTOP_PROGRAM
                        " export --interval 1s --metrics regions.count -- %s",
                        jvm_command(17, WORKLOAD)));
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.output, "\"regions.count\":64");
    assert_lacks(outcome.errors, "Yama");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_user_sees_what_jstat_does_and_is_told_how_to_see_all),
        cmocka_unit_test(a_jvm_that_heaptop_has_started_can_be_read),
    };
    return run_tests_in(tests);
}
