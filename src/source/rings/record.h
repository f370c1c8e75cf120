/* What the text of a ring's record says. */
#pragma once

#include "source/gclog/scan.h"

enum record_kind {
    RECORD_OPERATION, /* a VM operation that stops all threads, from the request to the release */
    RECORD_STEP,      /* one of Shenandoah's pauses and phases */
    RECORD_HEAP,      /* the heap as a collection starts, or as it is done */
    RECORD_KIND_LIMIT,
};

struct record {
    enum record_kind kind;
    double time;
    bool done; /* the end of it, and not the start */
    bool lost; /* no record, but word that some of this kind before it are gone */
    char title[96];
    double heap_used;
    double full_collections;

    bool numbered;
    double cycle;        /* the id of the collection that it starts, or NaN */
    bool begins_marking; /* G1's concurrent cycle follows that collection */
};

/* False for a record of no interest. Leaves `time` alone. */
bool record_parse(struct piece text, struct record *record);
