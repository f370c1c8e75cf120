/*
 * The numbers by which each of a run of frames differs from the one before. Noting them takes far
 * less code than making the frames, and code is slow the first time after a sleep.
 */
#pragma once

#include "frame/frame.h"

/* Zero-initialised but for `frame`, it is empty. */
struct patch {
    struct frame *frame; /* its shape must stand while the patch has anything */
    struct patch_entry *entries;
    size_t count;
    size_t capacity;
    size_t applied;
    size_t ended; /* the entries after these are of a frame that is still being noted */
};

struct patch_moment {
    double time;
    double uptime;
    uint32_t flags; /* the caller's own */
};

/* False when that would take more than a new number: one of the two is absent, or stale. */
bool patch_metric(struct patch *patch, const char *name, double number);
void patch_counter(struct patch *patch, uint64_t key, int64_t integer);
/* The names must last. A cell that the frame lacks is left out. */
void patch_cell(struct patch *patch, const char *table, const char *column, size_t row,
                double number);
/* New cells are absent. */
void patch_row_count(struct patch *patch, const char *table, size_t count);

/* One of these follows the notes of each frame. */
void patch_end_frame(struct patch *patch, struct patch_moment moment);
void patch_drop_frame(struct patch *patch);

static inline bool patch_has_frame(const struct patch *patch)
{
    return patch->applied < patch->ended;
}

/* Makes the next of them, with no events, and returns its flags. */
uint32_t patch_apply(struct patch *patch);
void patch_free(struct patch *patch);
