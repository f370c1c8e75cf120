/* The events up to the position, newest or longest first. */
#include "base/memory.h"
#include "ui/widgets/registry.h"
#include "ui/widgets/search.h"
#include "ui/widgets/selection.h"
#include "ui/widgets/waits/event_style.h"
#include "ui/widgets/waits/moment.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { KIND_WIDTH = 10, DURATION_WIDTH = 10, KIND_SHOWN_FROM = 50, WIDEST = 130, FIT_ROWS = 8 };

struct entry {
    size_t index; /* in the session's latest list */
    enum event_kind kind;
    double start;
    double duration;
};

struct event_panel {
    struct entry *entries;
    size_t count;
    size_t capacity;
    bool longest_first;
    struct search search;
    struct selection selection;
    struct entry selected;
};

static void events_release(void *state)
{
    free(((struct event_panel *)state)->entries);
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
    const struct entry *a = left;
    const struct entry *b = right;
    if (a->duration != b->duration) {
        return a->duration < b->duration ? 1 : -1;
    }
    return (a->index < b->index) - (a->index > b->index);
}

static void follow_selection(struct event_panel *events)
{
    for (size_t i = 0; i < events->count && events->selection.active; i++) {
        const struct entry *entry = &events->entries[i];
        if (entry->start == events->selected.start && entry->kind == events->selected.kind &&
            entry->duration == events->selected.duration) {
            selection_follow(&events->selection, i);
            return;
        }
    }
}

/* True once it has `wanted` more than are needed to reach the selection. */
static bool take_newest(struct event_panel *events, const struct widget_context *context,
                        size_t listed, size_t wanted)
{
    size_t beyond = 0;
    events->count = 0;
    while (listed > 0 && beyond < wanted) {
        const struct event event = session_event(context->session, --listed);
        if (is_listed(events, context->panel, &event)) {
            ARRAY_GROW(events->entries, events->capacity, events->count + 1);
            const double length = event.kind != EVENT_PAUSE_SUM ? fmax(event.duration, 0) : 0;
            events->entries[events->count++] =
                (struct entry){listed, event.kind, event.start, length};
            beyond += !events->selection.active || event.start < events->selected.start ? 1 : 0;
        }
    }
    return beyond == wanted;
}

static void collect(struct event_panel *events, const struct widget_context *context, size_t wanted)
{
    const struct panel *panel = context->panel;
    search_parse(&events->search, context->filter);
    wanted = events->longest_first ? SIZE_MAX : wanted;
    struct lookback lookback = {.seconds = wanted == SIZE_MAX ? INFINITY : 0};
    for (bool enough = false; !enough && !lookback.exhausted;) {
        const size_t listed =
            moment_look_further_back(&lookback, context->session, kinds_of(panel)).count;
        enough = take_newest(events, context, listed, wanted);
        /* One that began before the look back has skipped others. */
        enough = enough && events->entries[events->count - 1].start >=
                               context->status.position - lookback.seconds;
    }
    if (events->longest_first && events->count > 0) {
        qsort(events->entries, events->count, sizeof *events->entries, compare_lengths);
    }
    if (panel->limit > 0 && events->count > (size_t)panel->limit) {
        events->count = (size_t)panel->limit;
    }
    follow_selection(events);
}

