/* Assembles concurrent collections from their pauses and phases, where none come whole. */
#pragma once

#include "frame/event.h"

enum stage { STAGE_UNKNOWN, STAGE_STARTING, STAGE_MARKING, STAGE_MARKED, STAGE_RELOCATING };

struct cycle {
    bool open;    /* its start is known, and `event` is good */
    bool is_part; /* of a cycle of another generation, and so no event of its own */
    struct event event;
    enum stage stage;
    double since; /* the end of its latest pause */
};

/* Zero-initialised, it has no cycle. Only ZGC runs one for each generation at the same time. */
struct cycles {
    struct cycle of[GENERATION_LIMIT];
    bool resets_last; /* CMS resets its marks as a cycle ends, and Shenandoah as one begins */
    bool updated_references;
    bool may_be_over;                              /* the latest part is one that cycles end with */
    char trigger[sizeof((struct event){0}).cause]; /* why the next collection starts */
};

/* Shenandoah and CMS tell of each part, and never that a cycle began or ended. */

/* Whether this pause or phase belongs to a later collection than the open cycle. */
bool cycles_is_past(const struct cycles *cycles, const struct event *part);
/* Adds a pause or phase, and tells it the generation or cause that it lacks. */
void cycles_add(struct cycles *cycles, struct event *part);
/* Closes the cycle. NULL when none is open; otherwise good until the next part is added. */
const struct event *cycles_finish(struct cycles *cycles);

/*
 * Of G1 and ZGC only the pauses may be known, and the phases lie between them. A phase or cycle
 * whose start was not seen comes with its end as `start`, and no duration.
 */

void cycle_begin(struct cycle *cycle, const struct event *event, enum stage stage);
/* Moves on past a pause, and gives it the cycle's id. True if it ended `phase`. */
bool cycle_pass_pause(struct cycle *cycle, struct event *pause, struct event *phase);
/* The phase that follows the last pause of a ZGC cycle. */
struct event cycle_relocation(const struct cycle *cycle, double end);
struct event cycle_end(struct cycle *cycle, double end);
