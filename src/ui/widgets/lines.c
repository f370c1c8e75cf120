#include "ui/widgets/lines.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ROOMY_ROW = 44 };

enum unit line_unit(const struct panel *panel, const struct view_series *series, enum unit found)
{
    return series->unit != UNIT_LIMIT  ? series->unit
           : panel->unit != UNIT_LIMIT ? panel->unit
                                       : found;
}

static struct line read_line(const struct widget_context *context, const struct view_series *series,
                             int index)
{
    const struct panel *panel = context->panel;
    struct line line = {
        .series = series,
        .label = series->label != NULL ? series->label : expression_source(series->value),
        .reading = session_value(context->session, series->value),
        .color = series->color != ROLE_LIMIT ? series->color
                                             : (enum role)(ROLE_SERIES1 + index % SERIES_ROLES),
    };
    line.reading.unit = line_unit(panel, series, line.reading.unit);
    if (line.reading.quality == QUALITY_STALE && line.reading.text == NULL && panel->border) {
        snprintf(context->note, WIDGET_NOTE_SIZE, "* stale");
    }
    const bool own = series->threshold_count > 0;
    line.level = threshold_color(context->session, own ? series->thresholds : panel->thresholds,
                                 own ? series->threshold_count : panel->threshold_count,
                                 line.reading.number, ROLE_LIMIT);
    return line;
}

void lines_read(struct lines *lines, const struct widget_context *context)
{
    lines->count = 0;
    lines->label_width = 0;
    for (size_t i = 0; i < context->panel->series_count && lines->count < LINES_MAX; i++) {
        const struct view_series *series = &context->panel->series[i];
        if (series->when == NULL ||
            reading_is_true(session_value(context->session, series->when))) {
            struct line *line = &lines->items[lines->count];
            *line = read_line(context, series, lines->count++);
            lines->label_width = int_max(lines->label_width, canvas_measure(line->label));
        }
    }
}

static bool is_alarming(const struct line *line)
{
    return line->level == ROLE_WARNING || line->level == ROLE_CRITICAL;
}

void lines_keep_worst(struct lines *lines, int rows)
{
    int place = rows - 1;
    for (int i = rows; i < lines->count; i++) {
        while (place >= 0 && is_alarming(&lines->items[place])) {
            place--;
        }
        if (place >= 0 && is_alarming(&lines->items[i])) {
            const struct line calm = lines->items[place];
            lines->items[place] = lines->items[i];
            lines->items[i] = calm;
        }
    }
}

bool lines_draw_absent(const struct lines *lines, struct canvas *canvas, struct rect area)
{
    const char *why = "";
    for (int i = 0; i < lines->count; i++) {
        const struct reading *reading = &lines->items[i].reading;
        if (reading->quality != QUALITY_ABSENT) {
            return false;
        }
        why = why[0] == '\0' && reading->note != NULL ? reading->note : why;
    }
    if (area.height == 1 && why[0] != '\0') {
        const char *label = lines->count == 1 ? lines->items[0].series->label : NULL;
        char what[NAME_MAX_SIZE];
        snprintf(what, sizeof what, "%s%sn/a", label != NULL ? label : "",
                 label != NULL ? " " : "");
        draw_reason(canvas, area, what, why, ALIGN_CENTER);
    } else {
        draw_absent(canvas, area, "n/a", why);
    }
    return true;
}

/* Its number, after the mark for a threshold. */
static struct shown show_line(const struct line *line)
{
    const struct reading *reading = &line->reading;
    const char *mark = draw_severity_mark(line->level);
    struct shown shown;
    char *end = stpcpy(stpcpy(shown.text, mark), mark[0] != '\0' ? " " : "");
    stpcpy(end, show_number(reading->number, reading->unit, reading->quality).text);
    return shown;
}

int line_value_width(const struct line *line)
{
    static const int usual[UNIT_LIMIT] = {
        [UNIT_COUNT] = 5, [UNIT_BYTES] = 8,      [UNIT_SECONDS] = 7,
        [UNIT_RATIO] = 5, [UNIT_PER_SECOND] = 6, [UNIT_BYTES_PER_SECOND] = 10,
    };
    const bool marked =
        line->reading.quality == QUALITY_STALE || line->reading.quality == QUALITY_ESTIMATE;
    return int_max((int)strlen(show_line(line).text), usual[line->reading.unit] + marked);
}

