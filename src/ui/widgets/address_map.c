/* A process's regions, each drawn from its first address to its last. One can list its ranges. */
#include "ui/widgets/registry.h"

#include "base/memory.h"
#include "ui/canvas/glyph.h"
#include "ui/widgets/draw.h"
#include "ui/widgets/selection.h"

#include <math.h>
#include <stdlib.h>

enum { ADDRESS_WIDTH = 15, AREA_WIDTH = 10, NAME_WIDTH = 22, NUMBER_WIDTH = 10, LEAST_STRIP = 16 };
enum { NUMBERS = 3, MAX_ROWS = 1 << 14 };

struct amounts {
    double start;
    double end;
    double sizes[NUMBERS]; /* in the order of `number_names` */
};

enum { RESERVED, COMMITTED, RESIDENT };
static const char *const number_names[NUMBERS] = {"reserved", "committed", "resident"};
static const char *const number_headings[NUMBERS] = {"RESERVED", "COMMITTED", "RESIDENT"};

/* A region, a sum of small ones, or one range of the region above it. */
struct map_line {
    size_t first_row;
    size_t row_count;
    bool is_range;
    double region;        /* NaN for a sum */
    struct amounts whole; /* of its region */
};

struct address_panel {
    const struct table *table;
    struct map_line *lines;
    size_t count;
    size_t capacity;
    double opened; /* the region that lists its ranges; 0 for none */
    struct selection selection;
    struct rect body;
};

/* The widths of a line's parts; 0 for one that does not fit. */
struct parts {
    int address, area, name, strip;
    int numbers[NUMBERS];
};

static double number_at(const struct table *table, const char *column, size_t row)
{
    return table_number(table_find(table, column), row);
}

static const char *text_at(const struct table *table, const char *column, size_t row)
{
    const char *text = table_text_at(table, column, row);
    return text != NULL ? text : "";
}

static struct amounts sum_rows(const struct table *table, size_t first, size_t count)
{
    struct amounts sum = {.start = number_at(table, "start", first)};
    for (size_t row = first; row < first + count; row++) {
        for (size_t i = 0; i < NUMBERS; i++) {
            sum.sizes[i] += number_at(table, number_names[i], row);
        }
        sum.end = number_at(table, "start", row) + number_at(table, "reserved", row);
    }
    return sum;
}

static void add_line(struct address_panel *panel, struct map_line line)
{
    *ARRAY_ADD(panel->lines, panel->count, panel->capacity) = line;
}

static const char *table_name_of(const struct widget_context *context)
{
    return context->panel->table != NULL ? context->panel->table : "mappings";
}

static void list_lines(struct address_panel *panel, const struct widget_context *context)
{
    const struct table *table = frame_table(context->frame, table_name_of(context));
    const size_t rows = table == NULL                 ? 0
                        : table->row_count < MAX_ROWS ? table->row_count
                                                      : MAX_ROWS;
    panel->table = table;
    panel->count = 0;
    for (size_t first = 0, end = 1; first < rows; first = end++) {
        const double region = number_at(table, "region", first);
        while (end < rows && number_at(table, "region", end) == region) {
            end++;
        }
        const struct amounts whole = sum_rows(table, first, end - first);
        add_line(panel, (struct map_line){first, end - first, false, region, whole});
        for (size_t row = first; row < end && region == panel->opened; row++) {
            add_line(panel, (struct map_line){row, 1, true, region, whole});
        }
    }
}

static struct parts share_width(int width, bool has_resident)
{
    struct parts parts = {.name = int_min(NAME_WIDTH * 2 / 3, width / 3)};
    int *const by_priority[] = {&parts.numbers[has_resident ? RESIDENT : COMMITTED],
                                &parts.numbers[RESERVED], &parts.numbers[COMMITTED], &parts.address,
                                &parts.area};
    const int wanted[] = {NUMBER_WIDTH, NUMBER_WIDTH, NUMBER_WIDTH, ADDRESS_WIDTH, AREA_WIDTH};
    int left = width - parts.name;
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        if (*by_priority[i] == 0 && left - wanted[i] >= LEAST_STRIP) {
            *by_priority[i] = wanted[i];
            left -= wanted[i];
        }
    }
    const int longer_name = int_clamp((left - LEAST_STRIP) / 3, 0, NAME_WIDTH - parts.name);
    parts.name += longer_name;
    parts.strip = left - longer_name;
    return parts;
}

