/* Sums of events. Zero-initialised, it is empty. */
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
    TOTAL_EVACUATION_FAILURES,
    TOTAL_HUMONGOUS,
    TOTAL_LIMIT,
};

/* Threads past this many get no row, and still count in the totals. */
enum { MOST_WAITING_THREADS = 4096 };

struct thread_waits {
    double paced_time;
    struct total stalls;
};

struct event_totals {
    struct total totals[TOTAL_LIMIT];
    double longest_pause;
    bool has_polled_stalls;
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

/* Whether it counts in `gc.young.*`, as a mixed pause does, and one that may be either. */
bool event_totals_is_young(const struct event *pause);
/* Returns a bit for each total that changed. */
unsigned event_totals_add(struct event_totals *sums, const struct event *event);
/* Replaces the frame's `threads` table, with the columns of pacing or else those of stalls. */
struct table *event_totals_write_threads(const struct event_totals *sums, bool pacing,
                                         struct frame *frame);
/* Brings that table up to date with one wait that has just been added. */
void event_totals_update_thread(const struct event_totals *sums, const struct event *wait,
                                struct frame *frame);
void event_totals_free(struct event_totals *sums);
