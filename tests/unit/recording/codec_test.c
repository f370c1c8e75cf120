#include "recording/codec.h"
#include "recording/compression.h"
#include "recording/summary_codec.h"
#include "support/equality.h"
#include "support/testing.h"
#include "unit/recording/support/frames.h"

static void encode_random(struct frame_encoder *encoder, uint64_t seed, size_t count,
                          struct buffer *chunk)
{
    struct frame *frame = frame_new();
    codec_encoder_reset(encoder);
    buffer_clear(chunk);
    for (size_t i = 0; i < count; i++) {
        frame_scramble(frame, &seed);
        codec_encode(encoder, frame, chunk);
    }
    frame_free(frame);
}

static void random_frames_come_back_exactly(void **state)
{
    struct frame_encoder *encoder = codec_encoder_new();
    struct frame_decoder *decoder = codec_decoder_new();
    struct buffer chunk = {0};
    struct buffer packed = {0};
    for (uint64_t first_seed = 1; first_seed <= 40; first_seed++) {
        encode_random(encoder, first_seed, 200, &chunk);
        chunk_pack(&chunk, &packed);
        require(chunk_unpack(packed.bytes, packed.length, &chunk));
        codec_decoder_reset(decoder);
        struct cursor in = cursor_over(chunk.bytes, chunk.length);
        struct frame *expected = frame_new();
        struct frame *copy = frame_new();
        uint64_t seed = first_seed;
        for (size_t i = 0; i < 200; i++) {
            double uptime = 0;
            frame_scramble(expected, &seed);
            require(codec_decoder_peek(decoder, in, &uptime));
            require(uptime == expected->uptime || (isnan(uptime) && isnan(expected->uptime)));
            const struct frame *frame = codec_decode(decoder, &in);
            if (frame == NULL || !frame_equal(frame, expected)) {
                fail_with("seed %d, frame %zu differs", (int)first_seed, i);
            }
            frame_copy(copy, frame);
            require(frame_equal(copy, expected));
        }
        require(codec_decode(decoder, &in) == NULL && !in.failed);
        frame_free(copy);
        frame_free(expected);
    }
    buffer_free(&chunk);
    buffer_free(&packed);
    codec_encoder_free(encoder);
    codec_decoder_free(decoder);
}

static const struct frame *round_trip(struct frame_encoder *encoder, struct frame_decoder *decoder,
                                      const struct frame *frame, struct buffer *bytes)
{
    buffer_clear(bytes);
    codec_encode(encoder, frame, bytes);
    struct cursor in = cursor_over(bytes->bytes, bytes->length);
    return codec_decode(decoder, &in);
}

/* As when history is followed by live frames: the same names, in other places. */
static void frames_of_different_shapes_can_share_a_chunk(void **state)
{
    struct frame_encoder *encoder = codec_encoder_new();
    struct frame_decoder *decoder = codec_decoder_new();
    struct frame *frames[] = {frame_new(), frame_new()};
    struct buffer bytes = {0};
    uint64_t seed = 7;
    for (size_t i = 0; i < 1000; i++) {
        struct frame *frame = frames[random_below(&seed, 2)];
        frame_scramble(frame, &seed);
        const struct frame *decoded = round_trip(encoder, decoder, frame, &bytes);
        require(decoded != NULL && frame_equal(decoded, frame));
    }
    buffer_free(&bytes);
    frame_free(frames[0]);
    frame_free(frames[1]);
    codec_encoder_free(encoder);
    codec_decoder_free(decoder);
}

static void renew_some(struct frame *frame, uint64_t *seed)
{
    for (size_t i = 0; i < frame->metrics.count; i++) {
        struct scalar *metric = &frame->metrics.items[i];
        if (!isnan(metric->number) && !metric->is_integer && random_below(seed, 3) == 0) {
            metric->number = (double)random_below(seed, 1000);
        }
    }
    for (size_t i = 0; i < frame->counters.count; i++) {
        if (random_below(seed, 3) == 0) {
            scalars_renew_integer(&frame->counters, frame->counters.items[i].key,
                                  (int64_t)random_below(seed, 1000));
        }
    }
    for (size_t i = 0; i < frame->table_count; i++) {
        struct table *table = frame->tables[i];
        const size_t row = table->row_count > 0 ? random_below(seed, table->row_count) : 0;
        for (size_t at = 0; at < table->column_count && row < table->row_count; at++) {
            struct column *column = &table->columns[at];
            if (column->kind != KIND_TEXT && column->quality != QUALITY_ABSENT) {
                column->cells[row] = (double)random_below(seed, 1000);
            }
        }
        table_touch_rows(table, (struct row_span){row, row + (row < table->row_count)});
    }
}

