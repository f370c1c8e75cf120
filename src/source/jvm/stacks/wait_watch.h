/*
 * Looks between frames at what holds threads up: allocations that wait, who asks for a collection,
 * and who is late for a safepoint. It sleeps until there has been such trouble.
 */
#pragma once

#include "source/jvm/stacks/native_frames.h"
#include "source/jvm/stacks/stack_walker.h"
#include "source/jvm/stacks/zgc_stalls.h"
#include "source/poller.h"
#include "source/source.h"

/* All of it is under the poller's lock. */
struct wait_watch {
    struct poller poller;
    struct roster roster;
    struct stack_walker walker;
    struct native_frames native;
    struct zgc_stalls zgc;
    uint64_t safepoint_state, operation; /* addresses; 0 without symbols */
    double clock_lag;
    double now, before; /* the uptimes of this poll and the last */
    double next_sweep;
    struct {
        double seen_at, until;
    } trouble[SIGHTING_KIND_LIMIT];
    uint64_t laggard; /* the JavaThread that the safepoint under way has waited for */
    double lagged_at;
    struct batch batch;

    /* For the frames to take. */
    struct sightings sightings;
    struct event *stalls;
    size_t stall_count, stall_capacity;
};

/* NULL: `err` says why. */
struct wait_watch *wait_watch_open(const struct vm *vm, const struct process *process,
                                   struct error *err);
void wait_watch_close(struct wait_watch *watch);

/* Each needs the lock. `wanted` has a SIGHTING_BIT for each kind of trouble that was just seen. */
void wait_watch_expect(struct wait_watch *watch, uint32_t wanted, double uptime);
void wait_watch_poll(struct wait_watch *watch, double uptime);
/* For the column `waits_for`; NULL for none. */
const char *wait_watch_word(enum wait_reason reason);
