#include "recording/codec.h"

#include "base/memory.h"
#include "recording/event_codec.h"
#include "recording/scalar_codec.h"
#include "recording/table_codec.h"

#include <math.h>
#include <stdlib.h>

/* A frame's first byte says which parts follow its clocks. */
enum part {
    PART_PID = 1 << 0,
    PART_METRICS = 1 << 1,
    PART_COUNTERS = 1 << 2,
    PART_TABLES = 1 << 3,
    PART_EVENTS = 1 << 4,
};

/* What both sides remember, apart from the scalars and tables. */
struct shared_state {
    struct number uptime;
    struct number time;
    uint64_t step; /* how far the uptime's word moved last */
    int32_t pid;
    struct event_state events;
};

struct frame_encoder {
    struct wire_out out;
    struct shared_state state;
    struct scalar_encoder metrics;
    struct scalar_encoder counters;
    struct table_encoder tables;
};

struct frame_decoder {
    struct wire_in in;
    struct shared_state state;
    struct scalar_decoder metrics;
    struct scalar_decoder counters;
    struct table_decoder tables;
    struct frame *frame;
};

double position_after(double previous, double uptime)
{
    return isnan(previous) && isnan(uptime) ? 0 : fmax(previous, uptime);
}

static void advance(struct number *clock, uint64_t step)
{
    clock->word = clock->form != FORM_ABSENT ? (int64_t)((uint64_t)clock->word + step) : 0;
}

/* The uptime is expected to move as it did last, and the wall clock as the uptime just has. */
static void follow_uptime(struct shared_state *state, struct number before)
{
    const bool comparable = before.form == state->uptime.form;
    state->step = comparable ? (uint64_t)state->uptime.word - (uint64_t)before.word : 0;
    advance(&state->time, state->time.form == state->uptime.form ? state->step : 0);
}

struct frame_encoder *codec_encoder_new(void)
{
    return memory_alloc(1, sizeof(struct frame_encoder));
}

void codec_encoder_free(struct frame_encoder *encoder)
{
    if (encoder == NULL) {
        return;
    }
    wire_out_free(&encoder->out);
    scalar_codec_free_encoder(&encoder->metrics);
    scalar_codec_free_encoder(&encoder->counters);
    table_codec_free_encoder(&encoder->tables);
    free(encoder);
}

void codec_encoder_reset(struct frame_encoder *encoder)
{
    encoder->state = (struct shared_state){0};
    string_pool_clear(&encoder->out.known);
    scalar_codec_reset_encoder(&encoder->metrics);
    scalar_codec_reset_encoder(&encoder->counters);
    table_codec_reset_encoder(&encoder->tables);
}

static void encode_clocks(struct shared_state *state, const struct frame *frame,
                          struct wire_out *out)
{
    const struct number before = state->uptime;
    advance(&state->uptime, state->step);
    wire_put_double(out, &state->uptime, frame->uptime);
    follow_uptime(state, before);
    wire_put_double(out, &state->time, frame->time);
}

void codec_encode(struct frame_encoder *encoder, const struct frame *frame, struct buffer *chunk)
{
    struct wire_out *out = &encoder->out;
    unsigned parts = 0;
    buffer_add_byte(&out->codes, 0);
    encode_clocks(&encoder->state, frame, out);
    if (frame->pid != encoder->state.pid) {
        parts |= PART_PID;
        varint_put(&out->codes, (uint32_t)frame->pid);
        encoder->state.pid = frame->pid;
    }
    parts |= scalar_codec_encode(&encoder->metrics, &frame->metrics, out) ? PART_METRICS : 0;
    parts |= scalar_codec_encode(&encoder->counters, &frame->counters, out) ? PART_COUNTERS : 0;
    parts |= table_codec_encode(&encoder->tables, frame, out) ? PART_TABLES : 0;
    if (frame->event_count > 0) {
        parts |= PART_EVENTS;
        varint_put(&out->codes, frame->event_count);
        for (size_t i = 0; i < frame->event_count; i++) {
            event_codec_encode(&encoder->state.events, &frame->events[i], out);
        }
    }
    out->codes.bytes[0] = (uint8_t)parts;
    wire_finish(out, chunk);
}

struct frame_decoder *codec_decoder_new(void)
{
    struct frame_decoder *decoder = memory_alloc(1, sizeof *decoder);
    decoder->frame = frame_new();
    return decoder;
}

void codec_decoder_free(struct frame_decoder *decoder)
{
    if (decoder == NULL) {
        return;
    }
    string_pool_free(&decoder->in.known);
    scalar_codec_free_decoder(&decoder->metrics);
    scalar_codec_free_decoder(&decoder->counters);
    table_codec_free_decoder(&decoder->tables);
    frame_free(decoder->frame);
    free(decoder);
}

/* A frame keeps every name, so each chunk gets a new one: that bounds what a file can pile up. */
void codec_decoder_reset(struct frame_decoder *decoder)
{
    decoder->state = (struct shared_state){0};
    decoder->in.held = 0;
    string_pool_clear(&decoder->in.known);
    table_codec_free_decoder(&decoder->tables);
    frame_free(decoder->frame);
    decoder->frame = frame_new();
}

static double take_uptime(struct shared_state *state, struct wire_in *in)
{
    const struct number before = state->uptime;
    advance(&state->uptime, state->step);
    const double uptime = wire_take_number(in, &state->uptime);
    follow_uptime(state, before);
    return uptime;
}

static void decode_events(struct event_state *state, struct wire_in *in, struct frame *frame)
{
    const uint64_t count = varint_take(&in->codes);
    for (uint64_t i = 0; i < count && wire_expect(in, count <= FRAME_MAX_EVENTS); i++) {
        struct event event;
        if (event_codec_decode(state, in, &event)) {
            frame_add_event(frame, &event);
        }
    }
}

const struct frame *codec_decode(struct frame_decoder *decoder, struct cursor *chunk)
{
    if (chunk->left == 0 || chunk->failed) {
        return NULL;
    }
    struct wire_in *in = &decoder->in;
    struct frame *frame = decoder->frame;
    wire_begin(in, chunk);
    const unsigned parts = cursor_u8(&in->codes);
    frame->uptime = take_uptime(&decoder->state, in);
    frame->time = wire_take_number(in, &decoder->state.time);
    frame->event_count = 0;
    if ((parts & PART_PID) != 0) {
        frame->pid = (int32_t)(uint32_t)varint_take(&in->codes);
    }
    if ((parts & PART_METRICS) != 0) {
        scalar_codec_decode(&decoder->metrics, in, &frame->metrics);
    }
    if ((parts & PART_COUNTERS) != 0) {
        scalar_codec_decode(&decoder->counters, in, &frame->counters);
    }
    if ((parts & PART_TABLES) != 0) {
        table_codec_decode(&decoder->tables, in, frame);
    }
    if ((parts & PART_EVENTS) != 0) {
        decode_events(&decoder->state.events, in, frame);
    }
    chunk->failed = !wire_is_spent(in) || isinf(frame->uptime) || isinf(frame->time);
    return chunk->failed ? NULL : frame;
}

bool codec_decoder_peek(const struct frame_decoder *decoder, struct cursor chunk, double *uptime)
{
    struct shared_state state = decoder->state;
    struct wire_in in = {0};
    wire_begin(&in, &chunk);
    cursor_u8(&in.codes);
    *uptime = take_uptime(&state, &in);
    return !in.codes.failed;
}
