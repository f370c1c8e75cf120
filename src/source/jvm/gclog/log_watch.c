#include "source/jvm/gclog/log_watch.h"

#include "base/clock.h"
#include "base/memory.h"
#include "source/jvm/counters/uptime.h"
#include "source/jvm/gclog/backlog.h"
#include "source/jvm/gclog/log_parser.h"
#include "source/jvm/gclog/log_tail.h"

#include <math.h>
#include <stdlib.h>

enum {
    COUNTED_BACKLOG = 32 << 20, /* of what was logged before, this much goes into the totals */
    SHOWN_BACKLOG = 512 << 10,  /* and this much gives single events */
    MOST_LINES_A_SAMPLE = 1 << 20,
    MOST_EVENTS_A_LINE = 16,
};

#define LONGEST_BACKLOG ((off_t)16 << 30)
/* Files are stamped by a coarse clock. */
#define FILE_TIME_SLACK 0.05
/* Lines are stamped to the millisecond, so more may follow with the time of the latest. */
#define STAMP_STEP 0.001

/* Of one kind, since the latest loss. Each is NaN until it is known. */
struct interval {
    double from;
    double given; /* the latest end */
};

struct watched_log {
    struct log_tail *tail;
    struct log_parser *parser;
    unsigned topics;
    bool has_host_clock;
    double clock_lead;  /* of that clock over ours */
    double switched_on; /* on the monotonic clock; NaN unless heaptop did that */
    double first_line;  /* the time of the first since the latest loss, or NaN */
    double read_at;     /* the latest time at which its line can have been written */
    double heard_at;    /* the latest sample that had a line */
    bool saw_banner;
    struct interval intervals[EVENT_KIND_LIMIT];
};

struct log_watch {
    struct watched_log logs[LOG_TOPIC_COUNT];
    size_t log_count;
    unsigned topics;
    char *path;
    char collector[32]; /* empty while unknown */
    double began;       /* the uptime of the first sample, or NaN */
    double horizon;     /* events after it are wanted singly, however many they are */
    double cycle;
    double clock_lag;
    double wall_origin; /* where uptime is zero */
    double monotonic_origin;
    struct backlog backlog;
};

struct log_watch *log_watch_new(void)
{
    struct log_watch *watch = memory_alloc(1, sizeof *watch);
    watch->began = watch->cycle = NAN;
    return watch;
}

void log_watch_free(struct log_watch *watch)
{
    if (watch == NULL) {
        return;
    }
    for (size_t i = 0; i < watch->log_count; i++) {
        log_tail_close(watch->logs[i].tail);
        log_parser_free(watch->logs[i].parser);
    }
    backlog_free(&watch->backlog);
    free(watch->path);
    free(watch);
}

/* Nothing that the lines before a loss have begun goes on after it. */
static void start_afresh(struct watched_log *log)
{
    log_parser_free(log->parser);
    log->parser = log_parser_new();
    log->first_line = NAN;
    for (enum event_kind kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        log->intervals[kind] = (struct interval){NAN, NAN};
    }
}

bool log_watch_add(struct log_watch *watch, const struct process *process,
                   const struct log_output *output)
{
    const unsigned topics = output->topics & ~watch->topics;
    if (topics == 0) {
        return true;
    }
    struct log_tail *tail = log_tail_open(process, output, COUNTED_BACKLOG);
    if (tail == NULL) {
        return false;
    }
    struct watched_log *log = &watch->logs[watch->log_count++];
    *log = (struct watched_log){
        .tail = tail,
        .topics = topics,
        .has_host_clock = output->has_host_clock,
        .clock_lead = output->has_host_clock ? monotonic_lead(process) : 0,
        .switched_on = output->is_new ? clock_monotonic() : NAN,
    };
    start_afresh(log);
    watch->topics |= topics;
    watch->path = watch->path != NULL ? watch->path : memory_copy_text(output->path);
    return true;
}

/* The topic under which this collector logs all events of a kind. 0 for none. */
static unsigned topic_of(enum event_kind kind, const char *collector)
{
    const bool is_zgc = text_equals(collector, "ZGC");
    switch (kind) {
    case EVENT_PAUSE:
        return is_zgc ? TOPIC_PHASES : TOPIC_GC;
    case EVENT_PHASE:
        return is_zgc ? TOPIC_PHASES : text_equals(collector, "G1") ? TOPIC_MARKING : TOPIC_GC;
    case EVENT_CYCLE:
        return TOPIC_GC;
    case EVENT_STALL:
        return is_zgc ? TOPIC_GC : 0;
    case EVENT_PACING:
        return TOPIC_PACING;
    case EVENT_SAFEPOINT:
        return TOPIC_SAFEPOINTS;
    default:
        return 0;
    }
}

static bool is_timeless(const struct watched_log *log)
{
    return log_parser_facts(log->parser)->clock == LOG_CLOCK_NONE && isnan(log->switched_on);
}

