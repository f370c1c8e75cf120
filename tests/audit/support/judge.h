/* Holds frames against the witnesses, by the rules of docs/accuracy.md. */
#pragma once

#include "audit/support/witness.h"
#include "frame/frame.h"

/* A frame, and the time on the wall clock within which its values were read. */
struct observation {
    struct frame *frame;
    struct span when;
};

/* What one heaptop saw, from when it joined. */
struct observations {
    const char *label;
    struct observation *items;
    size_t count;
    size_t capacity;
};

/* Zero-initialised, it has found nothing. */
struct verdict {
    size_t compared;
    size_t faults;
    struct string_pool compared_names;
    struct string_pool reported; /* so that a fault that lasts is printed once */
    bool quiet;
};

void sightings_add(struct observations *sightings, const struct frame *frame, struct span when);
void sightings_free(struct observations *sightings);

void judge_values(struct verdict *verdict, const struct witness *witness,
                  const struct observations *sightings);
/* What must hold in any frame, whatever the witnesses say. */
void judge_invariants(struct verdict *verdict, const struct observations *sightings);

__attribute__((format(printf, 4, 5))) void verdict_fault(struct verdict *verdict, const char *label,
                                                         const char *name, const char *format, ...);
bool verdict_has_compared(const struct verdict *verdict, const char *name);
void verdict_free(struct verdict *verdict);
