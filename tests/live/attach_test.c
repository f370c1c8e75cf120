/* Whatever --attach meets, the target lives and its console stays silent. */
#include "live/support/waits_checks.h"
#include "source/jvm/attach/listener.h"

#include <signal.h>
#include <unistd.h>

#define SMALL "-Xmx32m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 "

enum { JDK = 17, NOBODY = 65534 };

static void assert_unharmed(struct child *jvm)
{
    child_send(jvm, "jar " WORKLOADS_JAR "\n");
    child_wait_for(jvm, "OPENED");
    assert_string_equal(child_output(jvm), "READY\nOPENED\n");
    assert_string_equal(child_errors(jvm), "");
    require(access(textf("/tmp/.attach_pid%d", jvm->pid), F_OK) != 0);
}

static const char *outputs_of(const struct child *jvm)
{
    const struct outcome outcome =
        run_shell(textf("%s %d VM.log list | grep '^ #'", jdk_tool(JDK, "jcmd"), jvm->pid));
    assert_int_equal(outcome.status, 0);
    return outcome.output;
}

/* The log of heaptop's that the JVM has open, or NULL. */
static const char *open_log_of(const struct child *jvm)
{
    const char *path =
        run_shell(textf("readlink /proc/%d/fd/* | grep heaptop-log- | tr -d '\\n'", jvm->pid))
            .output;
    return path[0] != '\0' ? path : NULL;
}

static struct sampler *attach_to(const struct child *jvm)
{
    struct sampler *sampler = watch(jvm->pid, REQUEST_ATTACH);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, source_is(frame, "attach", "ok"));
    return sampler;
}

static void assert_refused(struct sampler *sampler, const char *reason)
{
    const struct frame *frame = NULL;
    watch_until(sampler, frame, source_is(frame, "attach", "unavailable"));
    assert_contains(cell_text(frame, "sources", "attach", "detail"), reason);
}

static void the_owners_logging_is_left_as_it_was(void **state)
{
    struct child *jvm = jvm_start(JDK, textf(SMALL "-Xlog:gc:%s Sleeper", scratch_path("own.log")));
    struct sampler *first = attach_to(jvm);
    const char *path = open_log_of(jvm);
    require(path != NULL);
    struct sampler *second = attach_to(jvm);
    watch_end(second);
    assert_string_equal(open_log_of(jvm), path);

    sampler_request(first, REQUEST_ATTACH, false);
    const struct frame *frame = NULL;
    watch_until(first, frame, source_is(frame, "attach", "off"));
    require(access(path, F_OK) != 0);
    const char *outputs = outputs_of(jvm);
    assert_lacks(outputs, "heaptop-log-");
    assert_contains(outputs, "stdout all=warning");
    assert_contains(outputs, "own.log all=off,gc=info");
    watch_end(first);
    assert_unharmed(jvm);
    child_stop(jvm);
}

static void what_a_killed_heaptop_left_is_cleared(void **state)
{
    struct child *jvm = jvm_start(JDK, SMALL "Sleeper");
    struct child *heaptop =
        child_start(textf("exec " HEAPTOP_PROGRAM " export %d --attach", jvm->pid));
    child_wait_for(heaptop, "\n");
    wait_until(open_log_of(jvm) != NULL);
    const char *left = open_log_of(jvm);
    kill(heaptop->pid, SIGKILL);
    child_wait(heaptop);
    require(access(left, F_OK) == 0);

    assert_int_equal(run_heaptop(textf("export %d --attach --count 2", jvm->pid)).status, 0);
    assert_null(open_log_of(jvm));
    require(access(left, F_OK) != 0);
    assert_unharmed(jvm);
    child_stop(jvm);
}

static void a_jvm_that_disables_attach_gets_no_signal(void **state)
{
    struct child *jvm = jvm_start(JDK, SMALL "-XX:+DisableAttachMechanism Sleeper");
    struct sampler *sampler = watch(jvm->pid, REQUEST_ATTACH);
    assert_refused(sampler, "DisableAttachMechanism");
    watch_end(sampler);
    assert_unharmed(jvm);
    child_stop(jvm);
}

