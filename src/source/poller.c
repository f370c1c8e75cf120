#include "source/poller.h"

#include "base/clock.h"
#include "base/thread.h"

#include <math.h>

/* How much of the average cost one round decides. */
#define SMOOTHING 0.125

void poller_init(struct poller *poller, void (*poll)(void *context, double uptime), void *context,
                 double period, double budget)
{
    *poller = (struct poller){.poll = poll, .context = context, .period = period, .budget = budget};
    pthread_mutex_init(&poller->lock, NULL);
    pthread_cond_init(&poller->changed, NULL);
}

static void *run(void *argument)
{
    struct poller *poller = argument;
    double cpu = clock_thread_cpu();
    double cost = 0; /* of a round, waking up included */
    poller_lock(poller);
    while (!poller->stopping) {
        const double now = clock_monotonic();
        if (now - poller->origin >= poller->until) {
            pthread_cond_wait(&poller->changed, &poller->lock);
            continue;
        }
        poller->poll(poller->context, now - poller->origin);
        const double spent = clock_thread_cpu() - cpu;
        cpu += spent;
        cost += SMOOTHING * (spent - cost);
        const double due = now + fmax(poller->period, cost / poller->budget);
        while (!poller->stopping && thread_wait_until(&poller->changed, &poller->lock, due)) {
        }
    }
    poller_unlock(poller);
    return NULL;
}

void poller_stop(struct poller *poller)
{
    poller_lock(poller);
    poller->stopping = true;
    pthread_cond_signal(&poller->changed);
    poller_unlock(poller);
    if (poller->started) {
        pthread_join(poller->thread, NULL);
    }
    pthread_cond_destroy(&poller->changed);
    pthread_mutex_destroy(&poller->lock);
}

bool poller_is_running(struct poller *poller)
{
    pthread_mutex_lock(&poller->lock);
    const bool is_running = poller->started && clock_monotonic() - poller->origin < poller->until;
    pthread_mutex_unlock(&poller->lock);
    return is_running;
}

void poller_lock(struct poller *poller)
{
    pthread_mutex_lock(&poller->lock);
}

void poller_unlock(struct poller *poller)
{
    pthread_mutex_unlock(&poller->lock);
}

void poller_run_for(struct poller *poller, double uptime, double seconds)
{
    /* A frame's uptime is read before its sources run, so the earliest origin is the truest. */
    const double origin = clock_monotonic() - uptime;
    poller->origin = poller->started ? fmin(poller->origin, origin) : origin;
    poller->until = uptime + seconds;
    if (!poller->started && seconds > 0) {
        /* With no thread, the frames still do the job, more coarsely. */
        poller->started = thread_start(&poller->thread, run, poller, IGNORED_ERROR);
    } else if (seconds > 0) {
        pthread_cond_signal(&poller->changed);
    }
}
