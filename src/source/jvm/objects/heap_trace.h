/* Follows references from the JVM's roots while it runs, and charges each object to the first path.
 */
#pragma once

#include "source/jvm/objects/census.h"
#include "source/jvm/objects/holder_tree.h"

/* Zero-initialised but for `tree.shapes`, it is empty. */
struct heap_trace {
    struct holder_tree tree;
    struct tally tally;
    double bytes;
    bool is_disturbed;   /* a collection got further meanwhile */
    bool has_overflowed; /* some references found no room in the queue */
    bool has_lost_root;  /* to collections that came faster than it could follow */
    bool is_aborted;     /* a full collection moved everything */
};

/* `expected_bytes` is for the progress. */
void heap_trace_run(struct heap_trace *trace, struct heap_probe *probe, double expected_bytes,
                    struct scan_progress *progress);
void heap_trace_free(struct heap_trace *trace);
