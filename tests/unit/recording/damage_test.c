#include "recording/block.h"
#include "recording/frame_reader.h"
#include "recording/losses.h"
#include "recording/recording.h"
#include "support/testing.h"
#include "unit/recording/support/damage.h"
#include "unit/recording/support/frames.h"

/* The nth block of a type, found by walking the specimen. */
static struct block find_block(struct specimen specimen, enum block_type type, size_t nth)
{
    for (struct block block = {.end = HEADER_SIZE};;) {
        struct cursor rest = cursor_over(specimen.bytes + block.end, specimen.length - block.end);
        rest.left = block_measure(rest, &block.type);
        require(block_parse(rest, block.end, &block));
        if (block.type == type && nth-- == 0) {
            return block;
        }
    }
}

static void a_cut_at_any_byte_keeps_what_came_before(void **state)
{
    specimen_try_cuts(specimen_make("cut", 24, 2));
}

/* One bit of every byte. The slow suite flips them all, in a longer file. */
static void a_flipped_bit_loses_at_most_30_seconds(void **state)
{
    specimen_try_flips(specimen_make("flip", 25, 2), 7);
}

static void check_names_the_lost_span(void **state)
{
    struct specimen specimen = specimen_make("named", 1500, 0.1);
    char description[100];
    struct error err;
    const char *cut = scratch_file("cut", specimen.bytes, find_block(specimen, BLOCK_CHUNK, 4).end);
    assert_false(recording_verify(cut, description, sizeof description, &err));
    assert_contains(err.cause,
                    "cut off, or its recorder was killed: frames are lost from 1m20.0s to the end");

    specimen.bytes[find_block(specimen, BLOCK_SUMMARY, 0).end - 9] ^= 1;
    const char *path = scratch_file("named", specimen.bytes, specimen.length);
    assert_false(recording_verify(path, description, sizeof description, &err));
    assert_contains(err.cause, "damaged, but no frame is lost");

    specimen = specimen_make("named-again", 1500, 0.1);
    specimen.bytes[find_block(specimen, BLOCK_CHUNK, 2).end - 9] ^= 1;
    path = scratch_file("named", specimen.bytes, specimen.length);
    assert_false(recording_verify(path, description, sizeof description, &err));
    assert_contains(err.cause, "damaged: frames are lost from 39.9s to 1m0.0s");
}

static void a_seek_into_a_lost_span_lands_before_it_and_reports_it(void **state)
{
    const struct specimen specimen = specimen_make("seek", 1000, 0.1);
    specimen.bytes[find_block(specimen, BLOCK_CHUNK, 2).offset] = 0;
    struct error err;
    struct recording *recording = recording_open_bytes(specimen.bytes, specimen.length, "x", &err);
    struct frame_reader *reader = frame_reader_new(recording);
    assert_same(frame_reader_seek(reader, 55)->uptime, 44.9);
    assert_true(recording_damage(recording, &err));
    assert_same(frame_reader_next(reader)->uptime, 65);
    frame_reader_free(reader);
    recording_close(recording);
}

static void a_block_that_has_gone_missing_is_noticed(void **state)
{
    struct specimen specimen = specimen_make("missing", 1000, 0.1);
    const struct block gone = find_block(specimen, BLOCK_FRAMES, 30);
    memmove(specimen.bytes + gone.offset, specimen.bytes + gone.end, specimen.length - gone.end);
    specimen.length -= gone.end - gone.offset;
    assert_in_range(specimen_count_survivors(specimen), 800, 991);
}

static bool count_frames(const struct summary *summary, void *context)
{
    *(uint64_t *)context += summary->frames.count;
    return true;
}

static void damaged_summaries_are_made_up_for(void **state)
{
    const struct specimen specimen = specimen_make("summaries", 200, 2);
    const struct block blocks[] = {find_block(specimen, BLOCK_SUMMARY, 3),
                                   find_block(specimen, BLOCK_SUMMARY, 8)};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        specimen.bytes[blocks[i].end - 1] ^= 1;
    }
    struct error err;
    struct recording *recording = recording_open_bytes(specimen.bytes, specimen.length, "x", &err);
    uint64_t count = 0;
    recording_summarise(recording, 0, INFINITY, INFINITY, count_frames, &count);
    assert_int_equal(count, 200);
    recording_close(recording);
}

