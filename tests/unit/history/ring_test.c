#include "../session/support/story.h"
#include "history/event_store.h"
#include "history/memory_history.h"
#include "support/equality.h"

static void add_frames(struct memory_history *ring, size_t from, size_t until, size_t step)
{
    struct frame *frame = frame_new();
    for (size_t i = from; i < until; i += step) {
        story_frame(i, frame);
        memory_history_add(ring, frame);
    }
    frame_free(frame);
}

static void assert_is_frame(const struct history_cursor *cursor, size_t index)
{
    struct frame *expected = frame_new();
    story_frame(index, expected);
    assert_same(cursor->time, story_time(index));
    assert_same(cursor->number, index);
    require(frame_equal(cursor->frame, expected));
    frame_free(expected);
}

static void test_a_cursor_follows_frames_as_they_come(void **state)
{
    struct memory_history *ring = memory_history_new(SESSION_DEFAULT_HISTORY);
    struct history_cursor *cursor = history_cursor_new(memory_history_base(ring));
    assert_false(history_cursor_seek(cursor, 0));
    uint64_t seed = 1;
    for (size_t read = 0; read < 2000;) {
        const size_t until = read + 1 + random_below(&seed, read % 2 == 0 ? 3 : 300);
        add_frames(ring, read, until, 1);
        for (; read < until; read++) {
            require(history_cursor_advance(cursor, INFINITY));
            assert_is_frame(cursor, read);
        }
        assert_false(history_cursor_advance(cursor, INFINITY));
        assert_is_frame(cursor, read - 1);
    }
    for (int i = 0; i < 200; i++) {
        const size_t index = random_below(&seed, 2000);
        require(history_cursor_seek(cursor, story_time(index) + 0.05 * (i % 2)));
        assert_is_frame(cursor, index);
    }
    history_cursor_free(cursor);
    history_close(memory_history_base(ring));
}

static void test_a_cursor_that_is_left_behind_goes_on_at_the_oldest_frame(void **state)
{
    struct memory_history *ring = memory_history_new(16 << 10);
    struct history_cursor *cursor = history_cursor_new(memory_history_base(ring));
    add_frames(ring, 0, 10, 1);
    require(history_cursor_seek(cursor, INFINITY));
    add_frames(ring, 10, 10000, 1);
    assert_is_frame(cursor, 9);
    const struct frame_range frames = history_frames(memory_history_base(ring));
    require(frames.first > 10 && history_cursor_advance(cursor, INFINITY));
    assert_is_frame(cursor, frames.first);
    assert_same(frames.start, story_time(frames.first));
    history_cursor_free(cursor);
    history_close(memory_history_base(ring));
}

static bool merge_summary(const struct period_summary *summary, void *context)
{
    struct period_summary *all = context;
    require(summary->start > all->end);
    all->end = summary->end;
    all->values.max = fmax(all->values.max, summary->values.max);
    period_events_merge(&all->events[EVENT_PAUSE], &summary->events[EVENT_PAUSE]);
    return true;
}

/* The frames are seven seconds apart after the first minutes, so each of those has a pause. */
static void test_memory_is_flat_over_a_week_and_its_peaks_remain(void **state)
{
    enum { LIMIT = 256 << 10, DAY = 864000, DENSE = 2800, STEP = 70 };
    struct memory_history *ring = memory_history_new(LIMIT);
    add_frames(ring, 0, DENSE, 1);
    size_t pauses = DENSE / STORY_PAUSE_EVERY - 1;
    for (size_t i = DENSE; i < 7 * DAY; i += 100 * STEP, pauses += 100) {
        add_frames(ring, i, i + 100 * STEP, STEP);
        require(memory_history_bytes(ring) < LIMIT + 4096);
    }
    struct period_summary all = {0};
    history_summarise(memory_history_base(ring),
                      &(struct period_query){0, INFINITY, 0, "heap.used", merge_summary, &all});
    require(history_frames(memory_history_base(ring)).start > story_time(DAY));
    assert_same(all.values.max, STORY_SPIKE);
    assert_same(all.events[EVENT_PAUSE].count, pauses);
    assert_same(all.events[EVENT_PAUSE].longest_start, story_pause_start(STORY_LONG_PAUSE_AT));
    history_close(memory_history_base(ring));
}

static void test_a_full_ring_keeps_the_latest_events_and_their_texts(void **state)
{
    enum { COUNT = 5 * RING_LIMIT };
    struct event_store log = {0};
    event_store_clear(&log);
    for (size_t i = 0; i < COUNT; i++) {
        const size_t start = i ^ 5; /* out of order */
        struct event event = event_make(EVENT_STALL, "Allocation Stall", (double)start, 0.5);
        snprintf(event.thread, sizeof event.thread, "worker-%zu", start);
        event_store_add(&log, &event, (double)i + 8);
    }
    const struct event_ring *ring = &log.rings[EVENT_STALL];
    assert_same(ring->count, RING_LIMIT);
    assert_same(ring->lost_until, COUNT - RING_LIMIT - 1);
    require(log.strings.count < 3 * RING_LIMIT);
    for (size_t i = 0; i < RING_LIMIT; i++) {
        const struct event event = event_store_expand(&log, event_store_at(ring, i));
        assert_same(event.start, COUNT - RING_LIMIT + i);
        assert_same(strtod(event.thread + strlen("worker-"), NULL), event.start);
    }
    event_store_free(&log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_cursor_follows_frames_as_they_come),
        cmocka_unit_test(test_a_cursor_that_is_left_behind_goes_on_at_the_oldest_frame),
        cmocka_unit_test(test_memory_is_flat_over_a_week_and_its_peaks_remain),
        cmocka_unit_test(test_a_full_ring_keeps_the_latest_events_and_their_texts),
    };
    return run_tests_in(tests);
}
