/* Repeats a small job between frames, on a thread of its own and within a CPU budget. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

struct poller {
    void (*poll)(void *context, double uptime); /* called with the lock held */
    void *context;
    double period;
    double budget; /* share of one core; the period stretches to keep within it */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    bool started;
    bool stopping;
    double origin; /* of uptime, on the monotonic clock */
    double until;  /* an uptime */
};

/* The thread starts only when there is first something to do. */
void poller_init(struct poller *poller, void (*poll)(void *context, double uptime), void *context,
                 double period, double budget);
void poller_stop(struct poller *poller);

/* Without the lock held. */
bool poller_is_running(struct poller *poller);

void poller_lock(struct poller *poller);
void poller_unlock(struct poller *poller);
/* With the lock held: polls for this many seconds from `uptime`, which is now; then sleeps. */
void poller_run_for(struct poller *poller, double uptime, double seconds);
