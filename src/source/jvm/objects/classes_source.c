/* The table `classes`, kept up from samples of the heap; and what one region holds. */
#include "base/clock.h"
#include "base/memory.h"
#include "source/jvm/jvm.h"
#include "source/jvm/memory/heap.h"
#include "source/jvm/objects/class_table.h"
#include "source/jvm/objects/new_objects.h"
#include "source/jvm/sources.h"

#include <math.h>
#include <stdlib.h>

#define SAMPLE_PERIOD 30.0
#define SHOWN_PERIOD 2.0
/* While collections leave what they left before the last sample, within this share. */
#define STILL_PERIOD 120.0
#define STILL_SHARE 0.05
/* Allocation is followed for this long from the start, and before each later sample. */
#define OPENING_TIME 11.0
#define LEAD_TIME 4.0
#define TICK 0.1
#define TABLE_PERIOD 1.0
/* Shares of a core: for following allocation, and for samples that are on screen. */
#define TICK_BUDGET 0.01
#define SHOWN_BUDGET 0.02
/* Fewer windows than this tell no shares. */
#define LEAST_WINDOWS 24.0
/* The table is given again when `alloc.rate` has moved this far from its total. */
#define RATE_DRIFT 0.1
#define QUIET_RATE (16.0 * KIB)
#define MOST_UNREAD 0.05
#define NO_CHANGE "it takes a second sample"

enum { ROWS = 48, REGION_WINDOWS = 128, REGION_ROWS = 4 };

struct class_watch {
    struct heap_probe *probe;
    struct object_scan *scan;
    uint64_t seed;
    struct census census;
    struct tally live;
    struct tally first;
    struct tally first_live;
    struct new_objects new_objects;
    size_t samples;
    size_t live_samples;
    bool is_live_fresh;
    bool has_failed; /* the last sample */
    struct error failure;
    double started_at;
    double sampled_at;
    double sample_cost;
    double loaded;    /* classes, when they were last read */
    double allocated; /* bytes, at the last sample */
    double kept;      /* `heap.live` then */
    double pauses;    /* `gc.pause.count` then */
    double tick_due;
    double keen_until; /* allocation is followed till then, as its rate has jumped */
    double table_rate; /* the `alloc.rate` that the table shares out */
    double table_due;
    /* has_work sets these, as only it may look at the map of regions. */
    struct range region;
    double region_index;
    double region_due;
};

static void *open_source(const struct source_context *context, struct error *err)
{
    const struct vm *vm = jvm_vm(context, err);
    struct heap_probe *probe = vm != NULL ? heap_probe_open(vm, context->process, err) : NULL;
    if (probe == NULL) {
        return NULL;
    }
    struct class_watch *watch = memory_alloc(1, sizeof *watch);
    watch->probe = probe;
    watch->scan = object_scan_new(probe);
    watch->seed = (uint64_t)(clock_wall() * 1e6);
    watch->started_at = context->uptime;
    watch->keen_until = context->uptime + OPENING_TIME;
    watch->sampled_at = -INFINITY;
    watch->region_index = watch->allocated = watch->kept = watch->loaded = NAN;
    return watch;
}

static bool is_opening(const struct class_watch *watch, const struct source_context *context)
{
    return context->uptime < watch->started_at + OPENING_TIME;
}

static double unseen_period(const struct class_watch *watch, const struct frame *upstream)
{
    const bool holds_still =
        frame_number(upstream, "gc.pause.count") > watch->pauses &&
        fabs(frame_number(upstream, "heap.live") - watch->kept) <= STILL_SHARE * watch->kept;
    return holds_still ? STILL_PERIOD : SAMPLE_PERIOD;
}

/* Live bytes can often be had only just after a cycle. */
static double sample_due(const struct class_watch *watch, const struct source_context *context)
{
    const double soon = watch->sampled_at + fmax(SHOWN_PERIOD, watch->sample_cost / SHOWN_BUDGET);
    const double late = watch->sampled_at + unseen_period(watch, context->upstream);
    const struct tally marked = {.lacks_marks = watch->scan->marking.locate == NULL};
    const bool has_chance =
        !watch->probe->has_eden && !watch->is_live_fresh &&
        class_table_knows_live(watch->probe, &marked, frame_number(context->upstream, "heap.used"),
                               frame_number(context->upstream, "heap.live"));
    const double opening_end = watch->started_at + OPENING_TIME - SHOWN_PERIOD;
    if (source_shows(context, SHOWN_CLASSES) || isinf(watch->sampled_at)) {
        return soon;
    }
    return has_chance                        ? fmax(soon, watch->sampled_at + SAMPLE_PERIOD / 3)
           : watch->sampled_at < opening_end ? fmax(soon, opening_end)
                                             : late;
}

static double rate_of(const struct source_context *context)
{
    return frame_number(context->upstream, "alloc.rate");
}

static bool is_keen(const struct class_watch *watch, const struct source_context *context)
{
    return source_shows(context, SHOWN_CLASSES) || context->uptime < watch->keen_until;
}

