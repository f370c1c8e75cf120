/* The events up to the position, newest or longest first. Those that repeat share a line. */
#include "base/memory.h"
#include "ui/widgets/registry.h"
#include "ui/widgets/search.h"
#include "ui/widgets/waits/event_style.h"
#include "ui/widgets/waits/folds.h"
#include "ui/widgets/waits/moment.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { KIND_WIDTH = 10, DURATION_WIDTH = 11, KIND_SHOWN_FROM = 50, WIDEST = 130, FIT_ROWS = 8 };

/* Beyond the time on screen, no more than so many are read for the sake of further lines. */
enum { ENOUGH_EVENTS = 200 };

struct event_panel {
    struct folds folds; /* an item's index is that in the session's latest list */
    bool longest_first;
    struct search search;
};

static void events_release(void *state)
{
    folds_free(&((struct event_panel *)state)->folds);
}

static uint32_t kinds_of(const struct panel *panel)
{
    uint32_t kinds = 0;
    for (size_t i = 0; i < panel->kind_count; i++) {
        kinds |= panel->kinds[i] == EVENT_PAUSE ? PAUSE_KINDS : EVENT_BIT(panel->kinds[i]);
    }
    return kinds != 0 ? kinds : ALL_EVENTS & ~EVENT_BIT(EVENT_PHASE);
}

/* What has no length, such as an alert, is never too short. */
static bool is_listed(const struct event_panel *events, const struct panel *panel,
                      const struct event *event)
{
    const char *const texts[] = {
        event_kind_name(event->kind), event->name, event->cause, event->thread, event->detail,
        stack_site(event->stack)};
    const bool too_short = !is_instant(event) && event->duration < panel->min_duration;
    return !too_short && search_matches(&events->search, texts, COUNT_OF(texts));
}

static int compare_lengths(const void *left, const void *right)
{
    const struct fold_item *a = left;
    const struct fold_item *b = right;
    if (a->length != b->length) {
        return a->length < b->length ? 1 : -1;
    }
    return (a->index < b->index) - (a->index > b->index);
}

/* Each stop that does harm keeps a line of its own. Threads that wait on and on do not. */
static uint64_t likeness_of(const struct event *event)
{
    const enum harm harm = harm_of_event(event);
    const bool is_threads = (EVENT_BIT(event->kind) & THREAD_WAIT_KINDS) != 0;
    if (is_instant(event) || event->kind == EVENT_GAP || (harm != HARM_NONE && !is_threads)) {
        return NEVER_FOLDS;
    }
    uint64_t key = text_hash(event->name) * 31 + text_hash(event->cause);
    key = key * 31 + (is_threads ? text_hash(stack_site(event->stack)) : event->type.flags);
    return (key * 31 + event->kind) | UINT64_C(1) << 63;
}

/* What is searched for, or sorted by length, is wanted one by one. */
static void take_newest(struct event_panel *events, const struct widget_context *context,
                        size_t listed)
{
    const bool may_fold = !events->longest_first && events->search.count == 0;
    events->folds.item_count = 0;
    while (listed > 0) {
        const struct event event = session_event(context->session, --listed);
        if (is_listed(events, context->panel, &event)) {
            const bool is_timed = event.kind != EVENT_PAUSE_SUM || may_fold;
            folds_add(&events->folds,
                      (struct fold_item){listed, may_fold ? likeness_of(&event) : NEVER_FOLDS,
                                         event.start, is_timed ? fmax(event.duration, 0) : 0});
        }
    }
    if (events->longest_first && events->folds.item_count > 0) {
        qsort(events->folds.items, events->folds.item_count, sizeof *events->folds.items,
              compare_lengths);
    }
}

/* Looks back over the time on screen, past the selection, and then for `wanted` lines. */
static void collect(struct event_panel *events, const struct widget_context *context, size_t wanted)
{
    struct folds *folds = &events->folds;
    const double position = context->status.position;
    search_parse(&events->search, context->filter);
    const double least =
        fmax(context->span, folds->selection.active ? position - folds->selected.item.start : 0);
    struct lookback lookback = {.seconds = wanted == SIZE_MAX || events->longest_first
                                               ? INFINITY
                                               : least / LOOKBACK_GROWTH};
    for (bool enough = false; !enough && !lookback.exhausted;) {
        take_newest(
            events, context,
            moment_look_further_back(&lookback, context->session, kinds_of(context->panel)).count);
        folds_build(folds, (size_t)context->panel->limit);
        const size_t passed = folds->selection.active ? folds->selection.index : 0;
        enough = folds->count >= passed + wanted ||
                 (folds->item_count >= ENOUGH_EVENTS && folds->count < folds->item_count &&
                  !folds->selection.active);
    }
}