static void frames_that_are_renewed_in_place_come_back_exactly(void **state)
{
    struct frame_encoder *encoder = codec_encoder_new();
    struct frame_decoder *decoder = codec_decoder_new();
    struct frame *frame = frame_new();
    struct buffer bytes = {0};
    uint64_t seed = 11;
    for (uint64_t i = 1; i <= 3000; i++) {
        if (random_below(&seed, 4) == 0) {
            frame_scramble(frame, &seed);
            frame->metrics.edition = frame->counters.edition = i;
        } else {
            renew_some(frame, &seed);
        }
        if (random_below(&seed, 50) == 0) {
            codec_encoder_reset(encoder);
            codec_decoder_reset(decoder);
        }
        const struct frame *decoded = round_trip(encoder, decoder, frame, &bytes);
        require(decoded != NULL && frame_equal(decoded, frame));
    }
    buffer_free(&bytes);
    frame_free(frame);
    codec_encoder_free(encoder);
    codec_decoder_free(decoder);
}

static void what_has_not_changed_costs_nothing(void **state)
{
    struct frame_encoder *encoder = codec_encoder_new();
    struct frame_decoder *decoder = codec_decoder_new();
    struct frame *frame = frame_new();
    struct buffer bytes = {0};
    uint64_t stamps[2];
    for (size_t i = 0; i < COUNT_OF(stamps); i++) {
        frame_invent(frame, 1, 0.1);
        stamps[i] = frame_table(round_trip(encoder, decoder, frame, &bytes), "threads")->stamp;
    }
    assert_int_equal(bytes.length, 4); /* its length, its parts and two clocks */
    assert_int_equal(stamps[0], stamps[1]);
    buffer_free(&bytes);
    frame_free(frame);
    codec_encoder_free(encoder);
    codec_decoder_free(decoder);
}

/* Checksums stop accidents. These bytes are what a file made on purpose could hold. */
static void malformed_chunks_give_only_usable_frames(void **state)
{
    struct frame_encoder *encoder = codec_encoder_new();
    struct frame_decoder *decoder = codec_decoder_new();
    struct frame *copy = frame_new();
    struct buffer chunk = {0};
    size_t refused = 0;
    for (uint64_t round = 1, seed = 1; round <= 1500; round++) {
        encode_random(encoder, round, 12, &chunk);
        random_damage(&seed, chunk.bytes, chunk.length);
        codec_decoder_reset(decoder);
        struct cursor in = cursor_over(chunk.bytes, chunk.length);
        for (const struct frame *frame; (frame = codec_decode(decoder, &in)) != NULL;) {
            frame_copy(copy, frame);
            require(frame_equal(copy, frame));
        }
        refused += in.failed;
        frame_free(copy);
        copy = frame_new();
    }
    require(refused > 500);
    buffer_free(&chunk);
    frame_free(copy);
    codec_encoder_free(encoder);
    codec_decoder_free(decoder);
}

static void a_few_bytes_cannot_ask_for_gigabytes(void **state)
{
    struct wire_out out = {0};
    struct change table = {0};
    buffer_add(&out.codes, "\x08\x00\x00", 3); /* only tables follow the two clocks */
    for (size_t i = 0; i < FRAME_MAX_TABLES; i++) {
        wire_put_change(&out, &table, i, true);
        wire_put_name(&out, textf("t%zu", i));
        varint_put(&out.codes, QUALITY_EXACT);
        varint_put(&out.codes, TABLE_MAX_ROWS);
        wire_put_text(&out, "");
        struct change column = {0};
        wire_put_change(&out, &column, 0, false);
        wire_put_name(&out, "c");
        wire_end_changes(&out);
    }
    wire_end_changes(&out);
    struct buffer bytes = {0};
    wire_finish(&out, &bytes);
    struct frame_decoder *decoder = codec_decoder_new();
    struct cursor in = cursor_over(bytes.bytes, bytes.length);
    require(codec_decode(decoder, &in) == NULL && in.failed);
    codec_decoder_free(decoder);
    wire_out_free(&out);
    buffer_free(&bytes);
}

