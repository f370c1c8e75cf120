/* A history in memory: the newest frames as packed chunks, and a rollup of all that came before. */
#pragma once

#include "history/history.h"

/* Chunks and rollup share `byte_limit`; the chunks always get half. Close it as a history. */
struct memory_history *memory_history_new(size_t byte_limit);
struct history *memory_history_base(struct memory_history *ring);

/* One thread at a time may add. */
void memory_history_add(struct memory_history *ring, const struct frame *frame);
/* A number derived from the frame added last. Its summaries are had by `name`, like a metric's. */
void memory_history_add_number(struct memory_history *ring, const char *name, double number);

/* Held in packed chunks and the rollup. */
size_t memory_history_bytes(struct memory_history *ring);
