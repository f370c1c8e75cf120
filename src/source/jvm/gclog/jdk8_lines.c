#include "source/jvm/gclog/jdk8_lines.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "source/jvm/gclog/jdk8_heading.h"

#include <math.h>
#include <stdio.h>

static bool starts_with_any(struct string_view text, const char *const *starts)
{
    while (*starts != NULL && !string_view_starts_with(text, *starts)) {
        starts++;
    }
    return *starts != NULL;
}

static struct string_view up_to(struct string_view text, char end)
{
    const char *found = memchr(text.at, end, text.length);
    return (struct string_view){text.at, found != NULL ? (size_t)(found - text.at) : text.length};
}

static void name_collector(struct log_parser *parser, const char *collector)
{
    /* CMS may be paired with the serial young collector. */
    if (parser->facts.collector == NULL || text_equals(collector, "CMS")) {
        parser->facts.collector = collector;
    }
}

static void give(struct log_parser *parser, struct statement *statement, const char *title,
                 double end)
{
    statement->title = string_view_of(title);
    log_state_move_clock(parser, end);
    log_state_read_end(parser, statement);
}

/* "17472K->12658K(63360K)", or G1's "7168.0K(65536.0K)->6807.0K(65536.0K)". */
static bool read_sizes(struct string_view text, double *before, double *after, double *committed)
{
    struct string_view rest = text;
    if (!string_view_take_through(&rest, "->")) {
        return false;
    }
    struct string_view left = string_view_last_word(
        (struct string_view){text.at, (size_t)(rest.at - text.at) - strlen("->")});
    while (left.length > 0 && !ascii_is_digit(left.at[0])) {
        string_view_skip(&left, 1);
    }
    const double from = string_view_take_size(&left);
    const double to = string_view_take_size(&rest);
    if (isnan(from + to) || !string_view_take(&rest, "(")) {
        return false;
    }
    *before = from;
    *after = to;
    *committed = string_view_take_size(&rest);
    return true;
}

/* Takes ", 0.0189394 secs" off the end. */
static double take_seconds(struct string_view *text)
{
    if (!string_view_ends_with(*text, " secs")) {
        return NAN;
    }
    text->length -= strlen(" secs");
    struct string_view word = string_view_last_word(*text);
    text->length -= word.length;
    string_view_take(&word, ",");
    const double seconds = string_view_take_number(&word);
    return word.length == 0 ? seconds : (double)NAN;
}

static void end_marking(struct log_parser *parser, double id, bool is_aborted)
{
    if (parser->jdk8.is_marking) {
        struct statement cycle = log_state_statement(id);
        cycle.duration = round_to_microseconds(parser->line_time - parser->jdk8.marking_start);
        cycle.aborted = is_aborted;
        give(parser, &cycle, "Concurrent Cycle", NAN);
        parser->jdk8.is_marking = false;
    }
}

/* "mark: 0.001/0.002 secs" of CMS, or G1's "mark-end, 0.002 secs". Both are stamped at their end.
 */
static void read_concurrent(struct log_parser *parser, struct string_view text, double id,
                            bool is_of_g1)
{
    static const char *const names[][2] = {
        {"mark: ", "Concurrent Mark"},
        {"preclean: ", "Concurrent Preclean"},
        {"abortable-preclean: ", "Concurrent Abortable Preclean"},
        {"sweep: ", "Concurrent Sweep"},
        {"reset: ", "Concurrent Reset"},
        {"root-region-scan-end, ", "Concurrent Scan Root Regions"},
        {"mark-end, ", "Concurrent Mark"},
        {"count-end, ", "Concurrent Count"},
        {"cleanup-end, ", "Concurrent Complete Cleanup"},
    };
    name_collector(parser, is_of_g1 ? "G1" : "CMS");
    if (is_of_g1 && !parser->jdk8.is_marking &&
        (string_view_equals(text, "root-region-scan-start") ||
         string_view_equals(text, "mark-start"))) {
        parser->jdk8.is_marking = true;
        parser->jdk8.marking_start = parser->line_time;
    } else if (string_view_equals(text, "mark-abort")) {
        end_marking(parser, id, true);
    }
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (string_view_take(&text, names[i][0])) {
            struct statement phase = log_state_statement(id);
            string_view_take_through(&text, "/");
            phase.duration = round_to_microseconds(string_view_take_number(&text));
            give(parser, &phase, names[i][1], NAN);
            if (text_equals(names[i][1], "Concurrent Reset")) {
                log_state_finish_cycle(parser);
            }
            return;
        }
    }
}

