/* A true history of pauses, told by simulated sources that lag, lose, start late and flood. */
#include "source/events/timeline.h"
#include "source/jvm/gc/collectors.h"
#include "support/frames.h"

enum rank { COUNTERS, RING, LOG, RANKS };
enum { ROUNDS = 1000, FLOOD = 100000 };

/* Durations are whole microseconds, so that sums are exact. The id is the pause's place. */
struct history {
    struct event *pauses;
    size_t count;
};

struct teller {
    bool exists;
    double starts_at;
    size_t capacity;   /* it keeps this many, and loses the older ones */
    size_t lag_frames; /* it is read this many frames late */
    double stalls_from;
    double stalls_until;
    bool rounds_stamps; /* to the millisecond, as a log does */
    bool has_opened;
    size_t next;
    double from;
    struct frame *part;
};

struct delivered {
    size_t *seen;
    size_t singles;
    struct total summed;
    double fulls;
    size_t gaps;
};

static double between(uint64_t *seed, double least, double most)
{
    return least + (most - least) * (double)random_below(seed, 1000001) / 1e6;
}

/* Bursts of pauses that follow within a millisecond, and rests. */
static struct history make_history(uint64_t *seed, size_t count, double rest)
{
    struct history history = {memory_alloc(count, sizeof(struct event)), count};
    double time = 1;
    for (size_t i = 0; i < count; i++) {
        time += random_below(seed, 8) == 0 ? between(seed, 0, rest) : between(seed, 1e-4, 1e-3);
        const double longest = random_below(seed, 20) == 0 && rest > 0 ? 0.3 : 0.001;
        history.pauses[i] = event_make(EVENT_PAUSE, random_below(seed, 5) == 0 ? "Full" : "Young",
                                       round_to_microseconds(time),
                                       round_to_microseconds(between(seed, 2e-5, longest)));
        history.pauses[i].cycle = (double)i;
        time = event_end(&history.pauses[i]) + 1e-5;
    }
    return history;
}

static size_t ended_by(const struct history *history, double time)
{
    size_t low = 0;
    for (size_t high = history->count; low < high;) {
        const size_t middle = (low + high) / 2;
        *(event_end(&history->pauses[middle]) <= time ? &low : &high) =
            middle + (event_end(&history->pauses[middle]) <= time);
    }
    return low;
}

static struct pause_counts counts_at(const struct history *history, double time)
{
    struct pause_counts counts = {.known = true, .by_class = true};
    for (size_t i = 0, ended = ended_by(history, time); i < ended; i++) {
        const struct event *pause = &history->pauses[i];
        struct total *totals[] = {&counts.all, event_is_full(pause) ? &counts.full : &counts.young};
        for (size_t j = 0; j < COUNT_OF(totals); j++) {
            totals[j]->count++;
            totals[j]->time += pause->duration;
        }
        counts.latest = pause->start;
    }
    return counts;
}

static void add_told(const struct teller *teller, struct event pause, bool exact)
{
    if (teller->rounds_stamps) {
        pause.start = floor(event_end(&pause) * 1e3) / 1e3 - pause.duration;
    }
    pause.exact = exact;
    /* Past what a frame holds, to show that the timeline itself has no such limit. */
    struct frame *part = teller->part;
    part->events =
        memory_grow(part->events, &part->event_capacity, part->event_count + 1, sizeof pause);
    part->events[part->event_count++] = pause;
}

/* A log vouches only for the time up to its last line; the others, up to the reading. */
static void tell(struct teller *teller, enum rank rank, const struct history *history, double now)
{
    teller->part->event_count = 0;
    if (now < teller->starts_at || (now > teller->stalls_from && now < teller->stalls_until)) {
        return;
    }
    if (!teller->has_opened && rank == LOG && teller->starts_at > 0) {
        teller->next = ended_by(history, now);
        teller->from = now;
    }
    teller->has_opened = true;
    const size_t ended = ended_by(history, now);
    if (ended - teller->next > teller->capacity) {
        teller->next = ended - teller->capacity;
        teller->from = history->pauses[teller->next].start;
    }
    double until = rank == LOG ? teller->from : now;
    for (; teller->next < ended; teller->next++) {
        add_told(teller, history->pauses[teller->next], rank != COUNTERS);
        until = fmax(until, event_end(&teller->part->events[teller->part->event_count - 1]));
    }
    coverages_extend(&teller->part->coverages, EVENT_BIT(EVENT_PAUSE), teller->from, until);
    if (rank == COUNTERS) {
        teller->part->pause_counts = counts_at(history, now);
    }
}

