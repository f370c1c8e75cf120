/* Records carry no GC id. Where the JVM took just one for each collection, they follow from it. */
#pragma once

#include "source/jvm/event_log/event_decoder.h"

/* Zero-initialised, it stands at the start of the JVM. */
struct numbering {
    double next_id;   /* of the next collection to leave a record; NaN when unknown */
    bool was_quiet;   /* no collection started in the time before the previous reading */
    bool never_skips; /* with this collector, every id leaves a record */
};

/*
 * Gives ids to the records that are new, where they are certain. `next` is the id that the JVM will
 * give next, or NaN if it changed while the rings were read. `lost` says that records are gone.
 */
void numbering_apply(struct numbering *numbering, double next, bool lost,
                     struct event_decoder *decoder, struct record *records, size_t count);
