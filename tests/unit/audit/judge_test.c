/* The audit is worth something only if it finds what is planted for it. */
#include "audit/support/judge.h"
#include "base/units.h"
#include "support/testing.h"

struct planted {
    const char *name;
    double truth; /* NAN: the witness knows of no such thing */
    double shown;
    enum quality quality;
    size_t faults;
};

static size_t faults_in(const struct planted *planted)
{
    struct witness witness = {0};
    for (int time = 0; time <= 2 && !isnan(planted->truth); time += 2) {
        witness_note(&witness, planted->name, time, planted->truth);
    }
    struct frame *frame = frame_new();
    scalar_qualify(frame_set(frame, planted->name, planted->shown), planted->quality, "planted");
    struct observations seen = {.label = "planted"};
    sightings_add(&seen, frame, (struct span){1, 1});
    struct verdict verdict = {.quiet = true};
    judge_values(&verdict, &witness, &seen);
    verdict_free(&verdict);
    sightings_free(&seen);
    frame_free(frame);
    witness_free(&witness);
    return verdict.faults;
}

static void test_each_quality_is_held_to_its_promise(void **state)
{
    static const struct planted cases[] = {
        {"class.loaded", 500, 500, QUALITY_EXACT, 0},
        {"class.loaded", 500, 501, QUALITY_EXACT, 1},
        {"class.loaded", 500, 499, QUALITY_EXACT, 1},
        {"class.loaded", 500, 499, QUALITY_LOWER_BOUND, 0},
        {"class.loaded", 500, 501, QUALITY_LOWER_BOUND, 1},
        {"class.loaded", 500, 501, QUALITY_STALE, 1},
        {"class.loaded", 500, 500, QUALITY_ESTIMATE, 1},
        {"heap.committed", 64 * MIB, 65 * MIB, QUALITY_ESTIMATE, 0},
        {"heap.committed", 64 * MIB, 67 * MIB, QUALITY_ESTIMATE, 1},
        {"heap.committed", 64 * MIB, 65 * MIB, QUALITY_EXACT, 1},
        {"stall.count", NAN, 0, QUALITY_EXACT, 1},
        {"stall.count", NAN, 0, QUALITY_ABSENT, 0},
        {"barrier.slow", NAN, 0, QUALITY_EXACT, 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (faults_in(&cases[i]) != cases[i].faults) {
            fail_with("case %zu, of %s, was misjudged", i, cases[i].name);
        }
    }
}

static size_t broken_invariants(const char *name, double first, double second)
{
    struct frame *frame = frame_new();
    struct observations seen = {.label = "planted"};
    frame_set(frame, "heap.committed", 100);
    frame_set(frame, name, first);
    sightings_add(&seen, frame, (struct span){1, 1});
    frame_set(frame, name, second);
    sightings_add(&seen, frame, (struct span){2, 2});
    struct verdict verdict = {.quiet = true};
    judge_invariants(&verdict, &seen);
    verdict_free(&verdict);
    sightings_free(&seen);
    frame_free(frame);
    return verdict.faults;
}

static void test_invariants_hold_without_a_witness(void **state)
{
    assert_int_equal(broken_invariants("heap.used", 100, 50), 0);
    assert_int_equal(broken_invariants("heap.used", 100, 101), 1);
    assert_int_equal(broken_invariants("heap.max", 100, 99), 1);
    assert_int_equal(broken_invariants("gc.pause.count", 7, 6), 1);
    assert_int_equal(broken_invariants("regions.fragmentation", 1, 1.01), 1);
    assert_int_equal(broken_invariants("alloc.rate", 1, -1), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_quality_is_held_to_its_promise),
        cmocka_unit_test(test_invariants_hold_without_a_witness),
    };
    return run_tests_in(tests);
}
