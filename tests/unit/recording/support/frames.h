/* Frames for the tests of recordings. */
#pragma once

#include "frame/frame.h"
#include "recording/recording.h"
#include "recording/writer.h"

/* Changes a frame at random, in any way that a frame can change. Its uptime mostly rises. */
void frame_scramble(struct frame *frame, uint64_t *seed);

/*
 * Frame `number` of a made-up process, at uptime 5 + number * interval. It has every kind of
 * content. The samples in data/recordings hold these frames, so they must never change.
 */
void frame_invent(struct frame *frame, uint64_t number, double interval);
enum { INVENTED_SPIKE_FRAME = 777, INVENTED_PAUSE_PERIOD = 25 };
#define INVENTED_SPIKE_BYTES 9e9
#define INVENTED_SPIKE_PAUSE 1.5

/* Adds invented frames, from `first` to before `limit`. */
void write_invented(struct writer *writer, uint64_t first, uint64_t limit, double interval);
/* A closed scratch recording of invented frames. Returns its path. */
const char *record_invented(const char *name, uint64_t count, double interval);

/* Reads all of it, failing at any frame that is not as invented. Returns how many there were. */
uint64_t read_invented(struct recording *recording, double interval);

/* Each fails the test if it cannot. */
struct recording *open_recording(const char *path);
struct writer *open_writer(const char *path, double keep);
void close_writer(struct writer *writer);
