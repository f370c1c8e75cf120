#include "base/abandonable_jobs.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"

#include <math.h>
#include <stdlib.h>
#include <sys/queue.h>

/* How long an errand may hold up those behind it. */
#define RELIEF 0.1

struct errand {
    struct errands *owner;
    void *subject;
    bool away; /* waiting or running */
    bool discarded;
    double started_at;
    TAILQ_ENTRY(errand) link;
};

TAILQ_HEAD(errand_list, errand);

struct errands {
    const struct errand_ops *ops;
    void *shared;
    double patience;
    pthread_mutex_t lock; /* for all below, and for each errand's flags */
    pthread_cond_t changed;
    struct errand_list waiting;
    struct errand_list running; /* one for each thread, the latest to start first */
    bool orphaned;              /* the last thread must free it */
};

struct errands *errands_new(const struct errand_ops *ops, void *shared, double patience)
{
    struct errands *errands = memory_alloc(1, sizeof *errands);
    errands->ops = ops;
    errands->shared = shared;
    errands->patience = patience;
    pthread_mutex_init(&errands->lock, NULL);
    pthread_cond_init(&errands->changed, NULL);
    TAILQ_INIT(&errands->waiting);
    TAILQ_INIT(&errands->running);
    return errands;
}

static void unlock_or_destroy(struct errands *errands)
{
    const bool is_over = errands->orphaned && TAILQ_EMPTY(&errands->running);
    pthread_mutex_unlock(&errands->lock);
    if (is_over) {
        errands->ops->release(errands->shared);
        pthread_cond_destroy(&errands->changed);
        pthread_mutex_destroy(&errands->lock);
        free(errands);
    }
}

/* With the lock held. NULL when none is waiting. */
static struct errand *start_next(struct errands *errands)
{
    struct errand *errand = TAILQ_FIRST(&errands->waiting);
    if (errand != NULL) {
        TAILQ_REMOVE(&errands->waiting, errand, link);
        TAILQ_INSERT_HEAD(&errands->running, errand, link);
        errand->started_at = clock_monotonic();
    }
    return errand;
}

/* With the lock held, which it lets go of meanwhile. */
static void carry_out(struct errands *errands, struct errand *errand)
{
    if (!errand->discarded) {
        pthread_mutex_unlock(&errands->lock);
        errands->ops->run(errand->subject, errands->shared);
        pthread_mutex_lock(&errands->lock);
    }
    if (errand->discarded) {
        pthread_mutex_unlock(&errands->lock);
        errands->ops->discard(errand->subject);
        pthread_mutex_lock(&errands->lock);
    }
    TAILQ_REMOVE(&errands->running, errand, link);
    errand->away = false;
    if (errand->discarded) {
        free(errand);
    }
}

static void *work(void *first)
{
    struct errand *errand = first;
    struct errands *errands = errand->owner;
    pthread_mutex_lock(&errands->lock);
    for (; errand != NULL; errand = start_next(errands)) {
        carry_out(errands, errand);
    }
    pthread_cond_signal(&errands->changed);
    unlock_or_destroy(errands);
    return NULL;
}

/* With no thread to be had, the work is still done, but unguarded. */
static void add_worker(struct errands *errands)
{
    struct errand *errand = start_next(errands);
    pthread_t thread;
    struct error ignored;
    if (thread_start(&thread, work, errand, &ignored)) {
        pthread_detach(thread);
    } else {
        carry_out(errands, errand);
    }
}

void errands_wait(struct errands *errands)
{
    pthread_mutex_lock(&errands->lock);
    for (;;) {
        const struct errand *latest = TAILQ_FIRST(&errands->running);
        const bool has_more = !TAILQ_EMPTY(&errands->waiting);
        const double due = (latest != NULL ? latest->started_at : (double)-INFINITY) +
                           (has_more ? RELIEF : errands->patience);
        if (clock_monotonic() < due) {
            thread_wait_until(&errands->changed, &errands->lock, due);
        } else if (has_more) {
            add_worker(errands);
        } else {
            break;
        }
    }
    pthread_mutex_unlock(&errands->lock);
}

void errands_free(struct errands *errands)
{
    errands_wait(errands);
    pthread_mutex_lock(&errands->lock);
    errands->orphaned = true;
    unlock_or_destroy(errands);
}

struct errand *errand_new(struct errands *errands, void *subject)
{
    struct errand *errand = memory_alloc(1, sizeof *errand);
    *errand = (struct errand){.owner = errands, .subject = subject};
    return errand;
}

static void enqueue(struct errand *errand, bool to_discard)
{
    struct errands *errands = errand->owner;
    pthread_mutex_lock(&errands->lock);
    errand->discarded = to_discard;
    if (!errand->away) {
        errand->away = true;
        TAILQ_INSERT_TAIL(&errands->waiting, errand, link);
    }
    pthread_mutex_unlock(&errands->lock);
}

void errand_send(struct errand *errand)
{
    enqueue(errand, false);
}

void *errand_subject(struct errand *errand)
{
    pthread_mutex_lock(&errand->owner->lock);
    void *subject = errand->away ? NULL : errand->subject;
    pthread_mutex_unlock(&errand->owner->lock);
    return subject;
}

void errand_discard(struct errand *errand)
{
    if (errand != NULL) {
        enqueue(errand, true);
    }
}