static void note_frame(struct delivered *outcome, const struct frame *frame)
{
    for (size_t i = 0; i < frame->event_count; i++) {
        const struct event *event = &frame->events[i];
        outcome->gaps += event->kind == EVENT_GAP;
        if (event->kind == EVENT_PAUSE) {
            outcome->seen[(size_t)event->cycle]++;
            outcome->singles++;
            outcome->fulls += event_is_full(event);
        } else if (event->kind == EVENT_PAUSE_SUM) {
            require(event->count >= 1 && event->duration <= event->span + 1e-6);
            outcome->summed.count += event->count;
            outcome->summed.time += event->duration;
            outcome->fulls += event_is_full(event) ? event->count : 0;
        }
    }
}

static void check_outcome(const struct history *history, const struct delivered *outcome,
                          const struct frame *totals)
{
    const struct pause_counts truth = counts_at(history, INFINITY);
    double time = outcome->summed.time;
    for (size_t i = 0; i < history->count; i++) {
        require(outcome->seen[i] <= 1);
        time += (double)outcome->seen[i] * history->pauses[i].duration;
    }
    assert_same(outcome->singles + outcome->summed.count, truth.all.count);
    assert_same(outcome->fulls, truth.full.count);
    assert_near(time, truth.all.time, 1e-4);
    assert_same(frame_number(totals, "gc.pause.count"), truth.all.count);
    assert_same(frame_number(totals, "gc.young.count"), truth.young.count);
    assert_same(frame_number(totals, "gc.full.count"), truth.full.count);
    assert_near(frame_number(totals, "gc.pause.time"), truth.all.time, 1e-4);
    assert_int_equal(metric_quality(totals, "gc.pause.time"), QUALITY_EXACT);
}

/* Watches from before the first pause until a while after the last. */
static struct delivered play(const struct history *history, struct teller tellers[RANKS],
                             double interval)
{
    struct delivered outcome = {.seen = memory_alloc(history->count, sizeof(size_t))};
    struct timeline *timeline = timeline_new(collectors_totals);
    struct frame *frame = frame_new();
    const double end = event_end(&history->pauses[history->count - 1]) + 3 + 4 * interval;
    for (enum rank rank = 0; rank < RANKS; rank++) {
        tellers[rank].part = frame_new();
    }
    const struct frame *totals = NULL;
    double most = 0;
    for (size_t step = 0; totals == NULL || frame->uptime < end; step++) {
        frame_clear(frame);
        frame_set_text(frame, "gc.collector", "Serial");
        frame->uptime = 0.5 + (double)step * interval;
        for (enum rank rank = 0; rank < RANKS; rank++) {
            if (tellers[rank].exists) {
                /* Each source is read a moment after the one before. */
                tell(&tellers[rank], rank, history,
                     frame->uptime + 3e-4 * (rank + 1) -
                         (double)tellers[rank].lag_frames * interval);
                timeline_take(timeline, rank, tellers[rank].part);
            }
        }
        totals = timeline_deliver(timeline, frame, frame->uptime >= end);
        note_frame(&outcome, frame);
        require(frame_number(totals, "gc.pause.count") >= most);
        most = frame_number(totals, "gc.pause.count");
        require(most <= (double)ended_by(history, frame->uptime + 0.001));
    }
    check_outcome(history, &outcome, totals);
    for (enum rank rank = 0; rank < RANKS; rank++) {
        frame_free(tellers[rank].part);
    }
    frame_free(frame);
    timeline_free(timeline);
    free(outcome.seen);
    outcome.seen = NULL;
    return outcome;
}