static void a_jvm_with_xrs_is_reached_only_by_its_socket(void **state)
{
    struct child *jvm = jvm_start(JDK, SMALL "-Xrs Sleeper");
    watch_end(attach_to(jvm));
    require(unlink(textf("/tmp/.java_pid%d", jvm->pid)) == 0);
    struct sampler *sampler = watch(jvm->pid, REQUEST_ATTACH);
    assert_refused(sampler, "-Xrs");
    watch_end(sampler);
    assert_unharmed(jvm);
    child_send(jvm, "exit 0\n");
    child_wait(jvm);
}

static void stop(const struct child *jvm, struct sampler *sampler)
{
    kill(jvm->pid, SIGSTOP);
    wait_until(listener_is_stopped(sampler_process(sampler)));
}

static void a_stopped_jvm_is_waited_for_and_still_cleaned_up(void **state)
{
    struct child *jvm = jvm_start(JDK, SMALL "Sleeper");
    struct sampler *sampler = watch(jvm->pid, REQUEST_ATTACH);
    stop(jvm, sampler);
    assert_refused(sampler, "stopped");
    kill(jvm->pid, SIGCONT);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, source_is(frame, "attach", "ok"));
    stop(jvm, sampler);
    watch_end(sampler);
    kill(jvm->pid, SIGCONT);
    wait_until(open_log_of(jvm) == NULL);
    assert_unharmed(jvm);
    child_stop(jvm);
}

static void a_starting_jvm_survives(void **state)
{
    struct child *jvm = child_start(textf("exec %s", jvm_command(11, SMALL "Sleeper")));
    struct process process;
    struct error err;
    assert_ok(process_open(&process, jvm->pid, &err), &err);
    struct buffer reply = {0};
    const struct attach_target unproven = attach_target_of(&process, &(struct scalars){0});
    assert_int_equal(attach_command(&unproven, "VM.version", 1, &reply, &err), ATTACH_FAILED);
    const struct outcome outcome = run_heaptop(textf("export %d --attach --count 3", jvm->pid));
    require(outcome.status == 0 || outcome.errors[0] != '\0');
    child_wait_for(jvm, "READY");
    assert_unharmed(jvm);
    buffer_free(&reply);
    process_close(&process);
    child_stop(jvm);
}

static void a_process_that_is_no_jvm_survives(void **state)
{
    struct child *shell = child_start("trap 'echo QUIT' QUIT; echo READY; read a; echo $a; read a");
    child_wait_for(shell, "READY");
    assert_refusal(run_heaptop(textf("export %d --attach --count 1", shell->pid)), 1, "JVM");
    struct process process;
    struct error err;
    assert_ok(process_open(&process, shell->pid, &err), &err);
    struct buffer reply = {0};
    const struct attach_target mistaken = {.process = &process, .support = ATTACH_ENABLED};
    assert_int_equal(attach_command(&mistaken, "VM.version", 1, &reply, &err), ATTACH_FAILED);
    assert_contains(err.cause, "no HotSpot JVM");
    child_send(shell, "alive\n");
    child_wait_for(shell, "alive");
    assert_string_equal(child_output(shell), "READY\nalive\n");
    buffer_free(&reply);
    process_close(&process);
    child_stop(shell);
}