static void remember_selection(struct event_panel *events)
{
    if (events->selection.active && events->selection.index < events->count) {
        events->selected = events->entries[events->selection.index];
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

static void describe(const struct event *event, char *text, size_t size)
{
    size_t length = 0;
    char part[64];
    text[0] = '\0';
    if (event->kind == EVENT_PAUSE_SUM) {
        snprintf(part, sizeof part, "sum of %s in %s", unit_format(event->count, UNIT_COUNT).text,
                 unit_format(event->span, UNIT_SECONDS).text);
        add_part(text, size, &length, part);
    }
    add_part(text, size, &length, event->thread);
    add_part(text, size, &length, stack_site(event->stack));
    add_part(text, size, &length, event->kind != EVENT_ALERT ? event->cause : "");
    add_part(text, size, &length, event->detail);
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
                       struct canvas *canvas, struct rect row, const struct event *event)
{
    const struct event_style style = event_style(event);
    const bool roomy = row.width >= KIND_SHOWN_FROM;
    const struct shown clock = show_clock(context->frame, event->start, roomy ? 1 : 0);
    canvas_label(canvas, rect_cut_left(&row, roomy ? 10 : 8), clock.text, ALIGN_RIGHT,
                 pen_of(ROLE_MUTED));
    const bool is_wait =
        event->kind != EVENT_CYCLE && event->kind != EVENT_PHASE && event->kind != EVENT_PAUSE_SUM;
    canvas_label(canvas, rect_cut_left(&row, DURATION_WIDTH), show_duration(event).text,
                 ALIGN_RIGHT, is_wait ? draw_pen_for_wait(event->duration) : pen_of(ROLE_MUTED));
    rect_cut_left(&row, roomy ? 2 : 1);
    const bool name_is_kind = event_name_is_kind(event);
    if (roomy || name_is_kind) {
        search_draw(&events->search, canvas,
                    rect_cut_left(&row, roomy ? KIND_WIDTH : canvas_measure(style.name) + 1),
                    style.name, pen_of(style.color));
    }
    if (!name_is_kind) {
        search_draw(&events->search, canvas, row, event->name,
                    pen_of(roomy ? ROLE_TEXT : style.color));
        rect_cut_left(&row, canvas_measure(event->name) + 2);
    }
    char details[512];
    describe(event, details, sizeof details);
    if (row.width >= 4) {
        search_draw(&events->search, canvas, row, details,
                    pen_of(name_is_kind ? ROLE_TEXT : ROLE_MUTED));
    }
}

static struct size events_fit(void *state, const struct widget_context *context, int width)
{
    struct event_panel *events = state;
    const size_t most = context->panel->limit > 0 ? (size_t)context->panel->limit : FIT_ROWS;
    collect(events, context, most);
    const size_t rows = events->count < most ? events->count : most;
    return (struct size){width < WIDEST ? width : WIDEST, rows > 0 ? (int)rows : 1};
}

static void events_draw(void *state, const struct widget_context *context, struct canvas *canvas,
                        struct rect area)
{
    struct event_panel *events = state;
    collect(events, context, (size_t)area.height + 1);
    selection_fit(&events->selection, events->count, area.height);
    remember_selection(events);
    if (events->count == 0) {
        const char *empty = context->panel->empty != NULL ? context->panel->empty : "No events yet";
        const bool lists_pauses = (kinds_of(context->panel) & PAUSE_KINDS) != 0;
        const char *why = lists_pauses ? session_why_no_pauses(context->session) : NULL;
        empty = why != NULL ? "Pauses cannot be seen" : empty;
        draw_absent(canvas, area, events->search.count > 0 ? "No event matches" : empty, why);
        return;
    }
    for (int row = 0; row < area.height && events->selection.top + (size_t)row < events->count;
         row++) {
        const size_t index = events->entries[events->selection.top + (size_t)row].index;
        const struct event event = session_event(context->session, index);
        draw_event(events, context, canvas, rect_row(area, row), &event);
    }
    selection_draw(&events->selection, canvas, area);
    if (events->longest_first) {
        text_copy(context->note, WIDGET_NOTE_SIZE, "longest first");
    }
}

static struct widget_outcome go_to_selection(const struct event_panel *events,
                                             const struct widget_context *context)
{
    const struct event event =
        session_event(context->session, events->entries[events->selection.index].index);
    return moment_of(context, &event);
}

static struct widget_outcome events_act(void *state, const struct widget_context *context,
                                        enum action action)
{
    struct event_panel *events = state;
    if (action == ACTION_SORT) {
        events->longest_first = !events->longest_first;
        events->selection.active = false;
        return outcome_if(true);
    }
    collect(events, context, action == ACTION_LAST ? SIZE_MAX : events->selection.page + 2);
    selection_fit(&events->selection, events->count, (int)events->selection.page);
    if (action == ACTION_SELECT && events->selection.active) {
        return go_to_selection(events, context);
    }
    const bool moved = selection_act(&events->selection,
                                     action == ACTION_SELECT ? ACTION_DOWN : action, events->count);
    remember_selection(events);
    return outcome_if(moved);
}

static struct widget_outcome events_click(void *state, const struct widget_context *context,
                                          struct rect area, int x, int y)
{
    (void)x;
    struct event_panel *events = state;
    const struct selection before = events->selection;
    if (!selection_click(&events->selection, area, y, events->count)) {
        return outcome_if(false);
    }
    remember_selection(events);
    const bool again = before.active && before.index == events->selection.index;
    return again ? events_act(state, context, ACTION_SELECT) : outcome_if(true);
}

static size_t events_hints(const void *state, const struct widget_context *context,
                           struct widget_hint *hints)
{
    (void)context;
    const struct event_panel *events = state;
    hints[0] =
        (struct widget_hint){ACTION_SELECT, events->selection.active ? "go there" : "select"};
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
    .draw = events_draw,
    .act = events_act,
    .click = events_click,
    .hints = events_hints,
};
