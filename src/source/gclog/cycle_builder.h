/* Shenandoah and CMS never say that a cycle began or ended. This infers it from the parts. */
#pragma once

#include "frame/event.h"
#include "source/gclog/scan.h"

/* Zero-initialised, it has no cycle. */
struct cycle_builder {
    bool open;
    bool updated_references;
    bool may_be_over; /* its latest part is one that cycles end with */
    struct event cycle;
    char trigger[sizeof((struct event){0}).cause];
};

/* Why the next collection starts, as in "Free (8306K) is below minimum threshold (26214K)". */
void cycle_builder_trigger(struct cycle_builder *builder, struct piece reason);

/* Whether this pause or phase belongs to a later collection than the open cycle. */
bool cycle_builder_is_past(const struct cycle_builder *builder, const struct event *part);
/* Adds a pause or phase, and tells it the generation or cause that it lacks. */
void cycle_builder_add(struct cycle_builder *builder, struct event *part);
/* Closes the cycle. NULL when none is open; otherwise good until the next part is added. */
const struct event *cycle_builder_finish(struct cycle_builder *builder);
