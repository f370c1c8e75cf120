/* Pause totals, the phase, and the events that polling the counters reveals. */
#pragma once

#include "frame/frame.h"
#include "source/jvm/counters/gc_reading.h"

/* What was under way at the last reading. Zero-initialised, nothing was. */
struct collection_watch {
    struct event cycle;
    bool in_cycle;
    const char *phase; /* NULL outside a phase */
    double phase_start;
    double covered_from; /* each pause that has ended since then was given */
    double polled_from;
};

/* Needs the safepoint metrics in `part`. `before` is NULL for the first reading. */
void pauses_interpret(struct collection_watch *watch, const struct gc_reading *now,
                      const struct gc_reading *before, struct frame *part);

/* `sampled_phase` is what Shenandoah's region sampling says, or NULL. */
void counted_pauses_interpret_phase(struct collection_watch *watch, const struct gc_reading *now,
                                    const char *sampled_phase, struct frame *part);
