#include "analysis/comparison.h"

#include "analysis/option_diff.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* Blocks of one run are never quite independent, so they are held to the stricter threshold. */
#define BLOCK_THRESHOLD 0.01
#define RUN_THRESHOLD 0.05
#define LEAST_BLOCK_SECONDS 1.0
#define MOST_CORRELATION 0.3

enum { MOST_BLOCKS = 10, LEAST_BLOCKS = 4, LEAST_RUNS = 3 };

enum formula { OF_TRACK, OF_ALL_WAITS, OF_MEAN_PAUSE };

/* `least` is about what two runs of one program differ by: as a share, and as an amount. */
static const struct row_spec {
    const char *key;
    const char *label;
    enum unit unit;
    enum track track;
    double least_share;
    double least_amount;
    enum formula formula;
} specs[] = {
    {"waits", "stops+pacing+stalls", UNIT_RATIO, TRACK_STOPPED, 0.2, 0.001, OF_ALL_WAITS},
    {"paused", "time in pauses", UNIT_RATIO, TRACK_PAUSED, 0.2, 0.001, OF_TRACK},
    {"paced", "time paced", UNIT_RATIO, TRACK_PACED, 0.2, 0.001, OF_TRACK},
    {"stalled", "time stalled", UNIT_RATIO, TRACK_STALLED, 0.2, 0.001, OF_TRACK},
    {"pause_rate", "pauses", UNIT_PER_SECOND, TRACK_PAUSES, 0.1, 0, OF_TRACK},
    {"pause_mean", "mean pause", UNIT_SECONDS, TRACK_PAUSED, 0.2, 0.0001, OF_MEAN_PAUSE},
    {"pause_max", "longest pause a block", UNIT_SECONDS, TRACK_LONGEST_PAUSE, 0.2, 0.0001,
     OF_TRACK},
    {"alloc_rate", "allocation", UNIT_BYTES_PER_SECOND, TRACK_ALLOCATED, 0.05, MIB / 10, OF_TRACK},
    {"cpu", "CPU", UNIT_RATIO, TRACK_CPU, 0.1, 0.01, OF_TRACK},
    {"gc_cpu", "CPU of GC threads", UNIT_RATIO, TRACK_GC_CPU, 0.2, 0.01, OF_TRACK},
    {"heap_live", "least heap after GC", UNIT_BYTES, TRACK_LIVE, 0.1, MIB, OF_TRACK},
    {"rss", "highest RSS", UNIT_BYTES, TRACK_RSS, 0.1, MIB, OF_TRACK},
};

_Static_assert(COUNT_OF(specs) <= COMPARISON_MAX_ROWS, "each row needs a place");

const char *comparison_key_at(size_t index)
{
    return index < COUNT_OF(specs) ? specs[index].key : NULL;
}

/* A wait that the collector does not have took no time. One that it has may be unknown. */
static double read_track(const struct run *run, enum track track, size_t first, size_t count)
{
    const struct analysis *analysis = run->analysis;
    if (analysis_knows(analysis, track)) {
        return time_slices_read(&analysis->over_time, track, first, count);
    }
    const bool cannot_occur = (track == TRACK_PACED || track == TRACK_STALLED) &&
                              run_hidden_waits(run) != track &&
                              analysis_knows(analysis, TRACK_PAUSED);
    return cannot_occur ? 0 : (double)NAN;
}

static double read_block(const struct run *run, const struct row_spec *spec, size_t first,
                         size_t count)
{
    const double value = read_track(run, spec->track, first, count);
    if (spec->formula == OF_ALL_WAITS) {
        const bool is_known = !isnan(read_track(run, TRACK_PACED, first, count) +
                                     read_track(run, TRACK_STALLED, first, count));
        const double held = time_slices_read(&run->analysis->over_time, TRACK_HELD, first, count);
        return is_known ? value + fmax(held, 0) : (double)NAN;
    }
    if (spec->formula == OF_MEAN_PAUSE) {
        const double pauses = read_track(run, TRACK_PAUSES, first, count);
        return pauses > 0 ? value / pauses : (double)NAN;
    }
    return value;
}

