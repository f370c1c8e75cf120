#include "report/gate.h"

#include "base/memory.h"
#include "report/report.h"
#include "view/expression.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

/* What a condition depends on, beside the frames of the runs that are judged. */
struct needs {
    bool events;
    bool both_sides;
};

struct gate {
    struct needs needs;
    struct error loss; /* why it cannot pass; the cause is empty while it can */
    char *source;
    struct expression *expression;
    struct expression_state *state; /* NULL for one that is judged at the end */
    bool seen;                      /* in this run, with a value */
    bool held;
    struct phrase why_absent;
    double held_at;
    enum verdict verdict;
    struct error reason;
};

static void set_name(struct frame *names, const char *group, const char *key, double number,
                     enum unit unit, const char *why_absent)
{
    char name[NAME_MAX_SIZE];
    snprintf(name, sizeof name, "%s.%s", group, key);
    for (char *dash = strchr(name, '-'); dash != NULL; dash = strchr(dash, '-')) {
        *dash = '_';
    }
    struct scalar *scalar = scalars_add(&names->counters, name, unit, KIND_GAUGE);
    scalar_set_number(scalar, number);
    if (isnan(number)) {
        char note[2 * NAME_MAX_SIZE];
        snprintf(note, sizeof note, "%s is unknown: %s", name, why_absent);
        scalar_qualify(scalar, QUALITY_ABSENT, note);
    }
}

static void set_findings(struct frame *names, const struct run *run)
{
    const bool has_data = analysis_watched(run->analysis) > 0 || run->findings.count > 0;
    const char *why = "the data is too short";
    double warnings = 0;
    for (size_t i = 0; finding_id_at(i) != NULL; i++) {
        const struct finding *finding = findings_find(&run->findings, finding_id_at(i));
        const bool warns = finding != NULL && finding->severity != FINDING_NOTE;
        const bool known = warns || (has_data && finding_can_be_told(i, run->judged));
        warnings += warns && finding->cause == NULL;
        set_name(names, "findings", finding_id_at(i), known ? warns : (double)NAN, UNIT_COUNT,
                 "the data is too short for it, or lacks its source");
    }
    set_name(names, "findings", "warnings", has_data ? warnings : (double)NAN, UNIT_COUNT, why);
}

static void set_changes(struct frame *names, const struct comparison *comparison)
{
    for (size_t i = 0; comparison_key_at(i) != NULL; i++) {
        double change = NAN;
        for (size_t k = 0; comparison != NULL && k < comparison->row_count; k++) {
            const struct comparison_row *row = &comparison->rows[k];
            if (text_equals(row->key, comparison_key_at(i)) && !isnan(row->p_value)) {
                change = row->significant ? row->difference : 0;
            }
        }
        set_name(names, "change", comparison_key_at(i), change, UNIT_RATIO,
                 "the sides could not be compared in it");
    }
}

/*
 * The report's names are given to the expression as raw counters. What sums of pauses hide is at
 * its lower bound, or with `at_most` at its upper one.
 */
static struct frame *names_of(const struct run *run, const struct comparison *comparison,
                              bool at_most)
{
    struct frame *names = frame_new();
    const struct pause_summary pauses = analysis_pauses(run->analysis);
    const char *unseen = analysis_why_no_pauses(run->analysis);
    const char *why = unseen != NULL ? unseen : "nothing here tells of pauses";
    /* With no pause at all, none was too long. */
    const double none = pauses.count >= 0 ? 0 : (double)NAN;
    const double max = fmax(at_most ? pauses.max_at_most : pauses.max_at_least, none);
    const double hidden = at_most ? max : none;
    set_name(names, "pauses", "count", pauses.count, UNIT_COUNT, why);
    set_name(names, "pauses", "total", pauses.total, UNIT_SECONDS, why);
    set_name(names, "pauses", "max", max, UNIT_SECONDS, why);
    set_name(names, "pauses", "p50", isnan(pauses.p50) ? hidden : pauses.p50, UNIT_SECONDS, why);
    set_name(names, "pauses", "p99", isnan(pauses.p99) ? hidden : pauses.p99, UNIT_SECONDS, why);
    set_name(names, "pauses", "share", pauses.share, UNIT_RATIO, why);
    for (size_t i = 0; report_measure_at(i) != NULL; i++) {
        const struct measure *measure = report_measure_at(i);
        set_name(names, "summary", measure->key, analysis_read(run->analysis, measure->track),
                 measure->unit, "no source gives it");
    }
    set_findings(names, run);
    set_changes(names, comparison);
    return names;
}

