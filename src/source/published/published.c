#include "source/published/published.h"

#include "base/memory.h"
#include "frame/catalogue.h"
#include "frame/region.h"
#include "source/published/ring.h"
#include "source/published/threads.h"
#include "source/rate.h"

#include <math.h>
#include <stdlib.h>

struct published {
    struct published_layout layout;
    struct published_threads threads;
    struct ring_position ring;
    struct rate allocation;
};

static bool is_libheaptop(const struct scalars *counters)
{
    return !isnan(scalars_number(counters, PUBLISHED_VERSION_NAME));
}

static void adopt(const struct scalar *counter, struct frame *part)
{
    const struct definition *metric = counter != NULL ? catalogue_metric(counter->name) : NULL;
    /* What the kernel says of a process is not the process's to overrule. */
    if (metric == NULL || text_starts_with(metric->name, "process.")) {
        return;
    }
    const enum unit unit = counter->unit == UNIT_NANOSECONDS ? UNIT_SECONDS : counter->unit;
    const bool plain = (unit == UNIT_NONE || unit == UNIT_COUNT) &&
                       (metric->unit == UNIT_NONE || metric->unit == UNIT_COUNT);
    if ((metric->kind == KIND_TEXT) != (counter->kind == KIND_TEXT) ||
        (unit != metric->unit && !plain)) {
        frame_set_absent(part, metric->name, "the program publishes it in another unit");
    } else if (metric->kind == KIND_TEXT) {
        frame_set_text(part, metric->name, text_get(&counter->text));
    } else {
        frame_set(part, metric->name, published_number(counter->number, counter->unit));
    }
}

static void read_regions(const struct published_layout *layout, const struct scalars *counters,
                         struct frame *part)
{
    /* By enum heaptop_region_state. */
    static const enum region_state states[] = {
        REGION_FREE,    REGION_UNCOMMITTED, REGION_EDEN, REGION_SURVIVOR, REGION_OLD,
        REGION_REGULAR, REGION_HUMONGOUS,   REGION_CSET, REGION_PINNED,   REGION_TRASH,
    };
    const double count = scalars_number(counters, PUBLISHED_REGION_COUNT);
    const double size = scalars_number(counters, PUBLISHED_REGION_SIZE);
    struct table *table = frame_begin_table(part, "regions");
    if (!(count > 0 && count <= (double)layout->region_capacity && size > 0)) {
        table_qualify(table, QUALITY_ABSENT, "the program has not called heaptop_regions");
        return;
    }
    table_resize(table, (size_t)count);
    struct column *index = table_column(table, "index");
    struct column *sizes = table_column(table, "size");
    struct column *state = table_column(table, "state");
    struct column *used = table_column(table, "used");
    struct column *live = table_column(table, "live");
    const double granule = (double)published_format_granule((uint64_t)size);
    const uint64_t mask = (UINT64_C(1) << PUBLISHED_REGION_BITS) - 1;
    for (size_t row = 0; row < table->row_count; row++) {
        const struct scalar *counter = counter_at(counters, layout->regions[row]);
        const uint64_t word = counter != NULL ? (uint64_t)counter->integer : UINT64_MAX;
        const uint64_t code = word >> 2 * PUBLISHED_REGION_BITS;
        index->cells[row] = (double)row;
        sizes->cells[row] = size;
        if (code < COUNT_OF(states)) {
            table_set_text(table, state, row, region_state_name(states[code]));
            used->cells[row] = (double)(word >> PUBLISHED_REGION_BITS & mask) * granule;
            live->cells[row] = (double)(word & mask) * granule;
        }
    }
}

static void qualify_all(struct frame *part, enum quality quality, const char *note)
{
    for (size_t i = 0; i < part->metrics.count; i++) {
        struct scalar *metric = &part->metrics.items[i];
        if (quality == QUALITY_STALE ? !text_equals(metric->name, "process.name")
                                     : metric->kind == KIND_COUNTER) {
            scalar_qualify(metric, quality, note);
        }
    }
    for (size_t i = 0; i < part->table_count && quality == QUALITY_STALE; i++) {
        table_qualify(part->tables[i], quality, note);
    }
}

