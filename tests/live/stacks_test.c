/* Stacks, locks and waits on a few JVMs. slow/stacks_test.c has them all, and more rounds. */
#include "live/support/memory_checks.h"
#include "live/support/stack_checks.h"
#include "support/frames.h"

static void test_at_rest(void **state)
{
    check_stacks_at_rest(*state);
}

static void test_locks(void **state)
{
    const struct jvm_setup *setup = *state;
    check_locks(setup, jdk_tool(setup->jdk, "java"), 2);
}

static void test_no_stack_is_torn(void **state)
{
    check_no_stack_is_torn(jvm_setup_labelled("jdk17-g1"), 3000);
}

static void test_names_hold_while_classes_unload(void **state)
{
    check_names_while_classes_unload(jvm_setup_labelled("jdk21-serial"), "", 500);
}

static void test_zgc_stalls(void **state)
{
    check_zgc_stalls(jvm_setup_labelled("jdk17-zgc"), 40);
}

static void test_the_caller_of_gc_is_named(void **state)
{
    check_callers_of_gc(jvm_setup_labelled("jdk17-serial"), 20);
}

static void test_a_stripped_library_has_stacks_and_locks(void **state)
{
    const char *java = java_with_own_library(17, "stripped", "strip");
    check_locks(jvm_setup_labelled("jdk17-g1"), java, 1);
    struct child *jvm =
        child_start(textf("exec %s -XX:+UseZGC -cp " WORKLOADS_JAR " Stacks", java));
    child_wait_for(jvm, "READY");
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, frame_table(frame, "locks") != NULL);
    assert_absent(frame_number(frame, "stall.count"));
    assert_contains(metric_note(frame, "stall.count"), "stripped");
    watch_end(sampler);
    child_stop(jvm);
}

static void test_no_stack_is_read_while_all_is_calm(void **state)
{
    struct child *jvm = jvm_start(17, "Stacks");
    child_send(jvm, "idle\n");
    child_wait_for(jvm, "DONE idle\n");
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, cell_text(frame, "threads", "latched", "state") != NULL);
    assert_same(frame_number(frame, "threads.blocked"), 0);
    assert_same(frame_number(frame, "threads.virtual"), 0);
    assert_same(frame_number(frame, "lock.time"), 0);
    assert_null(cell_text(frame, "threads", "latched", "site"));
    sampler_note_shown(sampler, "frames", NAN);
    assert_contains(cell_text(watch_next(sampler), "threads", "latched", "site"), "Stacks.lambda");
    watch_until(sampler, frame, cell_text(frame, "threads", "latched", "site") == NULL);
    watch_end(sampler);
    child_stop(jvm);
}

/* Of five threads, one holds the lock at any time. */
static void test_a_convoy_is_recorded_with_its_time_and_places(void **state)
{
    struct child *jvm = jvm_start(17, "Waits convoy 0");
    const char *path = scratch_path("convoy.heaptop");
    assert_int_equal(run_heaptop(textf("record %d --duration 3s -o %s", jvm->pid, path)).status, 0);
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    const struct frame *frame = NULL;
    watch_until(sampler, frame, event_of_kind(frame, EVENT_LOCK) != NULL);
    const double from = frame->uptime;
    const double before = frame_number(frame, "lock.time");
    watch_until(sampler, frame,
                frame->uptime > from + 2 && event_of_kind(frame, EVENT_LOCK) != NULL);
    assert_near((frame_number(frame, "lock.time") - before) / (frame->uptime - from), 4, 0.5);
    watch_end(sampler);
    child_stop(jvm);
    const char *events = run_heaptop(textf("export %s", path)).output;
    assert_contains(events, "\"cause\":\"java.lang.Class for Waits\",\"thread\":\"convoy-*\"");
    assert_contains(events, "\"detail\":\"held at Waits.hold:");
    assert_contains(events, "\"site\":\"Waits.hold:");
    assert_contains(run_heaptop(textf("stacks %s", path)).output,
                    "- waiting for a java.lang.Class for Waits, held by \"convoy-");
    const char *screen = run_heaptop(textf("snapshot %s --view pacing --size 140x50", path)).output;
    assert_contains(screen, "Waits.hold:");
    assert_contains(screen, "locks ");
}

