#include "source/linux/residency.h"

#include "base/units.h"

#include <math.h>

/*
 * Before Linux 6.7 an unused page costs nearly as much to ask about as a used one. So no more
 * address space of a kind is read than this and a few times what is resident. Past that, large
 * ranges are sampled, a block at a time.
 */
#define ALLOWANCE (64 * GIB)
#define ALLOWANCE_PER_RESIDENT 4.0
#define LARGE_RANGE (UINT64_C(64) << 20)
#define BLOCK (UINT64_C(2) << 20)
/* A closed range up to this size may be a guard that was made of used pages. */
#define LARGEST_GUARD (UINT64_C(1) << 20)
#define SMALLEST_HUGE_PAGE (UINT64_C(2) << 20)
/* The kernel's totals lag a little. */
#define TOLERANCE 0.01
#define LEAST_TOLERANCE MIB

enum page_kind { ANONYMOUS, OF_FILE, PAGE_KINDS };

struct kernel_totals {
    double resident[PAGE_KINDS];
    double shared_memory;
    double swapped;
    double explicit_huge;
};

/* Of one kind of page, in bytes. */
struct event_totals {
    double sure;
    double unsure;
    double sampled; /* what the samples suggest */
};

struct census {
    struct pages *pages;
    struct counted_range *ranges;
    size_t count;
    struct kernel_totals before;
    struct kernel_totals after;
    struct event_totals tallies[PAGE_KINDS];
    double transparent_huge;
    double unsure_huge;
    double unsure_repeated;
};

static struct kernel_totals read_totals(const struct process *process)
{
    struct buffer text = {0};
    const char *status = process_read(process, "status", &text) ? buffer_text(&text) : "";
    const double shared_memory = process_status_bytes(status, "RssShmem");
    const struct kernel_totals totals = {
        .resident = {process_status_bytes(status, "RssAnon"),
                     process_status_bytes(status, "RssFile") + shared_memory},
        .shared_memory = shared_memory,
        .swapped = process_status_bytes(status, "VmSwap"),
        .explicit_huge = process_status_bytes(status, "HugetlbPages"),
    };
    buffer_free(&text);
    return totals;
}

static uint64_t size_of(const struct counted_range *counted)
{
    return counted->range.end - counted->range.start;
}

static enum page_kind kind_of(const struct counted_range *counted)
{
    return counted->range.backing == BACKING_NONE ? ANONYMOUS : OF_FILE;
}

static bool is_only_reserved(const struct counted_range *counted)
{
    return counted->is_closed && size_of(counted) > LARGEST_GUARD;
}

/* ZGC's file is memory that has been allocated, so there is never too much of it. */
static bool may_be_sampled(const struct counted_range *counted)
{
    return size_of(counted) >= LARGE_RANGE && counted->range.seen == NULL;
}

/* pagemap shows explicit huge pages like any others, but the RSS leaves them out. */
static bool may_be_explicit_huge(const struct census *census, const struct counted_range *counted)
{
    return census->before.explicit_huge > 0 && kind_of(counted) == OF_FILE &&
           (counted->range.start | counted->range.end) % SMALLEST_HUGE_PAGE == 0;
}

static bool count_whole(struct census *census, struct counted_range *counted)
{
    struct page_count count = {0};
    if (!pages_count(census->pages, &counted->range, &count)) {
        return false;
    }
    /* The kernel also marks guards, and pages that it is moving, as swapped. */
    counted->swapped = census->before.swapped == 0 ? 0 : count.swapped;
    if (may_be_explicit_huge(census, counted)) {
        counted->unsure = count.anonymous + count.file + count.shared;
        census->tallies[OF_FILE].unsure += (double)(counted->unsure + count.repeated);
        census->unsure_repeated += (double)count.repeated;
        census->unsure_huge += (double)count.huge;
        return true;
    }
    /* Nobody reads the page of zeros through a file. */
    counted->unsure = kind_of(counted) == ANONYMOUS ? count.shared : 0;
    counted->resident = count.anonymous + count.file + count.shared - counted->unsure;
    census->tallies[ANONYMOUS].unsure += (double)counted->unsure;
    census->tallies[ANONYMOUS].sure += (double)(counted->resident - count.file);
    census->tallies[OF_FILE].sure += (double)(count.file + count.repeated);
    census->transparent_huge += (double)count.huge;
    return true;
}

static bool count_sample(struct census *census, struct counted_range *counted, uint64_t stride)
{
    struct page_count count = {0};
    struct page_range block = counted->range;
    double read = 0;
    for (; block.start + BLOCK <= counted->range.end; block.start += stride * BLOCK) {
        block.end = block.start + BLOCK;
        read += BLOCK;
        if (!pages_count(census->pages, &block, &count)) {
            return false;
        }
    }
    const double scale = (double)size_of(counted) / read;
    counted->unsure = (uint64_t)(scale * (double)(count.anonymous + count.file + count.shared));
    /* Where no sample finds the pages that the kernel counts, they are shared out by size. */
    counted->unsure += counted->is_closed ? 0 : size_of(counted) / LARGE_RANGE;
    counted->swapped = census->before.swapped == 0 ? 0 : (uint64_t)(scale * (double)count.swapped);
    counted->is_sampled = true;
    census->tallies[kind_of(counted)].sampled += (double)counted->unsure;
    return true;
}