/* "Pause Final Mark (process weakrefs) 16M->13M(32M), 4.423 ms" */
static void read_shenandoah(struct log_parser *parser, struct string_view text, double id)
{
    struct statement statement = log_state_statement(id);
    parser->jdk8.stamps_ends |= string_view_ends_with(text, ", start");
    if (!string_view_ends_with(text, " ms")) {
        return;
    }
    text.length -= strlen(" ms");
    struct string_view word = string_view_last_word(text);
    text.length -= word.length;
    statement.duration = round_to_microseconds(string_view_take_number(&word) / 1e3);
    if (isnan(statement.duration) || !string_view_ends_with(text, ", ")) {
        return;
    }
    text.length -= strlen(", ");
    if (read_sizes(text, &statement.heap_before, &statement.heap_after,
                   &statement.heap_committed)) {
        text.length -= string_view_last_word(text).length;
    }
    char title[128];
    text_copy_bytes(title, sizeof title, text.at, text.length);
    name_collector(parser, "Shenandoah");
    /* With no ids, and in its first releases no reset, only this parts two cycles. */
    const struct cycle *cycle = &parser->builder.of[GENERATION_NONE];
    if (text_starts_with(title, "Pause Init Mark") && cycle->open && !parser->jdk8.has_reset) {
        log_state_finish_cycle(parser);
    }
    parser->jdk8.has_reset = text_starts_with(title, "Concurrent reset");
    give(parser, &statement, title,
         parser->line_time + (parser->jdk8.stamps_ends ? 0 : statement.duration));
}

static const char *name_of(const struct jdk8_record *record)
{
    static const char *const names[] = {
        [JDK8_YOUNG] = "Young",   [JDK8_FULL] = "Full",       [JDK8_INITIAL_MARK] = "Initial Mark",
        [JDK8_REMARK] = "Remark", [JDK8_CLEANUP] = "Cleanup",
    };
    if (record->pause != JDK8_YOUNG) {
        return names[record->pause];
    }
    /* Without causes or details, both of CMS's pauses have only a size. */
    return record->has_old_part   ? "Full"
           : record->has_one_size ? "Initial Mark or Remark"
                                  : "Young";
}

static void end_pause(struct log_parser *parser, double duration)
{
    struct jdk8_record *record = &parser->jdk8.record;
    struct statement statement = log_state_statement(record->id);
    const bool has_cause = record->cause[0] != '\0' && record->pause <= JDK8_FULL;
    char title[192];
    snprintf(title, sizeof title, "Pause %s%s%s%s%s%s%s", name_of(record),
             record->is_mixed ? " (" DETAIL_MIXED ")" : "",
             record->starts_marking ? " (" DETAIL_CONCURRENT_START ")" : "", has_cause ? " (" : "",
             has_cause ? record->cause : "", has_cause ? ")" : "",
             record->has_failed && record->is_of_g1 ? " (" DETAIL_EVACUATION_FAILED ")" : "");
    statement.duration = duration;
    statement.heap_before = record->heap_before;
    statement.heap_after = record->heap_after;
    statement.heap_committed = record->heap_committed;
    if (record->pause == JDK8_INITIAL_MARK) {
        log_state_finish_cycle(parser);
    }
    give(parser, &statement, title, record->start + duration);
    if (record->pause == JDK8_YOUNG && record->has_old_part && record->has_young_part) {
        event_add_detail(&parser->held_pause, DETAIL_AFTER_YOUNG);
    }
    if (record->has_failed && !record->is_of_g1) {
        event_add_detail(&parser->held_pause, "promotion failed");
    }
    if (record->remark != NULL) {
        event_add_detail(&parser->held_pause, record->remark);
    }
    if (record->pause == JDK8_CLEANUP) {
        end_marking(parser, record->id, false);
    }
    record->depth = 0;
}

static void read_cause(struct jdk8_record *record, struct string_view text)
{
    static const char *const flags[] = {"young",        "mixed",    "partial",
                                        "initial-mark", "to-space", NULL};
    string_view_skip_blanks(&text);
    if (!string_view_take(&text, "(") || starts_with_any(text, flags)) {
        return;
    }
    const struct string_view cause = up_to(text, ')');
    if (string_view_starts_with(cause, "System")) {
        text_copy(record->cause, sizeof record->cause, "System.gc()");
    } else {
        text_copy_bytes(record->cause, sizeof record->cause, cause.at, cause.length);
    }
    record->pause = string_view_equals(cause, "CMS Initial Mark")   ? JDK8_INITIAL_MARK
                    : string_view_equals(cause, "CMS Final Remark") ? JDK8_REMARK
                                                                    : record->pause;
}

