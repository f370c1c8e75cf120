/* All that was known of one process at one instant. A frame is reused, and keeps its memory. */
#pragma once

#include "frame/coverage.h"
#include "frame/event.h"
#include "frame/scalars.h"
#include "frame/sighting.h"
#include "frame/table.h"

enum { FRAME_MAX_TABLES = 64, FRAME_MAX_EVENTS = 16384 };

struct frame {
    double time;   /* seconds since 1970; NaN when unknown */
    double uptime; /* the time axis of frames and events; NaN when unknown */
    int32_t pid;   /* 0 when unknown */
    struct scalars metrics;
    struct scalars counters;
    struct table *tables[FRAME_MAX_TABLES]; /* only appended; some may be absent */
    size_t table_count;
    struct event *events;
    size_t event_count;
    size_t event_capacity;
    /* Only in a source's part, where they last as its values do. */
    struct coverages coverages;
    struct pause_counts pause_counts;
    struct sightings sightings; /* since its last sample; a copy of the frame lacks them */
};

struct frame *frame_new(void);
void frame_free(struct frame *frame);
/* Makes everything absent. */
void frame_clear(struct frame *frame);
void frame_copy(struct frame *to, const struct frame *from);
/* Whether it has no events, and the metrics and tables that it had when `copy` was made of it. */
bool frame_is_unchanged(const struct frame *frame, const struct frame *copy);

/*
 * Set a metric that the catalogue lists. A NaN number or a NULL text makes it absent. Each
 * returns the scalar, for scalar_qualify.
 */
struct scalar *frame_set(struct frame *frame, const char *name, double number);
struct scalar *frame_set_text(struct frame *frame, const char *name, const char *text);
void frame_set_absent(struct frame *frame, const char *name, const char *why);

/* A metric's value: NaN, or NULL, when absent. */
double frame_number(const struct frame *frame, const char *name);
const char *frame_text(const struct frame *frame, const char *name);

/* Finds or adds a table, as it is. NULL when the frame is full. */
struct table *frame_add_table(struct frame *frame, const char *name);
/* A table that the catalogue lists, reset and ready to be filled. */
struct table *frame_begin_table(struct frame *frame, const char *name);
/* NULL when absent. */
const struct table *frame_table(const struct frame *frame, const char *name);
/* Also finds an absent table, for its note. */
const struct table *frame_find_table(const struct frame *frame, const char *name);

/* False when the frame is full: its last event is then a gap that covers this one. */
bool frame_add_event(struct frame *frame, const struct event *event);
