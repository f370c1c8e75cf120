/* A span is placed in the whole of a log, also one that is too long to hold in memory. */
#include "support/child.h"
#include "support/testing.h"

enum { PAUSES = 2400000, LONG_PAUSE = PAUSES / 5 };

static void a_share_counts_from_the_start_of_a_long_log(void **state)
{
    const char *path = scratch_path("long.log");
    FILE *file = fopen(path, "we");
    require(file != NULL);
    uint64_t seed = 1;
    for (int i = 0; i < PAUSES; i++) {
        const double length = i == LONG_PAUSE ? 90 : (double)random_below(&seed, 9000) / 1000;
        fprintf(file,
                "[%.3fs][info][gc] GC(%d) Pause Young (Normal) (G1 Evacuation Pause) "
                "%zuM->%zuM(6400M) %.3fms\n",
                1 + i * 0.1, i, 900 + random_below(&seed, 5000), 1 + random_below(&seed, 800),
                length);
    }
    require(fclose(file) == 0);
    struct child *report = child_start(textf(
        "exec " HEAPTOP_PROGRAM " report %s --from 15%% --to 22%% --fail-if 'pauses.max > 50ms'",
        path));
    /* It takes longer than the usual deadline under the sanitizers. */
    while (!child_has_ended(report)) {
        clock_sleep(0.1);
    }
    assert_int_equal(report->status, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_share_counts_from_the_start_of_a_long_log),
    };
    return run_tests_in(tests);
}
