#include "ui/screen/bars.h"

#include "base/text.h"
#include "ui/canvas/glyph.h"
#include "ui/widgets/draw.h"
#include "ui/widgets/waits/event_style.h"

#include <math.h>
#include <stdio.h>

enum { NUMBERED_TABS = 9, LONGEST_TAB = 24, SHORTEST_TAB = 3, HINT_GAP = 2 };

static void spots_add(struct spots *spots, struct rect area, struct hit hit)
{
    if (spots->count < BARS_MAX_SPOTS) {
        spots->items[spots->count].area = area;
        spots->items[spots->count++].hit = hit;
    }
}

struct hit spots_find(const struct spots *spots, int x, int y)
{
    if (rect_contains(spots->track, x, y)) {
        const double share = (double)(x - spots->track.x) / int_max(1, spots->track.width - 1);
        return (struct hit){.kind = HIT_TIME,
                            .time = spots->start + share * (spots->end - spots->start)};
    }
    for (size_t i = 0; i < spots->count; i++) {
        if (rect_contains(spots->items[i].area, x, y)) {
            return spots->items[i].hit;
        }
    }
    return (struct hit){.kind = HIT_NOTHING};
}

void scene_set_tabs(struct scene *scene, const struct view *tabs[SCREEN_MAX_TABS],
                    const struct library *library, const char *current)
{
    const struct frame *frame = session_frame(scene->session);
    const bool alone = text_equals(current, HOST_VIEW) && frame_table(frame, "processes") != NULL;
    bool found = false;
    scene->views = tabs;
    scene->view_count = 0;
    scene->current = 0;
    for (size_t i = 0; i < library_count(library); i++) {
        const struct library_entry *entry = library_at(library, i);
        const struct view *view = entry->view;
        if (view != NULL && !found && text_equals(entry->name, current)) {
            found = true;
            scene->current = scene->view_count;
            tabs[scene->view_count++] = view;
        } else if (view != NULL && !view->hidden && !alone &&
                   scene->view_count + !found < SCREEN_MAX_TABS &&
                   (view->when == NULL ||
                    reading_is_true(expression_evaluate(view->when, frame)))) {
            tabs[scene->view_count++] = view;
        }
    }
}

/* Each step of `squeeze` takes a cell from a tab: first its blanks, then the end of its title. */
enum {
    SHARES_BLANK = 1,
    TOUCHES_NUMBER,
    MOST_SQUEEZE = TOUCHES_NUMBER + LONGEST_TAB - SHORTEST_TAB
};

struct tab_parts {
    int number; /* with the blank after it */
    int title;
    int width;
};

static struct tab_parts tab_parts(const struct scene *scene, size_t index, int squeeze)
{
    const int number = index < NUMBERED_TABS ? 1 + (squeeze < TOUCHES_NUMBER) : 0;
    squeeze = index == scene->current ? 0 : squeeze;
    struct tab_parts parts = {
        .number = number,
        .title = int_min(canvas_measure(scene->views[index]->title),
                         LONGEST_TAB - int_max(0, squeeze - TOUCHES_NUMBER)),
    };
    parts.width = 1 + parts.number + parts.title + (squeeze < SHARES_BLANK);
    return parts;
}

static int tabs_width(const struct scene *scene, size_t first, size_t end, int squeeze)
{
    int width = 0;
    for (size_t i = first; i < end; i++) {
        width += tab_parts(scene, i, squeeze).width;
    }
    return width;
}

static void draw_tab(struct canvas *canvas, struct rect tab, const struct scene *scene,
                     size_t index, struct tab_parts parts)
{
    const bool current = index == scene->current;
    const struct pen pen = pen_of(current ? ROLE_TAB_ACTIVE : ROLE_TAB);
    const struct rect inside = {tab.x + 1 + parts.number, tab.y, parts.title, 1};
    canvas_fill(canvas, tab, ' ', pen);
    /* A raised digit may touch its title. */
    static const uint32_t raised[NUMBERED_TABS] = {U'¹', U'²', U'³', U'⁴', U'⁵',
                                                   U'⁶', U'⁷', U'⁸', U'⁹'};
    if (parts.number > 1 || (parts.number == 1 && !canvas->ascii)) {
        canvas_put(canvas, tab.x + 1, tab.y,
                   parts.number > 1 ? (uint32_t)('1' + index) : raised[index],
                   current ? pen : pen_of(ROLE_KEY));
    }
    /* A title is cut with no ellipsis: every column counts here. */
    const struct rect clip = canvas_clip(canvas, inside);
    canvas_text(canvas, inside.x, inside.y, scene->views[index]->title, pen);
    canvas->clip = clip;
    if (current && canvas->colorless) {
        canvas_put(canvas, tab.x, tab.y, '[', pen);
        canvas_put(canvas, tab.x + tab.width - 1, tab.y, ']', pen);
    }
}

