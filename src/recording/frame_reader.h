/* A place in a recording, from which frames are read in order. A recording may have several. */
#pragma once

#include "recording/recording.h"

/* Starts before the first frame. */
struct frame_reader *frame_reader_new(struct recording *recording);
void frame_reader_free(struct frame_reader *reader);

/*
 * The next intact frame, good until the reader is next used. NULL at the end; if the recording is
 * growing, refresh it and ask again.
 */
const struct frame *frame_reader_next(struct frame_reader *reader);
/* Whether there is a next frame, and its position. The current frame stays good. */
bool frame_reader_peek(struct frame_reader *reader, double *position);
/*
 * Each goes to the last intact frame at or before the place, or else to the first frame, and
 * returns it as frame_reader_next does. Going a little forward decodes only the frames between.
 */
const struct frame *frame_reader_seek(struct frame_reader *reader, double position);
const struct frame *frame_reader_seek_frame(struct frame_reader *reader, uint64_t number);

/* Of the frame returned last. */
double frame_reader_position(const struct frame_reader *reader);
uint64_t frame_reader_frame_number(const struct frame_reader *reader);
