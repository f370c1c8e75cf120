#include "ui/widgets/table/grid.h"

#include "base/memory.h"
#include "ui/canvas/glyph.h"
#include "ui/widgets/draw.h"
#include "ui/widgets/table/row_stack.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

/* Keeps a sparkline from touching the one above. */
#define HEADROOM (8.0 / 7)

enum {
    BAR_LEAST = 5,
    NAME_SLACK = 12,
    TEXT_LEAST = 10,
    TEXT_MOST = 200,
    MIXED_LEAST = 12,
    MIXED_MOST = 44,
    BAR_WANTED = 9,
    BAR_MOST = 25,
    TRAIL_LEAST = 10,
    TRAIL_WANTED = 14,
    STATES_WIDTH = 23, /* "150 blocked, 40 running" */
    MARKER_WIDTH = 2,
    COUNT_WIDTH = 7, /* " (5000)" */
    MEASURED_LINES = 512,
};

/* The first column of text carries the names of groups. */
static size_t name_column(const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->column_count; i++) {
        if (sheet->fields[i].is_text && sheet->fields[i].wanted) {
            return i;
        }
    }
    return 0;
}

static bool is_grouped(const struct sheet *sheet)
{
    return sheet->group_field != NO_FIELD;
}

/* By unit rather than by value, so that columns stand still. */
static int number_width(const struct sheet_column *field)
{
    static const int widths[UNIT_LIMIT] = {
        [UNIT_NONE] = 7,        [UNIT_COUNT] = 5,
        [UNIT_BYTES] = 8,       [UNIT_SECONDS] = 7,
        [UNIT_RATIO] = 6,       [UNIT_PER_SECOND] = 7,
        [UNIT_ADDRESS] = 14,    [UNIT_TICKS] = 12,
        [UNIT_NANOSECONDS] = 7, [UNIT_BYTES_PER_SECOND] = 10,
    };
    static const int marks[QUALITY_LIMIT] = {
        [QUALITY_STALE] = 1, [QUALITY_ESTIMATE] = 1, [QUALITY_LOWER_BOUND] = 2};
    if (!field->present) {
        return 3;
    }
    return int_max(widths[field->unit], 5) + marks[field->quality] + field->is_signed +
           (field->column.threshold_count > 0 ? 1 : 0);
}

/* "worker-* (8)" */
static int summary_width(const struct outline_line *line)
{
    return canvas_measure(line->name) + snprintf(NULL, 0, " (%u)", line->member_count);
}

static int text_width(const struct grid *grid, const struct sheet_column *field, bool has_names)
{
    const bool has_total = has_names && grid->sheet->panel->total;
    int widest = has_total ? summary_width(&grid->outline->total) : 3;
    for (size_t i = 0; i < grid->outline->count && i < MEASURED_LINES; i++) {
        const struct outline_line *line = &grid->outline->lines[i];
        const char *text = field->texts[line->row];
        if (has_names && line->kind == LINE_GROUP) {
            widest = int_max(widest, canvas_measure(line->name) + COUNT_WIDTH);
        } else if (line->kind == LINE_GROUP && text == NULL) {
            char states[NAME_MAX_SIZE];
            sheet_count_states(field, line->members, line->member_count, states, sizeof states);
            widest = int_max(widest, states[0] != '\0' ? STATES_WIDTH : 0);
        } else if (text != NULL) {
            const int indent = has_names && line->kind == LINE_MEMBER ? MARKER_WIDTH : 0;
            widest = int_max(widest, canvas_measure(text) + indent);
        }
    }
    return int_min(widest, TEXT_MOST) + (has_names && is_grouped(grid->sheet) ? MARKER_WIDTH : 0);
}

/* With the arrow of the sorted column. */
static int label_width(const struct grid *grid, size_t column)
{
    return canvas_measure(grid->sheet->fields[column].label) + (grid->sorting.field == (int)column);
}

static bool has_other_text(const struct sheet *sheet, size_t after)
{
    for (size_t i = after + 1; i < sheet->column_count; i++) {
        if (sheet->fields[i].is_text && sheet->fields[i].wanted && sheet->fields[i].present) {
            return true;
        }
    }
    return false;
}

