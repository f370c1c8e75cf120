#include "ui/widgets/draw.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define LAST_CLOCK_TIME 2.5e11 /* within the year 9999 */

enum { DAY = 86400, COLUMNS_PER_LABEL = 11 };

static bool local_clock(double time, struct tm *parts)
{
    const bool sane = time >= 0 && time < LAST_CLOCK_TIME;
    const time_t seconds = sane ? (time_t)time : 0;
    return sane && localtime_r(&seconds, parts) != NULL;
}

struct shown show_clock(const struct frame *frame, double uptime, int decimals)
{
    struct shown shown = {"n/a"};
    struct tm parts;
    const double time = frame->time + (uptime - frame->uptime);
    decimals = int_clamp(decimals, 0, 6);
    if (local_clock(time, &parts)) {
        const size_t length = strftime(shown.text, sizeof shown.text, "%H:%M:%S", &parts);
        if (decimals > 0) {
            snprintf(shown.text + length, sizeof shown.text - length, ".%0*d", decimals,
                     (int)((time - floor(time)) * pow(10, decimals)));
        }
    } else if (fabs(uptime) < LAST_CLOCK_TIME) {
        snprintf(shown.text, sizeof shown.text, "%.*fs", decimals, uptime);
    }
    return shown;
}

static double label_step(double least)
{
    static const double steps[] = {0.1, 0.2, 0.5, 1,   2,    5,    10,   15,    30,    60,
                                   120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (steps[i] >= least) {
            return steps[i];
        }
    }
    return ceil(least / DAY) * DAY;
}

static struct shown show_ago(double seconds, double step)
{
    struct shown shown = {"now"};
    const double size = step >= DAY ? DAY : step >= 3600 ? 3600 : step >= 60 ? 60 : 1;
    const char *letter = step >= DAY ? "d" : step >= 3600 ? "h" : step >= 60 ? "m" : "s";
    if (seconds > 0) {
        snprintf(shown.text, sizeof shown.text, "-%g%s", seconds / size, letter);
    }
    return shown;
}

/* Labels count back from the right edge, so they stand still while the plot scrolls. */
void draw_time_axis(struct canvas *canvas, struct rect row, const struct widget_context *context,
                    struct axis axis)
{
    const double span = axis.width * (double)axis.count;
    if (rect_is_empty(row) || !(span > 0) || !isfinite(span)) {
        return;
    }
    const double step = label_step(span * COLUMNS_PER_LABEL / row.width);
    const bool live = context->status.following && context->status.growing;
    const struct shown last =
        live ? show_ago(0, step) : show_clock(context->frame, context->status.position, step < 1);
    int free_until = row.x + row.width;
    for (int i = 0; i * step <= span * 1.001; i++) {
        const struct shown label = i == 0 ? last : show_ago(i * step, step);
        const int width = (int)strlen(label.text);
        const int middle = row.x + (int)lround(row.width * (1 - i * step / span));
        const int x = int_clamp(middle - width / 2, row.x, row.x + row.width - width);
        if (x + width <= free_until) {
            canvas_text(canvas, x, row.y, label.text, pen_of(ROLE_MUTED));
            free_until = x - 2;
        }
    }
}

double time_axis_at(struct rect plot, struct axis axis, int x)
{
    const double share = (double)(x - plot.x + 1) / int_max(plot.width, 1);
    return axis.start + axis.width * (double)axis.count * fmax(0, fmin(share, 1));
}

struct widget_outcome time_axis_click(struct rect plot, struct axis axis, int x, int y)
{
    return (struct widget_outcome){.kind =
                                       rect_contains(plot, x, y) ? OUTCOME_SEEK : OUTCOME_HANDLED,
                                   .time = time_axis_at(plot, axis, x)};
}
