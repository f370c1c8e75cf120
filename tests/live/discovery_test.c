/* Finding JVMs, refusing what is none, and harming neither. */
#include "support/frames.h"
#include "support/isolation.h"
#include "support/jvm.h"

#include <fcntl.h>
#include <jansson.h>
#include <pwd.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#define AS_NOBODY "setpriv --reuid=65534 --regid=65534 --clear-groups "
#define AS_DAEMON "setpriv --reuid=1 --regid=1 --clear-groups "

static void need_root(void)
{
    if (geteuid() != 0) {
        skip_without("root");
    }
}

/* A copy that other users can reach, wherever the build is. */
static const char *public_copy(const char *path)
{
    const char *copy = scratch_path(strrchr(path, '/') + 1);
    assert_int_equal(run_shell(textf("cp -n '%s' '%s'; chmod a+rx '%s'", path, copy, copy)).status,
                     0);
    return copy;
}

/* A field of the pid's entry in `list`, as text; NULL when the pid or the field is not there. */
static const char *listed(const char *prefix, pid_t pid, const char *field)
{
    const struct outcome outcome =
        run_shell(textf("%s'%s' list --format json", prefix, public_copy(HEAPTOP_PROGRAM)));
    assert_int_equal(outcome.status, 0);
    json_t *list = json_loads(outcome.output, 0, NULL);
    require(json_is_array(list));
    const char *found = NULL;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        const json_t *value = json_object_get(entry, field);
        if (json_integer_value(json_object_get(entry, "pid")) == pid && value != NULL) {
            found = json_is_string(value) ? textf("%s", json_string_value(value))
                                          : textf("%s", json_is_true(value) ? "true" : "false");
        }
    }
    json_decref(list);
    return found;
}

static const char *counter_file_of(pid_t pid)
{
    return textf("/tmp/hsperfdata_%s/%d", getpwuid(geteuid())->pw_name, pid);
}

static struct outcome export_once(const char *target)
{
    return run_heaptop(textf("export --count 1 --no-memory %s", target));
}

/* A JVM whose name no other on the host has. */
static struct child *start_named(const char *name)
{
    const char *jar = scratch_path(textf("%s-%d.jar", name, getpid()));
    run_shell(textf("cp '%s' '%s' && '%s' ufe '%s' Sleeper", WORKLOADS_JAR, jar,
                    jdk_tool(17, "jar"), jar));
    return jvm_start(17, textf("-jar '%s'", jar));
}

static void test_a_jvm_is_found_by_a_part_of_its_name(void **state)
{
    struct child *orders = start_named("orders");
    struct child *users = start_named("users");
    assert_string_equal(listed("", orders->pid, "name"), textf("orders-%d.jar", getpid()));
    assert_contains(run_heaptop("list").output, textf("users-%d.jar", getpid()));
    assert_contains(export_once(textf("ORDERS-%d", getpid())).output,
                    textf("\"pid\":%d,", orders->pid));
    const struct outcome several = export_once(textf("ers-%d", getpid()));
    assert_contains(several.errors, "matches 2 processes");
    assert_refusal(several, 2, textf("%d", users->pid));
    assert_refusal(export_once("no-jvm-has-this-name"), 1, "heaptop list");
    assert_refusal(export_once("4194305"), 1, "no process has pid 4194305");
    child_stop(orders);
    child_stop(users);
}

static struct child *start_server(const char *base, long *port)
{
    struct child *jvm =
        jvm_start(17, textf("-Dcatalina.base=/srv/%s -Ddb.user=hunter2 Sleeper", base));
    child_send(jvm, "listen\n");
    child_wait_for(jvm, "PORT ");
    wait_until(text_ends_with(child_output(jvm), "\n"));
    *port = strtol(child_wait_for(jvm, "PORT ") + strlen("PORT "), NULL, 10);
    return jvm;
}