static void add_part(char *text, size_t size, size_t *length, const char *part)
{
    while (*part == ' ') {
        part++;
    }
    if (part[0] != '\0') {
        *length += text_copy(text + *length, size - *length, *length > 0 ? ", " : "");
        *length += text_copy(text + *length, size - *length, part);
    }
}

/* Only what its events have in common. */
static void describe_fold(const struct event *event, char *text, size_t size)
{
    size_t length = 0;
    text[0] = '\0';
    add_part(text, size, &length, event->kind == EVENT_PAUSE_SUM ? "each a sum of several" : "");
    add_part(text, size, &length, event->type.flags != 0 ? event->detail : "");
    if ((EVENT_BIT(event->kind) & THREAD_WAIT_KINDS) != 0) {
        add_part(text, size, &length,
                 event->stack != NO_STACK ? stack_site(event->stack) : "at no known site");
    }
    add_part(text, size, &length, event->cause);
}

/* What is unusual comes first, as the end may be cut. */
static void describe(const struct event *event, char *text, size_t size)
{
    const bool is_threads = (EVENT_BIT(event->kind) & THREAD_WAIT_KINDS) != 0;
    size_t length = 0;
    char part[64];
    text[0] = '\0';
    add_part(text, size, &length, event->type.flags != 0 ? event->detail : "");
    if (event->kind == EVENT_PAUSE_SUM) {
        snprintf(part, sizeof part, "sum of %s in %s", unit_format(event->count, UNIT_COUNT).text,
                 unit_format(event->span, UNIT_SECONDS).text);
        add_part(text, size, &length, part);
    }
    add_part(text, size, &length, event->kind != EVENT_ALERT && !is_threads ? event->cause : "");
    add_part(text, size, &length, stack_site(event->stack));
    add_part(text, size, &length, event->thread);
    add_part(text, size, &length, is_threads ? event->cause : "");
    add_part(text, size, &length, event->type.flags == 0 ? event->detail : "");
    if (event->count > 1 && event->kind != EVENT_PAUSE_SUM) {
        snprintf(part, sizeof part, event->kind == EVENT_LOCK ? "%.0f threads" : "%.0f times",
                 event->count);
        add_part(text, size, &length, part);
    }
    add_part(text, size, &length, show_heap_change(event->heap_before, event->heap_after).text);
    if (event->to_safepoint >= 0.001) {
        snprintf(part, sizeof part, "%s to stop",
                 unit_format(event->to_safepoint, UNIT_SECONDS).text);
        add_part(text, size, &length, part);
    }
    if (!isnan(event->cycle)) {
        snprintf(part, sizeof part, "#%.0f", event->cycle);
        add_part(text, size, &length, part);
    }
}

static void draw_event(const struct event_panel *events, const struct widget_context *context,
                       struct canvas *canvas, struct rect row, const struct fold_line *line)
{
    struct event shown = session_event(context->session, line->item.index);
    const struct event *event = &shown;
    shown.duration = line->count > 0 ? line->item.length : shown.duration;
    const struct event_style style = event_style(event);
    const enum harm harm = harm_of_event(event);
    const bool roomy = row.width >= KIND_SHOWN_FROM;
    const struct shown clock = show_clock(context->frame, event->start, roomy ? 1 : 0);
    canvas_label(canvas, rect_cut_left(&row, roomy ? 10 : 8), clock.text, ALIGN_RIGHT,
                 pen_of(ROLE_MUTED));
    char text[512];
    snprintf(text, sizeof text, "%s%s", draw_severity_mark(color_of_harm(harm, ROLE_TEXT)),
             show_duration(event).text);
    const bool is_wait = event->kind != EVENT_CYCLE && event->kind != EVENT_PHASE;
    canvas_label(canvas, rect_cut_left(&row, DURATION_WIDTH), text, ALIGN_RIGHT,
                 is_wait ? draw_pen_for_harm(harm) : pen_of(ROLE_MUTED));
    rect_cut_left(&row, 1);
    if (roomy) {
        folds_draw_marker(&events->folds, line, canvas, rect_cut_left(&row, 2));
    }
    const bool name_is_kind = event_name_is_kind(event);
    if (roomy || name_is_kind) {
        search_draw(&events->search, canvas,
                    rect_cut_left(&row, roomy ? KIND_WIDTH : canvas_measure(style.name) + 1),
                    style.name, pen_of(style.color));
    }
    if (!name_is_kind) {
        search_draw(&events->search, canvas, row, event->name,
                    pen_of(roomy ? ROLE_TEXT : style.color));
        rect_cut_left(&row, canvas_measure(event->name) + (line->count > 0 ? 1 : 2));
    }
    if (line->count > 0) {
        rect_cut_left(&row, 1 +
                                canvas_printf(canvas, row.x, row.y, pen_of(ROLE_STRONG), "(%zu)",
                                              line->count) -
                                row.x);
        describe_fold(event, text, sizeof text);
    } else {
        describe(event, text, sizeof text);
    }
    if (row.width >= 4) {
        const bool stands_out = name_is_kind || !harm_is_routine(event);
        search_draw(&events->search, canvas, row, text,
                    pen_of(stands_out ? ROLE_TEXT : ROLE_MUTED));
    }
}

