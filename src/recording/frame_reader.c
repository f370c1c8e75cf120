#include "recording/frame_reader.h"

#include "base/memory.h"
#include "recording/internal.h"

#include <math.h>
#include <stdlib.h>

struct frame_reader {
    struct recording *recording;
    struct archive *archive;
    struct chunk chunk;
    uint64_t next_number; /* 0 before the first frame */
    double position;
};

struct frame_reader *frame_reader_new(struct recording *recording)
{
    struct frame_reader *reader = memory_alloc(1, sizeof *reader);
    reader->recording = recording;
    reader->archive = &recording->archive;
    reader->position = NAN;
    return reader;
}

void frame_reader_free(struct frame_reader *reader)
{
    if (reader != NULL) {
        chunk_free(&reader->chunk);
        free(reader);
    }
}

static const struct frame *step(struct frame_reader *reader)
{
    const struct frame *frame = chunk_next(&reader->chunk, reader->archive);
    if (frame != NULL) {
        reader->next_number = reader->chunk.read.first + reader->chunk.read.count;
        reader->position = reader->chunk.read.end;
    }
    return frame;
}

/* The chunk to go on with once this one is spent. Notes the frames missing in between. */
static bool find_following(struct frame_reader *reader, struct entry *entry)
{
    struct recording *recording = reader->recording;
    const struct frame_range *all = &recording->frames;
    uint64_t offset = reader->chunk.end;
    bool found = false;
    while (!found && archive_chunk_from(reader->archive, offset, entry)) {
        found =
            entry->frames.first >= reader->next_number && !(entry->frames.start < reader->position);
        offset = entry->offset + 1;
    }
    const uint64_t expected = reader->next_number > all->first ? reader->next_number : all->first;
    if (expected < (found ? entry->frames.first : all->first + all->count)) {
        const double after = reader->next_number > 0 ? reader->position : all->start;
        losses_add(&recording->losses,
                   (struct loss){after, found ? entry->frames.start : (double)NAN});
    }
    return found;
}

const struct frame *frame_reader_next(struct frame_reader *reader)
{
    const struct frame *frame = step(reader);
    for (struct entry entry; frame == NULL && find_following(reader, &entry);) {
        chunk_open(&reader->chunk, reader->archive, &entry);
        frame = step(reader);
    }
    return frame;
}

bool frame_reader_peek(struct frame_reader *reader, double *position)
{
    struct entry entry;
    if (chunk_peek(&reader->chunk, reader->archive, position)) {
        return true;
    }
    if (!find_following(reader, &entry)) {
        return false;
    }
    *position = entry.frames.start;
    return true;
}

static bool has_passed(const struct frame_reader *reader, struct chunk_place place)
{
    return reader->position > place.position || reader->next_number - 1 > place.number;
}

/* Goes on through the chunk, to its last frame within `place`. */
static const struct frame *advance_to(struct frame_reader *reader, struct chunk_place place)
{
    double next = 0;
    while (reader->next_number <= place.number) {
        if (!chunk_peek(&reader->chunk, reader->archive, &next)) {
            find_following(reader, &(struct entry){0});
            break;
        }
        if (next > place.position) {
            break;
        }
        const uint64_t last_good = reader->next_number - 1;
        if (step(reader) == NULL) {
            /* A malformed frame has spoilt the decoder's: start again and stop short of it. */
            const struct entry entry = reader->chunk.entry;
            chunk_open(&reader->chunk, reader->archive, &entry);
            step(reader);
            place.number = last_good;
        }
    }
    return reader->chunk.frame;
}

static const struct frame *go_to(struct frame_reader *reader, struct chunk_place place)
{
    struct chunk *chunk = &reader->chunk;
    struct entry entry;
    for (uint64_t offset = UINT64_MAX; archive_locate(reader->archive, offset, place, &entry);
         offset = entry.offset) {
        if (chunk->frame == NULL || chunk->entry.offset != entry.offset ||
            has_passed(reader, place)) {
            chunk_open(chunk, reader->archive, &entry);
            step(reader);
        }
        if (chunk->frame != NULL) {
            return advance_to(reader, place);
        }
    }
    *chunk = (struct chunk){.bytes = chunk->bytes, .decoder = chunk->decoder, .malformed = true};
    reader->next_number = 0;
    reader->position = NAN;
    return frame_reader_next(reader);
}

static const struct frame *seek(struct frame_reader *reader, struct chunk_place place)
{
    double next = 0;
    if (reader->chunk.frame != NULL && !has_passed(reader, place) &&
        chunk_peek(&reader->chunk, reader->archive, &next) &&
        (next > place.position || reader->next_number > place.number)) {
        return reader->chunk.frame;
    }
    return go_to(reader, place);
}

const struct frame *frame_reader_seek(struct frame_reader *reader, double position)
{
    return seek(reader, (struct chunk_place){position, UINT64_MAX});
}

const struct frame *frame_reader_seek_frame(struct frame_reader *reader, uint64_t number)
{
    return seek(reader, (struct chunk_place){INFINITY, number});
}

double frame_reader_position(const struct frame_reader *reader)
{
    return reader->position;
}

uint64_t frame_reader_frame_number(const struct frame_reader *reader)
{
    return reader->next_number - 1;
}
