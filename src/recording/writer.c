#include "recording/writer.h"

#include "base/memory.h"
#include "recording/block.h"
#include "recording/codec.h"
#include "recording/compression.h"
#include "recording/output.h"
#include "recording/recording.h"
#include "recording/summary_codec.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Under a second, with room for a sample that comes late. */
#define FLUSH_SECONDS 0.95
#define MIN_KEEP_STEP 2.0

/* These bound the work of a seek when frames come fast, or are large. */
enum { CHUNK_MAX_FRAMES = 1000, CHUNK_FULL_BYTES = 2 << 20 };
/* A dictionary is written again before its second and its ninth chunk, in case of damage. */
enum { DICTIONARY_MAX_CHUNKS = 32, DICTIONARY_LAST_COPY = 8, DICTIONARY_COPIES = 3 };
enum { SUMMARY_LEVELS = 8, SUMMARY_FAN_OUT = 8 };
/* A file under --keep holds up to one such step more than it must. */
enum { KEEP_STEPS = 4, MAX_CUTS = 2 * KEEP_STEPS };

/* An early chunk's first frame, against which later chunks and summaries are compressed. */
struct dictionary {
    struct buffer bytes;
    struct buffer packed;
    uint64_t offset;
    uint32_t check;
    unsigned chunks;   /* that have used it */
    size_t first_cost; /* what their first frames took */
};

/* The summary that is being gathered at one level. */
struct level {
    struct summary summary;
    uint64_t begin;
    unsigned parts;
};

/* A place where a dictionary begins, so that the file can start there. */
struct cut {
    uint64_t offset;
    double position;
};

struct writer {
    struct output output;
    struct frame_encoder *encoder;
    struct compressor *compressor;
    struct wire_out summary_scratch;
    struct buffer waiting; /* coded, and not yet compressed */
    struct buffer payload;
    struct buffer blocks; /* not yet written */
    struct dictionary dictionary;
    struct level levels[SUMMARY_LEVELS];
    size_t chunk_bytes;
    uint32_t last_check;
    bool is_bulk; /* its chunks and writes do not go by the frames' time */
    double keep;
    struct cut cuts[MAX_CUTS];
    size_t cut_count;
    double start;
    double position;
    double flushed_position;
    struct writer_totals totals;
    bool failed;
    struct error failure;
};

static struct writer *writer_new(const struct output *output, double keep, bool is_bulk)
{
    struct writer *writer = memory_alloc(1, sizeof *writer);
    writer->output = *output;
    writer->is_bulk = is_bulk;
    writer->encoder = codec_encoder_new();
    writer->compressor = compressor_new();
    writer->keep = keep;
    writer->start = writer->position = writer->flushed_position = NAN;
    return writer;
}

struct writer *writer_open(const struct writer_options *options, struct error *err)
{
    struct output output;
    return output_open(&output, options, err) ? writer_new(&output, options->keep, false) : NULL;
}

struct writer *writer_open_bulk(int fd, const char *name, struct error *err)
{
    struct output output;
    return output_open_fd(&output, fd, name, err) ? writer_new(&output, 0, true) : NULL;
}

static uint64_t next_offset(const struct writer *writer)
{
    return writer->output.end + writer->blocks.length;
}

/* Ends the payload with what is waiting, and makes a block of it. */
static void put_block(struct writer *writer, enum block_type type)
{
    compressor_add(writer->compressor, writer->waiting.bytes, writer->waiting.length,
                   &writer->payload);
    writer->last_check = block_put(&writer->blocks, type, &writer->payload);
    buffer_clear(&writer->waiting);
    buffer_clear(&writer->payload);
}

static void put_entry_block(struct writer *writer, struct entry entry)
{
    entry.offset = next_offset(writer);
    entry.dictionary_offset = writer->dictionary.offset;
    entry.dictionary_check = writer->dictionary.check;
    entry_put(&writer->payload, &entry);
    compressor_begin(writer->compressor, &writer->dictionary.bytes);
    put_block(writer, entry.type);
}