static struct size events_fit(void *state, const struct widget_context *context, int width)
{
    struct event_panel *events = state;
    const size_t most = context->panel->limit > 0 ? (size_t)context->panel->limit : FIT_ROWS;
    collect(events, context, most);
    const size_t rows = events->folds.count < most ? events->folds.count : most;
    return (struct size){width < WIDEST ? width : WIDEST, rows > 0 ? (int)rows : 1};
}

static int events_rows(void *state, const struct widget_context *context, struct size room)
{
    struct event_panel *events = state;
    collect(events, context, (size_t)room.height);
    return (int)fmin((double)events->folds.count, room.height);
}

static void events_draw(void *state, const struct widget_context *context, struct canvas *canvas,
                        struct rect area)
{
    struct event_panel *events = state;
    collect(events, context, (size_t)area.height + 1);
    struct folds *folds = &events->folds;
    selection_fit(&folds->selection, folds->count, area.height);
    if (folds->count == 0) {
        const char *empty = context->panel->empty != NULL ? context->panel->empty : "No events yet";
        const bool lists_pauses = (kinds_of(context->panel) & PAUSE_KINDS) != 0;
        const char *why = lists_pauses ? session_why_no_pauses(context->session) : NULL;
        empty = why != NULL ? "Pauses cannot be seen" : empty;
        draw_absent(canvas, area, events->search.count > 0 ? "No event matches" : empty, why);
        return;
    }
    double since = NAN;
    for (int row = 0; row < area.height && folds->selection.top + (size_t)row < folds->count;
         row++) {
        const struct fold_line *line = &folds->lines[folds->selection.top + (size_t)row];
        draw_event(events, context, canvas, rect_row(area, row), line);
        since = line->count > 0 ? fmin(since, line->since) : since;
    }
    selection_draw(&folds->selection, canvas, area);
    if (events->longest_first) {
        text_copy(context->note, WIDGET_NOTE_SIZE, "longest first");
    } else if (!isnan(since)) {
        snprintf(context->note, WIDGET_NOTE_SIZE, "(N): the longest of N since %s",
                 show_clock(context->frame, since, 0).text);
    }
}

static struct widget_outcome events_act(void *state, const struct widget_context *context,
                                        enum action action)
{
    struct event_panel *events = state;
    struct folds *folds = &events->folds;
    if (action == ACTION_SORT) {
        events->longest_first = !events->longest_first;
        folds->selection.active = false;
        return outcome_if(true);
    }
    collect(events, context, action == ACTION_LAST ? SIZE_MAX : folds->selection.page + 2);
    const struct widget_outcome outcome = folds_act(folds, action);
    if (outcome.kind != OUTCOME_IGNORED || action != ACTION_SELECT ||
        folds_selected(folds) == NULL) {
        return outcome;
    }
    const struct event event = session_event(context->session, folds_selected(folds)->item.index);
    return moment_of(context, &event);
}

static struct widget_outcome events_click(void *state, const struct widget_context *context,
                                          struct rect area, int x, int y)
{
    (void)x;
    struct folds *folds = &((struct event_panel *)state)->folds;
    const struct fold_line *before = folds_selected(folds);
    if (!folds_click(folds, area, y)) {
        return outcome_if(false);
    }
    return before == folds_selected(folds) ? events_act(state, context, ACTION_SELECT)
                                           : outcome_if(true);
}

static size_t events_hints(const void *state, const struct widget_context *context,
                           struct widget_hint *hints)
{
    (void)context;
    const struct event_panel *events = state;
    hints[0] = (struct widget_hint){ACTION_SELECT, folds_hint(&events->folds)};
    hints[1] = (struct widget_hint){ACTION_SORT, events->longest_first ? "newest" : "longest"};
    hints[2] = (struct widget_hint){ACTION_FILTER, "filter"};
    return 3;
}

const struct widget_ops events_widget = {
    .least = {28, 1},
    .filters = true,
    .state_size = sizeof(struct event_panel),
    .release = events_release,
    .fit = events_fit,
    .rows = events_rows,
    .draw = events_draw,
    .act = events_act,
    .click = events_click,
    .hints = events_hints,
};
