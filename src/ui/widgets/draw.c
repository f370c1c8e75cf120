#include "ui/widgets/draw.h"

#include "base/text.h"
#include "ui/canvas/glyph.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PROSE_WIDTH = 72 };

struct shown show_number(double number, enum unit unit, enum quality quality)
{
    if (quality == QUALITY_ABSENT || !isfinite(number)) {
        return (struct shown){"n/a"};
    }
    struct shown shown;
    const char *before = quality == QUALITY_ESTIMATE      ? "~"
                         : quality == QUALITY_LOWER_BOUND ? ">="
                                                          : "";
    char *end = stpcpy(stpcpy(shown.text, before), unit_format(number, unit).text);
    stpcpy(end, quality == QUALITY_STALE ? "*" : "");
    return shown;
}

const char *show_reading(struct reading reading, struct shown *room)
{
    if (reading.text != NULL && reading.quality != QUALITY_ABSENT) {
        return reading.text;
    }
    *room = show_number(reading.number, reading.unit, reading.quality);
    return room->text;
}

struct pen draw_pen_for_quality(enum quality quality, struct pen pen)
{
    if (quality == QUALITY_ABSENT || quality == QUALITY_STALE) {
        pen.ink = quality == QUALITY_ABSENT ? ROLE_ABSENT : ROLE_MUTED;
        pen.emphasis = 0;
    }
    return pen;
}

int draw_reading(struct canvas *canvas, struct rect area, struct reading reading, enum align align,
                 struct pen pen)
{
    struct shown room;
    const char *text = show_reading(reading, &room);
    pen = draw_pen_for_quality(reading.quality, pen);
    if (text == room.text && (int)strlen(text) > area.width) {
        canvas_fill(canvas, rect_row(area, 0), '#', pen);
        return int_max(area.width, 0);
    }
    return canvas_label(canvas, area, text, align, pen);
}

/* Returns `area` without the rows that the text took. */
static struct rect draw_prose(struct canvas *canvas, struct rect area, const char *text,
                              struct pen pen)
{
    if (area.height == 1) {
        canvas_label(canvas, area, text, ALIGN_CENTER, pen);
        rect_cut_top(&area, text[0] != '\0');
    } else {
        rect_cut_top(&area, canvas_paragraph(canvas, area, text, ALIGN_CENTER, pen));
    }
    return area;
}

void draw_absent(struct canvas *canvas, struct rect area, const char *what, const char *why)
{
    char cause[ERROR_LINE_SIZE];
    text_copy(cause, sizeof cause, why != NULL ? why : "");
    char *split = strstr(cause, "; ");
    const char *remedy = split != NULL ? split + 2 : "";
    if (split != NULL) {
        *split = '\0';
    }
    const struct rect column = rect_inset(area, int_max(0, area.width - PROSE_WIDTH) / 2, 0);
    const struct pen pens[] = {pen_bold(ROLE_ABSENT), pen_of(ROLE_MUTED), pen_of(ROLE_TEXT)};
    const char *parts[] = {what, cause, remedy};
    int rows = 0;
    for (size_t i = 0; i < 3; i++) {
        rows += canvas_paragraph(NULL, column, parts[i], ALIGN_CENTER, pens[i]);
    }
    if (rows > area.height && cause[0] != '\0') {
        snprintf(cause, sizeof cause, "n/a: %s", why);
        draw_prose(canvas, area, cause, pens[1]);
        return;
    }
    area = column;
    rect_cut_top(&area, (area.height - rows) / 2);
    for (size_t i = 0; i < 3; i++) {
        area = draw_prose(canvas, area, parts[i], pens[i]);
    }
}

/* Rounds, but keeps a little apart from none. */
static int steps_of(double share, int steps)
{
    return share > 0 ? int_clamp((int)lround(fmin(share, 1) * steps), 1, steps) : 0;
}

void draw_meter(struct canvas *canvas, struct rect area, double share, enum role color)
{
    struct rect row = rect_row(area, 0);
    canvas_fill(canvas, rect_cut_left(&row, steps_of(share, row.width)), GLYPH_SQUARE,
                pen_of(color));
    canvas_fill(canvas, row, GLYPH_DOT, pen_of(ROLE_TRACK));
}

void draw_column(struct canvas *canvas, struct rect area, double share, enum role color)
{
    const int eighths = steps_of(share, area.height * 8);
    for (int row = 0; row * 8 < eighths; row++) {
        canvas_fill(canvas, rect_row(area, area.height - 1 - row),
                    glyph_lower_block(eighths - row * 8), pen_of(color));
    }
}

void draw_sparkline(struct canvas *canvas, struct rect area, const double *values, size_t count,
                    double top, enum role color)
{
    if (rect_is_empty(area)) {
        return;
    }
    const size_t first = count > (size_t)area.width ? count - (size_t)area.width : 0;
    const bool finds_top = isnan(top);
    for (size_t i = first; finds_top && i < count; i++) {
        top = fmax(top, values[i]);
    }
    for (size_t i = first; i < count; i++) {
        const struct rect column = {area.x + area.width - (int)(count - i), area.y, 1, area.height};
        if (values[i] > 0) {
            draw_column(canvas, column, top > 0 ? values[i] / top : 1, color);
        } else if (!isnan(values[i])) {
            /* Zero is a value, and must not look like a gap. */
            canvas_put(canvas, column.x, area.y + area.height - 1, '_', pen_of(ROLE_TRACK));
        }
    }
}

enum role threshold_color(struct session *session, const struct threshold *thresholds, size_t count,
                          double number, enum role otherwise)
{
    for (size_t i = count; i-- > 0;) {
        const struct threshold *threshold = &thresholds[i];
        if ((threshold->above != NULL &&
             number >= session_value(session, threshold->above).number) ||
            (threshold->below != NULL &&
             number <= session_value(session, threshold->below).number)) {
            return threshold->color;
        }
    }
    return otherwise;
}

const char *draw_severity_mark(enum role color)
{
    return color == ROLE_CRITICAL ? "!!" : color == ROLE_WARNING ? "!" : "";
}

void draw_reason(struct canvas *canvas, struct rect row, const char *what, const char *why,
                 enum align align)
{
    char text[ERROR_LINE_SIZE];
    snprintf(text, sizeof text, "%s: %s", what, why);
    const char *split = strstr(why, "; ");
    if (split != NULL && canvas_measure(text) > row.width) {
        snprintf(text, sizeof text, "%s: %s", what, split + 2);
    }
    canvas_label(canvas, row, text, align, pen_of(ROLE_ABSENT));
}

void draw_add_key(struct legend_keys *keys, uint32_t glyph, const char *name, enum role color)
{
    if (keys->count < WIDGET_MAX_KEYS) {
        keys->items[keys->count++] = (struct legend_key){glyph, name, color};
    }
}

int draw_keys(struct canvas *canvas, struct rect row, const struct legend_keys *keys)
{
    int x = row.x;
    for (const struct legend_key *key = keys->items; key < keys->items + keys->count; key++) {
        if (row.height > 0 && x + canvas_measure(key->name) + 4 <= row.x + row.width) {
            const int end =
                canvas_printf(canvas, x, row.y, pen_of(ROLE_MUTED), "   %s ", key->name);
            canvas_put(canvas, x + 1, row.y, key->glyph, pen_of(key->color));
            x = end;
        }
    }
    return x - row.x;
}
