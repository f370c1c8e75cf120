#include "recording/archive.h"

#include "recording/compression.h"
#include "recording/summary_codec.h"

/* Bytes taken out of a file, or put into it, shift the offsets after them. */
enum { DICTIONARY_SEARCH_MARGIN = 64 << 10 };

void archive_close(struct archive *archive)
{
    store_close(&archive->store);
    decompressor_free(archive->decompressor);
    buffer_free(&archive->dictionary);
    buffer_free(&archive->record);
    string_pool_free(&archive->scratch.known);
}

bool archive_entry_before(struct archive *archive, uint64_t offset, struct entry *entry)
{
    for (struct block block; store_block_before(&archive->store, offset, "CS", &block);
         offset = block.offset) {
        if (entry_take(&block, entry)) {
            return true;
        }
    }
    return false;
}

bool archive_chunk_from(struct archive *archive, uint64_t offset, struct entry *entry)
{
    for (struct block block; store_block_from(&archive->store, offset, "C", &block);
         offset = block.end) {
        if (entry_take(&block, entry)) {
            return true;
        }
    }
    return false;
}

/*
 * A summary stands right after all that it covers. So going backwards, one either leaps over it to
 * its beginning, or steps into its last part; and a damaged one is simply stepped into.
 */
bool archive_locate(struct archive *archive, uint64_t offset, struct chunk_place place,
                    struct entry *entry)
{
    while (archive_entry_before(archive, offset, entry)) {
        const bool within =
            entry->frames.start <= place.position && entry->frames.first <= place.number;
        if (within && entry->type == BLOCK_CHUNK) {
            return true;
        }
        offset = within ? entry->offset : entry->begin;
    }
    return false;
}

static bool find_dictionary(struct store *store, const struct entry *entry, struct block *block)
{
    uint64_t offset = entry->dictionary_offset;
    if (store_block_at(store, offset, block) && block->check == entry->dictionary_check) {
        return true;
    }
    offset = offset > DICTIONARY_SEARCH_MARGIN ? offset - DICTIONARY_SEARCH_MARGIN : 0;
    for (; store_block_from(store, offset, "D", block); offset = block->end) {
        if (block->check == entry->dictionary_check || block->offset > entry->offset) {
            return block->check == entry->dictionary_check;
        }
    }
    return false;
}

static bool load_dictionary(struct archive *archive, const struct entry *entry)
{
    if (archive->dictionary.length > 0 && archive->dictionary_check == entry->dictionary_check) {
        return true;
    }
    if (archive->decompressor == NULL) {
        archive->decompressor = decompressor_new();
    }
    struct block block;
    decompressor_begin(archive->decompressor, NULL);
    buffer_clear(&archive->dictionary);
    archive->dictionary_check = entry->dictionary_check;
    if (!find_dictionary(&archive->store, entry, &block) ||
        !decompressor_add(archive->decompressor, block.payload, DICTIONARY_MAX_BYTES,
                          &archive->dictionary)) {
        buffer_clear(&archive->dictionary);
    }
    return archive->dictionary.length > 0;
}

/* Replaces `out` with what the entry's block holds, and leaves its stream open for more. */
static bool unpack_entry(struct archive *archive, const struct entry *entry, struct block *block,
                         struct buffer *out)
{
    buffer_clear(out);
    if (!load_dictionary(archive, entry) ||
        !store_block_at(&archive->store, entry->offset, block) ||
        !entry_take(block, &(struct entry){0})) {
        return false;
    }
    decompressor_begin(archive->decompressor, &archive->dictionary);
    return decompressor_add(archive->decompressor, block->payload, CHUNK_MAX_BYTES, out);
}

bool archive_read_summary(struct archive *archive, const struct entry *entry,
                          struct summary *summary)
{
    struct block block;
    struct buffer *record = &archive->record;
    const bool read =
        unpack_entry(archive, entry, &block, record) &&
        summary_decode(cursor_over(record->bytes, record->length), &archive->scratch, summary);
    summary->frames = entry->frames;
    return read;
}

/* A block of frames names the checksum of the block before it, so none can go missing unseen. */
static bool unpack_following(struct archive *archive, struct block *block, struct buffer *out)
{
    const uint16_t link = (uint16_t)block->check;
    return store_block_at(&archive->store, block->end, block) && block->type == BLOCK_FRAMES &&
           cursor_u16(&block->payload) == link &&
           decompressor_add(archive->decompressor, block->payload, CHUNK_MAX_BYTES, out);
}

static void unpack_chunk(struct chunk *chunk, struct archive *archive)
{
    struct block block;
    size_t usable = 0;
    for (bool more = unpack_entry(archive, &chunk->entry, &block, &chunk->bytes); more;
         more = unpack_following(archive, &block, &chunk->bytes)) {
        chunk->end = block.end;
        usable = chunk->bytes.length;
    }
    chunk->bytes.length = usable;
    chunk->seen_end = archive->store.end;
}

void chunk_open(struct chunk *chunk, struct archive *archive, const struct entry *entry)
{
    if (chunk->decoder == NULL) {
        chunk->decoder = codec_decoder_new();
    }
    codec_decoder_reset(chunk->decoder);
    *chunk = (struct chunk){
        .entry = *entry,
        .end = entry->offset + 1,
        .bytes = chunk->bytes,
        .decoder = chunk->decoder,
        .read = {entry->frames.first, 0, entry->frames.start, entry->frames.start},
    };
    unpack_chunk(chunk, archive);
}

void chunk_free(struct chunk *chunk)
{
    buffer_free(&chunk->bytes);
    codec_decoder_free(chunk->decoder);
}

static struct cursor unread(const struct chunk *chunk)
{
    return cursor_over(chunk->bytes.bytes + chunk->taken, chunk->bytes.length - chunk->taken);
}

static bool has_more(struct chunk *chunk, struct archive *archive)
{
    if (chunk->decoder == NULL || chunk->malformed) {
        return false;
    }
    if (chunk->taken >= chunk->bytes.length && chunk->seen_end != archive->store.end) {
        unpack_chunk(chunk, archive);
    }
    return chunk->taken < chunk->bytes.length;
}

bool chunk_peek(struct chunk *chunk, struct archive *archive, double *position)
{
    double uptime = 0;
    const bool more =
        has_more(chunk, archive) && codec_decoder_peek(chunk->decoder, unread(chunk), &uptime);
    *position = position_after(chunk->read.end, uptime);
    return more;
}

const struct frame *chunk_next(struct chunk *chunk, struct archive *archive)
{
    if (!has_more(chunk, archive)) {
        return NULL;
    }
    struct cursor in = unread(chunk);
    chunk->frame = codec_decode(chunk->decoder, &in);
    chunk->malformed = chunk->frame == NULL;
    if (chunk->frame != NULL) {
        chunk->taken = chunk->bytes.length - in.left;
        chunk->read.count++;
        chunk->read.end = position_after(chunk->read.end, chunk->frame->uptime);
    }
    return chunk->frame;
}
