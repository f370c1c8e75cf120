#include "ui/widgets/waits/strip.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define KINDS (ALL_EVENTS & ~MARK_KINDS)

/* Nearly all events are delivered this soon after their end. */
#define USUAL_DELAY 2.0
/* For the others, all columns are made anew this often. */
#define REFRESH_PERIOD 5.0

int strip_column_at(struct axis axis, double time)
{
    const double column = floor((time - axis.start) / axis.width);
    return column >= (double)axis.count ? (int)axis.count : column >= 0 ? (int)column : -1;
}

enum activity strip_activity(const struct strip_cell *cell)
{
    for (enum activity activity = ACTIVITY_FULL; activity >= ACTIVITY_YOUNG; activity--) {
        if (cell->seconds[activity] > 0) {
            return activity;
        }
    }
    /* Phases nest, so time in a named one is often also time in another. */
    enum activity longest = ACTIVITY_NONE;
    for (enum activity activity = ACTIVITY_MARK; activity < ACTIVITY_YOUNG; activity++) {
        longest = cell->seconds[activity] > cell->seconds[longest] ? activity : longest;
    }
    return longest == ACTIVITY_NONE && cell->seconds[ACTIVITY_OTHER] > 0 ? ACTIVITY_OTHER : longest;
}

static void clear_from(struct strip *strip, size_t first)
{
    for (size_t i = first; i < strip->axis.count; i++) {
        strip->columns[i] = (struct strip_column){.longest_reach = NAN};
    }
}

static void note_start(struct strip_column *column, enum tier tier, const struct event *event,
                       enum activity activity)
{
    column->tiers[tier].collections += event->kind == EVENT_CYCLE || activity >= ACTIVITY_YOUNG;
    column->longest_reach = fmax(column->longest_reach, event->to_safepoint);
    column->polled_kinds |= event->exact ? 0 : EVENT_BIT(event->kind);
}

/* Only the columns from `first` on are touched. */
static void paint(struct strip *strip, const struct event *event, int first)
{
    const struct axis axis = strip->axis;
    const enum activity activity =
        event->kind == EVENT_CYCLE ? ACTIVITY_OTHER : event_style_activity_of(event);
    const bool young = activity == ACTIVITY_YOUNG || activity == ACTIVITY_MIXED ||
                       event->generation == GENERATION_YOUNG;
    const enum tier tier = young ? TIER_YOUNG : TIER_OLD;
    const int start = strip_column_at(axis, event->start);
    const int end = strip_column_at(axis, event_end(event));
    if (start >= first && start < (int)axis.count) {
        note_start(&strip->columns[start], tier, event, activity);
    }
    strip->used[tier] = strip->used[tier] || activity != ACTIVITY_NONE;
    for (int i = start > first ? start : first; i <= end && i < (int)axis.count; i++) {
        struct strip_column *column = &strip->columns[i];
        const double from = axis.start + i * axis.width;
        const double seconds = fmin(event_end(event), from + axis.width) - fmax(event->start, from);
        column->gap = column->gap || event->kind == EVENT_GAP;
        if (activity != ACTIVITY_NONE && (seconds > 0 || i == start)) {
            column->tiers[tier].seconds[activity] += (float)fmax(seconds, 1e-9);
            column->tiers[tier].polled = column->tiers[tier].polled || !event->exact;
        }
    }
}

/* Moves what is still good into place, and returns the time from which all must be made anew. */
static double shift(struct strip *strip, struct session *session, struct axis axis, double position)
{
    const double steps = round((axis.start - strip->axis.start) / axis.width);
    const bool continues =
        axis.count == strip->axis.count && axis.width == strip->axis.width &&
        position > strip->position && steps < (double)axis.count &&
        floor(position / REFRESH_PERIOD) == floor(strip->position / REFRESH_PERIOD);
    if (!continues || !(steps >= 0)) {
        return axis.start;
    }
    memmove(strip->columns, strip->columns + (size_t)steps,
            (axis.count - (size_t)steps) * sizeof *strip->columns);
    const double recent = strip->position - USUAL_DELAY;
    const bool any = session_events(session, KINDS, recent, INFINITY).count > 0;
    return any ? fmin(recent, session_event(session, 0).start) : recent;
}

void strip_update(struct strip *strip, struct session *session, struct axis axis, double position)
{
    if (position == strip->position && axis.count == strip->axis.count &&
        axis.width == strip->axis.width) {
        return;
    }
    ARRAY_GROW(strip->columns, strip->capacity, axis.count);
    const int dirty = strip_column_at(axis, shift(strip, session, axis, position));
    const int first = dirty > 0 ? dirty : 0;
    strip->axis = axis;
    strip->position = position;
    clear_from(strip, (size_t)first);
    const struct event_list list =
        session_events(session, KINDS, axis.start + first * axis.width, INFINITY);
    for (size_t i = 0; i < list.count; i++) {
        const struct event event = session_event(session, i);
        paint(strip, &event, first);
    }
}

void strip_free(struct strip *strip)
{
    free(strip->columns);
}
