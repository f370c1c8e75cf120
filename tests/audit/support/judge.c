#include "audit/support/judge.h"

#include "audit/support/rules.h"
#include "frame/catalogue.h"
#include "support/testing.h"

/* One value of one frame. */
struct address_range {
    const struct rule *rule;
    const char *series;
    enum quality quality;
    double number;
    const char *text;
};

struct hearing {
    struct verdict *verdict;
    const struct witness *witness;
    const struct observations *sightings;
    const struct observation *sighting;
};

void sightings_add(struct observations *sightings, const struct frame *frame, struct span when)
{
    sightings->items = memory_grow(sightings->items, &sightings->capacity, sightings->count + 1,
                                   sizeof *sightings->items);
    struct observation *sighting = &sightings->items[sightings->count++];
    *sighting = (struct observation){frame_new(), when};
    frame_copy(sighting->frame, frame);
}

void sightings_free(struct observations *sightings)
{
    for (size_t i = 0; i < sightings->count; i++) {
        frame_free(sightings->items[i].frame);
    }
    free(sightings->items);
}

void verdict_fault(struct verdict *verdict, const char *label, const char *name, const char *format,
                   ...)
{
    char text[1024];
    const size_t known = verdict->reported.count;
    snprintf(text, sizeof text, "%s: %s", label, name);
    verdict->faults++;
    if (string_pool_intern(&verdict->reported, text) == known && !verdict->quiet) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        print_error("../tests/audit:0: %s: %s %s\n", label, name, text);
    }
}

bool verdict_has_compared(const struct verdict *verdict, const char *name)
{
    uint32_t id = 0;
    return string_pool_find(&verdict->compared_names, name, &id);
}

void verdict_free(struct verdict *verdict)
{
    string_pool_free(&verdict->compared_names);
    string_pool_free(&verdict->reported);
}

/* Inverted when the witness says nothing of that time. */
static struct span range_in(const struct witness *witness, const char *name, struct span window)
{
    const struct testimonies *series = witness_series(witness, name);
    return testimonies_range(series != NULL ? witness_around(series, window)
                                            : (struct testimonies){0});
}

/* A stale value may be from any time before. */
static struct testimonies testimonies_for(const struct address_range *known_range,
                                          const struct testimonies *series, struct testimonies said)
{
    if (known_range->quality != QUALITY_STALE || said.count == 0) {
        return said;
    }
    return (struct testimonies){.items = series->items,
                                .count = (size_t)(said.items - series->items) + said.count};
}

static const struct tolerance *tolerance_of(const struct address_range *known_range)
{
    const struct tolerance *estimate = &known_range->rule->estimate;
    const bool may_be_estimated =
        known_range->quality == QUALITY_ESTIMATE ||
        (known_range->quality == QUALITY_STALE && estimate->stated) ||
        (known_range->quality == QUALITY_LOWER_BOUND && estimate->for_lower_bounds);
    return may_be_estimated ? estimate : &known_range->rule->exact;
}

/* Nothing was read before the witness first spoke, whatever age is allowed. */
static struct span window_in(const struct hearing *hearing, const struct address_range *known_range,
                             const struct testimonies *series)
{
    const struct span when = hearing->sighting->when;
    const double earliest = fmin(series->items[0].when.to, when.from);
    return (struct span){fmax(when.from - known_range->rule->age, earliest), when.to};
}

static struct span allowed_range(const struct hearing *hearing,
                                 const struct address_range *known_range, struct testimonies said,
                                 struct span window)
{
    const struct tolerance *tolerance = tolerance_of(known_range);
    const bool stale = known_range->quality == QUALITY_STALE;
    const char *up_to = stale && known_range->rule->stale_up_to != NULL
                            ? known_range->rule->stale_up_to
                            : tolerance->up_to;
    struct span range = testimonies_range(said);
    if (up_to != NULL) {
        const struct testimonies *series = witness_series(hearing->witness, up_to);
        const struct span other = testimonies_range(testimonies_for(
            known_range, series, witness_around(series, window_in(hearing, known_range, series))));
        range = (struct span){fmin(range.from, other.from), fmax(range.to, other.to)};
    }
    const double pauses = fmax(range_in(hearing->witness, "gc.pause.count", window).to, 0);
    const double amount = tolerance->amount + tolerance->per_pause * pauses;
    range.from -= amount + tolerance->share * fabs(range.from);
    range.to += amount + tolerance->share * fabs(range.to);
    /* What it was before the witness first spoke is not known. */
    range.from = stale || known_range->quality == QUALITY_LOWER_BOUND ? 0 : range.from;
    return range;
}

static bool was_said(struct testimonies said, const char *text)
{
    for (size_t i = 0; i < said.count; i++) {
        if (said.items[i].text != NULL && text_equals(said.items[i].text, text)) {
            return true;
        }
    }
    return false;
}

