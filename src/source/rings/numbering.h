/* Records carry no GC id. Where the JVM took just one for each collection, they follow from it. */
#pragma once

#include "source/rings/story.h"

/* The id that the JVM will give next, before and after the rings were read; NaN when unknown. */
struct id_reading {
    double before;
    double after;
};

struct numbering {
    double next_id;   /* at the previous reading */
    bool was_quiet;   /* no collection started in the time before that one */
    bool counts_back; /* this collector never skips an id */
    bool has_read;
};

/* Gives ids to the records that are new, where they are certain. `lost` says that some are gone. */
void numbering_apply(struct numbering *numbering, struct id_reading reading, bool lost,
                     struct story *story, struct record *records, size_t count);
