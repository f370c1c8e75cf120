#include "base/memory.h"
#include "base/text.h"
#include "view/expression/parser.h"
#include "view/suggest.h"

#include <stddef.h>
#include <stdio.h>
#include <string.h>

static const char events_prefix[] = "events.";

/* Any other raw counter is named through counter("..."), so that a typing error is an error. */
static const char *const counter_prefixes[] = {"sun.", "java.", "com.sun.", "jdk."};

static const struct definition counters_columns[] = {
    {"name", UNIT_NONE, KIND_TEXT, "the counter's own name"},
    {"value", UNIT_NONE, KIND_GAUGE, "its number"},
    {"text", UNIT_NONE, KIND_TEXT, "its text"},
    {"unit", UNIT_NONE, KIND_TEXT, "what the number measures"},
    {"kind", UNIT_NONE, KIND_TEXT, "gauge, counter or text"},
    {0},
};

static const struct table_definition counters_table = {"counters", "name", "every raw counter",
                                                       counters_columns};

static const struct {
    const char *name;
    size_t offset;
} event_texts[] = {
    {"name", offsetof(struct event, name)},     {"cause", offsetof(struct event, cause)},
    {"thread", offsetof(struct event, thread)}, {"detail", offsetof(struct event, detail)},
    {"site", offsetof(struct event, stack)},
};

const struct table_definition *expression_table(const char *name)
{
    return text_equals(name, counters_table.name) ? &counters_table : catalogue_table(name);
}

static const struct definition *column_of(const struct table_definition *table, const char *name)
{
    for (size_t i = 0; table != NULL && table->columns[i].name != NULL; i++) {
        if (text_equals(table->columns[i].name, name)) {
            return &table->columns[i];
        }
    }
    return NULL;
}

/* The table whose columns need no prefix here. */
static const struct table_definition *table_in_scope(const struct parser *parser)
{
    const struct set *set = parser->set;
    while (set != NULL && set->kind == SET_NONE) {
        set = set->outer;
    }
    if (set == NULL) {
        return parser->expression->table;
    }
    return set->kind == SET_ROWS ? catalogue_table(set->name) : NULL;
}

static struct node *leaf(struct parser *parser, enum operation operation, size_t offset,
                         const struct definition *definition)
{
    struct node *node = node_new(parser, operation, offset);
    node->text = definition->name;
    node->type = definition->kind == KIND_TEXT ? TYPE_TEXT : TYPE_NUMBER;
    node->unit = definition->unit == UNIT_NANOSECONDS ? UNIT_SECONDS : definition->unit;
    node->reads = operation == OP_COLUMN ? READS_ROW : READS_METRICS;
    node->missing = parser_keep(parser, "no source gives %s", definition->name);
    return node;
}

static struct node *column_leaf(struct parser *parser, size_t offset,
                                const struct table_definition *table,
                                const struct definition *column)
{
    struct node *node = leaf(parser, OP_COLUMN, offset, column);
    node->missing = parser_keep(parser, "no source gives %s.%s", table->name, column->name);
    node->unit = table == &counters_table && column->kind != KIND_TEXT ? UNIT_UNKNOWN : node->unit;
    return node;
}

/* Makes `set` the one that the enclosing function walks. */
static bool enter_set(struct parser *parser, struct set set, const char *name)
{
    if (parser->set == NULL) {
        error_set(parser->err, "'%s' stands for many values", name);
        return error_advise(
            parser->err, "make them one with sum, avg, min, max or count, as in %s(%s)",
            set.kind == SET_ROWS && strchr(name, '.') == NULL ? "count" : "sum", name);
    }
    if (parser->set->kind != SET_NONE && !text_equals(parser->set->name, set.name)) {
        error_set(parser->err, "one function cannot go through both %s and %s", parser->set->name,
                  set.name);
        return error_advise(parser->err, "give each a function of its own");
    }
    const struct table_definition *outer = table_in_scope(parser);
    if (parser->set->after_column && !text_equals(outer->name, set.name)) {
        error_set(parser->err, "a function over %s cannot use a column of %s", set.name,
                  outer->name);
        return error_advise(parser->err, "move the column out of the function");
    }
    set.outer = parser->set->outer;
    *parser->set = set;
    return true;
}

struct node *name_resolve_counter(struct parser *parser, const char *name, size_t offset)
{
    const bool is_pattern = strchr(name, '*') != NULL;
    struct node *node = node_new(parser, is_pattern ? OP_MEMBER : OP_COUNTER, offset);
    node->text = parser_keep(parser, "%s", name);
    node->type = TYPE_ANY;
    node->unit = UNIT_UNKNOWN;
    node->reads = READS_COUNTERS;
    node->missing = parser_keep(parser, "there is no counter %s", name);
    const struct set set = {.kind = SET_COUNTERS, .name = node->text, .missing = node->missing};
    return !is_pattern || enter_set(parser, set, name) ? node : parser_fail(parser, offset);
}

/* A whole table when `column` is NULL. */
static struct node *resolve_rows(struct parser *parser, const struct table_definition *table,
                                 const struct definition *column, const char *name, size_t offset)
{
    if (column != NULL && parser->set == NULL && table == parser->expression->table) {
        return column_leaf(parser, offset, table, column);
    }
    const struct set set = {
        .kind = SET_ROWS,
        .name = table->name,
        .key = table->key != NULL ? table->key : "",
        .missing = parser_keep(parser, "no source gives the table %s", table->name),
    };
    if (!enter_set(parser, set, name)) {
        return parser_fail(parser, offset);
    }
    if (column != NULL) {
        return column_leaf(parser, offset, table, column);
    }
    struct node *node = node_new(parser, OP_MEMBER, offset);
    node->unit = UNIT_COUNT;
    return node;
}

