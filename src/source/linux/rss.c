#include "source/linux/rss.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "process/pages.h"

#include <math.h>
#include <stdlib.h>

/* A JVM maps its heap as it starts. Until this age, one that has none is looked at again. */
#define START_UP 10.0
#define START_UP_PERIOD 1.0
#define REFUSED_PERIOD 30.0
/* A count holds while the kernel's figure stays within this share of the RSS. */
#define TOLERANCE 0.005
/* It gives an estimate while that figure stays within this share, and these bytes. */
#define ROUGH_TOLERANCE 0.02
#define ROUGH_BYTES (4.0 * MIB)
/* The share of the time that counting may take. It can save up for a heap that moves fast. */
#define BUDGET 0.001
#define SAVING_TIME 30.0

/* Of a larger heap, this many granules are counted, at even distances. */
enum {
    MOST_GRANULES = 1024,
    GLANCED_GRANULES = 128,
    MOST_VIEWS = 1 << 20,
    THREADS_TO_SEARCH = 4096
};

/* The mappings of the heap's file. */
struct views {
    struct page_range *items;
    size_t count;
    size_t capacity;
    struct page_set granules;
    uint64_t in_file; /* granules */
    uint64_t in_all_views;
};

static bool note_view(const struct mapping *mapping, void *context)
{
    struct views *views = context;
    const uint64_t granules = (mapping->end - mapping->start) / HEAP_GRANULE;
    if (mapping_is_heap_file(mapping) && mapping->offset % HEAP_GRANULE == 0) {
        *ARRAY_ADD(views->items, views->count, views->capacity) = (struct page_range){
            mapping->start, mapping->end, BACKING_FILE, .offset = mapping->offset};
        views->in_file +=
            pages_add_to_set(&views->granules, mapping->offset / HEAP_GRANULE, granules);
        views->in_all_views += granules;
    }
    return views->count < MOST_VIEWS;
}

/* Counts every `stride`th granule of the file. Returns how many different ones that was. */
static uint64_t count_views(struct pages *pages, const struct views *views, uint64_t stride,
                            struct page_count *count)
{
    struct page_set seen = {0};
    struct page_set granules = {0};
    uint64_t counted = 0;
    uint64_t calls_left = UINT64_C(8) * MOST_GRANULES;
    for (const struct page_range *view = views->items; view < views->items + views->count; view++) {
        const uint64_t first = view->offset / HEAP_GRANULE;
        const uint64_t length = (view->end - view->start) / HEAP_GRANULE;
        for (uint64_t i = (stride - first % stride) % stride; i < length && calls_left > 0;
             i += stride, calls_left--) {
            const uint64_t start = view->start + i * HEAP_GRANULE;
            const uint64_t place = (first + i) / stride;
            const struct page_range granule = {start, start + HEAP_GRANULE, BACKING_FILE, &seen,
                                               place * HEAP_GRANULE};
            counted +=
                pages_count(pages, &granule, count) ? pages_add_to_set(&granules, place, 1) : 0;
        }
    }
    pages_free_set(&seen);
    pages_free_set(&granules);
    return counted;
}

static const char *read_status(struct rss_meter *meter, const struct process *process)
{
    return process_read(process, "status", &meter->status) ? buffer_text(&meter->status) : "";
}

static double pool_in(const struct rss_meter *meter, const char *status)
{
    return process_status_bytes(status, "RssShmem") +
           (meter->is_on_disk ? process_status_bytes(status, "RssFile") : 0);
}

static enum aliasing count_heap(struct rss_meter *meter, const struct process *process,
                                const struct views *views)
{
    struct pages pages;
    struct page_count count = {0};
    const uint64_t most = meter->is_glance ? GLANCED_GRANULES : MOST_GRANULES;
    /* An odd one, as ZGC lays pages out in powers of two. */
    const uint64_t stride = ((views->in_file + most - 1) / most) | meter->is_glance;
    const double before = pool_in(meter, read_status(meter, process));
    const uint64_t counted =
        pages_open(&pages, process) ? count_views(&pages, views, stride, &count) : 0;
    pages_close(&pages);
    const char *status = read_status(meter, process);
    if (counted == 0 || isnan(before)) {
        return ALIASING_UNKNOWN;
    }
    const double scale = (double)views->in_file / (double)counted;
    meter->is_sample = counted < views->in_file;
    meter->is_glance &= meter->is_sample;
    meter->counted = (double)counted;
    meter->once = scale * (double)count.file;
    meter->mapped = scale * (double)(count.file + count.repeated);
    /* The RSS leaves explicit huge pages out. */
    if (process_status_bytes(status, "HugetlbPages") > meter->mapped / 2) {
        return ALIASING_NONE;
    }
    const bool was_on_disk = meter->is_on_disk;
    meter->is_on_disk = process_status_bytes(status, "RssShmem") < meter->mapped / 2 &&
                        process_status_bytes(status, "RssFile") > meter->mapped / 2;
    meter->pool = was_on_disk == meter->is_on_disk ? before : pool_in(meter, status);
    /* A sample tells the ratio far better than the amount. */
    if (meter->is_sample && meter->mapped > 0.9 * meter->pool) {
        meter->once *= meter->pool / meter->mapped;
        meter->mapped = meter->pool;
    }
    return ALIASING_COUNTED;
}

struct thread_search {
    size_t left;
    bool found;
};

