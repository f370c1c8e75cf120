/* The one place where sources that give the same name meet: the better wins, or else the later. */
#pragma once

#include "frame/frame.h"

/* Zero-initialised, it is ready. */
struct merge {
    uint64_t tables_given; /* a bit for each of the merged frame's tables */
    struct key_map rows;   /* of the threads, by tid */
    struct key_map texts;  /* from a part's ids of texts to the merged table's */
    size_t *matches;       /* for each row of a part, its row in the merged table */
    size_t match_capacity;
    bool keeps_threads;
    bool paces_threads;
    double threads_since; /* the uptime from which there have been very many; 0 before */
    double threads_due;
};

/*
 * Before a frame. Very many threads that are not `wanted` are joined only now and then, and their
 * table is marked as stale. True when this frame keeps the one that it has.
 */
bool merge_pace_threads(struct merge *merge, const struct frame *merged, bool wanted,
                        double uptime);

void merge_begin(struct merge *merge, struct frame *merged);
/* Values and tables, not events. Tables named `threads` are joined, by tid or else by name. */
void merge_add(struct merge *merge, struct frame *merged, const struct frame *part);
/* The same for its metrics alone, also over a finished frame. */
void merge_metrics(struct frame *merged, const struct frame *part);
/* Drops the tables that no part gave this time. */
void merge_end(const struct merge *merge, struct frame *merged);
void merge_free(struct merge *merge);
