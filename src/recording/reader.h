/* A place in a recording, from which frames are read in order. A recording may have several. */
#pragma once

#include "recording/recording.h"

/* Starts before the first frame. */
struct reader *reader_new(struct recording *recording);
void reader_free(struct reader *reader);

/*
 * The next intact frame, good until the reader is next used. NULL at the end; if the recording is
 * growing, refresh it and ask again.
 */
const struct frame *reader_next(struct reader *reader);
/* Whether there is a next frame, and its position. The current frame stays good. */
bool reader_peek(struct reader *reader, double *position);
/*
 * Each goes to the last intact frame at or before the place, or else to the first frame, and
 * returns it as reader_next does. Going a little forward decodes only the frames between.
 */
const struct frame *reader_seek(struct reader *reader, double position);
const struct frame *reader_seek_frame(struct reader *reader, uint64_t number);

/* Of the frame returned last. */
double reader_position(const struct reader *reader);
uint64_t reader_frame_number(const struct reader *reader);