static void every_sign_of_danger_forbids_the_signal(void **state)
{
    static const struct {
        enum attach_support support;
        const char *state, *pending, *ignored, *caught, *reason;
    } cases[] = {
        {ATTACH_ENABLED, "S", "0", "0", "1005ccf", NULL},
        {ATTACH_UNKNOWN, "S", "0", "0", "1005ccf", "starting"},
        {ATTACH_ENABLED, "R", "0", "0", "1005ccb", "SIGQUIT"},
        {ATTACH_ENABLED, "S", "0", "4", "1005ccf", "SIGQUIT"},
        {ATTACH_ENABLED, "t", "0", "0", "1005ccf", "stopped"},
        {ATTACH_ENABLED, "D", "4", "0", "1005ccf", "earlier signal"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct signal_evidence evidence = {
            true, cases[i].support,
            textf("Name:\tjava\nState:\t%s\nShdPnd:\t%s\nSigIgn:\t%s\nSigCgt:\t%s\n",
                  cases[i].state, cases[i].pending, cases[i].ignored, cases[i].caught)};
        struct error err = {0};
        assert_int_equal(listener_may_signal(&evidence, &err), cases[i].reason == NULL);
        assert_contains(err.cause, cases[i].reason != NULL ? cases[i].reason : "");
    }
}

static void assert_commands_work(const struct child *jvm, const char *version)
{
    struct sampler *sampler = watch(jvm->pid, 0);
    const struct attach_target target =
        attach_target_of(sampler_process(sampler), &watch_next(sampler)->counters);
    struct buffer reply = {0};
    struct error err;
    assert_ok(attach_command(&target, "VM.version", DEADLINE, &reply, &err) == ATTACH_DONE, &err);
    assert_contains(buffer_text(&reply), version);
    assert_int_equal(attach_command(&target, "No.such", DEADLINE, &reply, &err), ATTACH_FAILED);
    assert_contains(err.cause, "Unknown diagnostic command");
    assert_int_equal(attach_command(&target, textf("%2000d", 1), DEADLINE, &reply, &err),
                     ATTACH_FAILED);
    assert_int_equal(attach_command(&target, "VM.version", 0, &reply, &err), ATTACH_UNANSWERED);
    buffer_free(&reply);
    watch_end(sampler);
}

static void jdk_8_takes_commands_but_has_no_log_to_start(void **state)
{
    struct child *jvm = jvm_start(8, SMALL "Sleeper");
    struct sampler *sampler = watch(jvm->pid, REQUEST_ATTACH);
    assert_refused(sampler, "JDK 8");
    watch_end(sampler);
    assert_commands_work(jvm, "JDK 8");
    assert_unharmed(jvm);
    child_stop(jvm);
}

static void root_reaches_another_users_jvm(void **state)
{
    if (geteuid() != 0) {
        skip_without("root");
    }
    need_workloads();
    const char *jar = scratch_path("workloads.jar");
    assert_int_equal(run_shell(textf("install -m 644 " WORKLOADS_JAR " %s", jar)).status, 0);
    struct child *jvm = child_start(textf(
        "cd / && exec setpriv --reuid %d --regid %d --clear-groups %s -cp %s " SMALL "Sleeper",
        NOBODY, NOBODY, jdk_tool(JDK, "java"), jar));
    child_wait_for(jvm, "READY");
    struct sampler *sampler = attach_to(jvm);
    const char *path = open_log_of(jvm);
    watch_end(sampler);
    require(path != NULL && access(path, F_OK) != 0);
    assert_commands_work(jvm, "JDK 17");
    assert_int_equal(geteuid(), 0);
    assert_string_equal(child_output(jvm), "READY\n");
    child_stop(jvm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_owners_logging_is_left_as_it_was),
        cmocka_unit_test(what_a_killed_heaptop_left_is_cleared),
        cmocka_unit_test(a_jvm_that_disables_attach_gets_no_signal),
        cmocka_unit_test(a_jvm_with_xrs_is_reached_only_by_its_socket),
        cmocka_unit_test(a_stopped_jvm_is_waited_for_and_still_cleaned_up),
        cmocka_unit_test(a_starting_jvm_survives),
        cmocka_unit_test(a_process_that_is_no_jvm_survives),
        cmocka_unit_test(every_sign_of_danger_forbids_the_signal),
        cmocka_unit_test(jdk_8_takes_commands_but_has_no_log_to_start),
        cmocka_unit_test(root_reaches_another_users_jvm),
    };
    return run_tests_in(tests);
}
