#include "audit/support/judge.h"

#include "support/testing.h"

/* Each is no more than the one beside it. */
static const char *const ordered_metrics[][2] = {
    {"heap.used", "heap.committed"},
    {"heap.committed", "heap.max"},
    {"heap.used", "heap.max"},
    {"heap.live", "heap.max"},
    {"metaspace.used", "metaspace.committed"},
    {"classspace.used", "classspace.committed"},
    {"direct.used", "direct.max"},
    {"native.committed", "native.reserved"},
    {"regions.free", "regions.count"},
    {"threads.live", "threads.peak"},
    {"class.unloaded", "class.loaded"},
};

static const char *const ordered_columns[][3] = {
    {"spaces", "used", "committed"},       {"spaces", "committed", "max"},
    {"regions", "used", "size"},           {"regions", "live", "used"},
    {"resident", "committed", "reserved"}, {"resident", "bytes", "reserved"},
    {"mappings", "resident", "reserved"},  {"native", "committed", "reserved"},
};

struct check {
    struct verdict *verdict;
    const char *label;
    const struct frame *frame;
};

static void check_order(const struct check *check, const char *name, double less, double more)
{
    if (less > more) {
        verdict_fault(check->verdict, check->label, name, "breaks %.9g <= %.9g, at %.3f", less,
                      more, check->frame->uptime);
    }
}

/* A process's CPU is counted in cores; every other ratio is a share. */
static void check_bounds(const struct check *check, const char *name, enum unit unit, double number)
{
    if (number < 0) {
        check_order(check, name, 0, number);
    } else if (unit == UNIT_RATIO && !text_starts_with(name, "process.cpu")) {
        check_order(check, name, number, 1);
    }
}

static void check_metrics(const struct check *check, struct scalars *peaks)
{
    const struct frame *frame = check->frame;
    for (size_t i = 0; i < COUNT_OF(ordered_metrics); i++) {
        check_order(check, ordered_metrics[i][0], frame_number(frame, ordered_metrics[i][0]),
                    frame_number(frame, ordered_metrics[i][1]));
    }
    for (size_t i = 0; i < frame->metrics.count; i++) {
        const struct scalar *metric = &frame->metrics.items[i];
        check_bounds(check, metric->name, metric->unit, metric->number);
        if (metric->kind == KIND_COUNTER && !isnan(metric->number)) {
            struct scalar *peak = scalars_add(peaks, metric->name, metric->unit, metric->kind);
            check_order(check, metric->name, peak->number, metric->number);
            scalar_set_number(peak, metric->number);
        }
    }
}

static void check_column(const struct check *check, const struct table *table,
                         const struct column *column, struct scalars *peaks)
{
    const struct column *tids = table_find(table, "tid");
    for (size_t row = 0; column->quality != QUALITY_ABSENT && row < table->row_count; row++) {
        const double number = column->cells[row];
        check_bounds(check, column->name, column->unit, number);
        if (column->kind == KIND_COUNTER && !isnan(number) && !isnan(table_number(tids, row))) {
            char name[NAME_MAX_SIZE];
            snprintf(name, sizeof name, "%s.%s[%.0f]", table->name, column->name, tids->cells[row]);
            struct scalar *peak = scalars_add(peaks, name, column->unit, column->kind);
            check_order(check, name, peak->number, number);
            scalar_set_number(peak, number);
        }
    }
}

static void check_tables(const struct check *check, struct scalars *peaks)
{
    const struct frame *frame = check->frame;
    for (size_t i = 0; i < COUNT_OF(ordered_columns); i++) {
        const struct table *table = frame_table(frame, ordered_columns[i][0]);
        const struct column *less = table_find(table, ordered_columns[i][1]);
        const struct column *more = table_find(table, ordered_columns[i][2]);
        char name[NAME_MAX_SIZE];
        snprintf(name, sizeof name, "%s.%s", ordered_columns[i][0], ordered_columns[i][1]);
        for (size_t row = 0; table != NULL && row < table->row_count; row++) {
            check_order(check, name, table_number(less, row), table_number(more, row));
        }
    }
    for (size_t i = 0; i < frame->table_count; i++) {
        for (size_t column = 0; column < frame->tables[i]->column_count; column++) {
            check_column(check, frame->tables[i], &frame->tables[i]->columns[column], peaks);
        }
    }
}

void judge_invariants(struct verdict *verdict, const struct observations *sightings)
{
    struct scalars peaks = {0};
    for (size_t i = 0; i < sightings->count; i++) {
        const struct check check = {verdict, sightings->label, sightings->items[i].frame};
        check_metrics(&check, &peaks);
        check_tables(&check, &peaks);
    }
    scalars_free(&peaks);
}
