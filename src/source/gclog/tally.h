/* Sums of events. Zero-initialised, a tally is empty. */
#pragma once

#include "frame/frame.h"

enum total_kind {
    TOTAL_PAUSES,
    TOTAL_YOUNG,
    TOTAL_FULL,
    TOTAL_DEGENERATED,
    TOTAL_PACING,
    TOTAL_STALLS,
    TOTAL_RELOCATION_STALLS,
    TOTAL_LIMIT,
};

/* Threads past this many get no row, and still count in the totals. */
enum { TALLY_MAX_THREADS = 4096 };

struct thread_waits {
    double paced_time;
    struct total stalls;
};

struct tally {
    struct total totals[TOTAL_LIMIT];
    double longest_pause;
    struct string_pool thread_names;
    struct thread_waits *threads; /* by the id of the name */
    size_t thread_capacity;
};

/* The metrics that a total goes by; NULL where there is none. */
struct total_names {
    const char *count;
    const char *time;
};

struct total_names total_names(enum total_kind kind);

/* Returns a bit for each total that changed. */
unsigned tally_add(struct tally *tally, const struct event *event);
/* Replaces the frame's `threads` table, with the columns of pacing or else those of stalls. */
struct table *tally_write_threads(const struct tally *tally, bool pacing, struct frame *frame);
/* Brings that table up to date with one wait that has just been added. */
void tally_update_thread(const struct tally *tally, const struct event *wait, struct frame *frame);
void tally_free(struct tally *tally);

/*
 * A total that is counted from some moment on, joined to what earlier sources say of the time
 * before. Zero-initialised, it is not yet joined.
 */
struct joined_total {
    bool joined;
    double base;
    double earlier; /* what they said last time */
    double own;
};

enum tally_coverage {
    COVERS_ALL,    /* every event since the JVM started */
    COVERS_RECENT, /* every event since some moment */
    COVERS_GAP,    /* the same, but for some since the last call */
};

/* Sets the metric in `part`, unless `so_far` knows it better. It never falls. */
void total_offer(struct joined_total *total, const char *name, double own,
                 enum tally_coverage coverage, const struct frame *so_far, struct frame *part);

/* The totals of pauses, offered together. */
struct joined_pauses {
    struct joined_total counts[TOTAL_DEGENERATED + 1];
    struct joined_total times[TOTAL_DEGENERATED + 1];
};

void tally_offer_pauses(const struct tally *tally, struct joined_pauses *joined,
                        enum tally_coverage coverage, const struct frame *so_far,
                        struct frame *part);
/* Whether the collector has such pauses at all. A NULL collector may have any that were seen. */
bool tally_applies(const struct tally *tally, enum total_kind kind, const char *collector);
