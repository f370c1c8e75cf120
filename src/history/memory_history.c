#include "history/memory_history.h"

#include "base/memory.h"
#include "history/rollup.h"
#include "recording/codec.h"
#include "recording/compression.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A seek decodes half a chunk on average, and each chunk pays for one whole frame. */
enum { CHUNK_FRAMES = 256, CHUNK_CHANGE_BYTES = 128 * 1024 };
enum { BYTES_PER_DETAIL = 96 * 1024, LEAST_DETAIL = 8, MOST_DETAIL = 256 };

struct chunk {
    uint64_t first; /* the number of its first frame */
    double start;
    uint8_t *packed;
    size_t length;
};

struct memory_history {
    struct history history;
    size_t byte_limit;

    /* Only the thread that adds uses these. */
    struct frame_encoder *encoder;
    struct buffer scratch;
    size_t first_frame_bytes;

    pthread_mutex_t lock; /* for all below; the thread that adds may read without it */
    struct chunk *chunks; /* oldest first */
    size_t chunk_count;
    size_t chunk_capacity;
    size_t chunk_bytes;
    uint64_t dropped; /* chunks; chunk N of all time is chunks[N - dropped] */
    struct chunk open;
    struct buffer open_bytes;
    uint64_t frame_count; /* of all time */
    double end;
    struct rollup *rollup;
};

/* It decodes a copy of a chunk, so that it holds the lock only to fetch bytes. */
struct ring_cursor {
    struct history_cursor cursor;
    struct memory_history *ring;
    struct frame_decoder *decoder;
    struct buffer bytes;
    struct buffer packed;
    bool placed;
    bool whole; /* `bytes` has all that its chunk will ever have */
    uint64_t chunk;
    uint64_t first_number; /* of that chunk's frames */
    size_t offset;
    uint64_t next_number;
};

static void drop_oldest_chunks(struct memory_history *ring)
{
    const size_t rollup = rollup_bytes(ring->rollup);
    const size_t half = ring->byte_limit / 2;
    const size_t limit = ring->byte_limit - (rollup < half ? rollup : half);
    size_t count = 0;
    while (count + 1 < ring->chunk_count && ring->chunk_bytes > limit) {
        ring->chunk_bytes -= ring->chunks[count].length + sizeof(struct chunk);
        free(ring->chunks[count++].packed);
    }
    ring->chunk_count -= count;
    ring->dropped += count;
    memmove(ring->chunks, ring->chunks + count, ring->chunk_count * sizeof *ring->chunks);
}

static void seal_chunk(struct memory_history *ring)
{
    chunk_pack(&ring->open_bytes, &ring->scratch);
    struct chunk sealed = ring->open;
    sealed.length = ring->scratch.length;
    sealed.packed = memcpy(memory_alloc(sealed.length, 1), ring->scratch.bytes, sealed.length);
    codec_encoder_reset(ring->encoder);

    pthread_mutex_lock(&ring->lock);
    *ARRAY_ADD(ring->chunks, ring->chunk_count, ring->chunk_capacity) = sealed;
    ring->chunk_bytes += sealed.length + sizeof sealed;
    buffer_clear(&ring->open_bytes);
    ring->open = (struct chunk){.first = ring->frame_count, .start = INFINITY};
    drop_oldest_chunks(ring);
    pthread_mutex_unlock(&ring->lock);
}

void memory_history_add(struct memory_history *ring, const struct frame *frame)
{
    if (ring->frame_count - ring->open.first >= CHUNK_FRAMES ||
        ring->open_bytes.length >= 4 * ring->first_frame_bytes + CHUNK_CHANGE_BYTES) {
        seal_chunk(ring);
    }
    /* Each frame follows its time, which a cursor can then read ahead. */
    const double time = history_axis_time(frame, ring->end);
    buffer_clear(&ring->scratch);
    buffer_add(&ring->scratch, &time, sizeof time);
    codec_encode(ring->encoder, frame, &ring->scratch);

    pthread_mutex_lock(&ring->lock);
    ring->end = time;
    if (ring->open_bytes.length == 0) {
        ring->open.start = ring->end;
        ring->first_frame_bytes = ring->scratch.length;
    }
    buffer_add(&ring->open_bytes, ring->scratch.bytes, ring->scratch.length);
    ring->frame_count++;
    rollup_add_frame(ring->rollup, frame, ring->end);
    pthread_mutex_unlock(&ring->lock);
}

