/* Turns looks at who waits for a lock into time lost, as events of the kind `lock`. */
#pragma once

#include "source/jvm/stacks/roster.h"

enum { MOST_LOCK_PLACES = 64 };

/* Threads of one pool that wait at one place. */
struct lock_place {
    uint64_t hash;      /* of the lock's class, the pool and the stack */
    struct event event; /* its duration is what has yet to be given */
    double waiters;     /* at the last look */
    double most_waiters;
};

/* Zero-initialised, it is empty. */
struct lock_time {
    struct lock_place places[MOST_LOCK_PLACES + 1]; /* the last is for all the rest */
    size_t count;
    double from; /* of the time that has yet to be given */
    double total;
};

/* The last look was at `before`. Each of the two stands for half of the time between them. */
void lock_time_add(struct lock_time *time, const struct roster *roster, double before, double now);
/* Gives events twice a second, and as soon as nobody waits. */
void lock_time_publish(struct lock_time *time, double now, struct frame *part);
