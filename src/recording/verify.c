/* Reads all of a recording, for `heaptop check`. */
#include "recording/frame_reader.h"
#include "recording/internal.h"
#include "recording/recording.h"

#include <inttypes.h>
#include <stdio.h>

/* A pipe is read to its end; a growing file, as far as it goes now. */
static uint64_t read_all_frames(struct recording *recording)
{
    struct frame_reader *reader = frame_reader_new(recording);
    uint64_t count = 0;
    for (;; recording_refresh(recording, 1)) {
        while (frame_reader_next(reader) != NULL) {
            count++;
        }
        if (!recording->archive.store.spooled || !recording_is_growing(recording)) {
            break;
        }
    }
    frame_reader_free(reader);
    return count;
}

static void read_all_summaries(struct recording *recording)
{
    struct archive *archive = &recording->archive;
    struct summary summary = {0};
    for (struct block block = {0}; store_block_from(&archive->store, block.end, "S", &block);) {
        struct entry entry;
        if (!entry_take(&block, &entry) || !archive_read_summary(archive, &entry, &summary)) {
            recording->losses.any_damage = true;
        }
    }
    summary_free(&summary);
}

bool recording_verify(const char *path, char *description, size_t size, struct error *err)
{
    struct recording *recording = recording_open(path, err);
    if (recording == NULL) {
        return false;
    }
    const uint64_t count = read_all_frames(recording);
    read_all_summaries(recording);
    recording_scan(recording);
    const double duration = count > 0 ? recording->frames.end - recording->frames.start : 0;
    snprintf(description, size, "%" PRIu64 " frame%s over %s, format version %" PRIu32 "%s", count,
             count == 1 ? "" : "s", unit_format(duration, UNIT_SECONDS).text,
             recording->archive.store.header.version,
             recording_is_growing(recording) ? ", still being written" : "");
    const bool intact = !recording_damage(recording, err);
    recording_close(recording);
    return intact;
}
