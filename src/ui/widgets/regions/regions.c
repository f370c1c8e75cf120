/* The map of the heap, with its legend, and a cursor that shows one region and its history. */
#include "base/memory.h"
#include "ui/widgets/draw.h"
#include "ui/widgets/regions/occupancy.h"
#include "ui/widgets/regions/palette.h"
#include "ui/widgets/registry.h"
#include "ui/widgets/selection.h"

#include <math.h>
#include <stdio.h>

enum { SIDE_LEGEND_FROM = 90, COLOURINGS = REGIONS_BY_GENERATION + 1, FIT_ROWS = 12 };

struct region_map {
    struct heap_map heap;
    enum region_colouring colouring;
    uint32_t states_seen;
    bool has_cursor;
    double cursor; /* a region's index */

    /* As last drawn. */
    struct tiling tiling;
    struct rect area;
    struct rect grid;
    uint64_t stamp; /* the heap's */
};

static void regions_init(void *state, const struct panel *panel)
{
    struct region_map *map = state;
    map->colouring = panel->color_by;
}

static void regions_release(void *state)
{
    heap_map_free(&((struct region_map *)state)->heap);
}

static int gap_of(const struct tiling *tiling)
{
    return tiling->width > 2 ? 1 : 0;
}

static struct rect tile_area(const struct region_map *map, size_t number)
{
    const struct tiling *tiling = &map->tiling;
    const int x = (int)number % tiling->columns * tiling->width + gap_of(tiling);
    const int y = (int)number / tiling->columns * tiling->height;
    return (struct rect){map->grid.x + x, map->grid.y + y, tiling->width - gap_of(tiling),
                         tiling->height};
}

static size_t cursor_tile(const struct region_map *map)
{
    return tile_of_region(&map->heap, &map->tiling, heap_map_find(&map->heap, map->cursor));
}

/* With letters, each run of like tiles starts with its own: in the gap, if a low tile has one. */
static void draw_tiles(const struct region_map *map, struct canvas *canvas, struct row_span tiles)
{
    const struct tiling *tiling = &map->tiling;
    const bool in_gap = gap_of(tiling) > 0 && !tiles_are_letters(canvas);
    struct tile_walk walk = tiles_begin(&map->heap, tiling);
    char previous = '\0';
    if (tiles.from > 0) {
        walk.region = (tiles.from - 1) * regions_per_tile(&map->heap, tiling);
        const struct tile before = tiles_next(&walk);
        previous = face_of(&before, map->colouring).letter;
    }
    for (size_t number = tiles.from; number < tiles.to; number++) {
        const struct tile tile = tiles_next(&walk);
        const struct face face = face_of(&tile, map->colouring);
        const struct rect area = tile_area(map, number);
        const bool starts_run =
            canvas_needs_letters(canvas) && face.labelled && face.letter != previous;
        tile_draw(canvas, area, face, tiling->height > 1 || (starts_run && !in_gap));
        if (starts_run && in_gap && tiling->height == 1) {
            canvas_put(canvas, area.x - 1, area.y, (uint32_t)face.letter, pen_of(face.color));
        }
        previous = face.letter;
    }
}

static void draw_cursor(const struct region_map *map, struct canvas *canvas)
{
    if (map->has_cursor && map->tiling.count > 0) {
        const struct rect area = tile_area(map, cursor_tile(map));
        struct pen pen = pen_bold(ROLE_STRONG);
        pen.emphasis |= ATTRIBUTE_REVERSE;
        canvas_fill(canvas, area, ' ', pen);
        canvas_put(canvas, area.x + (area.width - 1) / 2, area.y + (area.height - 1) / 2, '+', pen);
    }
}

static int draw_fact(struct canvas *canvas, int x, int y, const char *label, const char *value)
{
    x = canvas_text(canvas, x, y, label, pen_of(ROLE_MUTED));
    return canvas_text(canvas, x + 1, y, value, pen_of(ROLE_TEXT)) + 2;
}

