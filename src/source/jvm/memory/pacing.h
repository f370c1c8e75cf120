/* What Shenandoah notes in each thread: time held back by the pacer, and bytes evacuated. */
#pragma once

#include "base/error.h"
#include "frame/frame.h"
#include "source/jvm/vm/vm.h"

struct pacing_layout {
    int64_t time_offset;    /* in a thread; VM_NO_OFFSET when unknown */
    int64_t buffer_offset;  /* of its pointer to an evacuation buffer; VM_NO_OFFSET until found */
    uint64_t reset_address; /* of the uptime at which the pacer last reported; 0 when unknown */
    bool paces;
    bool applies;                 /* the collector is Shenandoah */
    char absent[ERROR_LINE_SIZE]; /* why there is no paced time */
    struct range heap;
};

enum { EVACUATION_BUFFER_SIZE = 0x60 };

/* One thread's paced time, which the JVM sets back to 0 each cycle while it logs gc+stats. */
struct paced_time {
    double seen;
    double total;
};

void pacing_layout_open(struct pacing_layout *layout, const struct vm *vm);
/* Finds `buffer_offset` by looking at one live thread. */
void pacing_find_buffer(struct pacing_layout *layout, const struct reader *reader, uint64_t thread);
/* All that has been copied through an evacuation buffer; NaN when the bytes are not one. */
double pacing_evacuated_bytes(const struct pacing_layout *layout, struct cursor buffer);

/* Takes the JVM's value. True when it had been reset, so that some time may have been missed. */
bool paced_time_update(struct paced_time *time, double value);
/* True unless it is certain that the JVM has never done so, whoever had it log, and whenever. */
bool pacing_was_reset(const struct pacing_layout *layout, const struct reader *reader,
                      const struct frame *upstream);