static void test_jvms_of_one_main_class_are_told_apart(void **state)
{
    isolation_require();
    static const char *const bases[] = {"shop", "shop-eu"};
    long ports[2];
    struct child *jvms[] = {start_server(bases[0], &ports[0]), start_server(bases[1], &ports[1])};
    const char *list = run_heaptop("list | cut -c 1-80").output;
    const struct outcome several = export_once("tomcat");
    for (size_t i = 0; i < COUNT_OF(jvms); i++) {
        const char *pid = textf("\"pid\":%d,", jvms[i]->pid);
        assert_contains(list, textf("%d  %-10s :%ld ", jvms[i]->pid, bases[i], ports[i]));
        assert_string_equal(listed("", jvms[i]->pid, "base"), bases[i]);
        assert_contains(export_once(bases[i]).output, pid);
        assert_contains(export_once(textf(":%ld", ports[i])).output, pid);
        assert_refusal(several, 2, textf("%d tomcat %s :%ld", jvms[i]->pid, bases[i], ports[i]));
    }
    assert_refusal(export_once(":1"), 1, "listens on port 1");
    assert_lacks(run_heaptop("list --format json").output, "hunter2");
    child_stop(jvms[0]);
    child_stop(jvms[1]);
}

static void test_a_jvm_with_no_counter_file_is_listed_with_the_reason(void **state)
{
    static const char *const flags[] = {"-XX:+PerfDisableSharedMem", "-XX:-UsePerfData"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        struct child *jvm = jvm_start(17, textf("%s Sleeper", flags[i]));
        assert_contains(listed("", jvm->pid, "problem"), "publishes no counter file");
        assert_string_equal(listed("", jvm->pid, "name"), "Sleeper");
        const struct outcome outcome = export_once(textf("%d", jvm->pid));
        assert_refusal(outcome, 1, flags[i]);
        assert_contains(outcome.errors, "GC log");
        child_stop(jvm);
    }
}

static void test_another_users_jvm_is_seen_by_root_and_denied_to_others(void **state)
{
    need_root();
    need_workloads();
    struct child *jvm = child_start(textf("exec " AS_NOBODY "'%s' -cp '%s' Sleeper",
                                          jdk_tool(17, "java"), public_copy(WORKLOADS_JAR)));
    child_wait_for(jvm, "READY");
    assert_string_equal(listed("", jvm->pid, "user"), "nobody");
    assert_string_equal(listed("", jvm->pid, "readable"), "true");
    assert_string_equal(listed(AS_NOBODY, jvm->pid, "readable"), "true");
    assert_contains(listed(AS_DAEMON, jvm->pid, "problem"), "permission denied");
    assert_refusal(
        run_shell(textf(AS_DAEMON "'%s' export %d", public_copy(HEAPTOP_PROGRAM), jvm->pid)), 1,
        "permission denied");
    /* As root is in most containers. */
    assert_string_equal(listed("setpriv --bounding-set=-sys_ptrace ", jvm->pid, "readable"),
                        "true");
    child_stop(jvm);
}

/* Returns its pid on the host. */
static pid_t start_in_container(const char *heap, struct child **wrapper)
{
    *wrapper = child_start(textf("exec unshare --pid --fork --kill-child --mount-proc bash -c "
                                 "\"exec 3<'%s'; mount -t tmpfs none /tmp; cat <&3 >/tmp/w.jar; "
                                 "exec '%s' -XX:+UseG1GC -Xmx%s -cp /tmp/w.jar Sleeper\"",
                                 WORKLOADS_JAR, jdk_tool(17, "java"), heap));
    child_wait_for(*wrapper, "READY");
    return (pid_t)strtol(run_shell(textf("pgrep -P %d", (*wrapper)->pid)).output, NULL, 10);
}

static void test_two_jvms_that_are_both_pid_1_stay_distinct(void **state)
{
    need_root();
    struct child *wrappers[2];
    const pid_t small = start_in_container("32m", &wrappers[0]);
    const pid_t large = start_in_container("64m", &wrappers[1]);
    assert_string_equal(listed("", small, "name"), "Sleeper");
    assert_same(frame_number(watch_next(watch(small, 0)), "heap.max"), 32 * MIB);
    assert_same(frame_number(watch_next(watch(large, 0)), "heap.max"), 64 * MIB);
    child_stop(wrappers[0]);
    child_stop(wrappers[1]);
}

static void test_ghosts_are_no_jvms(void **state)
{
    struct child *sleeper = child_start("exec sleep 600");
    struct child *jvm = jvm_start(17, "Sleeper");
    run_shell(textf("cp '%s' '%s'", counter_file_of(jvm->pid), counter_file_of(sleeper->pid)));
    kill(jvm->pid, SIGKILL);
    child_wait(jvm);
    assert_null(listed("", jvm->pid, "name"));
    assert_null(listed("", sleeper->pid, "name"));
    assert_refusal(export_once(textf("%d", jvm->pid)), 1, "no process");
    assert_refusal(export_once(textf("%d", sleeper->pid)), 1, "not a HotSpot JVM");
    assert_false(child_has_ended(sleeper));
    unlink(counter_file_of(sleeper->pid));
    unlink(counter_file_of(jvm->pid));
}

