#include "source/event_merger.h"
#include "support/testing.h"

enum rank { COUNTERS, RINGS, LOG };

struct bench {
    struct event_merger *merger;
    struct frame *frame;
};

static int set_up(void **state)
{
    struct bench *bench = *state = memory_alloc(1, sizeof *bench);
    *bench = (struct bench){event_merger_new(), frame_new()};
    return 0;
}

static int tear_down(void **state)
{
    struct bench *bench = *state;
    event_merger_free(bench->merger);
    frame_free(bench->frame);
    free(bench);
    return 0;
}

static void add(struct bench *bench, enum rank rank, struct event event)
{
    event_merger_add(bench->merger, &event, rank, event_end(&event));
}

static struct event pause_event(const char *name, double start, double duration)
{
    return event_make(EVENT_PAUSE, name, start, duration);
}

static struct event polled(struct event event, double span, double count)
{
    event.exact = false;
    event.span = span;
    event.count = count;
    return event;
}

static size_t release(struct bench *bench, double uptime)
{
    frame_clear(bench->frame);
    event_merger_release(bench->merger, uptime, bench->frame);
    return bench->frame->event_count;
}

static void three_accounts_become_one_with_the_best_of_each(void **state)
{
    struct bench *bench = *state;
    struct event counted = polled(pause_event("Young", 1.0001, 0.0099), NAN, NAN);
    struct event remembered = pause_event("Young", 1.0, 0.0102);
    struct event logged = pause_event("Young", 1.003, 0.010);
    counted.generation = GENERATION_YOUNG;
    strcpy(counted.cause, "Allocation Failure");
    remembered.to_safepoint = 0.0004;
    remembered.generation = GENERATION_YOUNG;
    logged.cycle = 7;
    add(bench, COUNTERS, counted);
    add(bench, LOG, logged);
    add(bench, RINGS, remembered);
    assert_int_equal(release(bench, 1.1), 0);
    assert_int_equal(release(bench, 1.5), 1);
    const struct event *event = bench->frame->events;
    assert_true(event->exact);
    assert_same(event->duration, 0.010);
    assert_same(event->cycle, 7);
    assert_same(event->to_safepoint, 0.0004);
    assert_string_equal(event->cause, "Allocation Failure");
}

static void pauses_closer_than_the_clocks_agree_stay_apart(void **state)
{
    struct bench *bench = *state;
    add(bench, RINGS, pause_event("Final Mark", 1.0, 0.0001));
    add(bench, RINGS, pause_event("Init Update Refs", 1.001, 0.00011));
    add(bench, LOG, pause_event("Final Mark", 1.001, 0.00011));
    add(bench, LOG, pause_event("Init Update Refs", 1.002, 0.00002));
    assert_int_equal(release(bench, INFINITY), 2);
    assert_string_equal(bench->frame->events[0].name, "Final Mark");
    assert_same(bench->frame->events[1].duration, 0.00002);
}

static void a_polled_sum_keeps_only_what_no_exact_pause_explains(void **state)
{
    struct bench *bench = *state;
    add(bench, COUNTERS, polled(pause_event("Young", 1.0, 0.009), 0.08, 3));
    add(bench, COUNTERS, polled(pause_event("Young", 1.08, 0.001), NAN, NAN));
    add(bench, RINGS, pause_event("Young", 1.05, 0.002));
    add(bench, RINGS, pause_event("Young", 1.08, 0.001));
    assert_int_equal(release(bench, INFINITY), 3);
    const struct event *rest = bench->frame->events;
    assert_false(rest->exact);
    assert_same(rest->count, 2);
    assert_near(rest->duration, 0.007, 1e-9);
}

static void a_pause_that_ends_as_the_counters_are_read_is_told_once(void **state)
{
    struct bench *bench = *state;
    add(bench, RINGS, pause_event("Mark End", 1.858047, 0.006827));
    add(bench, COUNTERS, polled(pause_event("Minor", 1.865, 0.0001), 0.105, 1));
    assert_int_equal(release(bench, INFINITY), 1);
    assert_true(bench->frame->events[0].exact);
}

