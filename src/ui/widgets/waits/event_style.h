/* How events look and read, the same in every panel. */
#pragma once

#include "analysis/collections.h"
#include "frame/harm.h"
#include "ui/widgets/draw.h"

/* A step of a collection. Where they overlap in one cell, one that stops the world wins. */
enum activity {
    ACTIVITY_NONE,
    ACTIVITY_OTHER,
    ACTIVITY_MARK,
    ACTIVITY_EVACUATE,
    ACTIVITY_RELOCATE,
    ACTIVITY_UPDATE_REFS,
    ACTIVITY_YOUNG,
    ACTIVITY_MIXED,
    ACTIVITY_DEGENERATED,
    ACTIVITY_FULL,
    ACTIVITY_LIMIT,
};

struct event_style {
    const char *name;
    char letter;
    enum role color;
};

const struct event_style *event_style_of_activity(enum activity activity);
/* For a value of gc.phase. */
enum activity event_style_activity_named(const char *name);
/* ACTIVITY_NONE for a pause that is no whole collection, for a sum, and for what is no GC. */
enum activity event_style_activity_of(const struct event *event);

#define MARK_KINDS (EVENT_BIT(EVENT_MARK) | EVENT_BIT(EVENT_ALERT) | EVENT_BIT(EVENT_EXIT))

static inline bool is_instant(const struct event *event)
{
    return (EVENT_BIT(event->kind) & MARK_KINDS) != 0;
}

struct event_style event_style(const struct event *event);
/* "young", "full", "degenerated", "concurrent", "unknown" and so on. */
struct event_style collection_style(const struct collection *collection);
/* With "~" where its bounds come from polling; empty when it has none. */
struct shown show_duration(const struct event *event);
/* Louder the longer the program was held up. */
struct pen draw_pen_for_wait(double seconds);
struct pen draw_pen_for_harm(enum harm harm);
enum role color_of_harm(enum harm harm, enum role calm);
/* " 162M -> 31.0M"; empty when unknown. */
struct shown show_heap_change(double before, double after);
/* A bar up from the foot of `column`. Any share above 0 shows; 0 leaves a faint base line. */
void draw_level(struct canvas *canvas, struct rect column, double share, enum role color);
