/* Any table of the frame, or its raw counters, to be sorted, searched and scrolled. */
#include "base/memory.h"
#include "session/playback/baseline.h"
#include "ui/widgets/draw.h"
#include "ui/widgets/registry.h"
#include "ui/widgets/selection.h"
#include "ui/widgets/table/footnotes.h"
#include "ui/widgets/table/row_stack.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A footnote never takes the place of one of the first few lines. */
enum { LINES_BEFORE_NOTES = 3 };

struct table_panel {
    struct sheet sheet;
    struct outline outline;
    struct search search;
    struct grid grid;
    struct sorting sorting; /* as chosen; the grid has the one in force */
    struct selection selection;
    uint64_t selected_key;
    struct rect body; /* where the lines were last drawn */
    struct opened_stack opened;

    /* What the sheet and the outline were made from. */
    const struct session *session;
    uint64_t frame_stamp;
    double history_time;
    char filter[WIDGET_FILTER_SIZE];
    bool rearranged;
};

static void sort_by(struct table_panel *table, int field, enum order order)
{
    const bool is_number = field != NO_FIELD && !table->sheet.fields[field].is_text;
    table->sorting = (struct sorting){
        .field = field,
        .descending = order == ORDER_AUTO ? is_number : order == ORDER_DESCENDING,
    };
    table->rearranged = true;
}

static void table_init(void *state, const struct panel *panel)
{
    struct table_panel *table = state;
    sheet_init(&table->sheet, panel);
    table->grid = (struct grid){
        .sheet = &table->sheet,
        .outline = &table->outline,
        .search = &table->search,
        .slots = memory_alloc(table->sheet.column_count + 1, sizeof *table->grid.slots),
    };
    sort_by(table, table->sheet.sort_field, panel->order);
}

static void table_release(void *state)
{
    struct table_panel *table = state;
    sheet_free(&table->sheet);
    outline_free(&table->outline);
    text_free(&table->opened.stack);
    free(table->grid.slots);
    free(table->grid.trails);
}

static const struct outline_line *selected_line(const struct table_panel *table)
{
    const bool any = table->selection.active && table->selection.index < table->outline.count;
    return any ? &table->outline.lines[table->selection.index] : NULL;
}

static void remember_selection(struct table_panel *table)
{
    const struct outline_line *line = selected_line(table);
    table->selected_key = line != NULL ? line->key : 0;
}

static int next_number_column(const struct sheet *sheet, int after)
{
    for (int i = after + 1; after != NO_FIELD && i < (int)sheet->column_count; i++) {
        const struct sheet_column *field = &sheet->fields[i];
        if (field->wanted && field->present && !field->is_text && field->unit != UNIT_NONE &&
            field->column.style != COLUMN_SPARKLINE) {
            return i;
        }
    }
    return NO_FIELD;
}

static bool is_all_zero(const struct sheet *sheet, int field)
{
    for (size_t row = 0; row < sheet->rows.count; row++) {
        if (fabs(sheet->fields[field].numbers[row]) > 0) {
            return false;
        }
    }
    return true;
}

/* The next column of amounts breaks ties, and takes over while the chosen one has no values. */
static struct sorting sorting_in_force(const struct table_panel *table)
{
    const struct sheet *sheet = &table->sheet;
    struct sorting sorting = table->sorting;
    const int next = next_number_column(sheet, sorting.field);
    if (next != NO_FIELD && !sheet->fields[sorting.field].present) {
        sorting = (struct sorting){.field = next, .descending = true};
    }
    sorting.tie_field = sorting.field;
    do {
        sorting.tie_field = next_number_column(sheet, sorting.tie_field);
    } while (sorting.tie_field != NO_FIELD && is_all_zero(sheet, sorting.tie_field));
    return sorting;
}

