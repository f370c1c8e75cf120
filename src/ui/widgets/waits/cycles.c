/* The collections up to the position, newest first, and the selected one in full. */
#include "base/memory.h"
#include "ui/canvas/glyph.h"
#include "ui/widgets/registry.h"
#include "ui/widgets/search.h"
#include "ui/widgets/waits/collection_detail.h"
#include "ui/widgets/waits/folds.h"
#include "ui/widgets/waits/moment.h"
#include "ui/widgets/waits/recent_collections.h"
#include "ui/widgets/widths.h"

#include <math.h>
#include <stdio.h>

enum { BESIDE_FROM = 116, DETAIL_LEAST = 44, LIST_MOST = 116, BELOW_FROM = 18 };

enum heading { ID, AT, KIND, TOOK, PAUSED, WAITED, HEAP, CAUSE, HEADING_LIMIT };

static const struct {
    const char *label;
    enum align align;
    struct slot slot;
} headings[HEADING_LIMIT] = {
    [ID] = {"#", ALIGN_RIGHT, {.least = 1, .priority = 6}},
    [AT] = {"AT", ALIGN_LEFT, {.least = 10, .priority = 3}},
    [KIND] = {"  KIND", ALIGN_LEFT, {.least = 19, .priority = 8}},
    [TOOK] = {"TOOK", ALIGN_RIGHT, {.least = 9, .priority = 5}},
    [PAUSED] = {"PAUSED", ALIGN_RIGHT, {.least = 10, .priority = 7}},
    [WAITED] = {"WAITED", ALIGN_RIGHT, {.least = 10, .priority = 6}},
    [HEAP] = {" HEAP", ALIGN_LEFT, {.least = 14, .priority = 5}},
    [CAUSE] = {"CAUSE", ALIGN_LEFT, {.least = 12, .wanted = 40, .most = 64, .priority = 4}},
};

struct cycle_panel {
    struct recent_collections recent;
    struct folds folds; /* an item's index is its place among the collections */
    struct rect body;   /* where the lines were last drawn */
};

static void cycles_release(void *state)
{
    struct cycle_panel *cycles = state;
    collections_free(&cycles->recent.all);
    folds_free(&cycles->folds);
}

static bool has_failed(const struct collection *cycle)
{
    return (cycle->type.flags & EVENT_EVACUATION_FAILED) != 0;
}

/* One that is still running, or did harm, keeps a line of its own. */
static uint64_t likeness_of(const struct collection *cycle)
{
    if ((!cycle->finished && cycle->concurrent) ||
        harm_of_wait(fmax(cycle->paused, cycle->waited)) != HARM_NONE) {
        return NEVER_FOLDS;
    }
    const uint64_t key = text_hash(collection_style(cycle).name) * 31 + text_hash(cycle->cause);
    return (key * 2 + has_failed(cycle)) | UINT64_C(1) << 63;
}

static void list_matches(struct cycle_panel *cycles, const struct search *search)
{
    const struct collections *collections = &cycles->recent.all;
    cycles->folds.item_count = 0;
    for (size_t place = collections->count; place-- > cycles->recent.first;) {
        const struct collection *cycle = &collections->items[place];
        const char *const texts[] = {collection_style(cycle).name, cycle->cause,
                                     has_failed(cycle) ? DETAIL_EVACUATION_FAILED : NULL};
        if (search_matches(search, texts, COUNT_OF(texts))) {
            folds_add(&cycles->folds,
                      (struct fold_item){place,
                                         search->count == 0 ? likeness_of(cycle) : NEVER_FOLDS,
                                         cycle->start, cycle->paused});
        }
    }
}

/* Looks back over the time on screen, past the selection, and a page further. */
static void refresh(struct cycle_panel *cycles, const struct widget_context *context, size_t wanted)
{
    struct recent_collections *recent = &cycles->recent;
    struct folds *folds = &cycles->folds;
    struct search search;
    search_parse(&search, context->filter);
    const double from =
        fmin(context->status.position - context->span,
             folds->selection.active ? folds->selected.item.start : (double)INFINITY);
    for (bool enough = false; !enough; wanted = recent->all.count - recent->first + 1) {
        recent_collections_update(recent, context->session, wanted, from);
        list_matches(cycles, &search);
        folds_build(folds, (size_t)context->panel->limit);
        const size_t passed = folds->selection.active ? folds->selection.index : 0;
        enough = recent->lookback.exhausted || passed + folds->selection.page < folds->item_count;
    }
}

