#include "source/lull.h"
#include "support/frames.h"

struct watcher {
    struct lull lull;
    struct thread_activity activity;
    struct frame *frame;
};

/* Returns how many of the frames were sampled. The host's memory moves every `period` seconds. */
static int watch_for(struct watcher *watcher, int seconds, double period)
{
    struct frame *frame = watcher->frame;
    int sampled = 0;
    for (int i = 0; i < 10 * seconds; i++) {
        frame->uptime += 0.1;
        const enum lull_kind kind =
            lull_begin(&watcher->lull, &watcher->activity, false, frame->uptime);
        if (kind != LULL_NONE) {
            lull_note_kept(&watcher->lull, kind, frame->uptime);
            continue;
        }
        frame_set(frame, "host.memory.available", floor(frame->uptime / period));
        lull_note_sampled(&watcher->lull, frame, 0);
        sampled++;
    }
    return sampled;
}

static void an_idle_target_is_sampled_once_in_ten_seconds(void **state)
{
    struct watcher watcher = {.activity.work_epoch = 1, .frame = frame_new()};
    watcher.frame->uptime = 0;
    frame_set(watcher.frame, "threads.blocked", 0);
    /* Until two frames are alike, something may be settling. */
    assert_int_equal(watch_for(&watcher, 5, 0.01), 50);
    watch_for(&watcher, 30, 5);
    assert_in_range(watch_for(&watcher, 100, 5), 9, 10);

    watcher.activity.work_epoch++;
    assert_int_equal(watch_for(&watcher, 5, 0.01), 50);
    frame_set(watcher.frame, "threads.blocked", 1);
    assert_int_equal(watch_for(&watcher, 30, 5), 300);
    frame_free(watcher.frame);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_idle_target_is_sampled_once_in_ten_seconds),
    };
    return run_tests_in(tests);
}