static struct node *resolve_events(struct parser *parser, enum event_kind kind, const char *name,
                                   size_t offset)
{
    const struct set set = {
        .kind = SET_EVENTS,
        .name = parser_keep(parser, "%s", name),
        .missing = parser_keep(parser, "no %s has been seen in that time", event_kind_name(kind)),
        .event_kind = kind,
    };
    if (!enter_set(parser, set, name)) {
        return parser_fail(parser, offset);
    }
    struct node *node = node_new(parser, OP_MEMBER, offset);
    node->unit = UNIT_SECONDS;
    node->reads = READS_EVENTS;
    return node;
}

static void offer_topic(struct suggestion *suggestion, const struct topic *topic)
{
    for (const struct definition *metric = topic->metrics; metric->name != NULL; metric++) {
        suggestion_offer(suggestion, metric->name);
    }
    for (const struct table_definition *table = topic->tables; table->name != NULL; table++) {
        suggestion_offer(suggestion, table->name);
        for (const struct definition *column = table->columns; column->name != NULL; column++) {
            char name[NAME_MAX_SIZE];
            snprintf(name, sizeof name, "%s.%s", table->name, column->name);
            suggestion_offer(suggestion, name);
        }
    }
}

static bool follows_comparison(const struct parser *parser, size_t offset)
{
    const char *source = parser->expression->source;
    while (offset > 0 && source[offset - 1] == ' ') {
        offset--;
    }
    return offset > 1 && strchr("=!", source[offset - 2]) != NULL &&
           strchr("=~", source[offset - 1]) != NULL;
}

static struct node *refuse_unknown(struct parser *parser, const char *name, size_t offset)
{
    const struct table_definition *table = table_in_scope(parser);
    struct suggestion suggestion = suggestion_for(name);
    for (size_t i = 0; table != NULL && table->columns[i].name != NULL; i++) {
        suggestion_offer(&suggestion, table->columns[i].name);
    }
    for (size_t i = 0; catalogue_topic(i) != NULL && (table == NULL || strchr(name, '.') != NULL);
         i++) {
        offer_topic(&suggestion, catalogue_topic(i));
    }
    for (enum event_kind kind = 0; kind < EVENT_KIND_LIMIT && table == NULL; kind++) {
        suggestion_offer(&suggestion,
                         parser_keep(parser, "%s%s", events_prefix, event_kind_name(kind)));
    }
    suggestion_offer(&suggestion, "uptime");
    if (table != NULL && strchr(name, '.') == NULL) {
        error_set(parser->err, "table %s has no column '%s'", table->name, name);
    } else {
        error_set(parser->err, "unknown name '%s'", name);
    }
    if (strchr(name, '.') == NULL && follows_comparison(parser, offset)) {
        error_advise(parser->err, "text needs quotes, as in \"%s\"", name);
    } else {
        suggestion_advise(&suggestion, "'heaptop metrics' lists the names", parser->err);
    }
    return parser_fail(parser, offset);
}

/* "threads" or "threads.cpu". */
static const struct table_definition *split_table_name(const char *name,
                                                       const struct definition **column)
{
    char table_name[NAME_MAX_SIZE];
    const size_t length = strcspn(name, ".");
    text_copy_bytes(table_name, sizeof table_name, name, length);
    const struct table_definition *table = catalogue_table(table_name);
    *column = name[length] != '\0' ? column_of(table, name + length + 1) : NULL;
    return name[length] == '\0' || *column != NULL ? table : NULL;
}

struct node *name_resolve(struct parser *parser, const char *name, size_t offset)
{
    const struct table_definition *table = table_in_scope(parser);
    const struct definition *column = column_of(table, name);
    if (column != NULL) {
        if (parser->set != NULL && parser->set->kind == SET_NONE) {
            parser->set->after_column = true;
        }
        return column_leaf(parser, offset, table, column);
    }
    for (size_t i = 0; i < COUNT_OF(event_texts); i++) {
        if (parser->set != NULL && parser->set->kind == SET_EVENTS &&
            text_equals(name, event_texts[i].name)) {
            struct node *node = node_new(parser, OP_EVENT_TEXT, offset);
            node->type = TYPE_TEXT;
            node->event_offset = event_texts[i].offset;
            return node;
        }
    }
    if (catalogue_metric(name) != NULL) {
        return leaf(parser, OP_METRIC, offset, catalogue_metric(name));
    }
    if (text_equals(name, "uptime")) {
        static const struct definition uptime = {"uptime", UNIT_SECONDS, KIND_COUNTER, ""};
        return leaf(parser, OP_UPTIME, offset, &uptime);
    }
    table = split_table_name(name, &column);
    if (table != NULL) {
        return resolve_rows(parser, table, column, name, offset);
    }
    const char *kind_name = text_after(name, events_prefix);
    for (enum event_kind kind = 0; kind_name != NULL && kind < EVENT_KIND_LIMIT; kind++) {
        if (text_equals(kind_name, event_kind_name(kind))) {
            return resolve_events(parser, kind, name, offset);
        }
    }
    for (size_t i = 0; i < COUNT_OF(counter_prefixes); i++) {
        if (text_starts_with(name, counter_prefixes[i])) {
            return name_resolve_counter(parser, name, offset);
        }
    }
    return refuse_unknown(parser, name, offset);
}
