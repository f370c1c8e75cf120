#include "source/jvm/gclog/log_sign.h"
#include "source/jvm/gclog/log_state.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#include <math.h>
#include <stdlib.h>

#define LONGEST_WAIT_FOR_YOUNG 0.5

struct log_parser *log_parser_new(void)
{
    struct log_parser *parser = memory_alloc(1, sizeof *parser);
    parser->facts = (struct log_facts){
        .origin = NAN,
        .wall_origin = NAN,
        .now = NAN,
        .paced_from = NAN,
        .paced_until = NAN,
        .heap_max = NAN,
        .region_size = NAN,
        .heap_committed = NAN,
        .safepoint_count = NAN,
    };
    parser->line_time = parser->pause_id = parser->last_id = parser->paused_since_stop = NAN;
    parser->moving = (struct moving_facts){NAN, NAN};
    parser->ended_id = parser->full_id = parser->exhausted_id = NAN;
    for (size_t i = 0; i < PARSER_OPEN_CYCLES; i++) {
        parser->open_cycles[i].id = NAN;
    }
    return parser;
}

void log_parser_free(struct log_parser *parser)
{
    free(parser);
}

/* Each reader gets what follows the words that chose it. */

static void read_banner(struct log_parser *parser, const struct log_line *line,
                        struct string_view rest)
{
    struct string_view message = line->message;
    (void)rest;
    string_view_skip_blanks(&message);
    const char *collector = log_line_banner(message);
    if (collector != NULL) {
        parser->expects_restart |= parser->has_run;
        log_state_read_clock(parser, line);
        parser->facts.collector = collector;
        parser->facts.from_start = parser->is_unified = true;
    }
}

static void read_version(struct log_parser *parser, const struct log_line *line,
                         struct string_view rest)
{
    (void)line;
    if (rest.length > 0 && ascii_is_digit(rest.at[0]) && string_view_ends_with(rest, ")")) {
        size_t length = 0;
        while (ascii_is_digit(rest.at[length]) || rest.at[length] == '.') {
            length++;
        }
        text_copy_bytes(parser->facts.version, sizeof parser->facts.version, rest.at, length);
    }
}

static void read_capacity(struct log_parser *parser, const struct log_line *line,
                          struct string_view rest)
{
    (void)line;
    const double size = string_view_take_size(&rest);
    parser->facts.heap_max = isnan(size) ? parser->facts.heap_max : size;
}

static void read_region_size(struct log_parser *parser, const struct log_line *line,
                             struct string_view rest)
{
    (void)line;
    parser->facts.region_size = string_view_take_size(&rest);
}

static void read_trigger(struct log_parser *parser, const struct log_line *line,
                         struct string_view rest)
{
    (void)line;
    if (string_view_take_through(&rest, ": ")) {
        log_state_finish_cycle(parser);
        trigger_parse(rest, &parser->builder);
    }
}

static void read_cancel(struct log_parser *parser, const struct log_line *line,
                        struct string_view rest)
{
    (void)line;
    parser->upgraded |= string_view_contains(rest, "Full GC");
}

static void emit_stall(struct log_parser *parser, const struct log_line *line,
                       struct string_view rest, const char *name)
{
    const double duration = log_state_take_duration(&rest);
    if (isnan(duration) || !string_view_ends_with(rest, ")") ||
        string_view_starts_with(rest, "ZWorker") || string_view_starts_with(rest, "XWorker")) {
        return;
    }
    log_state_read_clock(parser, line);
    struct event stall = log_state_event(parser, EVENT_STALL, duration);
    text_copy(stall.name, sizeof stall.name, name);
    text_copy_bytes(stall.thread, sizeof stall.thread, rest.at, rest.length - 1);
    parser->facts.collector = "ZGC";
    log_state_release_pause(parser);
    log_state_emit(parser, &stall);
}

static void read_allocation_stall(struct log_parser *parser, const struct log_line *line,
                                  struct string_view rest)
{
    emit_stall(parser, line, rest, "Allocation Stall");
}

static void read_relocation_stall(struct log_parser *parser, const struct log_line *line,
                                  struct string_view rest)
{
    emit_stall(parser, line, rest, "Relocation Stall");
}

