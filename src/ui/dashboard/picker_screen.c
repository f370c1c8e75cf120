#include "ui/dashboard/picker_screen.h"

#include "base/memory.h"
#include "base/text.h"
#include "ui/dashboard/overlay.h"
#include "ui/draw.h"
#include "ui/screen.h"

#include <math.h>
#include <stdio.h>

enum field { PID, NAME, USER, VERSION, COLLECTOR, UPTIME, RSS, HEAP, HEAP_MAX, METER, FIELD_LIMIT };

enum { GAP = 2, DETAIL_ROWS = 3, WIDEST_NAME = 48, WIDEST_METER = 30 };

static const struct {
    const char *heading;
    int width;
    enum align align;
    int least_room; /* it is left out of a narrower list */
} fields[FIELD_LIMIT] = {
    [PID] = {"PID", 7, ALIGN_RIGHT, 0},
    [NAME] = {"Name", 0, ALIGN_LEFT, 0},
    [USER] = {"User", 10, ALIGN_LEFT, 92},
    [VERSION] = {"JDK", 9, ALIGN_LEFT, 104},
    [COLLECTOR] = {"Collector", 10, ALIGN_LEFT, 64},
    [UPTIME] = {"Up", 7, ALIGN_RIGHT, 72},
    [RSS] = {"RSS", 8, ALIGN_RIGHT, 50},
    [HEAP] = {"Heap", 8, ALIGN_RIGHT, 32},
    [HEAP_MAX] = {"Max", 8, ALIGN_RIGHT, 42},
    [METER] = {"", 8, ALIGN_LEFT, 114},
};

/* The name takes the room that is left, and then the meter does. */
static void lay_out(int room, int widths[FIELD_LIMIT])
{
    int spare = room + GAP;
    for (enum field field = 0; field < FIELD_LIMIT; field++) {
        const bool shown = room >= fields[field].least_room;
        widths[field] = shown ? fields[field].width : 0;
        spare -= shown ? widths[field] + GAP : 0;
    }
    widths[NAME] = int_min(spare, WIDEST_NAME);
    if (widths[METER] > 0) {
        widths[METER] = int_min(widths[METER] + spare - widths[NAME], WIDEST_METER);
    }
}

static const char *field_text(const struct candidate *process, enum field field,
                              struct formatted *room)
{
    const char *const texts[FIELD_LIMIT] = {
        [NAME] = process->name,
        [USER] = process->user,
        [VERSION] = process->version,
        [COLLECTOR] = process->collector,
    };
    const double numbers[FIELD_LIMIT] = {
        [PID] = process->pid,        [UPTIME] = floor(process->uptime), [RSS] = process->rss,
        [HEAP] = process->heap_used, [HEAP_MAX] = process->heap_max,
    };
    if (texts[field] != NULL) {
        return texts[field][0] != '\0' ? texts[field] : "n/a";
    }
    *room = unit_format(numbers[field], field == PID      ? UNIT_NONE
                                        : field == UPTIME ? UNIT_SECONDS
                                                          : UNIT_BYTES);
    return room->text;
}

static void draw_process(struct canvas *canvas, struct rect row, const int *widths,
                         const struct candidate *process)
{
    for (enum field field = 0; field < FIELD_LIMIT; field++) {
        if (field > USER && !process->readable) {
            char reason[ERROR_PART_SIZE + 2];
            snprintf(reason, sizeof reason, "! %s", process->problem.cause);
            canvas_label(canvas, row, reason, ALIGN_LEFT, pen_of(ROLE_WARNING));
            return;
        }
        const struct rect cell = rect_cut_left(&row, widths[field]);
        rect_cut_left(&row, widths[field] > 0 ? GAP : 0);
        struct formatted room;
        if (field != METER) {
            canvas_label(canvas, cell, field_text(process, field, &room), fields[field].align,
                         pen_of(field == NAME ? ROLE_STRONG : ROLE_TEXT));
        } else if (process->heap_used >= 0 && process->heap_max > 0) {
            draw_meter(canvas, cell, process->heap_used / process->heap_max, ROLE_SERIES1);
        }
    }
}

static void draw_headings(struct canvas *canvas, struct rect row, const int *widths)
{
    for (enum field field = 0; field < FIELD_LIMIT; field++) {
        canvas_label(canvas, rect_cut_left(&row, widths[field]), fields[field].heading,
                     fields[field].align, pen_of(ROLE_HEADER));
        rect_cut_left(&row, widths[field] > 0 ? GAP : 0);
    }
}

static void scroll_to_selection(struct picker_list *list, size_t rows)
{
    const size_t last_top = list->found.count > rows ? list->found.count - rows : 0;
    list->top = list->top < last_top ? list->top : last_top;
    if (list->selected < list->top) {
        list->top = list->selected;
    } else if (rows > 0 && list->selected >= list->top + rows) {
        list->top = list->selected + 1 - rows;
    }
}

