/* GC pauses over the time shown: their percentiles, their spread, and the MMU. */
#include "base/memory.h"
#include "ui/widgets/registry.h"
#include "ui/widgets/waits/event_style.h"

#include <math.h>
#include <stdio.h>

enum {
    FIGURE_WIDTH = 17,
    FIGURES_BESIDE_FROM = 56,
    MAX_BUCKETS = 96,
    LEAST_DECADE = -6,
    GREATEST_DECADE = 4,
};

struct figure {
    const char *label;
    struct shown value;
    struct pen pen;
};

enum { FIGURES = 6 };

static void make_figures(const struct pause_stats *stats, struct figure figures[FIGURES])
{
    const struct histogram *durations = &stats->durations;
    const enum quality quality = stats->exact ? QUALITY_EXACT : QUALITY_ESTIMATE;
    const struct summed_pauses *sums = &stats->sums;
    const double max = fmax(durations->count > 0 ? durations->max : (double)NAN,
                            sums->at_least > 0 ? sums->at_least : (double)NAN);
    const double p50 = sums->count == 0 ? histogram_percentile(durations, 0.5) : (double)NAN;
    const double p99 = sums->count == 0 ? histogram_percentile(durations, 0.99) : (double)NAN;
    const double count = (double)durations->count + sums->count;
    const struct pen plain = pen_of(ROLE_TEXT);
    figures[0] = (struct figure){
        "max", show_number(max, UNIT_SECONDS, sums->at_most > max ? QUALITY_LOWER_BOUND : quality),
        draw_pen_for_wait(max)};
    figures[1] =
        (struct figure){"p99", show_number(p99, UNIT_SECONDS, quality), draw_pen_for_wait(p99)};
    figures[2] =
        (struct figure){"p50", show_number(p50, UNIT_SECONDS, quality), draw_pen_for_wait(p50)};
    /* Counters tell of pauses alone, and there may have been other stops. */
    const enum quality of_stops = stats->exact ? QUALITY_EXACT : QUALITY_LOWER_BOUND;
    figures[3] = (struct figure){"stopped", show_number(stats->share, UNIT_RATIO, of_stops), plain};
    figures[4] = (struct figure){"count", show_number(count, UNIT_COUNT, quality), plain};
    figures[5] = (struct figure){
        "total", show_number(durations->total + sums->total, UNIT_SECONDS, quality), plain};
}

/* In as many columns as fit, each filled from the top. */
static void draw_figures(const struct pause_stats *stats, struct canvas *canvas, struct rect area)
{
    struct figure figures[FIGURES];
    make_figures(stats, figures);
    const int rows = area.height < FIGURES ? area.height : FIGURES;
    const int columns = (FIGURES + rows - 1) / rows;
    const int even = (area.width + 2) / columns;
    const int pitch = even < FIGURE_WIDTH       ? FIGURE_WIDTH
                      : even > FIGURE_WIDTH + 3 ? FIGURE_WIDTH + 3
                                                : even;
    for (int i = 0; i < FIGURES && (i < rows || (i / rows + 1) * pitch - 2 <= area.width); i++) {
        const struct rect cell = rect_intersect(
            area, (struct rect){area.x + i / rows * pitch, area.y + i % rows, pitch - 2, 1});
        canvas_label(canvas, cell, figures[i].label, ALIGN_LEFT, pen_of(ROLE_MUTED));
        canvas_label(canvas, cell, figures[i].value.text, ALIGN_RIGHT, figures[i].pen);
    }
}

static void draw_decades(struct canvas *canvas, struct rect row, int first, int count, int pitch)
{
    static const char *const names[] = {"1us", "10us", "0.1ms", "1ms",   "10ms",  "0.1s",
                                        "1s",  "10s",  "100s",  "1000s", "10000s"};
    for (int i = 0, free_from = row.x; i <= count; i++) {
        const char *name = names[first + i - LEAST_DECADE];
        const int width = canvas_measure(name);
        const int x = i < count ? row.x + i * pitch : row.x + count * pitch - width;
        if (x >= free_from && x + width <= row.x + row.width) {
            free_from = canvas_text(canvas, x, row.y, name, pen_of(ROLE_MUTED)) + 1;
        }
    }
}

