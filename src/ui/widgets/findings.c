/* What is wrong, a line for each finding, the costliest first. */
#include "analysis/live_findings.h"
#include "ui/widgets/draw.h"
#include "ui/widgets/registry.h"

#include <math.h>
#include <stdio.h>

#define DEFAULT_WINDOW 300.0
/* Sources hold an event back for less than this, so the frame that is gone to knows of it. */
#define EVENT_DELAY 0.4

#define HEAP_VIEW "heap"
/* In less, too little has been seen to say that all is well. */
#define SHORTEST_WATCH 10.0

enum { MOST_FIT_ROWS = 3 };

struct findings_panel {
    size_t selected;
    size_t shown;
    int lead_rows; /* that the first took */
};

static struct recent_findings recent_of(const struct widget_context *context)
{
    const double window = context->panel->window;
    return live_findings_over(context->session, window > 0 ? window : DEFAULT_WINDOW);
}

/* Returns the rows that it needs. A NULL canvas only measures. */
static int draw_finding(const struct widget_context *context, const struct finding *finding,
                        struct canvas *canvas, struct rect area)
{
    static const enum role colors[] = {
        [FINDING_NOTE] = ROLE_MUTED,
        [FINDING_WARNING] = ROLE_WARNING,
        [FINDING_CRITICAL] = ROLE_CRITICAL,
    };
    const bool is_note = finding->severity == FINDING_NOTE;
    const enum role color = colors[finding->severity];
    const struct pen pen = pen_of(is_note ? ROLE_MUTED : ROLE_STRONG);
    char label[64];
    char text[sizeof label + FINDING_LINE_SIZE];
    snprintf(label, sizeof label, "%s %s", is_note ? "note:" : draw_severity_mark(color),
             finding->id);
    snprintf(text, sizeof text, "%s  %s", label, finding->title);
    const int rows = int_clamp(canvas_paragraph(NULL, area, text, ALIGN_LEFT, pen), 1,
                               is_note ? 1 : int_clamp(area.height, 1, MOST_FIT_ROWS));
    if (canvas == NULL) {
        return rows;
    }
    area.height = rows;
    if (rows > 1) {
        canvas_paragraph(canvas, area, text, ALIGN_LEFT, pen);
    }
    rect_cut_left(&area, 2 + canvas_label(canvas, area, label, ALIGN_LEFT,
                                          is_note ? pen_of(color) : pen_bold(color)));
    if (rows > 1) {
        return rows;
    }
    rect_cut_left(&area, canvas_label(canvas, area, finding->title, ALIGN_LEFT, pen));
    snprintf(text, sizeof text, "  at %s", show_clock(context->frame, finding->at, 0).text);
    if (canvas_measure(text) <= area.width) {
        canvas_label(canvas, area, text, ALIGN_LEFT, pen_of(ROLE_MUTED));
    }
    return 1;
}

static size_t count_warnings(const struct findings *findings)
{
    size_t count = 0;
    while (count < findings->count && findings->items[count].severity != FINDING_NOTE) {
        count++;
    }
    return count;
}

/* No news is good news only of a JVM that runs, and whose heap and pauses can be seen. */
static bool is_in_sight(const struct widget_context *context)
{
    const char *state = frame_text(context->frame, "process.state");
    struct event alert;
    return !isnan(frame_number(context->frame, "heap.used") +
                  frame_number(context->frame, "gc.pause.time")) &&
           state != NULL && !text_equals(state, "exited") && !text_equals(state, "stopped") &&
           !context->status.stalled && !session_alert(context->session, 0, &alert);
}

static void draw_verdict(const struct widget_context *context, double watched,
                         struct canvas *canvas, struct rect row)
{
    char text[96];
    const bool has_virtual = !isnan(frame_number(context->frame, "threads.mounted"));
    snprintf(text, sizeof text, "No findings in the last %s%s",
             unit_format(floor(watched), UNIT_SECONDS).text,
             has_virtual ? "; waiting virtual threads are not seen" : "");
    if (watched >= SHORTEST_WATCH && is_in_sight(context) && !has_virtual) {
        rect_cut_left(&row,
                      2 + canvas_label(canvas, row, "✓ Healthy", ALIGN_LEFT, pen_bold(ROLE_GOOD)));
    }
    canvas_label(canvas, row, watched >= SHORTEST_WATCH ? text : "No findings yet", ALIGN_LEFT,
                 pen_of(ROLE_MUTED));
}

static void draw(void *state, const struct widget_context *context, struct canvas *canvas,
                 struct rect area)
{
    struct findings_panel *panel = state;
    const struct recent_findings recent = recent_of(context);
    if (recent.findings->count == 0) {
        draw_verdict(context, recent.seconds, canvas, area);
    }
    panel->selected = panel->selected < panel->shown ? panel->selected : 0;
    for (panel->shown = 0; panel->shown < recent.findings->count && area.height > 0;
         panel->shown++) {
        const size_t i = panel->shown;
        const int rows = draw_finding(context, &recent.findings->items[i], canvas,
                                      i == 0 ? area : rect_row(area, 0));
        const struct rect taken = rect_cut_top(&area, rows);
        panel->lead_rows = i == 0 ? rows : panel->lead_rows;
        if (context->focused && recent.findings->count > 1 && i == panel->selected) {
            canvas_highlight(canvas, taken, ROLE_SELECTED);
        }
    }
}

/* Notes share one row, as more would only make a healthy screen jump. */
static struct size fit(void *state, const struct widget_context *context, int width)
{
    (void)state;
    const struct findings *findings = recent_of(context).findings;
    const int warnings = (int)count_warnings(findings);
    const struct rect area = {.width = width, .height = MOST_FIT_ROWS};
    const int rows =
        warnings > 0 ? draw_finding(context, &findings->items[0], NULL, area) + warnings - 1 : 1;
    return (struct size){width, int_min(rows, MOST_FIT_ROWS)};
}

static struct widget_outcome go_to(const struct widget_context *context, size_t index)
{
    const struct findings *findings = recent_of(context).findings;
    if (index >= findings->count) {
        return (struct widget_outcome){.kind = OUTCOME_IGNORED};
    }
    const struct finding *finding = &findings->items[index];
    /* What fills the heap is still there, so the next step is its holder, and not a past moment. */
    if (text_equals(finding->view, HEAP_VIEW) && context->status.following &&
        context->status.growing && context->status.origin == ORIGIN_PROCESS) {
        return (struct widget_outcome){.kind = OUTCOME_SHOW_HOLDERS};
    }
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
    const struct findings_panel *panel = state;
    (void)x;
    return go_to(context, (size_t)int_max(0, y - area.y - (panel->lead_rows - 1)));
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
