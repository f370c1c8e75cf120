/* zstd, set up for small pieces and little memory. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

#include <stdbool.h>

/* The most that one chunk may unpack to. */
enum { CHUNK_MAX_BYTES = 64 << 20 };

/* Each replaces its second buffer, and holds no memory afterwards. For chunks kept in memory. */
void chunk_pack(const struct buffer *chunk, struct buffer *packed);
bool chunk_unpack(const void *packed, size_t length, struct buffer *chunk);

/* A stream is written in pieces, each of which can be unpacked once all before it have been. */

struct compressor *compressor_new(void);
void compressor_free(struct compressor *compressor);
/* Begins a stream. `dictionary` may be NULL, and must stay as it is while the stream lasts. */
void compressor_begin(struct compressor *compressor, const struct buffer *dictionary);
/* Appends one piece to `packed`. */
void compressor_add(struct compressor *compressor, const void *bytes, size_t length,
                    struct buffer *packed);

struct decompressor *decompressor_new(void);
void decompressor_free(struct decompressor *decompressor);
void decompressor_begin(struct decompressor *decompressor, const struct buffer *dictionary);
/* Appends what one piece holds to `out`. False if it is malformed, or `out` would pass `limit`. */
bool decompressor_add(struct decompressor *decompressor, struct cursor piece, size_t limit,
                      struct buffer *out);
