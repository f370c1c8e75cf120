/* A comparison as a page, and as JSON. */
#include "analysis/comparison.h"
#include "base/memory.h"
#include "export/json.h"
#include "report/report.h"

#include <math.h>
#include <stdio.h>

static const char *const side_labels[SIDES] = {"A", "B"};
static const char *const side_keys[SIDES] = {"a", "b"};

static double mean_of(const struct sample *sample)
{
    return sample->count > 0 ? sample->mean : (double)NAN;
}

static const char *flag_cell(const struct comparison *comparison, const char *column, size_t row)
{
    return table_text(comparison->flags, table_find(comparison->flags, column), row);
}

static void put_sides(const struct comparison *comparison, const struct page *page)
{
    for (size_t side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < comparison->sides[side].count; i++) {
            const struct run *run = comparison->sides[side].runs[i];
            const struct phrase platform = run_platform(run);
            page_field(page, i == 0 ? side_labels[side] : "", "%s: %s%s%s", run_label(run).text,
                       unit_format(analysis_watched(run->analysis), UNIT_SECONDS).text,
                       platform.text[0] != '\0' ? " of " : "", platform.text);
        }
    }
}

static void put_unknown_flags(const struct table *flags, const struct page *page)
{
    struct buffer names = {0};
    for (size_t row = 0; row < flags->row_count; row++) {
        buffer_printf(&names, "%s %s", row > 0 ? "," : "Masked or cut off, and so not compared:",
                      table_text_at(flags, "name", row));
    }
    if (flags->row_count > 0) {
        page->ops->paragraph(page->out, buffer_text(&names));
    }
    buffer_free(&names);
}

static void put_flags(const struct comparison *comparison, const struct page *page)
{
    if (!comparison->knows_flags) {
        return;
    }
    page->ops->heading(page->out, "Flags that differ");
    if (comparison->flags->row_count == 0) {
        page_say(page, "%s",
                 comparison->unknown_flags->row_count == 0 ? "None."
                                                           : "None of those that can be compared.");
    }
    struct page_table table = {.layout = "lll"};
    page_table_add_all(&table, (const char *[]){"Flag", "A", "B", NULL});
    for (size_t row = 0; row < comparison->flags->row_count; row++) {
        page_table_add(&table, flag_cell(comparison, "name", row));
        for (size_t side = 0; side < SIDES; side++) {
            const char *value = flag_cell(comparison, side_keys[side], row);
            page_table_add(&table, value != NULL ? value : "not set");
        }
    }
    page_put_table(page, NULL, &table);
    put_unknown_flags(comparison->unknown_flags, page);
}

static void add_row(struct page_table *table, const struct comparison_row *row)
{
    page_table_add(table, row->label);
    for (const struct sample *sample = row->samples; sample < row->samples + SIDES; sample++) {
        page_table_add_number(table, (double)sample->count, UNIT_COUNT);
        page_table_add_number(table, mean_of(sample), row->unit);
        page_table_add_number(table, sample_deviation(sample), row->unit);
    }
    char text[32];
    snprintf(text, sizeof text, fabs(row->difference) < 1 ? "%+.1f%%" : "%+.0f%%",
             row->difference * 100);
    page_table_add(table, isnan(row->difference) ? "n/a" : text);
    snprintf(text, sizeof text, "%.3f", row->p_value);
    page_table_add(table, isnan(row->p_value) ? "n/a" : row->p_value < 0.001 ? "<0.001" : text);
    page_table_add(table, isnan(row->p_value) ? "untested"
                          : row->significant  ? "yes"
                          : row->unlikely     ? "no, small"
                                              : "no");
}

static void put_rows(const struct comparison *comparison, const struct page *page)
{
    struct page_table table = {.layout = "lrrrrrrrrl"};
    page_table_add_all(&table, (const char *[]){"", "n", "Mean A", "SD", "n", "Mean B", "SD",
                                                "B vs A", "P", "Significant", NULL});
    for (size_t i = 0; i < comparison->row_count; i++) {
        table.stressed |= (uint64_t)comparison->rows[i].significant << (i + 1);
        add_row(&table, &comparison->rows[i]);
    }
    page_put_table(page, "Differences", &table);
    if (comparison->row_count > 0) {
        page_say(page,
                 "Each of the n samples is %s. A difference is significant when Welch's t-test "
                 "gives P < %.2f, and it is larger than like runs usually differ by.",
                 comparison->by_run ? "the mean of one run" : "a block of time",
                 comparison->threshold);
    }
}

