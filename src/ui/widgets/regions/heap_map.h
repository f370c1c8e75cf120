/* The heap as a row of regions, read from a frame. Where it has none, its spaces stand in. */
#pragma once

#include "frame/frame.h"
#include "view/theme.h"

/* From the longest-lived up, which is how they are stacked. */
enum map_state {
    STATE_OLD,
    STATE_REGULAR,
    STATE_HUMONGOUS,
    STATE_PINNED,
    STATE_SURVIVOR,
    STATE_YOUNG,
    STATE_EDEN,
    STATE_CSET,
    STATE_TRASH,
    STATE_OTHER,
    STATE_FREE,
    STATE_UNCOMMITTED,
    STATE_LIMIT,
};

struct state_style {
    const char *name;
    char letter;
    enum role color;
};

const struct state_style *state_style(enum map_state state);

static inline bool state_is_vacant(enum map_state state)
{
    return state >= STATE_FREE;
}

/* Numbers are NaN where unknown. */
struct shown_region {
    enum map_state state;
    enum generation generation;
    double index;
    double size; /* 1 where no size is known */
    double used;
    double live;
    double age;
};

struct state_total {
    size_t count;
    double size;
    double used;
};

/* Zero-initialised, it is empty. */
struct heap_map {
    struct shown_region *regions;
    size_t count;
    size_t capacity;
    bool of_spaces;
    bool has_sizes;
    double size;
    double grain; /* the size of which every region is a multiple; 0 when there is none */
    struct state_total totals[STATE_LIMIT];
    uint64_t stamp; /* of the table it was read from */
    /* Unless 0, the stamp that it had before the last read, which changed only these regions. */
    uint64_t earlier_stamp;
    struct row_span changed;
};

/* Does nothing while the table is unchanged. */
void heap_map_read(struct heap_map *heap, const struct frame *frame);
void heap_map_free(struct heap_map *heap);
/* The place of the last region whose index is at most `index`, or else 0. */
size_t heap_map_find(const struct heap_map *heap, double index);
/* Why the frame has no regions. */
const char *heap_map_absence(const struct frame *frame);