enum { PAUSES = 120, SLOTS = 2 };

struct real_pause {
    double start;
    size_t slot;
};

#define BRIEF 0.00002

/* What one counter tells of pauses [first, limit): the latest, and a sum of the others. */
static void add_counted(struct bench *bench, const struct real_pause *first,
                        const struct real_pause *limit, size_t slot, double since, double now)
{
    double count = 0;
    double latest = 0;
    for (const struct real_pause *pause = first; pause < limit; pause++) {
        count += pause->slot == slot;
        latest = pause->slot == slot ? pause->start : latest;
    }
    const char *name = slot == 0 ? "Minor" : "Major";
    const struct event sum =
        polled(pause_event(name, since, (count - 1) * BRIEF), latest - since, count - 1);
    const struct event last = polled(pause_event(name, latest, BRIEF), NAN, NAN);
    if (count > 1) {
        event_merger_add(bench->merger, &sum, COUNTERS, now);
    }
    if (count > 0) {
        event_merger_add(bench->merger, &last, COUNTERS, now);
    }
}

static double release_and_count(struct bench *bench, double uptime)
{
    double count = 0;
    for (size_t i = release(bench, uptime); i-- > 0;) {
        count += isnan(bench->frame->events[i].count) ? 1 : bench->frame->events[i].count;
    }
    return count;
}

enum teller { WHOLE_LOG, LOG_WITH_GAPS, LATE_RINGS };

/* The rings share out the waits for threads, and so may place a pause well after its time. */
static struct event exact_account(const struct real_pause *pause, enum teller teller,
                                  uint64_t *seed)
{
    const double skew = (double)random_below(seed, 400) / 1e6 - 0.0002;
    struct event event = pause_event("Mark", pause->start + skew, BRIEF);
    if (teller == LATE_RINGS && random_below(seed, 4) == 0) {
        event.to_safepoint = (double)random_below(seed, 100) / 1e4;
        event.start += event.to_safepoint;
    }
    return event;
}

/* As under generational ZGC. The log may be a pause ahead of the counters, the rings one behind. */
static double count_after_merging(uint64_t seed, enum teller teller)
{
    struct real_pause pauses[PAUSES + 1] = {[PAUSES].start = INFINITY};
    double at = 1;
    for (size_t i = 0; i < PAUSES; i++) {
        at += 0.0003 + (double)random_below(&seed, random_below(&seed, 3) == 0 ? 10 : 300) / 1e4;
        pauses[i] = (struct real_pause){at, random_below(&seed, SLOTS)};
    }
    struct bench bench = {event_merger_new(), frame_new()};
    const struct real_pause *counted = pauses;
    const struct real_pause *logged = pauses;
    double count = 0;
    for (int tick = 1; counted < pauses + PAUSES; tick++) {
        const double now = 1 + tick / 10.0;
        const struct real_pause *first = counted;
        while (counted->start < now) {
            counted++;
        }
        for (size_t slot = 0; slot < SLOTS; slot++) {
            add_counted(&bench, first, counted, slot, now - 0.1, now);
        }
        for (; logged->start < now + (teller == LATE_RINGS ? -0.001 : 0.002); logged++) {
            const struct event line = exact_account(logged, teller, &seed);
            if (teller != LOG_WITH_GAPS || random_below(&seed, 4) > 0) {
                event_merger_add(bench.merger, &line, LOG, now);
            }
        }
        /* When a tick comes late, two frames fall due at once. */
        count += tick % 2 == 0 ? release_and_count(&bench, now) : 0;
    }
    count += release_and_count(&bench, INFINITY);
    event_merger_free(bench.merger);
    frame_free(bench.frame);
    return count;
}

static void pauses_of_two_counters_are_each_told_once(void **state)
{
    for (uint64_t seed = 1; seed <= 500; seed++) {
        assert_same(count_after_merging(seed, WHOLE_LOG), PAUSES);
        assert_same(count_after_merging(seed, LOG_WITH_GAPS), PAUSES);
        assert_same(count_after_merging(seed, LATE_RINGS), PAUSES);
    }
}

