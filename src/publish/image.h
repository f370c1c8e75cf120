/*
 * The counters' memory, in the JVM's format. Its address never changes, whether a file is behind
 * it or not. There is one for the process, and the caller holds the lock for all but ht_image_lock.
 * Names start with ht_, as a static link puts them beside the program's own.
 */
#pragma once

#include "publish/heaptop.h"

#include <stdbool.h>

void ht_image_lock(void);
void ht_image_unlock(void);

enum cell_kind {
    CELL_GAUGE,
    CELL_TOTAL, /* only grows, and has a cache line to itself */
    CELL_BITS,  /* no number to a reader that does not know it */
};

/* Each returns NULL, and counts a drop, when there is no room or the name is too long. */
int64_t *ht_image_add_cell(const char *name, enum heaptop_unit unit, enum cell_kind kind);
/* HEAPTOP_MAX_TEXT bytes and a NUL. */
char *ht_image_add_text(const char *name);
/* Each finds the value of that name, or adds it. */
int64_t *ht_image_cell(const char *name, enum heaptop_unit unit, enum cell_kind kind);
char *ht_image_text(const char *name);
void ht_image_count_drop(void);

/* These two need no lock, and take NULL. */
void ht_image_store(int64_t *cell, int64_t value);
void ht_image_store_text(char *chars, const char *value);

/* Puts the open file behind the memory. Returns 0, or an errno value. */
int ht_image_share(int fd);
/* Makes the memory private to this process again. */
void ht_image_unshare(void);
