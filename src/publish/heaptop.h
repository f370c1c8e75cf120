/*
 * libheaptop: publish a program's own counters, regions and collection phases to heaptop.
 *
 *     heaptop_start("my-program");
 *     heaptop_counter allocated = heaptop_counter_new("alloc.total", HEAPTOP_BYTES);
 *     heaptop_add(allocated, size);
 *
 * Any thread may call any function. Nothing here can fail the program: a value that finds no room
 * gives a handle that does nothing, and heaptop says so. MIT licence.
 */
#ifndef HEAPTOP_H
#define HEAPTOP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/*
 * Shows this process to heaptop, under `name`. Values may be made and set before it. Returns 0, or
 * an errno value. With HEAPTOP=off in the environment it publishes nothing and switches off.
 * The child of a fork publishes nothing, and counts from zero, until it calls this itself.
 */
int heaptop_start(const char *name);
/* Removes the file, as a normal exit does. Handles stay good, and heaptop_start may follow. */
void heaptop_stop(void);
/* While off, every update returns at once, and heaptop marks the values as stale. */
void heaptop_enable(int enabled);

enum heaptop_unit { HEAPTOP_COUNT, HEAPTOP_BYTES, HEAPTOP_NANOSECONDS };

enum {
    HEAPTOP_MAX_NAME = 127, /* bytes */
    HEAPTOP_MAX_TEXT = 255,
    HEAPTOP_MAX_COUNTERS = 32,
    HEAPTOP_MAX_THREADS = 1024, /* alive at once */
    HEAPTOP_MAX_REGIONS = 32768
};

/* The same name gives the same value. A handle that is all zeros does nothing. */

/* A total that only grows, kept per thread. */
typedef struct {
    uint32_t index;
} heaptop_counter;
/* A number that goes up and down. */
typedef struct {
    int64_t *cell;
} heaptop_gauge;
typedef struct {
    char *chars;
} heaptop_text;

heaptop_counter heaptop_counter_new(const char *name, enum heaptop_unit unit);
heaptop_gauge heaptop_gauge_new(const char *name, enum heaptop_unit unit);
heaptop_text heaptop_text_new(const char *name);

void heaptop_set(heaptop_gauge gauge, int64_t value);
void heaptop_set_text(heaptop_text text, const char *value);
/* The calling thread's name in heaptop, in place of the kernel's 15 letters. */
void heaptop_name_thread(const char *name);

enum heaptop_region_state {
    HEAPTOP_FREE,
    HEAPTOP_UNCOMMITTED,
    HEAPTOP_EDEN,
    HEAPTOP_SURVIVOR,
    HEAPTOP_OLD,
    HEAPTOP_REGULAR,
    HEAPTOP_HUMONGOUS,
    HEAPTOP_CSET,
    HEAPTOP_PINNED,
    HEAPTOP_TRASH
};

/* Once: a table of `count` free regions of `size` bytes. Returns 0, or an errno value. */
int heaptop_regions(size_t count, uint64_t size);
/* One store, so the three values are always seen together. */
void heaptop_region(size_t index, enum heaptop_region_state state, uint64_t used, uint64_t live);

/* Each ends the phase or pause before it. These read the clock and take a lock. */
void heaptop_phase(const char *name, int64_t cycle);
/* A phase in which the program's threads are stopped. */
void heaptop_pause(const char *name, int64_t cycle);
/* Ends the cycle too. */
void heaptop_idle(void);

/* For heaptop_add alone. */
extern int heaptop_enabled_;
extern __thread int64_t *heaptop_cells_[HEAPTOP_MAX_COUNTERS + 1];
int64_t *heaptop_claim_cell_(heaptop_counter counter);

#pragma GCC visibility pop

/*
 * Adds to the calling thread's own cell: no lock, no atomic read-modify-write and no clock. Only a
 * thread's first add to a counter takes a lock, so that one is not for a signal handler.
 */
static inline void heaptop_add(heaptop_counter counter, int64_t amount)
{
    if (__builtin_expect(__atomic_load_n(&heaptop_enabled_, __ATOMIC_RELAXED), 1)) {
        int64_t *cell = heaptop_cells_[counter.index];
        if (__builtin_expect(!cell, 0)) {
            cell = heaptop_claim_cell_(counter);
        }
        __atomic_store_n(cell, __atomic_load_n(cell, __ATOMIC_RELAXED) + amount, __ATOMIC_RELAXED);
    }
}

#ifdef __cplusplus
}
#endif

#endif
