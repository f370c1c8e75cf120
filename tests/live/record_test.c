/* `heaptop record`, on real JVMs. */
#include "recording/frame_reader.h"
#include "source/sampler.h"
#include "support/equality.h"
#include "support/jvm.h"
#include "support/testing.h"
#include "unit/recording/support/frames.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define GENTLE "-Xmx64m -XX:+UseG1GC -XX:TieredStopAtLevel=1 KnownRate retain=1 worker:20:4096 "

static struct child *shared_jvm(void)
{
    static struct child *jvm;
    jvm = jvm != NULL ? jvm : jvm_start(17, "-Ddb.password=SESAME " GENTLE "seconds=0");
    return jvm;
}

static struct child *start_heaptop(const char *arguments)
{
    return child_start(textf("exec " HEAPTOP_PROGRAM " %s", arguments));
}

static uint64_t frames_in(const char *path)
{
    struct recording *recording = recording_open(path, &(struct error){0});
    const uint64_t count = recording != NULL ? recording_frames(recording).count : 0;
    recording_close(recording);
    return count;
}

/* The caller frees it. */
static struct frame *frame_at(const char *path, double position)
{
    struct recording *recording = open_recording(path);
    struct frame_reader *reader = frame_reader_new(recording);
    struct frame *frame = frame_new();
    const struct frame *found = frame_reader_seek(reader, position);
    require(found != NULL);
    frame_copy(frame, found);
    frame_reader_free(reader);
    recording_close(recording);
    return frame;
}

static void assert_ends_with_exit(const char *path)
{
    struct frame *last = frame_at(path, INFINITY);
    assert_string_equal(frame_text(last, "process.state"), "exited");
    require(last->event_count > 0 && last->events[last->event_count - 1].kind == EVENT_EXIT);
    require(frame_number(last, "class.loaded") > 100);
    frame_free(last);
}

static void replay_gives_the_frames_that_were_seen_live(void **state)
{
    enum { COUNT = 60 };
    struct error err;
    const struct source_options options = {.requests = REQUEST_READ_MEMORY};
    struct sampler *sampler = sampler_open(shared_jvm()->pid, &options, &err);
    assert_ok(sampler != NULL, &err);
    const char *path = scratch_path("exact");
    struct writer *writer = open_writer(path, 0);
    struct frame *seen[COUNT];
    for (size_t i = 0; i < COUNT; i++, clock_sleep(0.03)) {
        const struct frame *frame = sampler_sample(sampler);
        frame_copy(seen[i] = frame_new(), frame);
        assert_ok(writer_add(writer, frame, &err), &err);
    }
    close_writer(writer);
    sampler_close(sampler);
    require(seen[0]->counters.count > 100 && frame_table(seen[COUNT - 1], "spaces") != NULL);

    struct recording *recording = open_recording(path);
    struct frame_reader *reader = frame_reader_new(recording);
    for (size_t i = 0; i < COUNT; i++) {
        const struct frame *frame = frame_reader_next(reader);
        require(frame != NULL && frame_equal(frame, seen[i]));
        frame_free(seen[i]);
    }
    frame_reader_free(reader);
    recording_close(recording);
}

static void it_records_sums_up_and_hides_secrets(void **state)
{
    const char *path = scratch_path("plain");
    const char *command = textf("record %d -o %s --count 4", shared_jvm()->pid, path);
    const struct outcome outcome = run_heaptop(command);
    assert_int_equal(outcome.status, 0);
    assert_string_equal(outcome.output, "");
    assert_contains(outcome.errors, "Recorded 4 frames");
    assert_lacks(outcome.errors, "\r");
    assert_int_equal(run_heaptop(textf("check %s", path)).status, 0);
    const char *exported = run_heaptop(textf("export %s", path)).output;
    assert_contains(exported, "-Ddb.password=***");
    assert_lacks(exported, "SESAME");

    assert_refusal(run_heaptop(command), 1, "--force");
    assert_refusal(run_heaptop(textf("record %s -o %s --force", path, path)), 2, "both");
    assert_int_equal(run_heaptop(textf("record no.such.Class -o %s --force", path)).status, 1);
    assert_int_equal(frames_in(path), 4);
    assert_int_equal(run_heaptop(textf("%s --count 2 --force", command)).status, 0);
    assert_int_equal(frames_in(path), 2);
}

static void bad_arguments_are_refused(void **state)
{
    assert_refusal(run_heaptop("record no.such.Class"), 2, "-o FILE");
    assert_refusal(run_heaptop("record no.such.Class -o - --keep 1h"), 2, "--keep");
    assert_refusal(run_heaptop("record no.such.Class -o x --keep 0"), 2, "--keep");
    assert_refusal(run_heaptop("record no.such.Class -o x --keep soon"), 2, "soon");
}

static void an_interrupt_closes_the_file_and_a_kill_leaves_it_readable(void **state)
{
    static const int signals[] = {SIGTERM, SIGKILL};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        const char *path = scratch_path(textf("signal-%zu", i));
        struct child *recorder = start_heaptop(textf("record %d -o %s", shared_jvm()->pid, path));
        wait_until(frames_in(path) > 1);
        kill(recorder->pid, signals[i]);
        assert_int_equal(child_wait(recorder), signals[i] == SIGKILL ? 128 + SIGKILL : 0);
        const struct outcome replayed = run_heaptop(textf("export %s", path));
        assert_int_equal(replayed.status, 0);
        assert_contains(replayed.output, "heap.used");
        assert_int_equal(strstr(replayed.errors, "to the end") != NULL, signals[i] == SIGKILL);
        assert_int_equal(run_heaptop(textf("check %s", path)).status, signals[i] == SIGKILL);
    }
}

