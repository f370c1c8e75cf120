/* What heaptop leaves unread, as nothing has changed, must never hide a change. */
#include "live/support/parked.h"
#include "support/testing.h"

#include <signal.h>

static bool is_renewed(struct watched *watched)
{
    const uint64_t edition = watched->frame->metrics.edition;
    return watched_sample(watched)->metrics.edition == edition;
}

static void waste(struct watched *watched)
{
    child_send(watched->jvm, "waste 3000\n");
    child_wait_for(watched->jvm, textf("WASTED %d END", ++watched->commands));
    wait_until(!watched_has_runner(watched, ""));
}

static bool wastes_and_is_renewed(struct watched *watched)
{
    waste(watched);
    return is_renewed(watched);
}

/* A sampler that has just begun reads all. A thread's buffer counts as used once it is taken. */
static void assert_same_as_afresh(const struct watched *watched)
{
    struct watched fresh = watched_adopt(watched->jvm, watched->pid, watched->jdk);
    static const char *const names[] = {"heap.used", "regions.free", "alloc.total"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_same(frame_number(watched->frame, names[i]), frame_number(fresh.frame, names[i]));
    }
    assert_same(watched_region_sum(watched, "used", NULL),
                watched_region_sum(&fresh, "used", NULL));
    assert_same(table_cells(frame_table(watched->frame, "spaces"), "used")[0],
                table_cells(frame_table(fresh.frame, "spaces"), "used")[0]);
    sampler_close(fresh.sampler);
}

static void a_jvm_that_only_allocates_has_its_frame_renewed(void **state)
{
    struct child *jvm = jvm_start_setup(*state, "-Xms2g -Xmx2g -Xint Sleeper");
    child_send(jvm, "park 100\n");
    child_wait_for(jvm, "PARKED");
    struct watched watched = watched_adopt(jvm, jvm->pid, ((const struct jvm_setup *)*state)->jdk);
    double before = NAN;
    wait_until(
        (before = frame_number(watched.frame, "alloc.total"), wastes_and_is_renewed(&watched)));
    assert_near(frame_number(watched.frame, "alloc.total") - before, 3000 * 1024, 20000);

    int number = 0;
    double allocated = NAN;
    wait_until((allocated = watched_wake(&watched, number++), watched_sample(&watched),
                wastes_and_is_renewed(&watched)));
    assert_same(watched_thread_number(&watched, textf("parked-%d", number - 1), "alloc_total"),
                allocated);
    assert_same_as_afresh(&watched);

    /* Anything else shows in the very next frame. */
    wait_until(wastes_and_is_renewed(&watched));
    kill(watched.pid, SIGSTOP);
    wait_until(strstr(read_file(textf("/proc/%d/stat", watched.pid), NULL), ") T ") != NULL);
    assert_string_equal(frame_text(watched_sample(&watched), "process.state"), "stopped");
    kill(watched.pid, SIGCONT);

    wait_until(wastes_and_is_renewed(&watched));
    const double threads = frame_number(watched.frame, "threads.live");
    child_send(jvm, "park 1\nlisten\n");
    child_wait_for(jvm, "PORT");
    assert_same(frame_number(watched_sample(&watched), "threads.live"), threads + 1);

    wait_until(wastes_and_is_renewed(&watched));
    const double safepoints = frame_number(watched.frame, "safepoint.count");
    child_send(jvm, "gc\n");
    child_wait_for(jvm, "COLLECTED");
    require(frame_number(watched_sample(&watched), "safepoint.count") > safepoints);
    watched_stop(&watched);
}

/* False when something else happened meanwhile. */
static bool wastes_while_frames_wait(struct watched *watched, int count)
{
    while (sampler_has_frame(watched->sampler)) {
        watched_sample(watched);
    }
    bool all_wait = wastes_and_is_renewed(watched);
    for (int i = 0; i < count && all_wait; i++) {
        waste(watched);
        all_wait = sampler_look(watched->sampler, INFINITY);
    }
    return all_wait;
}

static void frames_that_waited_each_show_their_own_instant(void **state)
{
    enum { COUNT = 3 };
    struct child *jvm = jvm_start_setup(*state, "-Xms2g -Xmx2g -Xint Sleeper");
    struct watched watched = watched_adopt(jvm, jvm->pid, ((const struct jvm_setup *)*state)->jdk);
    wait_until(wastes_while_frames_wait(&watched, COUNT));
    double used[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const double total = frame_number(watched.frame, "alloc.total");
        const double own = watched_thread_number(&watched, "main", "alloc_total");
        const double uptime = watched.frame->uptime;
        require(sampler_has_frame(watched.sampler));
        require(watched_sample(&watched)->uptime >= uptime);
        assert_near(frame_number(watched.frame, "alloc.total") - total, 3000 * 1024, 20000);
        assert_near(watched_thread_number(&watched, "main", "alloc_total") - own, 3000 * 1024,
                    20000);
        used[i] = frame_number(watched.frame, "heap.used");
        assert_same(watched_region_sum(&watched, "used", NULL), used[i]);
    }
    require(!sampler_has_frame(watched.sampler));
    assert_same_as_afresh(&watched);
    require(used[0] < used[COUNT - 1]);

    /* The last frame takes nothing back. */
    wait_until(wastes_while_frames_wait(&watched, COUNT));
    child_stop(jvm);
    require(!sampler_look(watched.sampler, INFINITY));
    for (int i = 0; i < COUNT; i++) {
        used[i] = frame_number(watched_sample(&watched), "heap.used");
    }
    const double own = watched_thread_number(&watched, "main", "alloc_total");
    assert_string_equal(frame_text(watched_sample(&watched), "process.state"), "exited");
    assert_same(watched_thread_number(&watched, "main", "alloc_total"), own);
    assert_same(frame_number(watched.frame, "heap.used"), used[COUNT - 1]);
    assert_same(watched_region_sum(&watched, "used", NULL), used[COUNT - 1]);
    sampler_close(watched.sampler);
}

/* The rings of events are then read between the frames. */
static void it_is_renewed_at_a_longer_interval_too(void **state)
{
    struct child *jvm = jvm_start_setup(*state, "-Xms2g -Xmx2g -Xint Sleeper");
    const struct source_options options = {
        .requests = REQUEST_READ_MEMORY, .patient = true, .interval = 0.2};
    struct error err;
    struct watched watched = {.jvm = jvm, .sampler = sampler_open(jvm->pid, &options, &err)};
    assert_ok(watched.sampler != NULL, &err);
    watched_sample(&watched);
    wait_until(wastes_and_is_renewed(&watched));
    sampler_close(watched.sampler);
    child_stop(jvm);
}

int main(void)
{
    return run_test_on_setups("idle", an_idle_jvm_keeps_its_frame_until_a_thread_runs,
                              "jdk8-g1 jdk21-zgc-gen") +
           run_test_on_setups("steady", a_jvm_that_only_allocates_has_its_frame_renewed,
                              "jdk8-parallel jdk11-g1 jdk17-shenandoah jdk21-serial jdk25-zgc") +
           run_test_on_setups("in a row", frames_that_waited_each_show_their_own_instant,
                              "jdk17-g1") +
           run_test_on_setups("longer interval", it_is_renewed_at_a_longer_interval_too,
                              "jdk17-g1");
}
