/*
 * Incidents in Tomcat with H2 under wrk. The first finding must be the planted one, with its
 * culprit, both live and in a recording. It needs a host that is not overloaded itself. With KEEP
 * set to a folder, the recordings stay there.
 */
#include "live/support/exports.h"
#include "support/cgroups.h"
#include "support/jvm.h"
#include "unit/report/support/reports.h"
#include "unit/ui/support/calm.h"

#include <unistd.h>

struct incident {
    const char *name;
    const char *setup;
    const char *flags;
    int live_mib;
    const char *plant;
    const char *id;
    const char *culprit;
    int calm_seconds;    /* watched before it begins */
    int limit_mib;       /* of its cgroup */
    const char *advised; /* flags that the report must advise, and that must then help */
};

static struct incident incidents[] = {
    {"a static map", "jdk17-g1", "-Xmx1g", 0, "map", "heap-leak",
     .culprit = "static Shop.QUOTES holds"},
    {"thread locals", "jdk21-parallel", "-Xmx400m", 0, "local", "heap-leak",
     .culprit = "Thread.threadLocals of thread http-nio"},
    {"sessions", "jdk25-zgc", "-Xmx512m", 0, "sessions", "heap-leak",
     .culprit = "ManagerBase.sessions"},
    {"a late queue", "jdk11-g1", "-Xmx512m", 0, "queue", "heap-leak", .culprit = "Shop.backlog",
     .calm_seconds = 20},
    {"a leak beside more that stays", "jdk17-g1", "-Xmx1g", 150, "queue", "heap-leak",
     .culprit = "Shop.backlog"},
    {"class loaders", "jdk17-g1", "-Xmx512m -XX:MaxMetaspaceSize=96m", 0, "classes",
     "metaspace-full", .culprit = "metaspace"},
    {"class loaders, with no limit", "jdk11-g1", "-Xmx512m", 0, "classes", "native-growth",
     .culprit = "metaspace"},
    {"threads", "jdk17-g1", "-Xmx512m", 0, "threads", "thread-leak", .culprit = "mailer-*"},
    {"direct buffers", "jdk17-g1", "-Xmx512m -XX:MaxDirectMemorySize=64m", 0, "direct",
     "direct-memory-full", .culprit = "Shop.leak"},
    {"malloc", "jdk21-g1", "-Xmx512m", 0, "malloc", "native-growth", .culprit = "malloc"},
    {"humongous buffers", "jdk17-g1", "-Xms512m -Xmx512m", 100, "humongous", "humongous",
     .culprit = "Shop.export", .advised = "-XX:G1HeapRegionSize="},
    {"evacuation failure", "jdk17-g1", "-Xms256m -Xmx256m", 0, "survivors 140",
     "evacuation-failure", .culprit = "byte[]"},
    {"System.gc()", "jdk21-g1", "-Xmx512m", 50, "explicit", "full-gc",
     .culprit = "System.gc() at Shop.tidy"},
    /* Full collections without end spoil each trace, so the class must do. */
    {"a heap too small", "jdk17-parallel", "-Xmx200m", 125, "churn", "heap-full",
     .culprit = "byte[]", .advised = "-Xmx"},
    {"pacing", "jdk17-shenandoah", "-Xms400m -Xmx400m", 200, "churn", "pacing",
     .culprit = "Shop.render"},
    {"stalls", "jdk17-zgc", "-Xms400m -Xmx400m", 150, "churn", "allocation-stall",
     .culprit = "Shop.render"},
    {"a convoy", "jdk17-g1", "-Xmx512m", 0, "convoy", "lock-contention",
     .culprit = "held at Shop.restock"},
    {"a deadlock", "jdk25-g1", "-Xmx512m", 0, "deadlock", "deadlock", .culprit = "Shop.transfer"},
    {"a slow safepoint", "jdk17-parallel", "-Xmx512m", 0, "grind", "slow-safepoint",
     .culprit = "pricing"},
    {"a heap dump", "jdk17-g1", "-Xmx512m", 150, "dump", "full-gc", .culprit = "a heap dump"},
    {"a limit too small", "jdk17-g1", "-Xmx1g -Xmn64m", 0, "", "memory-limit",
     .culprit = "a limit of 600 MiB", .limit_mib = 600, .advised = "-Xmx"},
    {"a crash", "jdk17-g1", "-Xmx512m -XX:-CreateCoredumpOnCrash", 0, "crash", "crash",
     .culprit = "Shop.corrupt"},
};

static struct {
    struct child *jvm;
    struct child *load;
    const char *cgroup;
} running;

static int stop_all(void **state)
{
    if (running.load != NULL) {
        child_stop(running.load);
    }
    if (running.jvm != NULL) {
        child_stop(running.jvm);
    }
    if (running.cgroup != NULL) {
        wait_until(rmdir(running.cgroup) == 0);
    }
    memset(&running, 0, sizeof running);
    return 0;
}

static void start_shop(const struct incident *incident, const char *more_flags)
{
    static int runs;
    const struct jvm_setup *setup = jvm_setup_labelled(incident->setup);
    const char *folder = scratch_path(textf("shop%d", runs++));
    const char *enter = "";
    need_program("wrk");
    if (incident->limit_mib > 0) {
        bool unified = false;
        running.cgroup = cgroups_make("memory", &unified);
        enter =
            textf("echo %dM >%s/%s && echo $$ >%s/cgroup.procs &&", incident->limit_mib,
                  running.cgroup, unified ? "memory.max" : "memory.limit_in_bytes", running.cgroup);
    }
    running.jvm =
        child_start(textf("mkdir %s && cd %s && %s exec %s %s %s %s -cp '" SHOP_JARS "' Shop . %d",
                          folder, folder, enter, jdk_tool(setup->jdk, "java"), setup->flags,
                          incident->flags, more_flags, incident->live_mib));
}

