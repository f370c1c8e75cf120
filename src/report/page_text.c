/* A page as plain text, wrapped for a terminal or a ticket. */
#include "report/page.h"

#include <string.h>

enum { WIDTH = 100, INDENT = 2, LABEL_WIDTH = 12, GUTTER = 2, WIDEST_PADDED_CELL = 44 };

static int characters_in(const char *text, size_t length)
{
    int count = 0;
    for (size_t i = 0; i < length; i++) {
        count += ((uint8_t)text[i] & 0xC0) != 0x80;
    }
    return count;
}

/* The line has been filled up to `column`. */
static void wrap(struct buffer *out, int column, int margin, const char *text)
{
    for (bool first = true; *text != '\0'; first = false) {
        const size_t length = strcspn(text, " ");
        const int width = characters_in(text, length);
        if (!first && column + 1 + width > WIDTH) {
            buffer_printf(out, "\n%*s", margin, "");
            column = margin;
        } else if (!first) {
            buffer_add_byte(out, ' ');
            column++;
        }
        buffer_add(out, text, length);
        column += width;
        text += length + strspn(text + length, " ");
    }
    buffer_add_byte(out, '\n');
}

static void begin(struct buffer *out, const char *title)
{
    buffer_printf(out, "%s\n", title);
}

static void nothing(struct buffer *out)
{
    (void)out;
}

static void heading(struct buffer *out, const char *text)
{
    buffer_printf(out, "\n%s\n", text);
}

static void paragraph(struct buffer *out, const char *text)
{
    buffer_printf(out, "%*s", INDENT, "");
    wrap(out, INDENT, 2 * INDENT, text);
}

static void field(struct buffer *out, const char *label, const char *text)
{
    buffer_printf(out, "%*s%-*s", INDENT, "", LABEL_WIDTH, label);
    wrap(out, INDENT + LABEL_WIDTH, INDENT + LABEL_WIDTH, text);
}

static void open_finding(struct buffer *out, size_t rank, const struct finding *finding)
{
    buffer_printf(out, "\n%zu. %s (%s): %s\n", rank, finding->id,
                  finding_severity_name(finding->severity), finding->title);
}

static void write_table(struct buffer *out, const struct page_table *table)
{
    const size_t columns = strlen(table->layout);
    int widths[PAGE_MAX_COLUMNS] = {0};
    const char *cell = NULL;
    for (size_t i = 0; i < table->cell_count; i++) {
        cell = page_table_next(table, cell);
        const int width = characters_in(cell, strlen(cell));
        if (width > widths[i % columns] && width <= WIDEST_PADDED_CELL) {
            widths[i % columns] = width;
        }
    }
    cell = NULL;
    int blanks = INDENT;
    for (size_t i = 0; i < table->cell_count; i++) {
        cell = page_table_next(table, cell);
        const int spare = widths[i % columns] - characters_in(cell, strlen(cell));
        const int padding = spare > 0 ? spare : 0;
        const bool to_right = table->layout[i % columns] == 'r';
        blanks += to_right ? padding : 0;
        if (cell[0] != '\0') {
            buffer_printf(out, "%*s%s", blanks, "", cell);
            blanks = 0;
        }
        blanks += GUTTER + (to_right ? 0 : padding);
        if (i % columns == columns - 1) {
            buffer_add_byte(out, '\n');
            blanks = INDENT;
        }
    }
}

const struct page_ops text_page = {
    .begin = begin,
    .end = nothing,
    .heading = heading,
    .paragraph = paragraph,
    .field = field,
    .open_finding = open_finding,
    .close_finding = nothing,
    .table = write_table,
};
