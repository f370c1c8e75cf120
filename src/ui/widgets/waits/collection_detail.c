#include "ui/widgets/waits/collection_detail.h"

#include "ui/canvas/glyph.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_STEPS = 64, MAX_WAITERS = 64, DURATION_WIDTH = 9, NAME_MOST = 36 };

struct step {
    size_t index; /* in the session's list */
    double weight;
};

struct waiter {
    char thread[96];
    enum event_kind kind;
    bool exact;
    double seconds;
};

struct parts {
    struct step steps[MAX_STEPS];
    size_t step_count;
    size_t steps_left_out;
    struct waiter waiters[MAX_WAITERS];
    size_t waiter_count;
};

static void drop_lightest_step(struct parts *parts)
{
    size_t lightest = 0;
    for (size_t i = 1; i < parts->step_count; i++) {
        lightest = parts->steps[i].weight < parts->steps[lightest].weight ? i : lightest;
    }
    parts->step_count--;
    parts->steps_left_out++;
    for (size_t i = lightest; i < parts->step_count; i++) {
        parts->steps[i] = parts->steps[i + 1];
    }
}

/* A pause counts for more than concurrent work of the same length. */
static void add_step(struct parts *parts, size_t index, const struct event *event)
{
    if (parts->step_count == MAX_STEPS) {
        drop_lightest_step(parts);
    }
    const double weight = fmax(event->duration, 0) * (event->kind == EVENT_PAUSE ? 20 : 1);
    parts->steps[parts->step_count++] = (struct step){index, weight};
}

static void add_waiter(struct parts *parts, const struct event *event)
{
    const char *thread = event->thread[0] != '\0' ? event->thread : "all threads";
    size_t i = 0;
    while (i < parts->waiter_count && !(parts->waiters[i].kind == event->kind &&
                                        text_equals(parts->waiters[i].thread, thread))) {
        i++;
    }
    if (i == parts->waiter_count && i < MAX_WAITERS) {
        struct waiter *waiter = &parts->waiters[parts->waiter_count++];
        *waiter = (struct waiter){.kind = event->kind, .exact = true};
        text_copy(waiter->thread, sizeof waiter->thread, i + 1 < MAX_WAITERS ? thread : "others");
    }
    struct waiter *waiter = &parts->waiters[i < MAX_WAITERS ? i : MAX_WAITERS - 1];
    waiter->seconds += fmax(event->duration, 0);
    waiter->exact = waiter->exact && event->exact;
}

static int compare_waiters(const void *left, const void *right)
{
    const double a = ((const struct waiter *)left)->seconds;
    const double b = ((const struct waiter *)right)->seconds;
    return (a < b) - (a > b);
}

static void gather(struct parts *parts, const struct collections *collections, size_t place,
                   struct session *session)
{
    parts->step_count = parts->steps_left_out = parts->waiter_count = 0;
    for (size_t i = 0; i < collections->event_count; i++) {
        if (collections->owners[i] != place) {
            continue;
        }
        const struct event event = session_event(session, i);
        if (event.kind == EVENT_PAUSE || event.kind == EVENT_PHASE) {
            add_step(parts, i, &event);
        } else if (event.kind != EVENT_CYCLE) {
            add_waiter(parts, &event);
        }
    }
    qsort(parts->waiters, parts->waiter_count, sizeof *parts->waiters, compare_waiters);
}

static void draw_heading(const struct collection *collection, struct canvas *canvas,
                         struct rect row)
{
    const struct event_style style = collection_style(collection);
    char id[32] = "";
    if (!isnan(collection->id)) {
        snprintf(id, sizeof id, "#%.0f ", collection->id);
    }
    rect_cut_left(&row, canvas_label(canvas, row, id, ALIGN_LEFT, pen_bold(ROLE_STRONG)));
    rect_cut_left(&row,
                  canvas_label(canvas, row, style.name, ALIGN_LEFT, pen_bold(style.color)) + 2);
    const struct shown heap = show_heap_change(collection->heap_before, collection->heap_after);
    const int heap_width = canvas_label(canvas, row, heap.text, ALIGN_RIGHT, pen_of(ROLE_TEXT));
    rect_cut_right(&row, heap_width + 1);
    canvas_label(canvas, row, collection->cause, ALIGN_LEFT, pen_of(ROLE_MUTED));
}

/* Cuts a name and a duration off `row`, and leaves the rest for a bar. */
static void draw_entry(struct canvas *canvas, struct rect *row, const char *name, struct pen pen,
                       const char *duration, struct pen duration_pen)
{
    const int room = row->width - DURATION_WIDTH;
    const int name_width = room < 30 ? room : room * 3 / 5 < NAME_MOST ? room * 3 / 5 : NAME_MOST;
    canvas_label(canvas, rect_cut_left(row, name_width), name, ALIGN_LEFT, pen);
    canvas_label(canvas, rect_cut_left(row, DURATION_WIDTH), duration, ALIGN_RIGHT, duration_pen);
    rect_cut_left(row, 2);
}

