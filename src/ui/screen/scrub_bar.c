#include "ui/screen/bars.h"

#include "ui/canvas/glyph.h"
#include "ui/widgets/waits/event_style.h"

#include <math.h>
#include <stdio.h>

#define SHORTEST_TOLD 0.001

enum { TALL_SCREEN = 30, WIDE_SCREEN = 60, MOST_MARKS = 5, HEAP_LABEL_WIDTH = 4 };

struct scrub {
    struct overview_column columns[CANVAS_MAX_WIDTH];
    int count;
    int cursor;
    int worst; /* the column with the longest wait */
};

/* Only the few longest waits are marked: a mark in every column would point at nothing. */
static bool is_among_worst(const struct scrub *scrub, int column)
{
    const double wait = scrub->columns[column].longest_wait;
    if (harm_of_wait(wait) == HARM_NONE || wait < scrub->columns[scrub->worst].longest_wait / 4) {
        return false;
    }
    int longer = 0;
    for (int i = 0; i < scrub->count && longer < MOST_MARKS; i++) {
        const double other = scrub->columns[i].longest_wait;
        longer += other > wait || (other == wait && i < column);
    }
    return longer < MOST_MARKS;
}

static enum role wait_color(double wait)
{
    return color_of_harm(harm_of_wait(wait), ROLE_MUTED);
}

static struct cell track_cell(const struct scrub *scrub, int x)
{
    const struct overview_column *column = &scrub->columns[x];
    if (x == scrub->cursor) {
        return (struct cell){.glyph = GLYPH_CIRCLE, .pen = pen_bold(ROLE_STRONG)};
    }
    if (column->kinds & EVENT_BIT(EVENT_MARK)) {
        return (struct cell){.glyph = GLYPH_DIAMOND, .pen = pen_of(ROLE_BOOKMARK)};
    }
    if (is_among_worst(scrub, x)) {
        return (struct cell){.glyph = GLYPH_UP, .pen = pen_of(wait_color(column->longest_wait))};
    }
    if (column->kinds & (EVENT_BIT(EVENT_ALERT) | EVENT_BIT(EVENT_EXIT))) {
        return (struct cell){.glyph = column->kinds & EVENT_BIT(EVENT_EXIT) ? 'x' : '!',
                             .pen = pen_bold(ROLE_CRITICAL)};
    }
    if (!column->has_frames) {
        return (struct cell){.glyph = GLYPH_DOT, .pen = pen_of(ROLE_TRACK)};
    }
    return x < scrub->cursor ? (struct cell){.glyph = GLYPH_HEAVY, .pen = pen_of(ROLE_ACCENT)}
                             : (struct cell){.glyph = GLYPH_HORIZONTAL, .pen = pen_of(ROLE_MUTED)};
}

static void draw_heap_line(struct canvas *canvas, struct rect row, const struct scrub *scrub)
{
    double values[CANVAS_MAX_WIDTH];
    for (int x = 0; x < scrub->count; x++) {
        values[x] = scrub->columns[x].heap_used;
    }
    draw_sparkline(canvas, row, values, (size_t)scrub->count, NAN, ROLE_TRACK);
}

static void draw_ends(struct canvas *canvas, struct rect *row, const struct frame *frame,
                      const struct session_status *status)
{
    const struct shown start = show_clock(frame, status->start, 0);
    const struct shown end = show_clock(frame, status->end, 0);
    canvas_label(canvas,
                 rect_cut_left(row, int_max(canvas_measure(start.text), HEAP_LABEL_WIDTH) + 1),
                 start.text, ALIGN_LEFT, pen_of(ROLE_MUTED));
    canvas_label(canvas, rect_cut_right(row, canvas_measure(end.text) + 1), end.text, ALIGN_RIGHT,
                 pen_of(ROLE_MUTED));
}

/* The summaries that the bar is made from are rounded. */
static void draw_worst(struct canvas *canvas, struct rect place, double wait, bool has_sums)
{
    if (wait >= SHORTEST_TOLD && !rect_is_empty(place)) {
        canvas_put(canvas, place.x + 2, place.y, harm_of_wait(wait) != HARM_NONE ? GLYPH_UP : ' ',
                   pen_of(wait_color(wait)));
        canvas_printf(
            canvas, place.x + 4, place.y, pen_of(ROLE_MUTED), "worst %s",
            show_number(wait, UNIT_SECONDS, has_sums ? QUALITY_LOWER_BOUND : QUALITY_ESTIMATE)
                .text);
    }
}

void bars_draw_scrub_bar(struct canvas *canvas, struct rect *area, struct session *session,
                         struct spots *spots)
{
    const struct session_status status = session_status(session);
    const bool at_live_edge =
        status.following && !status.paused && status.origin != ORIGIN_RECORDING;
    if (at_live_edge || !(status.end > status.start) || area->height < 4) {
        return;
    }
    struct rect track = rect_inset(rect_cut_bottom(area, 1), 1, 0);
    const struct rect worst = rect_cut_right(&track, canvas->width >= WIDE_SCREEN ? 19 : 0);
    draw_ends(canvas, &track, session_frame(session), &status);
    if (rect_is_empty(track)) {
        return;
    }
    const double share = (status.position - status.start) / (status.end - status.start);
    struct scrub scrub = {.count = track.width};
    scrub.cursor = (int)fmin(fmax(share * track.width, 0), track.width - 1);
    session_overview(session, scrub.columns, (size_t)scrub.count);
    bool has_sums = false;
    for (int x = 0; x < scrub.count; x++) {
        has_sums |= (scrub.columns[x].kinds & EVENT_BIT(EVENT_PAUSE_SUM)) != 0;
        if (scrub.columns[x].longest_wait > scrub.columns[scrub.worst].longest_wait) {
            scrub.worst = x;
        }
    }
    for (int x = 0; x < scrub.count; x++) {
        const struct cell cell = track_cell(&scrub, x);
        canvas_put(canvas, track.x + x, track.y, cell.glyph, cell.pen);
    }
    draw_worst(canvas, worst, scrub.columns[scrub.worst].longest_wait, has_sums);
    if (canvas->height >= TALL_SCREEN) {
        track.y = rect_cut_bottom(area, 1).y;
        track.height++;
        canvas_text(canvas, 1, track.y, "heap", pen_of(ROLE_MUTED));
        draw_heap_line(canvas, rect_row(track, 0), &scrub);
    }
    spots->track = track;
    spots->start = status.start;
    spots->end = status.end;
}
