/* A page as one HTML file, which runs no script and fetches nothing. */
#include "base/embedded.h"
#include "report/html.h"

#include <stdio.h>
#include <string.h>

extern const struct embedded_file page_styles[];

static void begin(struct buffer *out, const char *title)
{
    buffer_add_text(out, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                         "<meta http-equiv=\"Content-Security-Policy\" "
                         "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                         "<meta name=\"viewport\" content=\"width=device-width\">\n");
    html_element(out, "title", title);
    buffer_printf(out, "\n<style>\n%s</style></head><body>\n", page_styles[0].bytes);
    html_element(out, "h1", title);
}

static void end(struct buffer *out)
{
    buffer_add_text(out, "\n</body></html>\n");
}

static void heading(struct buffer *out, const char *text)
{
    buffer_add_byte(out, '\n');
    html_element(out, "h2", text);
}

static void paragraph(struct buffer *out, const char *text)
{
    buffer_add_byte(out, '\n');
    html_element(out, "p", text);
}

static void field(struct buffer *out, const char *label, const char *text)
{
    buffer_add_text(out, "\n<div class=\"field\">");
    html_element(out, "b", label);
    html_element(out, "span", text);
    buffer_add_text(out, "</div>");
}

static void open_finding(struct buffer *out, size_t rank, const struct finding *finding)
{
    const char *severity = finding_severity_name(finding->severity);
    buffer_printf(out, "\n<section id=\"%s\" class=\"%s\"><h3><small>%zu. %s (%s)</small>",
                  finding->id, severity, rank, finding->id, severity);
    html_add_escaped(out, finding->title);
    buffer_add_text(out, "</h3>");
}

static void close_finding(struct buffer *out)
{
    buffer_add_text(out, "\n</section>");
}

static void write_table(struct buffer *out, const struct page_table *table)
{
    const size_t columns = strlen(table->layout);
    const char *cell = NULL;
    buffer_add_text(out, "\n<div class=\"scroll\"><table>");
    for (size_t row = 0; row < table->cell_count / columns; row++) {
        const bool stressed = row < 64 && (table->stressed >> row & 1) != 0;
        buffer_add_text(out, stressed ? "\n<tr class=\"stressed\">" : "\n<tr>");
        for (size_t column = 0; column < columns; column++) {
            char opening[16];
            snprintf(opening, sizeof opening, "%s%s", row == 0 ? "th" : "td",
                     table->layout[column] == 'r' ? " class=\"r\"" : "");
            cell = page_table_next(table, cell);
            html_element(out, opening, cell);
        }
        buffer_add_text(out, "</tr>");
    }
    buffer_add_text(out, "\n</table></div>");
}

static void write_charts(struct buffer *out, const struct page_chart *charts, size_t count)
{
    buffer_add_text(out, "\n<div class=\"charts\">");
    for (size_t i = 0; i < count; i++) {
        html_chart(out, &charts[i]);
    }
    buffer_add_text(out, "\n</div>");
}

const struct page_ops html_page = {
    .begin = begin,
    .end = end,
    .heading = heading,
    .paragraph = paragraph,
    .field = field,
    .open_finding = open_finding,
    .close_finding = close_finding,
    .table = write_table,
    .charts = write_charts,
};