static enum role area_color(const char *area)
{
    static const char *const areas[SERIES_ROLES] = {"heap",   "metaspace", "code",      "gc",
                                                    "stacks", "malloc",    "anonymous", "files"};
    size_t index = 0;
    while (index + 1 < SERIES_ROLES && !text_equals(areas[index], area)) {
        index++;
    }
    return (enum role)(ROLE_SERIES1 + index);
}

/* The kernel tells how much of a range is resident but not where, so that is shown by shade. */
static uint32_t glyph_for(const double sizes[NUMBERS])
{
    if (!(sizes[COMMITTED] > 0)) {
        return sizes[RESERVED] > 0 ? GLYPH_DOT : ' ';
    }
    const double share = sizes[RESIDENT] / sizes[COMMITTED];
    return share >= 0.9 ? GLYPH_FULL : share >= 0.1 ? GLYPH_MEDIUM_SHADE : GLYPH_LIGHT_SHADE;
}

static uint32_t glyph_between(const struct table *table, const struct map_line *line, double from,
                              double to)
{
    double sizes[NUMBERS] = {0};
    for (size_t row = line->first_row; row < line->first_row + line->row_count; row++) {
        const double start = number_at(table, "start", row) - line->whole.start;
        const double size = number_at(table, "reserved", row);
        const double overlap = fmin(start + size, to) - fmax(start, from);
        for (size_t i = 0; i < NUMBERS && overlap >= 1; i++) {
            sizes[i] += number_at(table, number_names[i], row) * overlap / size;
        }
    }
    return glyph_for(sizes);
}

/* A sum has no addresses, so its amounts are laid end to end. */
static uint32_t glyph_in_sum(const double sizes[NUMBERS], double from)
{
    return from < sizes[RESIDENT]    ? GLYPH_FULL
           : from < sizes[COMMITTED] ? GLYPH_LIGHT_SHADE
                                     : GLYPH_DOT;
}

static void draw_strip(const struct table *table, const struct map_line *line,
                       struct canvas *canvas, struct rect strip)
{
    const double step = (line->whole.end - line->whole.start) / strip.width;
    const enum role color = area_color(text_at(table, "area", line->first_row));
    for (int x = 0; x < strip.width; x++) {
        const uint32_t glyph = isnan(line->region)
                                   ? glyph_in_sum(line->whole.sizes, (x + 0.5) * step)
                                   : glyph_between(table, line, x * step, (x + 1) * step);
        canvas_put(canvas, strip.x + x, strip.y, glyph,
                   pen_of(glyph == GLYPH_DOT ? ROLE_MUTED : color));
    }
}

/* Draws into the next `width` cells of `row`, and keeps the last of them blank. */
static void draw_part(struct canvas *canvas, struct rect *row, int width, const char *text,
                      enum align align, struct pen pen)
{
    if (width > 1) {
        const int x = row->x + (align == ALIGN_RIGHT);
        canvas_label(canvas, (struct rect){x, row->y, width - 1, 1}, text, align, pen);
    }
    row->x += width;
}

static void draw_line(const struct table *table, const struct map_line *line,
                      const struct parts *parts, struct canvas *canvas, struct rect row)
{
    const struct amounts own = sum_rows(table, line->first_row, line->row_count);
    const char *area = text_at(table, "area", line->first_row);
    const char *name = text_at(table, "name", line->first_row);
    const struct pen quiet = pen_of(ROLE_MUTED);
    const struct pen pen =
        line->is_range ? quiet : draw_pen_for_quality(table->quality, pen_of(ROLE_TEXT));
    struct buffer label = {0};
    if (line->is_range) {
        buffer_printf(&label, "  at %s", unit_format(own.start - line->region, UNIT_BYTES).text);
    } else if (isnan(line->region) && parts->area == 0) {
        buffer_printf(&label, "%s: %s", area, name);
    } else {
        buffer_add_text(&label, name[0] != '\0' ? name : area);
    }
    draw_part(canvas, &row, parts->address,
              isnan(line->region) ? "" : unit_format(own.start, UNIT_ADDRESS).text, ALIGN_LEFT,
              quiet);
    draw_part(canvas, &row, parts->area, line->is_range ? "" : area, ALIGN_LEFT,
              pen_of(area_color(area)));
    draw_part(canvas, &row, parts->name, buffer_text(&label), ALIGN_LEFT, pen);
    buffer_free(&label);
    draw_strip(table, line, canvas, (struct rect){row.x, row.y, parts->strip, 1});
    row.x += parts->strip;
    for (size_t i = 0; i < NUMBERS; i++) {
        draw_part(canvas, &row, parts->numbers[i], unit_format(own.sizes[i], UNIT_BYTES).text,
                  ALIGN_RIGHT, pen);
    }
}