static struct slot natural_slot(const struct grid *grid, size_t column, int room)
{
    const struct sheet_column *field = &grid->sheet->fields[column];
    const bool has_names = column == name_column(grid->sheet);
    const int label = label_width(grid, column);
    if (field->is_text) {
        const int indent = has_names && is_grouped(grid->sheet) ? MARKER_WIDTH : 0;
        const int wanted = int_max(text_width(grid, field, has_names), label + indent);
        /* One long name must not cut every other text. */
        const bool shares = has_names && has_other_text(grid->sheet, column);
        const int least = int_max(label, !has_names ? TEXT_LEAST
                                         : shares   ? room / 3
                                                    : room * 9 / 20);
        return (struct slot){.least = int_min(wanted, least),
                             .wanted =
                                 shares ? int_min(wanted, int_max(least, room * 9 / 20)) : wanted,
                             .most = wanted + (has_names ? NAME_SLACK : 0)};
    }
    if (field->column.style == COLUMN_SPARKLINE && field->present) {
        return (struct slot){
            .least = int_max(label, TRAIL_LEAST), .wanted = TRAIL_WANTED, .most = TRAIL_LENGTH};
    }
    if (sheet_mixes_units(grid->sheet, field)) {
        const bool has_texts = expression_facts(field->column.value)->shape == EXPRESSION_PLAIN;
        return (struct slot){.least = int_max(label, MIXED_LEAST),
                             .wanted = has_texts ? 20 : 0,
                             .most = has_texts ? MIXED_MOST : 0};
    }
    const int number = int_max(number_width(field), label);
    const bool bar = field->column.style == COLUMN_BAR && field->present;
    return (struct slot){.least = number,
                         .useful = number + (bar ? 1 + BAR_LEAST : 0),
                         .wanted = number + (bar ? BAR_WANTED : 0),
                         .most = number + (bar ? BAR_MOST : 0)};
}

int grid_lay_out(const struct grid *grid, int width)
{
    const struct sheet *sheet = grid->sheet;
    int full_width = -COLUMN_GAP;
    for (size_t i = 0; i < sheet->column_count; i++) {
        const struct sheet_column *field = &sheet->fields[i];
        struct slot *slot = &grid->slots[i];
        if (!field->wanted || (field->column.optional && !field->present)) {
            *slot = (struct slot){0};
            continue;
        }
        *slot = field->column.width > 0 ? (struct slot){.least = field->column.width}
                                        : natural_slot(grid, i, width);
        slot->priority =
            field->present ? field->column.priority : int_min(field->column.priority, -1);
        if (i == name_column(sheet) || (int)i == grid->sorting.field) {
            slot->priority = i == name_column(sheet) ? INT_MAX : INT_MAX - 1;
        }
        full_width += int_max(slot->least, slot->wanted) + COLUMN_GAP;
    }
    widths_share(grid->slots, sheet->column_count, width);
    return int_max(full_width, 0);
}

const char *grid_cut_text(const struct grid *grid, size_t column, const struct outline_line *line)
{
    const struct sheet_column *field = &grid->sheet->fields[column];
    int room = grid->slots[column].width;
    if (!field->is_text || room == 0) {
        return NULL;
    }
    const char *text = field->texts[line->row];
    if (column == name_column(grid->sheet) && is_grouped(grid->sheet)) {
        room -= MARKER_WIDTH * (line->kind == LINE_MEMBER ? 2 : 1);
        if (line->name != NULL) {
            return summary_width(line) > room ? line->name : NULL;
        }
    }
    return text != NULL && canvas_measure(text) > room ? text : NULL;
}

static struct rect cell_area(const struct grid *grid, size_t column, struct rect row)
{
    return (struct rect){row.x + grid->slots[column].x, row.y, grid->slots[column].width, 1};
}

/* Cuts off the part of a cell that holds its number, and leaves the rest for a bar. */
static struct rect cut_number(const struct grid *grid, size_t column, struct rect *cell)
{
    const struct sheet_column *field = &grid->sheet->fields[column];
    const bool has_bar = field->column.style == COLUMN_BAR && field->present;
    const int width = int_max(number_width(field), label_width(grid, column));
    const struct rect number = rect_cut_left(cell, has_bar ? width : cell->width);
    rect_cut_left(cell, 1);
    return number;
}

