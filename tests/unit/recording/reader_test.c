#include "base/file.h"
#include "recording/codec.h"
#include "recording/frame_reader.h"
#include "recording/recording.h"
#include "support/child.h"
#include "support/equality.h"
#include "support/testing.h"
#include "unit/recording/support/frames.h"

#include <unistd.h>

/* At one frame a second: 150 chunks, under three levels of summaries. */
enum { LONG_COUNT = 3000 };

static struct recording *open_long(void)
{
    static const char *path;
    path = path != NULL ? path : record_invented("long", LONG_COUNT, 1);
    return open_recording(path);
}

static void random_frames_replay_exactly(void **state)
{
    for (uint64_t first_seed = 1; first_seed <= 6; first_seed++) {
        const char *path = scratch_path(textf("random-%d", (int)first_seed));
        struct error err;
        struct writer *writer = open_writer(path, 0);
        struct frame *frame = frame_new();
        uint64_t seed = first_seed;
        for (size_t i = 0; i < 800; i++) {
            frame_scramble(frame, &seed);
            assert_ok(writer_add(writer, frame, &err), &err);
        }
        close_writer(writer);

        struct recording *recording = open_recording(path);
        struct frame_reader *reader = frame_reader_new(recording);
        frame_free(frame);
        frame = frame_new();
        seed = first_seed;
        double position = NAN;
        for (size_t i = 0; i < 800; i++) {
            frame_scramble(frame, &seed);
            position = position_after(position, frame->uptime);
            const struct frame *replayed = frame_reader_next(reader);
            require(replayed != NULL && frame_equal(replayed, frame));
            assert_same(frame_reader_position(reader), position);
        }
        require(frame_reader_next(reader) == NULL && !recording_damage(recording, &err));
        assert_same(recording_frames(recording).end, position);
        frame_free(frame);
        frame_reader_free(reader);
        recording_close(recording);
    }
}

static void seeks_land_on_the_frame_at_or_before(void **state)
{
    struct recording *recording = open_long();
    struct frame_reader *reader = frame_reader_new(recording);
    struct frame *expected = frame_new();
    uint64_t seed = 1;
    uint64_t number = 0;
    for (size_t i = 0; i < 400; i++) {
        number = (i % 2 == 0 ? random_next(&seed) : number + random_below(&seed, 3)) % LONG_COUNT;
        const double position = 5 + (double)number + (double)random_below(&seed, 2) * 0.99;
        const struct frame *frame = i % 3 == 0 ? frame_reader_seek_frame(reader, number)
                                               : frame_reader_seek(reader, position);
        frame_invent(expected, number, 1);
        double next = NAN;
        assert_int_equal(frame_reader_peek(reader, &next), number + 1 < LONG_COUNT);
        require(number + 1 == LONG_COUNT || next == expected->uptime + 1);
        require(frame_equal(frame, expected));
    }
    assert_same(frame_reader_seek(reader, -10)->uptime, 5);
    assert_same(frame_reader_next(reader)->uptime, 6);
    assert_same(frame_reader_seek(reader, INFINITY)->uptime, 5 + LONG_COUNT - 1);
    assert_null(frame_reader_next(reader));
    assert_false(recording_damage(recording, &(struct error){0}));
    frame_free(expected);
    frame_reader_free(reader);
    recording_close(recording);
}

struct gathered {
    struct summary all;
    size_t visits;
    double widest;
};

static bool gather(const struct summary *summary, void *context)
{
    struct gathered *gathered = context;
    const struct frame_range *so_far = &gathered->all.frames;
    require(gathered->visits++ == 0 || summary->frames.first == so_far->first + so_far->count);
    gathered->widest = fmax(gathered->widest, summary->frames.end - summary->frames.start);
    summary_merge(&gathered->all, summary);
    return true;
}

static void zooming_out_keeps_the_peaks(void **state)
{
    static const struct {
        double resolution;
        size_t visits;
    } zooms[] = {{1, 150}, {200, 18 + 6}, {1e6, 2 + 2 + 6}};
    struct recording *recording = open_long();
    for (size_t i = 0; i < COUNT_OF(zooms); i++) {
        struct gathered got = {0};
        recording_summarise(recording, 0, INFINITY, zooms[i].resolution, gather, &got);
        assert_int_equal(got.visits, zooms[i].visits);
        require(got.widest <= fmax(zooms[i].resolution, RECORDING_CHUNK_SECONDS));
        assert_int_equal(got.all.frames.count, LONG_COUNT);
        const struct metric_summary *heap = summary_metric(&got.all, "heap.used");
        assert_same(heap->first, MIB);
        assert_same(heap->values.last, 100 * MIB);
        assert_same(heap->values.min, MIB);
        assert_same(heap->values.max, INVENTED_SPIKE_BYTES);
        assert_near(heap->values.mean, 50.5 * MIB + (INVENTED_SPIKE_BYTES - 78 * MIB) / LONG_COUNT,
                    MIB / 4);
        assert_null(summary_metric(&got.all, "heap.live"));
        const struct event_summary *pauses = &got.all.events[EVENT_PAUSE];
        assert_int_equal(pauses->count, 121);
        assert_near(pauses->total, 120 * 0.002 + INVENTED_SPIKE_PAUSE, 1e-9);
        assert_same(pauses->worst.start, 5 + INVENTED_SPIKE_FRAME);
        summary_free(&got.all);
    }
    struct gathered part = {0};
    recording_summarise(recording, 1010, 1070, 1, gather, &part);
    assert_same(part.all.frames.start, 1005);
    assert_same(part.all.frames.end, 1084);
    summary_free(&part.all);
    recording_close(recording);
}

