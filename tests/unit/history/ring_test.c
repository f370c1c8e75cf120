#include "../session/support/story.h"
#include "history/event_store.h"
#include "history/memory_history.h"
#include "support/equality.h"

static void add_frames(struct ring *ring, size_t from, size_t until, size_t step)
{
    struct frame *frame = frame_new();
    for (size_t i = from; i < until; i += step) {
        story_frame(i, frame);
        ring_add(ring, frame);
    }
    frame_free(frame);
}

static void assert_is_frame(const struct tape *tape, size_t index)
{
    struct frame *expected = frame_new();
    story_frame(index, expected);
    assert_same(tape->time, story_time(index));
    assert_same(tape->number, index);
    require(frame_equal(tape->frame, expected));
    frame_free(expected);
}

static void test_a_tape_follows_frames_as_they_come(void **state)
{
    struct ring *ring = ring_new(SESSION_DEFAULT_HISTORY);
    struct tape *tape = tape_new(ring_history(ring));
    assert_false(tape_seek(tape, 0));
    uint64_t seed = 1;
    for (size_t read = 0; read < 2000;) {
        const size_t until = read + 1 + random_below(&seed, read % 2 == 0 ? 3 : 300);
        add_frames(ring, read, until, 1);
        for (; read < until; read++) {
            require(tape_advance(tape, INFINITY));
            assert_is_frame(tape, read);
        }
        assert_false(tape_advance(tape, INFINITY));
        assert_is_frame(tape, read - 1);
    }
    for (int i = 0; i < 200; i++) {
        const size_t index = random_below(&seed, 2000);
        require(tape_seek(tape, story_time(index) + 0.05 * (i % 2)));
        assert_is_frame(tape, index);
    }
    tape_free(tape);
    history_close(ring_history(ring));
}

static void test_a_tape_that_is_left_behind_goes_on_at_the_oldest_frame(void **state)
{
    struct ring *ring = ring_new(16 << 10);
    struct tape *tape = tape_new(ring_history(ring));
    add_frames(ring, 0, 10, 1);
    require(tape_seek(tape, INFINITY));
    add_frames(ring, 10, 10000, 1);
    assert_is_frame(tape, 9);
    const struct frame_range frames = history_frames(ring_history(ring));
    require(frames.first > 10 && tape_advance(tape, INFINITY));
    assert_is_frame(tape, frames.first);
    assert_same(frames.start, story_time(frames.first));
    tape_free(tape);
    history_close(ring_history(ring));
}

static bool merge_brief(const struct brief *brief, void *context)
{
    struct brief *all = context;
    require(brief->start > all->end);
    all->end = brief->end;
    all->max = fmax(all->max, brief->max);
    brief_events_merge(&all->events[EVENT_PAUSE], &brief->events[EVENT_PAUSE]);
    return true;
}

/* The frames are seven seconds apart after the first minutes, so each of those has a pause. */
static void test_memory_is_flat_over_a_week_and_its_peaks_remain(void **state)
{
    enum { LIMIT = 256 << 10, DAY = 864000, DENSE = 2800, STEP = 70 };
    struct ring *ring = ring_new(LIMIT);
    add_frames(ring, 0, DENSE, 1);
    size_t pauses = DENSE / STORY_PAUSE_EVERY - 1;
    for (size_t i = DENSE; i < 7 * DAY; i += 100 * STEP, pauses += 100) {
        add_frames(ring, i, i + 100 * STEP, STEP);
        require(ring_bytes(ring) < LIMIT + 4096);
    }
    struct brief all = {0};
    history_summarise(ring_history(ring),
                      &(struct brief_query){0, INFINITY, 0, "heap.used", merge_brief, &all});
    require(history_frames(ring_history(ring)).start > story_time(DAY));
    assert_same(all.max, STORY_SPIKE);
    assert_same(all.events[EVENT_PAUSE].count, pauses);
    assert_same(all.events[EVENT_PAUSE].longest_start, story_pause_start(STORY_LONG_PAUSE_AT));
    history_close(ring_history(ring));
}

static void test_a_full_shelf_keeps_the_latest_events_and_their_texts(void **state)
{
    enum { COUNT = 5 * SHELF_LIMIT };
    struct event_log log = {0};
    event_log_clear(&log);
    for (size_t i = 0; i < COUNT; i++) {
        const size_t start = i ^ 5; /* out of order */
        struct event event = event_make(EVENT_STALL, "Allocation Stall", (double)start, 0.5);
        snprintf(event.thread, sizeof event.thread, "worker-%zu", start);
        event_log_add(&log, &event, (double)i + 8);
    }
    const struct shelf *shelf = &log.shelves[EVENT_STALL];
    assert_same(shelf->count, SHELF_LIMIT);
    assert_same(shelf->lost_until, COUNT - SHELF_LIMIT - 1);
    require(log.strings.count < 3 * SHELF_LIMIT);
    for (size_t i = 0; i < SHELF_LIMIT; i++) {
        const struct event event = event_log_expand(&log, shelf_at(shelf, i));
        assert_same(event.start, COUNT - SHELF_LIMIT + i);
        assert_same(strtod(event.thread + strlen("worker-"), NULL), event.start);
    }
    event_log_free(&log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_tape_follows_frames_as_they_come),
        cmocka_unit_test(test_a_tape_that_is_left_behind_goes_on_at_the_oldest_frame),
        cmocka_unit_test(test_memory_is_flat_over_a_week_and_its_peaks_remain),
        cmocka_unit_test(test_a_full_shelf_keeps_the_latest_events_and_their_texts),
    };
    return run_tests_in(tests);
}
