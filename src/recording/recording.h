/*
 * An open recording: whole, damaged, or still growing. Opening and seeking cost about the same
 * however long it is. One thread at a time may use a recording and its readers.
 */
#pragma once

#include "base/error.h"
#include "recording/summary.h"

enum { RECORDING_VERSION = 2, RECORDING_SNIFF_BYTES = 16 };

/* Whether a file that starts with these bytes is a recording, of any version. */
bool recording_sniff(const void *bytes, size_t length);

/* "-" is standard input. A pipe is read as a stream; this waits for its header, but no frame. */
struct recording *recording_open(const char *path, struct error *err);
/*
 * A file, or a pipe whose first `length` bytes have been read already. `fd` stays the caller's. A
 * file's `name` is its path, by which it is followed under --keep.
 */
struct recording *recording_open_stream(int fd, const void *bytes, size_t length, const char *name,
                                        struct error *err);
/* The bytes must outlive the recording. */
struct recording *recording_open_bytes(const void *bytes, size_t length, const char *name,
                                       struct error *err);
/* Free its readers first. */
void recording_close(struct recording *recording);

/* The frames it holds. `count` is 0 while it has none, and includes any that were lost. */
struct frame_range recording_frames(const struct recording *recording);
/* Its writer is still at work, so more may come. */
bool recording_is_growing(const struct recording *recording);
/*
 * Takes in what has been written since, waiting up to `timeout` seconds for some. True when
 * anything changed. Under --keep, and on a very long stream, the start moves too.
 */
bool recording_refresh(struct recording *recording, double timeout);

/*
 * Visits, in order, summaries that cover the frames between two positions. Each spans at most
 * `resolution` seconds, or else one chunk (about RECORDING_CHUNK_SECONDS), and may reach past
 * either end. No frames are decoded but the newest chunk's. `visit` returns false to stop, and
 * must not use the recording.
 */
enum { RECORDING_CHUNK_SECONDS = 20 };
typedef bool summary_visitor(const struct summary *summary, void *context);
void recording_summarise(struct recording *recording, double from, double to, double resolution,
                         summary_visitor *visit, void *context);

/* The frames between two positions are lost. NaN stands for the start, or the end. */
struct loss {
    double after;
    double before;
};

/* The losses that readers have met so far, by time. NULL past the last one. */
const struct loss *recording_loss(const struct recording *recording, size_t index);
/* Whether heaptop had to give up a stream before its end, which is no fault of the stream. */
bool recording_failure(const struct recording *recording, struct error *err);
/* Whether that, or any damage, has been met. For damage, `warning` names the lost spans. */
bool recording_damage(const struct recording *recording, struct error *warning);
/* Meets all damage now, by reading every checksum: about a millisecond for each megabyte. */
void recording_scan(struct recording *recording);

/*
 * True when every block is intact and every frame decodes; `description` then reads like
 * "600 frames over 59.9 s, format version 1". Otherwise `err` names the fault and the lost spans.
 */
bool recording_verify(const char *path, char *description, size_t size, struct error *err);
