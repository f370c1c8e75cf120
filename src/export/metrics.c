#include "export/metrics.h"

#include "base/memory.h"
#include "export/metric_filter.h"
#include "frame/catalogue.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct writer {
    struct exposition *exposition;
    const struct frame *frame;
    struct buffer labels;
    size_t process_labels; /* the length of those that every series has */
};

static void add_point(struct writer *writer, const struct family_spec *family, double number)
{
    exposition_add(writer->exposition, family, buffer_text(&writer->labels), number,
                   writer->frame->time);
    writer->labels.length = writer->process_labels;
}

static void add_info(struct writer *writer)
{
    static const struct family_spec info = {"process.info", UNIT_NONE, KIND_GAUGE,
                                            "what the process is; always 1"};
    static const struct family_spec uptime = {"uptime", UNIT_SECONDS, KIND_GAUGE,
                                              "time since the process started"};
    const struct frame *frame = writer->frame;
    exposition_add_label(&writer->labels, "user", frame_text(frame, "process.user"));
    exposition_add_label(&writer->labels, "container", frame_text(frame, "process.container"));
    exposition_add_label(&writer->labels, "jdk", frame_text(frame, "jvm.version"));
    exposition_add_label(&writer->labels, "collector", frame_text(frame, "gc.collector"));
    add_point(writer, &info, writer->labels.length > writer->process_labels ? 1 : (double)NAN);
    add_point(writer, &uptime, frame->uptime);
}

static void add_quality(struct writer *writer, const char *name, enum quality quality)
{
    static const struct family_spec inexact = {"inexact", UNIT_NONE, KIND_GAUGE,
                                               "1 for each metric that is not exact"};
    if (quality != QUALITY_ABSENT && quality != QUALITY_EXACT) {
        exposition_add_label(&writer->labels, "metric", name);
        exposition_add_label(&writer->labels, "quality", quality_name(quality));
        add_point(writer, &inexact, 1);
    }
}

static void add_metric(struct writer *writer, const struct scalar *metric)
{
    const struct definition *definition = catalogue_metric(metric->name);
    const struct family_spec family = {metric->name, metric->unit, metric->kind,
                                       definition != NULL ? definition->meaning : metric->name};
    add_point(writer, &family, metric->number);
    if (!isnan(metric->number)) {
        add_quality(writer, metric->name, metric->quality);
    }
}

static void add_column_quality(struct writer *writer, const char *name, const struct table *table,
                               const struct column *column)
{
    if (column != NULL) {
        add_quality(writer, name,
                    column->quality < table->quality ? column->quality : table->quality);
    }
}

/* Under one family, as their names and number are the target's to choose. */
static void add_counters(struct writer *writer, bool every_counter)
{
    static const struct family_spec raw = {"raw", UNIT_NONE, KIND_GAUGE,
                                           "a raw counter, in the unit that its program uses"};
    const struct scalars *counters = &writer->frame->counters;
    for (size_t i = 0, added = 0; i < counters->count && added < METRICS_MAX_COUNTERS; i++) {
        if (every_counter || metric_filter_shows_counter(writer->frame, &counters->items[i])) {
            exposition_add_label(&writer->labels, "counter", counters->items[i].name);
            add_point(writer, &raw, counters->items[i].number);
            added++;
        }
    }
}

static void add_table(struct writer *writer, const char *name, const char *label)
{
    const struct table *table = frame_table(writer->frame, name);
    const struct table_definition *definition = catalogue_table(name);
    if (table == NULL || definition == NULL) {
        return;
    }
    const struct column *keys = table_find(table, definition->key);
    for (const struct definition *column = definition->columns; column->name != NULL; column++) {
        char full_name[2 * NAME_MAX_SIZE];
        snprintf(full_name, sizeof full_name, "%s.%s", name, column->name);
        const struct family_spec family = {full_name, column->unit, column->kind, column->meaning};
        const struct column *cells =
            column->kind != KIND_TEXT ? table_find(table, column->name) : NULL;
        for (size_t row = 0; cells != NULL && row < table->row_count && row < METRICS_MAX_ROWS;
             row++) {
            exposition_add_label(&writer->labels, label, table_text(table, keys, row));
            add_point(writer, &family, table_number(cells, row));
        }
        add_column_quality(writer, full_name, table, cells);
    }
}

