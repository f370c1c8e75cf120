/* Sessions over files, pipes and a process that is no JVM. */
#include "base/file.h"
#include "recording/writer.h"
#include "support/child.h"
#include "support/equality.h"
#include "support/story.h"
#include "view/config.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

static const struct session_options with_history = {.history_bytes = SESSION_DEFAULT_HISTORY};

static size_t pull_all(struct session *session)
{
    struct error err = {0};
    const struct frame *frame = NULL;
    size_t count = 0;
    enum session_step step = SESSION_FRAME;
    while ((step = session_next(session, &frame, &err)) == SESSION_FRAME) {
        count++;
    }
    assert_ok(step == SESSION_END, &err);
    require(session_next(session, &frame, &err) == SESSION_END);
    session_close(session);
    return count;
}

static struct session *started(struct session *session)
{
    struct error err = {0};
    assert_ok(session_start(session, &err), &err);
    return session;
}

static struct session_status updated(struct session *session)
{
    session_update(session, clock_monotonic());
    return session_status(session);
}

static struct session *watch(const struct child *child, struct session_options options)
{
    struct error err = {0};
    options.source.any_process = true;
    struct session *session = session_open_process(child->pid, &options, &err);
    assert_ok(session != NULL, &err);
    return session;
}

static void test_limits_end_a_pull_from_a_file(void **state)
{
    const char *path = story_record("limits.rec", 300);
    assert_same(pull_all(open_file_session(path, (struct session_options){0})), 300);
    assert_same(pull_all(open_file_session(path, (struct session_options){.count = 7})), 7);
    assert_same(pull_all(open_file_session(path, (struct session_options){.duration = 2})), 21);
}

static void test_a_process_is_paced_by_the_interval(void **state)
{
    struct child *child = child_start("exec sleep 600");
    double began = clock_monotonic();
    assert_same(pull_all(watch(child, (struct session_options){.interval = 0.05, .count = 5})), 5);
    require(clock_monotonic() - began >= 0.2);

    began = clock_monotonic();
    const struct session_options summary = {.interval = 3600, .duration = 0.1};
    assert_same(pull_all(watch(child, summary)), 2);
    require(clock_monotonic() - began >= 0.1);

    struct session *session = watch(child, (struct session_options){.interval = 3600});
    int stop = eventfd(1, EFD_CLOEXEC);
    session_stop_when_readable(session, stop);
    assert_same(pull_all(session), 2);
    file_close(&stop);
    child_stop(child);
}

static void assert_same_frames(struct session *live, const char *path)
{
    struct session *replayed = open_file_session(path, with_history);
    assert_same(session_status(replayed).end, session_status(live).end);
    session_seek(live, -INFINITY);
    require(frame_equal(session_frame(live), session_frame(replayed)));
    while (session_status(live).position < session_status(live).end) {
        session_step(live, 1);
        session_step(replayed, 1);
        require(frame_equal(session_frame(live), session_frame(replayed)));
    }
    session_close(replayed);
}

static void test_a_watch_goes_on_unattended_and_is_recorded_from_its_start(void **state)
{
    struct error err = {0};
    struct child *child = child_start("exec sleep 600");
    struct session_options options = with_history;
    options.interval = 0.01;
    struct session *session = started(watch(child, options));
    wait_until(updated(session).end > session_status(session).start + 0.1);
    assert_same(poll(&(struct pollfd){session_fd(session), POLLIN, 0}, 1, 1000 * DEADLINE), 1);
    assert_ok(session_mark(session, "deploy\033[2J", &err), &err);

    /* With no update from here on, as when the screen is stuck. */
    const char *path = scratch_path("watch.rec");
    assert_false(session_start_recording(session, scratch_text("taken", "mine"), &err));
    assert_ok(session_start_recording(session, path, &err), &err);
    wait_until(session_status(session).recording_bytes > 1000);
    child_stop(child);

    wait_until(!updated(session).growing);
    assert_string_equal(frame_text(session_frame(session), "process.state"), "exited");
    assert_same(session_events(session, EVENT_BIT(EVENT_MARK), -INFINITY, INFINITY).count, 1);
    assert_string_equal(session_event(session, 0).name, "deploy?[2J");
    assert_false(session_mark(session, "late", &err));
    assert_ok(session_stop_recording(session, &err), &err);
    assert_same_frames(session, path);
    session_close(session);
}