static void describe_region(const struct region_map *map, const struct shown_region *region,
                            struct canvas *canvas, struct rect row)
{
    const struct state_style *style = state_style(region->state);
    int x = row.x;
    if (map->heap.grain > 0) {
        x = canvas_printf(canvas, x, row.y, pen_bold(ROLE_STRONG), "Region %.0f  ", region->index);
    }
    x = canvas_text(canvas, x, row.y, style->name, pen_bold(style->color)) + 2;
    char text[80];
    if (!isnan(region->used)) {
        snprintf(text, sizeof text, "%s of %s", unit_format(region->used, UNIT_BYTES).text,
                 unit_format(region->size, UNIT_BYTES).text);
        x = draw_fact(canvas, x, row.y, "used", text);
    }
    if (!isnan(region->live)) {
        x = draw_fact(canvas, x, row.y, "live", unit_format(region->live, UNIT_BYTES).text);
    }
    if (!isnan(region->age)) {
        x = draw_fact(canvas, x, row.y, "age", unit_format(region->age, UNIT_COUNT).text);
    }
    const char *generation = generation_name(region->generation);
    if (generation[0] != '\0' && !text_equals(generation, style->name)) {
        draw_fact(canvas, x, row.y, "generation", generation);
    }
}

/* False when the frame tells nothing of this region's classes. */
static bool draw_contents(const struct widget_context *context, double index, struct canvas *canvas,
                          struct rect row)
{
    const struct table *table = frame_table(context->frame, "region_classes");
    const double *bytes = table_cells(table, "bytes");
    session_note_shown(context->session, "region_classes", index);
    if (bytes == NULL || table->row_count == 0 ||
        table_number(table_find(table, "region"), 0) != index) {
        return false;
    }
    int x = canvas_text(canvas, row.x, row.y, "holds", pen_of(ROLE_MUTED)) + 1;
    for (size_t i = 0; i < table->row_count && table_text_at(table, "class", i) != NULL; i++) {
        const char *class = table_text_at(table, "class", i);
        x = draw_fact(canvas, x, row.y, show_number(bytes[i], UNIT_BYTES, table->quality).text,
                      strrchr(class, '.') != NULL ? strrchr(class, '.') + 1 : class);
    }
    return true;
}

static void draw_cursor_details(const struct region_map *map, const struct widget_context *context,
                                struct canvas *canvas, struct rect area)
{
    const struct shown_region *region = &map->heap.regions[heap_map_find(&map->heap, map->cursor)];
    describe_region(map, region, canvas, rect_cut_top(&area, 1));
    rect_cut_top(&area, area.height > 0 &&
                            draw_contents(context, region->index, canvas, rect_row(area, 0)));
    const struct rect axis_row = rect_cut_bottom(&area, area.height > 1 ? 1 : 0);
    occupancy_draw(context, canvas, area, map->cursor, region->size);
    if (!rect_is_empty(axis_row)) {
        draw_time_axis(canvas, axis_row, context,
                       session_axis(context->session, context->span, (size_t)axis_row.width));
    }
}

/* One fact a row, or with `in_line` as many as fit at the right of one row. */
static void draw_fragmentation(const struct frame *frame, struct canvas *canvas, struct rect area,
                               bool in_line)
{
    static const struct {
        const char *label;
        const char *metric;
    } facts[] = {
        {"longest free run", "regions.longest_free_run"},
        {"fragmentation", "regions.fragmentation"},
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        const struct scalar *metric = scalars_find(&frame->metrics, facts[i].metric);
        const int width = canvas_measure(facts[i].label) + (i == 0 ? 9 : 6);
        if (metric == NULL || metric->quality == QUALITY_ABSENT || area.width < width) {
            continue;
        }
        const struct rect row = in_line ? rect_cut_right(&area, width) : rect_cut_top(&area, 1);
        rect_cut_right(&area, in_line ? 2 : 0);
        canvas_label(canvas, row, facts[i].label, ALIGN_LEFT, pen_of(ROLE_MUTED));
        canvas_label(canvas, row, show_number(metric->number, metric->unit, metric->quality).text,
                     ALIGN_RIGHT, pen_of(ROLE_TEXT));
    }
}

