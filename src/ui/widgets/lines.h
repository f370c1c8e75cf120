/* A panel's series as they stand at the position, and a list of them that scrolls. */
#pragma once

#include "ui/widgets/draw.h"

enum { LINES_MAX = 64 };

struct line {
    const struct view_series *series;
    const char *label;
    struct reading reading; /* in the unit that the view chose */
    enum role color;        /* its own, whatever its value */
    enum role level;        /* that of the threshold it has crossed; ROLE_LIMIT for none */
};

/* Those whose `when` holds. */
struct lines {
    struct line items[LINES_MAX];
    int count;
    int label_width; /* the widest */
};

void lines_read(struct lines *lines, const struct widget_context *context);
/* Moves those that have crossed a threshold into the first `rows`, so that none hides below. */
void lines_keep_worst(struct lines *lines, int rows);
/* Says why there is nothing to show, and returns true, if no line has a value. */
bool lines_draw_absent(const struct lines *lines, struct canvas *canvas, struct rect area);
/* Columns for a number and its mark, with room to change without moving its neighbours. */
int line_value_width(const struct line *line);
int lines_value_width(const struct lines *lines);

/* For a widget with a row for each line, and a bar or a strip in it. */
struct size lines_fit(void *state, const struct widget_context *context, int width);
/* The one series has no label, and the title says what it is. */
bool lines_need_no_label(const struct lines *lines, const struct panel *panel);

/* The unit that the view chose, or else the one that the expression was `found` to have. */
enum unit line_unit(const struct panel *panel, const struct view_series *series, enum unit found);
/* NaN when there is no expression, or it has no value. */
double panel_number(const struct widget_context *context, const struct expression *expression);
/* Over the panel's own window, or else over the span that the user zooms. */
struct samples panel_series(const struct widget_context *context,
                            const struct expression *expression, size_t columns);
/* Its full scale: its own `max`, or the panel's. NaN when it has none. */
double line_max(const struct line *line, const struct widget_context *context);
/* Its value, with a mark if it has crossed a threshold. Returns the columns drawn. */
int line_draw_value(const struct line *line, struct canvas *canvas, struct rect area,
                    enum align align);
/* Its `detail`, or when it is absent the reason. The text is in `out`. */
const char *line_detail(const struct line *line, const struct widget_context *context, char *out,
                        size_t size);
/* Fills in the values. The text is in `out`, and is cut to fit. */
const char *lines_expand_template(const struct text_template *text, struct session *session,
                                  char *out, size_t size);

/* The state of a panel whose rows may be more than fit. */
struct scroll {
    int first;
    int page;
    int hidden; /* rows that did not fit */
};

/* Returns the first row to draw, and notes in the border how many more there are. */
int scroll_settle(struct scroll *scroll, const struct widget_context *context, int rows, int page);
struct widget_outcome scroll_act(void *state, const struct widget_context *context,
                                 enum action action);
