/* One frame as one line of JSON. */
#pragma once

#include "base/buffer.h"
#include "frame/frame.h"

void jsonl_add_frame(struct buffer *out, const struct frame *frame);
/* Its keys, as in a frame's `events`, into the object that is open. */
void jsonl_put_event(struct buffer *out, const struct event *event);
/* Only the keys that follow from the others: its classes, flags and so on. */
void jsonl_put_event_type(struct buffer *out, const struct event *event);
/* An array of rows, under its name. */
void jsonl_put_table(struct buffer *out, const struct table *table);
