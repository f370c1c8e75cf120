#include "recording/recording.h"

#include "base/file.h"
#include "base/memory.h"
#include "recording/frame_reader.h"
#include "recording/internal.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { END_BLOCK_SIZE = 8 };

static void summarise_rest(struct chunk *chunk, struct archive *archive, struct summary *summary)
{
    while (chunk_next(chunk, archive) != NULL) {
        summary_add_frame(summary, chunk->frame, chunk->read.first + chunk->read.count - 1,
                          chunk->read.end);
    }
}

/* The frames of the last chunk that has any. */
static struct frame_range read_tail(struct recording *recording)
{
    struct archive *archive = &recording->archive;
    struct chunk *tail = &recording->tail;
    struct entry entry;
    for (uint64_t offset = archive->store.end; archive_entry_before(archive, offset, &entry);
         offset = entry.offset) {
        if (entry.type == BLOCK_SUMMARY) {
            return entry.frames;
        }
        if (tail->decoder == NULL || tail->entry.offset != entry.offset) {
            chunk_open(tail, archive, &entry);
            summary_clear(&recording->open);
        }
        summarise_rest(tail, archive, &recording->open);
        if (tail->read.count > 0) {
            return tail->read;
        }
    }
    return (struct frame_range){0};
}

/* A file that --keep has shortened starts late too, but with a dictionary and then its chunk. */
static bool lost_its_start(struct store *store, const struct entry *first)
{
    struct block block;
    return first->frames.first > 0 &&
           (store->begin == 0 || !store_block_at(store, store->begin, &block) ||
            block.end != first->offset);
}

static void survey(struct recording *recording)
{
    struct store *store = &recording->archive.store;
    struct block block;
    recording->closed = store->end >= END_BLOCK_SIZE &&
                        store_block_at(store, store->end - END_BLOCK_SIZE, &block) &&
                        block.type == BLOCK_END;
    recording->frames = (struct frame_range){.start = NAN, .end = NAN};

    struct entry first;
    const struct frame_range last = read_tail(recording);
    if (archive_chunk_from(&recording->archive, store->begin, &first) &&
        last.first + last.count > first.frames.first && last.end >= first.frames.start) {
        recording->frames = (struct frame_range){
            .first = first.frames.first,
            .count = last.first + last.count - first.frames.first,
            .start = first.frames.start,
            .end = last.end,
        };
        if (lost_its_start(store, &first)) {
            losses_add(&recording->losses, (struct loss){NAN, first.frames.start});
        }
    }
    if (!store->has_writer && (!recording->closed || recording->frames.count == 0)) {
        losses_add(&recording->losses, (struct loss){recording->frames.end, NAN});
    }
}

static struct recording *finish_opening(struct recording *recording, bool opened)
{
    if (!opened) {
        recording_close(recording);
        return NULL;
    }
    recording->losses.any_damage = recording->archive.store.header.damaged;
    survey(recording);
    return recording;
}

struct recording *recording_open_stream(int fd, const void *bytes, size_t length, const char *name,
                                        struct error *err)
{
    struct recording *recording = memory_alloc(1, sizeof *recording);
    return finish_opening(recording, store_open_fd(&recording->archive.store, fd,
                                                   cursor_over(bytes, length), name, err));
}

struct recording *recording_open_bytes(const void *bytes, size_t length, const char *name,
                                       struct error *err)
{
    struct recording *recording = memory_alloc(1, sizeof *recording);
    return finish_opening(recording, store_open_bytes(&recording->archive.store,
                                                      cursor_over(bytes, length), name, err));
}

struct recording *recording_open(const char *path, struct error *err)
{
    if (text_equals(path, "-")) {
        return recording_open_stream(STDIN_FILENO, NULL, 0, "standard input", err);
    }
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0) {
        error_set_errno(err, "cannot open %s", path);
        return NULL;
    }
    struct recording *recording = recording_open_stream(fd, NULL, 0, path, err);
    file_close(&fd);
    return recording;
}

void recording_close(struct recording *recording)
{
    if (recording == NULL) {
        return;
    }
    archive_close(&recording->archive);
    chunk_free(&recording->tail);
    summary_free(&recording->open);
    free(recording);
}

struct frame_range recording_frames(const struct recording *recording)
{
    return recording->frames;
}

bool recording_is_growing(const struct recording *recording)
{
    return recording->archive.store.has_writer && !recording->closed;
}

bool recording_refresh(struct recording *recording, double timeout)
{
    if (recording->closed || !store_refresh(&recording->archive.store, timeout)) {
        return false;
    }
    /* A file that is being copied in looks cut off until more of it arrives. */
    struct losses *losses = &recording->losses;
    if (losses->count > 0 && isnan(losses->items[losses->count - 1].before)) {
        losses->any_damage = --losses->count > 0;
    }
    survey(recording);
    return true;
}