/* Other sources place all but stalls better than the moment at which their line was read. */
static bool gives(const struct log_watch *watch, const struct watched_log *log,
                  enum event_kind kind)
{
    return (topic_of(kind, watch->collector) & log->topics) != 0 &&
           (kind == EVENT_STALL || !is_timeless(log));
}

/* Makes an uptime of a time in the log. */
static double to_uptime(const struct log_watch *watch, const struct watched_log *log, double time)
{
    const struct log_facts *facts = log_parser_facts(log->parser);
    const double zero = facts->clock == LOG_CLOCK_WALL ? watch->wall_origin
                        : log->has_host_clock          ? watch->monotonic_origin + log->clock_lead
                                                       : -watch->clock_lag;
    return round_to_microseconds(time + (facts->origin - zero));
}

static double line_time(const struct log_watch *watch, const struct watched_log *log)
{
    const struct log_facts *facts = log_parser_facts(log->parser);
    return is_timeless(log) ? log->read_at : to_uptime(watch, log, facts->now);
}

/* Pacing reports say themselves where they begin, and a cycle may be half over. */
static void cover_from(struct watched_log *log, double time, bool with_pauses)
{
    log->intervals[EVENT_PAUSE].from = with_pauses ? time : NAN;
    log->intervals[EVENT_PHASE].from = time;
    log->intervals[EVENT_STALL].from = time;
    log->intervals[EVENT_SAFEPOINT].from = time;
}

/* Begins the intervals that the line just read lets begin. */
static void note_line(struct log_watch *watch, struct watched_log *log)
{
    const struct log_facts *facts = log_parser_facts(log->parser);
    if (watch->collector[0] == '\0' && facts->collector != NULL) {
        text_copy(watch->collector, sizeof watch->collector, facts->collector);
    }
    if (isnan(log->first_line) && isnan(log->intervals[EVENT_PAUSE].from)) {
        log->first_line = line_time(watch, log);
        cover_from(log, log->first_line - STAMP_STEP, false);
    }
    if (facts->from_start && !log->saw_banner) {
        log->saw_banner = true;
        cover_from(log, 0, true);
        log->intervals[EVENT_CYCLE].from = 0;
    }
    if (facts->reports_pacing && isnan(log->intervals[EVENT_PACING].from)) {
        const double from = to_uptime(watch, log, facts->paced_from);
        log->intervals[EVENT_PACING].from = facts->from_start || from < JVM_START_SLACK ? 0 : from;
    }
}

/* G1 gives a cycle's length in its last line. Shenandoah's is whole if its trigger was read. */
static bool is_whole(const struct log_watch *watch, const struct event *event)
{
    return event->kind != EVENT_CYCLE ||
           (!isnan(event->duration) &&
            (event->cause[0] != '\0' || text_equals(watch->collector, "G1")));
}

static void give(struct log_watch *watch, struct watched_log *log, const struct event *event,
                 bool is_old, struct frame *part)
{
    struct interval *interval = &log->intervals[event->kind];
    const double end = event_end(event);
    if (isnan(interval->from)) {
        interval->from = is_whole(watch, event) ? fmin(event->start, end - STAMP_STEP) : end;
    }
    if (!(end > interval->from)) {
        return;
    }
    if (!is_old) {
        backlog_give(&watch->backlog, part);
        frame_add_event(part, event);
    } else if (!backlog_add(&watch->backlog, event)) {
        interval->from = end;
    }
    interval->given = fmax(interval->given, end);
}

static void take_events(struct log_watch *watch, struct watched_log *log, struct frame *part)
{
    for (const struct event *taken; (taken = log_parser_take(log->parser)) != NULL;) {
        watch->cycle = fmax(watch->cycle, taken->cycle);
        /* Other sources know the pause that it held. */
        if (!gives(watch, log, taken->kind) || event_is_gc_operation(taken)) {
            continue;
        }
        struct event event = *taken;
        bool is_old = false;
        if (is_timeless(log)) {
            is_old = log->read_at <= watch->began;
            event.start = log->read_at - event.duration;
            event.exact = false;
        } else {
            event.start = to_uptime(watch, log, event.start);
            is_old =
                log_tail_backlog(log->tail) > SHOWN_BACKLOG && event_end(&event) < watch->horizon;
        }
        give(watch, log, &event, is_old, part);
    }
}

