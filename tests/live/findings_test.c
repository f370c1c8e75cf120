/* Findings on real JVMs, and the metrics that they rest on. slow/incidents_test.c has Tomcat. */
#include "live/support/exports.h"
#include "support/frames.h"
#include "unit/report/support/reports.h"

static void plant(struct child *jvm, const char *trouble)
{
    child_send(jvm, textf("%s\n", trouble));
    child_wait_for(jvm, textf("DONE %s\n", trouble));
}

static json_t *first_finding(const struct child *jvm, const char *options, const char *id)
{
    json_t *report = NULL;
    wait_until(text_equals(
        text_at(report = report_json(textf("%d %s", jvm->pid, options)), "findings.0.id"), id));
    assert_string_not_equal(text_at(report, "findings.0.severity"), "note");
    return json_at(report, "findings.0");
}

static const char *advice_of(json_t *finding)
{
    return textf("%s %s %s", text_at(finding, "try.0"), text_at(finding, "try.1"),
                 text_at(finding, "try.2"));
}

static double count_in(const char *text, const char *part)
{
    double count = 0;
    for (; (text = strstr(text, part)) != NULL; text++) {
        count++;
    }
    return count;
}

static void test_a_look_back_uses_the_whole_log_and_says_first_what_it_missed(void **state)
{
    const char *log = scratch_path("back.log");
    /* On a busy host several workers wait for each other, and the pauses become the finding. */
    struct child *jvm = jvm_start(
        17, textf("-XX:+UseG1GC -XX:ParallelGCThreads=1 -Xmx64m -Xmn4m -Xlog:gc:file=%s Troubles",
                  log));
    plant(jvm, "collect");
    plant(jvm, "churn 2000");
    wait_until(count_in(read_file(log, NULL), "Pause Young") > 300 &&
               strstr(read_file(log, NULL), "\n[3.") != NULL);
    const double logged = count_in(read_file(log, NULL), "Pause ");
    json_t *report = report_json(textf("%d --from -2m --duration 1s", jvm->pid));
    require(number_at(report, "pauses.count") >= logged);
    assert_string_equal(text_at(report, "findings.0.id"), "full-gc");
    const char *text = run_heaptop(textf("report %d --from -2m --duration 1s", jvm->pid)).output;
    assert_contains(text, "Not seen");
    require(strstr(text, "Memory, CPU and threads before") < strstr(text, "Findings"));
    child_stop(jvm);
}

static void test_metaspace_at_its_limit(void **state)
{
    struct child *jvm = jvm_start(17, "-XX:+UseG1GC -XX:MaxMetaspaceSize=16m Troubles");
    assert_same(exported_number(exported_frame("", "", jvm->pid), "metaspace.max"), 16 * MIB);
    plant(jvm, "classes");
    json_t *finding = first_finding(jvm, "--duration 1s", "metaspace-full");
    assert_contains(text_at(finding, "title"), "at its limit of 16");
    assert_contains(text_at(finding, "culprit"), "the classes of each Shop$PluginLoader");
    assert_contains(advice_of(finding), "MaxMetaspaceSize");
    assert_lacks(advice_of(finding), "-XX:MetaspaceSize");
    child_stop(jvm);
}

static void test_direct_buffers_at_their_limit(void **state)
{
    struct child *jvm = jvm_start(17, "-XX:+UseG1GC -XX:MaxDirectMemorySize=56m Troubles");
    plant(jvm, "direct");
    json_t *finding = first_finding(jvm, "--duration 2s", "direct-memory-full");
    assert_contains(text_at(finding, "title"), "Direct buffers are at their limit of 56");
    assert_lacks(advice_of(finding), "System.gc()");
    child_stop(jvm);
}

static void test_a_report_on_a_leak_traces_its_holder(void **state)
{
    struct child *jvm = jvm_start(17, "-XX:+UseG1GC -Xmx1g -Xmn8m Troubles");
    plant(jvm, "leak");
    json_t *finding = first_finding(jvm, "--duration 11s", "heap-leak");
    assert_contains(text_at(finding, "title"), "static Troubles.KEPT holds ");
    assert_contains(text_at(finding, "culprit"), " of long[]");
    assert_lacks(advice_of(finding), "--holders");
    child_stop(jvm);
}

