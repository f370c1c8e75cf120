#include "recording/block.h"

#include "recording/compression.h"
#include "recording/recording.h"
#include "recording/wire.h"

#include <math.h>
#include <zlib.h>

enum { MAGIC_SIZE = 8, SECOND_MARK = 0xA1, MAX_PAYLOAD = CHUNK_MAX_BYTES + (1 << 20) };
static const uint8_t magic[MAGIC_SIZE] = {0x89, 'H', 'E', 'A', 'P', 'T', 'O', 'P'};

/* Far beyond any real offset or frame number, and far from overflow. */
#define MAX_COUNT (UINT64_C(1) << 56)

static uint32_t checksum(const uint8_t *bytes, size_t length)
{
    return (uint32_t)crc32_z(0, bytes, length);
}

/* One wrong byte is forgiven, so that damage there costs no frames. */
bool recording_sniff(const void *bytes, size_t length)
{
    size_t matching = 0;
    for (size_t i = 0; i < MAGIC_SIZE && length >= MAGIC_SIZE; i++) {
        matching += ((const uint8_t *)bytes)[i] == magic[i];
    }
    return matching >= MAGIC_SIZE - 1;
}

void header_put(struct buffer *out, uint64_t id, uint64_t dropped)
{
    const size_t start = out->length;
    buffer_add(out, magic, sizeof magic);
    fixed_put(out, RECORDING_VERSION, sizeof(uint32_t));
    fixed_put(out, id, sizeof id);
    fixed_put(out, dropped, sizeof dropped);
    fixed_put(out, checksum(out->bytes + start, out->length - start), sizeof(uint32_t));
}

struct header header_parse(const uint8_t bytes[HEADER_SIZE])
{
    struct cursor in = cursor_over(bytes + MAGIC_SIZE, HEADER_SIZE - MAGIC_SIZE);
    struct header header = {.version = cursor_u32(&in)};
    header.id = cursor_u64(&in);
    header.dropped = cursor_u64(&in);
    const uint32_t check = cursor_u32(&in);
    if (check == checksum(bytes, HEADER_SIZE - sizeof check) && header.dropped < MAX_COUNT) {
        return header;
    }
    /* A later version may lay its header out otherwise, so only the checksum can prove damage. */
    uint8_t mended[HEADER_SIZE];
    memcpy(mended, bytes, HEADER_SIZE);
    memset(mended + MAGIC_SIZE, 0, sizeof header.version);
    for (uint32_t version = 1; version <= RECORDING_VERSION; version++) {
        mended[MAGIC_SIZE] = (uint8_t)version;
        if (__builtin_popcount(header.version ^ version) == 1 &&
            check == checksum(mended, HEADER_SIZE - sizeof check)) {
            header.version = version;
        }
    }
    return (struct header){.version = header.version, .damaged = true};
}

uint32_t block_put(struct buffer *out, enum block_type type, const struct buffer *payload)
{
    const size_t start = out->length;
    buffer_add(out, (uint8_t[]){BLOCK_MARK, SECOND_MARK, (uint8_t)type}, 3);
    varint_put(out, payload->length);
    buffer_add(out, payload->bytes, payload->length);
    const uint32_t check = checksum(out->bytes + start, out->length - start);
    fixed_put(out, check, sizeof check);
    return check;
}

static bool take_head(struct cursor *in, enum block_type *type, size_t *length)
{
    if (cursor_u16(in) != (SECOND_MARK << 8 | BLOCK_MARK)) {
        return false;
    }
    *type = (enum block_type)cursor_u8(in);
    const uint64_t stated = varint_take(in);
    *length = (size_t)stated;
    return !in->failed && stated <= MAX_PAYLOAD;
}

size_t block_measure(struct cursor bytes, enum block_type *type)
{
    const size_t available = bytes.left;
    size_t length = 0;
    return take_head(&bytes, type, &length) ? available - bytes.left + length + BLOCK_CHECK_SIZE
                                            : 0;
}

bool block_parse(struct cursor bytes, uint64_t offset, struct block *block)
{
    struct cursor in = bytes;
    size_t length = 0;
    if (!take_head(&in, &block->type, &length)) {
        return false;
    }
    block->offset = offset;
    block->end = offset + bytes.left;
    block->payload = cursor_slice(in, 0, length);
    cursor_take(&in, length);
    block->check = cursor_u32(&in);
    return !in.failed && block->check == checksum(bytes.next, bytes.left - BLOCK_CHECK_SIZE);
}

void entry_put(struct buffer *payload, const struct entry *entry)
{
    fixed_put(payload, entry->dictionary_check, sizeof entry->dictionary_check);
    varint_put(payload, entry->offset - entry->dictionary_offset);
    varint_put(payload, entry->frames.first);
    double_put(payload, entry->frames.start);
    if (entry->type == BLOCK_SUMMARY) {
        varint_put(payload, entry->frames.count);
        double_put(payload, entry->frames.end);
        varint_put(payload, entry->offset - entry->begin);
        buffer_add_byte(payload, (uint8_t)entry->level);
    }
}

static uint64_t take_offset_before(struct cursor *in, uint64_t offset)
{
    const uint64_t distance = varint_take(in);
    return distance < offset ? offset - distance : 0;
}

bool entry_take(struct block *block, struct entry *entry)
{
    struct cursor *in = &block->payload;
    *entry = (struct entry){.type = block->type, .offset = block->offset, .begin = block->offset};
    struct frame_range *frames = &entry->frames;
    entry->dictionary_check = cursor_u32(in);
    entry->dictionary_offset = take_offset_before(in, block->offset);
    frames->first = varint_take(in);
    frames->count = 1;
    frames->start = frames->end = cursor_double(in);
    if (block->type == BLOCK_SUMMARY) {
        frames->count = varint_take(in);
        frames->end = cursor_double(in);
        entry->begin = take_offset_before(in, block->offset);
        entry->level = cursor_u8(in);
    }
    return !in->failed && frames->first < MAX_COUNT && frames->count - 1 < MAX_COUNT &&
           isfinite(frames->end - frames->start) && frames->start <= frames->end;
}