void memory_history_add_number(struct memory_history *ring, const char *name, double number)
{
    pthread_mutex_lock(&ring->lock);
    rollup_add_number(ring->rollup, name, number);
    pthread_mutex_unlock(&ring->lock);
}

size_t memory_history_bytes(struct memory_history *ring)
{
    pthread_mutex_lock(&ring->lock);
    const size_t bytes = ring->chunk_bytes + rollup_bytes(ring->rollup);
    pthread_mutex_unlock(&ring->lock);
    return bytes;
}

/* One past the sealed chunks is the open one. */
static const struct chunk *chunk_at(const struct memory_history *ring, size_t index)
{
    return index < ring->chunk_count ? &ring->chunks[index] : &ring->open;
}

static struct frame_range ring_frames(struct history *history)
{
    struct memory_history *ring = (struct memory_history *)history;
    pthread_mutex_lock(&ring->lock);
    const struct chunk *oldest = chunk_at(ring, 0);
    const struct frame_range range = {
        .first = oldest->first,
        .count = ring->frame_count - oldest->first,
        .start = ring->frame_count > 0 ? oldest->start : (double)NAN,
        .end = ring->end,
    };
    pthread_mutex_unlock(&ring->lock);
    return range;
}

static void ring_summarise(struct history *history, const struct period_query *query)
{
    struct memory_history *ring = (struct memory_history *)history;
    pthread_mutex_lock(&ring->lock);
    rollup_summarise(ring->rollup, query);
    pthread_mutex_unlock(&ring->lock);
}

static void ring_close(struct history *history)
{
    struct memory_history *ring = (struct memory_history *)history;
    for (size_t i = 0; i < ring->chunk_count; i++) {
        free(ring->chunks[i].packed);
    }
    free(ring->chunks);
    buffer_free(&ring->open_bytes);
    buffer_free(&ring->scratch);
    codec_encoder_free(ring->encoder);
    rollup_free(ring->rollup);
    pthread_mutex_destroy(&ring->lock);
    free(ring);
}

static struct history_cursor *ring_cursor_new(struct history *history)
{
    struct ring_cursor *cursor = memory_alloc(1, sizeof *cursor);
    cursor->ring = (struct memory_history *)history;
    cursor->decoder = codec_decoder_new();
    return &cursor->cursor;
}

static void ring_cursor_free(struct history_cursor *base)
{
    struct ring_cursor *cursor = (struct ring_cursor *)base;
    codec_decoder_free(cursor->decoder);
    buffer_free(&cursor->bytes);
    buffer_free(&cursor->packed);
    free(cursor);
}

static void place_before(struct ring_cursor *cursor, uint64_t chunk)
{
    cursor->placed = true;
    cursor->whole = false;
    cursor->chunk = chunk;
    cursor->offset = 0;
    buffer_clear(&cursor->bytes);
}

/* Brings `bytes` up to date with its chunk, or with the oldest if that one has been dropped. */
static void fetch(struct ring_cursor *cursor)
{
    struct memory_history *ring = cursor->ring;
    pthread_mutex_lock(&ring->lock);
    if (!cursor->placed || cursor->chunk < ring->dropped) {
        place_before(cursor, ring->dropped);
    }
    const struct chunk *chunk = chunk_at(ring, cursor->chunk - ring->dropped);
    cursor->first_number = chunk->first;
    cursor->whole = chunk != &ring->open;
    if (cursor->whole) {
        buffer_clear(&cursor->packed);
        buffer_add(&cursor->packed, chunk->packed, chunk->length);
    } else if (ring->open_bytes.length > cursor->bytes.length) {
        buffer_add(&cursor->bytes, ring->open_bytes.bytes + cursor->bytes.length,
                   ring->open_bytes.length - cursor->bytes.length);
    }
    pthread_mutex_unlock(&ring->lock);
    if (cursor->whole &&
        !chunk_unpack(cursor->packed.bytes, cursor->packed.length, &cursor->bytes)) {
        buffer_clear(&cursor->bytes);
    }
}

