/* JVMs in which much exists, and little changes. */
#include "live/support/parked.h"
#include "support/testing.h"

static enum quality quality_of_threads(struct watched *watched)
{
    return frame_table(watched_sample(watched), "threads")->quality;
}

static void one_that_wakes_among_very_many_is_counted(void **state)
{
    struct watched watched = watched_start_parked(*state, 2000);
    wait_until(quality_of_threads(&watched) == QUALITY_STALE);
    assert_contains(text_get(&frame_table(watched.frame, "threads")->note), "up to 3 s old");
    watched_wake(&watched, 0);
    for (int number = 500; number < 2000; number += 500) {
        wait_until((watched_sample(&watched),
                    watched_quality(&watched, "process.cpu.time") == QUALITY_EXACT));
        const double before = frame_number(watched.frame, "alloc.total");
        const double allocated = watched_wake(&watched, number);
        wait_until((watched_sample(&watched),
                    watched_quality(&watched, "process.cpu.time") == QUALITY_EXACT));
        require(frame_number(watched.frame, "alloc.total") >= before + allocated);
    }

    const double allocated = watched_wake(&watched, 1999);
    sampler_note_shown(watched.sampler, "threads", NAN);
    assert_int_equal(quality_of_threads(&watched), QUALITY_EXACT);
    assert_same(watched_thread_number(&watched, "parked-1999", "alloc_total"), allocated);
    watched_stop(&watched);
}

static void a_vast_heap_that_is_hardly_used_makes_a_small_map(void **state)
{
    struct watched watched = watched_start(*state, "-Xmx500g Quiet");
    static const char *const commands[] = {"keep 50", "waste 3000", "gc"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        watched_command(&watched, commands[i]);
        wait_until((watched_sample(&watched), watched_region_sum(&watched, "used", NULL) ==
                                                  frame_number(watched.frame, "heap.used")));
        require(frame_table(watched.frame, "regions")->row_count < 2500);
        assert_same(watched_region_sum(&watched, "size", NULL), 500 * 1024 * MIB);
    }
    watched_stop(&watched);
}

int main(void)
{
    return run_test_on_setups("many", one_that_wakes_among_very_many_is_counted,
                              "jdk8-serial jdk25-g1") +
           run_test_on_setups("vast", a_vast_heap_that_is_hardly_used_makes_a_small_map,
                              "jdk17-zgc jdk25-zgc");
}