void grid_draw_header(const struct grid *grid, struct canvas *canvas, struct rect row)
{
    const struct sheet *sheet = grid->sheet;
    canvas_fill(canvas, row, ' ', pen_of(ROLE_HEADER));
    for (size_t i = 0; i < sheet->column_count; i++) {
        const struct sheet_column *field = &sheet->fields[i];
        const bool sorted = grid->sorting.field == (int)i;
        const char *arrow = grid->sorting.descending ? "▼" : "▲";
        const bool left = field->is_text || field->column.style == COLUMN_SPARKLINE;
        char label[sizeof field->label + 8];
        snprintf(label, sizeof label, "%s%s%s", sorted && !left ? arrow : "", field->label,
                 sorted && left ? arrow : "");
        struct rect cell = cell_area(grid, i, row);
        rect_cut_left(&cell, i == name_column(sheet) && is_grouped(sheet) ? MARKER_WIDTH : 0);
        canvas_label(canvas, left ? cell : cut_number(grid, i, &cell), label,
                     field->is_text ? ALIGN_LEFT : ALIGN_RIGHT,
                     sorted ? pen_bold(ROLE_HEADER) : pen_of(ROLE_HEADER));
    }
}

/* What the cells of one column share while they are drawn. */
struct column_painter {
    const struct grid *grid;
    struct session *session;
    struct canvas *canvas;
    const struct sheet_column *field;
    size_t column;
    enum role color;
    const struct outline_line *lines;
    size_t seconds; /* in each of its sparklines */
    double top;     /* the full scale of its bars or sparklines */
};

/* As many last words of `name` as fit in `most` bytes, or else its serial number, or else "". */
static const char *ending_of(const char *name, size_t length, size_t most)
{
    const char *const end = name + length;
    const char *const earliest = end - most;
    const char *word = strpbrk(earliest - 1, "-.#:_/");
    if (word != NULL && word + 1 < end) {
        return word + 1;
    }
    const char *digits = end;
    while (digits > earliest && digits[-1] >= '0' && digits[-1] <= '9') {
        digits--;
    }
    return digits;
}

/*
 * Threads, counters and methods differ at the ends of their names, so a long name loses its middle.
 * Draws the end, and returns the columns that it took from `cell`.
 */
static int keep_ending(struct canvas *canvas, const char *name, struct rect *cell, struct pen pen)
{
    const size_t length = strlen(name);
    if (cell->width < 2 || length <= (size_t)cell->width || canvas_measure(name) <= cell->width) {
        return 0;
    }
    const char *ending = ending_of(name, length, (size_t)(cell->width - 1) / 2);
    return canvas_label(canvas, rect_cut_right(cell, canvas_measure(ending)), ending, ALIGN_LEFT,
                        pen);
}

static void draw_summary_name(const struct column_painter *painter, const struct outline_line *line,
                              struct rect cell)
{
    char count[16];
    const int count_width = snprintf(count, sizeof count, " (%u)", line->member_count);
    const int room = cell.width;
    cell.width -= room > 2 * count_width ? count_width : 0;
    const struct pen pen = pen_bold(ROLE_STRONG);
    int drawn = keep_ending(painter->canvas, line->name, &cell, pen);
    drawn += canvas_label(painter->canvas, cell, line->name, ALIGN_LEFT, pen);
    if (drawn + count_width <= room) {
        canvas_text(painter->canvas, cell.x + drawn, cell.y, count, pen_of(ROLE_MUTED));
    }
}

