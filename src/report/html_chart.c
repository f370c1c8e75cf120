#include "report/html.h"

#include <math.h>
#include <stdio.h>

enum { WIDTH = 520, HEIGHT = 170, LEFT = 66, RIGHT = 510, TOP = 14, BOTTOM = 150 };
enum { VALUE_STEPS = 4, TIME_STEPS = 4 };

struct plot {
    const struct page_chart *chart;
    double top; /* of the scale */
};

/* A rate over less than a second is mostly noise. */
void html_add_escaped(struct buffer *out, const char *text)
{
    for (; *text != '\0'; text++) {
        if (strchr("<>&\"'", *text) != NULL) {
            buffer_printf(out, "&#%d;", *text);
        } else {
            buffer_add_byte(out, (uint8_t)*text);
        }
    }
}

void html_element(struct buffer *out, const char *opening, const char *text)
{
    buffer_printf(out, "<%s>", opening);
    html_add_escaped(out, text);
    buffer_printf(out, "</%.*s>", (int)strcspn(opening, " "), opening);
}

static size_t stride_of(const struct chart_line *line)
{
    const bool is_rate = line->track < TRACK_LONGEST_PAUSE;
    return is_rate ? (size_t)ceil(1 / line->over_time->width) : 1;
}

/* False when the slices from `index` have no value within the chart. */
static bool point_at(const struct page_chart *chart, const struct chart_line *line, size_t index,
                     double *time, double *value)
{
    const struct time_slices *over_time = line->over_time;
    const size_t stride = stride_of(line);
    const double start = over_time->origin + (double)index * over_time->width + line->shift;
    const double end = start + (double)stride * over_time->width;
    *time = fmax(chart->from, fmin(chart->to, (start + end) / 2));
    *value = time_slices_read(over_time, line->track, index, stride);
    return isfinite(*value) && end > chart->from && start < chart->to;
}

/* NaN when the line has no point. */
static double highest(const struct page_chart *chart, const struct chart_line *line)
{
    double most = NAN;
    double time = 0;
    double value = 0;
    for (size_t i = 0; i < line->over_time->count; i += stride_of(line)) {
        most = point_at(chart, line, i, &time, &value) ? fmax(most, value) : most;
    }
    return most;
}

static double round_top(double most, enum unit unit)
{
    const double step = fmax(most, unit == UNIT_RATIO ? 0.004 : 1e-5) / VALUE_STEPS;
    if (unit == UNIT_BYTES || unit == UNIT_BYTES_PER_SECOND) {
        const double power = exp2(floor(log2(fmax(step, KIB))) - 1);
        return ceil(step / power) * power * VALUE_STEPS;
    }
    static const double rounds[] = {1, 1.5, 2, 2.5, 4, 5, 7.5, 10};
    const double power = pow(10, floor(log10(step)));
    size_t i = 0;
    while (rounds[i] < 10 && rounds[i] * power < step) {
        i++;
    }
    return rounds[i] * power * VALUE_STEPS;
}

static double x_of(const struct plot *plot, double time)
{
    return LEFT +
           (RIGHT - LEFT) * (time - plot->chart->from) / (plot->chart->to - plot->chart->from);
}

static double y_of(const struct plot *plot, double value)
{
    return BOTTOM - (BOTTOM - TOP) * fmax(0, value) / plot->top;
}

static void add_label(struct buffer *out, double x, double y, const char *anchor, const char *text)
{
    char opening[96];
    snprintf(opening, sizeof opening, "text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\"", x, y,
             anchor);
    html_element(out, opening, text);
}

static void add_rule(struct buffer *out, const char *class, double y)
{
    buffer_printf(out, "<line class=\"%s\" x1=\"%d\" x2=\"%d\" y1=\"%.1f\" y2=\"%.1f\"/>", class,
                  LEFT, RIGHT, y, y);
}