static void refresh(struct table_panel *table, const struct widget_context *context)
{
    const uint64_t stamp = session_frame_stamp(context->session);
    table->sheet.history = track_set_get(context->session, &table->sheet.plan);
    const double history_time = track_set_time(table->sheet.history);
    if (context->session != table->session || stamp != table->frame_stamp ||
        history_time != table->history_time) {
        table->session = context->session;
        table->frame_stamp = stamp;
        table->history_time = history_time;
        sheet_update(&table->sheet, context->frame);
        table->rearranged = true;
    }
    const bool refiltered = !text_equals(context->filter, table->filter);
    if (refiltered) {
        text_copy(table->filter, sizeof table->filter, context->filter);
        search_parse(&table->search, table->filter);
        table->selection.index = 0;
        table->rearranged = true;
    }
    if (!table->rearranged) {
        return;
    }
    table->rearranged = false;
    table->grid.sorting = sorting_in_force(table);
    outline_build(&table->outline, &table->sheet, table->grid.sorting, &table->search);
    size_t index = 0;
    if (table->selection.active && outline_find(&table->outline, table->selected_key, &index)) {
        selection_follow(&table->selection, index);
    } else if (!refiltered && text_equals(context->panel->table, "processes")) {
        /* The process has gone, and Enter must not open the one that took its row. */
        table->selection.active = false;
    }
    selection_fit(&table->selection, table->outline.count, (int)table->selection.page);
    remember_selection(table);
}

static struct size table_fit(void *state, const struct widget_context *context, int width)
{
    struct table_panel *table = state;
    refresh(table, context);
    const int full_width = grid_lay_out(&table->grid, width);
    const size_t lines =
        table->outline.count < CANVAS_MAX_HEIGHT ? table->outline.count : CANVAS_MAX_HEIGHT;
    if (lines == 0) {
        return (struct size){width, 3};
    }
    const int extras =
        1 + context->panel->total + footnotes_draw(&table->grid, NULL, (struct rect){0});
    return (struct size){full_width, (int)lines + extras};
}

static int table_rows(void *state, const struct widget_context *context, struct size room)
{
    const struct table_panel *table = state;
    return table->opened.stack.length > 0 ? room.height
                                          : table_fit(state, context, room.width).height;
}

static void draw_empty(const struct table_panel *table, const struct widget_context *context,
                       struct canvas *canvas, struct rect area)
{
    const struct sheet *sheet = &table->sheet;
    const struct table *source = sheet->rows.table;
    const struct sheet_column *filter =
        sheet->filter_field != NO_FIELD ? &sheet->fields[sheet->filter_field] : NULL;
    char what[NAME_MAX_SIZE];
    snprintf(what, sizeof what, "%s: n/a", context->panel->table);
    if (source == NULL || source->quality == QUALITY_ABSENT) {
        const char *why = source != NULL ? text_get(&source->note) : "";
        draw_absent(canvas, area, what,
                    why[0] != '\0' ? why
                                   : "no source gives it here; 'heaptop doctor' tells what would");
    } else if (filter != NULL && !filter->present && sheet->rows.count > 0) {
        draw_absent(canvas, area, what, filter->note);
    } else if (table->search.count > 0) {
        snprintf(what, sizeof what, "Nothing matches \"%s\"", table->filter);
        draw_absent(canvas, area, what, "");
    } else {
        draw_absent(canvas, area, context->panel->empty ? context->panel->empty : "No rows", "");
    }
}

static void write_note(const struct table_panel *table, const struct widget_context *context)
{
    const size_t passed = table->outline.total.member_count;
    const size_t all = table->sheet.rows.count;
    char taken[NAME_MAX_SIZE];
    snprintf(taken, sizeof taken, "%s.uptime", context->panel->table);
    const double age = floor(context->frame->uptime - frame_number(context->frame, taken));
    if (passed < all && table->search.count > 0) {
        snprintf(context->note, WIDGET_NOTE_SIZE, "%zu of %zu", passed, all);
    } else if (age >= 0) {
        snprintf(context->note, WIDGET_NOTE_SIZE, "sampled %.0f s ago", age);
    } else if (table->outline.count > table->selection.page || passed > table->outline.count) {
        snprintf(context->note, WIDGET_NOTE_SIZE, "%zu rows", passed);
    }
}

