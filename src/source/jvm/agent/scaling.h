/*
 * Scales samples to the exact bytes that their threads allocated. The JVM's sampler says well where
 * a thread allocates, but not how much: before JDK 25 it picks some objects far too often.
 *
 * A sample's own size is certain. The rest of its weight is a claim, which is paid from the bytes
 * that its thread is known to have allocated, the least paid claim first. Nothing is ever taken
 * back, so totals never fall. A thread with too few samples to say where it allocates shares one
 * account with the like of its pool: else the bytes of those with no sample would be lost.
 */
#pragma once

#include "base/agent_format.h"

#include <stdbool.h>

/* What a sample's bytes are charged to. */
struct payee {
    uint32_t site;
    uint32_t tracked;
    uint64_t ready;
    double size;
};

struct scaling_output {
    void *context;
    void (*charge)(void *context, const struct payee *payee, double bytes);
    /* For bytes that no sample stands for: it was dropped, or the JVM took none. */
    void (*write_off)(void *context, bool was_dropped, double bytes);
};

struct scaling;

/* `shared` must outlive it. */
struct scaling *scaling_new(const struct agent_sampling *shared, struct scaling_output output);
void scaling_free(struct scaling *scaling);

/* `sample` is a private copy, whose weight is finite. */
void scaling_add(struct scaling *scaling, const struct agent_sample *sample, struct payee payee);
/* Pays out all that the threads have allocated by now. Call it when no sample waits. */
void scaling_settle(struct scaling *scaling);
/* `moves` has the new index of each site. */
void scaling_move_sites(struct scaling *scaling, const uint32_t *moves);