/* Beside the map, unless that would fold more regions into a cell. It cuts from `area`. */
static void draw_legend(struct region_map *map, const struct frame *frame, struct canvas *canvas,
                        struct rect *area)
{
    struct legend legend;
    legend_make(&legend, &map->heap, map->colouring, &map->states_seen);
    const int rows = int_min(legend_draw_flow(&legend, NULL, *area).height, area->height / 2);
    const struct tiling beside =
        tiling_choose(&map->heap, area->width - LEGEND_WIDTH - 2, area->height);
    const struct tiling below = tiling_choose(&map->heap, area->width, area->height - rows);
    if (area->width >= SIDE_LEGEND_FROM && area->height > (int)legend.count + 1 &&
        (map->heap.grain == 0 || beside.bytes <= below.bytes)) {
        struct rect side = rect_cut_right(area, LEGEND_WIDTH);
        rect_cut_right(area, 2);
        legend_draw_list(&legend, canvas, rect_cut_top(&side, (int)legend.count));
        rect_cut_top(&side, side.height > 2 ? 1 : 0);
        draw_fragmentation(frame, canvas, side, false);
        return;
    }
    struct rect foot = rect_cut_bottom(area, rows);
    legend_shorten(&legend, foot);
    rect_cut_left(&foot, legend_draw_flow(&legend, canvas, foot).width);
    draw_fragmentation(frame, canvas, rect_row(foot, rows - 1), true);
}

static void write_note(const struct region_map *map, const struct widget_context *context)
{
    const struct heap_map *heap = &map->heap;
    const struct formatted cell = unit_format(map->tiling.bytes, UNIT_BYTES);
    char scale[96];
    if (!heap->has_sizes) {
        snprintf(scale, sizeof scale, "%zu regions, %.0f a cell", heap->count, map->tiling.bytes);
    } else if (heap->grain == 0) {
        snprintf(scale, sizeof scale, "spaces, %s a cell", cell.text);
    } else if (map->tiling.bytes == heap->grain) {
        snprintf(scale, sizeof scale, "%zu x %s", map->tiling.count, cell.text);
    } else {
        snprintf(scale, sizeof scale, "%.0f x %s, %.0f a cell", heap->size / heap->grain,
                 unit_format(heap->grain, UNIT_BYTES).text, map->tiling.bytes / heap->grain);
    }
    snprintf(context->note, WIDGET_NOTE_SIZE, "%s, by %s", scale, colouring_name(map->colouring));
}

static struct size regions_fit(void *state, const struct widget_context *context, int width)
{
    struct region_map *map = state;
    heap_map_read(&map->heap, context->frame);
    struct legend legend;
    legend_make(&legend, &map->heap, map->colouring, &map->states_seen);
    const int rows = map->heap.grain > 0 ? tiling_choose(&map->heap, width, FIT_ROWS).rows : 3;
    const struct rect area = {.width = width};
    return (struct size){
        width, rows + (context->panel->legend ? legend_draw_flow(&legend, NULL, area).height : 0)};
}

static void regions_draw(void *state, const struct widget_context *context, struct canvas *canvas,
                         struct rect area)
{
    struct region_map *map = state;
    heap_map_read(&map->heap, context->frame);
    map->area = area;
    map->stamp = map->heap.stamp;
    map->tiling = (struct tiling){0};
    if (map->heap.count == 0) {
        draw_absent(canvas, area, "regions: n/a", heap_map_absence(context->frame));
        return;
    }
    if (map->has_cursor && area.height > 2) {
        const int rows = area.height >= 24 ? 5 : area.height >= 10 ? 3 : area.height >= 6 ? 2 : 1;
        draw_cursor_details(map, context, canvas, rect_cut_bottom(&area, rows));
    } else if (map->heap.of_spaces && area.height > 4) {
        draw_reason(canvas, rect_cut_bottom(&area, 1), "Spaces only",
                    heap_map_absence(context->frame), ALIGN_LEFT);
    }
    if (context->panel->legend) {
        draw_legend(map, context->frame, canvas, &area);
    }
    map->grid = area;
    map->tiling = tiling_choose(&map->heap, area.width, area.height);
    draw_tiles(map, canvas, (struct row_span){0, map->tiling.count});
    draw_cursor(map, canvas);
    write_note(map, context);
}

/* Between collections a frame changes a few tiles. The legend then waits for the next draw. */
static void regions_refresh(void *state, const struct widget_context *context,
                            struct canvas *canvas)
{
    struct region_map *map = state;
    const struct heap_map *heap = &map->heap;
    heap_map_read(&map->heap, context->frame);
    if (heap->stamp == map->stamp && !map->has_cursor) {
        return;
    }
    const size_t each = regions_per_tile(heap, &map->tiling);
    if (map->has_cursor || each == 0 || heap->earlier_stamp != map->stamp) {
        canvas_fill(canvas, map->area, ' ', pen_of(ROLE_TEXT));
        regions_draw(map, context, canvas, map->area);
        return;
    }
    /* One more, since a tile's letter depends on the tile before it. */
    const size_t end = (heap->changed.to + each - 1) / each + 1;
    const struct row_span tiles = {heap->changed.from / each,
                                   end < map->tiling.count ? end : map->tiling.count};
    for (size_t number = tiles.from; number < tiles.to; number++) {
        struct rect area = tile_area(map, number);
        area.x -= gap_of(&map->tiling);
        area.width = map->tiling.width;
        canvas_fill(canvas, area, ' ', pen_of(ROLE_TEXT));
    }
    draw_tiles(map, canvas, tiles);
    map->stamp = heap->stamp;
}