/* The rest of a selected line that is cut, or else the columns' notes. They take from `area`. */
static void draw_notes(const struct table_panel *table, struct canvas *canvas, struct rect *area,
                       int spare)
{
    const struct grid *grid = &table->grid;
    const struct outline_line *line = table->sheet.rows.units == NULL ? selected_line(table) : NULL;
    const int cut = line != NULL ? footnote_draw_cut(grid, line, NULL, *area) : 0;
    const int rows = cut > 0 ? cut : footnotes_draw(grid, NULL, *area);
    const struct rect foot = rect_cut_bottom(area, int_min(rows, spare));
    if (cut > 0) {
        footnote_draw_cut(grid, line, canvas, foot);
    } else {
        footnotes_draw(grid, canvas, foot);
    }
}

static void draw_grid(struct table_panel *table, const struct widget_context *context,
                      struct canvas *canvas, struct rect area)
{
    const struct outline *outline = &table->outline;
    const int total_rows = context->panel->total && area.height > LINES_BEFORE_NOTES ? 1 : 0;
    const bool scrolls = outline->count > (size_t)(area.height - 1 - total_rows);
    struct rect track = rect_cut_right(&area, scrolls && area.width > 20 ? 2 : 0);
    grid_lay_out(&table->grid, area.width);
    grid_draw_header(&table->grid, canvas, rect_cut_top(&area, area.height > 1 ? 1 : 0));

    const int needed =
        outline->count < LINES_BEFORE_NOTES ? (int)outline->count : LINES_BEFORE_NOTES;
    /* Of the top few rows, at the side, each line is worth more than a note. */
    const bool is_glance =
        context->panel->limit > 0 && !context->focused && context->panel->height.kind != EXTENT_FIT;
    draw_notes(table, canvas, &area, is_glance ? 0 : area.height - total_rows - needed);

    const int room = area.height - total_rows;
    table->body = rect_cut_top(&area, outline->count < (size_t)room ? (int)outline->count : room);
    selection_fit(&table->selection, outline->count, room);
    grid_draw_lines(&table->grid, context->session, canvas, table->body,
                    outline->lines + table->selection.top, (size_t)table->body.height);
    grid_draw_lines(&table->grid, context->session, canvas, area, &outline->total,
                    (size_t)total_rows);
    selection_draw(&table->selection, canvas, table->body);
    track = (struct rect){track.x + 1, table->body.y, track.width / 2, table->body.height};
    selection_draw_scroll_bar(&table->selection, canvas, track, outline->count);
}

static void offer_pick(const struct table_panel *table, const struct widget_context *context)
{
    if (context->focused) {
        const char *stack = row_stack_of(&table->sheet, selected_line(table));
        context->pick->table = stack != NULL ? context->panel->table : NULL;
        text_set(&context->pick->stack, stack != NULL ? stack : "");
    }
}

static void table_draw(void *state, const struct widget_context *context, struct canvas *canvas,
                       struct rect area)
{
    struct table_panel *table = state;
    refresh(table, context);
    table->body = (struct rect){0};
    offer_pick(table, context);
    if (table->opened.stack.length > 0) {
        row_stack_draw(&table->opened, canvas, area);
        text_copy(context->note, WIDGET_NOTE_SIZE, "the stack, innermost first");
        return;
    }
    if (table->outline.count == 0) {
        draw_empty(table, context, canvas, area);
        return;
    }
    const struct outline_line *selected = selected_line(table);
    if (selected != NULL && selected->name == NULL && table->sheet.rows.units != NULL &&
        area.height > 2 * LINES_BEFORE_NOTES) {
        const struct rows *rows = &table->sheet.rows;
        footnote_draw_counter(context->frame,
                              table_text(rows->table, rows->key_column, selected->row), canvas,
                              rect_cut_bottom(&area, 2));
    }
    draw_grid(table, context, canvas, area);
    write_note(table, context);
}