static void put_waiting_frames(struct writer *writer)
{
    if (writer->waiting.length > 0) {
        fixed_put(&writer->payload, writer->last_check, sizeof(uint16_t));
        put_block(writer, BLOCK_FRAMES);
    }
}

/* Writes the chunk's summary, and each higher one that it completes. */
static void end_chunk(struct writer *writer)
{
    put_waiting_frames(writer);
    for (unsigned height = 0; height < SUMMARY_LEVELS; height++) {
        struct level *level = &writer->levels[height];
        if (height > 0 && level->parts < SUMMARY_FAN_OUT) {
            break;
        }
        summary_encode(&level->summary, &writer->summary_scratch, &writer->waiting);
        put_entry_block(writer, (struct entry){.type = BLOCK_SUMMARY,
                                               .begin = level->begin,
                                               .level = height,
                                               .frames = level->summary.frames});
        if (height + 1 < SUMMARY_LEVELS) {
            struct level *above = level + 1;
            above->begin = above->parts++ == 0 ? level->begin : above->begin;
            summary_merge(&above->summary, &level->summary);
        }
        summary_clear(&level->summary);
        level->parts = 0;
    }
}

static bool is_time_to_cut(const struct writer *writer)
{
    if (writer->keep == 0 || writer->cut_count == MAX_CUTS) {
        return false;
    }
    return writer->cut_count == 0 ||
           writer->position - writer->cuts[writer->cut_count - 1].position >=
               fmax(writer->keep / KEEP_STEPS, MIN_KEEP_STEP);
}

static void renew_dictionary(struct writer *writer)
{
    struct dictionary *dictionary = &writer->dictionary;
    const size_t length = writer->waiting.length;
    buffer_clear(&dictionary->bytes);
    buffer_add(&dictionary->bytes, writer->waiting.bytes,
               length < DICTIONARY_MAX_BYTES ? length : DICTIONARY_MAX_BYTES);
    buffer_clear(&dictionary->packed);
    compressor_begin(writer->compressor, NULL);
    compressor_add(writer->compressor, dictionary->bytes.bytes, dictionary->bytes.length,
                   &dictionary->packed);
    dictionary->offset = next_offset(writer);
    dictionary->chunks = 0;
    dictionary->first_cost = 0;
}

/* The chunk's first frame is waiting. */
static void begin_chunk(struct writer *writer)
{
    struct dictionary *dictionary = &writer->dictionary;
    const bool cut = is_time_to_cut(writer);
    const bool outworn = dictionary->chunks == DICTIONARY_MAX_CHUNKS ||
                         dictionary->first_cost >= DICTIONARY_COPIES * dictionary->packed.length;
    writer->levels[0].begin = next_offset(writer);
    if (cut) {
        writer->cuts[writer->cut_count++] = (struct cut){next_offset(writer), writer->position};
    }
    if (cut || outworn) {
        renew_dictionary(writer);
    }
    if (dictionary->chunks <= 1 || dictionary->chunks == DICTIONARY_LAST_COPY) {
        dictionary->check = block_put(&writer->blocks, BLOCK_DICTIONARY, &dictionary->packed);
    }
    const uint64_t offset = next_offset(writer);
    put_entry_block(writer, (struct entry){.type = BLOCK_CHUNK,
                                           .frames.first = writer->totals.frames,
                                           .frames.start = writer->position});
    dictionary->chunks++;
    dictionary->first_cost += (size_t)(next_offset(writer) - offset);
}

static bool chunk_is_full(const struct writer *writer)
{
    const struct frame_range *frames = &writer->levels[0].summary.frames;
    return (!writer->is_bulk && writer->position - frames->start >= RECORDING_CHUNK_SECONDS) ||
           frames->count == CHUNK_MAX_FRAMES || writer->chunk_bytes >= CHUNK_FULL_BYTES ||
           is_time_to_cut(writer);
}

static bool fail(struct writer *writer, struct error *err)
{
    if (!writer->failed && writer->output.end > 0 && !writer->output.is_stream) {
        error_advise(&writer->failure, "the recording is readable up to %s after its start",
                     unit_format(writer->flushed_position - writer->start, UNIT_SECONDS).text);
    }
    writer->failed = true;
    *err = writer->failure;
    return false;
}