/* Newest first. */
struct entries {
    struct entry *items;
    size_t count;
    size_t capacity;
};

static void choose_entries(struct archive *archive, double from, double to, double resolution,
                           struct entries *chosen)
{
    uint64_t offset = archive->store.end;
    uint64_t covered_from = UINT64_MAX;
    for (struct entry entry; archive_entry_before(archive, offset, &entry);) {
        const struct frame_range *frames = &entry.frames;
        if (entry.type == BLOCK_SUMMARY && frames->end < from) {
            break;
        }
        const bool wanted = frames->start <= to && frames->first + frames->count <= covered_from;
        const bool fits = entry.begin >= archive->store.begin &&
                          (entry.level == 0 || frames->end - frames->start <= resolution);
        offset = fits || frames->start > to ? entry.begin : entry.offset;
        if (wanted && fits) {
            *ARRAY_ADD(chosen->items, chosen->count, chosen->capacity) = entry;
            covered_from = frames->first;
        }
    }
}

/* A chunk stands for itself when it is the newest, or when its summary block is damaged. */
static const struct summary *summary_of(struct recording *recording, const struct entry *entry,
                                        struct summary *scratch)
{
    struct archive *archive = &recording->archive;
    if (entry->type == BLOCK_SUMMARY) {
        return archive_read_summary(archive, entry, scratch) ? scratch : NULL;
    }
    if (recording->tail.decoder != NULL && recording->tail.entry.offset == entry->offset) {
        summarise_rest(&recording->tail, archive, &recording->open);
        return &recording->open;
    }
    struct chunk chunk = {0};
    chunk_open(&chunk, archive, entry);
    summary_clear(scratch);
    summarise_rest(&chunk, archive, scratch);
    chunk_free(&chunk);
    return scratch;
}

void recording_summarise(struct recording *recording, double from, double to, double resolution,
                         summary_visitor *visit, void *context)
{
    struct entries chosen = {0};
    struct summary scratch = {0};
    choose_entries(&recording->archive, from, to, resolution, &chosen);
    for (bool more = true; more && chosen.count > 0;) {
        const struct summary *summary =
            summary_of(recording, &chosen.items[--chosen.count], &scratch);
        if (summary != NULL && summary->frames.count > 0 && summary->frames.end >= from) {
            more = visit(summary, context);
        }
    }
    summary_free(&scratch);
    free(chosen.items);
}

const struct loss *recording_loss(const struct recording *recording, size_t index)
{
    return index < recording->losses.count ? &recording->losses.items[index] : NULL;
}

bool recording_failure(const struct recording *recording, struct error *err)
{
    return !recording->closed && store_failure(&recording->archive.store, err);
}

bool recording_damage(const struct recording *recording, struct error *warning)
{
    const struct store *store = &recording->archive.store;
    return recording_failure(recording, warning) ||
           losses_describe(&recording->losses, store->name, recording->frames.start,
                           !recording->closed && !store->has_writer, warning);
}

/* Reads from the chunk before the damage to the one after it, which notes what is missing. */
static void read_across(struct frame_reader *reader, struct recording *recording, uint64_t from,
                        uint64_t to)
{
    struct archive *archive = &recording->archive;
    struct entry before;
    struct entry after;
    const struct chunk_place anywhere = {INFINITY, UINT64_MAX};
    const bool has_before = archive_locate(archive, from, anywhere, &before);
    const bool has_after = archive_chunk_from(archive, to, &after);
    const struct frame *frame =
        frame_reader_seek_frame(reader, has_before ? before.frames.first : 0);
    while (frame != NULL &&
           (!has_after || frame_reader_frame_number(reader) < after.frames.first)) {
        frame = frame_reader_next(reader);
    }
}

void recording_scan(struct recording *recording)
{
    struct store *store = &recording->archive.store;
    struct frame_reader *reader = frame_reader_new(recording);
    struct block block = {.end = store->begin};
    while (block.end < store->end) {
        const uint64_t offset = block.end;
        const uint16_t link = (uint16_t)block.check;
        const bool found = store_block_from(store, offset, NULL, &block);
        if (!found && store->has_writer) {
            break;
        }
        block.offset = found ? block.offset : (block.end = store->end);
        if (block.offset != offset ||
            (block.type == BLOCK_FRAMES && cursor_u16(&block.payload) != link)) {
            recording->losses.any_damage = true;
            read_across(reader, recording, offset, block.offset);
        }
    }
    frame_reader_free(reader);
}