/* To the next column that has values. One that had given way comes back for it. */
static bool sort_by_next(struct table_panel *table)
{
    const int count = (int)table->sheet.column_count;
    const int from = table->grid.sorting.field < count ? table->grid.sorting.field : NO_FIELD;
    for (int step = 1; step <= count; step++) {
        const struct sheet_column *field = &table->sheet.fields[(from + step) % count];
        if (field->wanted && field->present && field->column.style != COLUMN_SPARKLINE) {
            sort_by(table, (from + step) % count, ORDER_AUTO);
            return true;
        }
    }
    return false;
}

static void reverse(struct table_panel *table)
{
    const struct sorting sorting = table->grid.sorting;
    sort_by(table, sorting.field != NO_FIELD ? sorting.field : 0,
            sorting.descending ? ORDER_ASCENDING : ORDER_DESCENDING);
}

/* Opens or closes the selected group; from a member, closes the group around it. */
static struct widget_outcome toggle_group(struct table_panel *table)
{
    const struct outline_line *line = selected_line(table);
    while (line != NULL && line->kind == LINE_MEMBER) {
        line--;
    }
    if (line == NULL || line->kind != LINE_GROUP) {
        return outcome_if(false);
    }
    outline_set_open(&table->outline, line->key, !line->open);
    table->selection.index = (size_t)(line - table->outline.lines);
    table->selected_key = line->key;
    table->rearranged = true;
    return (struct widget_outcome){.kind = line->open ? OUTCOME_HANDLED : OUTCOME_OPENED};
}

static bool has_stacks(const struct table *table)
{
    return table_find(table, "owner_tid") != NULL ||
           (table_find(table, "tid") != NULL && table_find(table, "stack") != NULL);
}

/* Of a lock, its owner's, or else that of a thread that waits for it. */
static struct widget_outcome open_stack(const struct rows *rows, size_t row)
{
    struct widget_outcome outcome = {.kind = OUTCOME_SHOW_STACKS};
    const double owner = table_number(table_find(rows->table, "owner_tid"), row);
    snprintf(outcome.name, sizeof outcome.name, "#%.0f",
             isnan(owner) ? table_number(rows->key_column, row) : owner);
    return outcome;
}

static struct widget_outcome open_selection(struct table_panel *table)
{
    const struct outline_line *line = selected_line(table);
    const struct rows *rows = &table->sheet.rows;
    if (line == NULL) {
        const bool moved = selection_act(&table->selection, ACTION_DOWN, table->outline.count);
        remember_selection(table);
        return outcome_if(moved);
    }
    if (line->kind != LINE_GROUP && has_stacks(rows->table)) {
        return open_stack(rows, line->row);
    }
    if (line->kind == LINE_GROUP) {
        return toggle_group(table);
    }
    if (row_stack_of(&table->sheet, line) != NULL) {
        text_set(&table->opened.stack, row_stack_of(&table->sheet, line));
        return (struct widget_outcome){.kind = OUTCOME_OPENED};
    }
    struct widget_outcome outcome = {.kind = rows->units ? OUTCOME_CHART_COUNTER
                                             : text_equals(rows->table->name, "classes")
                                                 ? OUTCOME_SHOW_HOLDERS
                                                 : OUTCOME_OPEN_ROW};
    const char *text = table_text(rows->table, rows->key_column, line->row);
    const struct formatted number =
        unit_format(table_number(rows->key_column, line->row), UNIT_NONE);
    text_copy(outcome.name, sizeof outcome.name, text != NULL ? text : number.text);
    return outcome;
}