static bool is_tick_due(const struct class_watch *watch, const struct source_context *context)
{
    return !(rate_of(context) < QUIET_RATE) && context->uptime >= watch->tick_due &&
           (is_keen(watch, context) || context->uptime >= sample_due(watch, context) - LEAD_TIME);
}

static bool is_table_due(const struct class_watch *watch, const struct source_context *context)
{
    const double drift = fabs(rate_of(context) - watch->table_rate);
    return context->uptime >= watch->table_due && !watch->has_failed &&
           (drift > fmax(RATE_DRIFT * watch->table_rate, QUIET_RATE) ||
            (is_keen(watch, context) && is_tick_due(watch, context)));
}

static bool has_work(void *state, const struct source_context *context)
{
    struct class_watch *watch = state;
    if (new_objects_miss(&watch->new_objects, rate_of(context))) {
        watch->keen_until = fmax(watch->keen_until, context->uptime + LEAD_TIME);
    }
    const struct heap *heap = jvm_of(context)->heap;
    const double index = heap != NULL && context->shown_region < (double)heap->region_count
                             ? context->shown_region
                             : (double)NAN;
    const bool has_turned = !same_number(index, watch->region_index);
    if (heap != NULL && index >= 0) {
        const struct region *region = &heap->regions[(size_t)index];
        watch->region = (struct range){heap_probe_address(watch->probe, region->address),
                                       region->used > 0 ? region->size : 0};
    }
    watch->region_index = index;
    watch->region_due = has_turned ? 0 : watch->region_due;
    return has_turned || (index >= 0 && context->uptime >= watch->region_due) ||
           context->uptime >= sample_due(watch, context) || is_tick_due(watch, context) ||
           is_table_due(watch, context);
}

static void copy_tally(struct tally *to, const struct tally *from)
{
    tally_clear(to);
    tally_at(to, 0);
    for (uint32_t name = 0; name < from->capacity; name++) {
        *tally_at(to, name) = from->items[name];
    }
}

static const struct tally *if_filled(const struct tally *tally)
{
    return tally->capacity > 0 ? tally : NULL;
}

static void count_sample(struct class_watch *watch)
{
    watch->samples++;
    watch->live_samples += watch->is_live_fresh;
}

static bool take_sample(struct class_watch *watch, const struct source_context *context,
                        struct error *err)
{
    const struct frame *upstream = context->upstream;
    const double cpu = clock_thread_cpu();
    const double allocated = frame_number(upstream, "alloc.total");
    watch->sampled_at = context->uptime;
    if (allocated == watch->allocated &&
        epoch_equals(watch->probe->epoch, heap_probe_epoch(watch->probe))) {
        count_sample(watch);
        return true;
    }
    watch->allocated = watch->kept = NAN;
    watch->loaded = frame_number(upstream, "class.loaded");
    if (!heap_probe_read_classes(watch->probe, err) ||
        !census_sample(&watch->census, watch->scan, (struct range){0, UINT64_MAX}, CENSUS_WINDOWS,
                       &watch->seed, err)) {
        watch->sampled_at -= SAMPLE_PERIOD - SHOWN_PERIOD;
        return false;
    }
    const struct tally *tally = &watch->census.tally;
    watch->allocated = allocated;
    watch->kept = frame_number(upstream, "heap.live");
    watch->pauses = frame_number(upstream, "gc.pause.count");
    watch->is_live_fresh =
        class_table_knows_live(watch->probe, tally, (double)watch->probe->used, watch->kept);
    if (if_filled(&watch->first) == NULL) {
        copy_tally(&watch->first, tally);
    }
    if (watch->is_live_fresh) {
        copy_tally(&watch->live, tally);
    }
    if (watch->is_live_fresh && if_filled(&watch->first_live) == NULL) {
        copy_tally(&watch->first_live, tally);
    }
    count_sample(watch);
    watch->sample_cost = clock_thread_cpu() - cpu;
    return true;
}

static void tick(struct class_watch *watch, const struct source_context *context)
{
    const double cpu = clock_thread_cpu();
    const double loaded = frame_number(context->upstream, "class.loaded");
    if (context->uptime >= watch->table_due && loaded != watch->loaded && !isnan(loaded)) {
        watch->loaded = loaded;
        heap_probe_read_classes(watch->probe, IGNORED_ERROR);
    }
    new_objects_tick(&watch->new_objects, watch->scan, context->uptime, rate_of(context),
                     &watch->seed);
    watch->tick_due =
        context->uptime + fmin(fmax(TICK, (clock_thread_cpu() - cpu) / TICK_BUDGET), 1) - TICK / 4;
}

static void qualify(struct table *table, const char *column, const char *why_absent,
                    enum quality quality, const char *note)
{
    const bool is_there = table_cells(table, column) != NULL;
    column_qualify(table_column(table, column), is_there ? quality : QUALITY_ABSENT,
                   is_there ? note : why_absent);
}