void bars_draw_tabs(struct canvas *canvas, struct rect *area, const struct scene *scene,
                    struct spots *spots)
{
    struct rect row = rect_cut_top(area, 1);
    int squeeze = 0;
    while (squeeze < MOST_SQUEEZE && tabs_width(scene, 0, scene->view_count, squeeze) > row.width) {
        squeeze++;
    }
    size_t index = 0;
    while (index < scene->current &&
           tabs_width(scene, index, scene->current + 1, squeeze) >= row.width) {
        index++;
    }
    for (; index < scene->view_count; index++) {
        const struct tab_parts parts = tab_parts(scene, index, squeeze);
        if (parts.width > row.width && index > scene->current) {
            canvas_put(canvas, row.x + row.width - 1, row.y, GLYPH_ELLIPSIS, pen_of(ROLE_TAB));
            break;
        }
        const struct rect tab = rect_cut_left(&row, parts.width);
        draw_tab(canvas, tab, scene, index, parts);
        spots_add(spots, tab, (struct hit){.kind = HIT_TAB, .index = index});
    }
}

static void draw_error_banner(struct canvas *canvas, struct rect *area, const char *text,
                              struct spots *spots)
{
    const struct pen pen = pen_of(ROLE_BANNER_CRITICAL);
    const struct rect measure = {.width = area->width - 5};
    const int rows = canvas_paragraph(NULL, measure, text, ALIGN_LEFT, pen);
    struct rect banner = rect_cut_top(area, int_min(rows, int_clamp(area->height / 6, 1, 3)));
    spots_add(spots, banner, (struct hit){.kind = HIT_BANNER, .time = NAN});
    canvas_fill(canvas, banner, ' ', pen);
    canvas_text(canvas, rect_cut_left(&banner, 4).x + 1, banner.y, "!!", pen);
    rect_cut_right(&banner, 1);
    canvas_paragraph(canvas, banner, text, ALIGN_LEFT, pen);
}

static void draw_alert_banner(struct canvas *canvas, struct rect banner, struct session *session,
                              const struct event *alert)
{
    const enum role color = event_style(alert).color;
    const struct pen pen = pen_of(color == ROLE_CRITICAL  ? ROLE_BANNER_CRITICAL
                                  : color == ROLE_WARNING ? ROLE_BANNER_WARNING
                                                          : ROLE_BANNER_INFO);
    size_t count = 1;
    for (struct event other; session_alert(session, count, &other);) {
        count++;
    }
    char text[sizeof alert->name + sizeof alert->detail + 8];
    canvas_fill(canvas, banner, ' ', pen);
    banner = rect_inset(banner, 1, 0);
    if (count > 1) {
        const int width = snprintf(text, sizeof text, "  +%zu more", count - 1);
        canvas_label(canvas, rect_cut_right(&banner, width), text, ALIGN_RIGHT, pen);
    }
    snprintf(text, sizeof text, "%s %s: %s",
             color == ROLE_CRITICAL  ? "!!"
             : color == ROLE_WARNING ? "!"
                                     : "i",
             alert->name, alert->detail);
    rect_cut_left(&banner, canvas_label(canvas, banner, text, ALIGN_LEFT, pen));
    if (snprintf(text, sizeof text, "  since %s",
                 show_clock(session_frame(session), alert->start, 0).text) <= banner.width) {
        canvas_label(canvas, banner, text, ALIGN_RIGHT, pen);
    }
}

