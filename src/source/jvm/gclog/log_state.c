#include "source/jvm/gclog/log_state.h"

#include "base/units.h"

#include <math.h>

/* A lone nanosecond clock that starts below this is the uptime, and not the host's. */
#define LATEST_FIRST_LINE 10.0

static void choose_clock(struct log_facts *facts, const struct stamp *stamp)
{
    if (!isnan(stamp->uptime) || stamp->nanos < LATEST_FIRST_LINE) {
        facts->clock = LOG_CLOCK_UPTIME;
        facts->origin = 0;
    } else if (!isnan(stamp->nanos)) {
        facts->clock = LOG_CLOCK_MONOTONIC;
        facts->origin = stamp->nanos;
    } else if (!isnan(stamp->wall)) {
        facts->clock = LOG_CLOCK_WALL;
        facts->origin = stamp->wall;
    }
}

bool log_state_read_clock(struct log_parser *parser, const struct log_line *line)
{
    struct log_facts *facts = &parser->facts;
    const struct stamp stamp = log_line_stamp(line);
    if (facts->clock == LOG_CLOCK_NONE) {
        choose_clock(facts, &stamp);
    }
    double reading = facts->clock == LOG_CLOCK_WALL ? stamp.wall : stamp.nanos;
    if (facts->clock == LOG_CLOCK_UPTIME && !isnan(stamp.uptime)) {
        reading = stamp.uptime;
    }
    const double time = reading - facts->origin + parser->shift;
    if (!isnan(time)) {
        parser->line_time = time;
        facts->now = facts->now > time ? facts->now : time;
        facts->wall_origin = isnan(stamp.wall) ? facts->wall_origin : stamp.wall - time;
    }
    return stamp.verbose;
}

struct event log_state_event(const struct log_parser *parser, enum event_kind kind, double duration)
{
    double start = parser->line_time - (isnan(duration) ? 0 : duration);
    if (start < 0 && parser->facts.clock == LOG_CLOCK_UPTIME) {
        start = 0;
    }
    return event_make(kind, "", round_to_microseconds(start), duration);
}

void log_state_emit(struct log_parser *parser, const struct event *event)
{
    parser->saw_event = true;
    if (parser->queued < PARSER_QUEUE_SIZE) {
        parser->queued_committed[parser->queued] = parser->heap_committed;
        parser->queue[parser->queued] = *event;
        event_classify(&parser->queue[parser->queued++]);
    }
}

void log_state_release_pause(struct log_parser *parser)
{
    if (parser->holds_pause) {
        parser->holds_pause = false;
        log_state_emit(parser, &parser->held_pause);
    }
}

void log_state_finish_cycle(struct log_parser *parser)
{
    const struct event *cycle = cycles_finish(&parser->builder);
    if (cycle != NULL) {
        log_state_release_pause(parser);
        log_state_emit(parser, cycle);
    }
}
