/*
 * Work that may block for ever, done on threads that can be left behind. Jobs run in turn; when
 * one lingers, another thread takes on the rest. Only one thread may call these functions.
 */
#pragma once

#include <stdbool.h>

struct job_ops {
    void (*run)(void *subject, void *shared);
    /* Frees the subject. It may block too. */
    void (*discard)(void *subject);
    /* Frees what they share, once no job can use it. */
    void (*release)(void *shared);
};

struct job_pool;
struct job;

/* Each job is waited for `patience` seconds. */
struct job_pool *job_pool_new(const struct job_ops *ops, void *shared, double patience);
/* Runs all that were sent, until each is back or has used up its patience. */
void job_pool_wait(struct job_pool *pool);
/* Discard every job first. It waits as job_pool_wait does. */
void job_pool_free(struct job_pool *pool);

struct job *job_new(struct job_pool *pool, void *subject);
/* Does nothing while it is still away. */
void job_send(struct job *job);
/* The subject, or NULL while the job is away and has it to itself. */
void *job_subject(struct job *job);
/* Frees it and its subject: in the next wait, or else whenever it comes back. It may be NULL. */
void job_discard(struct job *job);