void bars_draw_banner(struct canvas *canvas, struct rect *area, const struct scene *scene,
                      struct spots *spots)
{
    struct event alert;
    if (scene->banner != NULL && scene->banner[0] != '\0') {
        draw_error_banner(canvas, area, scene->banner, spots);
    }
    if (session_alert(scene->session, 0, &alert)) {
        const struct rect banner = rect_cut_top(area, 1);
        draw_alert_banner(canvas, banner, scene->session, &alert);
        spots_add(spots, banner, (struct hit){.kind = HIT_BANNER, .time = alert.start});
    }
}

/* Text too long for the line scrolls, so that its end stays in view. */
static void draw_prompt(struct canvas *canvas, struct rect row, const struct scene *scene)
{
    const char *typed = scene->typed != NULL ? scene->typed : "";
    const int label = canvas_label(canvas, row, scene->prompt, ALIGN_LEFT, pen_bold(ROLE_KEY));
    rect_cut_left(&row, label + !text_ends_with(scene->prompt, " "));
    const struct rect clip = canvas_clip(canvas, row);
    const int x = row.x + int_min(0, row.width - 1 - canvas_measure(typed));
    const int end = canvas_text(canvas, x, row.y, typed, pen_of(ROLE_STRONG));
    canvas_put(canvas, end, row.y, canvas->ascii ? '_' : GLYPH_FULL, pen_of(ROLE_ACCENT));
    canvas->clip = clip;
}

static void draw_message(struct canvas *canvas, struct rect *area, const struct scene *scene)
{
    static const enum role roles[] = {[SEVERITY_INFO] = ROLE_STRONG,
                                      [SEVERITY_WARNING] = ROLE_WARNING,
                                      [SEVERITY_CRITICAL] = ROLE_CRITICAL};
    const enum role role = roles[scene->message_severity];
    const int indent = 1 + canvas_measure(draw_severity_mark(role)) + (role != ROLE_STRONG);
    const struct rect measure = {.width = area->width - indent};
    const int rows = canvas_paragraph(NULL, measure, scene->message, ALIGN_LEFT, pen_of(role));
    const struct rect bar = rect_cut_bottom(area, int_clamp(rows, 1, 3));
    struct rect text = bar;
    canvas_text(canvas, rect_cut_left(&text, indent).x + 1, bar.y, draw_severity_mark(role),
                pen_bold(role));
    canvas_paragraph(canvas, text, scene->message, ALIGN_LEFT, pen_of(role));
    canvas_highlight(canvas, bar, ROLE_BAR);
}

static int hint_width(const struct screen_hint *hint)
{
    return canvas_measure(hint->key) + 1 + canvas_measure(hint->label);
}

static void draw_hints(struct canvas *canvas, struct rect row, const struct scene *scene,
                       struct spots *spots)
{
    const size_t last = scene->hint_count - 1;
    for (size_t i = 0; i <= last; i++) {
        const struct screen_hint *hint = &scene->hints[i];
        if (i < last && hint_width(hint) + HINT_GAP + hint_width(&scene->hints[last]) > row.width) {
            continue;
        }
        const struct rect place = rect_cut_left(&row, hint_width(hint));
        const int x = canvas_text(canvas, place.x, place.y, hint->key, pen_bold(ROLE_KEY));
        canvas_text(canvas, x + 1, place.y, hint->label, pen_of(ROLE_MUTED));
        spots_add(spots, place, (struct hit){.kind = HIT_HINT, .index = i});
        rect_cut_left(&row, HINT_GAP);
    }
}

void bars_draw_footer(struct canvas *canvas, struct rect *area, const struct scene *scene,
                      struct spots *spots)
{
    if (scene->prompt == NULL && scene->message != NULL && scene->message[0] != '\0') {
        draw_message(canvas, area, scene);
    } else if (scene->prompt != NULL || scene->hint_count > 0) {
        const struct rect bar = rect_cut_bottom(area, 1);
        if (scene->prompt != NULL) {
            draw_prompt(canvas, rect_inset(bar, 1, 0), scene);
        } else {
            draw_hints(canvas, rect_inset(bar, 1, 0), scene, spots);
        }
        canvas_highlight(canvas, bar, ROLE_BAR);
    }
}