static void test_a_deleted_counter_file_ends_nothing(void **state)
{
    struct child *jvm = jvm_start(17, "Sleeper");
    struct sampler *sampler = watch(jvm->pid, 0);
    assert_int_equal(unlink(counter_file_of(jvm->pid)), 0);
    const struct frame *frame = watch_next(sampler);
    const double ticks = scalars_number(&frame->counters, "sun.os.hrt.ticks");
    watch_until(sampler, frame, scalars_number(&frame->counters, "sun.os.hrt.ticks") > ticks);
    assert_string_equal(frame_text(frame, "process.state"), "running");
    assert_refusal(export_once(textf("%d", jvm->pid)), 1, "was deleted");
    child_stop(jvm);
}

/* A real JVM would die of it, so this process stands in, with a copy of a JVM's file. */
static void test_a_shrinking_counter_file_is_marked_lost(void **state)
{
    size_t length = 0;
    const char *bytes = read_file(SOURCE_ROOT "/tests/data/captures/jdk17-g1.hsperf.gz", &length);
    run_shell(textf("mkdir '%s'", scratch_path("hsperfdata_x")));
    const int fd = open(scratch_file(textf("hsperfdata_x/%d", getpid()), bytes, length), O_RDWR);
    void *mapping = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    require(mapping != MAP_FAILED);
    struct sampler *sampler = watch(getpid(), 0);
    assert_string_equal(frame_text(watch_next(sampler), "gc.collector"), "G1");
    assert_int_equal(ftruncate(fd, 0), 0);
    const struct frame *frame = watch_next(sampler);
    assert_string_equal(cell_text(frame, "sources", "counters", "state"), "lost");
    assert_contains(cell_text(frame, "sources", "counters", "detail"), "cut short");
    assert_absent(frame_number(frame, "heap.used"));
    munmap(mapping, length);
    close(fd);
}

static void test_a_starting_jvm_and_one_with_xrs_survive(void **state)
{
    struct child *jvm = child_start(textf("exec %s", jvm_command(8, "-Xrs Sleeper")));
    wait_until(strcmp(read_file(textf("/proc/%d/comm", jvm->pid), NULL), "java\n") == 0);
    const struct outcome outcome = run_heaptop(textf("export --count 3 %d", jvm->pid));
    assert_string_equal(outcome.errors, "");
    assert_contains(outcome.output, "\"gc.collector\"");
    child_wait_for(jvm, "READY");
    child_send(jvm, "exit 7\n");
    assert_int_equal(child_wait(jvm), 7);
    assert_string_equal(child_output(jvm), "READY\n");
}

static void test_a_starting_jvm_with_no_counter_file_is_waited_for(void **state)
{
    struct child *jvm =
        child_start(textf("exec %s", jvm_command(17, "-XX:+PerfDisableSharedMem Sleeper")));
    wait_until(strcmp(read_file(textf("/proc/%d/comm", jvm->pid), NULL), "java\n") == 0);
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, frame_number(frame, "class.loaded") > 0);
    assert_contains(cell_text(frame, "sources", "counters", "remedy"), "none needed");
    child_stop(jvm);
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_jvm_is_found_by_a_part_of_its_name),
        cmocka_unit_test(test_jvms_of_one_main_class_are_told_apart),
        cmocka_unit_test(test_a_jvm_with_no_counter_file_is_listed_with_the_reason),
        cmocka_unit_test(test_another_users_jvm_is_seen_by_root_and_denied_to_others),
        cmocka_unit_test(test_two_jvms_that_are_both_pid_1_stay_distinct),
        cmocka_unit_test(test_ghosts_are_no_jvms),
        cmocka_unit_test(test_a_deleted_counter_file_ends_nothing),
        cmocka_unit_test(test_a_shrinking_counter_file_is_marked_lost),
        cmocka_unit_test(test_a_starting_jvm_and_one_with_xrs_survive),
        cmocka_unit_test(test_a_starting_jvm_with_no_counter_file_is_waited_for),
    };
    return run_tests_in(tests);
}