/* The rest of a report's figures are made of events. */
static bool is_sampled(const char *name)
{
    static const char *const keys[] = {"alloc_rate", "cpu", "gc_cpu", "heap_peak", "rss_peak"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (text_equals(name + strcspn(name, ".") + 1, keys[i])) {
            return true;
        }
    }
    return false;
}

static bool add_name(struct buffer *out, const char *name, const struct frame *names, bool compares,
                     struct needs *needs, struct error *err)
{
    if (text_starts_with(name, "change.") && !compares) {
        error_set(err, "--fail-if: %s needs two runs to compare", name);
        return error_advise(err, "name both, as in 'heaptop report A B'");
    }
    if (scalars_find(&names->counters, name) != NULL) {
        buffer_printf(out, "counter('%s')", name);
        needs->events |= !is_sampled(name);
        needs->both_sides |= text_starts_with(name, "change.");
        return true;
    }
    struct buffer others = {0};
    const size_t group = strcspn(name, ".") + 1;
    for (size_t i = 0; i < names->counters.count; i++) {
        const char *other = names->counters.items[i].name;
        if (strncmp(other, name, group) == 0) {
            buffer_printf(&others, "%s%s", others.length > 0 ? ", " : "", other + group);
        }
    }
    const bool is_foreign = others.length == 0;
    if (is_foreign) {
        buffer_add_text(out, name);
    } else {
        error_set(err, "--fail-if: there is no %s", name);
        error_advise(err, "after '%.*s' use one of %s", (int)group, name, buffer_text(&others));
    }
    buffer_free(&others);
    return is_foreign;
}

static bool translate(const char *source, bool compares, struct buffer *out, struct needs *needs,
                      struct error *err)
{
    struct run *blank = run_new("");
    struct frame *names = names_of(blank, NULL, false);
    bool good = true;
    while (good && *source != '\0') {
        size_t length = strspn(source, NAME_CHARACTERS);
        if (length > 0 && length < NAME_MAX_SIZE) {
            char name[NAME_MAX_SIZE];
            text_copy_bytes(name, sizeof name, source, length);
            good = add_name(out, name, names, compares, needs, err);
        } else {
            const char *closing =
                strchr("'\"", *source) != NULL ? strchr(source + 1, *source) : NULL;
            length = closing != NULL ? (size_t)(closing - source) + 1 : length + (length == 0);
            buffer_add(out, source, length);
        }
        source += length;
    }
    frame_free(names);
    run_free(blank);
    return good;
}

static bool check_shape(const struct expression *expression, bool at_end, struct error *err)
{
    const struct expression_facts *facts = expression_facts(expression);
    if (!facts->is_condition) {
        error_set(err, "--fail-if needs a condition");
        return error_advise(err, "compare it with something, as in 'pauses.p99 > 20ms'");
    }
    if (at_end && (facts->reads != READS_COUNTERS || facts->window > 0)) {
        error_set(err, "--fail-if cannot mix a report's figures with values over time");
        return error_advise(err, "give each its own --fail-if");
    }
    return true;
}

struct gate *gate_new(const char *source, bool compares, struct error *err)
{
    struct buffer translated = {0};
    struct expression *expression = NULL;
    struct needs needs = {0};
    if (translate(source, compares, &translated, &needs, err)) {
        expression = expression_compile(buffer_text(&translated), NULL, NULL, err);
        if (expression == NULL) {
            const struct error inner = *err;
            error_set(err, "--fail-if '%s': %s", source, inner.cause);
            error_advise(err, "%s", inner.remedy);
        }
    }
    const bool at_end = !text_equals(buffer_text(&translated), source);
    buffer_free(&translated);
    if (expression == NULL || !check_shape(expression, at_end, err)) {
        expression_free(expression);
        return NULL;
    }
    struct gate *gate = memory_alloc(1, sizeof *gate);
    gate->source = memory_copy_text(source);
    gate->expression = expression;
    gate->needs = needs;
    gate->needs.events |= (expression_facts(expression)->reads & READS_EVENTS) != 0;
    gate->state = at_end ? NULL : expression_state_new(expression);
    return gate;
}

