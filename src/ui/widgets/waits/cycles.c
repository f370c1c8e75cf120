/* The collections up to the position, newest first, and the selected one in full. */
#include "base/memory.h"
#include "ui/canvas/glyph.h"
#include "ui/widgets/registry.h"
#include "ui/widgets/search.h"
#include "ui/widgets/selection.h"
#include "ui/widgets/waits/collection_detail.h"
#include "ui/widgets/waits/moment.h"
#include "ui/widgets/waits/recent_collections.h"
#include "ui/widgets/widths.h"

#include <math.h>
#include <stdlib.h>

enum { BESIDE_FROM = 116, DETAIL_LEAST = 44, LIST_MOST = 116, BELOW_FROM = 18 };

enum heading { ID, AT, KIND, TOOK, PAUSED, WAITED, HEAP, CAUSE, HEADING_LIMIT };

static const struct {
    const char *label;
    enum align align;
    struct slot slot;
} headings[HEADING_LIMIT] = {
    [ID] = {"#", ALIGN_RIGHT, {.least = 1, .priority = 6}},
    [AT] = {"AT", ALIGN_LEFT, {.least = 10, .priority = 3}},
    [KIND] = {"KIND", ALIGN_LEFT, {.least = 11, .priority = 8}},
    [TOOK] = {"TOOK", ALIGN_RIGHT, {.least = 9, .priority = 5}},
    [PAUSED] = {"PAUSED", ALIGN_RIGHT, {.least = 8, .priority = 7}},
    [WAITED] = {"WAITED", ALIGN_RIGHT, {.least = 8, .priority = 6}},
    [HEAP] = {" HEAP", ALIGN_LEFT, {.least = 14, .priority = 5}},
    [CAUSE] = {"CAUSE", ALIGN_LEFT, {.least = 12, .wanted = 26, .most = 64, .priority = 4}},
};

struct cycle_panel {
    struct recent_collections recent;
    size_t *places; /* of the collections that are listed, newest first */
    size_t count;
    size_t capacity;
    struct selection selection;
    double selected_start;
    struct rect body; /* where the lines were last drawn */
};

static void cycles_release(void *state)
{
    struct cycle_panel *cycles = state;
    collections_free(&cycles->recent.all);
    free(cycles->places);
}

static const struct collection *at_line(const struct cycle_panel *cycles, size_t line)
{
    return &cycles->recent.all.items[cycles->places[line]];
}

static void remember_selection(struct cycle_panel *cycles)
{
    if (cycles->selection.active && cycles->selection.index < cycles->count) {
        cycles->selected_start = at_line(cycles, cycles->selection.index)->start;
    }
}

static void list_matches(struct cycle_panel *cycles, const struct search *search)
{
    const struct collections *collections = &cycles->recent.all;
    ARRAY_GROW(cycles->places, cycles->capacity, collections->count);
    cycles->count = 0;
    for (size_t place = collections->count; place-- > cycles->recent.first;) {
        const struct collection *cycle = &collections->items[place];
        const char *const texts[] = {collection_style(cycle).name, cycle->cause};
        if (search_matches(search, texts, COUNT_OF(texts))) {
            cycles->places[cycles->count++] = place;
        }
    }
}

/* Looks back past the selection, which new collections push down, and a page further. */
static void refresh(struct cycle_panel *cycles, const struct widget_context *context, size_t wanted)
{
    struct recent_collections *recent = &cycles->recent;
    struct search search;
    search_parse(&search, context->filter);
    const size_t page = cycles->selection.page;
    size_t line = 0;
    for (bool enough = false; !enough; wanted = recent->all.count - recent->first + 1) {
        recent_collections_update(recent, context->session, wanted);
        list_matches(cycles, &search);
        for (line = 0; cycles->selection.active && line + 1 < cycles->count &&
                       at_line(cycles, line)->start > cycles->selected_start;) {
            line++;
        }
        enough = recent->lookback.exhausted || line + page < cycles->count;
    }
    if (context->panel->limit > 0 && cycles->count > (size_t)context->panel->limit) {
        cycles->count = (size_t)context->panel->limit;
    }
    selection_follow(&cycles->selection, line);
    selection_fit(&cycles->selection, cycles->count, (int)page);
}

struct entry {
    char text[64];
    struct pen pen;
};

static struct entry entry_of(const char *text, struct pen pen)
{
    struct entry entry = {.pen = pen};
    text_copy(entry.text, sizeof entry.text, text);
    return entry;
}

static struct entry seconds_entry(double seconds, bool exact, struct pen pen)
{
    const enum quality quality = exact ? QUALITY_EXACT : QUALITY_ESTIMATE;
    return isnan(seconds) ? entry_of("-", pen_of(ROLE_ABSENT))
                          : entry_of(show_number(seconds, UNIT_SECONDS, quality).text, pen);
}

