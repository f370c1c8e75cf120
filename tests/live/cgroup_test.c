/* A JVM in a real cgroup whose parent has the limits. Both are made below the test's own. */
#include "live/support/exports.h"
#include "screen/support/pty.h"
#include "support/cgroups.h"
#include "support/frames.h"
#include "support/isolation.h"

#include <sys/stat.h>
#include <unistd.h>

static struct {
    const char *parent;
    bool unified;
    struct child *children[2];
} made;

static void set(const char *v1_name, const char *v2_name, const char *value)
{
    if (run_shell(textf("echo %s >%s/%s", value, made.parent, made.unified ? v2_name : v1_name))
            .status != 0) {
        skip_without("the right to limit a cgroup");
    }
}

static void make_groups(const char *controller)
{
    isolation_require();
    const char *parent = made.parent = cgroups_make(controller, &made.unified);
    require(mkdir(textf("%s/app", parent), 0755) == 0);
    require(mkdir(textf("%s/neighbour", parent), 0755) == 0);
}

static int remove_groups(void **state)
{
    for (size_t i = 0; i < COUNT_OF(made.children); i++) {
        if (made.children[i] != NULL) {
            child_stop(made.children[i]);
        }
    }
    if (made.parent != NULL) {
        rmdir(textf("%s/app", made.parent));
        rmdir(textf("%s/neighbour", made.parent));
        wait_until(rmdir(made.parent) == 0);
    }
    memset(&made, 0, sizeof made);
    return 0;
}

static struct child *start_in(const char *group, const char *command)
{
    struct child *child =
        child_start(textf("echo $$ >%s/%s/cgroup.procs && exec %s", made.parent, group, command));
    made.children[made.children[0] != NULL] = child;
    child_wait_for(child, "READY");
    return child;
}

static double parent_number(const char *name, const char *key)
{
    const char *text = read_file(textf("%s/%s", made.parent, name), NULL);
    return strtod(strstr(text, key) + strlen(key), NULL);
}

static void a_parents_quota_shows_as_a_share_of_the_time(void **state)
{
    make_groups("cpu");
    struct child *jvm = start_in("app", jvm_command(17, "-Xint -Xmx32m Sleeper"));
    child_send(jvm, "spin\nspin\n");
    set("cpu.cfs_quota_us", "cpu.max", "5000");
    wait_until(parent_number("cpu.stat", "nr_throttled") > 3);
    const char *path = scratch_path("throttled.heaptop");
    assert_int_equal(run_heaptop(textf("record %d -o %s --duration 2s", jvm->pid, path)).status, 0);
    set("cpu.cfs_quota_us", "cpu.max", made.unified ? "max" : "-1");

    /* The threads may run for 5% of the time. On a busy machine they also queue for a CPU. */
    const json_t *report = json_kept(run_heaptop(textf("report %s --format json", path)).output);
    const double share = json_number_at(json_object_get(report, "summary"), "throttled");
    print_message("throttled for %.2f of the time\n", share);
    require(share > 0.4 && share <= 1);
    char *lines = run_heaptop(textf("export %s --metrics cgroup.throttled.time", path)).output;
    const json_t *before = NULL;
    for (const char *line = NULL; *(line = strsep(&lines, "\n")) != '\0';) {
        const json_t *frame = json_kept(line);
        require(!(exported_number(frame, "cgroup.throttled.time") -
                      exported_number(before, "cgroup.throttled.time") >
                  json_number_at(frame, "uptime") - json_number_at(before, "uptime") + 1e-5));
        before = frame;
    }
}

static void a_parents_limit_is_held_against_all_that_is_charged_to_it(void **state)
{
    make_groups("memory");
    set("memory.limit_in_bytes", "memory.max", "400M");
    const struct child *jvm = start_in("app", jvm_command(17, "-Xint -Xmx32m Sleeper"));
    start_in("neighbour", jvm_command(17, "-Xint -Xms256m -Xmx256m -XX:+AlwaysPreTouch Sleeper"));
    const double charged = made.unified ? parent_number("memory.current", "") -
                                              parent_number("memory.stat", "\ninactive_file")
                                        : parent_number("memory.usage_in_bytes", "") -
                                              parent_number("memory.stat", "total_inactive_file");
    require(charged > 256 * MIB);
    const json_t *frame = exported_frame("", "", jvm->pid);
    assert_same(exported_number(frame, "cgroup.memory.limit"), 400 * MIB);
    assert_near(exported_number(frame, "cgroup.memory.used"), charged, 0.02 * charged);

    struct pty *host = pty_heaptop(200, 20, "");
    pty_wait_for(host, "OF LIMIT");
    const char *row = pty_find(host, textf(" %d ", jvm->pid), NULL, NULL);
    const char *figure = strrchr(row, '%');
    require(figure != NULL);
    while (figure[-1] != ' ') {
        figure--;
    }
    assert_near(strtod(figure, NULL) / 100, charged / (400 * MIB), 0.03);
    pty_quit(host);
}

/* Whether frames have waited since that time, which begins anew when they cannot. */
static bool frames_have_waited(struct sampler *sampler, double *since, double seconds)
{
    /* At a recorder's pace: over a shorter time, one tick of the JVM's timer looks like work. */
    clock_sleep(0.2);
    if (!sampler_look(sampler, INFINITY)) {
        while (sampler_has_frame(sampler)) {
            sampler_sample(sampler);
        }
        *since = clock_monotonic();
    }
    return clock_monotonic() - *since > seconds;
}

static void an_oom_kill_is_named_though_earlier_frames_are_made_after_it(void **state)
{
    make_groups("memory");
    set("memory.limit_in_bytes", "memory.max", "200M");
    set("app/memory.swappiness", "memory.swap.max", "0");
    struct child *jvm = start_in("app", jvm_command(17, "-Xint -Xms1g -Xmn900m Sleeper"));
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    double since = clock_monotonic();
    /* For longer than the count of earlier kills is kept. */
    wait_until(frames_have_waited(sampler, &since, 2.1));
    child_send(jvm, "waste 800000\n");
    wait_until(child_has_ended(jvm));
    require(!sampler_look(sampler, INFINITY));
    const struct frame *frame = NULL;
    while (sampler_has_frame(sampler)) {
        frame = sampler_sample(sampler);
    }
    require(frame != NULL && frame->event_count > 0);
    assert_string_equal(frame->events[frame->event_count - 1].cause, EXIT_OOM_KILL);
    watch_end(sampler);
}

int main(void)
{
    isolation_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_parents_quota_shows_as_a_share_of_the_time, remove_groups),
        cmocka_unit_test_teardown(a_parents_limit_is_held_against_all_that_is_charged_to_it,
                                  remove_groups),
        cmocka_unit_test_teardown(an_oom_kill_is_named_though_earlier_frames_are_made_after_it,
                                  remove_groups),
    };
    return run_tests_in(tests);
}