static void each_pause_comes_once_or_inside_one_sum(void **state)
{
    static const double intervals[] = {0.01, 0.1, 0.1, 1, 60};
    size_t rounds_with_sums = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round;
        struct history history = make_history(&seed, 200, 0.3);
        const double stall = between(&seed, 0, 10);
        struct teller tellers[RANKS] = {
            [COUNTERS] = {.exists = true, .capacity = 1},
            [RING] = {.exists = random_below(&seed, 4) != 0,
                      .starts_at = random_below(&seed, 3) == 0 ? between(&seed, 0, 5) : 0,
                      .capacity = 2 + random_below(&seed, 30)},
            [LOG] = {.exists = random_below(&seed, 3) != 0,
                     .starts_at = random_below(&seed, 2) == 0 ? between(&seed, 0, 5) : 0,
                     .capacity = random_below(&seed, 3) == 0 ? 10 : SIZE_MAX,
                     .lag_frames = random_below(&seed, 2),
                     .stalls_from = stall,
                     .stalls_until = stall + (double)random_below(&seed, 2) * between(&seed, 0, 9),
                     .rounds_stamps = true},
        };
        const double interval = intervals[random_below(&seed, COUNT_OF(intervals))];
        rounds_with_sums += play(&history, tellers, interval).summed.count > 0;
        free(history.pauses);
    }
    require(rounds_with_sums > ROUNDS / 4 && rounds_with_sums < ROUNDS);
}

static void a_source_that_has_it_all_leaves_no_sum_and_no_gap(void **state)
{
    uint64_t seed = 1;
    struct history history = make_history(&seed, 600, 0.3);
    struct teller tellers[RANKS] = {
        [COUNTERS] = {.exists = true, .capacity = 1},
        [RING] = {.exists = true, .capacity = 10},
        [LOG] = {.exists = true, .capacity = SIZE_MAX, .rounds_stamps = true},
    };
    const struct delivered outcome = play(&history, tellers, 60);
    assert_int_equal(outcome.singles, history.count);
    assert_int_equal(outcome.gaps, 0);
    free(history.pauses);
}

/* A pause each frame, of which the 20th is lost. Returns how many the sums hold. */
static double summed_beside(const char *name, double (*extra_count)(int step), bool admits_loss)
{
    struct timeline *timeline = timeline_new(collectors_totals);
    struct frame *frame = frame_new();
    struct frame *part = frame_new();
    double summed = 0;
    for (int step = 0; step <= 20; step++) {
        const struct event pause = event_make(EVENT_PAUSE, name, 0.1 * step + 0.08, 0.01);
        frame_clear(frame);
        frame->uptime = 0.1 * (step + 1);
        part->event_count = 0;
        if (step != 19) {
            frame_add_event(part, &pause);
        }
        coverages_extend(&part->coverages, EVENT_BIT(EVENT_PAUSE),
                         step >= 19 && admits_loss ? 2 : 0, frame->uptime);
        part->pause_counts = (struct pause_counts){.known = true, .latest = pause.start};
        part->pause_counts.all = (struct total){step + 1 + extra_count(step), 0.01 * (step + 1)};
        timeline_take(timeline, RING, part);
        timeline_deliver(timeline, frame, step == 20);
        const struct event *sum = event_of_kind(frame, EVENT_PAUSE_SUM);
        summed += sum != NULL ? sum->count : 0;
    }
    frame_free(part);
    frame_free(frame);
    timeline_free(timeline);
    return summed;
}

/* CMS counts the young collection that it gives up for a full one. */
static double given_up(int step)
{
    return fmin(step, 18);
}

static double none(int step)
{
    return 0;
}

static double counted_but_not_stamped(int step)
{
    return step == 18;
}

static void what_only_the_counters_count_is_not_charged_to_a_later_gap(void **state)
{
    assert_same(summed_beside("Full", given_up, true), 1);
    assert_same(summed_beside("Young", counted_but_not_stamped, true), 1);
}

static void a_pause_that_its_source_passed_over_is_still_counted(void **state)
{
    assert_same(summed_beside("Young", none, false), 1);
}

static void a_flood_is_all_accounted_for(void **state)
{
    uint64_t seed = 2;
    struct history history = make_history(&seed, FLOOD, 0);
    struct teller tellers[RANKS] = {
        [COUNTERS] = {.exists = true, .capacity = 1},
        [RING] = {.exists = true, .capacity = 20},
        [LOG] = {.exists = true, .capacity = SIZE_MAX, .rounds_stamps = true},
    };
    require(play(&history, tellers, 600).singles > FRAME_MAX_EVENTS);
    free(history.pauses);
}

/* The source of that rank gives these events, and covers their kind from the start to `until`. */
static void offer(struct timeline *timeline, enum rank rank, const struct event *events,
                  size_t count, double until)
{
    struct frame *part = frame_new();
    for (size_t i = 0; i < count; i++) {
        frame_add_event(part, &events[i]);
    }
    coverages_extend(&part->coverages, EVENT_BIT(events[0].kind), 0, until);
    timeline_take(timeline, rank, part);
    frame_free(part);
}