static void place_cursor(struct region_map *map, size_t region)
{
    map->has_cursor = true;
    map->cursor = map->heap.regions[region < map->heap.count ? region : map->heap.count - 1].index;
}

/* By rows of tiles; and at least by one region, which may span many rows. */
static size_t region_rows_away(const struct region_map *map, size_t from, int rows)
{
    const double wanted = (double)cursor_tile(map) + (double)rows * map->tiling.columns;
    if (wanted < 0 || wanted >= (double)map->tiling.count) {
        return from;
    }
    const size_t found = tile_at(&map->heap, &map->tiling, (size_t)wanted).first;
    return found == from && rows > 0 ? from + 1 : found;
}

static bool move_cursor(struct region_map *map, enum action action)
{
    const size_t from = heap_map_find(&map->heap, map->cursor);
    size_t to = 0;
    switch (action) {
    case ACTION_LEFT:
        to = from > 0 ? from - 1 : 0;
        break;
    case ACTION_RIGHT:
        to = from + 1;
        break;
    case ACTION_UP:
    case ACTION_DOWN:
        to = region_rows_away(map, from, action == ACTION_UP ? -1 : 1);
        break;
    case ACTION_FIRST:
    case ACTION_LAST:
        place_cursor(map, action == ACTION_FIRST ? 0 : SIZE_MAX);
        return true;
    default:
        return false;
    }
    place_cursor(map, map->has_cursor ? to : from);
    return true;
}

static struct widget_outcome regions_act(void *state, const struct widget_context *context,
                                         enum action action)
{
    struct region_map *map = state;
    heap_map_read(&map->heap, context->frame);
    const bool sideways = action == ACTION_LEFT || action == ACTION_RIGHT;
    if (map->heap.count == 0 || map->tiling.count == 0 ||
        (!map->has_cursor && (sideways || action == ACTION_CANCEL))) {
        return outcome_if(false);
    }
    if (action == ACTION_SELECT || action == ACTION_CANCEL) {
        map->has_cursor = !map->has_cursor;
        return outcome_if(true);
    }
    if (action == ACTION_SORT) {
        do {
            map->colouring = (enum region_colouring)((map->colouring + 1) % COLOURINGS);
        } while (!colouring_applies(&map->heap, map->colouring));
        return outcome_if(true);
    }
    return outcome_if(move_cursor(map, action));
}

static struct widget_outcome regions_click(void *state, const struct widget_context *context,
                                           struct rect area, int x, int y)
{
    (void)area;
    struct region_map *map = state;
    const struct tiling *tiling = &map->tiling;
    heap_map_read(&map->heap, context->frame);
    if (map->heap.count == 0 || tiling->count == 0 || !rect_contains(map->grid, x, y)) {
        return outcome_if(false);
    }
    const int column = (x - map->grid.x) / tiling->width;
    const int number = (y - map->grid.y) / tiling->height * tiling->columns + column;
    if (column >= tiling->columns || (size_t)number >= tiling->count) {
        return outcome_if(false);
    }
    place_cursor(map, tile_at(&map->heap, tiling, (size_t)number).first);
    return outcome_if(true);
}

static size_t regions_hints(const void *state, const struct widget_context *context,
                            struct widget_hint *hints)
{
    (void)context;
    const struct region_map *map = state;
    hints[0] = (struct widget_hint){ACTION_SORT, "colour by"};
    hints[1] = (struct widget_hint){ACTION_SELECT, map->has_cursor ? "hide cursor" : "cursor"};
    return 2;
}

const struct widget_ops regions_widget = {
    .least = {16, 2},
    .state_size = sizeof(struct region_map),
    .init = regions_init,
    .release = regions_release,
    .fit = regions_fit,
    .draw = regions_draw,
    .refresh = regions_refresh,
    .act = regions_act,
    .click = regions_click,
    .hints = regions_hints,
};
