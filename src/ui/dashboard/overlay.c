#include "ui/dashboard/overlay.h"

/* A border, and a blank column inside it. */
enum { SIDE = 2, QUESTION_WIDTH = 62, NOTICE_MARGIN = 5 };

struct rect overlay_box(struct canvas *canvas, int width, int height, const char *title)
{
    struct rect box = {
        .width = int_min(width + 2 * SIDE, canvas->width),
        .height = int_min(height + 2, canvas->height),
    };
    box.x = (canvas->width - box.width) / 2;
    box.y = (canvas->height - box.height) / 2;
    canvas_box(canvas, box, title, pen_of(ROLE_FOCUS), pen_bold(ROLE_TITLE));
    return rect_inset(box, SIDE, 1);
}

void overlay_caption(struct canvas *canvas, struct rect area, const char *text)
{
    const int width = canvas_measure(text) + 2;
    if (width <= area.width) {
        canvas_printf(canvas, area.x + area.width - width, area.y + area.height, pen_of(ROLE_KEY),
                      " %s ", text);
    }
}

static int rows_needed(const char *text, int width)
{
    const struct rect row = {.width = int_max(width, 1), .height = 1};
    return canvas_paragraph(NULL, row, text, ALIGN_LEFT, pen_of(ROLE_TEXT));
}

void overlay_question(struct canvas *canvas, const char *title, const char *text)
{
    const int width = int_min(QUESTION_WIDTH, canvas->width - 2 * SIDE);
    struct rect area = overlay_box(canvas, width, rows_needed(text, width) + 3, title);
    const struct rect answers = rect_cut_bottom(&area, 1);
    rect_cut_top(&area, 1);
    canvas_paragraph(canvas, area, text, ALIGN_LEFT, pen_of(ROLE_TEXT));
    canvas_label(canvas, answers, "y: yes   any other key: no", ALIGN_CENTER, pen_bold(ROLE_KEY));
}

bool overlay_notice_fits(const struct canvas *canvas, const struct notice *notice)
{
    return canvas_measure(notice->text) + NOTICE_MARGIN <= canvas->width;
}

void overlay_notice(struct canvas *canvas, const struct notice *notice)
{
    const bool plain = notice->severity == SEVERITY_INFO;
    const struct pen border = pen_of(plain ? ROLE_INFO : ROLE_WARNING);
    struct rect rest = canvas_bounds(canvas);
    rect_cut_bottom(&rest, 1);
    const struct rect box =
        rect_cut_bottom(&rest, rows_needed(notice->text, canvas->width - 2 * SIDE) + 2);
    canvas_box(canvas, box, plain ? NULL : "!", border, border);
    canvas_paragraph(canvas, rect_inset(box, SIDE, 1), notice->text, ALIGN_LEFT, pen_of(ROLE_TEXT));
}