static void read_out_of_memory(struct log_parser *parser, const struct log_line *line,
                               struct string_view rest)
{
    if (rest.length > 1 && string_view_ends_with(rest, ")")) {
        log_state_read_clock(parser, line);
        struct event mark = log_state_event(parser, EVENT_MARK, NAN);
        text_copy(mark.name, sizeof mark.name, MARK_OUT_OF_MEMORY);
        text_copy_bytes(mark.thread, sizeof mark.thread, rest.at, rest.length - 1);
        log_state_release_pause(parser);
        log_state_emit(parser, &mark);
    }
}

/* "337 of   910 ms ( 37.1%): alloc-fast" */
static void read_paced_thread(struct log_parser *parser, const struct log_line *line,
                              struct string_view rest)
{
    struct log_facts *facts = &parser->facts;
    const double paced = string_view_take_number(&rest) / 1e3;
    if (!string_view_take(&rest, " of ")) {
        return;
    }
    string_view_skip_blanks(&rest);
    const double window = string_view_take_number(&rest) / 1e3;
    if (isnan(window) || !string_view_take(&rest, " ms (") ||
        !string_view_take_through(&rest, "%): ")) {
        return;
    }
    log_state_read_clock(parser, line);
    if (!facts->reports_pacing) {
        /* A report covers the time since the one before, unless the log begins inside it. */
        facts->paced_from = parser->line_time - (parser->saw_line ? window : 0);
        facts->reports_pacing = true;
        facts->collector = "Shenandoah";
    }
    if (string_view_equals(rest, "<total>")) {
        facts->paced_until = parser->line_time;
    } else if (paced > 0 && !string_view_starts_with(rest, "<average ")) {
        /* A wait that began before the last report counts in this one. */
        const double span = fmax(window, paced);
        struct event pacing = log_state_event(parser, EVENT_PACING, span);
        text_copy(pacing.name, sizeof pacing.name, "Pacing");
        text_copy_bytes(pacing.thread, sizeof pacing.thread, rest.at, rest.length);
        pacing.span = span;
        pacing.duration = paced;
        pacing.cycle = parser->last_id;
        log_state_release_pause(parser);
        log_state_emit(parser, &pacing);
    }
}

static double number_after(struct string_view *rest, const char *label, const char *unit)
{
    const double number =
        string_view_take_through(rest, label) ? string_view_take_number(rest) : NAN;
    return string_view_take(rest, unit) ? number : NAN;
}

static void read_safepoint(struct log_parser *parser, const struct log_line *line,
                           struct string_view rest)
{
    const char *quote = memchr(rest.at, '"', rest.length);
    if (quote != NULL) {
        const struct string_view name = {rest.at, (size_t)(quote - rest.at)};
        const double reaching = number_after(&rest, "Reaching safepoint: ", " ns") / 1e9;
        struct string_view later = rest;
        const double leaving = number_after(&later, "Leaving safepoint: ", " ns") / 1e9;
        const double total = number_after(&rest, "Total: ", " ns") / 1e9;
        log_state_read_clock(parser, line);
        log_state_add_safepoint(parser, name, (struct logged_stop){total, reaching, leaving});
    }
}

static void read_operation(struct log_parser *parser, const struct log_line *line,
                           struct string_view rest)
{
    (void)line;
    text_copy_bytes(parser->operation, sizeof parser->operation, rest.at, rest.length);
}

static void read_stopped(struct log_parser *parser, const struct log_line *line,
                         struct string_view rest)
{
    const double total = number_after(&rest, "stopped: ", " seconds");
    const double reaching = number_after(&rest, "took: ", " seconds");
    log_state_read_clock(parser, line);
    log_state_add_safepoint(parser, string_view_of(parser->operation),
                            (struct logged_stop){total, reaching, 0});
    parser->operation[0] = '\0';
}

#define READER(words, read)                                                                        \
    {                                                                                              \
        words, sizeof(words) - 1, read                                                             \
    }