static void summaries_come_back_and_survive_damage(void **state)
{
    struct frame *frame = frame_new();
    struct summary summary = {0};
    struct summary decoded = {0};
    struct wire_out out = {0};
    struct wire_in in = {0};
    struct buffer record = {0};
    uint64_t seed = 3;
    for (uint64_t i = 0; i < 300; i++) {
        frame_scramble(frame, &seed);
        summary_add_frame(&summary, frame, i, (double)i);
        buffer_clear(&record);
        summary_encode(&summary, &out, &record);
        require(summary_decode(cursor_over(record.bytes, record.length), &in, &decoded));
        assert_int_equal(decoded.names.count, summary.names.count);
        for (size_t id = 0; id < summary.names.count; id++) {
            const struct metric_summary *a = &summary.metrics[id];
            const struct metric_summary *b = &decoded.metrics[id];
            require(a->first == b->first && a->values.last == b->values.last &&
                    a->values.min == b->values.min && a->values.max == b->values.max &&
                    a->values.count == b->values.count && a->quality == b->quality);
        }
        for (size_t kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
            const struct event_summary *events = &summary.events[kind];
            assert_int_equal(decoded.events[kind].count, events->count);
            require(events->count == 0 || event_equal(&decoded.events[kind].worst, &events->worst));
        }
        random_damage(&seed, record.bytes, record.length);
        summary_decode(cursor_over(record.bytes, record.length), &in, &decoded);
    }
    buffer_free(&record);
    string_pool_free(&in.known);
    wire_out_free(&out);
    summary_free(&summary);
    summary_free(&decoded);
    frame_free(frame);
}

static void change_some_rows(struct table *table, uint64_t *seed)
{
    const size_t from = random_below(seed, table->row_count);
    const struct row_span rows = {from, from + random_below(seed, table->row_count - from + 1)};
    table_touch_rows(table, rows);
    for (size_t row = rows.from; row < rows.to; row++) {
        char state[16];
        snprintf(state, sizeof state, "state%zu", random_below(seed, 40));
        table_set_text(table, table_column(table, "state"), row, state);
        table_column(table, "used")->cells[row] =
            random_below(seed, 5) > 0 ? (double)random_below(seed, 1000) : NAN;
    }
}

/* The copy and the encoder each miss some versions, and must then take the whole table. */
static void a_table_that_changes_in_some_rows_is_copied_and_coded_whole(void **state)
{
    struct frame *frame = frame_new();
    struct frame *copy = frame_new();
    struct frame *replayed = frame_new();
    struct frame_encoder *encoder = codec_encoder_new();
    struct frame_decoder *decoder = codec_decoder_new();
    struct buffer chunk = {0};
    struct table *table = frame_begin_table(frame, "regions");
    table_resize(table, 30);
    table_column(table, "state");
    table_column(table, "used");
    uint64_t seed = 1;
    for (size_t i = 0; i < 2000; i++) {
        change_some_rows(table, &seed);
        if (random_below(&seed, 8) == 0) {
            continue;
        }
        frame_copy(copy, frame);
        require(frame_equal(copy, frame));
        if (random_below(&seed, 50) == 0) {
            codec_encoder_reset(encoder);
            codec_decoder_reset(decoder);
        }
        if (random_below(&seed, 8) > 0) {
            buffer_clear(&chunk);
            codec_encode(encoder, copy, &chunk);
            struct cursor in = cursor_over(chunk.bytes, chunk.length);
            const struct frame *decoded = codec_decode(decoder, &in);
            require(decoded != NULL && frame_equal(decoded, frame));
            frame_copy(replayed, decoded);
            require(frame_equal(replayed, frame));
        }
    }
    buffer_free(&chunk);
    codec_decoder_free(decoder);
    codec_encoder_free(encoder);
    frame_free(replayed);
    frame_free(copy);
    frame_free(frame);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_frames_come_back_exactly),
        cmocka_unit_test(frames_of_different_shapes_can_share_a_chunk),
        cmocka_unit_test(a_table_that_changes_in_some_rows_is_copied_and_coded_whole),
        cmocka_unit_test(frames_that_are_renewed_in_place_come_back_exactly),
        cmocka_unit_test(what_has_not_changed_costs_nothing),
        cmocka_unit_test(malformed_chunks_give_only_usable_frames),
        cmocka_unit_test(a_few_bytes_cannot_ask_for_gigabytes),
        cmocka_unit_test(summaries_come_back_and_survive_damage),
    };
    return run_tests_in(tests);
}