int lines_value_width(const struct lines *lines)
{
    int width = 0;
    for (int i = 0; i < lines->count; i++) {
        width = int_max(width, line_value_width(&lines->items[i]));
    }
    return width;
}

struct size lines_fit(void *state, const struct widget_context *context, int width)
{
    (void)state;
    (void)width;
    struct lines lines;
    lines_read(&lines, context);
    return (struct size){lines.label_width + ROOMY_ROW, int_max(lines.count, 1)};
}

bool lines_need_no_label(const struct lines *lines, const struct panel *panel)
{
    return lines->count == 1 && lines->items[0].series->label == NULL && panel->border &&
           panel->title != NULL;
}

double panel_number(const struct widget_context *context, const struct expression *expression)
{
    return expression != NULL ? session_value(context->session, expression).number : NAN;
}

struct samples panel_series(const struct widget_context *context,
                            const struct expression *expression, size_t columns)
{
    return session_series(context->session, expression, fmax(context->panel->window, 0), columns);
}

double line_max(const struct line *line, const struct widget_context *context)
{
    return panel_number(context,
                        line->series->max != NULL ? line->series->max : context->panel->max);
}

int line_draw_value(const struct line *line, struct canvas *canvas, struct rect area,
                    enum align align)
{
    const struct pen pen = pen_bold(line->level != ROLE_LIMIT ? line->level : ROLE_STRONG);
    const struct shown shown = show_line(line);
    if (line->reading.text == NULL && (int)strlen(shown.text) <= area.width) {
        const enum quality quality = line->reading.quality;
        return canvas_label(canvas, area, shown.text, align, draw_pen_for_quality(quality, pen));
    }
    return draw_reading(canvas, area, line->reading, align, pen);
}

const char *line_detail(const struct line *line, const struct widget_context *context, char *out,
                        size_t size)
{
    if (line->reading.quality == QUALITY_ABSENT) {
        return line->reading.note != NULL ? line->reading.note : "";
    }
    return lines_expand_template(line->series->detail, context->session, out, size);
}

const char *lines_expand_template(const struct text_template *text, struct session *session,
                                  char *out, size_t size)
{
    size_t length = 0;
    out[0] = '\0';
    for (size_t i = 0; text != NULL && i < text->part_count && length < size; i++) {
        const struct template_part *part = &text->parts[i];
        struct shown room;
        length += (size_t)snprintf(
            out + length, size - length, "%s%s", part->text,
            part->value != NULL ? show_reading(session_value(session, part->value), &room) : "");
    }
    return out;
}

int scroll_settle(struct scroll *scroll, const struct widget_context *context, int rows, int page)
{
    scroll->page = page;
    scroll->hidden = int_max(0, rows - page);
    scroll->first = int_clamp(scroll->first, 0, scroll->hidden);
    if (scroll->hidden > 0) {
        const bool at_end = scroll->first == scroll->hidden;
        snprintf(context->note, WIDGET_NOTE_SIZE, "%s %d more", at_end ? "↑" : "↓",
                 at_end ? scroll->hidden : scroll->hidden - scroll->first);
    }
    return scroll->first;
}

struct widget_outcome scroll_act(void *state, const struct widget_context *context,
                                 enum action action)
{
    (void)context;
    struct scroll *scroll = state;
    const int moves[ACTION_LIMIT + 1] = {
        [ACTION_UP] = -1,
        [ACTION_DOWN] = 1,
        [ACTION_PAGE_UP] = -scroll->page,
        [ACTION_PAGE_DOWN] = scroll->page,
        [ACTION_FIRST] = -scroll->hidden,
        [ACTION_LAST] = scroll->hidden,
    };
    scroll->first = int_clamp(scroll->first + moves[action], 0, scroll->hidden);
    const bool scrolls = moves[action] != 0 && scroll->hidden > 0;
    return (struct widget_outcome){.kind = scrolls ? OUTCOME_HANDLED : OUTCOME_IGNORED};
}