static void draw_processes(struct picker_list *list, struct canvas *canvas, struct rect area)
{
    int widths[FIELD_LIMIT];
    lay_out(area.width, widths);
    draw_headings(canvas, rect_cut_top(&area, 1), widths);
    const struct error *problem = &list->found.items[list->selected].problem;
    if (problem->cause[0] != '\0' && area.height > DETAIL_ROWS) {
        char line[ERROR_LINE_SIZE];
        canvas_paragraph(canvas, rect_cut_bottom(&area, DETAIL_ROWS),
                         error_line(problem, line, sizeof line), ALIGN_LEFT, pen_of(ROLE_WARNING));
    }
    list->rows = area;
    scroll_to_selection(list, (size_t)area.height);
    for (int y = 0; y < area.height && list->top + (size_t)y < list->found.count; y++) {
        const struct rect row = rect_row(area, y);
        draw_process(canvas, row, widths, &list->found.items[list->top + (size_t)y]);
        if (list->top + (size_t)y == list->selected) {
            canvas_text(canvas, row.x - 1, row.y, ">", pen_bold(ROLE_ACCENT));
            canvas_highlight(canvas, rect_inset(row, -1, 0), ROLE_SELECTED);
        }
    }
}

static void draw_empty(const struct picker_list *list, struct canvas *canvas, struct rect area)
{
    const bool filtered = list->total > 0;
    rect_cut_top(&area, area.height / 3);
    canvas_label(canvas, rect_cut_top(&area, 2),
                 filtered ? "No process matches the filter" : "No JVM is running here",
                 ALIGN_CENTER, pen_bold(ROLE_STRONG));
    canvas_paragraph(canvas, rect_inset(area, area.width / 8, 0),
                     filtered ? "Esc clears it."
                              : "One that starts will appear. Inside a container, or where /proc "
                                "hides other users, only some processes can be seen: try on the "
                                "host, as root. To see heaptop at work, run: heaptop demo",
                     ALIGN_CENTER, pen_of(ROLE_MUTED));
}

static void draw_footer(const struct picker_list *list, const struct console *console,
                        struct canvas *canvas, int y)
{
    const struct widget_hint hints[] = {
        {ACTION_SELECT, "watch"},
        {ACTION_FILTER, "filter"},
        {ACTION_CANCEL, list->filter[0] != '\0' ? "clear filter"
                        : list->can_go_back     ? "back"
                                                : NULL},
        {ACTION_HELP, "help"},
        {ACTION_QUIT, "quit"},
    };
    if (list->typing) {
        int x = canvas_text(canvas, 1, y, "Filter: ", pen_of(ROLE_KEY));
        x = canvas_text(canvas, x, y, list->filter, pen_of(ROLE_TEXT));
        canvas_put(canvas, x, y, ' ', (struct pen){.emphasis = ATTRIBUTE_REVERSE});
        return;
    }
    for (int i = 0, x = 1; i < (int)COUNT_OF(hints); i++) {
        if (hints[i].label != NULL) {
            x = canvas_text(canvas, x, y, console_key(console, hints[i].action).text,
                            pen_of(ROLE_KEY));
            x = canvas_printf(canvas, x, y, pen_of(ROLE_MUTED), " %s  ", hints[i].label);
        }
    }
}

void picker_draw(struct picker_list *list, const struct console *console, struct canvas *canvas)
{
    struct rect area = canvas_bounds(canvas);
    list->rows = (struct rect){0};
    if (area.width < SCREEN_MIN_WIDTH || area.height < SCREEN_MIN_HEIGHT) {
        canvas_paragraph(canvas, area, "too small", ALIGN_LEFT, pen_of(ROLE_TEXT));
        return;
    }
    const int x = canvas_text(canvas, 1, 0, "heaptop", pen_bold(ROLE_ACCENT));
    canvas_printf(canvas, x + GAP, 0, pen_of(ROLE_TEXT), "%zu JVM%s on this host", list->total,
                  list->total == 1 ? "" : "s");
    rect_cut_top(&area, 1);
    draw_footer(list, console, canvas, rect_cut_bottom(&area, 1).y);

    char title[sizeof list->filter + 32];
    snprintf(title, sizeof title, "Processes%s%s", list->filter[0] != '\0' ? " matching " : "",
             list->filter);
    canvas_box(canvas, area, title, pen_of(ROLE_BORDER), pen_of(ROLE_TITLE));
    if (list->found.count > 0) {
        draw_processes(list, canvas, rect_inset(area, 2, 1));
    } else {
        draw_empty(list, canvas, rect_inset(area, 2, 1));
    }
    if (notices_current(&console->notices) != NULL) {
        overlay_notice(canvas, notices_current(&console->notices));
    }
}