static void put_charts(const struct comparison *comparison, const struct page *page)
{
    struct page_chart charts[] = {
        {"Time in GC pauses", UNIT_RATIO, .lines = {{.track = TRACK_PAUSED}}},
        {"Allocation", UNIT_BYTES_PER_SECOND, .lines = {{.track = TRACK_ALLOCATED}}},
        {"CPU", UNIT_RATIO, .lines = {{.track = TRACK_CPU}}},
        {"RSS", UNIT_BYTES, .lines = {{.track = TRACK_RSS}}},
    };
    for (struct page_chart *chart = charts; chart < charts + COUNT_OF(charts); chart++) {
        const enum track track = chart->lines[0].track;
        for (size_t side = 0; side < SIDES; side++) {
            const struct analysis *analysis = comparison->sides[side].runs[0]->analysis;
            if (analysis->frames > 0 && analysis_knows(analysis, track)) {
                chart->to = fmax(chart->to, analysis_watched(analysis));
                chart->lines[chart->line_count++] = (struct chart_line){
                    side_labels[side], &analysis->over_time, track, -analysis->start};
            }
        }
    }
    page->ops->heading(page->out, "The first run of each side");
    page->ops->charts(page->out, charts, COUNT_OF(charts));
}

static void put_warnings(const struct comparison *comparison, const struct page *page)
{
    struct page_table table = {.layout = "llll"};
    page_table_add_all(&table, (const char *[]){"Side", "Run", "Id", "Finding", NULL});
    for (size_t side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < comparison->sides[side].count; i++) {
            const struct run *run = comparison->sides[side].runs[i];
            const struct finding *top = &run->findings.items[0];
            if (run->findings.count > 0 && top->severity != FINDING_NOTE) {
                const struct phrase label = run_label(run);
                page_table_add_all(&table, (const char *[]){side_labels[side], label.text, top->id,
                                                            top->title, NULL});
            }
        }
    }
    page_put_table(page, "The top warning of each run", &table);
}

void report_write_page_of_comparison(const struct comparison *comparison, const struct page *page)
{
    page->ops->begin(page->out, "heaptop report: B compared with A");
    put_sides(comparison, page);
    put_rows(comparison, page);
    page_put_caveats(page, &comparison->caveats);
    put_flags(comparison, page);
    put_warnings(comparison, page);
    if (page->ops->charts != NULL && comparison->row_count > 0) {
        put_charts(comparison, page);
    }
    page->ops->end(page->out);
}

static void put_json_row(const struct comparison_row *row, struct buffer *out)
{
    json_open_object(out, NULL);
    json_put_text(out, "name", row->key);
    json_put_text(out, "unit", unit_name(row->unit));
    for (size_t side = 0; side < SIDES; side++) {
        json_open_object(out, side_keys[side]);
        json_put_integer(out, "samples", (int64_t)row->samples[side].count);
        json_put_number(out, "mean", mean_of(&row->samples[side]));
        json_put_number(out, "deviation", sample_deviation(&row->samples[side]));
        json_close_object(out);
    }
    json_put_number(out, "difference", row->difference);
    json_put_number(out, "p", row->p_value);
    json_put_bool(out, "significant", row->significant);
    json_close_object(out);
}

void report_write_json_of_comparison(const struct comparison *comparison, struct buffer *out)
{
    json_open_object(out, NULL);
    json_put_text(out, "sample", comparison->by_run ? "run" : "block");
    json_put_number(out, "threshold", comparison->threshold);
    json_open_array(out, "rows");
    for (size_t i = 0; i < comparison->row_count; i++) {
        put_json_row(&comparison->rows[i], out);
    }
    json_close_array(out);
    report_put_caveats(&comparison->caveats, out);
    if (comparison->knows_flags) {
        json_open_array(out, "flags");
        for (size_t row = 0; row < comparison->flags->row_count; row++) {
            json_open_object(out, NULL);
            json_put_text(out, "name", flag_cell(comparison, "name", row));
            json_put_text(out, "a", flag_cell(comparison, "a", row));
            json_put_text(out, "b", flag_cell(comparison, "b", row));
            json_close_object(out);
        }
        json_close_array(out);
        json_open_array(out, "flags_not_compared");
        for (size_t row = 0; row < comparison->unknown_flags->row_count; row++) {
            json_put_text(out, NULL, table_text_at(comparison->unknown_flags, "name", row));
        }
        json_close_array(out);
    }
    for (size_t side = 0; side < SIDES; side++) {
        json_open_array(out, side_keys[side]);
        for (size_t i = 0; i < comparison->sides[side].count; i++) {
            json_open_object(out, NULL);
            report_put_members(comparison->sides[side].runs[i], out);
            json_close_object(out);
        }
        json_close_array(out);
    }
    json_close_object(out);
    buffer_add_byte(out, '\n');
}
