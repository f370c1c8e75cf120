/* What is wrong, a line for each finding, the costliest first. */
#include "analysis/live_findings.h"
#include "ui/widgets/draw.h"
#include "ui/widgets/registry.h"

#include <math.h>
#include <stdio.h>

#define DEFAULT_WINDOW 300.0
/* Sources hold an event back for less than this, so the frame that is gone to knows of it. */
#define EVENT_DELAY 0.4

enum { LEAST_TITLE_WIDTH = 48 };

struct findings_panel {
    size_t selected;
    size_t shown;
};

static struct recent_findings recent_of(const struct widget_context *context)
{
    const double window = context->panel->window;
    return live_findings_over(context->session, window > 0 ? window : DEFAULT_WINDOW);
}

static void draw_finding(const struct widget_context *context, const struct finding *finding,
                         struct canvas *canvas, struct rect row)
{
    static const enum role colors[] = {
        [FINDING_NOTE] = ROLE_MUTED,
        [FINDING_WARNING] = ROLE_WARNING,
        [FINDING_CRITICAL] = ROLE_CRITICAL,
    };
    const bool is_note = finding->severity == FINDING_NOTE;
    const enum role color = colors[finding->severity];
    char text[64];
    snprintf(text, sizeof text, "%s %s", is_note ? "note:" : draw_severity_mark(color),
             finding->id);
    rect_cut_left(&row, 2 + canvas_label(canvas, row, text, ALIGN_LEFT,
                                         is_note ? pen_of(color) : pen_bold(color)));
    snprintf(text, sizeof text, "  at %s", show_clock(context->frame, finding->at, 0).text);
    if (row.width - canvas_measure(text) >=
        int_min(LEAST_TITLE_WIDTH, canvas_measure(finding->title))) {
        const int width = int_min(canvas_measure(finding->title), row.width - canvas_measure(text));
        canvas_text(canvas, row.x + width, row.y, text, pen_of(ROLE_MUTED));
        row.width = width;
    }
    canvas_label(canvas, row, finding->title, ALIGN_LEFT, pen_of(is_note ? ROLE_MUTED : ROLE_TEXT));
}

static void draw(void *state, const struct widget_context *context, struct canvas *canvas,
                 struct rect area)
{
    struct findings_panel *panel = state;
    const struct recent_findings recent = recent_of(context);
    const size_t count = recent.findings->count;
    panel->shown = count < (size_t)area.height ? count : (size_t)area.height;
    panel->selected = panel->selected < panel->shown ? panel->selected : 0;
    if (count == 0) {
        char text[64];
        snprintf(text, sizeof text, "No findings in the last %s",
                 unit_format(floor(recent.seconds), UNIT_SECONDS).text);
        canvas_label(canvas, area, recent.seconds >= 10 ? text : "No findings yet", ALIGN_LEFT,
                     pen_of(ROLE_MUTED));
    }
    for (size_t i = 0; i < panel->shown; i++) {
        const struct rect row = rect_cut_top(&area, 1);
        draw_finding(context, &recent.findings->items[i], canvas, row);
        if (context->focused && panel->shown > 1 && i == panel->selected) {
            canvas_highlight(canvas, row, ROLE_SELECTED);
        }
    }
}

static struct size fit(void *state, const struct widget_context *context, int width)
{
    (void)state;
    return (struct size){width, int_max(1, (int)recent_of(context).findings->count)};
}

static struct widget_outcome go_to(const struct widget_context *context, size_t index)
{
    const struct findings *findings = recent_of(context).findings;
    if (index >= findings->count) {
        return (struct widget_outcome){.kind = OUTCOME_IGNORED};
    }
    const struct finding *finding = &findings->items[index];
    struct widget_outcome outcome = {
        .kind = OUTCOME_SEEK, .time = fmin(finding->at + EVENT_DELAY, context->status.position)};
    text_copy(outcome.name, sizeof outcome.name, finding->view);
    return outcome;
}

static struct widget_outcome act(void *state, const struct widget_context *context,
                                 enum action action)
{
    struct findings_panel *panel = state;
    if (action == ACTION_SELECT) {
        return go_to(context, panel->selected);
    }
    if ((action != ACTION_UP && action != ACTION_DOWN) || panel->shown < 2) {
        return (struct widget_outcome){.kind = OUTCOME_IGNORED};
    }
    panel->selected =
        (panel->selected + (action == ACTION_UP ? panel->shown - 1 : 1)) % panel->shown;
    return (struct widget_outcome){.kind = OUTCOME_HANDLED};
}

static struct widget_outcome click(void *state, const struct widget_context *context,
                                   struct rect area, int x, int y)
{
    (void)state;
    (void)x;
    return go_to(context, (size_t)(y - area.y));
}

static size_t hints(const void *state, const struct widget_context *context,
                    struct widget_hint *out)
{
    const struct findings_panel *panel = state;
    (void)context;
    out[0] = (struct widget_hint){ACTION_SELECT, "go to finding"};
    return panel->shown > 0;
}

const struct widget_ops findings_widget = {
    .least = {24, 1},
    .state_size = sizeof(struct findings_panel),
    .fit = fit,
    .draw = draw,
    .act = act,
    .click = click,
    .hints = hints,
};