struct entry {
    char text[96];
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

static struct entry wait_entry(double seconds, bool exact)
{
    const struct entry plain = seconds_entry(seconds, exact, draw_pen_for_wait(seconds));
    struct entry marked = plain;
    snprintf(marked.text, sizeof marked.text, "%s%s", draw_severity_mark(plain.pen.ink),
             plain.text);
    return marked;
}

/* The unusual part comes first, as the end may be cut. */
static struct entry cause_entry(const struct collection *cycle)
{
    struct entry entry = {.pen = pen_of(harm_is_foretold(cycle->type) ? ROLE_STRONG : ROLE_MUTED)};
    snprintf(entry.text, sizeof entry.text, "%s%s%s",
             has_failed(cycle) ? DETAIL_EVACUATION_FAILED : "",
             has_failed(cycle) && cycle->cause[0] != '\0' ? ", " : "", cycle->cause);
    return entry;
}

/* A fold has the figures of its newest, but the longest of their pauses. */
static struct entry entry_for(const struct collection *cycle, const struct fold_line *line,
                              enum heading heading, const struct frame *frame)
{
    if (line->count > 0 && (heading == TOOK || heading == WAITED)) {
        return (struct entry){0};
    }
    struct entry kind = {.pen = pen_of(collection_style(cycle).color)};
    const struct pen muted = pen_of(ROLE_MUTED);
    const struct pen plain = pen_of(ROLE_TEXT);
    switch (heading) {
    case ID:
        return entry_of(isnan(cycle->id) ? "-" : unit_format(cycle->id, UNIT_NONE).text, plain);
    case AT:
        return entry_of(show_clock(frame, cycle->start, 1).text, muted);
    case KIND:
        snprintf(kind.text, sizeof kind.text, line->count > 0 ? "  %s (%zu)" : "  %s",
                 collection_style(cycle).name, line->count);
        return kind;
    case TOOK:
        return cycle->finished
                   ? seconds_entry(length_of(cycle), cycle->exact, plain)
                   : entry_of(show_number(length_of(cycle), UNIT_SECONDS, QUALITY_LOWER_BOUND).text,
                              muted);
    case PAUSED:
        return wait_entry(line->item.length, cycle->exact);
    case WAITED:
        return wait_entry(cycle->waited, !cycle->waits_polled);
    case HEAP:
        return entry_of(show_heap_change(cycle->heap_before, cycle->heap_after).text, plain);
    default:
        return cause_entry(cycle);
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
        known[CAUSE] = known[CAUSE] || cycle->cause[0] != '\0' || has_failed(cycle);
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
    struct folds *folds = &cycles->folds;
    selection_fit(&folds->selection, folds->count, area.height);
    for (enum heading i = 0; i < HEADING_LIMIT; i++) {
        struct rect cell = {area.x + slots[i].x, header.y, slots[i].width, header.height};
        canvas_label(canvas, cell, headings[i].label, headings[i].align, pen_of(ROLE_HEADER));
        cell = (struct rect){cell.x, area.y, cell.width, area.height};
        for (int row = 0; row < area.height && cell.width > 0 &&
                          folds->selection.top + (size_t)row < folds->count;
             row++) {
            const struct fold_line *line = &folds->lines[folds->selection.top + (size_t)row];
            const struct entry entry =
                entry_for(&cycles->recent.all.items[line->item.index], line, i, context->frame);
            canvas_label(canvas, rect_row(cell, row), entry.text, headings[i].align, entry.pen);
            if (i == KIND) {
                folds_draw_marker(folds, line, canvas, rect_row(cell, row));
            }
        }
    }
    selection_draw(&folds->selection, canvas, area);
}

/* The selected one, or else the newest that is over. */
static size_t detailed_place(const struct cycle_panel *cycles)
{
    const struct folds *folds = &cycles->folds;
    const bool is_running = !cycles->recent.all.items[folds->lines[0].item.index].finished;
    const struct fold_line *selected = folds_selected(folds);
    return (selected != NULL ? selected : &folds->lines[folds->count > 1 && is_running])
        ->item.index;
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
    if (area->height < BELOW_FROM && !(cycles->folds.selection.active && area->height >= 5)) {
        return (struct rect){0};
    }
    const struct rect detail = rect_cut_bottom(area, (area->height - 1) * 2 / 3);
    canvas_fill(canvas, rect_cut_bottom(area, area->height > 3 ? 1 : 0), GLYPH_HORIZONTAL,
                pen_of(ROLE_BORDER));
    return detail;
}

/* Below the list, the steps get their part of whatever there is. */
static int cycles_rows(void *state, const struct widget_context *context, struct size room)
{
    struct cycle_panel *cycles = state;
    if (room.width < BESIDE_FROM) {
        return room.height;
    }
    refresh(cycles, context, (size_t)room.height);
    return cycles->folds.count == 0
               ? 0
               : int_max(1 + (int)fmin((double)cycles->folds.count, room.height),
                         collection_detail_rows(&cycles->recent.all, detailed_place(cycles),
                                                context->session));
}

static void cycles_draw(void *state, const struct widget_context *context, struct canvas *canvas,
                        struct rect area)
{
    struct cycle_panel *cycles = state;
    cycles->folds.selection.page =
        cycles->folds.selection.active ? cycles->folds.selection.page : (size_t)area.height;
    /* Before `refresh`, whose list of events has to last. */
    const double from = context->status.position - context->span;
    const bool has_sums =
        session_events(context->session, EVENT_BIT(EVENT_PAUSE_SUM), from, INFINITY).count > 0;
    refresh(cycles, context, (size_t)area.height);
    if (cycles->folds.count == 0) {
        const char *why = has_sums ? SUMS_NOTE : session_why_no_pauses(context->session);
        const char *what = why != NULL ? "Collections cannot be seen" : "No collection seen yet";
        draw_absent(canvas, area, context->filter[0] != '\0' ? "No collection matches" : what, why);
        return;
    }
    if (has_sums) {
        text_copy(context->note, WIDGET_NOTE_SIZE, "some are known only as sums");
    } else if (cycles->folds.count < cycles->folds.item_count) {
        text_copy(context->note, WIDGET_NOTE_SIZE, "(N): the newest of N, and their longest pause");
    }
    const struct rect detail = cut_detail(cycles, canvas, &area);
    draw_list(cycles, context, canvas, area);
    if (!rect_is_empty(detail)) {
        collection_draw_detail(&cycles->recent.all, detailed_place(cycles), context, canvas,
                               detail);
    } else if (cycles->folds.selection.active) {
        text_copy(context->note, WIDGET_NOTE_SIZE, "zoom the panel to see its steps");
    }
}

/* The moment of its part that ended last. */
static struct widget_outcome go_to_selection(const struct cycle_panel *cycles,
                                             const struct widget_context *context)
{
    const struct collections *collections = &cycles->recent.all;
    const size_t place = detailed_place(cycles);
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
    refresh(cycles, context, action == ACTION_LAST ? SIZE_MAX : cycles->folds.selection.page + 1);
    const struct widget_outcome outcome = folds_act(&cycles->folds, action);
    return outcome.kind == OUTCOME_IGNORED && action == ACTION_SELECT &&
                   folds_selected(&cycles->folds) != NULL
               ? go_to_selection(cycles, context)
               : outcome;
}

static struct widget_outcome cycles_click(void *state, const struct widget_context *context,
                                          struct rect area, int x, int y)
{
    (void)area;
    struct cycle_panel *cycles = state;
    const struct fold_line *before = folds_selected(&cycles->folds);
    if (!rect_contains(cycles->body, x, y) || !folds_click(&cycles->folds, cycles->body, y)) {
        return outcome_if(false);
    }
    const bool again = before == folds_selected(&cycles->folds);
    return again ? cycles_act(state, context, ACTION_SELECT) : outcome_if(true);
}

static size_t cycles_hints(const void *state, const struct widget_context *context,
                           struct widget_hint *hints)
{
    (void)context;
    const struct cycle_panel *cycles = state;
    hints[0] = (struct widget_hint){ACTION_SELECT, folds_hint(&cycles->folds)};
    hints[1] = (struct widget_hint){ACTION_FILTER, "filter"};
    return 2;
}

const struct widget_ops cycles_widget = {
    .least = {30, 2},
    .filters = true,
    .state_size = sizeof(struct cycle_panel),
    .release = cycles_release,
    .rows = cycles_rows,
    .draw = cycles_draw,
    .act = cycles_act,
    .click = cycles_click,
    .hints = cycles_hints,
};
