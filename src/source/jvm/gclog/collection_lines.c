/* The lines that start with "GC(n)": pauses, phases and cycles. */
#include "source/jvm/gclog/log_state.h"

#include "base/text.h"
#include "base/units.h"
#include "source/jvm/gc/title.h"

#include <math.h>
#include <stdio.h>

struct statement log_state_statement(double id)
{
    return (struct statement){
        .id = id, .duration = NAN, .heap_before = NAN, .heap_after = NAN, .heap_committed = NAN};
}

static void drop_last_word(struct string_view *message, struct string_view word)
{
    message->length = (size_t)(word.at - message->at);
    string_view_trim_end(message);
}

double log_state_take_duration(struct string_view *message)
{
    if (!string_view_ends_with(*message, "s")) {
        return NAN;
    }
    const struct string_view word = string_view_last_word(*message);
    struct string_view unit = word;
    const double number = string_view_take_number(&unit);
    const bool is_milliseconds = string_view_equals(unit, "ms");
    if (isnan(number) || !(is_milliseconds || string_view_equals(unit, "s"))) {
        return NAN;
    }
    drop_last_word(message, word);
    return is_milliseconds ? round_to_microseconds(number / 1e3) : number;
}

/* "240M->170M(256M)", or ZGC's "106M(5%)->88M(4%)". */
static void take_heap_from_end(struct statement *statement)
{
    if (!string_view_ends_with(statement->title, ")")) {
        return;
    }
    const struct string_view word = string_view_last_word(statement->title);
    struct string_view rest = word;
    const double before = string_view_take_size(&rest);
    const double percent = string_view_take(&rest, "(") ? string_view_take_number(&rest) : NAN;
    const bool has_share = string_view_starts_with(rest, "%");
    if (isnan(before) || !string_view_take_through(&rest, "->")) {
        return;
    }
    statement->share_before = has_share ? percent / 100 : 0;
    statement->heap_before = before;
    statement->heap_after = string_view_take_size(&rest);
    statement->heap_committed = string_view_take(&rest, "(") ? string_view_take_size(&rest) : NAN;
    drop_last_word(&statement->title, word);
}

static bool parse_statement(struct string_view message, struct statement *statement)
{
    *statement = log_state_statement(string_view_take_number(&message));
    if (isnan(statement->id) || !string_view_take(&message, ") ")) {
        return false;
    }
    if (string_view_take(&message, "Y: ") || string_view_take(&message, "y: ")) {
        statement->generation = GENERATION_YOUNG;
    } else if (string_view_take(&message, "O: ")) {
        statement->generation = GENERATION_OLD;
    }
    /* Indented lines are steps inside a pause, or tables. */
    if (message.length == 0 || message.at[0] < 'A' || message.at[0] > 'Z') {
        return false;
    }
    statement->duration = log_state_take_duration(&message);
    statement->title = message;
    return true;
}

static bool is_announced(struct string_view title)
{
    return string_view_starts_with(title, "Pause ") ||
           string_view_starts_with(title, "Concurrent ") ||
           string_view_starts_with(title, "Garbage Collection ") ||
           string_view_starts_with(title, "Minor Collection") ||
           string_view_starts_with(title, "Major Collection");
}

/* A step of a full collection is a part of its pause, and no phase. */
static bool is_step(const struct log_parser *parser, const struct statement *statement)
{
    const struct string_view title = statement->title;
    return statement->id == parser->pause_id || string_view_starts_with(title, "Phase ") ||
           string_view_ends_with(title, " Phase") || string_view_starts_with(title, "Adjust ") ||
           string_view_ends_with(title, " Compact") || string_view_equals(title, "Forward");
}

static void note_step(struct log_parser *parser, const struct statement *statement)
{
    struct string_view name = statement->title;
    if (string_view_starts_with(name, "Phase ")) {
        string_view_take_through(&name, ": ");
        parser->upgraded = true;
    }
    if (statement->duration > parser->longest_step) {
        parser->longest_step = statement->duration;
        text_copy_bytes(parser->longest_step_name, sizeof parser->longest_step_name, name.at,
                        name.length);
    }
}