static bool has_more(struct ring_cursor *cursor)
{
    while (cursor->offset >= cursor->bytes.length) {
        if (cursor->whole) {
            place_before(cursor, cursor->chunk + 1);
        }
        fetch(cursor);
        if (!cursor->whole) {
            break;
        }
    }
    return cursor->offset < cursor->bytes.length;
}

static bool ring_peek(struct history_cursor *base, double *time)
{
    struct ring_cursor *cursor = (struct ring_cursor *)base;
    if (!has_more(cursor)) {
        return false;
    }
    memcpy(time, cursor->bytes.bytes + cursor->offset, sizeof *time);
    return true;
}

static bool ring_next(struct history_cursor *base)
{
    struct ring_cursor *cursor = (struct ring_cursor *)base;
    if (!ring_peek(base, &base->time)) {
        return false;
    }
    if (cursor->offset == 0) {
        codec_decoder_reset(cursor->decoder);
        cursor->next_number = cursor->first_number;
    }
    const size_t start = cursor->offset + sizeof base->time;
    struct cursor bytes = cursor_over(cursor->bytes.bytes + start, cursor->bytes.length - start);
    base->frame = codec_decode(cursor->decoder, &bytes);
    base->number = cursor->next_number++;
    cursor->offset = cursor->bytes.length - (base->frame != NULL ? bytes.left : 0);
    return base->frame != NULL;
}

/* The last that starts at or before `time`, or else the oldest. */
static uint64_t find_chunk(struct memory_history *ring, double time)
{
    pthread_mutex_lock(&ring->lock);
    size_t low = 0;
    size_t high = ring->chunk_count + (ring->open_bytes.length > 0);
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        *(chunk_at(ring, middle)->start <= time ? &low : &high) = middle;
    }
    const uint64_t chunk = ring->dropped + low;
    pthread_mutex_unlock(&ring->lock);
    return chunk;
}

static bool ring_seek(struct history_cursor *base, double time)
{
    struct ring_cursor *cursor = (struct ring_cursor *)base;
    const uint64_t chunk = find_chunk(cursor->ring, time);
    if (!cursor->placed || cursor->chunk != chunk) {
        place_before(cursor, chunk);
    } else if (!(base->time <= time)) {
        cursor->offset = 0;
    }
    if (cursor->offset == 0 && !ring_next(base)) {
        return false;
    }
    while (history_cursor_advance(base, time)) {
    }
    return base->frame != NULL;
}

static const struct history_ops ring_ops = {
    .frames = ring_frames,
    .summarise = ring_summarise,
    .close = ring_close,
    .cursor_new = ring_cursor_new,
    .cursor_free = ring_cursor_free,
    .peek = ring_peek,
    .next = ring_next,
    .seek = ring_seek,
};

struct memory_history *memory_history_new(size_t byte_limit)
{
    const size_t detail = LEAST_DETAIL + byte_limit / BYTES_PER_DETAIL;
    struct memory_history *ring = memory_alloc(1, sizeof *ring);
    ring->history.ops = &ring_ops;
    ring->byte_limit = byte_limit;
    ring->encoder = codec_encoder_new();
    ring->rollup = rollup_new(detail < MOST_DETAIL ? detail : MOST_DETAIL);
    ring->end = NAN;
    codec_encoder_reset(ring->encoder);
    pthread_mutex_init(&ring->lock, NULL);
    return ring;
}

struct history *memory_history_base(struct memory_history *ring)
{
    return &ring->history;
}