bool writer_flush(struct writer *writer, struct error *err)
{
    if (writer->failed) {
        return fail(writer, err);
    }
    put_waiting_frames(writer);
    if (!output_write(&writer->output, &writer->blocks, &writer->failure)) {
        return fail(writer, err);
    }
    buffer_clear(&writer->blocks);
    writer->flushed_position = writer->position;
    return true;
}

static bool drop_old_frames(struct writer *writer, struct error *err)
{
    const struct cut *next = &writer->cuts[1];
    if (writer->cut_count < 2 || writer->position - next->position < writer->keep) {
        return true;
    }
    if (!output_drop_before(&writer->output, next->offset, &writer->failure)) {
        return fail(writer, err);
    }
    if (writer->output.begin == next->offset) {
        memmove(writer->cuts, next, --writer->cut_count * sizeof *next);
    }
    return true;
}

static bool encode(struct writer *writer, const struct frame *frame)
{
    const bool first = writer->totals.frames == 0;
    const bool begins_chunk = first || chunk_is_full(writer);
    if (begins_chunk) {
        if (!first) {
            end_chunk(writer);
        }
        codec_encoder_reset(writer->encoder);
        writer->chunk_bytes = 0;
    }
    const size_t before = writer->waiting.length;
    codec_encode(writer->encoder, frame, &writer->waiting);
    writer->chunk_bytes += writer->waiting.length - before;
    if (writer->chunk_bytes > CHUNK_MAX_BYTES) {
        return error_set(&writer->failure, "a frame is too large to record");
    }
    if (begins_chunk) {
        begin_chunk(writer);
    }
    return true;
}

double writer_next_flush(const struct writer *writer)
{
    return writer->output.is_stream ? (double)-INFINITY
           : writer->is_bulk        ? (double)INFINITY
                                    : writer->flushed_position + FLUSH_SECONDS;
}

bool writer_add(struct writer *writer, const struct frame *frame, struct error *err)
{
    const double previous = writer->position;
    writer->position = position_after(previous, frame->uptime);
    writer->start = fmin(writer->start, writer->position);
    if (writer->failed || !encode(writer, frame)) {
        return fail(writer, err);
    }
    summary_add_frame(&writer->levels[0].summary, frame, writer->totals.frames++, writer->position);
    writer->totals.events += frame->event_count;

    const double next_position = writer->position + (writer->position - previous);
    const bool due = writer->blocks.length > 0 || next_position > writer_next_flush(writer) ||
                     writer->output.is_stream;
    return (!due || writer_flush(writer, err)) && drop_old_frames(writer, err);
}

struct writer_totals writer_totals(const struct writer *writer)
{
    struct writer_totals totals = writer->totals;
    totals.duration = totals.frames > 0 ? writer->position - writer->start : 0;
    totals.file_bytes = HEADER_SIZE + writer->output.end - writer->output.begin;
    return totals;
}

static void writer_free(struct writer *writer)
{
    codec_encoder_free(writer->encoder);
    compressor_free(writer->compressor);
    wire_out_free(&writer->summary_scratch);
    buffer_free(&writer->waiting);
    buffer_free(&writer->payload);
    buffer_free(&writer->blocks);
    buffer_free(&writer->dictionary.bytes);
    buffer_free(&writer->dictionary.packed);
    for (size_t i = 0; i < SUMMARY_LEVELS; i++) {
        summary_free(&writer->levels[i].summary);
    }
    free(writer);
}

bool writer_close(struct writer *writer, struct writer_totals *totals, struct error *err)
{
    if (writer == NULL) {
        return true;
    }
    if (!writer->failed && writer->totals.frames > 0) {
        end_chunk(writer);
        block_put(&writer->blocks, BLOCK_END, &writer->payload);
    }
    const bool flushed = writer_flush(writer, err);
    if (totals != NULL) {
        *totals = writer_totals(writer);
    }
    const bool closed = output_close(&writer->output, flushed ? err : &writer->failure);
    writer_free(writer);
    return flushed && closed;
}
