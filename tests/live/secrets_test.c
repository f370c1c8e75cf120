/* A real JVM has a secret in every place that can hold one, and every command looks at it. */
#include "support/isolation.h"
#include "support/jvm.h"
#include "support/testing.h"

#include <sys/mount.h>

#define SECRET "SESAME"
#define OPTIONS                                                                                    \
    "-Xmx64m -XX:+UseG1GC -XX:MaxGCPauseMillis=50 -XX:TieredStopAtLevel=1 "                        \
    "-Dora=jdbc:oracle:thin:scott/SESAME@//h -Dmongo=mongodb://app:ab/SESAME@h "                   \
    "-Dgit=https://SESAME@host/x '-Djson={\"password\" : \"SESAME\"}' '-Dwords=a -SESAME' "        \
    "'-XX:OnError=curl -u admin:SESAME x' -XX:HeapDumpPath=/tmp/SESAME "                           \
    "-Djava.library.path=SESAME "
#define ARGUMENTS " --password -SESAME -p SESAME"

static void tell(struct child *jvm, const char *line)
{
    child_send(jvm, textf("%s\n", line));
    child_wait_for(jvm, textf("DONE %s\n", line));
}

static struct child *start_leaky(void)
{
    struct child *jvm = jvm_start(
        17, textf(OPTIONS "-Xlog:gc*:file=%s Named" ARGUMENTS, scratch_path("key=" SECRET ".log")));
    tell(jvm, "thread HikariPool jdbc:postgresql://app:" SECRET "@db");
    tell(jvm, "thread a:" SECRET "@a.long.name.of.a.host");
    tell(jvm, "thread http-nio-8080-exec-1");
    tell(jvm, "main ledger of Alice");
    tell(jvm, textf("map %s", scratch_path("pin=" SECRET)));
    return jvm;
}

static struct child *leaky_jvm(void)
{
    static struct child *jvm;
    isolation_require();
    return jvm = jvm != NULL ? jvm : start_leaky();
}

/* What it printed, which must be free of the secret and hold `expected`. */
static const char *clean_output(const char *arguments, const char *expected)
{
    const struct outcome outcome = run_heaptop(arguments);
    if (outcome.status != 0 || strstr(outcome.output, SECRET) != NULL) {
        const char *leak = strstr(outcome.output, SECRET);
        fail_with("heaptop %s: %.80s", arguments, leak != NULL ? leak : outcome.errors);
    }
    assert_lacks(outcome.errors, SECRET);
    assert_contains(outcome.output, expected);
    return outcome.output;
}

static void check_every_output(const char *target, const char *limit)
{
    static const char *const commands[][2] = {
        {"export --metrics '*'", "-XX:MaxGCPauseMillis=50"},
        {"export --format csv --metrics 'jvm.*,java.*,sun.rt.*,gclog.*'", "-Dmongo=***"},
        {"export --format openmetrics", "http-nio-*-exec-*"},
        {"export --format trace", "Named"},
        {"report", "Named"},
        {"report --format json", "Named"},
        {"report --format html", "Named"},
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        clean_output(textf("%s %s %s", commands[i][0], target, limit), commands[i][1]);
    }
    clean_output(textf("snapshot %s --view runtime --size 400x100", target), "-Xmx64m");
    clean_output(textf("snapshot %s --view threads --size 400x100", target), "HikariPool ***");
    clean_output(textf("doctor %s", target), "Named");
    clean_output(textf("stat -snap -J-Djstat.showUnsupported=true %s", target),
                 "sun.rt.javaCommand=\"Named ***\"");
}

static void no_command_shows_a_secret_of_a_live_jvm(void **state)
{
    const pid_t pid = leaky_jvm()->pid;
    check_every_output(textf("%d", pid), "--duration 200ms");
    clean_output("list", "Named");
    clean_output(textf("export %d --no-memory --count 1 --metrics '*'", pid), "\"***\"");
    clean_output(textf("export /tmp/hsperfdata_root/%d --metrics '*'", pid), "-Dora=***");
}

static void a_recording_holds_no_secret(void **state)
{
    const char *path = scratch_path("masked");
    clean_output(textf("record %d -o %s --count 3", leaky_jvm()->pid, path), "");
    const char *all =
        clean_output(textf("export %s --show-secrets --metrics '*'", path), "pin=***");
    assert_contains(all, "\"http-nio-8080-exec-1\"");
    assert_contains(all, "\"C1 CompilerThread0\"");
    assert_contains(all, "\"GC Thread#0\"");
    assert_contains(all, "/key=***");
}

static void a_recording_that_holds_secrets_is_masked_as_it_is_read(void **state)
{
    const char *path = scratch_path("unmasked");
    clean_output(textf("record %d -o %s --count 3 --show-secrets", leaky_jvm()->pid, path), "");
    const char *all = run_heaptop(textf("export %s --show-secrets --metrics '*'", path)).output;
    assert_contains(all, "--password -" SECRET);
    assert_contains(all, "app:" SECRET "@db");
    assert_contains(all, "pin=" SECRET);
    check_every_output(path, "");
    clean_output(textf("report %s %s", path, path), "not compared: -Dora, -Dmongo");
    clean_output(textf("record %s -o %s.copy", path, path), "");
    clean_output(textf("export %s.copy --show-secrets --metrics '*'", path), "-Dgit=***");
    assert_contains(run_heaptop(textf("stat -snap --show-secrets %s", path)).output, SECRET);
}