static void add_axes(struct buffer *out, const struct plot *plot)
{
    const struct page_chart *chart = plot->chart;
    for (int i = 0; i <= VALUE_STEPS; i++) {
        const double value = plot->top * i / VALUE_STEPS;
        add_rule(out, "grid", y_of(plot, value));
        add_label(out, LEFT - 6, y_of(plot, value) + 4, "end",
                  i == 0 ? "0" : unit_format(value, chart->unit).text);
    }
    const double span = chart->to - chart->from;
    for (int i = 0; i <= TIME_STEPS; i++) {
        const double time = chart->from + span * i / TIME_STEPS;
        const char *anchor = i == 0 ? "start" : i == TIME_STEPS ? "end" : "middle";
        if (chart->run != NULL) {
            add_label(out, x_of(plot, time), HEIGHT - 4, anchor,
                      analysis_clock(chart->run->analysis, time, span < 2 * TIME_STEPS).text);
        } else {
            add_label(out, x_of(plot, time), HEIGHT - 4, anchor,
                      unit_format(time, UNIT_SECONDS).text);
        }
    }
    if (chart->ceiling > 0 && chart->ceiling <= plot->top) {
        add_rule(out, "ceiling", y_of(plot, chart->ceiling));
        add_label(out, LEFT + 4, y_of(plot, chart->ceiling) - 3, "start", "limit");
    }
}

static void add_line(struct buffer *out, const struct plot *plot, size_t index)
{
    const struct chart_line *line = &plot->chart->lines[index];
    const double bar =
        fmin(6, fmax(1.2, x_of(plot, plot->chart->from + line->over_time->width) - LEFT - 1));
    bool begun = false;
    double time = 0;
    double value = 0;
    buffer_printf(out, "<path class=\"%s s%zu\" d=\"", plot->chart->bars ? "bars" : "line", index);
    for (size_t i = 0; i < line->over_time->count; i += stride_of(line)) {
        if (!point_at(plot->chart, line, i, &time, &value)) {
            continue;
        }
        const double x = x_of(plot, time);
        const double y = y_of(plot, value);
        if (plot->chart->bars) {
            buffer_printf(out, "M%.1f %dV%.1fh%.1fV%dz", x - bar / 2, BOTTOM, fmin(y, BOTTOM - 1),
                          bar, BOTTOM);
        } else {
            buffer_printf(out, begun ? "L%.1f %.1f" : "M%.1f %.1fh0", x, y);
        }
        begun = true;
    }
    buffer_add_text(out, "\"/>");
}

/* Each warning's rank, at its moment. */
static void add_marks(struct buffer *out, const struct plot *plot)
{
    const struct run *run = plot->chart->run;
    for (size_t i = 0; run != NULL && i < run->findings.count; i++) {
        const struct finding *finding = &run->findings.items[i];
        if (finding->severity == FINDING_NOTE || finding->cost_inferred ||
            !(finding->at >= plot->chart->from && finding->at <= plot->chart->to)) {
            continue;
        }
        const double x = x_of(plot, finding->at);
        buffer_printf(out, "<g class=\"mark %s\">", finding_severity_name(finding->severity));
        html_element(out, "title", finding->title);
        buffer_printf(out, "<line x1=\"%.1f\" x2=\"%.1f\" y1=\"%d\" y2=\"%d\"/>", x, x, TOP,
                      BOTTOM);
        add_label(out, x, TOP - 3, "middle", unit_format((double)i + 1, UNIT_COUNT).text);
        buffer_add_text(out, "</g>");
    }
}

void html_chart(struct buffer *out, const struct page_chart *chart)
{
    double highs[CHART_MAX_LINES] = {0};
    double most = NAN;
    for (size_t i = 0; i < chart->line_count; i++) {
        highs[i] = highest(chart, &chart->lines[i]);
        most = fmax(most, highs[i]);
    }
    if (isnan(most) || !(chart->to > chart->from)) {
        return;
    }
    /* A limit far above the data would flatten it. */
    const bool shows_ceiling = chart->ceiling > most && chart->ceiling < 4 * most;
    const struct plot plot = {chart, round_top(shows_ceiling ? chart->ceiling : most, chart->unit)};
    buffer_add_text(out, "\n<figure><figcaption>");
    html_element(out, "span", chart->title);
    for (size_t i = 0; i < chart->line_count; i++) {
        char opening[48];
        snprintf(opening, sizeof opening, "span class=\"legend s%zu\"", i);
        if (!isnan(highs[i]) && chart->lines[i].label[0] != '\0') {
            buffer_add_byte(out, ' ');
            html_element(out, opening, chart->lines[i].label);
        }
    }
    buffer_printf(out, "</figcaption>\n<svg viewBox=\"0 0 %d %d\" role=\"img\">", WIDTH, HEIGHT);
    html_element(out, "title", chart->title);
    add_axes(out, &plot);
    add_marks(out, &plot);
    for (size_t i = 0; i < chart->line_count; i++) {
        if (!isnan(highs[i])) {
            add_line(out, &plot, i);
        }
    }
    buffer_add_text(out, "</svg></figure>");
}
