/* Real JVMs with one planted fault each, which must rank first. */
#include "support/jvm.h"
#include "unit/report/support/reports.h"

#include <sys/stat.h>
#include <unistd.h>

struct planted {
    const char *id;
    int seconds;
    const char *flags;
    const char *path; /* a fact that the workload decides, and its value */
    const char *text;
    double number;
};

static struct planted faults[] = {
    {"long-pause", 8, "-XX:+UseSerialGC -Xms4g -Xmx4g -Xmn600m", "pauses.0.name", .text = "Young"},
    {"full-gc", 6, "-Xms256m -Xmx256m -Xmn128m", "causes.0.name", .text = "System.gc()"},
    {"pacing", 6, "-XX:+UseShenandoahGC -Xmx160m", "threads.0.name", .text = "main"},
    {"allocation-stall", 6, "-XX:+UseZGC -Xmx160m -Xlog:gc:file=gc.log", "threads.0.name",
     .text = "main"},
    {"slow-safepoint", 8, "-XX:+UseSerialGC -Xmx64m -XX:-UseCountedLoopSafepoints", "view",
     .text = "gc"},
    {"cpu-throttled", 6, "-Xmx64m", "view", .text = "threads"},
    {"hot-allocator", 6, "-XX:+UseParallelGC -Xmx256m", "threads.0.name", .text = "hot allocator"},
    {"heap-leak", 28, "-Xmx160m", "figures.rate", .number = 4 * MIB},
    {"direct-memory-full", 30, "-Xmx64m -XX:MaxDirectMemorySize=1g", "figures.rate",
     .number = 12 * MIB},
    {"slow-start", 30, "-Xshare:off -Xverify:all -Xms1g -XX:MetaspaceSize=512m", "view",
     .text = "runtime"},
};

/* A new cgroup with a twentieth of a CPU, under either version of cgroups. */
static const char *make_limited_group(void)
{
    const bool is_first_version = access("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", F_OK) == 0;
    const char *group =
        textf("/sys/fs/cgroup/%sheaptop-test-%d", is_first_version ? "cpu/" : "", getpid());
    const char *limit = is_first_version ? "cpu.cfs_quota_us" : "cpu.max";
    if (mkdir(group, 0755) != 0 || run_shell(textf("echo 5000 >%s/%s", group, limit)).status != 0) {
        rmdir(group);
        skip_without("the right to make a cgroup with a CPU limit");
    }
    return group;
}

static void test_fault_ranks_first(void **state)
{
    const struct planted *planted = *state;
    const char *group = text_equals(planted->id, "cpu-throttled") ? make_limited_group() : NULL;
    const char *java =
        jvm_command(17, textf("%s Faults %s %d", planted->flags, planted->id, planted->seconds));
    const char *script = scratch_text(
        "start.sh", textf("cd '%s' && %s exec %s\n", scratch_path(""),
                          group != NULL ? textf("echo $$ >%s/cgroup.procs &&", group) : "", java));
    const char *recording = scratch_path(planted->id);
    const struct outcome recorded = run_heaptop(textf("record -o %s -- sh %s", recording, script));
    if (group != NULL) {
        assert_int_equal(rmdir(group), 0);
    }
    assert_int_equal(recorded.status, 0);
    json_t *top = json_at(report_json(recording), "findings.0");
    if (!text_equals(text_at(top, "id"), planted->id)) {
        fail_with("%s", run_heaptop(textf("report %s", recording)).output);
    }
    print_message("%s: %s\n", text_at(top, "severity"), text_at(top, "title"));
    if (planted->text != NULL) {
        assert_string_equal(text_at(top, planted->path), planted->text);
    } else {
        assert_near(number_at(top, planted->path), planted->number, planted->number / 4);
    }
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(faults)];
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        tests[i] =
            (struct CMUnitTest){faults[i].id, test_fault_ranks_first, .initial_state = &faults[i]};
    }
    return run_tests_in(tests);
}