static void a_value_is_not_taken_for_options(void **state)
{
    struct child *jvm = jvm_start(17, "'-Dchild=-ea -D" SECRET "=1 -XX:+" SECRET "' -Xmx32m Named");
    clean_output(textf("export %d --count 1 --metrics '*'", jvm->pid), "-Dchild=*** -Xmx32m");
    clean_output(textf("export %d --count 1 --metrics '*' --no-memory", jvm->pid), "*** -Xmx32m");
    clean_output(textf("stat -snap %d", jvm->pid), "-Dchild=*** -Xmx32m");
    child_stop(jvm);
}

static void a_name_takes_in_no_arguments(void **state)
{
    isolation_require();
    const char *jar = scratch_path("server");
    const char *folder = scratch_path("");
    need_workloads();
    assert_int_equal(run_shell(textf("cp '" WORKLOADS_JAR "' %s && '%s' -u -f %s -e Named", jar,
                                     jdk_tool(17, "jar"), jar))
                         .status,
                     0);
    const char *const starts[][2] = {
        {textf("-jar %s --token " SECRET " --plugin p.jar", jar), "server"},
        {textf("-XX:-UsePerfData @%s " SECRET, scratch_text("main", "-cp server Named")), "Named"},
    };
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        struct child *jvm =
            child_start(textf("cd %s && exec '%s' %s", folder, jdk_tool(17, "java"), starts[i][0]));
        child_wait_for(jvm, "READY");
        clean_output(textf("export %d --count 1 --metrics process.name", jvm->pid),
                     textf("\"process.name\":\"%s\"", starts[i][1]));
        clean_output("list", starts[i][1]);
        child_stop(jvm);
    }
}

static void a_target_is_picked_by_any_part_of_its_command_line(void **state)
{
    const pid_t pid = leaky_jvm()->pid;
    struct child *other = jvm_start(17, "Named -p " SECRET);
    clean_output("export --count 1 scott/" SECRET, textf("\"pid\":%d,", pid));
    const struct outcome several = run_heaptop("export --count 1 " SECRET);
    assert_refusal(several, 2, "matches 2 processes");
    assert_lacks(several.errors, SECRET);
    child_stop(other);
}

/* The first page that has this series of the JVM. */
static const char *served_page(const char *options, const char *series)
{
    need_program("curl");
    const char *wanted = textf("%s{pid=\"%d\"", series, leaky_jvm()->pid);
    struct child *server = child_start(
        textf("exec " HEAPTOP_PROGRAM " serve --listen 0 --interval 100ms %s", options));
    child_wait_for(server, "/metrics\n");
    const long port = strtol(child_wait_for(server, "127.0.0.1:") + strlen("127.0.0.1:"), NULL, 10);
    const char *scrape = textf("curl -s --noproxy '*' http://127.0.0.1:%ld/metrics", port);
    const char *page = NULL;
    wait_until(strstr(page = run_shell(scrape).output, wanted) != NULL);
    child_stop(server);
    assert_lacks(page, SECRET);
    return page;
}

static void serve_tells_only_what_proc_tells(void **state)
{
    isolation_require();
    const char *program = need_program(BUILD_ROOT "/tests/programs/mmv_writer");
    struct child *writer =
        child_start(textf("mkdir %s && ASAN_OPTIONS=detect_leaks=0 PCP_TMP_DIR=%s exec %s 3",
                          scratch_path("mmv"), scratch_path(""), program));
    child_wait_for(writer, "READY");
    const char *page = served_page("", "heaptop_pool_threads");
    assert_contains(page, "name=\"mmv_writer\"");
    assert_lacks(page, "requests");
    assert_contains(page, "name=\"Named\"");
    assert_contains(page, "user=\"root\"");
    assert_contains(page, "pool=\"http-nio-*-e\"");
    assert_lacks(page, "-exec");
    assert_lacks(page, "ledger");

    page = served_page("--show-names", "heaptop_pool_threads");
    assert_contains(page, "pool=\"HikariPool ***\"");
    assert_contains(page, "pool=\"ledger of Alice\"");
    assert_contains(page, "counter=\"requests\"");
    child_stop(writer);
}

/* The mount is this test's own. */
static void serve_tells_no_name_where_proc_hides_processes(void **state)
{
    leaky_jvm();
    require(mount("proc", "/proc", "proc", 0, "hidepid=2") == 0);
    const char *page = served_page("", "heaptop_process_cpu_ratio");
    require(umount2("/proc", MNT_DETACH) == 0);
    assert_contains(page, "heaptop_heap_used_bytes");
    static const char *const labels[] = {"name=", "user=", "container=", "pool=", "counter="};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        assert_lacks(page, labels[i]);
    }
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_command_shows_a_secret_of_a_live_jvm),
        cmocka_unit_test(a_recording_holds_no_secret),
        cmocka_unit_test(a_recording_that_holds_secrets_is_masked_as_it_is_read),
        cmocka_unit_test(a_value_is_not_taken_for_options),
        cmocka_unit_test(a_name_takes_in_no_arguments),
        cmocka_unit_test(a_target_is_picked_by_any_part_of_its_command_line),
        cmocka_unit_test(serve_tells_only_what_proc_tells),
        cmocka_unit_test(serve_tells_no_name_where_proc_hides_processes),
    };
    return run_tests_in(tests);
}
