/*
 * The course of every number over weeks, in little memory: buckets of a second for the newest
 * frames, merged in pairs as they age. Merging keeps the peaks.
 */
#pragma once

#include "history/history.h"

enum { DIGEST_MAX_CHANNELS = 512 };

/* `detail` buckets are kept of each width, so a bucket spans about 1/detail of its age. */
struct digest *digest_new(size_t detail);
void digest_free(struct digest *digest);

/* Takes the frame's numeric metrics and its events. */
void digest_add_frame(struct digest *digest, const struct frame *frame, double time);
/* One more number that belongs to the frame added last. */
void digest_add_number(struct digest *digest, const char *name, double number);

void digest_summarise(const struct digest *digest, const struct brief_query *query);
size_t digest_bytes(const struct digest *digest);