/* False when it has drawn the whole cell. */
static bool draw_indent(const struct column_painter *painter, const struct outline_line *line,
                        struct rect *cell)
{
    if (line->kind == LINE_GROUP) {
        canvas_put(painter->canvas, cell->x, cell->y, line->open ? GLYPH_DOWN : GLYPH_RIGHT,
                   pen_of(ROLE_ACCENT));
    } else if (line->kind == LINE_MEMBER) {
        canvas_put(painter->canvas, cell->x, cell->y, GLYPH_VERTICAL, pen_of(ROLE_BORDER));
        rect_cut_left(cell, MARKER_WIDTH);
    }
    rect_cut_left(cell, is_grouped(painter->grid->sheet) ? MARKER_WIDTH : 0);
    if (line->name != NULL) {
        draw_summary_name(painter, line, *cell);
    }
    return line->name == NULL;
}

/* The column's `max`. One that reads the row is summed over a group. */
static double stated_max(const struct column_painter *painter, const struct outline_line *line)
{
    const struct expression *max = painter->field->column.max;
    if ((expression_facts(max)->reads & READS_ROW) == 0) {
        return session_value(painter->session, max).number;
    }
    double sum = 0;
    for (size_t i = 0; i < line->member_count; i++) {
        sum += expression_evaluate_row(max, session_frame(painter->session),
                                       painter->grid->sheet->rows.table, line->members[i])
                   .number;
    }
    return sum;
}

static void draw_trail(const struct column_painter *painter, const struct outline_line *line,
                       struct rect cell)
{
    if (line->kind == LINE_TOTAL) {
        return; /* it would not share the scale of the others */
    }
    const size_t count = painter->seconds;
    double *points = painter->grid->trails + (size_t)(line - painter->lines) * count;
    double low = NAN;
    double high = NAN;
    for (size_t i = 0; i < count; i++) {
        low = fmin(low, points[i]);
        high = fmax(high, points[i]);
    }
    /* Rows of different units share no scale: each shows its own rise and fall. */
    const double shared =
        painter->field->column.max != NULL ? stated_max(painter, line) : painter->top;
    const double base = isnan(shared) ? low : 0;
    for (size_t i = 0; i < count; i++) {
        points[i] -= base;
    }
    const double top = isnan(shared) ? high - low : fmax(shared, high);
    draw_sparkline(painter->canvas, cell, points, count, top * HEADROOM, painter->color);
}

static void draw_number(const struct column_painter *painter, const struct outline_line *line,
                        struct reading reading, struct rect cell)
{
    const struct view_column *column = &painter->field->column;
    const enum role color = threshold_color(painter->session, column->thresholds,
                                            column->threshold_count, reading.number, ROLE_LIMIT);
    struct pen pen = pen_of(reading.number == 0 ? ROLE_MUTED : ROLE_TEXT);
    pen = line->kind == LINE_TOTAL ? pen_bold(ROLE_STRONG) : pen;
    pen = color != ROLE_LIMIT ? pen_bold(color) : pen;
    const struct rect number = cut_number(painter->grid, painter->column, &cell);
    const int drawn = draw_reading(painter->canvas, number, reading, ALIGN_RIGHT, pen);
    if (color != ROLE_LIMIT) {
        const struct rect before = {number.x - 1, number.y, number.width - drawn + 1, 1};
        canvas_label(painter->canvas, before, draw_severity_mark(color), ALIGN_RIGHT, pen);
    }
    if (cell.width >= BAR_LEAST && line->kind != LINE_TOTAL) {
        const double top = column->max != NULL ? stated_max(painter, line) : painter->top;
        draw_meter(painter->canvas, cell, top > 0 ? reading.number / top : 0,
                   color != ROLE_LIMIT ? color : painter->color);
    }
}

static const char *without_package(const struct sheet_column *field, const char *text, int width)
{
    const char *subject = expression_facts(field->column.value)->subject;
    const char *dot = strrchr(text, '.');
    const bool is_class = subject != NULL && text_equals(subject, "class");
    return is_class && dot != NULL && canvas_measure(text) > width ? dot + 1 : text;
}