static size_t most_blocks(const struct run *run)
{
    const double blocks = fmin(analysis_watched(run->analysis) / LEAST_BLOCK_SECONDS + 0.1,
                               (double)run->analysis->over_time.count);
    return (size_t)fmax(1, fmin(blocks, MOST_BLOCKS));
}

static void read_blocks(const struct run *run, const struct row_spec *spec, size_t blocks,
                        double *values)
{
    const size_t slices = run->analysis->over_time.count;
    for (size_t i = 0; i < blocks; i++) {
        const size_t first = i * slices / blocks;
        values[i] = read_block(run, spec, first, (i + 1) * slices / blocks - first);
    }
}

/* Where neighbouring blocks are still alike, they are made longer. */
static struct sample add_blocks(struct sample sample, const struct run *run,
                                const struct row_spec *spec)
{
    double values[MOST_BLOCKS];
    size_t blocks = most_blocks(run);
    read_blocks(run, spec, blocks, values);
    while (blocks > LEAST_BLOCKS && serial_correlation(values, blocks) > MOST_CORRELATION) {
        blocks = blocks / 2 > LEAST_BLOCKS ? blocks / 2 : LEAST_BLOCKS;
        read_blocks(run, spec, blocks, values);
    }
    for (size_t i = 0; i < blocks; i++) {
        sample_add(&sample, values[i]);
    }
    return sample;
}

static struct sample sample_side(const struct side *side, const struct row_spec *spec, bool by_run)
{
    struct sample sample = {0};
    for (size_t i = 0; i < side->count; i++) {
        if (by_run && spec->track == TRACK_LONGEST_PAUSE) {
            sample_add(&sample, read_track(side->runs[i], spec->track, 0, TIME_SLICES));
        } else if (by_run) {
            const struct sample blocks = add_blocks((struct sample){0}, side->runs[i], spec);
            sample_add(&sample, blocks.count > 0 ? blocks.mean : (double)NAN);
        } else {
            sample = add_blocks(sample, side->runs[i], spec);
        }
    }
    return sample;
}

static void add_row(struct comparison *comparison, const struct row_spec *spec)
{
    const struct sample a = sample_side(&comparison->sides[SIDE_A], spec, comparison->by_run);
    const struct sample b = sample_side(&comparison->sides[SIDE_B], spec, comparison->by_run);
    const bool is_special_wait = spec->track == TRACK_PACED || spec->track == TRACK_STALLED;
    if (a.count + b.count == 0 || (is_special_wait && a.mean == 0 && b.mean == 0)) {
        return;
    }
    const size_t least = comparison->by_run ? LEAST_RUNS : LEAST_BLOCKS;
    const double step = b.mean - a.mean;
    struct comparison_row row = {spec->key, spec->label, spec->unit, .samples = {a, b}};
    if (comparison->by_run && spec->track == TRACK_LONGEST_PAUSE) {
        row.label = "longest pause a run";
    }
    row.difference = a.count == 0 || b.count == 0 ? (double)NAN
                     : a.mean > 0                 ? step / a.mean
                     : step == 0                  ? 0
                                                  : (double)NAN;
    row.p_value = a.count >= least && b.count >= least ? welch_p_value(&a, &b) : (double)NAN;
    row.unlikely = row.p_value < comparison->threshold;
    row.significant =
        row.unlikely && fabs(step) >= fmax(spec->least_amount, spec->least_share * fabs(a.mean));
    comparison->rows[comparison->row_count++] = row;
    if (a.count == 0 || b.count == 0) {
        caveats_add(&comparison->caveats, "Side %s has no figure for %s, so it is not compared.",
                    a.count == 0 ? "A" : "B", spec->label);
    }
}

