/*
 * Frames as bytes, each coded as its changes from the one before. A chunk is the frames from one
 * reset to the next, and needs nothing outside itself. docs/recording-format.md has the layout.
 */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "frame/frame.h"

/*
 * A frame's place on the time axis, which never runs backwards: its uptime, or else `previous`,
 * the position of the frame before. For a first frame, `previous` is NaN.
 */
double position_after(double previous, double uptime);

struct frame_encoder *codec_encoder_new(void);
void codec_encoder_free(struct frame_encoder *encoder);
/* Begins a chunk: the next frame is coded whole. */
void codec_encoder_reset(struct frame_encoder *encoder);
/* Appends one frame to `chunk`, which can be decoded at any time up to its last frame. */
void codec_encode(struct frame_encoder *encoder, const struct frame *frame, struct buffer *chunk);

struct frame_decoder *codec_decoder_new(void);
void codec_decoder_free(struct frame_decoder *decoder);
/* Call it before a chunk's first frame. */
void codec_decoder_reset(struct frame_decoder *decoder);
/*
 * Takes the next frame from `chunk`. It is good until the next decode or reset, and its tables
 * keep their stamps while unchanged. NULL at the end, or with `chunk->failed` at malformed bytes.
 */
const struct frame *codec_decode(struct frame_decoder *decoder, struct cursor *chunk);
/* The uptime of the frame that codec_decode would give; false when there is none. */
bool codec_decoder_peek(const struct frame_decoder *decoder, struct cursor chunk, double *uptime);
