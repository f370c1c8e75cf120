/* A lane of what the collector did: bands where that lasts, and else how often it happened. */
#include "ui/canvas/glyph.h"
#include "ui/widgets/waits/lanes.h"
#include "ui/widgets/waits/polled_phases.h"

#include <ctype.h>
#include <math.h>

enum { SOME = 2, MANY = 4, THRONG = 10 };

static const struct strip_cell *cell_at(const struct lane_painter *painter,
                                        const struct lane_row *row, int x)
{
    const struct strip_cell *tiers = painter->strip->columns[x].tiers;
    if (row->tier != TIER_LIMIT) {
        return &tiers[row->tier];
    }
    return &tiers[strip_activity(&tiers[TIER_OLD]) != ACTIVITY_NONE ? TIER_OLD : TIER_YOUNG];
}

static double busy_seconds(const struct strip_cell *cell, double width)
{
    double named = 0;
    for (enum activity activity = ACTIVITY_MARK; activity < ACTIVITY_LIMIT; activity++) {
        named += (double)cell->seconds[activity];
    }
    return fmin(fmax(named, cell->seconds[ACTIVITY_OTHER]), width);
}

/* Neighbouring columns with the same activity. */
struct band {
    int from;
    int to;
    enum activity activity;
    double busy;
    bool is_crowded; /* with several collections a column, which one bar would hide */
};

static uint32_t glyph_of_density(uint32_t collections)
{
    return collections >= THRONG ? GLYPH_DARK_SHADE
           : collections >= MANY ? GLYPH_MEDIUM_SHADE
           : collections >= SOME ? GLYPH_LIGHT_SHADE
                                 : GLYPH_VERTICAL;
}

/* Young collections are the usual thing, so they need no letter even where there is no colour. */
static void draw_brief(struct lane_painter *painter, const struct lane_row *row, struct rect plot,
                       const struct band *band)
{
    const struct event_style *style = event_style_of_activity(band->activity);
    for (int x = band->from; x < band->to; x++) {
        const uint32_t collections = cell_at(painter, row, x)->collections;
        const bool needs_letter =
            canvas_needs_letters(painter->canvas) && band->activity != ACTIVITY_YOUNG;
        canvas_put(painter->canvas, plot.x + x, plot.y,
                   needs_letter ? (uint32_t)tolower(style->letter) : glyph_of_density(collections),
                   pen_of(style->color));
        painter->drew_density |= !needs_letter && collections >= SOME;
    }
}

static void draw_band(struct lane_painter *painter, const struct lane_row *row, struct rect plot,
                      const struct band *band)
{
    struct canvas *canvas = painter->canvas;
    const struct event_style *style = event_style_of_activity(band->activity);
    const struct rect area = {plot.x + band->from, plot.y, band->to - band->from, 1};
    if (band->activity < ACTIVITY_DEGENERATED &&
        (band->is_crowded || band->busy < painter->strip->axis.width * area.width / 3)) {
        draw_brief(painter, row, plot, band);
        return;
    }
    struct pen pen = pen_of(style->color);
    pen.emphasis = canvas->colorless ? 0 : ATTRIBUTE_REVERSE;
    canvas_fill(canvas, area, canvas->colorless ? (uint32_t)style->letter : ' ', pen);
    if (!canvas->colorless && area.width >= canvas_measure(style->name)) {
        canvas_label(canvas, area, style->name, ALIGN_CENTER, pen);
    } else if (canvas_needs_letters(canvas) && area.width > 0) {
        canvas_put(canvas, area.x, area.y, (uint32_t)style->letter, pen);
    }
}

/* Where collections outnumber columns, their rate says more than the phase of this instant. */
static struct lane_summary sum_up(const struct lane_painter *painter, const struct lane_row *row,
                                  bool polled)
{
    const struct axis axis = painter->strip->axis;
    const struct session_status *status = &painter->context->status;
    const double seconds = status->position - fmax(axis.start, status->start);
    double collections = 0;
    for (int x = 0; x < (int)axis.count; x++) {
        const bool was_watched = axis.start + (x + 1) * axis.width > status->start;
        collections += was_watched ? cell_at(painter, row, x)->collections : 0;
    }
    struct lane_summary summary = {.label = "", .pen = pen_of(ROLE_TEXT), .polled = polled};
    const char *phase = frame_text(painter->context->frame, "gc.phase");
    if (seconds >= 1 && collections * axis.width > seconds) {
        summary.value = show_number(collections / seconds, UNIT_PER_SECOND, QUALITY_ESTIMATE);
    } else if (phase != NULL && row->tier != TIER_OLD) {
        text_copy(summary.value.text, sizeof summary.value.text, phase);
        summary.label = "now";
        summary.pen = pen_of(event_style_of_activity(event_style_activity_named(phase))->color);
    }
    return summary;
}

/* The first column after all that events have told of. */
static int first_untold(const struct strip *strip)
{
    size_t x = strip->axis.count;
    while (x > 0 && strip_activity(&strip->columns[x - 1].tiers[TIER_YOUNG]) == ACTIVITY_NONE &&
           strip_activity(&strip->columns[x - 1].tiers[TIER_OLD]) == ACTIVITY_NONE) {
        x--;
    }
    return (int)x;
}

/* With two tiers, polling does not tell whose a concurrent phase is. */
static enum activity polled_activity(const struct polled_phases *phases, const struct lane_row *row,
                                     struct axis axis, int x, double *seconds)
{
    const double from = axis.start + x * axis.width;
    const enum activity activity = polled_phases_between(phases, from, from + axis.width, seconds);
    const enum tier tier = activity == ACTIVITY_FULL ? TIER_OLD : TIER_YOUNG;
    const bool belongs = activity >= ACTIVITY_YOUNG && row->tier == tier;
    return row->tier == TIER_LIMIT || belongs ? activity : ACTIVITY_NONE;
}

struct lane_summary lane_draw_phases(struct lane_painter *painter, const struct lane_row *row,
                                     struct rect plot)
{
    const struct axis axis = painter->strip->axis;
    const struct polled_phases *phases =
        polled_phases_get(painter->context->session, painter->context->span);
    const int untold = first_untold(painter->strip);
    struct band band = {0};
    bool polled = false;
    for (int x = 0; x < plot.width; x++) {
        const struct strip_cell *cell = cell_at(painter, row, x);
        double busy = busy_seconds(cell, axis.width);
        const enum activity activity =
            x < untold ? strip_activity(cell) : polled_activity(phases, row, axis, x, &busy);
        const bool is_crowded = cell->collections >= SOME;
        if (activity != band.activity || is_crowded != band.is_crowded) {
            draw_band(painter, row, plot, &band);
            band =
                (struct band){.from = x, .to = x, .activity = activity, .is_crowded = is_crowded};
        }
        if (activity == ACTIVITY_NONE) {
            lane_draw_nothing(painter, plot, x);
            continue;
        }
        band.to++;
        band.busy += busy;
        painter->activities_drawn |= 1U << activity;
        polled = polled || cell->polled || untold == 0;
    }
    draw_band(painter, row, plot, &band);
    return sum_up(painter, row, polled);
}
