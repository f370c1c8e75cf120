/* Codes a set of scalars. Names get slots in the order in which a chunk first has them. */
#pragma once

#include "frame/scalars.h"
#include "recording/wire.h"

/* Zero-initialised, each is as after a reset. */

struct scalar_encoder {
    struct string_pool names; /* an id is a slot */
    struct scalar_slot *slots;
    size_t slot_capacity;
    uint32_t *likely_slots; /* by index in the set that was coded last */
    size_t likely_capacity;
    uint64_t edition; /* of that set, and its size */
    size_t count;
};

struct scalar_decoder {
    struct number *values; /* by slot */
    size_t capacity;
};

/* False when nothing has changed, and then nothing is written. */
bool scalar_codec_encode(struct scalar_encoder *encoder, const struct scalars *set,
                         struct wire_out *out);
void scalar_codec_reset_encoder(struct scalar_encoder *encoder);
void scalar_codec_free_encoder(struct scalar_encoder *encoder);

/* `set` is new at the start of a chunk, and nothing else changes it: an index is a slot. */
void scalar_codec_decode(struct scalar_decoder *decoder, struct wire_in *in, struct scalars *set);
void scalar_codec_free_decoder(struct scalar_decoder *decoder);