/* The end of the file proves nothing, as a JVM may write its lines late. Their times do. */
static void write_coverage(const struct log_watch *watch, const struct watched_log *log,
                           struct frame *part)
{
    const struct log_facts *facts = log_parser_facts(log->parser);
    for (enum event_kind kind = 0; kind < EVENT_KIND_LIMIT; kind++) {
        const struct interval *interval = &log->intervals[kind];
        if (isnan(interval->from) || !gives(watch, log, kind)) {
            continue;
        }
        double until = line_time(watch, log) - STAMP_STEP;
        if (kind == EVENT_PAUSE) {
            until = interval->given;
        } else if (kind == EVENT_PACING) {
            until = to_uptime(watch, log, facts->paced_until);
        } else if (kind == EVENT_CYCLE) {
            until = fmin(until, to_uptime(watch, log, log_parser_held_cycle(log->parser)));
        }
        coverages_extend(&part->coverages, EVENT_BIT(kind), interval->from,
                         fmax(interval->from, fmax(interval->given, until)));
    }
}

static bool has_room(const struct log_watch *watch, const struct frame *part)
{
    return part->event_count + watch->backlog.keys.count + MOST_EVENTS_A_LINE <= FRAME_MAX_EVENTS;
}

static void read_log(struct log_watch *watch, struct watched_log *log,
                     const struct source_context *context, struct frame *part)
{
    enum tail_step step = TAIL_LINE;
    for (size_t count = 0; count < MOST_LINES_A_SAMPLE && step != TAIL_END && has_room(watch, part);
         count++) {
        const bool was_there = log_tail_backlog(log->tail) > 0;
        struct string_view line;
        step = log_tail_next(log->tail, &line);
        if (step == TAIL_LINE && string_view_ends_with(line, " dropped due to async logging")) {
            step = TAIL_LOST;
        }
        if (step == TAIL_LINE) {
            log->read_at = was_there ? watch->began : clock_monotonic() - context->clock_origin;
            log_parser_feed(log->parser, line);
            note_line(watch, log);
            log->heard_at = context->uptime;
        } else if (step == TAIL_END && context->last) {
            log_parser_finish(log->parser);
        } else {
            log_parser_rest(log->parser, step == TAIL_END ? context->uptime - log->heard_at : 0);
        }
        take_events(watch, log, part);
        if (step == TAIL_LOST) {
            backlog_give(&watch->backlog, part);
            write_coverage(watch, log, part);
            start_afresh(log);
        }
    }
    backlog_give(&watch->backlog, part);
    write_coverage(watch, log, part);
}

/* Reads the backlog up to the JVM's first line. False also when that has no time. */
static bool begins_after_horizon(const struct log_watch *watch, struct watched_log *log)
{
    struct string_view line;
    for (int i = 0;
         i < MOST_LINES_A_SAMPLE && isnan(log_parser_facts(log->parser)->now) &&
         log_parser_take(log->parser) == NULL && log_tail_next(log->tail, &line) == TAIL_LINE;
         i++) {
        log_parser_feed(log->parser, line);
    }
    const double time = to_uptime(watch, log, log_parser_facts(log->parser)->now);
    start_afresh(log);
    return time > watch->horizon;
}

static void rewind_log(const struct log_watch *watch, struct watched_log *log)
{
    const double since = watch->wall_origin - FILE_TIME_SLACK;
    off_t backlog = COUNTED_BACKLOG;
    while (watch->horizon < INFINITY && backlog < LONGEST_BACKLOG &&
           log_tail_rewind(log->tail, backlog, since) && begins_after_horizon(watch, log)) {
        backlog *= 2;
    }
    log_tail_rewind(log->tail, backlog, since);
}

static void begin(struct log_watch *watch, const struct source_context *context)
{
    const double look_back = context->options->look_back;
    watch->began = context->uptime;
    watch->horizon = look_back > 0 ? watch->began - look_back : INFINITY;
    for (size_t i = 0; i < watch->log_count; i++) {
        struct watched_log *log = &watch->logs[i];
        if (isnan(log->switched_on)) {
            rewind_log(watch, log);
        } else {
            cover_from(log, round_to_microseconds(log->switched_on - context->clock_origin), true);
        }
    }
}

void log_watch_sample(struct log_watch *watch, const struct source_context *context,
                      struct frame *part)
{
    const char *collector = frame_text(context->upstream, "gc.collector");
    if (collector != NULL) {
        text_copy(watch->collector, sizeof watch->collector, collector);
    }
    watch->clock_lag = context->clock_lag;
    watch->wall_origin = clock_wall() - (clock_monotonic() - context->clock_origin);
    watch->monotonic_origin = context->clock_origin;
    if (isnan(watch->began)) {
        begin(watch, context);
    }
    for (size_t i = 0; i < watch->log_count; i++) {
        read_log(watch, &watch->logs[i], context, part);
    }
    const double longest = watch->backlog.longest_pause;
    frame_set(part, "gc.pause.max", longest > 0 ? longest : NAN);
    const struct scalar *cycle = scalars_find(&context->upstream->metrics, "gc.cycle");
    frame_set(part, "gc.cycle",
              cycle == NULL || cycle->quality != QUALITY_EXACT ? watch->cycle : NAN);
    frame_set_text(part, "gclog.path", watch->path);
}
