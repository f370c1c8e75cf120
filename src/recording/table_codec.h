/* Codes a frame's tables. Tables and columns get slots in the order in which a chunk has them. */
#pragma once

#include "frame/frame.h"
#include "recording/wire.h"

/* Zero-initialised, each is as after a reset. */

struct table_encoder {
    struct string_pool names; /* an id is a slot */
    struct table_slot *slots[FRAME_MAX_TABLES];
    uint32_t *text_ids; /* for the table in hand: 1 + the wire's id of each string, 0 if unknown */
    size_t text_capacity;
};

struct table_decoder {
    struct table_slot *slots[FRAME_MAX_TABLES];
};

/* False when nothing has changed, and then nothing is written. */
bool table_codec_encode(struct table_encoder *encoder, const struct frame *frame,
                        struct wire_out *out);
void table_codec_reset_encoder(struct table_encoder *encoder);
void table_codec_free_encoder(struct table_encoder *encoder);

/* `frame` is new at the start of a chunk, and nothing else changes it: an index is a slot. */
void table_codec_decode(struct table_decoder *decoder, struct wire_in *in, struct frame *frame);
/* Also resets it. */
void table_codec_free_decoder(struct table_decoder *decoder);
