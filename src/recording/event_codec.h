/* Codes an event, with each number as a difference from that of the event before. */
#pragma once

#include "frame/event.h"
#include "recording/wire.h"

enum { EVENT_NUMBER_COUNT = 8 };

/* Zero-initialised, it is as at the start of a chunk. */
struct event_state {
    struct number numbers[EVENT_NUMBER_COUNT];
};

void event_codec_encode(struct event_state *state, const struct event *event, struct wire_out *out);
/* False for an event to pass over: one of a kind that a later release has added. */
bool event_codec_decode(struct event_state *state, struct wire_in *in, struct event *event);
