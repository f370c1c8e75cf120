/* The file's header and its blocks, as bytes. docs/recording-format.md has the layout. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "recording/summary.h"

enum { HEADER_SIZE = 32 };

/*
 * An offset counts from the first block ever written, so dropping old blocks moves no offset. The
 * block at offset `dropped` is the first in the file.
 */
struct header {
    uint32_t version;
    uint64_t id; /* tells this recording from another of the same name */
    uint64_t dropped;
    bool damaged; /* then `id` and `dropped` are 0 */
};

void header_put(struct buffer *out, uint64_t id, uint64_t dropped);
struct header header_parse(const uint8_t bytes[HEADER_SIZE]);

enum block_type {
    BLOCK_DICTIONARY = 'D',
    BLOCK_CHUNK = 'C',  /* a chunk's first frame */
    BLOCK_FRAMES = 'F', /* more frames of that chunk */
    BLOCK_SUMMARY = 'S',
    BLOCK_END = 'E',
};

enum { BLOCK_MARK = 0xF7, BLOCK_HEAD_MAX_SIZE = 7, BLOCK_CHECK_SIZE = 4 };
enum { DICTIONARY_MAX_BYTES = 96 << 10 };

struct block {
    enum block_type type;
    uint64_t offset;
    uint64_t end;
    uint32_t check;
    struct cursor payload;
};

/* Returns the block's checksum. */
uint32_t block_put(struct buffer *out, enum block_type type, const struct buffer *payload);
/* The size of the block that these bytes seem to begin, and its type; 0 when they begin none. */
size_t block_measure(struct cursor bytes, enum block_type *type);
/* `bytes` is just the block, as measured. False when its checksum fails. */
bool block_parse(struct cursor bytes, uint64_t offset, struct block *block);

/* How the payload of a chunk block or a summary block begins. Together, these are the index. */
struct entry {
    enum block_type type;
    uint64_t offset;            /* of the block itself */
    uint64_t begin;             /* of the blocks that it covers */
    uint64_t dictionary_offset; /* of the first copy */
    uint32_t dictionary_check;
    unsigned level;            /* of a summary: 0 covers one chunk */
    struct frame_range frames; /* a chunk block knows only its first frame */
};

void entry_put(struct buffer *payload, const struct entry *entry);
/* Leaves the rest in `block->payload`. */
bool entry_take(struct block *block, struct entry *entry);
