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

struct ring {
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
    struct digest *digest;
};

/* It decodes a copy of a chunk, so that it holds the lock only to fetch bytes. */
struct ring_tape {
    struct tape tape;
    struct ring *ring;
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

static void drop_oldest_chunks(struct ring *ring)
{
    const size_t digest = digest_bytes(ring->digest);
    const size_t half = ring->byte_limit / 2;
    const size_t limit = ring->byte_limit - (digest < half ? digest : half);
    size_t count = 0;
    while (count + 1 < ring->chunk_count && ring->chunk_bytes > limit) {
        ring->chunk_bytes -= ring->chunks[count].length + sizeof(struct chunk);
        free(ring->chunks[count++].packed);
    }
    ring->chunk_count -= count;
    ring->dropped += count;
    memmove(ring->chunks, ring->chunks + count, ring->chunk_count * sizeof *ring->chunks);
}

static void seal_chunk(struct ring *ring)
{
    chunk_pack(&ring->open_bytes, &ring->scratch);
    struct chunk sealed = ring->open;
    sealed.length = ring->scratch.length;
    sealed.packed = memcpy(memory_alloc(sealed.length, 1), ring->scratch.bytes, sealed.length);
    frame_encoder_reset(ring->encoder);

    pthread_mutex_lock(&ring->lock);
    ring->chunks =
        memory_grow(ring->chunks, &ring->chunk_capacity, ring->chunk_count + 1, sizeof sealed);
    ring->chunks[ring->chunk_count++] = sealed;
    ring->chunk_bytes += sealed.length + sizeof sealed;
    buffer_clear(&ring->open_bytes);
    ring->open = (struct chunk){.first = ring->frame_count, .start = INFINITY};
    drop_oldest_chunks(ring);
    pthread_mutex_unlock(&ring->lock);
}

void ring_add(struct ring *ring, const struct frame *frame)
{
    if (ring->frame_count - ring->open.first >= CHUNK_FRAMES ||
        ring->open_bytes.length >= 4 * ring->first_frame_bytes + CHUNK_CHANGE_BYTES) {
        seal_chunk(ring);
    }
    /* Each frame follows its time, which a tape can then read ahead. */
    const double time = frame_axis_time(frame, ring->end);
    buffer_clear(&ring->scratch);
    buffer_add(&ring->scratch, &time, sizeof time);
    frame_encode(ring->encoder, frame, &ring->scratch);

    pthread_mutex_lock(&ring->lock);
    ring->end = time;
    if (ring->open_bytes.length == 0) {
        ring->open.start = ring->end;
        ring->first_frame_bytes = ring->scratch.length;
    }
    buffer_add(&ring->open_bytes, ring->scratch.bytes, ring->scratch.length);
    ring->frame_count++;
    digest_add_frame(ring->digest, frame, ring->end);
    pthread_mutex_unlock(&ring->lock);
}

void ring_add_number(struct ring *ring, const char *name, double number)
{
    pthread_mutex_lock(&ring->lock);
    digest_add_number(ring->digest, name, number);
    pthread_mutex_unlock(&ring->lock);
}

size_t ring_bytes(struct ring *ring)
{
    pthread_mutex_lock(&ring->lock);
    const size_t bytes = ring->chunk_bytes + digest_bytes(ring->digest);
    pthread_mutex_unlock(&ring->lock);
    return bytes;
}

/* One past the sealed chunks is the open one. */
static const struct chunk *chunk_at(const struct ring *ring, size_t index)
{
    return index < ring->chunk_count ? &ring->chunks[index] : &ring->open;
}

static struct frame_range ring_frames(struct history *history)
{
    struct ring *ring = (struct ring *)history;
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

static void ring_summarise(struct history *history, const struct brief_query *query)
{
    struct ring *ring = (struct ring *)history;
    pthread_mutex_lock(&ring->lock);
    digest_summarise(ring->digest, query);
    pthread_mutex_unlock(&ring->lock);
}

static void ring_close(struct history *history)
{
    struct ring *ring = (struct ring *)history;
    for (size_t i = 0; i < ring->chunk_count; i++) {
        free(ring->chunks[i].packed);
    }
    free(ring->chunks);
    buffer_free(&ring->open_bytes);
    buffer_free(&ring->scratch);
    frame_encoder_free(ring->encoder);
    digest_free(ring->digest);
    pthread_mutex_destroy(&ring->lock);
    free(ring);
}

static struct tape *ring_tape_new(struct history *history)
{
    struct ring_tape *tape = memory_alloc(1, sizeof *tape);
    tape->ring = (struct ring *)history;
    tape->decoder = frame_decoder_new();
    return &tape->tape;
}

static void ring_tape_free(struct tape *base)
{
    struct ring_tape *tape = (struct ring_tape *)base;
    frame_decoder_free(tape->decoder);
    buffer_free(&tape->bytes);
    buffer_free(&tape->packed);
    free(tape);
}

static void place_before(struct ring_tape *tape, uint64_t chunk)
{
    tape->placed = true;
    tape->whole = false;
    tape->chunk = chunk;
    tape->offset = 0;
    buffer_clear(&tape->bytes);
}

/* Brings `bytes` up to date with its chunk, or with the oldest if that one has been dropped. */
static void fetch(struct ring_tape *tape)
{
    struct ring *ring = tape->ring;
    pthread_mutex_lock(&ring->lock);
    if (!tape->placed || tape->chunk < ring->dropped) {
        place_before(tape, ring->dropped);
    }
    const struct chunk *chunk = chunk_at(ring, tape->chunk - ring->dropped);
    tape->first_number = chunk->first;
    tape->whole = chunk != &ring->open;
    if (tape->whole) {
        buffer_clear(&tape->packed);
        buffer_add(&tape->packed, chunk->packed, chunk->length);
    } else if (ring->open_bytes.length > tape->bytes.length) {
        buffer_add(&tape->bytes, ring->open_bytes.bytes + tape->bytes.length,
                   ring->open_bytes.length - tape->bytes.length);
    }
    pthread_mutex_unlock(&ring->lock);
    if (tape->whole && !chunk_unpack(tape->packed.bytes, tape->packed.length, &tape->bytes)) {
        buffer_clear(&tape->bytes);
    }
}

static bool has_more(struct ring_tape *tape)
{
    while (tape->offset >= tape->bytes.length) {
        if (tape->whole) {
            place_before(tape, tape->chunk + 1);
        }
        fetch(tape);
        if (!tape->whole) {
            break;
        }
    }
    return tape->offset < tape->bytes.length;
}

static bool ring_peek(struct tape *base, double *time)
{
    struct ring_tape *tape = (struct ring_tape *)base;
    if (!has_more(tape)) {
        return false;
    }
    memcpy(time, tape->bytes.bytes + tape->offset, sizeof *time);
    return true;
}

static bool ring_next(struct tape *base)
{
    struct ring_tape *tape = (struct ring_tape *)base;
    if (!ring_peek(base, &base->time)) {
        return false;
    }
    if (tape->offset == 0) {
        frame_decoder_reset(tape->decoder);
        tape->next_number = tape->first_number;
    }
    const size_t start = tape->offset + sizeof base->time;
    struct cursor cursor = cursor_over(tape->bytes.bytes + start, tape->bytes.length - start);
    base->frame = frame_decode(tape->decoder, &cursor);
    base->number = tape->next_number++;
    tape->offset = tape->bytes.length - (base->frame != NULL ? cursor.left : 0);
    return base->frame != NULL;
}

/* The last that starts at or before `time`, or else the oldest. */
static uint64_t find_chunk(struct ring *ring, double time)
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

static bool ring_seek(struct tape *base, double time)
{
    struct ring_tape *tape = (struct ring_tape *)base;
    const uint64_t chunk = find_chunk(tape->ring, time);
    if (!tape->placed || tape->chunk != chunk) {
        place_before(tape, chunk);
    } else if (!(base->time <= time)) {
        tape->offset = 0;
    }
    if (tape->offset == 0 && !ring_next(base)) {
        return false;
    }
    while (tape_advance(base, time)) {
    }
    return base->frame != NULL;
}

static const struct history_ops ring_ops = {
    .frames = ring_frames,
    .summarise = ring_summarise,
    .close = ring_close,
    .tape_new = ring_tape_new,
    .tape_free = ring_tape_free,
    .peek = ring_peek,
    .next = ring_next,
    .seek = ring_seek,
};

struct ring *ring_new(size_t byte_limit)
{
    const size_t detail = LEAST_DETAIL + byte_limit / BYTES_PER_DETAIL;
    struct ring *ring = memory_alloc(1, sizeof *ring);
    ring->history.ops = &ring_ops;
    ring->byte_limit = byte_limit;
    ring->encoder = frame_encoder_new();
    ring->digest = digest_new(detail < MOST_DETAIL ? detail : MOST_DETAIL);
    ring->end = NAN;
    frame_encoder_reset(ring->encoder);
    pthread_mutex_init(&ring->lock, NULL);
    return ring;
}

struct history *ring_history(struct ring *ring)
{
    return &ring->history;
}
