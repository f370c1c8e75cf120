#include "source/linux/linux.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "process/rights.h"
#include "source/linux/area_scan.h"
#include "source/linux/budget.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

struct resident {
    struct area_scan scan;
    struct address_ranges ranges;
    struct budget budget;
    int statm;
    bool had_finder;
};

static struct footprint read_footprint(const struct resident *resident)
{
    enum { SIZE, RESIDENT, SHARED, TEXT, LIBRARY, DATA, FIELDS };
    double bytes[FIELDS] = {0};
    char text[128] = "";
    char *next = text;
    const bool is_read = pread(resident->statm, text, sizeof text - 1, 0) > 0;
    for (size_t i = 0; i < FIELDS && is_read; i++) {
        bytes[i] = (double)strtoull(next, &next, 10) * getpagesize();
    }
    return (struct footprint){bytes[SIZE], bytes[RESIDENT], bytes[DATA]};
}

static void explain_no_maps(const struct process *process, struct error *err)
{
    const bool is_refused = errno == EACCES || errno == EPERM;
    error_set_errno(err, "cannot read /proc/%d/maps", process->pid);
    if (is_refused) {
        rights_advise(err, "the process's user", "CAP_SYS_PTRACE");
    }
}

static bool take_scan(struct resident *resident, const struct source_context *context)
{
    const struct process *process = context->process;
    char program[PATH_MAX] = "";
    if (readlinkat(process->directory, "exe", program, sizeof program - 1) < 0) {
        program[0] = '\0';
    }
    const struct reader reader = reader_of_process(process->pid);
    struct pages pages;
    pages_open(&pages, process);
    const struct labeller labeller = {
        .ranges = &resident->ranges,
        .pages = &pages,
        .reader = (context->requests & REQUEST_READ_MEMORY) != 0 ? &reader : NULL,
        .program = program,
    };
    const bool taken = area_scan_take(&resident->scan, process, &labeller);
    pages_close(&pages);
    return taken;
}

/* For a JVM, "anonymous" is a much poorer answer when it hides these. */
static void say_what_is_hidden(const struct area_scan_totals *totals, bool has_finder,
                               struct table *table)
{
    if (totals->areas[AREA_METASPACE].reserved > 0) {
        return;
    }
    const char *why = has_finder ? "metaspace counts as anonymous; 'heaptop doctor' says why"
                      : totals->areas[AREA_HEAP].reserved == 0
                          ? "heap, metaspace and gc count as anonymous, as the JVM's memory is not "
                            "read; 'heaptop doctor' says why"
                          : "metaspace and gc count as anonymous, as the JVM's memory is not read; "
                            "'heaptop doctor' says why";
    static const char *const names[] = {"bytes", "swapped", "committed", "reserved"};
    for (size_t i = totals->has_pages ? 0 : 2; i < COUNT_OF(names); i++) {
        column_qualify(table_column(table, names[i]), QUALITY_ESTIMATE, why);
    }
}

static bool read_areas(struct resident *resident, const struct source_context *context,
                       struct area_finder *finder, struct frame *part, struct error *err)
{
    resident->ranges.count = 0;
    const bool by_nmt = finder != NULL && finder->find(finder, &resident->ranges);
    const struct area_scan_totals *totals = &resident->scan.totals;
    if (!take_scan(resident, context) || process_is_ending(context->process)) {
        return error_set(err, "the mappings of process %d cannot be read, or are too many",
                         context->process->pid);
    }
    area_scan_publish(&resident->scan, part);
    frame_set(part, "native.stacks",
              by_nmt && totals->has_pages ? (double)totals->known_stacks : (double)NAN);
    struct table *table = frame_add_table(part, "resident");
    if (totals->residency.has_shared_memory &&
        frame_number(context->upstream, "host.swap.used") > 0) {
        column_qualify(
            table_column(table, "swapped"), QUALITY_LOWER_BOUND,
            "shared memory, such as some collectors' heap, does not show when it is swapped out");
    }
    if (context->runtime->ops->is_managed) {
        say_what_is_hidden(totals, finder != NULL, table);
    }
    return true;
}

static void mark_stale(struct frame *part)
{
    static const char why[] =
        "the RSS has changed since; its pages are counted rarely, as that is costly here";
    static const char *const names[] = {"resident", "mappings"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct table *table = frame_add_table(part, names[i]);
        if (table->quality > QUALITY_STALE) {
            table_qualify(table, QUALITY_STALE, why);
            table_touch(table);
        }
    }
}

static struct area_finder *finder_of(const struct source_context *context)
{
    return (context->requests & REQUEST_READ_MEMORY) != 0 ? context->runtime->areas : NULL;
}

static bool may_read(const struct resident *resident, const struct source_context *context,
                     const struct footprint *footprint)
{
    struct budget budget = resident->budget;
    budget.is_unseen = !source_shows(context, SHOWN_AREAS);
    return resident->had_finder != (finder_of(context) != NULL) ||
           budget_allows(&budget, context->uptime, footprint);
}

static bool has_work(void *state, const struct source_context *context)
{
    struct resident *resident = state;
    const struct footprint footprint = read_footprint(resident);
    return may_read(resident, context, &footprint) ||
           budget_is_outdated(&resident->budget, context->uptime, &footprint);
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct resident *resident = state;
    if (context->last) {
        return error_set(err, "the process has exited");
    }
    struct area_finder *finder = finder_of(context);
    const struct footprint footprint = read_footprint(resident);
    if (frame_table(part, "resident") != NULL && !may_read(resident, context, &footprint)) {
        if (budget_is_outdated(&resident->budget, context->uptime, &footprint)) {
            mark_stale(part);
        }
        return true;
    }
    const double before = clock_thread_cpu();
    if (!read_areas(resident, context, finder, part, err)) {
        return false;
    }
    resident->had_finder = finder != NULL;
    resident->budget = (struct budget){
        .read_at = context->uptime, .cost = clock_thread_cpu() - before, .then = footprint};
    frame_set(part, "smaps.cost", ceil(resident->budget.cost * 1000) / 1000);
    return true;
}

static void *open_source(const struct source_context *context, struct error *err)
{
    int maps = openat(context->process->directory, "maps", O_RDONLY | O_CLOEXEC);
    if (maps < 0) {
        explain_no_maps(context->process, err);
        return NULL;
    }
    file_close(&maps);
    struct resident *resident = memory_alloc(1, sizeof *resident);
    resident->statm = openat(context->process->directory, "statm", O_RDONLY | O_CLOEXEC);
    return resident;
}

static void close_source(void *state)
{
    struct resident *resident = state;
    area_scan_free(&resident->scan);
    address_ranges_free(&resident->ranges);
    file_close(&resident->statm);
    free(resident);
}

static const char *const provided[] = {"resident", "mappings", "process.mappings", NULL};

const struct source_ops resident_source = {
    .name = "pages",
    .reads = "RSS by area, from maps and pagemap in /proc",
    .pace = PACE_BACKGROUND,
    .period = 1,
    .provides = provided,
    .open = open_source,
    .has_work = has_work,
    .sample = sample_source,
    .close = close_source,
};
