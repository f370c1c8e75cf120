#include "view/alerts.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Times that differ only by rounding are the same time. */
#define SLACK 1e-6
/* So that a value that wavers around its limit is one alert, and a brief one can be read. */
#define CLEARING_TIME 5.0

enum { MESSAGE_SIZE = sizeof((struct event *)0)->detail };

struct watch {
    const struct alert_rule *rule;
    struct expression_state *condition;
    struct expression_state **values; /* for each part of the message */
    double true_since;                /* NaN while it is not true */
    double last_true;
    double fired_at; /* NaN while it does not hold */
    char message[MESSAGE_SIZE];
};

struct alerts {
    struct watch *watches; /* the most severe first */
    size_t count;
    double time;
    struct table *table; /* kept here, so that it takes a new stamp only when it changes */
};

static size_t part_count(const struct alert_rule *rule)
{
    return rule->message != NULL ? rule->message->part_count : 0;
}

static void start_watch(struct watch *watch, const struct alert_rule *rule)
{
    *watch = (struct watch){.rule = rule,
                            .condition = expression_state_new(rule->when),
                            .true_since = NAN,
                            .fired_at = NAN};
    watch->values = memory_alloc(part_count(rule) + 1, sizeof(struct expression_state *));
    for (size_t i = 0; i + 1 < part_count(rule); i++) {
        watch->values[i] = expression_state_new(rule->message->parts[i].value);
    }
}

struct alerts *alerts_new(const struct alert_rule *rules, size_t count)
{
    struct alerts *alerts = memory_alloc(1, sizeof *alerts);
    alerts->watches = memory_alloc(count + 1, sizeof *alerts->watches);
    alerts->time = NAN;
    for (int severity = SEVERITY_CRITICAL; severity >= SEVERITY_INFO; severity--) {
        for (size_t i = 0; i < count; i++) {
            if (rules[i].enabled && (int)rules[i].severity == severity) {
                start_watch(&alerts->watches[alerts->count++], &rules[i]);
            }
        }
    }
    return alerts;
}

void alerts_free(struct alerts *alerts)
{
    if (alerts == NULL) {
        return;
    }
    for (size_t i = 0; i < alerts->count; i++) {
        struct watch *watch = &alerts->watches[i];
        for (size_t part = 0; part < part_count(watch->rule); part++) {
            expression_state_free(watch->values[part]);
        }
        free(watch->values);
        expression_state_free(watch->condition);
    }
    if (alerts->table != NULL) {
        table_free(alerts->table);
    }
    free(alerts->watches);
    free(alerts);
}

static void append(char message[MESSAGE_SIZE], const char *text)
{
    const size_t length = strlen(message);
    text_copy(message + length, MESSAGE_SIZE - length, text);
}

static void append_reading(char message[MESSAGE_SIZE], struct reading reading)
{
    append(message, reading.quality == QUALITY_ESTIMATE      ? "~"
                    : reading.quality == QUALITY_LOWER_BOUND ? ">="
                                                             : "");
    append(message,
           reading.text != NULL ? reading.text : unit_format(reading.number, reading.unit).text);
}

static void write_message(struct watch *watch, const struct frame *frame, double time,
                          char message[MESSAGE_SIZE])
{
    const struct text_template *text = watch->rule->message;
    if (text == NULL) {
        append(message, expression_source(watch->rule->when));
        return;
    }
    for (size_t i = 0; i < text->part_count; i++) {
        append(message, text->parts[i].text);
        if (text->parts[i].value != NULL) {
            append_reading(message, expression_step(watch->values[i], frame, time));
        }
    }
}

/* So that the message is right at the moment when the rule fires. */
static void fill_message_windows(struct watch *watch, const struct frame *frame, double time)
{
    const struct text_template *text = watch->rule->message;
    for (size_t i = 0; text != NULL && i + 1 < text->part_count; i++) {
        const enum expression_shape shape = expression_facts(text->parts[i].value)->shape;
        if (shape == EXPRESSION_RATE || shape == EXPRESSION_WINDOWED) {
            expression_step(watch->values[i], frame, time);
        }
    }
}

static void add_event(const struct watch *watch, struct frame *frame)
{
    struct event event = event_make(EVENT_ALERT, watch->rule->name, watch->fired_at, NAN);
    text_copy(event.cause, sizeof event.cause, severity_name(watch->rule->severity));
    text_copy(event.detail, sizeof event.detail, watch->message);
    frame_add_event(frame, &event);
}

/* True when what the table says of it has changed. */
static bool step_watch(struct watch *watch, struct frame *frame, double time)
{
    const struct reading verdict = expression_step(watch->condition, frame, time);
    const bool is_true = reading_is_true(verdict) && verdict.quality != QUALITY_STALE;
    watch->true_since = !is_true ? NAN : isnan(watch->true_since) ? time : watch->true_since;
    watch->last_true = is_true ? time : watch->last_true;
    const bool held = !isnan(watch->fired_at);
    if (!is_true || (!held && time - watch->true_since + SLACK < watch->rule->hold)) {
        fill_message_windows(watch, frame, time);
        const bool clears = held && time - watch->last_true + SLACK >= CLEARING_TIME;
        watch->fired_at = clears ? NAN : watch->fired_at;
        return clears;
    }
    char message[MESSAGE_SIZE] = "";
    write_message(watch, frame, time, message);
    const bool changed = !held || !text_equals(message, watch->message);
    memcpy(watch->message, message, sizeof message);
    if (!held) {
        watch->fired_at = time;
        add_event(watch, frame);
    }
    return changed;
}

static void list_holding(const struct alerts *alerts, struct table *table)
{
    table_reset(table);
    for (size_t i = 0; i < alerts->count; i++) {
        const struct watch *watch = &alerts->watches[i];
        if (!isnan(watch->fired_at)) {
            const size_t row = table_add_row(table);
            table_put_text(table, "name", row, watch->rule->name);
            table_put_text(table, "severity", row, severity_name(watch->rule->severity));
            table_put_text(table, "message", row, watch->message);
            table_put(table, "since", row, watch->fired_at);
        }
    }
    if (table->row_count == 0) {
        table_qualify(table, QUALITY_ABSENT, "");
    }
}

void alerts_step(struct alerts *alerts, struct frame *frame, double time)
{
    bool changed = time < alerts->time;
    for (size_t i = 0; i < alerts->count; i++) {
        if (time < alerts->time) {
            alerts->watches[i].true_since = alerts->watches[i].fired_at = NAN;
        }
        changed = step_watch(&alerts->watches[i], frame, time) || changed;
    }
    alerts->time = time;
    if (changed) {
        alerts->table = alerts->table != NULL ? alerts->table : table_new("alerts");
        list_holding(alerts, alerts->table);
    }
    struct table *listed = alerts->table != NULL ? frame_add_table(frame, "alerts") : NULL;
    if (listed != NULL) {
        table_copy(listed, alerts->table);
    }
}
