/* One reading of smaps, split into areas. */
#pragma once

#include "frame/frame.h"
#include "source/native/labels.h"

struct area_total {
    uint64_t reserved;
    uint64_t committed;
    uint64_t resident;
    uint64_t swapped;
};

struct survey_totals {
    struct area_total areas[AREA_LIMIT];
    uint64_t mappings;
    uint64_t transparent_huge;
    uint64_t explicit_huge;
    uint64_t claimed_stacks; /* their pages in use, and their guards */
    bool guessed;            /* a mapping that spans several areas was shared out by size */
};

/* Zero-initialised, it is ready. It keeps its memory from one reading to the next. */
struct survey {
    struct survey_totals totals;
    struct labeller labeller;
    struct address_map map;
    struct map_piece *pieces; /* of one mapping */
    size_t piece_capacity;
};

/* False when smaps cannot be read, or is empty as that of a process that is ending. */
bool survey_take(struct survey *survey, FILE *smaps, const struct labeller *labeller);
/* Gives the tables `resident` and `mappings`, and the metrics that come with them. */
void survey_publish(struct survey *survey, struct frame *part);
void survey_free(struct survey *survey);
