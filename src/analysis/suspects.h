/* Who may be to blame, from the frames' tables: classes, holders, sites, pools and locks. */
#pragma once

#include "analysis/top_contributors.h"
#include "frame/frame.h"

/* Seconds for which two or more threads wait at one lock. */
#define WARNING_QUEUE 1.5

enum { SUSPECT_TEXT_SIZE = 200, KEPT_HOLDERS = 8, KEPT_LOCKS = 8 };

/* The rows of a table of sizes, when it was first and last seen. */
struct breakdown {
    uint64_t stamp;
    struct top_contributors first;
    struct top_contributors last;
};

/* The field in which objects gather. Threads of one pool count as one root. */
struct holder {
    char name[SUSPECT_TEXT_SIZE];           /* "static Shop.QUOTES" */
    char class[CONTRIBUTOR_NAME_SIZE];      /* of those objects; the program's own if it has one */
    char bulk_class[CONTRIBUTOR_NAME_SIZE]; /* of which most of the bytes are */
    double bytes;
    bool is_local; /* a word on a stack, which may be a leftover */
};

struct traced_heap {
    double at; /* 0 before the first trace */
    double bytes;
    struct holder holders[KEPT_HOLDERS]; /* largest first */
    size_t count;
};

/* Threads that wait at one site for locks of one class. */
struct contended_lock {
    char class[CONTRIBUTOR_NAME_SIZE];
    char wait_site[CONTRIBUTOR_NAME_SIZE];
    char owner[CONTRIBUTOR_NAME_SIZE]; /* the latest that was known, and where it stood */
    char site[CONTRIBUTOR_NAME_SIZE];
    uint32_t stack;
    double most_waiters;
    double waited;     /* summed over threads */
    double queued;     /* seconds for which two or more waited */
    double queue_from; /* the present queue, and the longest */
    double seen_at;
    double longest_from, longest_to;
};

static inline double contended_lock_queue(const struct contended_lock *lock)
{
    return lock->longest_to - lock->longest_from;
}

struct deadlock {
    double threads; /* 0 for none */
    double from, to;
    char members[2 * SUSPECT_TEXT_SIZE]; /* "a at A.f:1, b at B.g:2" */
    char locks[SUSPECT_TEXT_SIZE];
    uint32_t stack;
};

/* Zero-initialised, there are none. */
struct suspects {
    struct breakdown resident;
    struct breakdown native;
    struct breakdown classes; /* live bytes where those are known, and else all */
    bool classes_are_live;
    struct breakdown pools; /* threads */
    struct top_contributors allocated_classes;
    uint64_t sites_stamp;
    struct contributor live_site, busy_site; /* by the agent: "Quote at Shop.add:12" */
    uint32_t live_stack, busy_stack;
    uint64_t holders_stamp;
    struct traced_heap spoiled_trace; /* the last before any that was sound */
    struct traced_heap first_trace, last_trace, fullest_trace;
    struct contended_lock locks[KEPT_LOCKS];
    size_t lock_count;
    double locks_seen_at;
    struct deadlock deadlock;
};

/* About once a second. Returns whether the table `resident` was new. */
bool suspects_add_tables(struct suspects *suspects, const struct frame *frame);
/* For each frame. */
void suspects_add_locks(struct suspects *suspects, const struct frame *frame, double time);
void suspects_add_holders(struct suspects *suspects, const struct table *holders, double time);

/* What has grown, but for the row named `except`. */
struct top_contributors suspects_growth(const struct breakdown *breakdown, const char *except);

struct likely_holders {
    const struct holder *best;  /* the one that has most likely grown; NULL for none */
    const struct holder *rival; /* another that may have, where no two traces tell; or NULL */
};

/*
 * Among those that hold `least` bytes in `last`. It is compared with the first trace if it reached
 * `least_growth` more.
 */
struct likely_holders suspects_likely_holders(const struct suspects *suspects,
                                              const struct traced_heap *last, double least,
                                              double least_growth);
/* The one at which threads queued longest, or else waited most. All zeros when there is none. */
const struct contended_lock *suspects_worst_lock(const struct suspects *suspects,
                                                 const struct contended_lock *except);
/* "com.acme.Quote" is "Quote". */
const char *suspects_short_class(const char *class);
