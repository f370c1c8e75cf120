#include "source/jvm/gclog/log_state.h"

#include "base/text.h"
#include "base/units.h"
#include "source/jvm/gc/title.h"

#include <math.h>

/* A lone nanosecond clock that starts below this is the uptime, and not the host's. */
#define LATEST_FIRST_LINE 10.0
/* Lines are stamped to the millisecond, and a little after the fact. */
#define STAMP_SLACK 0.002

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

void log_state_move_clock(struct log_parser *parser, double time)
{
    if (!isnan(time)) {
        parser->line_time = time;
        parser->facts.now = parser->facts.now > time ? parser->facts.now : time;
    }
}

/* Runs of a JVM that share a log are laid end to end. Returns the new time of the line. */
static double restart(struct log_parser *parser, double time)
{
    log_state_release_pause(parser);
    log_state_finish_cycle(parser);
    parser->ended_id = parser->full_id = parser->exhausted_id = NAN;
    if (parser->facts.clock == LOG_CLOCK_UPTIME && time < parser->facts.now) {
        time += parser->facts.now - parser->shift;
        parser->shift = parser->facts.now;
    }
    parser->expects_restart = parser->has_run = false;
    parser->paused_since_stop = parser->moving.wall_origin = NAN;
    return time;
}

static void add_gap(struct log_parser *parser, double time)
{
    const double from = parser->facts.now;
    struct event gap = event_make(EVENT_GAP, GAP_IN_LOG, round_to_microseconds(from),
                                  round_to_microseconds(fmax(time - from, 0)));
    event_add_detail(&gap, "the ids of its collections leap; name all the files of the log");
    log_state_release_pause(parser);
    log_state_finish_cycle(parser);
    log_state_emit(parser, &gap);
    parser->expects_gap = false;
    parser->paused_since_stop = NAN;
}

void log_state_set_clock(struct log_parser *parser, const struct stamp *stamp)
{
    struct log_facts *facts = &parser->facts;
    if (facts->clock == LOG_CLOCK_NONE) {
        choose_clock(facts, stamp);
    }
    double reading = facts->clock == LOG_CLOCK_WALL ? stamp->wall : stamp->nanos;
    if (facts->clock == LOG_CLOCK_UPTIME && !isnan(stamp->uptime)) {
        reading = stamp->uptime;
    }
    double time = reading - facts->origin + parser->shift;
    const bool restarts =
        parser->expects_restart && (!isnan(time) || facts->clock == LOG_CLOCK_NONE);
    if (restarts) {
        time = restart(parser, time);
    } else if (parser->expects_gap && !isnan(time)) {
        add_gap(parser, time);
    }
    log_state_move_clock(parser, time);
    if (!isnan(stamp->wall - time)) {
        facts->wall_origin = parser->moving.wall_origin = stamp->wall - time;
    }
    if (restarts) {
        const struct event mark =
            event_make(EVENT_MARK, MARK_RESTART, round_to_microseconds(time), NAN);
        log_state_emit(parser, &mark);
    }
}

bool log_state_read_clock(struct log_parser *parser, const struct log_line *line)
{
    const struct stamp stamp = log_line_stamp(line);
    log_state_set_clock(parser, &stamp);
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
        parser->queued_facts[parser->queued] = parser->moving;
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

/* `waited` is how long ago the latest pause ended. */
static void add_around_pause(struct log_parser *parser, struct logged_stop stop, double waited)
{
    const double held = stop.total - fmax(stop.reaching, 0);
    const double rest = held - fmax(stop.leaving, 0) - parser->paused_since_stop;
    if (rest >= LEAST_AROUND_PAUSE) {
        struct event event = log_state_event(
            parser, EVENT_SAFEPOINT, waited < rest / 2 ? held : rest + fmax(stop.leaving, 0));
        text_copy(event.name, sizeof event.name, SAFEPOINT_AROUND_PAUSE);
        event.duration = round_to_microseconds(rest);
        event.exact = !isnan(stop.leaving);
        log_state_emit(parser, &event);
    }
}

void log_state_add_safepoint(struct log_parser *parser, struct string_view name,
                             struct logged_stop stop)
{
    struct log_facts *facts = &parser->facts;
    if (isnan(stop.total) || stop.reaching > stop.total) {
        return;
    }
    facts->safepoint_count = isnan(facts->safepoint_count) ? 1 : facts->safepoint_count + 1;
    facts->safepoint_time += stop.total;
    facts->safepoint_sync_time += stop.reaching;
    struct event *pause = &parser->held_pause;
    const struct vm_operation *operation = title_find_operation(name);
    const bool is_inside = pause->duration <= stop.total &&
                           !(pause->start < parser->line_time - stop.total - STAMP_SLACK);
    if (parser->holds_pause && is_inside) {
        pause->to_safepoint = round_to_microseconds(stop.reaching);
    }
    log_state_release_pause(parser);
    const bool is_of_gc = operation != NULL ? operation->pause != NULL : name.length == 0;
    if (is_of_gc && !isnan(parser->paused_since_stop)) {
        if (is_inside) {
            add_around_pause(parser, stop, parser->line_time - event_end(pause));
        }
    } else if (name.length > 0 && (is_of_gc || operation == NULL)) {
        struct event event = log_state_event(
            parser, EVENT_SAFEPOINT, round_to_microseconds(stop.total - fmax(stop.reaching, 0)));
        text_copy_bytes(event.name, sizeof event.name, name.at, name.length);
        if (is_of_gc) {
            text_copy(event.cause, sizeof event.cause, event.name);
            text_copy(event.name, sizeof event.name, SAFEPOINT_OF_GC);
        }
        event.to_safepoint = round_to_microseconds(stop.reaching);
        log_state_emit(parser, &event);
    }
    parser->paused_since_stop = NAN;
}
