#include "source/gclog/cycle_builder.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>

void cycle_builder_trigger(struct cycle_builder *builder, struct piece reason)
{
    /* Without its figures, the reason is the same from cycle to cycle. */
    char plain[sizeof builder->trigger];
    size_t length = 0;
    piece_take(&reason, "Handle ");
    while (reason.length > 0 && length < sizeof plain) {
        if (reason.length > 2 && piece_starts_with(reason, " (") && is_digit(reason.at[2]) &&
            piece_take_through(&reason, ")")) {
            continue;
        }
        plain[length++] = reason.at[0];
        piece_skip(&reason, 1);
    }
    text_copy_bytes(builder->trigger, sizeof builder->trigger, plain, length);
}

/* A collection of its own, all in one pause. */
static bool stands_alone(const struct event *part)
{
    return part->kind == EVENT_PAUSE &&
           (text_equals(part->name, "Full") || text_equals(part->name, "Degenerated GC") ||
            text_equals(part->name, "Young"));
}

bool cycle_builder_is_past(const struct cycle_builder *builder, const struct event *part)
{
    const struct event *cycle = &builder->cycle;
    if (!builder->open || (part->kind == EVENT_PAUSE && text_equals(part->name, "Young"))) {
        return false;
    }
    const bool other_generation = part->generation != GENERATION_NONE &&
                                  cycle->generation != GENERATION_NONE &&
                                  part->generation != cycle->generation;
    const bool other_id = part->cycle < cycle->cycle || part->cycle > cycle->cycle;
    return other_id || other_generation || stands_alone(part) ||
           text_equals(part->name, "Concurrent reset");
}

static void note_progress(struct cycle_builder *builder, const char *name)
{
    builder->updated_references |= text_equals(name, "Final Update Refs");
    builder->may_be_over = text_ends_with(name, "Final Roots") ||
                           text_ends_with(name, "reset after collect") ||
                           text_equals(name, "Concurrent Reset") ||
                           (builder->updated_references && text_equals(name, "Concurrent cleanup"));
}

void cycle_builder_add(struct cycle_builder *builder, struct event *part)
{
    struct event *cycle = &builder->cycle;
    if (stands_alone(part)) {
        if (part->cause[0] == '\0') {
            text_copy(part->cause, sizeof part->cause, builder->trigger);
        }
        builder->trigger[0] = '\0';
        return;
    }
    if (!builder->open) {
        if (text_equals(part->name, "Concurrent uncommit")) {
            return;
        }
        *cycle = event_make(EVENT_CYCLE, "Concurrent Cycle", part->start, 0);
        text_copy(cycle->cause, sizeof cycle->cause, builder->trigger);
        builder->trigger[0] = '\0';
        builder->open = true;
        builder->updated_references = false;
    }
    if (part->generation == GENERATION_NONE) {
        part->generation = cycle->generation;
    }
    cycle->generation = part->generation;
    cycle->cycle = isnan(cycle->cycle) ? part->cycle : cycle->cycle;
    cycle->duration = event_end(part) - cycle->start;
    cycle->heap_before = isnan(cycle->heap_before) ? part->heap_before : cycle->heap_before;
    cycle->heap_after = isnan(part->heap_after) ? cycle->heap_after : part->heap_after;
    note_progress(builder, part->name);
}

const struct event *cycle_builder_finish(struct cycle_builder *builder)
{
    if (!builder->open) {
        return NULL;
    }
    builder->open = false;
    builder->cycle.duration = round_to_microseconds(fmax(builder->cycle.duration, 0));
    if (isnan(builder->cycle.start)) {
        builder->cycle.duration = NAN;
    }
    return &builder->cycle;
}
