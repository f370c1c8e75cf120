/* Damages a recording of invented frames in every way of a kind, and checks what is left. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct specimen {
    uint8_t *bytes;
    size_t length;
    uint64_t frame_count;
    double interval;
};

struct specimen specimen_make(const char *name, uint64_t frame_count, double interval);

/* Every frame read is right, the damage is reported, and it names every frame that is missing. */
uint64_t specimen_count_survivors(struct specimen specimen);

/* Cuts it at every length. */
void specimen_try_cuts(struct specimen specimen);
/* Flips one in every `stride` bits, each by itself. */
void specimen_try_flips(struct specimen specimen, size_t stride);
