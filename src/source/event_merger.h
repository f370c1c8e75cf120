/* Delivers each event once, however many sources saw it, after a short hold-back. */
#pragma once

#include "frame/frame.h"

struct event_merger;

struct event_merger *event_merger_new(void);
void event_merger_free(struct event_merger *merger);

/* `rank` is the source's place in the sampler's table: of two exact accounts, the later wins. */
void event_merger_add(struct event_merger *merger, const struct event *event, size_t rank,
                      double uptime);
/* Adds to `frame`, in order of start, the events whose hold-back is over. INFINITY releases all. */
void event_merger_release(struct event_merger *merger, double uptime, struct frame *frame);
