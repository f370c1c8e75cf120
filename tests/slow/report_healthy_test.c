/* Healthy programs under load give no warning. It needs a host that is not overloaded itself. */
#include "support/jvm.h"
#include "unit/report/support/reports.h"

#include <unistd.h>

#define SETUPS "jdk17-g1 jdk17-shenandoah jdk21-zgc-gen"

static void assert_no_warning(const struct jvm_setup *setup, const char *library, const char *jars,
                              const char *workload)
{
    if (library != NULL && access(library, R_OK) != 0) {
        skip_without(library);
    }
    /* With a log, stalls are known too, so their absence means something. */
    struct child *jvm =
        jvm_start_setup(setup, textf("-Xmx512m -Xlog:gc:file=%s -cp '%s%s' %s",
                                     scratch_path("gc.log"), WORKLOADS_JAR, jars, workload));
    const char *recording = scratch_path("healthy.heaptop");
    const struct outcome recorded =
        run_heaptop(textf("record %d --force -o %s --duration 20s", jvm->pid, recording));
    require(!child_has_ended(jvm));
    child_stop(jvm);
    assert_int_equal(recorded.status, 0);
    json_t *report = report_json(recording);
    require(number_at(report, "summary.alloc_rate") > MIB);
    print_message("%.0f MiB/s, %.0f pauses, top note: %s\n",
                  number_at(report, "summary.alloc_rate") / MIB, number_at(report, "pauses.count"),
                  text_at(report, "findings.0.title"));
    const struct outcome judged =
        run_heaptop(textf("report %s --fail-if 'findings.warnings > 0'", recording));
    if (judged.status != 0) {
        fail_with("%s%s", judged.output, judged.errors);
    }
}

static void test_known_rate(void **state)
{
    assert_no_warning(*state, NULL, "", "KnownRate seconds=0 small:50:1024 large:50:65536");
}

static void test_h2(void **state)
{
    assert_no_warning(*state, "/usr/share/java/h2.jar", ":/usr/share/java/h2.jar", "Healthy h2");
}

static void test_tomcat(void **state)
{
    const struct jvm_setup *setup = *state;
    assert_no_warning(setup, "/usr/share/tomcat10/lib/catalina.jar",
                      ":/usr/share/tomcat10/lib/*:/usr/share/tomcat10/bin/tomcat-juli.jar",
                      textf("Healthy tomcat %s", scratch_path(setup->label)));
}

int main(void)
{
    return run_test_on_setups("known-rate", test_known_rate, SETUPS) +
           run_test_on_setups("h2", test_h2, SETUPS) +
           run_test_on_setups("tomcat", test_tomcat, SETUPS);
}