/* Whether a timed line with a title that nobody has seen before is a phase. */
static bool is_new_phase(const struct log_line *line, const struct statement *statement)
{
    const struct string_view title = statement->title;
    const struct string_view tags = log_line_tags(line);
    const bool fitting_tags = tags.length == 0 || string_view_equals(tags, "gc") ||
                              string_view_equals(tags, "gc,phases") ||
                              string_view_equals(tags, "gc,marking");
    for (size_t i = 0; i < title.length; i++) {
        if (title.at[i] == ':' || title.at[i] == '=' || title.at[i] == ',') {
            return false;
        }
    }
    return fitting_tags && !string_view_contains(title, " Generation") &&
           !string_view_contains(title, "Stall");
}

static struct open_cycle *find_open_cycle(struct log_parser *parser, double id)
{
    for (size_t i = 0; i < PARSER_OPEN_CYCLES; i++) {
        if (parser->open_cycles[i].id == id) {
            return &parser->open_cycles[i];
        }
    }
    return NULL;
}

static void open_cycle(struct log_parser *parser, double id, double start)
{
    if (find_open_cycle(parser, id) == NULL) {
        parser->open_cycles[parser->cycles_opened++ % PARSER_OPEN_CYCLES] =
            (struct open_cycle){.id = id, .start = start};
    }
}

/* ZGC gives no duration for a cycle, or a coarse one: take it from where the cycle was opened. */
static void close_cycle(struct log_parser *parser, struct event *cycle)
{
    struct open_cycle *opened = find_open_cycle(parser, cycle->cycle);
    if (opened == NULL) {
        return;
    }
    if (isnan(cycle->duration) && opened->start <= parser->line_time) {
        cycle->start = opened->start;
        cycle->duration = round_to_microseconds(parser->line_time - opened->start);
    }
    opened->id = NAN;
}

static void finish_pause(struct log_parser *parser, struct event *pause)
{
    if (pause->cycle == parser->exhausted_id) {
        event_add_detail(pause, DETAIL_EVACUATION_FAILED);
    }
    if (parser->upgraded && pause->type.phase == PHASE_DEGENERATED) {
        event_add_detail(pause, DETAIL_UPGRADED);
    } else if (parser->longest_step > 0 && pause->type.phase == PHASE_FULL) {
        char step[sizeof pause->detail];
        snprintf(step, sizeof step, "longest step: %s, %s", parser->longest_step_name,
                 unit_format(parser->longest_step, UNIT_SECONDS).text);
        event_add_detail(pause, step);
    }
    parser->pause_id = NAN;
    parser->upgraded = false;
    parser->longest_step = 0;
}

static void learn_from(struct log_parser *parser, const struct statement *statement,
                       const struct event *event)
{
    struct log_facts *facts = &parser->facts;
    if (facts->collector == NULL) {
        facts->collector = title_collector(event);
    }
    facts->generational |= event->generation == GENERATION_YOUNG;
    if (!isnan(statement->heap_committed)) {
        parser->moving.heap_committed = statement->heap_committed;
        heap_ceiling_add_pause(&facts->ceiling, event_is_full_or_degenerated(event),
                               statement->heap_after, statement->heap_committed);
    }
    heap_ceiling_add_share(&facts->ceiling, statement->heap_before, statement->share_before);
}

static bool infers_cycles(const struct log_facts *facts)
{
    return facts->collector != NULL &&
           (text_equals(facts->collector, "Shenandoah") || text_equals(facts->collector, "CMS"));
}

/*
 * Up to JDK 12, Serial and CMS run a full collection inside the young one that could not make room.
 * The inner one has the later id and ends first, so it seems to skip an id.
 */
static bool may_be_inside_young(const struct log_parser *parser, const struct event *pause)
{
    const char *collector = parser->facts.collector;
    return pause->type.phase == PHASE_FULL && cause_is_allocation(pause->type.cause) &&
           !(pause->cycle <= parser->ended_id + 1) &&
           (collector == NULL || text_equals(collector, "Serial") || text_equals(collector, "CMS"));
}