/* The rings place it at the start of a long wait for the threads, before the counters have it. */
static double count_after_early_account(struct bench *bench, double told, struct event counted)
{
    const struct event early = pause_event("Mark Start", told - 0.022, 0.000167);
    event_merger_add(bench->merger, &early, RINGS, told);
    event_merger_add(bench->merger, &counted, COUNTERS, counted.start + 0.1);
    return release_and_count(bench, INFINITY);
}

static void a_pause_told_a_frame_before_it_is_counted_is_told_once(void **state)
{
    const struct event sum = polled(pause_event("Minor", 1.206, BRIEF), 0.09, 1);
    const struct event latest = polled(pause_event("Minor", 2.2056, BRIEF), NAN, NAN);
    const struct event another = polled(pause_event("Minor", 3.306, BRIEF), 0.09, 1);
    assert_same(count_after_early_account(*state, 1.206, sum), 1);
    assert_same(count_after_early_account(*state, 2.206, latest), 1);
    assert_same(count_after_early_account(*state, 3.206, another), 2);
}

static void a_logged_pause_inside_a_vaguely_named_one_is_the_same(void **state)
{
    struct bench *bench = *state;
    add(bench, RINGS, pause_event("Remark or Cleanup", 0.678796, 0.003195));
    add(bench, LOG, pause_event("Remark", 0.681275, 0.000684));
    add(bench, RINGS, pause_event("Remark or Cleanup", 1.959874, 0.006579));
    add(bench, LOG, pause_event("Remark", 1.963140, 0.003260));
    assert_int_equal(release(bench, INFINITY), 2);
    assert_same(bench->frame->events[0].duration, 0.000684);
    assert_same(bench->frame->events[1].duration, 0.003260);
}

static void a_vaguely_named_pause_may_be_misplaced_like_any_brief_one(void **state)
{
    struct bench *bench = *state;
    add(bench, RINGS, pause_event("Remark or Cleanup", 1.358921, 0.000002));
    add(bench, LOG, pause_event("Cleanup", 1.364, 0.00004));
    assert_int_equal(release(bench, INFINITY), 1);
    assert_string_equal(bench->frame->events[0].name, "Cleanup");
}

static void a_young_pause_inside_a_full_one_is_not_taken_for_it(void **state)
{
    struct bench *bench = *state;
    struct event young = polled(pause_event("Young", 1.0, 0.01), NAN, NAN);
    struct event full = pause_event("Full", 1.0, 0.2);
    young.generation = GENERATION_YOUNG;
    full.generation = GENERATION_GLOBAL;
    add(bench, COUNTERS, young);
    add(bench, COUNTERS, polled(pause_event("Full", 1.01, 0.19), NAN, NAN));
    add(bench, RINGS, full);
    assert_int_equal(release(bench, 1.35), 1);
    assert_string_equal(bench->frame->events[0].name, "Young");
    assert_int_equal(release(bench, INFINITY), 1);
    assert_true(bench->frame->events[0].exact);
}

static void an_account_that_comes_after_delivery_is_dropped(void **state)
{
    struct bench *bench = *state;
    add(bench, COUNTERS, polled(pause_event("Young", 1.0, 0.01), NAN, NAN));
    add(bench, RINGS, pause_event("Full", 2.0, 0.5));
    assert_int_equal(release(bench, 5), 2);
    add(bench, LOG, pause_event("Young", 1.001, 0.01));
    add(bench, LOG, pause_event("Full", 2.001, 0.5));
    add(bench, LOG, pause_event("Young", 3.0, 0.01));
    assert_int_equal(release(bench, INFINITY), 1);
    assert_same(bench->frame->events[0].start, 3.0);
}

