#include "ui/widgets/reason.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

void reason_draw(struct canvas *canvas, struct rect row, const char *what, const char *why,
                 enum align align)
{
    char text[ERROR_LINE_SIZE];
    snprintf(text, sizeof text, "%s: %s", what, why);
    const char *split = strstr(why, "; ");
    if (split != NULL && canvas_measure(text) > row.width) {
        snprintf(text, sizeof text, "%s: %s", what, split + 2);
    }
    canvas_label(canvas, row, text, align, pen_of(ROLE_ABSENT));
}
