/*
 * Every number over weeks, in little memory: periods of a second for the newest
 * frames, merged in pairs as they age. Merging keeps the peaks.
 */
#pragma once

#include "history/history.h"

enum { ROLLUP_MAX_CHANNELS = 512 };

/* `detail` periods are kept of each width, so one spans about 1/detail of its age. */
struct rollup *rollup_new(size_t detail);
void rollup_free(struct rollup *rollup);

/* Takes the frame's numeric metrics and its events. */
void rollup_add_frame(struct rollup *rollup, const struct frame *frame, double time);
/* One more number that belongs to the frame added last. */
void rollup_add_number(struct rollup *rollup, const char *name, double number);

void rollup_summarise(const struct rollup *rollup, const struct period_query *query);
size_t rollup_bytes(const struct rollup *rollup);
