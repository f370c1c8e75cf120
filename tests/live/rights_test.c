/* heaptop with fewer capabilities than root has, and targets with fewer than heaptop. */
#include "support/isolation.h"
#include "support/jvm.h"
#include "support/testing.h"

#define SMALL "-Xmx32m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp /tmp/workloads.jar "
#define AS_NOBODY "setpriv --reuid=65534 --regid=65534 --clear-groups "
#define NO_CAPABILITIES "setpriv --bounding-set=-all "
/* LeakSanitizer needs rights of its own. */
#define HEAPTOP "env ASAN_OPTIONS=detect_leaks=0 " HEAPTOP_PROGRAM

static void shell(const char *command)
{
    const struct outcome outcome = run_shell(command);
    if (outcome.status != 0) {
        fail_with("%s: %s", command, outcome.errors);
    }
}

static struct child *start_as(const char *who, const char *java, const char *flags)
{
    isolation_require();
    need_workloads();
    shell("cp '" WORKLOADS_JAR "' /tmp/workloads.jar");
    struct child *jvm =
        child_start(textf("cd /; exec %s %s " SMALL "%s Sleeper", who, java, flags));
    child_wait_for(jvm, "READY");
    return jvm;
}

static const char *sources_of(const char *who, const struct child *jvm)
{
    return run_shell(textf("%s " HEAPTOP " export %d --count 2 --metrics sources", who, jvm->pid))
        .output;
}

/* Its log's name comes to lead to another user's private file. */
static bool log_of_another_user_is_read(const char *who)
{
    struct child *jvm =
        start_as(who, jdk_tool(17, "java"), "-Xlog:gc:file=/tmp/gc.log::filecount=0");
    assert_contains(sources_of("", jvm), "\"name\":\"gclog\",\"state\":\"ok\"");
    shell("chown 4321:4321 /tmp/gc.log && chmod 600 /tmp/gc.log");
    const char *sources = sources_of("", jvm);
    assert_contains(sources, "\"name\":\"counters\",\"state\":\"ok\"");
    child_stop(jvm);
    shell("rm /tmp/gc.log");
    return strstr(sources, "\"name\":\"gclog\",\"state\":\"ok\"") != NULL;
}

static void root_that_dropped_its_capabilities_is_lent_none(void **state)
{
    require(!log_of_another_user_is_read(NO_CAPABILITIES));
}

static void capabilities_of_another_user_namespace_do_not_count(void **state)
{
    require(!log_of_another_user_is_read("unshare --map-root-user"));
}

static void capabilities_that_a_target_has_do_count(void **state)
{
    require(log_of_another_user_is_read(""));
    require(log_of_another_user_is_read(
        AS_NOBODY "--inh-caps=+dac_read_search --ambient-caps=+dac_read_search"));
}

/* Another user's JVM, whose libjvm.so is then replaced as by an upgrade. */
static struct child *start_and_upgrade(void)
{
    isolation_require();
    shell(
        textf("java=$(readlink -f %s) && rm -rf /tmp/jdk && cp -rs ${java%%/bin/java} /tmp/jdk && "
              "cd /tmp/jdk && for f in bin/java lib/libjli.so lib/server/libjvm.so; do "
              "cp --remove-destination $(readlink -f $f) $f; done",
              jdk_tool(17, "java")));
    struct child *jvm = start_as(AS_NOBODY, "/tmp/jdk/bin/java", "");
    shell("cd /tmp/jdk/lib/server && rm libjvm.so && echo newer >libjvm.so");
    return jvm;
}

static const char *diagnosis(const char *who, const struct child *jvm)
{
    return run_shell(textf("%s " HEAPTOP " doctor %d | tr -s ' \\n' ' '", who, jvm->pid)).output;
}

static void the_unit_reads_a_replaced_libjvm_and_root_is_told_what_it_lacks(void **state)
{
    struct child *jvm = start_and_upgrade();
    const char *as_the_unit =
        "setpriv --no-new-privs --bounding-set=-all$(sed -n 's/^CapabilityBoundingSet=/ "
        "/p' " SOURCE_ROOT "/contrib/heaptop.service | tr A-Z a-z | sed 's/ cap_/,+/g')";
    const char *report = diagnosis(as_the_unit, jvm);
    assert_contains(report, "memory ok");
    assert_lacks(report, "was replaced");

    report = diagnosis("setpriv --bounding-set=-all,+sys_ptrace,+setuid,+setgid", jvm);
    assert_contains(report, "needs CAP_CHECKPOINT_RESTORE");
    assert_lacks(report, "sudo");
    child_stop(jvm);
}

static void root_is_never_told_to_use_sudo(void **state)
{
    struct child *jvm = start_as(AS_NOBODY, jdk_tool(17, "java"), "");
    const char *report =
        run_shell(textf(NO_CAPABILITIES HEAPTOP " doctor %d --agent --attach --count-pacing 2>&1",
                        jvm->pid))
            .output;
    assert_contains(report, "CAP_SYS_PTRACE");
    assert_lacks(report, "sudo");
    child_stop(jvm);
    shell("install -m 600 -o 4321 /dev/null /tmp/private.log");
    assert_refusal(run_shell(NO_CAPABILITIES HEAPTOP " report /tmp/private.log"), 1,
                   "needs CAP_DAC_READ_SEARCH");
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(root_that_dropped_its_capabilities_is_lent_none),
        cmocka_unit_test(capabilities_of_another_user_namespace_do_not_count),
        cmocka_unit_test(capabilities_that_a_target_has_do_count),
        cmocka_unit_test(the_unit_reads_a_replaced_libjvm_and_root_is_told_what_it_lacks),
        cmocka_unit_test(root_is_never_told_to_use_sudo),
    };
    return run_tests_in(tests);
}
