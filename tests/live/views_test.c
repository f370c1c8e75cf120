/* The regions, threads, gc, pacing and counters views, over real JVMs of each collector. */
#include "support/jvm.h"
#include "support/testing.h"

static const char *snapshot(const char *target, const char *view, const char *options)
{
    const struct outcome outcome =
        run_heaptop(textf("snapshot %s --view %s --size 160x50 %s", target, view, options));
    assert_int_equal(outcome.status, 0);
    return outcome.output;
}

/* Takes recordings of two seconds until that view of one shows `wanted`. */
static const char *record_until(const struct child *jvm, const char *view, const char *wanted)
{
    const char *path = scratch_path(textf("%d.rec", jvm->pid));
    const double deadline = clock_monotonic() + DEADLINE;
    const char *screen = "";
    while (strstr(screen, wanted) == NULL && clock_monotonic() < deadline) {
        remove(path);
        assert_int_equal(run_heaptop(textf("record %d -o %s --duration 2s", jvm->pid, path)).status,
                         0);
        screen = snapshot(path, view, "");
    }
    assert_contains(screen, wanted);
    return path;
}

static void test_each_view_tells_something(void **state)
{
    const struct jvm_setup *setup = *state;
    struct child *jvm = jvm_start_setup(setup, "-Xmx96m Pressure 120 20 8");
    const char *recording = record_until(jvm, "gc", "p99");
    child_stop(jvm);

    assert_contains(snapshot(recording, "gc", ""), "PAUSED");
    assert_contains(snapshot(recording, "regions", ""), "by state");
    assert_contains(snapshot(recording, "threads", ""), "alloc-churn");
    assert_contains(snapshot(recording, "counters", ""), "java.cls.loadedClasses");
    const char *pacing = snapshot(recording, "pacing", "");
    const bool shenandoah = strcmp(setup->collector, "Shenandoah") == 0;
    assert_contains(pacing, "alloc-fast");
    assert_contains(pacing, shenandoah ? "by time paced" : "at locks");
}

static void test_pacing_names_a_paced_thread_first_and_the_map_moves(void **state)
{
    struct child *jvm = jvm_start(21, "-XX:+UseShenandoahGC -Xmx128m Pressure 120 64 1");
    const char *recording = record_until(jvm, "pacing", " s ■");
    child_stop(jvm);

    const char *heading = strstr(snapshot(recording, "pacing", ""), "▼PACED");
    require(heading != NULL);
    char *first = textf("%s", strchr(heading, '\n') + 1);
    first[strcspn(first, "\n")] = '\0';
    require(strstr(first, "alloc-") != NULL || strstr(first, "main") != NULL);
    assert_contains(first, " s ■");

    const char *early = strstr(snapshot(recording, "regions", "--at 500ms"), "Heap map");
    const char *late = strstr(snapshot(recording, "regions", ""), "Heap map");
    require(early != NULL && late != NULL && strstr(late, "In use") != NULL);
    assert_memory_not_equal(early, late, (size_t)(strstr(late, "In use") - late));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_pacing_names_a_paced_thread_first_and_the_map_moves),
    };
    return run_tests_in(tests) +
           run_test_on_setups("test_each_view_tells_something", test_each_view_tells_something,
                              "jdk8-serial jdk17-g1 jdk21-shenandoah jdk25-zgc");
}