/* Whole decades, on a logarithmic axis. A bucket with a single pause in it still shows. */
static void draw_spread(const struct histogram *durations, struct canvas *canvas, struct rect area)
{
    int first = (int)fmin(fmax(floor(log10(durations->min)), LEAST_DECADE), GREATEST_DECADE - 2);
    const int last = (int)fmax(fmin(floor(log10(durations->max)) + 1, GREATEST_DECADE), first + 2);
    const int decades = last - first;
    const int pitch = area.width / decades;
    if (pitch < 2 || area.height < 2) {
        return;
    }
    const int bar = pitch >= 40 ? pitch / 12 : pitch >= 14 ? 2 : 1;
    const int per_decade =
        pitch / bar < MAX_BUCKETS / decades ? pitch / bar : MAX_BUCKETS / decades;
    draw_decades(canvas, rect_cut_bottom(&area, 1), first, decades, per_decade * bar);

    const int count = decades * per_decade;
    double counts[MAX_BUCKETS] = {0};
    double top = 1;
    for (int i = 0; i < count; i++) {
        const double low = i > 0 ? pow(10, first + (double)i / per_decade) : 0;
        const double high =
            i + 1 < count ? pow(10, first + (i + 1.0) / per_decade) : (double)INFINITY;
        counts[i] = (double)histogram_count_between(durations, low, high);
        top = fmax(top, counts[i]);
    }
    for (int x = 0; x < count * bar; x++) {
        const struct rect column = {area.x + x, area.y, 1, area.height};
        const int bucket = x / bar;
        const double shortest = pow(10, first + (double)bucket / per_decade);
        draw_level(canvas, column, counts[bucket] / top,
                   color_of_harm(harm_of_wait(shortest), ROLE_PAUSE));
    }
}

/* Minimum mutator utilisation: the least share of any such stretch that was left to the program. */
static void draw_utilisation(const struct widget_context *context, const struct pause_stats *stats,
                             struct canvas *canvas, struct rect row)
{
    static const struct {
        const char *label;
        double seconds;
    } windows[] = {{"10ms", 0.01}, {"100ms", 0.1}, {"1s", 1}, {"10s", 10}};
    const bool has_sums = stats->sums.count > 0;
    /* Counters tell of pauses alone, and other stops may have left less. */
    const char *bound = stats->exact ? "" : "<=";
    const char *title = row.width >= 72 ? "Least left to run in any" : "MMU";
    rect_cut_left(&row, canvas_label(canvas, row, title, ALIGN_LEFT, pen_of(ROLE_MUTED)) + 1);
    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        const double share =
            session_mutator_utilisation(context->session, context->span, windows[i].seconds);
        struct shown value;
        snprintf(value.text, sizeof value.text, "%s%s", share >= 1e-4 ? bound : "",
                 unit_format(round(share * 1e4) / 1e4, UNIT_RATIO).text);
        const int width = canvas_measure(windows[i].label) + canvas_measure(value.text) + 3;
        if (isnan(share) && has_sums) {
            canvas_label(canvas, row, i > 0 ? " longer n/a" : " n/a", ALIGN_LEFT,
                         pen_of(ROLE_ABSENT));
        }
        if (isnan(share) || width > row.width) {
            return;
        }
        const int x = canvas_text(canvas, row.x + 1, row.y, windows[i].label, pen_of(ROLE_MUTED));
        canvas_text(canvas, x + 1, row.y, value.text, pen_of(ROLE_TEXT));
        rect_cut_left(&row, width);
    }
}