static void nested_phases_stay_and_a_polled_one_yields(void **state)
{
    struct bench *bench = *state;
    add(bench, COUNTERS, polled(event_make(EVENT_PHASE, "mark", 1.05, 0.2), NAN, NAN));
    add(bench, RINGS, event_make(EVENT_PHASE, "Concurrent Mark", 1.0, 0.21));
    add(bench, LOG, event_make(EVENT_PHASE, "Concurrent Mark From Roots", 1.0, 0.2));
    add(bench, COUNTERS, polled(event_make(EVENT_PHASE, "evacuate", 1.3, 0.1), NAN, NAN));
    assert_int_equal(release(bench, INFINITY), 3);
    assert_string_equal(bench->frame->events[2].name, "evacuate");
}

static void a_polled_cycle_that_lags_most_of_a_frame_yields(void **state)
{
    struct bench *bench = *state;
    add(bench, LOG, event_make(EVENT_CYCLE, "Concurrent Cycle", 1.0, 0.106));
    add(bench, COUNTERS, polled(event_make(EVENT_CYCLE, "Cycle", 1.095, 0.1), NAN, NAN));
    assert_int_equal(release(bench, INFINITY), 1);
    assert_true(bench->frame->events[0].exact);
}

static void pacing_from_a_log_adds_only_what_polling_missed(void **state)
{
    struct bench *bench = *state;
    struct event seen = polled(event_make(EVENT_PACING, "Pacing", 1.2, 0.06), 0.1, 6);
    struct event reported = event_make(EVENT_PACING, "Pacing", 1.0, 0.1);
    reported.span = 1;
    add(bench, RINGS, seen);
    assert_int_equal(release(bench, 1.9), 1);
    add(bench, LOG, reported);
    strcpy(reported.thread, "another");
    add(bench, LOG, reported);
    assert_int_equal(release(bench, INFINITY), 2);
    assert_near(bench->frame->events[0].duration, 0.04, 1e-9);
    assert_near(bench->frame->events[1].duration, 0.1, 1e-9);
}

static void any_run_of_pauses_is_counted_once_whatever_the_skew(void **state)
{
    struct bench *bench = *state;
    uint64_t seed = 5;
    size_t delivered = 0;
    double time = 1;
    enum { PAUSES = 2500 };
    for (size_t i = 0; i < PAUSES; i++) {
        const double duration = 2e-5 * (double)(1 + random_below(&seed, 500));
        const double skew = 1e-4 * (double)random_below(&seed, 30);
        add(bench, COUNTERS, polled(pause_event("Young", time, duration), NAN, NAN));
        add(bench, RINGS, pause_event("Young", time, duration + 5e-5));
        add(bench, LOG, pause_event("Young", time + skew, duration));
        time += duration + 0.001 * (double)(4 + random_below(&seed, 40));
        delivered += i % 5 == 0 ? release(bench, time) : 0;
    }
    assert_int_equal(delivered + release(bench, INFINITY), PAUSES);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(three_accounts_become_one_with_the_best_of_each),
        TEST(pauses_closer_than_the_clocks_agree_stay_apart),
        TEST(a_polled_sum_keeps_only_what_no_exact_pause_explains),
        TEST(a_pause_that_ends_as_the_counters_are_read_is_told_once),
        TEST(pauses_of_two_counters_are_each_told_once),
        TEST(a_pause_told_a_frame_before_it_is_counted_is_told_once),
        TEST(a_logged_pause_inside_a_vaguely_named_one_is_the_same),
        TEST(a_vaguely_named_pause_may_be_misplaced_like_any_brief_one),
        TEST(a_young_pause_inside_a_full_one_is_not_taken_for_it),
        TEST(an_account_that_comes_after_delivery_is_dropped),
        TEST(nested_phases_stay_and_a_polled_one_yields),
        TEST(a_polled_cycle_that_lags_most_of_a_frame_yields),
        TEST(pacing_from_a_log_adds_only_what_polling_missed),
        TEST(any_run_of_pauses_is_counted_once_whatever_the_skew),
    };
    return run_tests_in(tests);
}