static void read_library_entries(struct published *published, const struct scalars *counters,
                                 const struct process *process, double uptime, struct frame *part)
{
    const struct published_layout *layout = &published->layout;
    const char *name = scalars_text(counters, PUBLISHED_NAME);
    frame_set_text(part, "process.name", name != NULL && name[0] != '\0' ? name : NULL);
    published_threads_read(&published->threads, layout, counters, process, uptime, part);
    for (size_t i = 0; i < layout->declared_count; i++) {
        adopt(scalars_find(&part->counters, declared_name(layout, counters, i)), part);
    }
    read_regions(layout, counters, part);
}

static void interpret(struct published *published, const struct scalars *counters,
                      const struct process *process, double uptime, struct frame *part)
{
    published_layout_update(&published->layout, counters);
    for (size_t i = 0; i < published->layout.metric_count; i++) {
        adopt(counter_at(counters, published->layout.metrics[i]), part);
    }
    if (is_libheaptop(counters)) {
        read_library_entries(published, counters, process, uptime, part);
    }
    const double allocated = frame_number(part, "alloc.total");
    if (!isnan(allocated)) {
        frame_set(part, "alloc.rate", rate_update(&published->allocation, uptime, allocated));
    }
    if (scalars_number(counters, PUBLISHED_DROPPED) > 0) {
        qualify_all(part, QUALITY_LOWER_BOUND, "some of the program's values found no room");
    }
    if (scalars_number(counters, PUBLISHED_ENABLED) == 0) {
        frame_set_absent(part, "alloc.rate", "the program has switched its counters off");
        qualify_all(part, QUALITY_STALE, "the program has switched its counters off");
    }
}

static bool applies(const struct source_context *context)
{
    const struct scalars *counters = &context->upstream->counters;
    return counters->count > 0 && !published_by_a_jvm(counters);
}

static void *open_source(const struct source_context *context, struct error *err)
{
    const double version = scalars_number(&context->upstream->counters, PUBLISHED_VERSION_NAME);
    if (version > PUBLISHED_VERSION) {
        error_set(err, "the program's libheaptop writes version %.0f, and this heaptop reads %d",
                  version, PUBLISHED_VERSION);
        error_advise(err, "install a newer heaptop");
        return NULL;
    }
    return memory_alloc(1, sizeof(struct published));
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct published *published = state;
    const struct scalars *counters = &context->upstream->counters;
    if (counters->count == 0 || counters->items[0].quality == QUALITY_ABSENT) {
        return error_set(err, "the program's counters can no longer be read");
    }
    interpret(published, counters, context->process, context->uptime, part);
    published_ring_read(&published->ring, &published->layout, counters, context->clock_origin,
                        part);
    return true;
}

static void close_source(void *state)
{
    struct published *published = state;
    published_layout_free(&published->layout);
    published_threads_free(&published->threads);
    free(published);
}

const struct source_ops published_source = {
    .name = "program",
    .reads = "heap, threads and phases, from the program's own counters",
    .light = true,
    .applies = applies,
    .open = open_source,
    .sample = sample_source,
    .close = close_source,
};

void published_interpret_once(struct frame *frame)
{
    struct frame *raw = frame_new();
    frame_copy(raw, frame);
    struct published *published = memory_alloc(1, sizeof *published);
    if (!(scalars_number(&raw->counters, PUBLISHED_VERSION_NAME) > PUBLISHED_VERSION)) {
        interpret(published, &raw->counters, NULL, NAN, frame);
    }
    close_source(published);
    frame_free(raw);
}

bool published_by_a_jvm(const struct scalars *counters)
{
    return !isnan(scalars_number(counters, "sun.rt.createVmBeginTime"));
}
