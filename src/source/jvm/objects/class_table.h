/* From tallies to the rows of `classes`. */
#pragma once

#include "frame/frame.h"
#include "source/jvm/objects/object_scan.h"

/* What a table may show beside the tally. Any may be NULL. */
struct class_extras {
    const struct tally *live;  /* its `live_bytes` */
    const struct tally *first; /* for the changes: its `bytes` */
    const struct tally *first_live;
    const struct tally *allocated; /* its `bytes`, as shares of `rate` */
    double rate;
};

/* The `most` classes that matter most, by bytes, and then one row for all others. */
void class_table_fill(struct table *table, const struct class_book *book, const struct tally *tally,
                      const struct class_extras *extras, size_t most);

#define NO_LIVE_BYTES "the collector's last marking does not tell; use 'heaptop heap PID --holders'"
#define LIVE_BYTES_NOTE "what the last collections kept, which may include garbage"

/* Whether the tally's live bytes mean something, given the JVM's own figures. */
bool class_table_knows_live(const struct heap_probe *probe, const struct tally *tally, double used,
                            double live);