/* The two are one pause. False when `young` is not around the latest pause. */
static bool join_with_full(struct log_parser *parser, const struct event *young)
{
    struct event *full = &parser->held_pause;
    if (young->kind != EVENT_PAUSE || young->type.phase != PHASE_YOUNG ||
        young->cycle + 1 != parser->full_id || young->duration < full->duration) {
        return false;
    }
    parser->paused_since_stop += young->duration - full->duration;
    full->start = young->start;
    full->duration = young->duration;
    full->heap_before = young->heap_before;
    event_add_detail(full, DETAIL_AFTER_YOUNG);
    parser->full_id = NAN;
    parser->awaits_young = false;
    return true;
}

void log_state_read_end(struct log_parser *parser, const struct statement *statement)
{
    struct event event = log_state_event(parser, EVENT_PHASE, statement->duration);
    event.generation = statement->generation;
    title_parse(statement->title, &event);
    if (event.kind != EVENT_CYCLE && isnan(event.duration)) {
        return;
    }
    parser->has_run = true;
    event.cycle = statement->id;
    event.heap_before = statement->heap_before;
    event.heap_after = statement->heap_after;
    if (join_with_full(parser, &event)) {
        return;
    }
    log_state_release_pause(parser);
    learn_from(parser, statement, &event);
    if (event.kind == EVENT_CYCLE) {
        close_cycle(parser, &event);
        if (statement->aborted) {
            event_add_detail(&event, "aborted");
        }
    } else if (infers_cycles(&parser->facts)) {
        parser->builder.resets_last = text_equals(parser->facts.collector, "CMS");
        if (cycles_is_past(&parser->builder, &event)) {
            log_state_finish_cycle(parser);
        }
        cycles_add(&parser->builder, &event);
    } else if (event.kind == EVENT_PAUSE && event.type.phase == PHASE_MARK_START) {
        open_cycle(parser, event.cycle, event.start);
    }
    if (event.kind == EVENT_PAUSE) {
        finish_pause(parser, &event);
        parser->held_pause = event;
        parser->holds_pause = true;
        parser->paused_since_stop = fmax(parser->paused_since_stop, 0) + event.duration;
        parser->awaits_young = may_be_inside_young(parser, &event);
        parser->full_id = event.type.phase == PHASE_FULL ? event.cycle : NAN;
    } else {
        log_state_emit(parser, &event);
    }
    parser->ended_id = fmax(parser->ended_id, event.cycle);
}

static void read_untimed(struct log_parser *parser, const struct log_line *line,
                         struct statement *statement)
{
    if (string_view_starts_with(statement->title, "Pause ")) {
        parser->pause_id = statement->id;
        return;
    }
    if (string_view_starts_with(statement->title, "Concurrent ")) {
        parser->builder.may_be_over = false;
        return;
    }
    log_state_read_clock(parser, line);
    statement->aborted = string_view_ends_with(statement->title, " Aborted");
    take_heap_from_end(statement);
    if (statement->aborted || !isnan(statement->heap_after)) {
        log_state_read_end(parser, statement);
    } else {
        open_cycle(parser, statement->id, parser->line_time);
    }
}

void log_state_read_collection(struct log_parser *parser, const struct log_line *line,
                               struct string_view message)
{
    struct statement statement;
    if (!parse_statement(message, &statement)) {
        return;
    }
    parser->is_unified = true;
    const bool announced = is_announced(statement.title);
    if (!announced && isnan(statement.duration)) {
        if (string_view_equals(statement.title, "To-space exhausted")) {
            parser->exhausted_id = statement.id;
        }
        return;
    }
    parser->last_id = statement.id;
    if (isnan(statement.duration)) {
        read_untimed(parser, line, &statement);
        return;
    }
    take_heap_from_end(&statement);
    /* ZGC's sub-phases, which go by these names, repeat the time of their phase. */
    const bool of_a_worker = memchr(statement.title.at, '#', statement.title.length) != NULL;
    if (log_state_read_clock(parser, line) || of_a_worker || statement.title.length == 0) {
        return;
    }
    if (!announced && is_step(parser, &statement)) {
        note_step(parser, &statement);
    } else if (announced || is_new_phase(line, &statement)) {
        log_state_read_end(parser, &statement);
    }
}
