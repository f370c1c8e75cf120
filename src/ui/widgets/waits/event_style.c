#include "ui/widgets/waits/event_style.h"

#include "base/memory.h"
#include "ui/glyph.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define NOTABLE_WAIT 0.05
#define SEVERE_WAIT 0.5

const struct event_style *stage_style(enum stage stage)
{
    static const struct event_style styles[STAGE_LIMIT] = {
        [STAGE_NONE] = {"idle", ' ', ROLE_MUTED},
        [STAGE_OTHER] = {"concurrent", 'C', ROLE_PHASE},
        [STAGE_MARK] = {"mark", 'M', ROLE_MARK},
        [STAGE_EVACUATE] = {"evacuate", 'E', ROLE_EVACUATE},
        [STAGE_RELOCATE] = {"relocate", 'R', ROLE_EVACUATE},
        [STAGE_UPDATE_REFS] = {"update-refs", 'U', ROLE_UPDATE_REFS},
        [STAGE_YOUNG] = {"young", 'Y', ROLE_YOUNG},
        [STAGE_MIXED] = {"mixed", 'X', ROLE_OLD},
        [STAGE_DEGENERATED] = {"degenerated", 'D', ROLE_DEGENERATED},
        [STAGE_FULL] = {"full", 'F', ROLE_FULL},
    };
    return &styles[stage];
}

enum stage stage_named(const char *name)
{
    /* The first that fits: "Concurrent Cleanup for Next Mark" is no marking. */
    static const struct {
        const char *part;
        enum stage stage;
    } parts[] = {
        {"idle", STAGE_NONE},          {"next mark", STAGE_OTHER},  {"claimed", STAGE_OTHER},
        {"mark", STAGE_MARK},          {"evac", STAGE_EVACUATE},    {"relocate", STAGE_RELOCATE},
        {"update", STAGE_UPDATE_REFS}, {"degen", STAGE_DEGENERATED}, {"full", STAGE_FULL},
    };
    char lower[sizeof((struct event *)NULL)->name];
    size_t length = 0;
    for (; name[length] != '\0' && length + 1 < sizeof lower; length++) {
        lower[length] = (char)(name[length] | ' ');
    }
    lower[length] = '\0';
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (strstr(lower, parts[i].part) != NULL) {
            return parts[i].stage;
        }
    }
    return text_equals(lower, "young")   ? STAGE_YOUNG
           : text_equals(lower, "mixed") ? STAGE_MIXED
                                         : STAGE_OTHER;
}

enum stage stage_of(const struct event *event)
{
    if (event->kind != EVENT_PAUSE && event->kind != EVENT_PHASE) {
        return STAGE_NONE;
    }
    const enum stage stage = stage_named(event->name);
    if (event->kind == EVENT_PHASE) {
        return stage < STAGE_YOUNG ? stage : STAGE_OTHER;
    }
    if (stage == STAGE_YOUNG && text_starts_with(event->detail, "Mixed")) {
        return STAGE_MIXED;
    }
    return stage >= STAGE_YOUNG ? stage : STAGE_NONE;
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
        [EVENT_GAP] = {"gap", '/', ROLE_ABSENT},
    };
    struct event_style style = styles[event->kind];
    const enum stage stage = stage_of(event);
    if (stage != STAGE_NONE) {
        style.letter = stage_style(stage)->letter;
        const bool plain_pause = stage == STAGE_YOUNG || stage == STAGE_MIXED;
        style.color = plain_pause ? style.color : stage_style(stage)->color;
    } else if (event->kind == EVENT_ALERT) {
        style.color = role_named(event->cause, style.color);
    }
    return style;
}

struct shown show_duration(const struct event *event)
{
    const bool instant =
        event->kind == EVENT_MARK || event->kind == EVENT_ALERT || event->kind == EVENT_EXIT;
    if (instant && !(event->duration > 0)) {
        return (struct shown){""};
    }
    return show_number(event->duration, UNIT_SECONDS,
                       event->exact ? QUALITY_EXACT : QUALITY_ESTIMATE);
}

struct pen pen_for_wait(double seconds)
{
    if (seconds >= NOTABLE_WAIT) {
        return pen_bold(seconds >= SEVERE_WAIT ? ROLE_CRITICAL : ROLE_WARNING);
    }
    return pen_of(seconds > 0 ? ROLE_TEXT : ROLE_MUTED);
}

struct shown show_heap_change(double before, double after)
{
    struct shown shown = {""};
    if (!isnan(before) || !isnan(after)) {
        snprintf(shown.text, sizeof shown.text, "%8s -> %s", unit_format(before, UNIT_BYTES).text,
                 unit_format(after, UNIT_BYTES).text);
    }
    return shown;
}

void draw_column(struct canvas *canvas, struct rect column, double share, enum role color)
{
    int y = column.y + column.height - 1;
    if (!(share > 0)) {
        canvas_put(canvas, column.x, y, GLYPH_DOT, pen_of(ROLE_TRACK));
        return;
    }
    for (int eighths = (int)ceil(fmin(share, 1) * column.height * 8); eighths > 0; eighths -= 8) {
        canvas_put(canvas, column.x, y--, glyph_lower_block(eighths < 8 ? eighths : 8),
                   pen_of(color));
    }
}
