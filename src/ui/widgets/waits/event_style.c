#include "ui/widgets/waits/event_style.h"

#include "ui/canvas/glyph.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

const struct event_style *event_style_of_activity(enum activity activity)
{
    static const struct event_style styles[ACTIVITY_LIMIT] = {
        [ACTIVITY_NONE] = {"idle", ' ', ROLE_MUTED},
        [ACTIVITY_OTHER] = {"concurrent", 'C', ROLE_PHASE},
        [ACTIVITY_MARK] = {"mark", 'M', ROLE_MARK},
        [ACTIVITY_EVACUATE] = {"evacuate", 'E', ROLE_EVACUATE},
        [ACTIVITY_RELOCATE] = {"relocate", 'R', ROLE_EVACUATE},
        [ACTIVITY_UPDATE_REFS] = {"update-refs", 'U', ROLE_UPDATE_REFS},
        [ACTIVITY_YOUNG] = {"young", 'Y', ROLE_YOUNG},
        [ACTIVITY_MIXED] = {"mixed", 'X', ROLE_OLD},
        [ACTIVITY_DEGENERATED] = {"degenerated", 'D', ROLE_DEGENERATED},
        [ACTIVITY_FULL] = {"full", 'F', ROLE_FULL},
    };
    return &styles[activity];
}

static enum activity activity_in(enum phase_class phase)
{
    static const enum activity activities[PHASE_CLASS_LIMIT] = {
        [PHASE_YOUNG] = ACTIVITY_YOUNG,
        [PHASE_MIXED] = ACTIVITY_MIXED,
        [PHASE_FULL] = ACTIVITY_FULL,
        [PHASE_DEGENERATED] = ACTIVITY_DEGENERATED,
        [PHASE_MARK_START] = ACTIVITY_MARK,
        [PHASE_MARK] = ACTIVITY_MARK,
        [PHASE_MARK_END] = ACTIVITY_MARK,
        [PHASE_EVACUATE] = ACTIVITY_EVACUATE,
        [PHASE_RELOCATE_START] = ACTIVITY_RELOCATE,
        [PHASE_RELOCATE] = ACTIVITY_RELOCATE,
        [PHASE_UPDATE_REFS_START] = ACTIVITY_UPDATE_REFS,
        [PHASE_UPDATE_REFS] = ACTIVITY_UPDATE_REFS,
        [PHASE_UPDATE_REFS_END] = ACTIVITY_UPDATE_REFS,
    };
    return activities[phase] != ACTIVITY_NONE ? activities[phase] : ACTIVITY_OTHER;
}

enum activity event_style_activity_named(const char *name)
{
    return strcasecmp(name, "idle") == 0 ? ACTIVITY_NONE : activity_in(phase_class_of(name));
}

enum activity event_style_activity_of(const struct event *event)
{
    const enum activity activity =
        event_is_full(event) ? ACTIVITY_FULL : activity_in(event->type.phase);
    if (event->kind == EVENT_PHASE) {
        return activity < ACTIVITY_YOUNG ? activity : ACTIVITY_OTHER;
    }
    return event->kind == EVENT_PAUSE && activity >= ACTIVITY_YOUNG ? activity : ACTIVITY_NONE;
}

enum role color_of_harm(enum harm harm, enum role calm)
{
    return harm == HARM_SEVERE ? ROLE_CRITICAL : harm == HARM_NOTABLE ? ROLE_WARNING : calm;
}

struct event_style event_style(const struct event *event)
{
    static const struct event_style styles[EVENT_KIND_LIMIT] = {
        [EVENT_PAUSE] = {"pause", '|', ROLE_PAUSE},
        [EVENT_PHASE] = {"phase", 'C', ROLE_PHASE},
        [EVENT_PACING] = {"pacing", '=', ROLE_PACING},
        [EVENT_STALL] = {"stall", '#', ROLE_STALL},
        [EVENT_SAFEPOINT] = {"safepoint", '|', ROLE_SAFEPOINT},
        [EVENT_ALERT] = {"alert", '!', ROLE_WARNING},
        [EVENT_MARK] = {"mark", 'v', ROLE_BOOKMARK},
        [EVENT_EXIT] = {"exit", 'x', ROLE_CRITICAL},
        [EVENT_CYCLE] = {"cycle", 'C', ROLE_PHASE},
        [EVENT_THROTTLE] = {"throttle", '=', ROLE_THROTTLE},
        [EVENT_LOCK] = {"lock", 'L', ROLE_LOCK},
        [EVENT_PAUSE_SUM] = {"pauses", '+', ROLE_PAUSE},
        [EVENT_GAP] = {"gap", '/', ROLE_ABSENT},
    };
    struct event_style style = styles[event->kind];
    const enum activity activity = event_style_activity_of(event);
    if (activity != ACTIVITY_NONE) {
        style.letter = event_style_of_activity(activity)->letter;
        style.color = event_style_of_activity(activity)->color;
    } else if (event->kind == EVENT_ALERT) {
        style.color = role_named(event->cause, style.color);
    }
    return style;
}

struct shown show_duration(const struct event *event)
{
    if (is_instant(event) && !(event->duration > 0)) {
        return (struct shown){""};
    }
    return show_number(event->duration, UNIT_SECONDS,
                       event->exact ? QUALITY_EXACT : QUALITY_ESTIMATE);
}

struct pen draw_pen_for_harm(enum harm harm)
{
    return harm != HARM_NONE ? pen_bold(color_of_harm(harm, ROLE_TEXT)) : pen_of(ROLE_TEXT);
}

struct pen draw_pen_for_wait(double seconds)
{
    return seconds > 0 ? draw_pen_for_harm(harm_of_wait(seconds)) : pen_of(ROLE_MUTED);
}

/* "162M" */
static struct formatted short_size(double bytes)
{
    struct formatted size = unit_format(bytes, UNIT_BYTES);
    char *space = strchr(size.text, ' ');
    if (space != NULL) {
        space[0] = space[1];
        space[1] = '\0';
    }
    return size;
}

struct shown show_heap_change(double before, double after)
{
    struct shown shown = {""};
    if (!isnan(before) || !isnan(after)) {
        snprintf(shown.text, sizeof shown.text, "%5s -> %s", short_size(before).text,
                 short_size(after).text);
    }
    return shown;
}

void draw_level(struct canvas *canvas, struct rect column, double share, enum role color)
{
    canvas_put(canvas, column.x, column.y + column.height - 1, GLYPH_DOT, pen_of(ROLE_TRACK));
    /* Never quite to the top, which keeps it apart from what is above. */
    draw_column(canvas, column, fmin(share, 1) * (1 - 0.125 / column.height), color);
}

struct event_style collection_style(const struct collection *collection)
{
    static const struct event_style concurrent[GENERATION_LIMIT] = {
        [GENERATION_NONE] = {"concurrent", 'C', ROLE_PHASE},
        [GENERATION_YOUNG] = {"young", 'Y', ROLE_YOUNG},
        [GENERATION_OLD] = {"old", 'O', ROLE_OLD},
        [GENERATION_GLOBAL] = {"global", 'G', ROLE_GLOBAL},
    };
    if (collection->worst != PHASE_UNKNOWN) {
        return *event_style_of_activity(activity_in(collection->worst));
    }
    return collection->concurrent ? concurrent[collection->generation]
                                  : (struct event_style){"unknown", '?', ROLE_MUTED};
}
