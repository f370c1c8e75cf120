#include "source/gclog/watch.h"

#include "base/clock.h"
#include "base/memory.h"
#include "source/gclog/follower.h"
#include "source/gclog/parser.h"
#include "source/gclog/tally.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_LOGS = 4,
    COUNTED_BACKLOG = 32 << 20, /* of what was logged before, this much goes into the totals */
    SHOWN_BACKLOG = 512 << 10,  /* and this much gives events */
    MOST_LINES_A_SAMPLE = 1 << 20,
};

struct watched_log {
    struct follower *follower;
    struct log_parser *parser;
    unsigned topics;
    bool lost_lines;
};

struct log_watch {
    struct watched_log logs[MOST_LOGS];
    size_t log_count;
    unsigned topics;
    char *path;
    bool sampled;
    struct tally tally;
    double cycle;
    double clock_lag;
    struct joined_pauses pauses;
    struct joined_total stall_counts[2];
    struct joined_total stall_times[2];
    double paced_time;
};

struct log_watch *log_watch_new(void)
{
    struct log_watch *watch = memory_alloc(1, sizeof *watch);
    watch->cycle = NAN;
    return watch;
}

void log_watch_free(struct log_watch *watch)
{
    if (watch == NULL) {
        return;
    }
    for (size_t i = 0; i < watch->log_count; i++) {
        follower_close(watch->logs[i].follower);
        log_parser_free(watch->logs[i].parser);
    }
    tally_free(&watch->tally);
    free(watch->path);
    free(watch);
}

bool log_watch_add(struct log_watch *watch, const struct process *process,
                   const struct log_output *output)
{
    const unsigned topics = output->topics & ~watch->topics;
    if (topics == 0) {
        return true;
    }
    struct follower *follower =
        follower_open(process, output->path, output->file_count, COUNTED_BACKLOG);
    if (follower == NULL) {
        return false;
    }
    watch->logs[watch->log_count++] =
        (struct watched_log){.follower = follower, .parser = log_parser_new(), .topics = topics};
    watch->topics |= topics;
    watch->path = watch->path != NULL ? watch->path : memory_copy_text(output->path);
    return true;
}

static bool is_zgc(const char *collector)
{
    return collector != NULL && text_equals(collector, "ZGC");
}

static enum log_topic pause_topic(const char *collector)
{
    return is_zgc(collector) ? TOPIC_PHASES : TOPIC_GC;
}

static enum log_topic topic_of(const struct event *event, const char *collector)
{
    switch (event->kind) {
    case EVENT_PACING:
        return TOPIC_PACING;
    case EVENT_SAFEPOINT:
        return TOPIC_SAFEPOINTS;
    case EVENT_PAUSE:
    case EVENT_PHASE:
        return pause_topic(collector);
    default:
        return TOPIC_GC;
    }
}

/* What to add to a time in the log to make it an uptime. NaN for a log with no clock. */
static double clock_offset(const struct log_facts *facts, double uptime, double lag)
{
    switch (facts->clock) {
    case LOG_CLOCK_WALL:
        return facts->origin - (clock_wall() - uptime);
    case LOG_CLOCK_MONOTONIC:
        return facts->origin <= uptime ? facts->origin
                                       : facts->origin - (clock_monotonic() - uptime);
    default:
        return facts->origin + lag;
    }
}

/* Gives the event its place in uptime. False when it has none that could be trusted. */
static bool place(const struct watched_log *log, double uptime, double lag, struct event *event)
{
    const struct log_facts *facts = log_parser_facts(log->parser);
    if (facts->clock != LOG_CLOCK_NONE) {
        event->start = round_to_microseconds(event->start + clock_offset(facts, uptime, lag));
        return !isnan(event->start);
    }
    /* Other sources place pauses better than the moment that their line was read. */
    event->start = uptime - (isnan(event->span) ? event->duration : event->span);
    event->exact = false;
    return event->kind == EVENT_STALL && follower_backlog(log->follower) == 0;
}

/* The first report after logging is switched on sums all the time before: it is only a baseline. */
static bool is_baseline(const struct log_facts *facts, const struct event *event)
{
    return event->kind == EVENT_PACING && !facts->from_start && !facts->past_first_report &&
           event->cycle != 0 && event->start < JVM_START_SLACK;
}

static void take_events(struct log_watch *watch, struct watched_log *log, double uptime,
                        struct frame *part)
{
    const struct log_facts *facts = log_parser_facts(log->parser);
    for (const struct event *taken; (taken = log_parser_take(log->parser)) != NULL;) {
        if (taken->kind == EVENT_MARK || (topic_of(taken, facts->collector) & log->topics) == 0) {
            continue;
        }
        tally_add(&watch->tally, taken);
        watch->cycle = fmax(watch->cycle, taken->cycle);
        if (follower_backlog(log->follower) <= SHOWN_BACKLOG) {
            struct event event = *taken;
            if (place(log, uptime, watch->clock_lag, &event) && !is_baseline(facts, &event)) {
                frame_add_event(part, &event);
            }
        }
    }
}