/* After a first round, in which the server is compiled. */
static void start_load(void)
{
    char *url = child_wait_for(running.jvm, "READY ") + strlen("READY ");
    url[strcspn(url, "\n")] = '\0';
    assert_contains(run_shell(textf("wrk -t1 -c4 -d4s %s", url)).output, "Requests/sec");
    running.load = child_start(textf("exec wrk -t1 -c4 -d600s %s", url));
}

static json_t *watch_incident(const struct incident *incident, const char *recording)
{
    const int seconds = incident->calm_seconds + 20;
    struct child *recorder = child_start(textf("exec " HEAPTOP_PROGRAM
                                               " record %d --holders --force --duration %ds -o %s",
                                               running.jvm->pid, seconds, recording));
    struct child *reporter =
        child_start(textf("exec " HEAPTOP_PROGRAM " report %d --format json --duration %ds",
                          running.jvm->pid, seconds));
    /* The calm is a part of the incident, and no wait for anything. */
    clock_sleep(incident->calm_seconds + 0.5);
    child_send(running.jvm, textf("%s\n", incident->plant));
    assert_int_equal(child_wait(recorder), 0);
    assert_int_equal(child_wait(reporter), 0);
    return json_kept(child_output(reporter));
}

static bool names_it(json_t *report, const struct incident *incident, const char *how)
{
    print_message("  %s: %s (%s): %s | %s\n", how, text_at(report, "findings.0.id"),
                  text_at(report, "findings.0.severity"), text_at(report, "findings.0.title"),
                  text_at(report, "findings.0.culprit"));
    return text_equals(text_at(report, "findings.0.id"), incident->id) &&
           !text_equals(text_at(report, "findings.0.severity"), "note") &&
           strstr(text_at(report, "findings.0.culprit"), incident->culprit) != NULL;
}

/* Every flag in the first finding's advice. */
static const char *advised_flags(json_t *report)
{
    const char *flags = "";
    for (size_t i = 0; i < json_array_size(json_at(report, "findings.0.try")); i++) {
        for (const char *at = text_at(report, textf("findings.0.try.%zu", i));
             (at = strstr(at, " -X")) != NULL; at++) {
            flags = textf("%s %.*s", flags, (int)strcspn(at + 1, " ,."), at + 1);
        }
    }
    return flags;
}

static void test_incident(void **state)
{
    const struct incident *incident = *state;
    const char *name = textf("%s-%d.heaptop", incident->id, (int)(incident - incidents));
    const char *recording =
        getenv("KEEP") != NULL ? textf("%s/%s", getenv("KEEP"), name) : scratch_path(name);
    start_shop(incident, "");
    start_load();
    json_t *live = watch_incident(incident, recording);
    stop_all(NULL);
    const bool is_named_live = names_it(live, incident, "live");
    require(names_it(report_json(recording), incident, "replay") && is_named_live);
    if (incident->advised == NULL) {
        return;
    }
    const char *flags = advised_flags(live);
    assert_contains(flags, incident->advised);
    start_shop(incident, flags);
    start_load();
    json_t *again = watch_incident(incident, textf("%s.advised", recording));
    print_message("  with%s: %s\n", flags, text_at(again, "findings.0.title"));
    char *text = json_dumps(json_at(again, "findings"), JSON_COMPACT);
    const bool is_gone =
        strstr(text, textf("\"id\":\"%s\",\"severity\":\"warning", incident->id)) == NULL &&
        strstr(text, textf("\"id\":\"%s\",\"severity\":\"critical", incident->id)) == NULL;
    free(text);
    require(is_gone);
}

/* From the JVM's first instant. */
static void test_healthy(void **state)
{
    const struct jvm_setup *setup = *state;
    const char *recording =
        textf("%s/healthy-%s.heaptop", getenv("KEEP") != NULL ? getenv("KEEP") : scratch_path(""),
              setup->label);
    start_shop(&(struct incident){.setup = setup->label, .flags = "-Xmx1g", .live_mib = 20}, "");
    wait_until(run_heaptop(textf("export %d --count 1", running.jvm->pid)).status == 0);
    struct child *recorder =
        child_start(textf("exec " HEAPTOP_PROGRAM " record %d --force --duration 30s -o %s",
                          running.jvm->pid, recording));
    start_load();
    assert_int_equal(child_wait(recorder), 0);
    stop_all(NULL);
    json_t *report = report_json(recording);
    require(number_at(report, "summary.alloc_rate") > 10 * MIB);
    /* Warnings come first. */
    if (json_array_size(json_at(report, "findings")) > 0 &&
        !text_equals(text_at(report, "findings.0.severity"), "note")) {
        fail_with("%s", text_at(report, "findings.0.title"));
    }
    assert_calm(recording);
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(incidents)];
    for (size_t i = 0; i < COUNT_OF(incidents); i++) {
        tests[i] =
            (struct CMUnitTest){incidents[i].name, test_incident, NULL, stop_all, &incidents[i]};
    }
    return run_tests_in(tests) +
           run_test_on_setups(
               "healthy", test_healthy,
               "jdk11-cms jdk11-g1 jdk17-serial jdk17-parallel jdk17-g1 jdk17-shenandoah "
               "jdk21-zgc-gen jdk25-g1 jdk25-shenandoah-gen jdk25-zgc");
}
