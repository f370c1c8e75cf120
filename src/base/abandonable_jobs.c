#include "base/abandonable_jobs.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"

#include <math.h>
#include <stdlib.h>
#include <sys/queue.h>

/* How long a job may hold up those behind it. */
#define RELIEF 0.1

struct job {
    struct job_pool *owner;
    void *subject;
    bool away; /* waiting or running */
    bool discarded;
    double started_at;
    TAILQ_ENTRY(job) link;
};

TAILQ_HEAD(job_list, job);

struct job_pool {
    const struct job_ops *ops;
    void *shared;
    double patience;
    pthread_mutex_t lock; /* for all below, and for each job's flags */
    pthread_cond_t changed;
    struct job_list waiting;
    struct job_list running; /* one for each thread, the latest to start first */
    bool orphaned;           /* the last thread must free it */
};

struct job_pool *job_pool_new(const struct job_ops *ops, void *shared, double patience)
{
    struct job_pool *pool = memory_alloc(1, sizeof *pool);
    pool->ops = ops;
    pool->shared = shared;
    pool->patience = patience;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    TAILQ_INIT(&pool->waiting);
    TAILQ_INIT(&pool->running);
    return pool;
}

static void unlock_or_destroy(struct job_pool *pool)
{
    const bool is_over = pool->orphaned && TAILQ_EMPTY(&pool->running);
    pthread_mutex_unlock(&pool->lock);
    if (is_over) {
        pool->ops->release(pool->shared);
        pthread_cond_destroy(&pool->changed);
        pthread_mutex_destroy(&pool->lock);
        free(pool);
    }
}

/* With the lock held. NULL when none is waiting. */
static struct job *start_next(struct job_pool *pool)
{
    struct job *job = TAILQ_FIRST(&pool->waiting);
    if (job != NULL) {
        TAILQ_REMOVE(&pool->waiting, job, link);
        TAILQ_INSERT_HEAD(&pool->running, job, link);
        job->started_at = clock_monotonic();
    }
    return job;
}

/* With the lock held, which it lets go of meanwhile. */
static void carry_out(struct job_pool *pool, struct job *job)
{
    if (!job->discarded) {
        pthread_mutex_unlock(&pool->lock);
        pool->ops->run(job->subject, pool->shared);
        pthread_mutex_lock(&pool->lock);
    }
    if (job->discarded) {
        pthread_mutex_unlock(&pool->lock);
        pool->ops->discard(job->subject);
        pthread_mutex_lock(&pool->lock);
    }
    TAILQ_REMOVE(&pool->running, job, link);
    job->away = false;
    if (job->discarded) {
        free(job);
    }
}

static void *work(void *first)
{
    struct job *job = first;
    struct job_pool *pool = job->owner;
    pthread_mutex_lock(&pool->lock);
    for (; job != NULL; job = start_next(pool)) {
        carry_out(pool, job);
    }
    pthread_cond_signal(&pool->changed);
    unlock_or_destroy(pool);
    return NULL;
}

/* With no thread to be had, the work is still done, but unguarded. */
static void add_worker(struct job_pool *pool)
{
    struct job *job = start_next(pool);
    pthread_t thread;
    if (thread_start(&thread, work, job, IGNORED_ERROR)) {
        pthread_detach(thread);
    } else {
        carry_out(pool, job);
    }
}

void job_pool_wait(struct job_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    for (;;) {
        const struct job *latest = TAILQ_FIRST(&pool->running);
        const bool has_more = !TAILQ_EMPTY(&pool->waiting);
        const double due = (latest != NULL ? latest->started_at : (double)-INFINITY) +
                           (has_more ? RELIEF : pool->patience);
        if (clock_monotonic() < due) {
            thread_wait_until(&pool->changed, &pool->lock, due);
        } else if (has_more) {
            add_worker(pool);
        } else {
            break;
        }
    }
    pthread_mutex_unlock(&pool->lock);
}

void job_pool_free(struct job_pool *pool)
{
    job_pool_wait(pool);
    pthread_mutex_lock(&pool->lock);
    pool->orphaned = true;
    unlock_or_destroy(pool);
}

struct job *job_new(struct job_pool *pool, void *subject)
{
    struct job *job = memory_alloc(1, sizeof *job);
    *job = (struct job){.owner = pool, .subject = subject};
    return job;
}

static void enqueue(struct job *job, bool to_discard)
{
    struct job_pool *pool = job->owner;
    pthread_mutex_lock(&pool->lock);
    job->discarded = to_discard;
    if (!job->away) {
        job->away = true;
        TAILQ_INSERT_TAIL(&pool->waiting, job, link);
    }
    pthread_mutex_unlock(&pool->lock);
}

void job_send(struct job *job)
{
    enqueue(job, false);
}

void *job_subject(struct job *job)
{
    pthread_mutex_lock(&job->owner->lock);
    void *subject = job->away ? NULL : job->subject;
    pthread_mutex_unlock(&job->owner->lock);
    return subject;
}

void job_discard(struct job *job)
{
    if (job != NULL) {
        enqueue(job, true);
    }
}
