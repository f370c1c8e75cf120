#include "report/page.h"

#include <string.h>

enum { LINE_SIZE = 2048 };

void page_table_add(struct page_table *table, const char *text)
{
    char safe[LINE_SIZE];
    buffer_add(&table->cells, safe, text_copy(safe, sizeof safe, text) + 1);
    table->cell_count++;
}

void page_table_add_all(struct page_table *table, const char *const *texts)
{
    for (; *texts != NULL; texts++) {
        page_table_add(table, *texts);
    }
}

void page_table_add_number(struct page_table *table, double number, enum unit unit)
{
    page_table_add(table, unit_format(number, unit).text);
}

const char *page_table_next(const struct page_table *table, const char *cell)
{
    return cell == NULL ? (const char *)table->cells.bytes : cell + strlen(cell) + 1;
}

void page_say(const struct page *page, const char *format, ...)
{
    char line[LINE_SIZE];
    TEXT_FORMAT(line, sizeof line, format);
    page->ops->paragraph(page->out, line);
}

void page_field(const struct page *page, const char *label, const char *format, ...)
{
    char line[LINE_SIZE];
    TEXT_FORMAT(line, sizeof line, format);
    if (line[0] != '\0') {
        page->ops->field(page->out, label, line);
    }
}

void page_put_table(const struct page *page, const char *heading, struct page_table *table)
{
    if (table->cell_count > strlen(table->layout)) {
        if (heading != NULL) {
            page->ops->heading(page->out, heading);
        }
        page->ops->table(page->out, table);
    }
    buffer_free(&table->cells);
}

void page_put_caveats(const struct page *page, const struct caveats *caveats)
{
    if (caveats->count > 0) {
        page->ops->heading(page->out, "What cannot be concluded");
    }
    for (size_t i = 0; i < caveats->count; i++) {
        page->ops->paragraph(page->out, caveats->items[i]);
    }
}
