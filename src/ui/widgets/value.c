/* One value in the middle of its panel, or a list of labelled values. */
#include "ui/widgets/lines.h"
#include "ui/widgets/registry.h"

enum { GAP = 2, COLUMN_GAP = 3, DETAIL_SIZE = 512, LEAST_DETAIL = 8 };

struct listing {
    struct lines lines;
    int label_width;
    int value_width;
    bool has_text; /* then values keep to the left, and long ones wrap */
};

static bool is_single(const struct widget_context *context)
{
    return context->panel->series_count == 1;
}

static void read_listing(struct listing *listing, const struct widget_context *context, int width)
{
    lines_read(&listing->lines, context);
    listing->value_width = lines_value_width(&listing->lines);
    listing->has_text = false;
    for (int i = 0; i < listing->lines.count; i++) {
        listing->has_text = listing->has_text || listing->lines.items[i].reading.text != NULL;
    }
    const int most = listing->has_text ? width / 2 : width - listing->value_width - 1;
    listing->label_width = int_clamp(listing->lines.label_width, 0, most);
}

static int rows_of(const struct listing *listing, const struct line *line, int width)
{
    const struct rect room = {.width = width - listing->label_width - GAP};
    return line->reading.text == NULL ? 1
                                      : int_max(1, canvas_paragraph(NULL, room, line->reading.text,
                                                                    ALIGN_LEFT, pen_of(ROLE_TEXT)));
}

static int total_rows(const struct listing *listing, int width)
{
    int rows = 0;
    for (int i = 0; i < listing->lines.count; i++) {
        rows += rows_of(listing, &listing->lines.items[i], width);
    }
    return rows;
}

static void draw_entry(struct canvas *canvas, struct rect area, const struct listing *listing,
                       const struct line *line, const struct widget_context *context)
{
    canvas_label(canvas, rect_cut_left(&area, listing->label_width), line->label, ALIGN_LEFT,
                 pen_of(ROLE_MUTED));
    rect_cut_left(&area, int_clamp(area.width - listing->value_width, 1, GAP));
    if (area.height > 1) {
        canvas_paragraph(canvas, area, line->reading.text, ALIGN_LEFT,
                         draw_pen_for_quality(line->reading.quality, pen_of(ROLE_TEXT)));
        return;
    }
    if (listing->has_text) {
        rect_cut_left(&area, line_draw_value(line, canvas, area, ALIGN_LEFT));
    } else {
        line_draw_value(line, canvas, rect_cut_left(&area, listing->value_width), ALIGN_RIGHT);
    }
    char room[DETAIL_SIZE];
    const char *detail = line_detail(line, context, room, sizeof room);
    rect_cut_left(&area, GAP);
    /* A reason may be cut, but not a detail: half of a number is another number. */
    if (canvas_measure(detail) <= area.width || (detail != room && area.width >= LEAST_DETAIL)) {
        canvas_label(canvas, area, detail, ALIGN_LEFT, pen_of(ROLE_MUTED));
    }
}

/* Numbers that are too many for one column flow into more, if those fit. */
static bool draw_in_columns(struct canvas *canvas, struct rect area, const struct listing *listing,
                            const struct widget_context *context)
{
    const int count = listing->lines.count;
    const int columns = (count + area.height - 1) / area.height;
    const int width = (area.width + COLUMN_GAP) / columns - COLUMN_GAP;
    if (listing->has_text || width < listing->label_width + 1 + listing->value_width) {
        return false;
    }
    const int rows = (count + columns - 1) / columns;
    for (int i = 0; i < count; i++) {
        const struct rect place = {area.x + i / rows * (width + COLUMN_GAP), area.y + i % rows,
                                   width, 1};
        draw_entry(canvas, place, listing, &listing->lines.items[i], context);
    }
    return true;
}

static void draw_single(struct canvas *canvas, struct rect area, const struct line *line,
                        const char *label, const struct widget_context *context)
{
    char room[DETAIL_SIZE];
    const char *detail = line_detail(line, context, room, sizeof room);
    const struct pen muted = pen_of(ROLE_MUTED);
    const char *text = line->reading.text != NULL ? line->reading.text : "0";
    const int value_rows = canvas_paragraph(NULL, area, text, ALIGN_CENTER, muted);
    const int label_rows = label[0] != '\0';
    const int detail_rows = canvas_paragraph(NULL, area, detail, ALIGN_CENTER, muted);
    rect_cut_top(&area, (area.height - value_rows - label_rows - detail_rows) / 2);
    canvas_label(canvas, rect_cut_top(&area, label_rows), label, ALIGN_CENTER, muted);
    if (value_rows > 1 && area.height > 1) {
        canvas_paragraph(canvas, rect_cut_top(&area, value_rows), text, ALIGN_LEFT,
                         pen_of(ROLE_TEXT));
    } else {
        line_draw_value(line, canvas, rect_cut_top(&area, 1), ALIGN_CENTER);
    }
    canvas_paragraph(canvas, area, detail, ALIGN_CENTER, muted);
}

static void draw(void *state, const struct widget_context *context, struct canvas *canvas,
                 struct rect area)
{
    struct listing listing;
    read_listing(&listing, context, area.width);
    if (lines_draw_absent(&listing.lines, canvas, area)) {
        return;
    }
    const bool labelled = !lines_need_no_label(&listing.lines, context->panel);
    if (is_single(context) && (area.height > 1 || !labelled)) {
        const struct line *line = &listing.lines.items[0];
        draw_single(canvas, area, line, labelled ? line->label : "", context);
        return;
    }
    if (draw_in_columns(canvas, area, &listing, context)) {
        scroll_settle(state, context, 0, area.height);
        return;
    }
    lines_keep_worst(&listing.lines, area.height);
    int y = area.y - scroll_settle(state, context, total_rows(&listing, area.width), area.height);
    for (int i = 0; i < listing.lines.count && y < area.y + area.height; i++) {
        const struct line *line = &listing.lines.items[i];
        const struct rect place = {area.x, y, area.width, rows_of(&listing, line, area.width)};
        draw_entry(canvas, place, &listing, line, context);
        y += place.height;
    }
}

static struct size fit(void *state, const struct widget_context *context, int width)
{
    (void)state;
    struct listing listing;
    read_listing(&listing, context, width);
    int widest = 0;
    for (int i = 0; i < listing.lines.count; i++) {
        const struct line *line = &listing.lines.items[i];
        char room[DETAIL_SIZE];
        const int detail = canvas_measure(
            lines_expand_template(line->series->detail, context->session, room, sizeof room));
        const int value =
            line->reading.text != NULL ? canvas_measure(line->reading.text) : listing.value_width;
        widest = int_max(widest, value + (detail > 0 ? GAP + detail : 0));
    }
    const bool has_detail = is_single(context) && context->panel->series[0].detail != NULL &&
                            context->panel->series[0].label == NULL;
    return (struct size){listing.lines.label_width + GAP + widest,
                         int_max(1, total_rows(&listing, width) + has_detail)};
}

const struct widget_ops value_widget = {
    .least = {12, 1},
    .live = true,
    .state_size = sizeof(struct scroll),
    .fit = fit,
    .draw = draw,
    .act = scroll_act,
};