static void a_stream_can_be_piped_and_its_reader_may_leave(void **state)
{
    const char *record = textf(HEAPTOP_PROGRAM " record %d -o -", shared_jvm()->pid);
    struct outcome outcome =
        run_shell(textf("%s --count 3 | " HEAPTOP_PROGRAM " export - | wc -l", record));
    assert_string_equal(outcome.output, "3\n");
    assert_string_equal(outcome.errors, "");
    outcome = run_shell(textf("{ %s; echo status $? >&2; } | head -c 100 >/dev/null", record));
    assert_contains(outcome.errors, "the pipe is closed\nstatus 1");
}

static void a_full_disk_and_a_size_limit_are_clear_errors(void **state)
{
    const pid_t pid = shared_jvm()->pid;
    assert_refusal(run_heaptop(textf("record %d -o /dev/full", pid)), 1, "no space left");
    const char *path = scratch_path("limited");
    struct stat one_frame;
    assert_int_equal(run_heaptop(textf("record %d -o %s --count 1", pid, path)).status, 0);
    require(stat(path, &one_frame) == 0);
    const char *limited =
        textf("prlimit --fsize=%d " HEAPTOP_PROGRAM, (int)one_frame.st_size + 500);
    assert_refusal(run_shell(textf("%s record %d -o %s --force", limited, pid, path)), 1,
                   "file size limit");
    require(frames_in(path) > 0);
}

static void a_launch_through_a_wrapper_passes_on_output_and_status(void **state)
{
    const char *path = scratch_path("launched");
    const char *script =
        scratch_text("start.sh", textf("%s -version 2>/dev/null\n%s\necho trouble >&2\nexit 7\n",
                                       jdk_tool(17, "java"), jvm_command(17, GENTLE "seconds=1")));
    const struct outcome outcome = run_heaptop(textf("record -o %s -- sh %s", path, script));
    assert_int_equal(outcome.status, 7);
    assert_contains(outcome.output, "DONE");
    assert_contains(outcome.errors, "trouble");
    struct frame *first = frame_at(path, 0);
    assert_int_equal(first->pid, strtol(strstr(outcome.output, "READY ") + 6, NULL, 10));
    frame_free(first);
    assert_ends_with_exit(path);
}

static void a_signal_reaches_the_jvm_behind_a_wrapper(void **state)
{
    const char *path = scratch_path("signalled");
    const char *script =
        scratch_text("wait.sh", textf("%s\nexit 0\n", jvm_command(17, GENTLE "seconds=0")));
    struct child *recorder = start_heaptop(textf("record -o %s -- sh %s", path, script));
    child_wait_for(recorder, "READY");
    wait_until(frames_in(path) > 0);
    kill(recorder->pid, SIGTERM);
    assert_int_equal(child_wait(recorder), 128 + SIGTERM);
    assert_ends_with_exit(path);
}

static void a_jvm_that_its_wrapper_leaves_behind_is_followed(void **state)
{
    const char *path = scratch_path("orphan");
    const char *script =
        scratch_text("daemon.sh", textf("%s &\n", jvm_command(17, GENTLE "seconds=1")));
    const struct outcome outcome = run_heaptop(textf("record -o - -- sh %s >%s", script, path));
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.errors, "DONE");
    assert_ends_with_exit(path);
}

static void a_launch_without_a_jvm_leaves_no_file(void **state)
{
    const char *path = scratch_path("nothing");
    assert_refusal(run_heaptop(textf("record -o %s -- no-such-program", path)), 1, "cannot run");
    assert_refusal(run_heaptop(textf("record -o %s -- true", path)), 1, "before any JVM");
    assert_refusal(run_heaptop(textf("record -o %s -- sh -c 'exit 5'", path)), 5, "status 5");
    assert_int_equal(access(path, F_OK), -1);

    scratch_text("nothing", "taken");
    const char *witness = scratch_path("started");
    assert_refusal(run_heaptop(textf("record -o %s -- touch %s", path, witness)), 1, "exists");
    assert_int_equal(access(witness, F_OK), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_through_a_wrapper_passes_on_output_and_status),
        cmocka_unit_test(a_signal_reaches_the_jvm_behind_a_wrapper),
        cmocka_unit_test(a_jvm_that_its_wrapper_leaves_behind_is_followed),
        cmocka_unit_test(a_launch_without_a_jvm_leaves_no_file),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(replay_gives_the_frames_that_were_seen_live),
        cmocka_unit_test(it_records_sums_up_and_hides_secrets),
        cmocka_unit_test(an_interrupt_closes_the_file_and_a_kill_leaves_it_readable),
        cmocka_unit_test(a_stream_can_be_piped_and_its_reader_may_leave),
        cmocka_unit_test(a_full_disk_and_a_size_limit_are_clear_errors),
    };
    return run_tests_in(tests);
}
