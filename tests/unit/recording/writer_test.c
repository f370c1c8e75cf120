#include "recording/recording.h"
#include "support/testing.h"
#include "unit/recording/support/frames.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_refused(struct writer_options options, const char *part)
{
    struct error err;
    assert_null(writer_open(&options, &err));
    assert_contains(textf("%s; %s", err.cause, err.remedy), part);
}

static void only_force_replaces_a_file_and_makes_it_private(void **state)
{
    const char *path = scratch_text("precious", "notes");
    require(chmod(path, 0666) == 0);
    assert_refused((struct writer_options){.path = path},
                   "exists; choose another name, or replace it with --force");
    assert_string_equal(read_file(path, NULL), "notes");

    struct error err;
    struct writer *writer =
        writer_open(&(struct writer_options){.path = path, .force = true}, &err);
    assert_ok(writer != NULL, &err);
    write_invented(writer, 0, 5, 0.1);
    assert_refused((struct writer_options){.path = path, .force = true}, "another heaptop");
    close_writer(writer);
    struct stat status;
    require(stat(path, &status) == 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

static void odd_paths_are_refused(void **state)
{
    const char *link = scratch_path("link");
    const char *linked = scratch_text("linked", "notes");
    require(symlink(linked, link) == 0);
    assert_refused((struct writer_options){.path = link, .force = true}, "symbolic link");
    assert_string_equal(read_file(linked, NULL), "notes");
    assert_refused((struct writer_options){.path = scratch_path("."), .force = true}, "directory");
    assert_refused((struct writer_options){.path = scratch_path("no/folder")}, "no such file");
    assert_refused((struct writer_options){.path = "/dev/null", .keep = 60}, "stream");
    assert_refused((struct writer_options){.path = "/dev/full"}, "no space left");
}

static void a_file_that_got_no_frame_is_removed(void **state)
{
    close_writer(open_writer(scratch_path("unused"), 0));
    assert_int_equal(access(scratch_path("unused"), F_OK), -1);
}

static void a_size_limit_is_an_error_that_leaves_the_file_readable(void **state)
{
    const char *path = scratch_path("limited");
    struct writer *writer = open_writer(path, 0);
    struct frame *frame = frame_new();
    struct rlimit usual;
    struct error err;
    signal(SIGXFSZ, SIG_IGN);
    require(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){3000, usual.rlim_max}) == 0);
    uint64_t count = 0;
    do {
        frame_invent(frame, count++, 0.1);
    } while (writer_add(writer, frame, &err) && count < 10000);
    require(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    assert_contains(err.cause, "file size limit");
    assert_contains(err.remedy, "readable up to");
    assert_false(writer_add(writer, frame, &err));
    assert_false(writer_close(writer, NULL, &err));

    struct recording *recording = open_recording(path);
    assert_in_range(read_invented(recording, 0.1), count - 10, count);
    recording_close(recording);
    frame_free(frame);
}

static void keep_bounds_the_file_and_it_is_always_whole(void **state)
{
    enum { KEEP = 400 };
    const char *path = scratch_path("bounded");
    struct writer *writer = open_writer(path, KEEP);
    for (uint64_t written = 0; written < 2400; written += 150) {
        write_invented(writer, written, written + 150, 1);
        struct recording *recording = open_recording(path);
        const uint64_t count = read_invented(recording, 1);
        assert_in_range(count, fmin((double)written + 150, KEEP), KEEP * 1.25 + 1);
        assert_same(recording_frames(recording).end, 5 + written + 149);
        recording_close(recording);
        char description[100];
        struct error err;
        assert_ok(recording_verify(path, description, sizeof description, &err), &err);
        assert_contains(description, "still being written");
    }
    struct stat status;
    require(stat(path, &status) == 0);
    assert_int_equal(status.st_size, writer_totals(writer).file_bytes);
    assert_int_equal(status.st_mode & 0777, 0600);
    close_writer(writer);
    glob_t leftovers;
    assert_int_equal(glob(textf("%s.*", path), 0, NULL, &leftovers), GLOB_NOMATCH);
}

/* Tells each frame's number once it has been added, until it is killed. */
static _Noreturn void record_for_ever(const char *path, double keep, int progress)
{
    struct writer *writer = open_writer(path, keep);
    for (uint64_t number = 0;; number++) {
        write_invented(writer, number, number + 1, 0.1);
        if (write(progress, &number, sizeof number) != sizeof number) {
            _exit(1);
        }
    }
}

static void kill_9_at_any_moment_loses_at_most_a_second(void **state)
{
    for (uint64_t round = 0, seed = 1; round < 12; round++) {
        const char *path = scratch_path(textf("killed-%d", (int)round));
        int progress[2];
        require(pipe(progress) == 0);
        const pid_t recorder = fork();
        if (recorder == 0) {
            close(progress[0]);
            record_for_ever(path, round % 2 == 0 ? 0 : 5, progress[1]);
        }
        close(progress[1]);
        const uint64_t fatal = random_below(&seed, 500);
        uint64_t last = 0;
        while (read(progress[0], &last, sizeof last) == sizeof last) {
            require(last != fatal || kill(recorder, SIGKILL) == 0);
        }
        close(progress[0]);
        waitpid(recorder, NULL, 0);

        struct recording *recording = open_recording(path);
        const struct frame_range frames = recording_frames(recording);
        assert_int_equal(read_invented(recording, 0.1), frames.count);
        require(frames.end >= 5 + (double)(last + 1) * 0.1 - 1);
        assert_false(recording_is_growing(recording));
        recording_close(recording);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_force_replaces_a_file_and_makes_it_private),
        cmocka_unit_test(odd_paths_are_refused),
        cmocka_unit_test(a_file_that_got_no_frame_is_removed),
        cmocka_unit_test(a_size_limit_is_an_error_that_leaves_the_file_readable),
        cmocka_unit_test(keep_bounds_the_file_and_it_is_always_whole),
        cmocka_unit_test(kill_9_at_any_moment_loses_at_most_a_second),
    };
    return run_tests_in(tests);
}