static void doubt_run(struct comparison *comparison, const struct run *run, const struct run *first)
{
    struct caveats *caveats = &comparison->caveats;
    if (most_blocks(run) < LEAST_BLOCKS) {
        caveats_add(caveats, "%s is too short (%s) to test a difference; that takes %.0f s.",
                    run_label(run).text,
                    unit_format(analysis_watched(run->analysis), UNIT_SECONDS).text,
                    LEAST_BLOCKS * LEAST_BLOCK_SECONDS);
    }
    const enum track hidden = run_hidden_waits(run);
    if (hidden != TRACK_LIMIT && !analysis_knows(run->analysis, hidden)) {
        caveats_add(caveats, "%s does not tell of %s, so its pauses alone flatter it.",
                    run_label(run).text, hidden == TRACK_PACED ? "pacing" : "allocation stalls");
    }
    if (analysis_died(run->analysis) && !event_is_asked_exit(&run->analysis->exit)) {
        caveats_add(caveats, "%s ended early: %s.", run_label(run).text, run->analysis->exit.cause);
    }
    if (run->analysis->frames > 0 && first->analysis->frames > 0 &&
        !text_equals(run_platform(run).text, run_platform(first).text)) {
        caveats_add(caveats, "The runs of one side differ: %s and %s.", run_platform(first).text,
                    run_platform(run).text);
    }
}

static void doubt_pairing(struct comparison *comparison)
{
    struct caveats *caveats = &comparison->caveats;
    const struct analysis *a = comparison->sides[SIDE_A].runs[0]->analysis;
    const struct analysis *b = comparison->sides[SIDE_B].runs[0]->analysis;
    if (a->frames == 0 || b->frames == 0) {
        return;
    }
    if (!text_equals(analysis_identity(a, IDENTITY_COLLECTOR),
                     analysis_identity(b, IDENTITY_COLLECTOR))) {
        caveats_add(caveats, "The collectors differ, so single pauses and heap after GC do not "
                             "mean the same. Go by pauses, pacing and stalls together, and CPU.");
    }
    if (a->allocators.begun != b->allocators.begun ||
        isnan(a->gauges[GAUGE_RSS].last) != isnan(b->gauges[GAUGE_RSS].last) ||
        (a->pauses.sums.count > 0) != (b->pauses.sums.count > 0)) {
        caveats_add(caveats, "The sides have different sources, so a small difference may come "
                             "from how they were measured.");
    }
    if (fmax(analysis_watched(a), analysis_watched(b)) >
        2 * fmin(analysis_watched(a), analysis_watched(b))) {
        caveats_add(caveats, "One side is over twice as long, so warm-up weighs more in the "
                             "other. Choose like spans with --from and --to.");
    }
    if (!comparison->knows_flags) {
        caveats_add(caveats, "The flags of a side are unknown, so they are not compared.");
    }
    if (!comparison->by_run) {
        caveats_add(caveats,
                    "With fewer than %d runs a side, a difference may come from the run, "
                    "such as a busier host, and not from the change.",
                    LEAST_RUNS);
    }
}

struct comparison *comparison_new(const struct side sides[SIDES])
{
    struct comparison *comparison = memory_alloc(1, sizeof *comparison);
    comparison->sides = sides;
    comparison->by_run = sides[SIDE_A].count >= LEAST_RUNS && sides[SIDE_B].count >= LEAST_RUNS;
    comparison->threshold = comparison->by_run ? RUN_THRESHOLD : BLOCK_THRESHOLD;
    comparison->flags = table_new("flags");
    comparison->unknown_flags = table_new("flags");
    comparison->knows_flags =
        option_diff_list(sides[SIDE_A].runs[0]->analysis, sides[SIDE_B].runs[0]->analysis,
                         comparison->flags, comparison->unknown_flags);
    doubt_pairing(comparison);
    for (const struct side *side = sides; side < sides + SIDES; side++) {
        for (size_t i = 0; i < side->count; i++) {
            doubt_run(comparison, side->runs[i], side->runs[0]);
        }
    }
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        add_row(comparison, &specs[i]);
    }
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    if (comparison != NULL) {
        table_free(comparison->flags);
        table_free(comparison->unknown_flags);
        free(comparison);
    }
}