static void publish(struct class_watch *watch, const struct source_context *context,
                    struct frame *part)
{
    const struct tally *tally = &watch->census.tally;
    const double rate = rate_of(context);
    const bool has_shares =
        rate == 0 || (rate >= QUIET_RATE && watch->new_objects.windows >= LEAST_WINDOWS);
    const struct class_extras extras = {
        .live = if_filled(&watch->live),
        .first = watch->samples > 1 ? &watch->first : NULL,
        .first_live = watch->live_samples > 1 ? &watch->first_live : NULL,
        .allocated = has_shares ? &watch->new_objects.tally : NULL,
        .rate = rate,
    };
    struct table *table = frame_begin_table(part, "classes");
    class_table_fill(table, &watch->probe->classes, tally, &extras, ROWS);
    const enum quality live = watch->is_live_fresh ? QUALITY_ESTIMATE : QUALITY_STALE;
    const bool has_collected = watch->probe->epoch.collections + watch->probe->epoch.cycle > 0;
    const char *no_live = has_collected ? NO_LIVE_BYTES : "no collection yet";
    qualify(table, "live_bytes", no_live, live, LIVE_BYTES_NOTE);
    qualify(table, "bytes_change", NO_CHANGE, QUALITY_EXACT, NULL);
    qualify(table, "live_bytes_change", watch->live_samples > 0 ? NO_CHANGE : no_live, live,
            LIVE_BYTES_NOTE);
    qualify(table, "alloc_rate",
            "too few new objects were seen between collections; use --agent to see them",
            QUALITY_ESTIMATE, "from windows on new objects; absent for a class that they missed");
    const bool lacks_much = tally->unread > MOST_UNREAD * (double)watch->probe->used;
    table_qualify(table, QUALITY_ESTIMATE,
                  lacks_much ? "from a sample, in parts of which no object could be told; 'heaptop "
                               "heap PID' counts all"
                             : "from a sample, up to 2 min old; 'heaptop heap PID' counts all");
    frame_set(part, "classes.uptime", watch->sampled_at);
    watch->table_rate = rate;
    watch->table_due =
        context->uptime + (has_shares || !is_opening(watch, context) ? TABLE_PERIOD : TICK);
}

static void publish_region(struct class_watch *watch, const struct source_context *context,
                           struct frame *part)
{
    struct census census = {0};
    struct table *table = frame_begin_table(part, "region_classes");
    if (watch->region_index >= 0 && census_sample(&census, watch->scan, watch->region,
                                                  REGION_WINDOWS, &watch->seed, IGNORED_ERROR)) {
        struct table *classes = table_new("classes");
        table_reset(classes);
        class_table_fill(classes, &watch->probe->classes, &census.tally, &(struct class_extras){0},
                         REGION_ROWS);
        table_resize(table, classes->row_count);
        for (size_t row = 0; row < classes->row_count; row++) {
            table_put(table, "region", row, watch->region_index);
            table_put_text(table, "class", row, table_text_at(classes, "class", row));
            table_put(table, "bytes", row, table_cells(classes, "bytes")[row]);
        }
        table_free(classes);
        table_qualify(table, QUALITY_ESTIMATE, "from a sample of the region");
    } else {
        table_qualify(table, QUALITY_ABSENT, NULL);
    }
    tally_free(&census.tally);
    watch->region_due =
        watch->region_index >= 0 ? context->uptime + TABLE_PERIOD : (double)INFINITY;
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct class_watch *watch = state;
    if (context->last) {
        return true;
    }
    const bool ticks = is_tick_due(watch, context);
    const bool renews = is_table_due(watch, context);
    const bool samples = context->uptime >= sample_due(watch, context);
    if (samples) {
        watch->has_failed = !take_sample(watch, context, &watch->failure);
    }
    if (watch->has_failed) {
        *err = watch->failure;
        return false;
    }
    if (ticks) {
        tick(watch, context);
    }
    if (samples || renews) {
        publish(watch, context, part);
    }
    if (context->uptime >= watch->region_due) {
        publish_region(watch, context, part);
    }
    return true;
}

static void close_source(void *state)
{
    struct class_watch *watch = state;
    object_scan_free(watch->scan);
    heap_probe_close(watch->probe);
    tally_free(&watch->census.tally);
    tally_free(&watch->live);
    tally_free(&watch->first);
    tally_free(&watch->first_live);
    new_objects_free(&watch->new_objects);
    free(watch);
}

/* A walk gives the table in full. */
static bool applies(const struct source_context *context)
{
    return (context->requests & REQUEST_WALK) == 0;
}

const struct source_ops classes_source = {
    .name = "classes",
    .reads = "samples of the heap and of new objects, by class",
    .pace = PACE_BACKGROUND,
    .needs = REQUEST_READ_MEMORY,
    .enabler = MEMORY_ENABLER,
    .provides = (const char *const[]){"classes", NULL},
    .applies = applies,
    .open = open_source,
    .has_work = has_work,
    .sample = sample_source,
    .close = close_source,
};