static void test_alerts_are_those_of_the_position_also_in_replay(void **state)
{
    static const char rules[] = "alerts:\n"
                                "  - name: spike\n"
                                "    when: heap.used > 800MB\n"
                                "    severity: critical\n";
    struct error err = {0};
    struct config *config = config_new();
    assert_ok(config_add_text(config, "config.yaml", rules, strlen(rules), &err), &err);
    struct session *sessions[2] = {session_open_fed(
        &(struct session_options){.alerts = config->alerts, .alert_count = config->alert_count})};
    story_feed(sessions[0], 1000, 1500);
    assert_ok(session_start_recording(sessions[0], scratch_path("alerts.rec"), &err), &err);
    assert_ok(session_stop_recording(sessions[0], &err), &err);
    sessions[1] = open_file_session(scratch_path("alerts.rec"), with_history);
    for (size_t i = 0; i < COUNT_OF(sessions); i++) {
        struct event alert;
        session_seek(sessions[i], 0);
        assert_false(session_alert(sessions[i], 0, &alert));
        require(session_go_to_event(sessions[i], 1, EVENT_BIT(EVENT_ALERT), NULL, &alert));
        require(session_alert(sessions[i], 0, &alert));
        assert_string_equal(alert.name, "spike");
        assert_string_equal(alert.cause, "critical");
        assert_same(alert.start, story_time(STORY_SPIKE_AT));
        session_close(sessions[i]);
    }
    config_free(config);
}

static void write_story(struct writer *writer, size_t from, size_t until)
{
    struct error err = {0};
    struct frame *frame = frame_new();
    for (size_t i = from; i < until; i++) {
        story_frame(i, frame);
        assert_ok(writer_add(writer, frame, &err), &err);
    }
    assert_ok(writer_flush(writer, &err), &err);
    frame_free(frame);
}

static void test_a_growing_file_is_followed(void **state)
{
    struct error err = {0};
    const char *path = scratch_path("growing.rec");
    struct writer *writer = writer_open(&(struct writer_options){.path = path}, &err);
    write_story(writer, 0, 50);
    assert_same(pull_all(open_file_session(path, (struct session_options){0})), 50);
    struct session *session = started(open_file_session(path, with_history));
    assert_same(updated(session).position, story_time(49));
    require(session_timeout(session, clock_monotonic()) < 1);
    write_story(writer, 50, 700);
    wait_until(updated(session).position == story_time(699));

    session_update(session, clock_monotonic() + 10);
    require(session_status(session).stalled);
    assert_ok(writer_close(writer, NULL, &err), &err);
    wait_until(!updated(session).growing);
    assert_false(session_status(session).stalled);
    session_close(session);
}

static void test_a_silent_stream_holds_nothing_up(void **state)
{
    struct error err = {0};
    size_t length = 0;
    const char *bytes = read_file(story_record("stream.rec", 600), &length);
    int ends[2];
    require(pipe2(ends, O_CLOEXEC) == 0 && file_write_all(ends[1], bytes, length / 2));
    struct session *session = session_open_file(ends[0], "a pipe", &with_history, &err);
    assert_ok(session != NULL, &err);
    started(session);
    wait_until(updated(session).position > story_time(100));
    require(session_status(session).growing && session_status(session).end < story_time(599));
    assert_false(session_mark(session, "here", &err));
    assert_ok(session_start_recording(session, scratch_path("kept.rec"), &err), &err);

    require(file_write_all(ends[1], bytes + length / 2, length - length / 2));
    file_close(&ends[1]);
    wait_until(!updated(session).growing);
    assert_same(session_status(session).position, story_time(599));
    assert_false(session_take_warning(session, &err));
    session_close(session);
    assert_same(pull_all(open_file_session(scratch_path("kept.rec"), with_history)), 600);
}

