/* A summary's metrics and events as one record. Its block's head holds the range of frames. */
#pragma once

#include "recording/summary.h"
#include "recording/wire.h"

/* `out` is only scratch. */
void summary_encode(const struct summary *summary, struct wire_out *out, struct buffer *record);
/* Replaces `summary`. `in` is only scratch. */
bool summary_decode(struct cursor record, struct wire_in *in, struct summary *summary);