static uint64_t stride_for(const struct census *census, enum page_kind kind, bool only_reserved)
{
    double bytes = 0;
    for (const struct counted_range *at = census->ranges; at < census->ranges + census->count;
         at++) {
        if (kind_of(at) == kind && is_only_reserved(at) == only_reserved && may_be_sampled(at)) {
            bytes += (double)size_of(at);
        }
    }
    const double allowed =
        ALLOWANCE + ALLOWANCE_PER_RESIDENT * fmax(census->before.resident[kind], 0);
    return census->pages->can_scan ? 1 : (uint64_t)fmax(ceil(bytes / allowed), 1);
}

static bool count_ranges(struct census *census, bool only_reserved)
{
    const uint64_t strides[PAGE_KINDS] = {stride_for(census, ANONYMOUS, only_reserved),
                                          stride_for(census, OF_FILE, only_reserved)};
    for (struct counted_range *at = census->ranges; at < census->ranges + census->count; at++) {
        const uint64_t stride = may_be_sampled(at) ? strides[kind_of(at)] : 1;
        if (is_only_reserved(at) == only_reserved &&
            !(stride > 1 ? count_sample(census, at, stride) : count_whole(census, at))) {
            return false;
        }
    }
    return true;
}

static double tolerance_of(const struct census *census)
{
    const double *resident = census->after.resident;
    return fmax(TOLERANCE * (resident[ANONYMOUS] + resident[OF_FILE]), LEAST_TOLERANCE);
}

static double least_total(const struct census *census, enum page_kind kind)
{
    return fmin(census->before.resident[kind], census->after.resident[kind]) - tolerance_of(census);
}

static double greatest_total(const struct census *census, enum page_kind kind)
{
    return fmax(census->before.resident[kind], census->after.resident[kind]) + tolerance_of(census);
}

static bool falls_short(const struct census *census, enum page_kind kind)
{
    const struct event_totals *tally = &census->tallies[kind];
    return tally->sampled == 0 && tally->sure + tally->unsure < least_total(census, kind);
}

/* The share of the unsure pages that the kernel counts. */
static double settle(const struct census *census, enum page_kind kind, const char **doubt)
{
    const struct event_totals *tally = &census->tallies[kind];
    const double room = fmax(census->after.resident[kind] - tally->sure, 0);
    if (tally->sampled > 0) {
        *doubt = "this kernel is slow to tell of terabytes, so the largest ranges were sampled";
        return fmin(room / (tally->unsure + tally->sampled), 1);
    }
    const double share = room > tally->unsure / 2 ? 1 : 0;
    const double total = tally->sure + share * tally->unsure;
    if (!(total < least_total(census, kind)) && !(total > greatest_total(census, kind))) {
        return share;
    }
    if (room > 0 && room < tally->unsure) {
        *doubt = "this kernel does not tell which of some shared or huge pages count in the RSS";
        return room / tally->unsure;
    }
    *doubt = "the pages that were found do not add up to the RSS; it may have changed meanwhile";
    return share;
}

/* Sampled ranges get what is left of the kernel's total. */
static double scale_of_samples(const struct census *census, enum page_kind kind, double share)
{
    const struct event_totals *tally = &census->tallies[kind];
    const double left = census->after.resident[kind] - tally->sure - share * tally->unsure;
    return isnan(left) ? 1 : fmax(left, 0) / tally->sampled;
}

bool residency_count(const struct process *process, struct pages *pages,
                     struct counted_range *ranges, size_t count, struct residency *residency)
{
    struct census census = {pages, ranges, count, .before = read_totals(process)};
    if (!count_ranges(&census, false)) {
        return false;
    }
    census.after = read_totals(process);
    if ((falls_short(&census, ANONYMOUS) || falls_short(&census, OF_FILE)) &&
        !count_ranges(&census, true)) {
        return false;
    }
    residency->doubt = NULL;
    const double shares[PAGE_KINDS] = {settle(&census, ANONYMOUS, &residency->doubt),
                                       settle(&census, OF_FILE, &residency->doubt)};
    for (struct counted_range *at = ranges; at < ranges + count; at++) {
        const double share = shares[kind_of(at)];
        const double scale = at->is_sampled ? scale_of_samples(&census, kind_of(at), share) : share;
        const double bytes =
            (double)at->resident + (at->unsure > 0 ? scale * (double)at->unsure : 0);
        at->resident = (uint64_t)fmin(round(bytes), (double)size_of(at));
    }
    const double in_rss = shares[OF_FILE];
    residency->transparent_huge = pages->can_scan
                                      ? round(census.transparent_huge + in_rss * census.unsure_huge)
                                      : (double)NAN;
    residency->explicit_huge =
        census.after.explicit_huge - round((1 - in_rss) * census.unsure_repeated);
    residency->has_shared_memory = census.after.shared_memory > tolerance_of(&census);
    return true;
}
