/* A report as people read it. It is composed once, and written as text or as HTML. */
#pragma once

#include "analysis/run.h"

enum { PAGE_MAX_COLUMNS = 12, CHART_MAX_LINES = 4 };

/* Cells in reading order, the headings first. Zero-initialise all but the layout. */
struct page_table {
    const char *layout; /* a letter for each column: l for text, r for numbers */
    struct buffer cells;
    size_t cell_count;
    uint64_t stressed; /* a bit for each row */
};

void page_table_add(struct page_table *table, const char *text);
/* Adds each text, up to a NULL. */
void page_table_add_all(struct page_table *table, const char *const *texts);
void page_table_add_number(struct page_table *table, double number, enum unit unit);
/* The first cell when `cell` is NULL. The caller counts them. */
const char *page_table_next(const struct page_table *table, const char *cell);

struct chart_line {
    const char *label;
    const struct time_slices *over_time;
    enum track track;
    double shift; /* added to the times of its slices */
};

struct page_chart {
    const char *title;
    enum unit unit;
    bool bars;
    double from;
    double to;
    double ceiling;        /* a limit to draw as a rule; 0 or NaN for none */
    const struct run *run; /* for its clock and its findings; NULL for plain seconds */
    struct chart_line lines[CHART_MAX_LINES];
    size_t line_count;
};

/* All text is plain, and each writer makes it safe for its own format. */
struct page_ops {
    void (*begin)(struct buffer *out, const char *title);
    void (*end)(struct buffer *out);
    void (*heading)(struct buffer *out, const char *text);
    void (*paragraph)(struct buffer *out, const char *text);
    /* An empty label goes on with the field before. */
    void (*field)(struct buffer *out, const char *label, const char *text);
    void (*open_finding)(struct buffer *out, size_t rank, const struct finding *finding);
    void (*close_finding)(struct buffer *out);
    void (*table)(struct buffer *out, const struct page_table *table);
    void (*charts)(struct buffer *out, const struct page_chart *charts, size_t count); /* or NULL */
};

extern const struct page_ops text_page;
extern const struct page_ops html_page;

struct page {
    const struct page_ops *ops;
    struct buffer *out;
};

void page_say(const struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
void page_field(const struct page *page, const char *label, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Writes it under its heading, unless it has no rows, and frees it. `heading` may be NULL. */
void page_put_table(const struct page *page, const char *heading, struct page_table *table);
void page_put_caveats(const struct page *page, const struct caveats *caveats);
