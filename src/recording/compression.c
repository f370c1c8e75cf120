#include "recording/compression.h"

#include "base/memory.h"

#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

/* Small tables keep a context near half a megabyte. A reader accepts no larger window. */
enum { WINDOW_LOG = 17, HASH_LOG = 13, CHAIN_LOG = 14, LEVEL = 9, MIN_MATCH = 4 };
enum { OUTPUT_STEP = 16 << 10 };

struct compressor {
    ZSTD_CCtx *context;
};

struct decompressor {
    ZSTD_DCtx *context;
};

/* With these settings, zstd fails to compress only when memory runs out, which is fatal. */
static void insist(bool succeeded)
{
    if (!succeeded) {
        memory_exhausted();
    }
}

struct compressor *compressor_new(void)
{
    struct compressor *compressor = memory_alloc(1, sizeof *compressor);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    insist(context != NULL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, WINDOW_LOG);
    ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, HASH_LOG);
    ZSTD_CCtx_setParameter(context, ZSTD_c_chainLog, CHAIN_LOG);
    ZSTD_CCtx_setParameter(context, ZSTD_c_minMatch, MIN_MATCH);
    compressor->context = context;
    return compressor;
}

void compressor_free(struct compressor *compressor)
{
    if (compressor != NULL) {
        ZSTD_freeCCtx(compressor->context);
        free(compressor);
    }
}

void compressor_begin(struct compressor *compressor, const struct buffer *dictionary)
{
    ZSTD_CCtx_reset(compressor->context, ZSTD_reset_session_only);
    ZSTD_CCtx_refPrefix(compressor->context, dictionary != NULL ? dictionary->bytes : NULL,
                        dictionary != NULL ? dictionary->length : 0);
}

static void compress(ZSTD_CCtx *context, ZSTD_inBuffer input, ZSTD_EndDirective directive,
                     struct buffer *packed)
{
    for (size_t waiting = 1; waiting > 0;) {
        ZSTD_outBuffer output = {.dst = buffer_reserve(packed, OUTPUT_STEP), .size = OUTPUT_STEP};
        waiting = ZSTD_compressStream2(context, &output, &input, directive);
        insist(!ZSTD_isError(waiting));
        packed->length += output.pos;
    }
}

void compressor_add(struct compressor *compressor, const void *bytes, size_t length,
                    struct buffer *packed)
{
    compress(compressor->context, (ZSTD_inBuffer){bytes, length, 0}, ZSTD_e_flush, packed);
}

struct decompressor *decompressor_new(void)
{
    struct decompressor *decompressor = memory_alloc(1, sizeof *decompressor);
    decompressor->context = ZSTD_createDCtx();
    insist(decompressor->context != NULL);
    ZSTD_DCtx_setParameter(decompressor->context, ZSTD_d_windowLogMax, WINDOW_LOG);
    return decompressor;
}

void decompressor_free(struct decompressor *decompressor)
{
    if (decompressor != NULL) {
        ZSTD_freeDCtx(decompressor->context);
        free(decompressor);
    }
}

void decompressor_begin(struct decompressor *decompressor, const struct buffer *dictionary)
{
    ZSTD_DCtx_reset(decompressor->context, ZSTD_reset_session_only);
    ZSTD_DCtx_refPrefix(decompressor->context, dictionary != NULL ? dictionary->bytes : NULL,
                        dictionary != NULL ? dictionary->length : 0);
}

bool decompressor_add(struct decompressor *decompressor, struct cursor piece, size_t limit,
                      struct buffer *out)
{
    ZSTD_inBuffer input = {.src = piece.next, .size = piece.left};
    for (bool filled = true; filled || input.pos < input.size;) {
        ZSTD_outBuffer output = {.dst = buffer_reserve(out, OUTPUT_STEP), .size = OUTPUT_STEP};
        const size_t result = ZSTD_decompressStream(decompressor->context, &output, &input);
        insist(ZSTD_getErrorCode(result) != ZSTD_error_memory_allocation); /* it is no damage */
        if (ZSTD_isError(result) || out->length + output.pos > limit) {
            return false;
        }
        out->length += output.pos;
        filled = output.pos == output.size;
    }
    return !piece.failed;
}

void chunk_pack(const struct buffer *chunk, struct buffer *packed)
{
    struct compressor *compressor = compressor_new();
    buffer_clear(packed);
    compress(compressor->context, (ZSTD_inBuffer){chunk->bytes, chunk->length, 0}, ZSTD_e_end,
             packed);
    compressor_free(compressor);
}

bool chunk_unpack(const void *packed, size_t length, struct buffer *chunk)
{
    struct decompressor *decompressor = decompressor_new();
    buffer_clear(chunk);
    const bool unpacked =
        decompressor_add(decompressor, cursor_over(packed, length), CHUNK_MAX_BYTES, chunk);
    decompressor_free(decompressor);
    return unpacked;
}