static const struct {
    const char *words;
    size_t length;
    void (*read)(struct log_parser *parser, const struct log_line *line, struct string_view rest);
} readers[] = {
    READER("GC(", log_state_read_collection),
    READER("Safepoint \"", read_safepoint),
    READER("Allocation Stall (", read_allocation_stall),
    READER("Relocation Stall (", read_relocation_stall),
    READER("Out Of Memory (", read_out_of_memory),
    READER("Entering safepoint region: ", read_operation),
    READER("Total time for which ", read_stopped),
    READER("Trigger", read_trigger),
    READER("Using ", read_banner),
    READER("Version: ", read_version),
    READER("Heap Max Capacity: ", read_capacity),
    READER("Heap Region Size: ", read_region_size),
    READER("Heap region size: ", read_region_size),
    READER("Max Capacity: ", read_capacity),
    READER("Cancelling GC: ", read_cancel),
};

static void feed(struct log_parser *parser, struct string_view text, bool whole)
{
    parser->queued = parser->taken = 0;
    if (!parser->is_unified && jdk8_read_line(parser, text)) {
        parser->is_jdk8 = true;
        if (parser->facts.version[0] == '\0') {
            text_copy(parser->facts.version, sizeof parser->facts.version, "1.8 or earlier");
        }
        return;
    }
    struct log_line line = log_line_split(text);
    while (log_line_skip_cut(&line)) {
    }
    /* The program's own lines may have a time in brackets too. */
    if ((parser->facts.clock == LOG_CLOCK_NONE || parser->expects_restart || parser->expects_gap) &&
        log_line_sign(text).kind >= SIGN_BANNER) {
        log_state_read_clock(parser, &line);
    }
    struct string_view message = line.message;
    string_view_skip_blanks(&message);
    if (message.length == 0) {
        return;
    }
    if (ascii_is_digit(message.at[0])) {
        /* The one line of interest that does not show when its end is missing. */
        if (whole) {
            read_paced_thread(parser, &line, message);
        }
        return;
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (message.at[0] == readers[i].words[0] && message.length >= readers[i].length &&
            memcmp(message.at, readers[i].words, readers[i].length) == 0) {
            string_view_skip(&message, readers[i].length);
            readers[i].read(parser, &line, message);
            return;
        }
    }
}

void log_parser_feed(struct log_parser *parser, struct string_view line)
{
    feed(parser, line, true);
    parser->saw_line = true;
}

void log_parser_feed_last(struct log_parser *parser, struct string_view line)
{
    feed(parser, line, false);
}

void log_parser_rest(struct log_parser *parser, double quiet)
{
    if (!parser->awaits_young || quiet > LONGEST_WAIT_FOR_YOUNG) {
        log_state_release_pause(parser);
    }
    if (quiet > 0 && parser->builder.may_be_over) {
        log_state_finish_cycle(parser);
    }
}

void log_parser_expect_restart(struct log_parser *parser)
{
    parser->expects_restart = true;
    parser->is_unified = parser->is_jdk8 = false;
    parser->jdk8 = (struct jdk8_state){0};
    struct log_facts *facts = &parser->facts;
    facts->collector = facts->arguments = NULL;
    facts->version[0] = '\0';
    facts->generational = false;
    facts->heap_max = facts->region_size = NAN;
    facts->ceiling = (struct heap_ceiling){0};
    facts->headings++;
}

void log_parser_expect_gap(struct log_parser *parser)
{
    parser->expects_gap = true;
}

void log_parser_finish(struct log_parser *parser)
{
    log_state_release_pause(parser);
    log_state_finish_cycle(parser);
}

double log_parser_held_cycle(const struct log_parser *parser)
{
    const struct cycle *cycle = &parser->builder.of[GENERATION_NONE];
    return cycle->open ? cycle->event.start : (double)NAN;
}

const struct event *log_parser_take(struct log_parser *parser)
{
    if (parser->taken == parser->queued) {
        parser->queued = parser->taken = 0;
        return NULL;
    }
    parser->facts.heap_committed = parser->queued_facts[parser->taken].heap_committed;
    parser->facts.wall_origin = parser->queued_facts[parser->taken].wall_origin;
    return &parser->queue[parser->taken++];
}

const struct log_facts *log_parser_facts(const struct log_parser *parser)
{
    return &parser->facts;
}
