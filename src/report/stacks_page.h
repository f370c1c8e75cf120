/*
 * A frame's stacks, as `heaptop stacks` prints them. They come from the table `frames` or, in a
 * recording, from the threads' `stack`, which lacks files and may lack the outermost frames.
 */
#pragma once

#include "base/buffer.h"
#include "frame/frame.h"

enum stacks_format { STACKS_TEXT, STACKS_JSON, STACKS_COLLAPSED };

void stacks_page_write(struct buffer *out, const struct frame *frame, enum stacks_format format);