static void draw_cell(const struct column_painter *painter, const struct outline_line *line,
                      struct rect cell)
{
    const struct grid *grid = painter->grid;
    const struct sheet_column *field = painter->field;
    const bool has_names = painter->column == name_column(grid->sheet);
    if (has_names && !draw_indent(painter, line, &cell)) {
        return;
    }
    struct reading reading = sheet_cell(grid->sheet, field, line->row);
    char text[2 * NAME_MAX_SIZE] = "";
    /* Its group has said that name already. */
    if (has_names && line->kind == LINE_MEMBER &&
        (int)painter->column == grid->sheet->group_field) {
        row_stack_difference(grid->sheet, line, text, sizeof text);
    } else if (line->kind == LINE_GROUP) {
        sheet_count_states(field, line->members, line->member_count, text, sizeof text);
    }
    reading.text = text[0] != '\0' ? text : reading.text;
    if (field->is_text && reading.text != NULL) {
        reading.text = without_package(field, reading.text, cell.width);
        if (has_names && line->kind != LINE_TOTAL) {
            keep_ending(painter->canvas, reading.text, &cell, pen_of(ROLE_TEXT));
        }
        search_draw(grid->search, painter->canvas, cell,
                    line->kind != LINE_TOTAL ? reading.text : "",
                    pen_of(has_names ? ROLE_TEXT : ROLE_MUTED));
    } else if (reading.text != NULL) {
        canvas_label(painter->canvas, cell, reading.text, ALIGN_RIGHT, pen_of(ROLE_INFO));
    } else if (field->column.style == COLUMN_SPARKLINE && field->present) {
        draw_trail(painter, line, cell);
    } else if (reading.quality != QUALITY_ABSENT) {
        draw_number(painter, line, reading, cell);
    } else if (line->name == NULL || !field->present) {
        canvas_label(painter->canvas, cut_number(grid, painter->column, &cell),
                     field->present ? "-" : "n/a", field->is_text ? ALIGN_LEFT : ALIGN_RIGHT,
                     pen_of(ROLE_ABSENT));
    }
}

static double bar_scale(const struct grid *grid, const struct sheet_column *field)
{
    double top = field->unit == UNIT_RATIO ? 1 : 0;
    for (size_t i = 0; i < grid->outline->count; i++) {
        top = fmax(top, field->numbers[grid->outline->lines[i].row]);
    }
    return top;
}

/* Fills the grid's `trails`, and returns their greatest point. */
static double gather_trails(struct grid *grid, const struct column_painter *painter, size_t count)
{
    const size_t seconds = painter->seconds;
    ARRAY_GROW(grid->trails, grid->trail_capacity, count * seconds);
    for (size_t i = 0; i < count; i++) {
        const struct outline_line *line = &painter->lines[i];
        sheet_trail(grid->sheet, painter->field, line->members,
                    line->kind != LINE_TOTAL ? line->member_count : 0, grid->trails + i * seconds,
                    seconds);
    }
    double top = 0;
    for (size_t i = 0; i < count * seconds; i++) {
        top = grid->trails[i] > top ? grid->trails[i] : top;
    }
    return sheet_mixes_units(grid->sheet, painter->field) ? (double)NAN : top;
}

void grid_draw_lines(struct grid *grid, struct session *session, struct canvas *canvas,
                     struct rect area, const struct outline_line *lines, size_t count)
{
    int bars = 0;
    for (size_t column = 0; column < grid->sheet->column_count; column++) {
        const struct sheet_column *field = &grid->sheet->fields[column];
        /* Each bar has a colour of its own, which the sparklines after it share. */
        bars += field->column.style == COLUMN_BAR ? 1 : 0;
        if (grid->slots[column].width == 0) {
            continue;
        }
        struct column_painter painter = {
            .grid = grid,
            .session = session,
            .canvas = canvas,
            .field = field,
            .column = column,
            .lines = lines,
            .seconds = (size_t)int_min(grid->slots[column].width, TRAIL_LENGTH),
            .color = (enum role)(ROLE_SERIES1 + int_max(bars - 1, 0) % SERIES_ROLES),
        };
        if (field->column.style == COLUMN_BAR) {
            painter.top = bar_scale(grid, field);
        } else if (field->column.style == COLUMN_SPARKLINE) {
            painter.top = gather_trails(grid, &painter, count);
        }
        for (size_t i = 0; i < count; i++) {
            draw_cell(&painter, &lines[i], cell_area(grid, column, rect_row(area, (int)i)));
        }
    }
}
