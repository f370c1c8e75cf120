/* Whether a frame came through a round trip unchanged. */
#pragma once

#include "frame/frame.h"

/* The same facts, in whatever order the names were added. */
bool frame_equal(const struct frame *a, const struct frame *b);
bool event_equal(const struct event *a, const struct event *b);