static void test_damage_is_told_once_and_drawn_as_a_gap(void **state)
{
    size_t length = 0;
    char *bytes = read_file(story_record("whole.rec", 2000), &length);
    memset(bytes + length / 2, 0, 64);
    struct session *session =
        started(open_file_session(scratch_file("damaged.rec", bytes, length), with_history));
    struct error warning = {0};
    require(session_take_warning(session, &warning));
    assert_contains(warning.cause, "damaged.rec");
    session_seek(session, INFINITY);
    struct samples samples = {.rough = true};
    while (samples.rough) {
        updated(session);
        samples = session_series(session, expression_of("heap.used"), 199, 199);
    }
    size_t absent = 0;
    for (size_t i = 0; i < samples.axis.count; i++) {
        absent += isnan(samples.columns[i].max) != 0;
    }
    assert_in_range(absent, 1, 30);
    assert_false(session_take_warning(session, &warning));
    session_close(session);
}

/* `clock` is a line's decorations, with a place for the second at which the pause ended. */
static struct session *open_log(const char *name, const char *clock)
{
    const char *text = "";
    for (int i = 0; i < 5; i++) {
        char decorations[64];
        snprintf(decorations, sizeof decorations, clock, 10 + 10 * i);
        text =
            textf("%s%sGC(%d) Pause Young (Normal) (G1 Evacuation Pause) 24M->%dM(256M) 2.000ms\n",
                  text, decorations, i, i + 1);
    }
    return open_file_session(scratch_text(name, text), with_history);
}

static void test_a_gc_log_opens_whole_with_any_clock(void **state)
{
    static const char *const clocks[] = {
        "[%d.000s][info][gc] ", "[2026-01-01T10:00:%d.000+0000][info][gc] ", "[info][gc] "};
    for (size_t i = 0; i < COUNT_OF(clocks); i++) {
        struct session *session = started(open_log("gc.log", clocks[i]));
        const struct session_status status = updated(session);
        require(status.paused && !status.growing);
        assert_near(status.position - status.start, i < 2 ? 40 : 0, 0.01);
        assert_same(session_pauses(session, 0)->durations.count, 5);
        const struct samples heap = session_series(session, expression_of("heap.used"), 0, 60);
        assert_same(heap.max, 5 * MIB);
        assert_same(isnan(heap.columns[55].max) != 0, i == 2);
        session_close(session);
    }
}

static bool write_pauses(int fd, int first, int last)
{
    for (int i = first; i <= last; i++) {
        if (dprintf(fd, "[%d.000s][info][gc] GC(%d) Pause Young 24M->4M(256M) 2.000ms\n", i, i) <
            0) {
            return false;
        }
    }
    return true;
}

static void test_a_source_that_blocks_holds_up_neither_updates_nor_the_end(void **state)
{
    enum { LINES = 3000, PIPE_SIZE = 1 << 20 };
    int ends[2];
    require(pipe2(ends, O_CLOEXEC) == 0 && fcntl(ends[1], F_SETPIPE_SZ, PIPE_SIZE) >= PIPE_SIZE);
    require(write_pauses(ends[1], 1, LINES));
    struct error err = {0};
    struct session *session = session_open_file(ends[0], "a pipe", &with_history, &err);
    assert_ok(session != NULL, &err);
    started(session);
    wait_until(updated(session).position > LINES / 3.0);
    session_seek(session, 100);
    assert_same(session_pauses(session, 50)->durations.count, 50);
    require(updated(session).growing);
    session_close(session);

    /* The thread that was left behind lets go of the pipe once it wakes. */
    signal(SIGPIPE, SIG_IGN);
    wait_until(!write_pauses(ends[1], LINES, 2 * LINES));
    file_close(&ends[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_limits_end_a_pull_from_a_file),
        cmocka_unit_test(test_a_process_is_paced_by_the_interval),
        cmocka_unit_test(test_a_watch_goes_on_unattended_and_is_recorded_from_its_start),
        cmocka_unit_test(test_alerts_are_those_of_the_position_also_in_replay),
        cmocka_unit_test(test_a_growing_file_is_followed),
        cmocka_unit_test(test_a_silent_stream_holds_nothing_up),
        cmocka_unit_test(test_damage_is_told_once_and_drawn_as_a_gap),
        cmocka_unit_test(test_a_gc_log_opens_whole_with_any_clock),
        cmocka_unit_test(test_a_source_that_blocks_holds_up_neither_updates_nor_the_end),
    };
    return run_tests_in(tests);
}