/* A collection that is all pause must not round to another figure than that pause. */
static double length_of(const struct collection *cycle)
{
    const double length = cycle->end - cycle->start;
    return fabs(length - cycle->paused) < 1e-6 ? cycle->paused : length;
}

static struct entry entry_for(const struct collection *cycle, enum heading heading,
                              const struct frame *frame)
{
    const struct pen muted = pen_of(ROLE_MUTED);
    const struct pen plain = pen_of(ROLE_TEXT);
    switch (heading) {
    case ID:
        return entry_of(isnan(cycle->id) ? "-" : unit_format(cycle->id, UNIT_NONE).text, plain);
    case AT:
        return entry_of(show_clock(frame, cycle->start, 1).text, muted);
    case KIND:
        return entry_of(collection_style(cycle).name, pen_of(collection_style(cycle).color));
    case TOOK:
        return cycle->finished
                   ? seconds_entry(length_of(cycle), cycle->exact, plain)
                   : entry_of(show_number(length_of(cycle), UNIT_SECONDS, QUALITY_LOWER_BOUND).text,
                              muted);
    case PAUSED:
        return seconds_entry(cycle->paused, cycle->exact, draw_pen_for_wait(cycle->paused));
    case WAITED:
        return seconds_entry(cycle->waited, !cycle->waits_polled, draw_pen_for_wait(cycle->waited));
    case HEAP:
        return entry_of(show_heap_change(cycle->heap_before, cycle->heap_after).text, plain);
    default:
        return entry_of(cycle->cause, muted);
    }
}

/* A column that no collection at hand has anything for is left out. */
static void lay_out(const struct cycle_panel *cycles, struct slot slots[HEADING_LIMIT], int width)
{
    bool known[HEADING_LIMIT] = {[AT] = true, [KIND] = true, [TOOK] = true, [PAUSED] = true};
    double highest_id = 0;
    for (size_t i = 0; i < cycles->recent.all.count; i++) {
        const struct collection *cycle = &cycles->recent.all.items[i];
        known[ID] = known[ID] || !isnan(cycle->id);
        known[WAITED] = known[WAITED] || !isnan(cycle->waited);
        known[HEAP] = known[HEAP] || !isnan(cycle->heap_before) || !isnan(cycle->heap_after);
        known[CAUSE] = known[CAUSE] || cycle->cause[0] != '\0';
        highest_id = cycle->id > highest_id ? cycle->id : highest_id;
    }
    for (size_t i = 0; i < HEADING_LIMIT; i++) {
        slots[i] = known[i] ? headings[i].slot : (struct slot){0};
    }
    slots[ID].least *= canvas_measure(unit_format(highest_id, UNIT_NONE).text);
    widths_share(slots, HEADING_LIMIT, width);
}

static void draw_list(struct cycle_panel *cycles, const struct widget_context *context,
                      struct canvas *canvas, struct rect area)
{
    struct slot slots[HEADING_LIMIT];
    lay_out(cycles, slots, area.width);
    const struct rect header = rect_cut_top(&area, area.height > 1 ? 1 : 0);
    canvas_fill(canvas, header, ' ', pen_of(ROLE_HEADER));
    cycles->body = area;
    selection_fit(&cycles->selection, cycles->count, area.height);
    for (enum heading i = 0; i < HEADING_LIMIT; i++) {
        struct rect cell = {area.x + slots[i].x, header.y, slots[i].width, header.height};
        canvas_label(canvas, cell, headings[i].label, headings[i].align, pen_of(ROLE_HEADER));
        cell = (struct rect){cell.x, area.y, cell.width, area.height};
        for (int row = 0; row < area.height && cell.width > 0; row++) {
            const size_t line = cycles->selection.top + (size_t)row;
            if (line < cycles->count) {
                const struct entry entry = entry_for(at_line(cycles, line), i, context->frame);
                canvas_label(canvas, rect_row(cell, row), entry.text, headings[i].align, entry.pen);
            }
        }
    }
    selection_draw(&cycles->selection, canvas, area);
}

/* The selected one, or else the newest that is over. */
static size_t detailed_line(const struct cycle_panel *cycles)
{
    if (cycles->selection.active) {
        return cycles->selection.index;
    }
    return cycles->count > 1 && !at_line(cycles, 0)->finished ? 1 : 0;
}

