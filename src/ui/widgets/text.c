/* Text with values in it, wrapped to the panel. */
#include "base/text.h"
#include "ui/widgets/lines.h"
#include "ui/widgets/registry.h"

#include <string.h>

static void draw(void *state, const struct widget_context *context, struct canvas *canvas,
                 struct rect area)
{
    char text[TEXT_MAX_SIZE];
    const enum role color = context->panel->color;
    const struct pen pen = pen_of(color != ROLE_LIMIT ? color : ROLE_TEXT);
    lines_expand_template(context->panel->text, context->session, text, sizeof text);
    const int rows = canvas_paragraph(NULL, area, text, ALIGN_LEFT, pen);
    const int first = scroll_settle(state, context, rows, area.height);
    area.y -= first;
    area.height += first;
    canvas_paragraph(canvas, area, text, ALIGN_LEFT, pen);
}

static struct size fit(void *state, const struct widget_context *context, int width)
{
    (void)state;
    char text[TEXT_MAX_SIZE];
    lines_expand_template(context->panel->text, context->session, text, sizeof text);
    const int rows =
        canvas_paragraph(NULL, (struct rect){.width = width}, text, ALIGN_LEFT, pen_of(ROLE_TEXT));
    int widest = 1;
    for (char *rest = text; rest != NULL;) {
        widest = int_max(widest, canvas_measure(strsep(&rest, "\n")));
    }
    return (struct size){int_min(widest, width), int_max(rows, 1)};
}

const struct widget_ops text_widget = {
    .least = {8, 1},
    .live = true,
    .state_size = sizeof(struct scroll),
    .fit = fit,
    .draw = draw,
    .act = scroll_act,
};