static void begin_pause(struct log_parser *parser, struct string_view text, double id)
{
    struct jdk8_record *record = &parser->jdk8.record;
    *record = (struct jdk8_record){
        .depth = 1,
        .spans_lines = {true},
        .began_on_this_line = true,
        .id = id,
        .start = parser->line_time,
        .heap_before = NAN,
        .heap_after = NAN,
        .heap_committed = NAN,
    };
    record->pause = string_view_take(&text, "Full GC")      ? JDK8_FULL
                    : string_view_take(&text, "GC remark")  ? JDK8_REMARK
                    : string_view_take(&text, "GC cleanup") ? JDK8_CLEANUP
                                                            : JDK8_YOUNG;
    record->is_of_g1 = string_view_take(&text, "GC pause") || record->pause > JDK8_FULL;
    string_view_take(&text, "GC");
    read_cause(record, text);
    if (record->is_of_g1 || record->pause > JDK8_FULL) {
        name_collector(parser, record->is_of_g1 ? "G1" : "CMS");
    }
}

static void open_part(struct log_parser *parser, struct string_view text, bool is_pause)
{
    static const char *const steps[] = {"Rescan",
                                        "weak refs",
                                        "class unloading",
                                        "scrub ",
                                        "GC ref-proc",
                                        "Unloading,",
                                        "Finalize",
                                        "grey object",
                                        "root rescan",
                                        "visit unhandled",
                                        "dirty klass",
                                        "SoftReference",
                                        "WeakReference",
                                        "FinalReference",
                                        "PhantomReference",
                                        "JNI Weak",
                                        NULL};
    struct jdk8_record *record = &parser->jdk8.record;
    string_view_take(&text, "AS");
    const bool is_par_new = string_view_starts_with(text, "ParNew");
    const bool is_def_new = string_view_starts_with(text, "DefNew");
    const bool is_cms =
        string_view_starts_with(text, "CMS") && !string_view_starts_with(text, "CMS Perm");
    const bool is_old = is_cms || string_view_starts_with(text, "Tenured");
    record->has_young_part |= is_par_new || is_def_new;
    record->has_old_part |= is_old;
    record->has_inner_pause |= is_pause;
    if (string_view_starts_with(text, "1 CMS-initial-mark")) {
        record->pause = JDK8_INITIAL_MARK;
    } else if (string_view_starts_with(text, "YG occupancy") ||
               string_view_starts_with(text, "1 CMS-remark")) {
        record->pause = JDK8_REMARK;
    }
    if (is_par_new || is_cms || string_view_starts_with(text, "1 CMS")) {
        name_collector(parser, "CMS");
    } else if (is_def_new || is_old || string_view_starts_with(text, "PSYoungGen")) {
        name_collector(parser, is_def_new || is_old ? "Serial" : "Parallel");
    }
    if (record->depth == JDK8_MOST_DEPTH) {
        record->depth = 0;
        return;
    }
    record->spans_lines[record->depth++] =
        is_pause || is_par_new || is_def_new || is_old || starts_with_any(text, steps);
}

/* What stands between two brackets of a pause. */
static void read_words(struct jdk8_record *record, struct string_view text)
{
    if (memchr(text.at, '(', text.length) == NULL && !string_view_contains(text, "--")) {
        return;
    }
    record->has_failed |=
        string_view_contains(text, "(promotion failed") || string_view_contains(text, "(to-space");
    record->remark = string_view_contains(text, "(concurrent mode fail") ? "concurrent mode failure"
                     : string_view_contains(text, "(concurrent mode int")
                         ? "concurrent mode interrupted"
                         : record->remark;
    if (record->depth > 1) {
        return;
    }
    record->has_failed |= !string_view_contains(text, "---") && string_view_contains(text, "--");
    record->is_mixed |=
        string_view_contains(text, "(mixed)") || string_view_contains(text, "(partial)");
    record->starts_marking |= string_view_contains(text, "(initial-mark)");
    if (read_sizes(text, &record->heap_before, &record->heap_after, &record->heap_committed) ||
        !string_view_take_through(&(struct string_view){text.at, text.length}, "K), ")) {
        return;
    }
    text.length = (size_t)((const char *)memmem(text.at, text.length, "K), ", 4) - text.at) + 1;
    struct string_view word = string_view_last_word(text);
    const double used = string_view_take_size(&word);
    if (!isnan(used) && string_view_take(&word, "(")) {
        record->has_one_size = true;
        record->heap_before = record->heap_after = used;
        record->heap_committed = string_view_take_size(&word);
    }
}

/* A bracket that a program printed closes none of HotSpot's. */
static void close_part(struct log_parser *parser, struct string_view text)
{
    struct jdk8_record *record = &parser->jdk8.record;
    const double seconds = take_seconds(&text);
    if (record->depth == 1 && !isnan(seconds)) {
        end_pause(parser, seconds);
    } else if (record->depth > 1 && (!record->spans_lines[record->depth - 1] || !isnan(seconds) ||
                                     string_view_ends_with(text, "K)"))) {
        record->depth--;
    }
}