static bool note_thread(pid_t tid, const struct process_stat *stat, void *context)
{
    (void)tid;
    struct thread_search *search = context;
    /* With generations there are two drivers, with longer names. */
    search->found = text_equals(stat->name, "ZDriver") || text_equals(stat->name, "XDriver");
    return !search->found && --search->left > 0;
}

/* Of another user's process, the names of its threads can still be read. */
static enum aliasing guess_by_threads(struct rss_meter *meter, const struct process *process)
{
    struct thread_search search = {.left = THREADS_TO_SEARCH};
    if (process_status_bytes(read_status(meter, process), "RssShmem") != 0) {
        process_walk_threads(process, note_thread, &search);
    }
    return search.found ? ALIASING_UNKNOWN : ALIASING_NONE;
}

static void look(struct rss_meter *meter, const struct process *process, double age)
{
    const double cpu = clock_thread_cpu();
    const enum aliasing last = meter->aliasing;
    struct views views = {0};
    if (!maps_walk(process, note_view, &views)) {
        meter->aliasing = guess_by_threads(meter, process);
    } else if (views.in_all_views > views.in_file + views.in_file / 2) {
        meter->aliasing = count_heap(meter, process, &views);
    } else {
        meter->aliasing = ALIASING_NONE;
    }
    /* A process that is ending shows no mappings. */
    if (last == ALIASING_COUNTED && meter->aliasing == ALIASING_NONE) {
        meter->aliasing = ALIASING_UNKNOWN;
    }
    free(views.items);
    pages_free_set(&views.granules);
    meter->looked_at = age;
    const double cost = clock_thread_cpu() - cpu;
    meter->cost = cost * GLANCED_GRANULES / fmax(meter->counted, GLANCED_GRANULES);
    meter->paid_until = fmax(meter->paid_until, clock_boot() - SAVING_TIME) + cost / BUDGET;
    meter->whole_due = meter->is_glance ? meter->whole_due : age + cost / BUDGET;
}

static struct rss rss_in(const struct rss_meter *meter, const char *status)
{
    const double pool = pool_in(meter, status);
    /* Most of a change is the same pages at another address. The next count tells the rest. */
    const double mapped = fmin(fmax(meter->mapped + pool - meter->pool, 0), pool);
    const double once = fmin(fmax(meter->once, mapped / 3), mapped);
    struct rss rss = {
        round(process_status_bytes(status, "VmRSS") - mapped + once), QUALITY_ESTIMATE,
        "the collector maps its heap three times, and it has changed since it was counted"};
    if (!meter->is_glance && fabs(pool - meter->pool) <= TOLERANCE * rss.bytes) {
        rss.quality = meter->is_sample ? QUALITY_ESTIMATE : QUALITY_EXACT;
        rss.note = meter->is_sample
                       ? "the collector maps its heap three times; counted once, within 5%"
                       : NULL;
    }
    return rss;
}

static bool has_changed(const struct rss_meter *meter, const char *status)
{
    return meter->aliasing == ALIASING_COUNTED &&
           fabs(pool_in(meter, status) - meter->pool) > TOLERANCE * rss_in(meter, status).bytes;
}

/* The kernel's figure does not tell new pages from old ones at another address. */
static bool is_outdated(const struct rss_meter *meter, const char *status)
{
    return meter->aliasing == ALIASING_COUNTED &&
           fabs(pool_in(meter, status) - meter->pool) >
               ROUGH_TOLERANCE * rss_in(meter, status).bytes + ROUGH_BYTES;
}

static bool is_due(const struct rss_meter *meter, const char *status, double age)
{
    const double waited = age - meter->looked_at;
    if (is_outdated(meter, status) && clock_boot() >= meter->paid_until) {
        return true;
    }
    if (waited < meter->cost / BUDGET) {
        return false;
    }
    if (meter->aliasing == ALIASING_COUNTED) {
        return has_changed(meter, status) || (meter->is_glance && age >= meter->whole_due);
    }
    return meter->aliasing == ALIASING_UNKNOWN
               ? waited >= REFUSED_PERIOD
               : meter->looked_at < START_UP && waited >= START_UP_PERIOD;
}

struct rss rss_measure(struct rss_meter *meter, const struct process *process, double kernels)
{
    const double age = clock_boot() - process->start_time;
    const char *status = meter->aliasing == ALIASING_COUNTED ? read_status(meter, process) : "";
    const bool looks = meter->aliasing == ALIASING_UNSEEN || is_due(meter, status, age);
    if (looks) {
        meter->is_glance = has_changed(meter, status);
        look(meter, process, age);
        status = buffer_text(&meter->status);
    }
    if (meter->aliasing == ALIASING_NONE) {
        return (struct rss){kernels, QUALITY_EXACT, NULL};
    }
    if (!looks && is_outdated(meter, status)) {
        return (struct rss){meter->latest, QUALITY_STALE,
                            "the collector maps its heap three times, and it is changing faster "
                            "than it can be counted cheaply"};
    }
    const struct rss rss = rss_in(meter, status);
    if (meter->aliasing == ALIASING_COUNTED && !isnan(rss.bytes)) {
        meter->latest = rss.bytes;
        return rss;
    }
    return (struct rss){NAN, QUALITY_ABSENT,
                        "the collector maps its heap three times, and its pages cannot be counted; "
                        "'heaptop doctor' says what that needs"};
}

void rss_meter_free(struct rss_meter *meter)
{
    buffer_free(&meter->status);
}

double rss_if_certain(const char *status)
{
    const double rss = process_status_bytes(status, "VmRSS");
    return process_status_bytes(status, "RssShmem") > TOLERANCE * rss ? (double)NAN : rss;
}