enum pool_figure { POOL_THREADS, POOL_CPU, POOL_ALLOCATION, POOL_PACED, POOL_FIGURES };

struct pool {
    const char *name;
    double figures[POOL_FIGURES];
};

static void add_to_pool(struct pool *pool, const double figures[POOL_FIGURES])
{
    for (size_t i = 0; i < POOL_FIGURES; i++) {
        if (!isnan(figures[i])) {
            pool->figures[i] = isnan(pool->figures[i]) ? figures[i] : pool->figures[i] + figures[i];
        }
    }
}

static int busier_first(const void *a, const void *b)
{
    const double *left = ((const struct pool *)a)->figures;
    const double *right = ((const struct pool *)b)->figures;
    for (size_t i = POOL_FIGURES; i-- > 0;) {
        if (fmax(left[i], -1) != fmax(right[i], -1)) {
            return fmax(left[i], -1) < fmax(right[i], -1) ? 1 : -1;
        }
    }
    return 0;
}

/* One for each string of the table, so that a pool's name is its index. */
static struct pool *sum_pools(const struct table *table)
{
    struct pool *pools = memory_alloc(table->strings.count, sizeof *pools);
    for (size_t i = 0; i < table->strings.count; i++) {
        pools[i] = (struct pool){.figures = {NAN, NAN, NAN, NAN}};
    }
    const struct column *names = table_find(table, "pool");
    for (size_t row = 0; row < table->row_count; row++) {
        if (table_text(table, names, row) != NULL) {
            struct pool *pool = &pools[(size_t)table_number(names, row)];
            pool->name = table_text(table, names, row);
            add_to_pool(pool, (double[]){1, table_number(table_find(table, "cpu"), row),
                                         table_number(table_find(table, "alloc_rate"), row),
                                         table_number(table_find(table, "paced_time"), row)});
        }
    }
    qsort(pools, table->strings.count, sizeof *pools, busier_first);
    return pools;
}

/* By pool and never by thread, as threads come and go without bound. */
static void add_pools(struct writer *writer)
{
    static const struct family_spec families[POOL_FIGURES] = {
        {"pool.threads", UNIT_COUNT, KIND_GAUGE, "threads whose names differ only in a number"},
        {"pool.cpu", UNIT_RATIO, KIND_GAUGE, "CPU that they used lately; 1 is one core"},
        {"pool.alloc.rate", UNIT_BYTES_PER_SECOND, KIND_GAUGE, "bytes that they allocate"},
        {"pool.paced", UNIT_SECONDS, KIND_GAUGE, "time that those still alive were paced"},
    };
    const struct table *table = frame_table(writer->frame, "threads");
    if (table == NULL) {
        return;
    }
    struct pool *pools = sum_pools(table);
    for (size_t i = METRICS_MAX_ROWS + 1; i < table->strings.count; i++) {
        add_to_pool(&pools[METRICS_MAX_ROWS], pools[i].figures);
    }
    for (size_t i = 0; i < table->strings.count && i <= METRICS_MAX_ROWS; i++) {
        for (size_t figure = 0; figure < POOL_FIGURES; figure++) {
            exposition_add_label(&writer->labels, "pool",
                                 i < METRICS_MAX_ROWS ? pools[i].name : "other");
            add_point(writer, &families[figure], round_to_microseconds(pools[i].figures[figure]));
        }
    }
    free(pools);
    add_column_quality(writer, families[POOL_PACED].name, table, table_find(table, "paced_time"));
}

void metrics_add_frame(struct exposition *exposition, const struct frame *frame, bool every_counter)
{
    struct writer writer = {.exposition = exposition, .frame = frame};
    const struct formatted pid = unit_format(frame->pid, UNIT_NONE);
    exposition_add_label(&writer.labels, "pid", frame->pid != 0 ? pid.text : NULL);
    exposition_add_label(&writer.labels, "name", frame_text(frame, "process.name"));
    writer.process_labels = writer.labels.length;
    add_info(&writer);
    for (size_t i = 0; i < frame->metrics.count; i++) {
        add_metric(&writer, &frame->metrics.items[i]);
    }
    add_counters(&writer, every_counter);
    add_table(&writer, "spaces", "space");
    add_table(&writer, "resident", "area");
    add_table(&writer, "native", "category");
    add_pools(&writer);
    buffer_free(&writer.labels);
}
