/* What the agent leaves behind, and what it does when the JVM does not answer. */
#include "live/support/agent_checks.h"
#include "source/jvm/attach/listener.h"
#include "support/isolation.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define SMALL "-Xmx32m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 "
#define IS_OK(source) "\"" source "\",\"state\":\"ok\""

static struct child *export_sources(const char *arguments)
{
    return child_start(textf("exec " HEAPTOP_PROGRAM " export --metrics sources %s", arguments));
}

static void use_once(const struct child *jvm, const char *flag, const char *is_ok)
{
    struct child *heaptop = export_sources(textf("%d %s", jvm->pid, flag));
    child_wait_for(heaptop, is_ok);
    child_stop(heaptop);
}

static void a_stopped_jvm_is_not_waited_for(void **state)
{
    struct child *jvm = jvm_start(17, SMALL "Sleeper");
    use_once(jvm, "--agent", IS_OK("agent"));
    kill(jvm->pid, SIGSTOP);
    wait_until(run_shell(textf("grep -q 'State:.T' /proc/%d/status", jvm->pid)).status == 0);
    struct child *heaptop = export_sources(textf("%d --agent --attach", jvm->pid));
    assert_contains(child_wait_for(heaptop, "\"agent\",\"state\":\"unavailable\""),
                    "\"agent\",\"state\":\"unavailable\",\"detail\":\"the JVM is stopped\"");
    kill(jvm->pid, SIGCONT);
    child_wait_for(heaptop, IS_OK("agent"));
    child_stop(heaptop);
    child_stop(jvm);
}

/* The JVM serves one client at a time, so one that says nothing is as good as a long pause. */
static int keep_busy(const struct child *jvm)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/tmp/.java_pid%d", jvm->pid);
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    require(connect(fd, (const struct sockaddr *)&address, sizeof address) == 0);
    return fd;
}

static void frames_and_the_end_come_before_a_silent_jvm_times_out(void **state)
{
    struct child *jvm = jvm_start(17, SMALL "Sleeper");
    use_once(jvm, "--attach", IS_OK("attach"));
    const int client = keep_busy(jvm);
    const struct outcome outcome =
        run_heaptop(textf("export %d --attach --agent --count 2 --metrics sources", jvm->pid));
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.output, "\"agent\",\"state\":\"starting\"");
    assert_lacks(outcome.output, "\"agent\",\"state\":\"unavailable\"");

    struct sampler *sampler = watch(jvm->pid, 0);
    const _Atomic double closed = 0;
    const struct attach_target target = {.process = sampler_process(sampler),
                                         .give_up_at = &closed};
    struct buffer reply = {0};
    struct error err;
    assert_int_equal(attach_command(&target, "VM.version", INFINITY, &reply, &err),
                     ATTACH_UNANSWERED);
    buffer_free(&reply);
    watch_end(sampler);
    close(client);
    child_stop(jvm);
}

static const char *library_folders(void)
{
    return run_shell("ls -d /tmp/heaptop-agent-*").output;
}

static pid_t child_of(const struct child *parent)
{
    return (pid_t)strtol(run_shell(textf("pgrep -P %d", parent->pid)).output, NULL, 10);
}

static void the_next_run_removes_only_the_folders_that_nobody_uses(void **state)
{
    isolation_require();
    const char *command = textf("--agent -- %s", jvm_command(17, SMALL "Sleeper"));
    struct child *killed = export_sources(command);
    child_wait_for(killed, IS_OK("agent"));
    const pid_t orphan = child_of(killed);
    kill(killed->pid, SIGKILL);
    child_wait(killed);
    const char *left = library_folders();
    assert_contains(left, "heaptop-agent-");

    /* The JVM that runs on may yet start another with the same -agentpath. */
    struct child *living = export_sources(command);
    child_wait_for(living, IS_OK("agent"));
    assert_contains(library_folders(), left);
    kill(orphan, SIGKILL);
    wait_until(kill(orphan, 0) != 0);
    require(run_shell("cd /tmp && mkdir -m 700 kept heaptop-agent-notes "
                      "heaptop-agent-{0,1}000000000000000 && "
                      "touch kept/libheaptop-agent.so heaptop-agent-0000000000000000/notes && "
                      "chown 4321 heaptop-agent-1000000000000000 && "
                      "ln -s kept heaptop-agent-2000000000000000")
                .status == 0);
    const char *others = run_shell(textf("ls -d /tmp/heaptop-agent-* | grep -vxF %s", left)).output;

    struct child *jvm = jvm_start(17, SMALL "Sleeper");
    use_once(jvm, "--agent", IS_OK("agent"));
    assert_string_equal(library_folders(), others);
    require(access("/tmp/kept/libheaptop-agent.so", F_OK) == 0);
    child_stop(jvm);
    child_stop(living);
}

/* HotSpot's own switch for reporting each mount and unmount. */
static bool reports_switches(pid_t pid)
{
    const char *byte =
        run_shell(
            textf("read -r range _ _ _ _ library < <(grep -m1 libjvm.so /proc/%d/maps) && "
                  "at=$(nm $library | grep _VTMS_notify_jvmti_eventsE | cut -d' ' -f1) && "
                  "dd if=/proc/%d/mem bs=1 count=1 skip=$((0x${range%%-*} + 0x$at)) | od -An -tu1",
                  pid, pid))
            .output;
    require(byte[0] != '\0');
    return strtol(byte, NULL, 10) != 0;
}

static void barriers_give_zeros_and_leave_virtual_threads_alone(void **state)
{
    struct child *heaptop = child_start(textf(
        "exec " HEAPTOP_PROGRAM " export --barriers --metrics 'slow=max(threads.barrier_slow),"
        "copied=max(threads.copied_bytes)' -- %s",
        jvm_command(21, "-Xmx256m -XX:+UseShenandoahGC Sleeper")));
    wait_until(strstr(child_errors(heaptop), "READY") != NULL);
    const pid_t pid = child_of(heaptop);
    require(!reports_switches(pid));
    child_wait_for(heaptop, "\"slow\":0,\"copied\":0");

    struct sampler *sampler = watch_allocations(pid, 0);
    require(reports_switches(pid));
    sampler_close(sampler);
    child_stop(heaptop);
}

static void the_flag_says_beforehand_what_it_costs_for_good(void **state)
{
    assert_contains(run_heaptop("export --help | tr -s ' \\n' ' '").output,
                    "slows virtual threads");
    const char *on_a_terminal = "script -qec '" HEAPTOP_PROGRAM " export 999999 --agent' /dev/null";
    assert_contains(run_shell(on_a_terminal).output, "slows each switch of a virtual thread");
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stopped_jvm_is_not_waited_for),
        cmocka_unit_test(frames_and_the_end_come_before_a_silent_jvm_times_out),
        cmocka_unit_test(the_next_run_removes_only_the_folders_that_nobody_uses),
        cmocka_unit_test(barriers_give_zeros_and_leave_virtual_threads_alone),
        cmocka_unit_test(the_flag_says_beforehand_what_it_costs_for_good),
    };
    return run_tests_in(tests);
}
