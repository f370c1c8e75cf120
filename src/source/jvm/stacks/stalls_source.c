/*
 * The stalls that polling has seen. ZGC also counts its own, so there the totals are known, and
 * what polling missed becomes a sum.
 */
#include "base/clock.h"
#include "base/memory.h"
#include "source/jvm/gc/collectors.h"
#include "source/jvm/jvm.h"
#include "source/jvm/sources.h"
#include "source/jvm/stacks/wait_watch.h"
#include "source/jvm/stacks/zgc_totals.h"

#include <stdlib.h>

/* ZGC's statistics begin after a second. */
#define FIRST_TICK 3.0

struct stalls {
    bool is_counted;
    struct zgc_totals zgc;
    double covered_from; /* NaN until the totals have been read */
    double previous;
    struct total given; /* of allocation stalls, with those from before heaptop came */
};

static void close_source(void *state)
{
    struct stalls *stalls = state;
    zgc_totals_free(&stalls->zgc);
    free(stalls);
}

static struct wait_watch *watch_of(const struct source_context *context, struct error *err)
{
    const struct vm *vm = jvm_vm(context, err);
    if (vm == NULL || !vm_has_symbols(vm, err)) {
        return NULL;
    }
    if (jvm_of(context)->waits == NULL) {
        error_set(err, "stacks are not being read");
        error_advise(err, "see the source named stacks");
    }
    return jvm_of(context)->waits;
}

static void *open_source(const struct source_context *context, struct error *err)
{
    if (watch_of(context, err) == NULL) {
        return NULL;
    }
    struct stalls *stalls = memory_alloc(1, sizeof *stalls);
    stalls->is_counted = collectors_find(frame_text(context->upstream, "gc.collector"))->stalls;
    stalls->covered_from = NAN;
    if (stalls->is_counted && !zgc_totals_open(&stalls->zgc, jvm_of(context)->vm, err)) {
        close_source(stalls);
        return NULL;
    }
    return stalls;
}

static bool find_history(struct stalls *stalls, struct wait_watch *watch,
                         const struct frame *upstream)
{
    const struct table *threads = frame_table(upstream, "threads");
    size_t row = 0;
    return stalls->zgc.history != 0 ||
           ((table_find_row(threads, "name", "ZStat", &row) ||
             table_find_row(threads, "name", "XStat", &row)) &&
            zgc_totals_find_history(&stalls->zgc, &watch->native,
                                    (pid_t)fmax(table_number(table_find(threads, "tid"), row), 0)));
}

/* An error in the length of a polled stall is made up for in the next sum. */
static void add_sum(struct stalls *stalls, double now, struct frame *part)
{
    const struct total *all = &stalls->zgc.totals[ZGC_ALLOCATION];
    const double count = all->count - stalls->given.count;
    if (count > 0) {
        struct event sum =
            event_make(EVENT_STALL, "Allocation Stall", round_to_microseconds(stalls->previous),
                       round_to_microseconds(fmax(all->time - stalls->given.time, 0)));
        sum.exact = false;
        sum.span = round_to_microseconds(now - stalls->previous);
        sum.count = count;
        frame_add_event(part, &sum);
        stalls->given.count += count;
        stalls->given.time += sum.duration;
    }
}

static void take_polled(struct stalls *stalls, struct wait_watch *watch, struct frame *part)
{
    for (size_t i = 0; i < watch->stall_count; i++) {
        const struct event *stall = &watch->stalls[i];
        frame_add_event(part, stall);
        stalls->given.count++;
        stalls->given.time += stall->duration;
    }
    watch->stall_count = 0;
}

static void set_relocation_total(struct frame *part, const char *name, double total)
{
    struct scalar *scalar = frame_set(part, name, total);
    if (total > 0) {
        scalar_qualify(scalar, QUALITY_ESTIMATE, "ZGC counts the waits of its own workers too");
    }
}

/* The totals come first, so that each stall in them has ended by the time of the poll. */
static bool sample_counted(struct stalls *stalls, struct wait_watch *watch,
                           const struct source_context *context, struct frame *part)
{
    const bool is_read = !context->last && find_history(stalls, watch, context->upstream) &&
                         zgc_totals_read(&stalls->zgc);
    const struct total *totals = stalls->zgc.totals;
    const double now = clock_monotonic() - context->clock_origin;
    if (isnan(stalls->covered_from) && !is_read) {
        watch->stall_count = 0;
        return false;
    }
    if (isnan(stalls->covered_from)) {
        stalls->covered_from = totals[ZGC_ALLOCATION].count > 0 ? now : 0;
        stalls->given = totals[ZGC_ALLOCATION];
        watch->stall_count = 0;
        wait_watch_expect(watch, stalls->given.count > 0 ? SIGHTING_BIT(SIGHTING_STALLED) : 0, now);
    } else if (is_read && totals[ZGC_ALLOCATION].count > stalls->given.count) {
        wait_watch_poll(watch, now);
    }
    take_polled(stalls, watch, part);
    stalls->previous = fmax(stalls->previous, context->kept_until);
    add_sum(stalls, now, part);
    coverages_extend(&part->coverages, EVENT_BIT(EVENT_STALL), stalls->covered_from, now + 1e-5);
    stalls->previous = now;
    frame_set(part, "stall.count", totals[ZGC_ALLOCATION].count);
    frame_set(part, "stall.time", round_to_microseconds(totals[ZGC_ALLOCATION].time));
    set_relocation_total(part, "stall.relocation.count", totals[ZGC_RELOCATION].count);
    set_relocation_total(part, "stall.relocation.time",
                         round_to_microseconds(totals[ZGC_RELOCATION].time));
    return true;
}

static bool sample_source(void *state, const struct source_context *context, struct frame *part,
                          struct error *err)
{
    struct stalls *stalls = state;
    struct wait_watch *watch = watch_of(context, err);
    if (watch == NULL) {
        return false;
    }
    bool works = true;
    poller_lock(&watch->poller);
    if (stalls->is_counted) {
        works = sample_counted(stalls, watch, context, part);
    } else {
        take_polled(stalls, watch, part);
    }
    poller_unlock(&watch->poller);
    if (!works) {
        error_set(err, context->uptime < FIRST_TICK ? "ZGC has yet to begin its statistics"
                                                    : "ZGC's statistics were not found");
        error_advise(err, "use --attach, or -Xlog:gc:file=FILE");
    }
    return works;
}

const struct source_ops stalls_source = {
    .name = "stalls",
    .reads = "when single threads wait for memory",
    .pace = PACE_DEFERRED,
    .needs = REQUEST_READ_MEMORY,
    .enabler = MEMORY_ENABLER,
    .provides = (const char *const[]){"stall.count", "stall.time", NULL},
    .open = open_source,
    .sample = sample_source,
    .close = close_source,
};