/* Frees the timeline. The caller frees the frame. */
static struct frame *last_frame_of(struct timeline *timeline, double uptime)
{
    struct frame *frame = frame_new();
    frame->uptime = uptime;
    timeline_deliver(timeline, frame, true);
    timeline_free(timeline);
    return frame;
}

static void other_sources_fill_in_a_cause_and_a_time_to_safepoint(void **state)
{
    struct event counted = event_make(EVENT_PAUSE, "Young", 1.0001, 0.0099);
    struct event remembered = event_make(EVENT_PAUSE, "Young", 1.0, 0.0102);
    struct event logged = event_make(EVENT_PAUSE, "Young", 1.003, 0.010);
    counted.generation = remembered.generation = logged.generation = GENERATION_YOUNG;
    counted.exact = false;
    event_set_cause(&counted, "Allocation Failure");
    remembered.to_safepoint = 0.0004;
    logged.cycle = 7;
    struct timeline *timeline = timeline_new(collectors_totals);
    offer(timeline, COUNTERS, &counted, 1, 1.5);
    offer(timeline, RING, &remembered, 1, 1.5);
    offer(timeline, LOG, &logged, 1, 1.5);
    struct frame *frame = last_frame_of(timeline, 1.5);
    assert_int_equal(frame->event_count, 1);
    assert_true(frame->events[0].exact);
    assert_same(frame->events[0].duration, 0.010);
    assert_same(frame->events[0].cycle, 7);
    assert_same(frame->events[0].to_safepoint, 0.0004);
    assert_string_equal(frame->events[0].cause, "Allocation Failure");
    frame_free(frame);
}

static void pauses_count_once_whatever_the_skew_of_the_log(void **state)
{
    enum { PAUSES = 2500 };
    static struct event remembered[PAUSES];
    static struct event logged[PAUSES];
    uint64_t seed = 5;
    double time = 1;
    for (size_t i = 0; i < PAUSES; i++) {
        const double duration = 2e-5 * (double)(1 + random_below(&seed, 500));
        const double skew = 1e-4 * (double)random_below(&seed, 30);
        remembered[i] = event_make(EVENT_PAUSE, "Young", time, duration + 5e-5);
        logged[i] = event_make(EVENT_PAUSE, "Young", time + skew, duration);
        time += duration + 0.001 * (double)(4 + random_below(&seed, 40));
    }
    /* The log falls silent half way, so the owner changes. */
    struct timeline *timeline = timeline_new(collectors_totals);
    offer(timeline, RING, remembered, PAUSES, time);
    offer(timeline, LOG, logged, PAUSES / 2, event_end(&logged[PAUSES / 2 - 1]));
    struct frame *frame = last_frame_of(timeline, time);
    assert_int_equal(frame->event_count, PAUSES);
    frame_free(frame);
}

static void nested_phases_stay_and_polled_ones_yield_where_a_log_covers(void **state)
{
    struct event polled[] = {event_make(EVENT_PHASE, "mark", 1.05, 0.2),
                             event_make(EVENT_PHASE, "evacuate", 1.3, 0.1)};
    const struct event logged[] = {event_make(EVENT_PHASE, "Concurrent Mark From Roots", 1.0, 0.2),
                                   event_make(EVENT_PHASE, "Concurrent Mark", 1.0, 0.21)};
    polled[0].exact = polled[1].exact = false;
    struct timeline *timeline = timeline_new(collectors_totals);
    offer(timeline, COUNTERS, polled, COUNT_OF(polled), 1.5);
    offer(timeline, LOG, logged, COUNT_OF(logged), 1.21);
    struct frame *frame = last_frame_of(timeline, 1.5);
    assert_int_equal(frame->event_count, 3);
    assert_string_equal(frame->events[2].name, "evacuate");
    frame_free(frame);
}

static void a_polled_cycle_that_lags_most_of_a_frame_yields(void **state)
{
    const struct event logged = event_make(EVENT_CYCLE, "Concurrent Cycle", 1.0, 0.106);
    struct event polled = event_make(EVENT_CYCLE, "Cycle", 1.095, 0.1);
    polled.exact = false;
    struct timeline *timeline = timeline_new(collectors_totals);
    offer(timeline, COUNTERS, &polled, 1, 1.5);
    offer(timeline, LOG, &logged, 1, event_end(&logged));
    struct frame *frame = last_frame_of(timeline, 1.5);
    assert_int_equal(frame->event_count, 1);
    assert_true(frame->events[0].exact);
    frame_free(frame);
}