/* Beside the list, or below it; in a small panel only once something is selected. */
static struct rect cut_detail(const struct cycle_panel *cycles, struct canvas *canvas,
                              struct rect *area)
{
    if (area->width >= BESIDE_FROM) {
        const int width = int_max(area->width - LIST_MOST, area->width * 3 / 8);
        const struct rect detail = rect_cut_right(area, int_max(width, DETAIL_LEAST));
        canvas_fill(canvas, rect_inset(rect_cut_right(area, 3), 1, 0), GLYPH_VERTICAL,
                    pen_of(ROLE_BORDER));
        return detail;
    }
    if (area->height < BELOW_FROM && !(cycles->selection.active && area->height >= 5)) {
        return (struct rect){0};
    }
    const struct rect detail = rect_cut_bottom(area, (area->height - 1) * 2 / 3);
    canvas_fill(canvas, rect_cut_bottom(area, area->height > 3 ? 1 : 0), GLYPH_HORIZONTAL,
                pen_of(ROLE_BORDER));
    return detail;
}

static void cycles_draw(void *state, const struct widget_context *context, struct canvas *canvas,
                        struct rect area)
{
    struct cycle_panel *cycles = state;
    cycles->selection.page =
        cycles->selection.active ? cycles->selection.page : (size_t)area.height;
    /* Before `refresh`, whose list of events has to last. */
    const double from = context->status.position - context->span;
    const bool has_sums =
        session_events(context->session, EVENT_BIT(EVENT_PAUSE_SUM), from, INFINITY).count > 0;
    refresh(cycles, context, (size_t)area.height);
    if (cycles->count == 0) {
        const char *why = has_sums ? SUMS_NOTE : session_why_no_pauses(context->session);
        const char *what = why != NULL ? "Collections cannot be seen" : "No collection seen yet";
        draw_absent(canvas, area, context->filter[0] != '\0' ? "No collection matches" : what, why);
        return;
    }
    if (has_sums) {
        text_copy(context->note, WIDGET_NOTE_SIZE, "some are known only as sums");
    }
    const struct rect detail = cut_detail(cycles, canvas, &area);
    draw_list(cycles, context, canvas, area);
    if (!rect_is_empty(detail)) {
        collection_draw_detail(&cycles->recent.all, cycles->places[detailed_line(cycles)], context,
                               canvas, detail);
    } else if (cycles->selection.active) {
        text_copy(context->note, WIDGET_NOTE_SIZE, "zoom the panel to see its steps");
    }
}

/* The moment of its part that ended last. */
static struct widget_outcome go_to_selection(const struct cycle_panel *cycles,
                                             const struct widget_context *context)
{
    const struct collections *collections = &cycles->recent.all;
    const size_t place = cycles->places[cycles->selection.index];
    struct event last = event_make(EVENT_CYCLE, "", -INFINITY, 0);
    for (size_t i = 0; i < collections->event_count; i++) {
        if (collections->owners[i] == place) {
            const struct event event = session_event(context->session, i);
            last = event_end(&event) > event_end(&last) ? event : last;
        }
    }
    return moment_of(context, &last);
}

static struct widget_outcome cycles_act(void *state, const struct widget_context *context,
                                        enum action action)
{
    struct cycle_panel *cycles = state;
    refresh(cycles, context, action == ACTION_LAST ? SIZE_MAX : cycles->selection.page + 1);
    if (action == ACTION_SELECT && cycles->selection.active) {
        return go_to_selection(cycles, context);
    }
    const bool moved = selection_act(&cycles->selection,
                                     action == ACTION_SELECT ? ACTION_DOWN : action, cycles->count);
    remember_selection(cycles);
    return outcome_if(moved);
}

static struct widget_outcome cycles_click(void *state, const struct widget_context *context,
                                          struct rect area, int x, int y)
{
    (void)area;
    struct cycle_panel *cycles = state;
    const struct selection before = cycles->selection;
    if (!rect_contains(cycles->body, x, y) ||
        !selection_click(&cycles->selection, cycles->body, y, cycles->count)) {
        return outcome_if(false);
    }
    remember_selection(cycles);
    const bool again = before.active && before.index == cycles->selection.index;
    return again ? cycles_act(state, context, ACTION_SELECT) : outcome_if(true);
}

static size_t cycles_hints(const void *state, const struct widget_context *context,
                           struct widget_hint *hints)
{
    (void)context;
    const struct cycle_panel *cycles = state;
    hints[0] =
        (struct widget_hint){ACTION_SELECT, cycles->selection.active ? "go there" : "select"};
    hints[1] = (struct widget_hint){ACTION_FILTER, "filter"};
    return 2;
}

const struct widget_ops cycles_widget = {
    .least = {30, 2},
    .filters = true,
    .state_size = sizeof(struct cycle_panel),
    .release = cycles_release,
    .draw = cycles_draw,
    .act = cycles_act,
    .click = cycles_click,
    .hints = cycles_hints,
};