static void zeroed_stretches_lose_only_their_surroundings(void **state)
{
    enum { STRETCH = 512 };
    const struct specimen whole = specimen_make("zeroed", 400, 0.5);
    struct specimen copy = whole;
    copy.bytes = memory_alloc(whole.length, 1);
    for (size_t at = STRETCH; at + STRETCH < whole.length; at += STRETCH) {
        memcpy(copy.bytes, whole.bytes, whole.length);
        memset(copy.bytes + at, 0, STRETCH);
        require(specimen_count_survivors(copy) >= 400 - 80);
    }
    free(copy.bytes);
}

/* With the checksum made right again, as only a file made on purpose has it. */
static void forged_blocks_never_send_a_reader_backwards(void **state)
{
    const struct specimen whole = specimen_make("forged", 40, 5);
    struct buffer file = {0};
    struct buffer payload = {0};
    for (uint64_t round = 0, seed = 1; round < 600; round++) {
        const struct block block = find_block(whole, "CSF"[round % 3], random_below(&seed, 10));
        buffer_clear(&payload);
        buffer_add(&payload, block.payload.next, block.payload.left);
        random_damage(&seed, payload.bytes,
                      round % 2 == 0 && payload.length > 28 ? 28 : payload.length);
        buffer_clear(&file);
        buffer_add(&file, whole.bytes, block.offset);
        block_put(&file, block.type, &payload);
        buffer_add(&file, whole.bytes + block.end, whole.length - block.end);

        struct error err;
        struct recording *recording = recording_open_bytes(file.bytes, file.length, "x", &err);
        struct frame_reader *reader = frame_reader_new(recording);
        double last = -INFINITY;
        while (frame_reader_next(reader) != NULL) {
            require(frame_reader_position(reader) >= last);
            last = frame_reader_position(reader);
        }
        frame_reader_seek(reader, (double)random_below(&seed, 220));
        recording_summarise(recording, 0, INFINITY, 100, count_frames, &(uint64_t){0});
        recording_scan(recording);
        recording_damage(recording, &err);
        frame_reader_free(reader);
        recording_close(recording);
    }
    buffer_free(&file);
    buffer_free(&payload);
}

static void losses_are_joined_sorted_and_bounded(void **state)
{
    struct losses losses = {0};
    const struct loss added[] = {{50, 60}, {10, 20}, {10, 20}, {20, 30}, {55, NAN}, {NAN, 5}};
    for (size_t i = 0; i < COUNT_OF(added); i++) {
        losses_add(&losses, added[i]);
    }
    struct error warning;
    assert_true(losses_describe(&losses, "x", 5, false, &warning));
    assert_string_equal(warning.cause,
                        "x is damaged: frames are lost before the first intact one, and from 5.0s "
                        "to 15.0s, and from 15.0s to 25.0s, and from 45.0s to the end");
    losses = (struct losses){0};
    for (int i = 0; i < 1000; i++) {
        losses_add(&losses, (struct loss){i * 2, i * 2 + 1});
    }
    assert_int_equal(losses.count, MAX_LOSSES);
    assert_same(losses.items[MAX_LOSSES - 1].before, 1999);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_at_any_byte_keeps_what_came_before),
        cmocka_unit_test(a_flipped_bit_loses_at_most_30_seconds),
        cmocka_unit_test(check_names_the_lost_span),
        cmocka_unit_test(a_seek_into_a_lost_span_lands_before_it_and_reports_it),
        cmocka_unit_test(a_block_that_has_gone_missing_is_noticed),
        cmocka_unit_test(damaged_summaries_are_made_up_for),
        cmocka_unit_test(zeroed_stretches_lose_only_their_surroundings),
        cmocka_unit_test(forged_blocks_never_send_a_reader_backwards),
        cmocka_unit_test(losses_are_joined_sorted_and_bounded),
    };
    return run_tests_in(tests);
}
