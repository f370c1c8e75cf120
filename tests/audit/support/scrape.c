#include "audit/support/scrape.h"

#include "frame/catalogue.h"
#include "support/testing.h"

/* As docs/export.md says: the unit stands in place of `.time` or `.count`. */
static void series_name(const char *name, const struct definition *definition, char *series,
                        size_t size)
{
    static const char *const units[UNIT_LIMIT] = {[UNIT_BYTES] = "_bytes",
                                                  [UNIT_SECONDS] = "_seconds",
                                                  [UNIT_RATIO] = "_ratio",
                                                  [UNIT_BYTES_PER_SECOND] = "_bytes_per_second"};
    int length = (int)strlen(name);
    if (text_ends_with(name, ".time") || text_ends_with(name, ".count") ||
        text_ends_with(name, ".total") || text_ends_with(name, ".bytes")) {
        length = (int)(strrchr(name, '.') - name);
    }
    snprintf(series, size, "\nheaptop_%.*s%s%s{", length, name,
             units[definition->unit] != NULL ? units[definition->unit] : "",
             definition->kind == KIND_COUNTER ? "_total" : "");
    for (char *dot; (dot = strchr(series, '.')) != NULL;) {
        *dot = '_';
    }
}

static double value_of(const char *line)
{
    return line != NULL ? strtod(strstr(line, "} ") + 1, NULL) : NAN;
}

static enum quality quality_of(const char *page, const char *name)
{
    for (enum quality quality = QUALITY_STALE; quality < QUALITY_EXACT; quality++) {
        char labels[NAME_MAX_SIZE];
        snprintf(labels, sizeof labels, "metric=\"%s\",quality=\"%s\"", name,
                 quality_name(quality));
        if (strstr(page, labels) != NULL) {
            return quality;
        }
    }
    return QUALITY_EXACT;
}

static void take_spaces(const char *page, struct frame *frame)
{
    struct table *table = frame_begin_table(frame, "spaces");
    for (const struct definition *column = catalogue_table("spaces")->columns + 1;
         column->name != NULL; column++) {
        const char *name = textf("spaces.%s", column->name);
        char series[NAME_MAX_SIZE];
        series_name(name, column, series, sizeof series);
        for (const char *line = page; (line = strstr(line + 1, series)) != NULL;) {
            const char *label = strstr(line, "space=\"") + strlen("space=\"");
            const char *space = textf("%.*s", (int)strcspn(label, "\""), label);
            size_t row = 0;
            if (!table_find_row(table, "name", space, &row)) {
                row = table_add_row(table);
                table_set_text(table, table_column(table, "name"), row, space);
            }
            table_column(table, column->name)->cells[row] = value_of(line);
            column_qualify(table_column(table, column->name), quality_of(page, name), NULL);
        }
    }
}

/* The lines that are about this process. */
static const char *lines_of(const char *page, int pid)
{
    const char *label = textf("pid=\"%d\"", pid);
    char *kept = textf("\n%s", page);
    char *end = kept + 1;
    for (char *rest = textf("%s", page), *line; (line = strsep(&rest, "\n")) != NULL;) {
        end += strstr(line, label) != NULL ? sprintf(end, "%s\n", line) : 0;
    }
    *end = '\0';
    return kept;
}

bool scrape_to_frame(const char *page, int pid, struct frame *frame)
{
    page = lines_of(page, pid);
    frame_clear(frame);
    frame->uptime = value_of(strstr(page, "\nheaptop_uptime_seconds{"));
    for (size_t i = 0; catalogue_topic(i) != NULL; i++) {
        for (const struct definition *metric = catalogue_topic(i)->metrics; metric->name != NULL;
             metric++) {
            char series[NAME_MAX_SIZE];
            series_name(metric->name, metric, series, sizeof series);
            if (metric->kind != KIND_TEXT) {
                scalar_qualify(frame_set(frame, metric->name, value_of(strstr(page, series))),
                               quality_of(page, metric->name), NULL);
            }
        }
    }
    take_spaces(page, frame);
    return !isnan(frame->uptime);
}