/* A legend that does not fit over the strips goes into the border's `note`. */
static void draw_heading(const struct parts *parts, struct canvas *canvas, struct rect row,
                         bool has_resident, char *note)
{
    const struct pen pen = pen_of(ROLE_HEADER);
    draw_part(canvas, &row, parts->address, "ADDRESS", ALIGN_LEFT, pen);
    draw_part(canvas, &row, parts->area, "AREA", ALIGN_LEFT, pen);
    draw_part(canvas, &row, parts->name, "REGION", ALIGN_LEFT, pen);
    const char *legend =
        has_resident ? "█ resident  ▒ partly  ░ committed  · reserved" : "░ committed  · reserved";
    if (canvas_measure(legend) >= parts->strip) {
        text_copy(note, WIDGET_NOTE_SIZE, has_resident ? "█ resident ░ committed" : "░ committed");
        legend = "";
    }
    draw_part(canvas, &row, parts->strip, legend, ALIGN_LEFT, pen_of(ROLE_MUTED));
    for (size_t i = 0; i < NUMBERS; i++) {
        draw_part(canvas, &row, parts->numbers[i], number_headings[i], ALIGN_RIGHT, pen);
    }
}

static void draw(void *state, const struct widget_context *context, struct canvas *canvas,
                 struct rect area)
{
    struct address_panel *panel = state;
    list_lines(panel, context);
    if (panel->count == 0) {
        const struct table *absent = frame_find_table(context->frame, table_name_of(context));
        draw_absent(canvas, area, "No map of the address space",
                    absent != NULL ? text_get(&absent->note) : NULL);
        return;
    }
    const struct rect body = {area.x, area.y + 1, area.width, area.height - 1};
    const bool scrolls = panel->count > (size_t)body.height;
    const bool has_resident = !isnan(panel->lines[0].whole.sizes[RESIDENT]);
    const struct parts parts = share_width(area.width - (scrolls ? 2 : 0), has_resident);
    panel->body = body;
    selection_fit(&panel->selection, panel->count, body.height);
    draw_heading(&parts, canvas, area, has_resident, context->note);
    for (int y = 0; y < body.height && panel->selection.top + (size_t)y < panel->count; y++) {
        draw_line(panel->table, &panel->lines[panel->selection.top + (size_t)y], &parts, canvas,
                  (struct rect){body.x, body.y + y, body.width, 1});
    }
    selection_draw(&panel->selection, canvas, body);
    selection_draw_scroll_bar(&panel->selection, canvas,
                              (struct rect){body.x + body.width - 1, body.y, 1, body.height},
                              panel->count);
}

/* Opens the selected region, or closes it, and leaves the selection on it. */
static void toggle_region(struct address_panel *panel, const struct widget_context *context)
{
    const double region = panel->lines[panel->selection.index].region;
    panel->opened = region == panel->opened ? 0 : region;
    list_lines(panel, context);
    for (size_t i = panel->count; i-- > 0;) {
        panel->selection.index = panel->lines[i].region == region ? i : panel->selection.index;
    }
}

static struct widget_outcome act(void *state, const struct widget_context *context,
                                 enum action action)
{
    struct address_panel *panel = state;
    list_lines(panel, context);
    if (action == ACTION_SELECT && panel->selection.index < panel->count) {
        panel->selection.active = true;
        toggle_region(panel, context);
        return outcome_if(true);
    }
    return outcome_if(selection_act(&panel->selection, action, panel->count));
}

static struct widget_outcome click(void *state, const struct widget_context *context,
                                   struct rect area, int x, int y)
{
    struct address_panel *panel = state;
    (void)area;
    (void)x;
    list_lines(panel, context);
    const bool hit = selection_click(&panel->selection, panel->body, y, panel->count);
    if (hit) {
        toggle_region(panel, context);
    }
    return outcome_if(hit);
}

static size_t hints(const void *state, const struct widget_context *context,
                    struct widget_hint *out)
{
    (void)state;
    out[0] = (struct widget_hint){ACTION_SELECT, "ranges"};
    out[1] = (struct widget_hint){ACTION_NMT_DETAIL, "NMT detail"};
    return context->status.growing && frame_table(context->frame, "native") != NULL ? 2 : 1;
}

static void release(void *state)
{
    free(((struct address_panel *)state)->lines);
}

const struct widget_ops address_map_widget = {
    .least = {36, 3},
    .state_size = sizeof(struct address_panel),
    .release = release,
    .draw = draw,
    .act = act,
    .click = click,
    .hints = hints,
};
