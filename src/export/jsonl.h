/* One frame as one line of JSON. */
#pragma once

#include "base/buffer.h"
#include "frame/frame.h"

void jsonl_add_frame(struct buffer *out, const struct frame *frame);
/* An object, as it stands in a frame's `events`. */
void jsonl_add_event(struct buffer *out, const struct event *event);
