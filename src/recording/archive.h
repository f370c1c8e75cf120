/* A store's contents: the index that its blocks form, and its chunks and summaries, unpacked. */
#pragma once

#include "recording/codec.h"
#include "recording/store.h"
#include "recording/wire.h"

struct archive {
    struct store store;
    struct decompressor *decompressor;
    struct buffer dictionary; /* the one used last; empty when there is none */
    uint32_t dictionary_check;
    struct buffer record;
    struct wire_in scratch;
};

/* Zero-initialise an archive and open its store. This closes the store too. */
void archive_close(struct archive *archive);

/* The last chunk or summary entry that starts before `offset`. */
bool archive_entry_before(struct archive *archive, uint64_t offset, struct entry *entry);
/* The first chunk that starts at `offset` or later. */
bool archive_chunk_from(struct archive *archive, uint64_t offset, struct entry *entry);

/* A frame at or before both limits is within it. */
struct chunk_place {
    double position;
    uint64_t number;
};

/* The last chunk before `offset` whose first frame is within `place`. */
bool archive_locate(struct archive *archive, uint64_t offset, struct chunk_place place,
                    struct entry *entry);

bool archive_read_summary(struct archive *archive, const struct entry *entry,
                          struct summary *summary);

/* A chunk being read. Zero-initialised, it is empty. */
struct chunk {
    struct entry entry;
    uint64_t end;      /* after its last usable block */
    uint64_t seen_end; /* the store's end at that time */
    struct buffer bytes;
    size_t taken; /* of `bytes` */
    bool malformed;
    struct frame_decoder *decoder;
    const struct frame *frame; /* the one decoded last; NULL before the first */
    struct frame_range read;   /* the frames decoded so far */
};

/* Takes as much of it as is intact, which may be nothing. */
void chunk_open(struct chunk *chunk, struct archive *archive, const struct entry *entry);
void chunk_free(struct chunk *chunk);
/* Whether another frame can be read, and its position. Takes in blocks written since. */
bool chunk_peek(struct chunk *chunk, struct archive *archive, double *position);
const struct frame *chunk_next(struct chunk *chunk, struct archive *archive);
