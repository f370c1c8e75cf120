#include "ui/widgets/table/footnotes.h"

#include "ui/widgets/draw.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_FOOTNOTES = 3 };

static bool needs_footnote(const struct grid *grid, size_t column)
{
    const struct sheet_column *field = &grid->sheet->fields[column];
    return grid->slots[column].width > 0 && field->quality != QUALITY_EXACT &&
           field->note[0] != '\0';
}

/* "PACED, WAITS": the columns that share this one's note. False if an earlier one has said it. */
static bool name_columns(const struct grid *grid, size_t column, char *text, size_t size)
{
    const struct sheet_column *fields = grid->sheet->fields;
    size_t length = 0;
    for (size_t i = 0; i < grid->sheet->column_count && needs_footnote(grid, column); i++) {
        if (needs_footnote(grid, i) && text_equals(fields[i].note, fields[column].note)) {
            if (i < column) {
                return false;
            }
            length += text_copy(text + length, size - length, length > 0 ? ", " : "");
            length += text_copy(text + length, size - length, fields[i].label);
        }
    }
    return length > 0;
}

int footnotes_draw(const struct grid *grid, struct canvas *canvas, struct rect area)
{
    int count = 0;
    for (size_t i = 0; i < grid->sheet->column_count && count < MAX_FOOTNOTES; i++) {
        char labels[256];
        if (!name_columns(grid, i, labels, sizeof labels)) {
            continue;
        }
        if (canvas != NULL) {
            draw_reason(canvas, rect_row(area, count), labels, grid->sheet->fields[i].note,
                        ALIGN_LEFT);
        }
        count++;
    }
    return count;
}

int footnote_draw_cut(const struct grid *grid, const struct outline_line *line,
                      struct canvas *canvas, struct rect area)
{
    char text[1024];
    size_t length = 0;
    for (size_t i = 0; i < grid->sheet->column_count; i++) {
        const char *whole = grid_cut_text(grid, i, line);
        if (whole != NULL) {
            length += text_copy(text + length, sizeof text - length, length > 0 ? "; " : "");
            length += text_copy(text + length, sizeof text - length, whole);
        }
    }
    return length > 0
               ? int_min(canvas_paragraph(canvas, area, text, ALIGN_LEFT, pen_of(ROLE_ACCENT)),
                         MAX_FOOTNOTES)
               : 0;
}

void footnote_draw_counter(const struct frame *frame, const char *name, struct canvas *canvas,
                           struct rect area)
{
    const struct scalar *counter = scalars_find(&frame->counters, name);
    if (counter == NULL) {
        return;
    }
    char text[1024];
    if (counter->kind == KIND_TEXT) {
        snprintf(text, sizeof text, "%s = %s", name, text_get(&counter->text));
    } else if (counter->is_integer) {
        snprintf(text, sizeof text, "%s = %" PRId64, name, counter->integer);
    } else {
        snprintf(text, sizeof text, "%s = %.15g", name, counter->number);
    }
    canvas_paragraph(canvas, area, text, ALIGN_LEFT, pen_of(ROLE_ACCENT));
}