static void test_a_trace_of_a_growing_heap_is_followed_by_a_second(void **state)
{
    struct child *jvm = jvm_start(17, "-XX:+UseG1GC -Xmx1g -Xmn8m Troubles");
    plant(jvm, "leak");
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY | REQUEST_HOLDERS);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, frame_table(frame, "holders") != NULL);
    const double first = frame_number(frame, "walk.uptime");
    watch_until(sampler, frame, frame_number(frame, "walk.uptime") > first);
    assert_non_null(frame_table(frame, "holders"));
    watch_end(sampler);
    child_stop(jvm);
}

static void test_a_convoy(void **state)
{
    struct child *jvm = jvm_start(17, "Waits convoy 0");
    json_t *finding = first_finding(jvm, "--duration 3s", "lock-contention");
    assert_contains(text_at(finding, "culprit"), "held at Waits.hold:");
    const char *html = run_heaptop(textf("report %d --duration 3s --format html", jvm->pid)).output;
    assert_contains(html, "java.lang.Thread.sleep");
    child_stop(jvm);
}

static void test_a_crash_that_leaves_no_core(void **state)
{
    struct child *jvm =
        child_start(textf("cd %s && exec %s", scratch_path(""),
                          jvm_command(17, "-XX:-CreateCoredumpOnCrash -XX:-UsePerfData Troubles")));
    child_wait_for(jvm, "READY");
    struct child *exporter = child_start(
        textf("exec " HEAPTOP_PROGRAM " record %d -o - | tee %s | " HEAPTOP_PROGRAM " export -",
              jvm->pid, scratch_path("crash.heaptop")));
    child_wait_for(exporter, "\"crash report\"");
    child_send(jvm, "crash\n");
    child_wait(exporter);
    json_t *report = report_json(scratch_path("crash.heaptop"));
    assert_string_equal(text_at(report, "findings.0.id"), "crash");
    assert_contains(text_at(report, "findings.0.culprit"),
                    "SIGSEGV in libjvm.so, under Shop.corrupt");
}

static void test_g1s_troubles_are_counted_as_the_log_has_them(void **state)
{
    const struct jvm_setup *setup = *state;
    const char *log = scratch_path(textf("%s.log", setup->label));
    struct child *jvm = jvm_start_setup(
        setup, textf("-Xms64m -Xmx64m -XX:G1HeapRegionSize=1m -Xlog:gc:file=%s Troubles", log));
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = NULL;
    plant(jvm, "huge 3");
    watch_until(sampler, frame, frame_number(frame, "heap.humongous.objects") >= 3);
    assert_same(frame_number(frame, "heap.humongous.objects"), 3);
    assert_same(frame_number(frame, "heap.humongous.used"), 9 * MIB);
    plant(jvm, "flood 200");
    plant(jvm, "survive 40");
    const char *lines = read_file(log, NULL);
    const double humongous = count_in(lines, "(G1 Humongous Allocation)");
    const double failures =
        count_in(lines, "To-space exhausted") + count_in(lines, "(Evacuation Fail");
    require(humongous > 0 && failures > 0);
    watch_until(sampler, frame, frame_number(frame, "gc.pause.count") >= count_in(lines, "Pause "));
    assert_same(frame_number(frame, "gc.humongous.count"), humongous);
    assert_same(frame_number(frame, "gc.evacuation_failure.count"), failures);
    watch_end(sampler);
    child_stop(jvm);
}

static void test_what_is_kept_is_promoted(void **state)
{
    struct child *jvm =
        jvm_start_setup(*state, "-Xmx256m -Xmn16m -XX:MaxTenuringThreshold=1 Troubles");
    plant(jvm, "keep 0");
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, frame_number(frame, "promotion.total") == 0);
    plant(jvm, "keep 60");
    watch_until(sampler, frame, frame_number(frame, "promotion.rate") > 0);
    assert_near(frame_number(frame, "promotion.total"), 60 * MIB, 6 * MIB);
    watch_end(sampler);
    child_stop(jvm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_look_back_uses_the_whole_log_and_says_first_what_it_missed),
        cmocka_unit_test(test_metaspace_at_its_limit),
        cmocka_unit_test(test_direct_buffers_at_their_limit),
        cmocka_unit_test(test_a_report_on_a_leak_traces_its_holder),
        cmocka_unit_test(test_a_trace_of_a_growing_heap_is_followed_by_a_second),
        cmocka_unit_test(test_a_convoy),
        cmocka_unit_test(test_a_crash_that_leaves_no_core),
    };
    return run_tests_in(tests) +
           run_test_on_setups("G1", test_g1s_troubles_are_counted_as_the_log_has_them,
                              "jdk17-g1 jdk25-g1") +
           run_test_on_setups("promotion", test_what_is_kept_is_promoted, "jdk8-serial jdk17-g1");
}
