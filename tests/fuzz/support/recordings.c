/* Recordings: whole files, and the frames and summaries that lie compressed inside them. */
#include "fuzz/support/promises.h"
#include "recording/block.h"
#include "recording/codec.h"
#include "recording/frame_reader.h"
#include "recording/summary_codec.h"
#include "session/position.h"

#include <zlib.h>

enum { MOST_FRAMES = 64, OVERVIEW_COLUMNS = 16 };

static void mend_checksum(uint8_t *bytes, size_t size)
{
    const uint32_t check = htole32((uint32_t)crc32_z(0, bytes, size - sizeof check));
    memcpy(bytes + size - sizeof check, &check, sizeof check);
}

/* Whoever forges a recording can compute its checksums too. */
static void mend_checksums(uint8_t *bytes, size_t length)
{
    for (size_t at = 0, size = HEADER_SIZE; size > 0 && size <= length - at;) {
        mend_checksum(bytes + at, size);
        at += size;
        enum block_type type = BLOCK_END;
        size = block_measure(cursor_over(bytes + at, length - at), &type);
    }
}

static void wander(struct session *session, uint64_t choice)
{
    struct overview_column columns[OVERVIEW_COLUMNS];
    struct event found;
    session_overview(session, columns, COUNT_OF(columns));
    session_go_to_worst(session, &found);
    session_go_to_event(session, choice % 2 == 0 ? 1 : -1, ALL_EVENTS, NULL, &found);
    session_step(session, (int)random_below(&choice, 9) - 4);
    session_zoom(session, (int)random_below(&choice, 16) - 4);
    check_built_in_view(session, choice);
}

static void read_in_order(const uint8_t *bytes, size_t length)
{
    struct error err;
    struct recording *recording = recording_open_bytes(bytes, length, "input", &err);
    if (recording == NULL) {
        check_error(&err);
        return;
    }
    struct frame_reader *reader = frame_reader_new(recording);
    for (int count = 0; count < MOST_FRAMES && frame_reader_next(reader) != NULL; count++) {
        require(isfinite(frame_reader_position(reader)));
    }
    frame_reader_seek_frame(reader, recording_frames(recording).count / 2);
    recording_scan(recording);
    if (recording_damage(recording, &err)) {
        check_error(&err);
    }
    frame_reader_free(reader);
    recording_close(recording);
}

void fuzz_recording(const uint8_t *bytes, size_t length)
{
    uint8_t *file = memcpy(memory_alloc(length, 1), bytes, length);
    const uint64_t choice = fuzz_choice(bytes, length);
    if (choice % 8 != 0) {
        mend_checksums(file, length);
    }
    read_in_order(file, length);
    struct error err;
    struct session *session = session_open_bytes(
        file, length, "input", &(struct session_options){.history_bytes = SESSION_DEFAULT_HISTORY},
        &err);
    if (session != NULL) {
        if (session_gather(session, &err)) {
            wander(session, choice / 8);
        }
        session_close(session);
    }
    free(file);
}

static void read_as_summary(struct cursor record)
{
    struct wire_in scratch = {0};
    struct summary summary = {0};
    struct summary merged = {0};
    if (summary_decode(record, &scratch, &summary)) {
        summary_merge(&merged, &summary);
        summary_merge(&merged, &summary);
    }
    summary_free(&merged);
    summary_free(&summary);
    string_pool_free(&scratch.known);
}

/* A forged recording can hold any frame at all, so this also tries the widgets on absurd ones. */
void fuzz_frames(const uint8_t *bytes, size_t length)
{
    struct cursor chunk = cursor_over(bytes, length);
    read_as_summary(chunk);
    struct frame_decoder *decoder = codec_decoder_new();
    codec_decoder_reset(decoder);
    struct session *session = session_open_fed(&(struct session_options){0});
    const struct frame *frame = NULL;
    int count = 0;
    for (; count < MOST_FRAMES && (frame = codec_decode(decoder, &chunk)) != NULL; count++) {
        if (count == 0 || chunk.left == 0) {
            check_frame(frame);
        }
        session_feed(session, frame);
    }
    if (count > 0) {
        wander(session, fuzz_choice(bytes, length));
    }
    session_close(session);
    codec_decoder_free(decoder);
}