static void draw_step(const struct collection *collection, const struct event *event,
                      struct canvas *canvas, struct rect row)
{
    const struct event_style style = event_style(event);
    const bool pause = event->kind == EVENT_PAUSE;
    char name[sizeof event->name + 16];
    const bool both =
        collection->generation != event->generation && event->generation != GENERATION_NONE;
    /* A step that is no pause is concurrent, so the word can go where room is short. */
    const char *shown = row.width < 2 * NAME_MOST ? event_short_name(event) : event->name;
    snprintf(name, sizeof name, "%s%s%s%s", both ? generation_name(event->generation) : "",
             both ? ": " : "", pause ? "Pause " : "", shown);
    draw_entry(canvas, &row, name, pen_of(pause ? style.color : ROLE_TEXT),
               show_duration(event).text,
               pause ? draw_pen_for_wait(event->duration) : pen_of(ROLE_MUTED));
    const double length = collection->end - collection->start;
    if (row.width < 2 || !(length > 0)) {
        return;
    }
    const int from =
        (int)fmin((event->start - collection->start) / length * row.width, row.width - 1);
    const double cells = fmin(fmax(event->duration, 0) / length * row.width, row.width - from);
    canvas_fill(canvas, row, GLYPH_DOT, pen_of(ROLE_TRACK));
    canvas_fill(canvas, (struct rect){row.x + from, row.y, (int)fmax(round(cells), 1), 1},
                cells < 0.5 ? GLYPH_HEAVY_VERTICAL : GLYPH_SQUARE, pen_of(style.color));
}

static void draw_waiters(const struct parts *parts, struct canvas *canvas, struct rect area)
{
    for (size_t i = 0; i < parts->waiter_count && (int)i < area.height; i++) {
        const struct waiter *waiter = &parts->waiters[i];
        const enum role color = waiter->kind == EVENT_PACING ? ROLE_PACING : ROLE_STALL;
        struct rect row = rect_row(area, (int)i);
        char name[sizeof waiter->thread + 16];
        snprintf(name, sizeof name, "%s: %s", waiter->kind == EVENT_PACING ? "paced" : "stalled",
                 waiter->thread);
        const enum quality quality = waiter->exact ? QUALITY_EXACT : QUALITY_ESTIMATE;
        draw_entry(canvas, &row, name, pen_of(color),
                   show_number(waiter->seconds, UNIT_SECONDS, quality).text,
                   draw_pen_for_wait(waiter->seconds));
        if (row.width >= 2) {
            draw_meter(canvas, row, waiter->seconds / parts->waiters[0].seconds, color);
        }
    }
}

static void draw_heap(const struct collection *collection, double heap_max, struct canvas *canvas,
                      struct rect area)
{
    const double sizes[] = {collection->heap_before, collection->heap_after};
    if (area.height < 2 || isnan(sizes[0] + sizes[1])) {
        return;
    }
    rect_cut_top(&area, area.height > 2 ? 1 : 0);
    for (int i = 0; i < 2; i++) {
        struct rect row = rect_row(area, i);
        draw_entry(canvas, &row, i == 0 ? "heap before" : "heap after", pen_of(ROLE_MUTED),
                   unit_format(sizes[i], UNIT_BYTES).text, pen_of(ROLE_TEXT));
        draw_meter(canvas, row, sizes[i] / fmax(heap_max, fmax(sizes[0], sizes[1])), ROLE_SERIES1);
    }
}

int collection_detail_rows(const struct collections *collections, size_t place,
                           struct session *session)
{
    enum { HEADING_ROWS = 1, HEAP_ROWS = 3 };
    struct parts parts;
    gather(&parts, collections, place, session);
    return HEADING_ROWS + (int)(parts.step_count + parts.waiter_count) + HEAP_ROWS;
}

void collection_draw_detail(const struct collections *collections, size_t place,
                            const struct widget_context *context, struct canvas *canvas,
                            struct rect area)
{
    const struct collection *collection = &collections->items[place];
    struct parts parts;
    gather(&parts, collections, place, context->session);
    draw_heading(collection, canvas, rect_cut_top(&area, 1));

    /* Waiters get what the steps leave, and no less than a third. */
    const int spare = area.height - (int)parts.step_count;
    const int share = spare > (area.height + 2) / 3 ? spare : (area.height + 2) / 3;
    const int waiter_rows = (int)parts.waiter_count < share ? (int)parts.waiter_count : share;
    const int step_rows = area.height - waiter_rows;
    const bool tells_rest = (int)parts.step_count > step_rows && step_rows > 4;
    while ((int)parts.step_count > step_rows - tells_rest) {
        drop_lightest_step(&parts);
    }
    for (size_t i = 0; i < parts.step_count; i++) {
        const struct event event = session_event(context->session, parts.steps[i].index);
        draw_step(collection, &event, canvas, rect_cut_top(&area, 1));
    }
    if (tells_rest) {
        canvas_printf(canvas, area.x, area.y, pen_of(ROLE_MUTED), "and %zu shorter steps",
                      parts.steps_left_out);
        rect_cut_top(&area, 1);
    }
    draw_waiters(&parts, canvas, rect_cut_top(&area, waiter_rows));
    draw_heap(collection, frame_number(context->frame, "heap.max"), canvas, area);
}