static double show_pacing(struct timeline *timeline, double uptime, const struct event *polled,
                          const struct event *report, double *total)
{
    struct frame *frame = frame_new();
    struct frame *part = frame_new();
    frame->uptime = uptime;
    if (polled != NULL) {
        frame_add_event(part, polled);
    }
    timeline_take(timeline, RING, part);
    frame_clear(part);
    if (report != NULL) {
        frame_add_event(part, report);
    }
    coverages_extend(&part->coverages, EVENT_BIT(EVENT_PACING), 0, uptime);
    timeline_take(timeline, LOG, part);
    *total = frame_number(timeline_deliver(timeline, frame, false), "pacing.time");
    const struct event *event = event_of_kind(frame, EVENT_PACING);
    const double shown = event != NULL ? event->duration : 0;
    frame_free(part);
    frame_free(frame);
    return shown;
}

static void a_report_of_pacing_adds_what_polling_missed(void **state)
{
    struct event polled = event_make(EVENT_PACING, "Pacing", 2, 0.3);
    polled.span = 0.4;
    polled.exact = false;
    struct event report = event_make(EVENT_PACING, "Pacing", 1.5, 0.5);
    report.span = 1.5;
    struct timeline *timeline = timeline_new(collectors_totals);
    double total = NAN;
    assert_same(show_pacing(timeline, 1, NULL, NULL, &total), 0);
    assert_same(show_pacing(timeline, 2.5, &polled, NULL, &total), 0.3);
    assert_same(show_pacing(timeline, 3, NULL, &report, &total), 0.2);
    assert_same(total, 0.5);
    polled.start = 3.2;
    report.start = 3;
    text_copy(report.thread, sizeof report.thread, "another");
    assert_same(show_pacing(timeline, 4, &polled, NULL, &total), 0.3);
    assert_same(show_pacing(timeline, 4.5, NULL, &report, &total), 0.5);
    timeline_free(timeline);
}

/* Shenandoah's count cannot be read during a pause, and each reading may fall into another. */
static void test_a_count_that_falls_behind_adds_no_pause(void **state)
{
    struct timeline *timeline = timeline_new(collectors_totals);
    struct frame *frame = frame_new();
    struct frame *part = frame_new();
    for (int step = 0; step <= 30; step++) {
        const struct event pause = event_make(EVENT_PAUSE, "Init Mark", 0.1 * step + 0.01, 0.01);
        frame_clear(frame);
        frame->uptime = 0.1 * (step + 1);
        part->event_count = 0;
        part->pause_counts.is_old = step >= 5 && step < 8;
        if (step < 8) {
            frame_add_event(part, &pause);
        }
        if (step < 5 || step == 8) {
            const double count = fmin(step + 1, 8);
            part->pause_counts = (struct pause_counts){
                .known = true, .latest = 0.1 * (count - 1) + 0.01, .all = {count, 0.01 * count}};
        }
        coverages_extend(&part->coverages, EVENT_BIT(EVENT_PAUSE), 0, frame->uptime);
        timeline_take(timeline, RING, part);
        timeline_deliver(timeline, frame, step == 30);
        assert_null(event_of_kind(frame, EVENT_PAUSE_SUM));
    }
    frame_free(part);
    frame_free(frame);
    timeline_free(timeline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_count_that_falls_behind_adds_no_pause),
        cmocka_unit_test(each_pause_comes_once_or_inside_one_sum),
        cmocka_unit_test(a_source_that_has_it_all_leaves_no_sum_and_no_gap),
        cmocka_unit_test(what_only_the_counters_count_is_not_charged_to_a_later_gap),
        cmocka_unit_test(a_pause_that_its_source_passed_over_is_still_counted),
        cmocka_unit_test(a_flood_is_all_accounted_for),
        cmocka_unit_test(other_sources_fill_in_a_cause_and_a_time_to_safepoint),
        cmocka_unit_test(pauses_count_once_whatever_the_skew_of_the_log),
        cmocka_unit_test(nested_phases_stay_and_polled_ones_yield_where_a_log_covers),
        cmocka_unit_test(a_polled_cycle_that_lags_most_of_a_frame_yields),
        cmocka_unit_test(a_report_of_pacing_adds_what_polling_missed),
    };
    return run_tests_in(tests);
}
