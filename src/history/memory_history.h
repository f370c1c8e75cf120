/* A history in memory: the newest frames as packed chunks, and a digest of all that came before. */
#pragma once

#include "history/history.h"

/* Chunks and digest share `byte_limit`; the chunks always get half. Close it as a history. */
struct ring *ring_new(size_t byte_limit);
struct history *ring_history(struct ring *ring);

/* One thread at a time may add. */
void ring_add(struct ring *ring, const struct frame *frame);
/* A number derived from the frame added last. Its briefs are had by `name`, like a metric's. */
void ring_add_number(struct ring *ring, const char *name, double number);

/* Held in packed chunks and the digest. */
size_t ring_bytes(struct ring *ring);