static void draw_no_pause(const struct widget_context *context, struct canvas *canvas,
                          struct rect area, double seconds)
{
    const char *why_not = session_why_no_pauses(context->session);
    if (why_not != NULL) {
        draw_absent(canvas, area, "Pauses cannot be seen one by one", why_not);
        return;
    }
    const double count = frame_number(context->frame, "gc.pause.count");
    char what[64] = "No pause seen yet";
    char since[128] = "";
    if (seconds >= 1) {
        snprintf(what, sizeof what, "No pause seen in %s", unit_format(seconds, UNIT_SECONDS).text);
    }
    if (count > 0) {
        snprintf(since, sizeof since, "%s since the start, %s in all",
                 unit_format(count, UNIT_COUNT).text,
                 unit_format(frame_number(context->frame, "gc.pause.time"), UNIT_SECONDS).text);
    }
    draw_absent(canvas, area, what, since);
}

struct parts {
    struct rect figures;
    struct rect spread;
    struct rect utilisation;
};

static int width_of_figures(int columns)
{
    return columns * (FIGURE_WIDTH + 2) - 2;
}

static struct parts divide(struct rect area)
{
    struct parts parts = {0};
    const bool wide = area.width >= FIGURES_BESIDE_FROM;
    if (wide && area.height <= 3) {
        parts.figures = rect_cut_left(&area, width_of_figures(3));
        parts.utilisation = rect_cut_bottom(&parts.figures, area.height > 2 ? 1 : 0);
        rect_cut_left(&area, 2);
        parts.spread = area;
        return parts;
    }
    parts.utilisation = rect_cut_bottom(&area, area.height > 3 ? 1 : 0);
    if (wide) {
        const bool one_column = area.height >= FIGURES || (area.height >= 4 && area.width < 70);
        parts.figures = rect_cut_left(&area, width_of_figures(one_column ? 1 : 2));
        rect_cut_left(&area, 3);
    } else {
        const int rows = area.width >= width_of_figures(3) ? 2 : 3;
        parts.figures = rect_cut_top(&area, area.height >= rows + 2 ? rows : area.height);
    }
    parts.spread = area;
    return parts;
}

static void pauses_draw(void *state, const struct widget_context *context, struct canvas *canvas,
                        struct rect area)
{
    (void)state;
    const struct pause_stats *stats = session_pauses(context->session, context->span);
    const bool has_sums = stats->sums.count > 0;
    const bool has_pauses = has_sums || stats->durations.count > 0;
    const double seconds = stats->to - stats->from;
    if (!has_pauses) {
        /* Other safepoints stop the program too, but alone they may be only a part of its stops. */
        if (stats->share > 0 && area.height > 3 &&
            session_why_no_pauses(context->session) == NULL) {
            draw_utilisation(context, stats, canvas, rect_cut_bottom(&area, 1));
        }
        draw_no_pause(context, canvas, area, seconds);
        return;
    }
    snprintf(context->note, WIDGET_NOTE_SIZE, "last %s", unit_format(seconds, UNIT_SECONDS).text);
    const struct parts parts = divide(area);
    draw_figures(stats, canvas, parts.figures);
    if (!has_sums) {
        draw_spread(&stats->durations, canvas, parts.spread);
    } else if (!rect_is_empty(parts.spread)) {
        char why[sizeof SUMS_REMEDY + 64];
        snprintf(why, sizeof why, "%s known only in sums; " SUMS_REMEDY,
                 unit_format(stats->sums.count, UNIT_COUNT).text);
        draw_absent(canvas, parts.spread, "", why);
    }
    if (!rect_is_empty(parts.utilisation)) {
        draw_utilisation(context, stats, canvas, parts.utilisation);
    }
}

static struct size pauses_fit(void *state, const struct widget_context *context, int width)
{
    (void)state;
    (void)context;
    return (struct size){width < 60 ? width : 60, FIGURES + 1};
}

const struct widget_ops pauses_widget = {.least = {18, 3}, .fit = pauses_fit, .draw = pauses_draw};