void gate_free(struct gate *gate)
{
    if (gate != NULL) {
        if (gate->state != NULL) {
            expression_state_free(gate->state);
        }
        expression_free(gate->expression);
        free(gate->source);
        free(gate);
    }
}

void gate_begin_run(struct gate *gate)
{
    gate->seen = gate->held = false;
    text_copy(gate->why_absent.text, sizeof gate->why_absent.text, "there are no frames");
    if (gate->state != NULL) {
        expression_state_reset(gate->state);
    }
}

static void take_reading(struct gate *gate, struct reading reading, double time)
{
    if (reading.quality != QUALITY_ABSENT) {
        gate->seen = true;
        gate->held = reading_is_true(reading);
        gate->held_at = time;
    } else if (!gate->seen) {
        text_copy(gate->why_absent.text, sizeof gate->why_absent.text, reading.note);
    }
}

void gate_add(struct gate *gate, const struct frame *frame, double time)
{
    if (gate->state != NULL && !gate->held) {
        const struct reading reading = expression_step(gate->state, frame, time);
        take_reading(gate, reading, time);
        if (reading.note != NULL && text_equals(reading.note, SUMS_NOTE)) {
            error_set(&gate->loss, "some pauses are known only as sums");
            error_advise(&gate->loss, SUMS_REMEDY);
        }
    }
}

static void settle(struct gate *gate, const struct run *run)
{
    const enum verdict verdict = !gate->seen  ? VERDICT_UNKNOWN
                                 : gate->held ? VERDICT_HELD
                                              : VERDICT_PASSED;
    if (verdict <= gate->verdict) {
        return;
    }
    gate->verdict = verdict;
    if (verdict == VERDICT_UNKNOWN) {
        error_set(&gate->reason, "--fail-if '%s' cannot be judged for %s: %s", gate->source,
                  run_label(run).text, gate->why_absent.text);
    } else if (isnan(gate->held_at)) {
        error_set(&gate->reason, "--fail-if '%s' held for %s", gate->source, run_label(run).text);
    } else {
        error_set(&gate->reason, "--fail-if '%s' held for %s at %s", gate->source,
                  run_label(run).text, run_moment(run, gate->held_at).text);
    }
}

void gate_end_run(struct gate *gate, const struct run *run)
{
    if (gate->state != NULL) {
        settle(gate, run);
    }
}

void gate_add_losses(struct gate *gate, const struct run *run, bool is_judged,
                     const struct error *lost_frames)
{
    const struct wait_stats *gaps = &run->analysis->gaps;
    if (gate->loss.cause[0] != '\0' || !(is_judged || gate->needs.both_sides)) {
        return;
    }
    if (lost_frames != NULL) {
        gate->loss = *lost_frames;
    } else if (gate->needs.events && gaps->count > 0) {
        error_set(&gate->loss, "events of %s were lost for %s, first at %s", run_label(run).text,
                  unit_format(gaps->total, UNIT_SECONDS).text, run_moment(run, gaps->first).text);
        error_advise(&gate->loss, "%s", gaps->worst.detail);
    }
}

enum verdict gate_judge(struct gate *gate, const struct side *judged,
                        const struct comparison *comparison, struct error *err)
{
    for (size_t i = 0; i < judged->count && gate->state == NULL; i++) {
        struct frame *least = names_of(judged->runs[i], comparison, false);
        struct frame *most = names_of(judged->runs[i], comparison, true);
        struct reading reading = expression_evaluate(gate->expression, least);
        if (reading_is_true(reading) !=
            reading_is_true(expression_evaluate(gate->expression, most))) {
            reading.quality = QUALITY_ABSENT;
            reading.note = SUMS_NOTE;
        }
        gate_begin_run(gate);
        take_reading(gate, reading, NAN);
        settle(gate, judged->runs[i]);
        frame_free(least);
        frame_free(most);
    }
    if (gate->verdict != VERDICT_HELD && gate->loss.cause[0] != '\0') {
        gate->verdict = VERDICT_UNKNOWN;
        error_set(&gate->reason, "--fail-if '%s' cannot be judged: %s", gate->source,
                  gate->loss.cause);
        error_advise(&gate->reason, "%s", gate->loss.remedy);
    }
    *err = gate->reason;
    return gate->verdict;
}
