/*
 * Work that may block for ever, done on threads that can be left behind. Errands run in turn; when
 * one lingers, another thread takes on the rest. Only one thread may call these functions.
 */
#pragma once

#include <stdbool.h>

struct errand_ops {
    void (*run)(void *subject, void *shared);
    /* Frees the subject. It may block too. */
    void (*discard)(void *subject);
    /* Frees what they share, once no errand can use it. */
    void (*release)(void *shared);
};

struct errands;
struct errand;

/* Each errand is waited for `patience` seconds. */
struct errands *errands_new(const struct errand_ops *ops, void *shared, double patience);
/* Runs all that were sent, until each is back or has used up its patience. */
void errands_wait(struct errands *errands);
/* Discard every errand first. It waits as errands_wait does. */
void errands_free(struct errands *errands);

struct errand *errand_new(struct errands *errands, void *subject);
/* Does nothing while it is still away. */
void errand_send(struct errand *errand);
/* The subject, or NULL while the errand is away and has it to itself. */
void *errand_subject(struct errand *errand);
/* Frees it and its subject: in the next wait, or else whenever it comes back. It may be NULL. */
void errand_discard(struct errand *errand);