static struct widget_outcome table_act(void *state, const struct widget_context *context,
                                       enum action action)
{
    struct table_panel *table = state;
    refresh(table, context);
    if (table->opened.stack.length > 0) {
        return outcome_if(row_stack_act(&table->opened, action));
    }
    if (action == ACTION_SELECT) {
        return open_selection(table);
    }
    const struct outline_line *line = selected_line(table);
    if (action == ACTION_CANCEL && line != NULL && (line->open || line->kind == LINE_MEMBER)) {
        return toggle_group(table);
    }
    if (action == ACTION_SORT) {
        return outcome_if(sort_by_next(table));
    }
    if (action == ACTION_REVERSE) {
        reverse(table);
        return outcome_if(true);
    }
    const bool moved = selection_act(&table->selection, action, table->outline.count);
    remember_selection(table);
    return outcome_if(moved);
}

static bool click_header(struct table_panel *table, int x)
{
    for (size_t i = 0; i < table->sheet.column_count; i++) {
        const struct slot *slot = &table->grid.slots[i];
        if (slot->width == 0 || x >= slot->x + slot->width + COLUMN_GAP / 2) {
            continue;
        }
        if (table->grid.sorting.field == (int)i) {
            reverse(table);
        } else {
            sort_by(table, (int)i, ORDER_AUTO);
        }
        return true;
    }
    return false;
}

/* A click selects a line, and a second one opens it. A group opens at the first. */
static struct widget_outcome table_click(void *state, const struct widget_context *context,
                                         struct rect area, int x, int y)
{
    struct table_panel *table = state;
    refresh(table, context);
    if (y == table->body.y - 1) {
        return outcome_if(click_header(table, x - area.x));
    }
    const struct outline_line *before = selected_line(table);
    if (!selection_click(&table->selection, table->body, y, table->outline.count)) {
        return outcome_if(false);
    }
    remember_selection(table);
    const struct outline_line *line = &table->outline.lines[table->selection.index];
    return line == before || line->kind == LINE_GROUP ? open_selection(table) : outcome_if(true);
}

static size_t table_hints(const void *state, const struct widget_context *context,
                          struct widget_hint *hints)
{
    const struct table_panel *table = state;
    const struct outline_line *line = selected_line(table);
    size_t count = 0;
    if (table->opened.stack.length > 0) {
        hints[0] = (struct widget_hint){ACTION_CANCEL, "back"};
        return 1;
    }
    if (line != NULL && line->kind == LINE_GROUP) {
        hints[count++] = (struct widget_hint){ACTION_SELECT, line->open ? "fold" : "unfold"};
    } else if (text_equals(context->panel->table, "counters")) {
        hints[count++] = (struct widget_hint){ACTION_SELECT, "chart"};
    } else if (text_equals(context->panel->table, "classes")) {
        hints[count++] = (struct widget_hint){ACTION_SELECT, "who holds it"};
    } else if (line != NULL &&
               (has_stacks(frame_table(context->frame, context->panel->table)) ||
                table_find(frame_table(context->frame, context->panel->table), "stack") != NULL)) {
        hints[count++] = (struct widget_hint){ACTION_SELECT, "stack"};
    }
    if (baseline_applies(context->panel->table)) {
        hints[count++] = (struct widget_hint){ACTION_BASELINE, "baseline"};
    }
    hints[count++] = (struct widget_hint){ACTION_SORT, "sort"};
    hints[count++] = (struct widget_hint){ACTION_FILTER, "filter"};
    hints[count++] = (struct widget_hint){ACTION_REVERSE, "reverse"};
    return count;
}

const struct widget_ops table_widget = {
    .least = {20, 2},
    .filters = true,
    .state_size = sizeof(struct table_panel),
    .init = table_init,
    .release = table_release,
    .fit = table_fit,
    .rows = table_rows,
    .draw = table_draw,
    .act = table_act,
    .click = table_click,
    .hints = table_hints,
};