/* With details, G1 gives the sizes some lines after the pause. */
static void read_g1_sizes(struct log_parser *parser, struct string_view text)
{
    struct event *pause = &parser->held_pause;
    string_view_take_through(&text, "Heap: ");
    if (parser->holds_pause && isnan(pause->heap_after) && text.length > 0 &&
        (ascii_is_digit(text.at[0]) || text.at[0] == ' ')) {
        read_sizes(text, &pause->heap_before, &pause->heap_after, &parser->moving.heap_committed);
    }
}

/* CMS may collect the young generation inside its remark. Any other pause ends one that was cut. */
static bool is_inner_pause(const struct jdk8_record *record)
{
    return record->depth == 1 && !record->has_inner_pause && !record->is_of_g1 &&
           (record->pause == JDK8_REMARK || record->began_on_this_line);
}

/* `rest` follows the bracket, and is moved past a record that is whole in itself. */
static bool open_bracket(struct log_parser *parser, struct string_view line,
                         struct string_view *rest)
{
    struct jdk8_record *record = &parser->jdk8.record;
    struct string_view text = *rest;
    const enum jdk8_opening opening = log_line_jdk8_opening(&text, record->depth > 0);
    if (opening == OPENING_NONE) {
        if (record->depth > 0 && !string_view_starts_with(text, "0x")) {
            open_part(parser, text, false);
        } else if (string_view_starts_with(text, "Eden: ") || string_view_starts_with(text, " ")) {
            read_g1_sizes(parser, up_to(text, ']'));
        }
        return false;
    }
    if (opening == OPENING_PAUSE && is_inner_pause(record)) {
        open_part(parser, text, true);
        return true;
    }
    struct string_view before = {line.at, (size_t)(rest->at - line.at) - 1};
    double id = NAN;
    const struct stamp stamp = log_line_jdk8_stamp(&before, &id);
    log_state_set_clock(parser, &stamp);
    if (opening == OPENING_PAUSE) {
        begin_pause(parser, text, id);
        return true;
    }
    const struct string_view whole = up_to(text, ']');
    if (whole.length == text.length || memchr(whole.at, '[', whole.length) != NULL) {
        return false;
    }
    string_view_skip(rest, (size_t)(whole.at - rest->at) + whole.length + 1);
    if (opening == OPENING_SHENANDOAH) {
        read_shenandoah(parser, whole, id);
    } else {
        read_concurrent(parser, whole, id, opening == OPENING_G1_PHASE);
    }
    return true;
}

static bool read_stopped(struct log_parser *parser, struct string_view line)
{
    struct string_view rest = line;
    if (!string_view_take_through(&rest, JDK8_STOPPED_LINE)) {
        return false;
    }
    line.length = (size_t)(rest.at - line.at) - strlen(JDK8_STOPPED_LINE);
    const struct stamp stamp = log_line_jdk8_stamp(&line, &(double){0});
    if (line.length > 0 && memchr(line.at, '[', line.length) != NULL && !parser->is_jdk8) {
        return false;
    }
    if (isnan(stamp.uptime) && isnan(stamp.wall) && !parser->is_jdk8) {
        return false;
    }
    log_state_set_clock(parser, &stamp);
    const double total = string_view_take_number(&rest);
    const double reaching =
        string_view_take_through(&rest, "took: ") ? string_view_take_number(&rest) : (double)NAN;
    /* It does not say what the stop was for. */
    log_state_add_safepoint(parser,
                            string_view_of(isnan(parser->paused_since_stop) ? "Safepoint" : ""),
                            (struct logged_stop){total, reaching, 0});
    return true;
}

bool jdk8_read_line(struct log_parser *parser, struct string_view line)
{
    struct jdk8_record *record = &parser->jdk8.record;
    bool is_ours = record->depth > 0;
    record->began_on_this_line = false;
    for (struct string_view rest = line; rest.length > 0;) {
        struct string_view words = up_to(rest, '[');
        words = record->depth > 0 ? up_to(words, ']') : words;
        if (record->depth > 0) {
            read_words(record, words);
        }
        if (words.length == rest.length) {
            break;
        }
        const bool opens = rest.at[words.length] == '[';
        string_view_skip(&rest, words.length + 1);
        if (opens) {
            is_ours |= open_bracket(parser, line, &rest);
        } else {
            close_part(parser, words);
        }
    }
    while (record->depth > 1 && !record->spans_lines[record->depth - 1]) {
        record->depth--;
    }
    if (line.length == 0 || line.at[line.length - 1] == ']') {
        return is_ours;
    }
    return read_stopped(parser, line) || jdk8_heading_read(parser, line) || is_ours;
}