static void test_waits_with_a_time_out_are_no_deadlock(void **state)
{
    struct child *jvm = jvm_start(17, "Troubles");
    child_send(jvm, "timed\n");
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY);
    for (int circles = 0; circles < 10; circles++) {
        const struct frame *frame = NULL;
        watch_until(sampler, frame,
                    (assert_false(frame_number(frame, "threads.deadlocked") > 0),
                     frame_number(frame, "threads.blocked") == 2));
    }
    watch_end(sampler);
    child_stop(jvm);
}

/* The JVM gives a new thread the address of one that has just ended. */
static void test_a_stack_is_never_that_of_a_later_thread(void **state)
{
    struct child *jvm = jvm_start(17, "Troubles");
    child_send(jvm, "replace\n");
    struct sampler *sampler = watch(jvm->pid, REQUEST_READ_MEMORY | REQUEST_STACKS);
    size_t seen = 0;
    for (const double deadline = clock_monotonic() + DEADLINE; seen < 100;) {
        require(clock_monotonic() < deadline);
        const struct table *threads = frame_table(watch_next(sampler), "threads");
        for (size_t row = 0; threads != NULL && row < threads->row_count; row++) {
            const char *name = table_text_at(threads, "name", row);
            const char *site = table_text_at(threads, "site", row);
            if (name != NULL && site != NULL &&
                (text_starts_with(name, "even-") || text_starts_with(name, "odd-"))) {
                assert_lacks(site, name[0] == 'e' ? "Troubles.odd" : "Troubles.even");
                seen++;
            }
        }
    }
    watch_end(sampler);
    child_stop(jvm);
}

static void test_virtual_threads(void **state)
{
    const struct jvm_setup *setup = *state;
    struct child *jvm = jvm_start_setup(setup, "Stacks");
    child_send(jvm, "virtual 200\n");
    child_wait_for(jvm, "DONE virtual 200\n");
    const char *text = NULL;
    wait_until(strstr(text = run_heaptop(textf("stacks %d", jvm->pid)).output,
                      "at Stacks$Pinned.<clinit>") != NULL);
    assert_contains(text, ", carrying \"pinned\"\n");
    assert_contains(text, "There may be more threads");
    assert_contains(run_heaptop(textf("snapshot %d --view threads --size 120x40", jvm->pid)).output,
                    "Virtual threads are in use");
    child_stop(jvm);
}

static void test_the_formats_agree(void **state)
{
    struct child *jvm = jvm_start(17, "Stacks");
    child_send(jvm, "kinds\ndeadlocks\n");
    child_wait_for(jvm, "DONE deadlocks\n");
    const char *text = run_heaptop(textf("stacks %d", jvm->pid)).output;
    assert_contains(text,
                    "these 3 threads are all here:\n\tat jdk.internal.misc.Unsafe.park(Native");
    assert_contains(text, "Deadlocked threads:\n\"dead-a\" is deadlocked");
    assert_contains(text, "(cut short");
    assert_contains(run_heaptop(textf("stacks %d --format collapsed", jvm->pid)).output,
                    ";Stacks.inner;Stacks.rest;java.util.concurrent.locks.LockSupport.park;"
                    "jdk.internal.misc.Unsafe.park 3\n");
    child_stop(jvm);
    assert_refusal(run_heaptop("stacks " SOURCE_ROOT "/tests/data/recordings/version-1.heaptop"), 1,
                   "--stacks");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_stack_is_torn),
        cmocka_unit_test(test_names_hold_while_classes_unload),
        cmocka_unit_test(test_zgc_stalls),
        cmocka_unit_test(test_the_caller_of_gc_is_named),
        cmocka_unit_test(test_a_stripped_library_has_stacks_and_locks),
        cmocka_unit_test(test_no_stack_is_read_while_all_is_calm),
        cmocka_unit_test(test_a_convoy_is_recorded_with_its_time_and_places),
        cmocka_unit_test(test_waits_with_a_time_out_are_no_deadlock),
        cmocka_unit_test(test_a_stack_is_never_that_of_a_later_thread),
        cmocka_unit_test(test_the_formats_agree),
    };
    return run_tests_in(tests) +
           run_test_on_setups("at rest", test_at_rest, "jdk8-parallel jdk17-g1 jdk25-zgc") +
           run_test_on_setups("locks", test_locks, "jdk11-g1 jdk21-shenandoah jdk25-zgc") +
           run_test_on_setups("virtual threads", test_virtual_threads, "jdk21-g1 jdk25-g1");
}