/* Returns whether lines were lost. */
static bool read_log(struct log_watch *watch, struct watched_log *log,
                     const struct source_context *context, struct frame *part)
{
    const double began = clock_monotonic();
    bool lost = false;
    enum follower_step step = FOLLOWER_LINE;
    for (size_t count = 0; count < MOST_LINES_A_SAMPLE && step != FOLLOWER_END; count++) {
        struct piece line;
        step = follower_next(log->follower, &line);
        lost |= step == FOLLOWER_LOST;
        if (step == FOLLOWER_LINE) {
            log_parser_feed(log->parser, line);
        } else if (context->last) {
            log_parser_finish(log->parser);
        } else {
            log_parser_rest(log->parser, count == 0);
        }
        const bool needs_time = log_parser_facts(log->parser)->clock != LOG_CLOCK_UPTIME;
        take_events(watch, log, context->uptime + (needs_time ? clock_monotonic() - began : 0),
                    part);
    }
    log->lost_lines |= lost;
    return lost;
}

static const struct watched_log *log_with(const struct log_watch *watch, enum log_topic topic)
{
    for (size_t i = 0; i < watch->log_count; i++) {
        if (watch->logs[i].topics & topic) {
            return &watch->logs[i];
        }
    }
    return NULL;
}

static enum tally_coverage coverage_of(const struct watched_log *log, bool lost)
{
    if (log_parser_facts(log->parser)->from_start && !log->lost_lines) {
        return COVERS_ALL;
    }
    return lost ? COVERS_GAP : COVERS_RECENT;
}

/* Raises each thread's total to what earlier sources say of the thread with that name. */
static struct column *raise_to_earlier(struct table *table, const char *name,
                                       const struct frame *so_far)
{
    const struct column *names = table_find(table, "name");
    struct column *column = table_column(table, name);
    const struct table *earlier = frame_table(so_far, "threads");
    const struct column *said = table_find(earlier, name);
    for (size_t row = 0, found = 0; said != NULL && row < table->row_count; row++) {
        if (table_find_row(earlier, "name", table_text(table, names, row), &found)) {
            column->cells[row] = fmax(column->cells[row], table_number(said, found));
        }
    }
    return column;
}

static void offer_stalls(struct log_watch *watch, enum tally_coverage coverage,
                         const struct frame *so_far, struct frame *part)
{
    for (enum total_kind kind = TOTAL_STALLS; kind <= TOTAL_RELOCATION_STALLS; kind++) {
        const struct total *own = &watch->tally.totals[kind];
        const size_t i = kind - TOTAL_STALLS;
        const struct total_names names = total_names(kind);
        total_offer(&watch->stall_counts[i], names.count, own->count, coverage, so_far, part);
        total_offer(&watch->stall_times[i], names.time, own->time, coverage, so_far, part);
    }
    struct table *table = tally_write_threads(&watch->tally, false, part);
    if (coverage != COVERS_ALL) {
        static const char why[] = "counts the stalls since the log began";
        column_qualify(raise_to_earlier(table, "stall_time", so_far), QUALITY_LOWER_BOUND, why);
        column_qualify(raise_to_earlier(table, "stall_count", so_far), QUALITY_LOWER_BOUND, why);
    }
}

/*
 * A report comes only when a cycle ends, while earlier sources see pacing as it happens but lose
 * some to the reset that each report causes. Neither overstates, so the greater is the better.
 */
static void offer_pacing(struct log_watch *watch, const struct watched_log *log,
                         const struct frame *so_far, struct frame *part)
{
    static const char why[] = "the pacing reports do not go back to the start of the JVM";
    struct table *table = tally_write_threads(&watch->tally, true, part);
    struct column *times = raise_to_earlier(table, "paced_time", so_far);
    const double own = round_to_microseconds(watch->tally.totals[TOTAL_PACING].time);
    watch->paced_time = fmax(watch->paced_time, fmax(own, frame_number(so_far, "pacing.time")));
    struct scalar *total = frame_set(part, "pacing.time", watch->paced_time);
    if (!log_parser_facts(log->parser)->pacing_from_start || log->lost_lines) {
        scalar_qualify(total, QUALITY_LOWER_BOUND, why);
        column_qualify(times, QUALITY_LOWER_BOUND, why);
    }
}

void log_watch_sample(struct log_watch *watch, const struct source_context *context,
                      struct frame *part)
{
    const struct frame *so_far = context->so_far;
    const char *collector = frame_text(so_far, "gc.collector");
    watch->clock_lag = context->clock_lag;
    bool lost = false;
    for (size_t i = 0; i < watch->log_count; i++) {
        lost |= read_log(watch, &watch->logs[i], context, part);
        collector = collector ? collector : log_parser_facts(watch->logs[i].parser)->collector;
    }
    const struct watched_log *log = log_with(watch, pause_topic(collector));
    /* Partial totals join the earlier sources' at the second frame: the first's predate the log. */
    if (log != NULL && (watch->sampled || coverage_of(log, lost) == COVERS_ALL)) {
        tally_offer_pauses(&watch->tally, &watch->pauses, coverage_of(log, lost), so_far, part);
    }
    log = log_with(watch, TOPIC_GC);
    if (log != NULL && is_zgc(collector)) {
        offer_stalls(watch, coverage_of(log, lost), so_far, part);
    }
    log = log_with(watch, TOPIC_PACING);
    if (log != NULL && log_parser_facts(log->parser)->reports_pacing) {
        offer_pacing(watch, log, so_far, part);
    }
    const struct scalar *cycle = scalars_find(&so_far->metrics, "gc.cycle");
    frame_set(part, "gc.cycle",
              cycle == NULL || cycle->quality != QUALITY_EXACT ? watch->cycle : NAN);
    frame_set_text(part, "gclog.path", watch->path);
    watch->sampled = true;
}
