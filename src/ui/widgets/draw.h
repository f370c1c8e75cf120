/* What widgets share, so that a value, a bar or a lack of data looks the same everywhere. */
#pragma once

#include "ui/widgets/widget.h"

struct shown {
    char text[48];
};

/* "162 MiB"; "~162 MiB" for an estimate; ">=162 MiB"; "162 MiB*" when stale; "n/a". */
struct shown show_number(double number, enum unit unit, enum quality quality);
/* The text of a reading, whether number or text. It lives in `room` or in the reading. */
const char *show_reading(struct reading reading, struct shown *room);
/* `pen` for a value that is present and fresh; else a quieter one. */
struct pen draw_pen_for_quality(enum quality quality, struct pen pen);
/* In the first row of `area`. A number that does not fit is never cut: it becomes "#"s. */
int draw_reading(struct canvas *canvas, struct rect area, struct reading reading, enum align align,
                 struct pen pen);

/* The local clock at `uptime`, as "14:02:31.2" with `decimals` 1; with no clock, the uptime. */
struct shown show_clock(const struct frame *frame, double uptime, int decimals);

/* A panel with no data: `what` is missing, and `why` is a note, "cause; remedy". It may be NULL. */
void draw_absent(struct canvas *canvas, struct rect area, const char *what, const char *why);

/* A bar in the first row of `area`, filled to `share`: half as high as a cell, and on a track. */
void draw_meter(struct canvas *canvas, struct rect area, double share, enum role color);
/* Fills `area` from the bottom up, in eighths of a cell. */
void draw_column(struct canvas *canvas, struct rect area, double share, enum role color);
/* Blocks from 0 to `top` over all rows of `area`, one value a column, ending at its right. NaN is
 * a gap; `top` NaN takes the greatest value. */
void draw_sparkline(struct canvas *canvas, struct rect area, const double *values, size_t count,
                    double top, enum role color);

/* The colour of the last threshold that `number` has crossed, or `otherwise`. */
enum role threshold_color(struct session *session, const struct threshold *thresholds, size_t count,
                          double number, enum role otherwise);
/* "!" for a warning and "!!" for a critical colour, so that colour is never alone; else "". */
const char *draw_severity_mark(enum role color);

void draw_add_key(struct legend_keys *keys, uint32_t glyph, const char *name, enum role color);
/* As many as fit. Returns the columns drawn. */
int draw_keys(struct canvas *canvas, struct rect row, const struct legend_keys *keys);

/* Labels under a plot whose columns share `axis` equally: "-60s  -30s  now", or the clock. */
void draw_time_axis(struct canvas *canvas, struct rect row, const struct widget_context *context,
                    struct axis axis);
/* The time at the end of column `x` of such a plot, for a click. */
double time_axis_at(struct rect plot, struct axis axis, int x);
/* A seek to that time, if the click was on the plot. */
struct widget_outcome time_axis_click(struct rect plot, struct axis axis, int x, int y);

/* "what: cause; remedy". A row that is too short for that keeps the remedy, not the cause. */
void draw_reason(struct canvas *canvas, struct rect row, const char *what, const char *why,
                 enum align align);