static void compare(const struct hearing *hearing, const struct address_range *known_range,
                    const struct testimonies *series)
{
    const struct span window = window_in(hearing, known_range, series);
    const struct testimonies said =
        testimonies_for(known_range, series, witness_around(series, window));
    if (said.count == 0) {
        return;
    }
    if (known_range->rule->between_collections && known_range->quality != QUALITY_STALE) {
        const struct span asked = {said.items[0].when.from, said.items[said.count - 1].when.to};
        if (witness_saw_collection(hearing->witness, isinf(asked.from) ? window : asked)) {
            return;
        }
    }
    struct verdict *verdict = hearing->verdict;
    verdict->compared++;
    string_pool_intern(&verdict->compared_names, known_range->rule->name);
    const char *quality = quality_name(known_range->quality);
    const double uptime = hearing->sighting->frame->uptime;
    if (known_range->text != NULL) {
        if (!was_said(said, known_range->text)) {
            verdict_fault(verdict, hearing->sightings->label, known_range->series,
                          "is '%s' (%s) at %.3f; its witness says '%s'", known_range->text, quality,
                          uptime, said.items[0].text);
        }
        return;
    }
    const struct span range = allowed_range(hearing, known_range, said, window);
    if (!(known_range->number >= range.from && known_range->number <= range.to)) {
        const struct span truth = testimonies_range(said);
        verdict_fault(verdict, hearing->sightings->label, known_range->series,
                      "is %.9g (%s) at %.3f; its witness says %.9g to %.9g", known_range->number,
                      quality, uptime, truth.from, truth.to);
    }
}

static bool knows_of(const struct witness *witness, const char *name)
{
    for (uint32_t id = 0; id < witness->names.count; id++) {
        const char *rest = text_after(string_pool_get(&witness->names, id), name);
        if (rest != NULL && (*rest == '\0' || *rest == '[')) {
            return true;
        }
    }
    return false;
}

/* The rule by which to compare a value that is present; NULL when that is all there is to say. */
static const struct rule *admit(const struct hearing *hearing, const char *name,
                                enum quality quality)
{
    const struct rule *rule = rule_for(name);
    const char *fault = NULL;
    if (rule == NULL) {
        fault = "is not in docs/accuracy.md";
    } else if (rule->only_with_set_up ||
               (rule->kind == RULE_AUDITED && !knows_of(hearing->witness, name))) {
        fault = "should be absent";
    } else if (rule->kind == RULE_AUDITED && quality == QUALITY_ESTIMATE &&
               !rule->estimate.stated) {
        fault = "is an estimate with no stated error";
    }
    if (fault != NULL) {
        verdict_fault(hearing->verdict, hearing->sightings->label, name, "%s, at %.3f", fault,
                      hearing->sighting->frame->uptime);
    }
    return fault == NULL && rule->kind == RULE_AUDITED ? rule : NULL;
}

static void hear(const struct hearing *hearing, const struct address_range *known_range)
{
    const struct testimonies *series = witness_series(hearing->witness, known_range->series);
    if (series != NULL && (known_range->text != NULL || !isnan(known_range->number))) {
        compare(hearing, known_range, series);
    }
}

static void judge_metric(const struct hearing *hearing, const struct scalar *metric)
{
    const struct rule *rule =
        metric->quality != QUALITY_ABSENT ? admit(hearing, metric->name, metric->quality) : NULL;
    if (rule != NULL) {
        hear(hearing,
             &(struct address_range){rule, metric->name, metric->quality, metric->number,
                                     metric->kind == KIND_TEXT ? text_get(&metric->text) : NULL});
    }
}

static bool has_a_value(const struct table *table, const struct column *column)
{
    for (size_t row = 0; row < table->row_count; row++) {
        if (!isnan(table_number(column, row))) {
            return true;
        }
    }
    return false;
}

static void judge_column(const struct hearing *hearing, const struct table *table,
                         const struct column *column)
{
    char name[NAME_MAX_SIZE];
    char series[2 * NAME_MAX_SIZE];
    snprintf(name, sizeof name, "%s.%s", table->name, column->name);
    const enum quality quality =
        column->quality < table->quality ? column->quality : table->quality;
    struct address_range known_range = {has_a_value(table, column) ? admit(hearing, name, quality)
                                                                   : NULL,
                                        series, quality, 0, NULL};
    if (known_range.rule == NULL) {
        return;
    }
    if (known_range.rule->summed) {
        for (size_t row = 0; row < table->row_count; row++) {
            known_range.number += fmax(column->cells[row], 0);
        }
        snprintf(series, sizeof series, "%s[*]", name);
        hear(hearing, &known_range);
        return;
    }
    const struct column *keys = table_find(table, catalogue_table(table->name)->key);
    for (size_t row = 0; keys != NULL && row < table->row_count; row++) {
        if (keys->kind == KIND_TEXT) {
            snprintf(series, sizeof series, "%s[%s]", name, table_text(table, keys, row));
        } else {
            snprintf(series, sizeof series, "%s[%.0f]", name, table_number(keys, row));
        }
        known_range.number = column->cells[row];
        known_range.text = column->kind == KIND_TEXT ? table_text(table, column, row) : NULL;
        hear(hearing, &known_range);
    }
}

void judge_values(struct verdict *verdict, const struct witness *witness,
                  const struct observations *sightings)
{
    static const struct rule clock = {.name = "uptime", .exact = {.stated = true, .amount = 0.06}};
    for (size_t i = 0; i < sightings->count; i++) {
        const struct hearing hearing = {verdict, witness, sightings, &sightings->items[i]};
        const struct frame *frame = hearing.sighting->frame;
        hear(&hearing,
             &(struct address_range){&clock, "uptime", QUALITY_EXACT, frame->uptime, NULL});
        for (size_t metric = 0; metric < frame->metrics.count; metric++) {
            judge_metric(&hearing, &frame->metrics.items[metric]);
        }
        for (size_t index = 0; index < frame->table_count; index++) {
            const struct table *table = frame->tables[index];
            for (size_t column = 0; column < table->column_count; column++) {
                judge_column(&hearing, table, &table->columns[column]);
            }
        }
    }
}