static void follow(double keep, const char *name)
{
    const char *path = scratch_path(name);
    struct writer *writer = open_writer(path, keep);
    struct recording *recording = open_recording(path);
    struct frame_reader *reader = frame_reader_new(recording);
    struct frame *expected = frame_new();
    uint64_t read = 0;
    assert_null(frame_reader_seek(reader, 0));
    for (uint64_t written = 1; written <= 900; written++) {
        write_invented(writer, written - 1, written, 0.1);
        recording_refresh(recording, 0);
        for (const struct frame *frame; (frame = frame_reader_next(reader)) != NULL;) {
            frame_invent(expected, read++, 0.1);
            require(frame_equal(frame, expected));
        }
        require(written - read < 9); /* so less than a second waits, even just before the next */
        const struct frame_range frames = recording_frames(recording);
        assert_int_equal(frames.first + frames.count, read);
        require(recording_is_growing(recording));
    }
    struct gathered got = {0};
    recording_summarise(recording, 0, INFINITY, INFINITY, gather, &got);
    assert_int_equal(got.all.frames.count, recording_frames(recording).count);
    close_writer(writer);
    require(recording_refresh(recording, 0) && !recording_is_growing(recording));
    assert_false(recording_damage(recording, &(struct error){0}));
    summary_free(&got.all);
    frame_free(expected);
    frame_reader_free(reader);
    recording_close(recording);
}

static void a_growing_file_is_followed(void **state)
{
    follow(0, "growing");
}

static void a_file_is_followed_while_keep_replaces_it(void **state)
{
    follow(10, "kept");
}

static void a_stream_is_read_as_it_arrives_and_can_seek(void **state)
{
    size_t length = 0;
    const char *bytes = read_file(record_invented("streamed", 500, 0.1), &length);
    int ends[2];
    require(pipe(ends) == 0 && file_write_all(ends[1], bytes + 16, 24));
    struct error err;
    struct recording *recording = recording_open_stream(ends[0], bytes, 16, "pipe", &err);
    assert_ok(recording != NULL, &err);
    struct frame_reader *reader = frame_reader_new(recording);
    uint64_t count = 0;
    for (size_t sent = 40; sent < length; sent += 7) {
        require(recording_is_growing(recording) && !recording_damage(recording, &err));
        require(file_write_all(ends[1], bytes + sent, length - sent < 7 ? length - sent : 7));
        require(recording_refresh(recording, DEADLINE));
        while (frame_reader_next(reader) != NULL) {
            count++;
        }
    }
    assert_int_equal(count, 500);
    assert_false(recording_is_growing(recording));
    assert_same(frame_reader_seek(reader, 7.05)->uptime, 7);
    assert_int_equal(read_invented(recording, 0.1), 500);
    close(ends[0]);
    close(ends[1]);
    frame_reader_free(reader);
    recording_close(recording);
}

static void the_sample_of_version_1_still_replays(void **state)
{
    const char *path = SOURCE_ROOT "/tests/data/recordings/version-1.heaptop";
    struct recording *recording = open_recording(path);
    assert_int_equal(read_invented(recording, 0.25), 800);
    struct gathered got = {0};
    recording_summarise(recording, 0, INFINITY, INFINITY, gather, &got);
    assert_int_equal(got.visits, 3);
    assert_same(summary_metric(&got.all, "heap.used")->values.max, INVENTED_SPIKE_BYTES);
    assert_same(got.all.events[EVENT_PAUSE].worst.duration, INVENTED_SPIKE_PAUSE);
    summary_free(&got.all);
    recording_close(recording);

    char description[100];
    struct error err;
    assert_ok(recording_verify(path, description, sizeof description, &err), &err);
    assert_string_equal(description, "800 frames over 3m19s, format version 1");
}

static void the_sample_of_version_2_has_its_stacks(void **state)
{
    const char *path = SOURCE_ROOT "/tests/data/recordings/version-2.heaptop";
    assert_contains(run_heaptop(textf("check %s", path)).output, "format version 2");
    assert_contains(run_heaptop(textf("export %s", path)).output,
                    "\"site\":\"Waits.hold:65\",\"stack\":\"java.lang.Thread.run:");
}

static void what_is_no_recording_is_refused(void **state)
{
    size_t length = 0;
    char *bytes = read_file(record_invented("newer", 3, 0.1), &length);
    bytes[8] = 9;
    const char *const cases[][2] = {
        {scratch_file("newer", bytes, length),
         "format version 9, and this heaptop reads up to version 2"},
        {scratch_file("stub", bytes, 20), "cut off before its first frame"},
        {scratch_text("empty", ""), "is empty"},
        {scratch_text("text", "name: overview\nrows: []\n# and so on, at some length\n"),
         "not a heaptop"},
        {scratch_path("missing"), "no such file"},
        {SOURCE_ROOT, "is a directory"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        assert_null(recording_open(cases[i][0], &err));
        assert_contains(err.cause, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_frames_replay_exactly),
        cmocka_unit_test(seeks_land_on_the_frame_at_or_before),
        cmocka_unit_test(zooming_out_keeps_the_peaks),
        cmocka_unit_test(a_growing_file_is_followed),
        cmocka_unit_test(a_file_is_followed_while_keep_replaces_it),
        cmocka_unit_test(a_stream_is_read_as_it_arrives_and_can_seek),
        cmocka_unit_test(the_sample_of_version_1_still_replays),
        cmocka_unit_test(the_sample_of_version_2_has_its_stacks),
        cmocka_unit_test(what_is_no_recording_is_refused),
    };
    return run_tests_in(tests);
}
