/* What the library's files ask of each other. The caller holds the image's lock. */
#pragma once

#include <stdbool.h>

/* Needs no lock. Every function that makes a value calls it first. */
void ht_lifecycle_prepare(void);
bool ht_lifecycle_is_enabled(void);

/* In the child of a fork, where only the calling thread is left. */
void ht_counters_restart(void);
void ht_phases_restart(void);
