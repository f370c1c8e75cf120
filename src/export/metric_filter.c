#include "export/metric_filter.h"

#include "base/memory.h"
#include "base/published_format.h"
#include "frame/catalogue.h"
#include "view/expression.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

struct item {
    char *text; /* a pattern, or what an expression is called */
    struct expression *expression;
    struct expression_state *state;
};

struct metric_filter {
    struct item items[SELECTION_MAX_ITEMS];
    size_t count;
    bool settled;
    struct string_pool columns;
    struct frame *chosen;
};

struct metric_filter *metric_filter_new(void)
{
    struct metric_filter *selection = memory_alloc(1, sizeof *selection);
    selection->chosen = frame_new();
    return selection;
}

void metric_filter_free(struct metric_filter *selection)
{
    if (selection == NULL) {
        return;
    }
    for (size_t i = 0; i < selection->count; i++) {
        free(selection->items[i].text);
        if (selection->items[i].expression != NULL) {
            expression_state_free(selection->items[i].state);
            expression_free(selection->items[i].expression);
        }
    }
    string_pool_free(&selection->columns);
    frame_free(selection->chosen);
    free(selection);
}

/* Up to a comma that is outside brackets and quotes. */
static size_t item_length(const char *list)
{
    int depth = 0;
    char quote = '\0';
    size_t length = 0;
    for (; list[length] != '\0' && (list[length] != ',' || depth > 0 || quote != '\0'); length++) {
        const char letter = list[length];
        if (quote != '\0') {
            quote = (char)(letter == quote ? '\0' : quote);
        } else if (letter == '\'' || letter == '"') {
            quote = letter;
        } else {
            depth += (letter == '(') - (letter == ')');
        }
    }
    return length;
}

static bool compile(struct item *item, const char *source, struct error *err)
{
    struct error reason = {0};
    item->expression = expression_compile(source, NULL, NULL, &reason);
    if (item->expression == NULL) {
        error_set(err, "--metrics '%s': %s", item->text, reason.cause);
        return error_advise(err, "%s", reason.remedy);
    }
    item->state = expression_state_new(item->expression);
    return true;
}

static bool add_item(struct metric_filter *selection, const char *start, size_t length,
                     struct error *err)
{
    for (; length > 0 && *start == ' '; length--) {
        start++;
    }
    while (length > 0 && start[length - 1] == ' ') {
        length--;
    }
    if (length == 0 || selection->count == SELECTION_MAX_ITEMS) {
        error_set(err,
                  length == 0 ? "--metrics has an empty item" : "--metrics has too many items");
        return error_advise(err, "write up to %d, as in 'heap.*,alloc.rate'", SELECTION_MAX_ITEMS);
    }
    struct item *item = &selection->items[selection->count++];
    item->text = memcpy(memory_alloc(length + 1, 1), start, length);
    const size_t label = strspn(item->text, NAME_LETTERS);
    const char *sign = item->text + label + strspn(item->text + label, " ");
    if (label > 0 && sign[0] == '=' && sign[1] != '=' && sign[1] != '~') {
        item->text[label] = '\0';
        return compile(item, sign + 1, err);
    }
    return item->text[strspn(item->text, NAME_LETTERS "*")] == '\0' ||
           compile(item, item->text, err);
}

bool metric_filter_add(struct metric_filter *selection, const char *list, struct error *err)
{
    for (;; list += item_length(list) + 1) {
        if (!add_item(selection, list, item_length(list), err)) {
            return false;
        }
        if (list[item_length(list)] == '\0') {
            return true;
        }
    }
}

static bool matches(const struct item *item, const char *name)
{
    return item->expression == NULL && fnmatch(item->text, name, 0) == 0;
}

static size_t settle_scalars(struct metric_filter *selection, const struct item *item,
                             const struct scalars *set)
{
    size_t found = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (matches(item, set->items[i].name)) {
            string_pool_intern(&selection->columns, set->items[i].name);
            found++;
        }
    }
    return found;
}

/* By the catalogue, so that a metric that only comes later has its column. */
static bool settle_pattern(struct metric_filter *selection, const struct item *item,
                           const struct frame *frame)
{
    size_t found = 0;
    const struct topic *topic = NULL;
    for (size_t i = 0; (topic = catalogue_topic(i)) != NULL; i++) {
        for (const struct definition *metric = topic->metrics; metric->name != NULL; metric++) {
            if (matches(item, metric->name)) {
                string_pool_intern(&selection->columns, metric->name);
                found++;
            }
        }
        for (const struct table_definition *table = topic->tables; table->name != NULL; table++) {
            found += matches(item, table->name);
        }
    }
    found += settle_scalars(selection, item, &frame->metrics);
    return found + settle_scalars(selection, item, &frame->counters) > 0;
}

/* What matches nothing may be an expression, as heap.used*2 is, or a slip that it will name. */
static bool settle(struct metric_filter *selection, const struct frame *frame, struct error *err)
{
    for (struct item *item = selection->items; item < selection->items + selection->count; item++) {
        if (item->expression == NULL && !settle_pattern(selection, item, frame)) {
            if (text_ends_with(item->text, "*") || strstr(item->text, ".*") != NULL) {
                error_set(err, "--metrics '%s' matches nothing", item->text);
                return error_advise(err, "'heaptop metrics TARGET' lists the names");
            }
            if (!compile(item, item->text, err)) {
                return false;
            }
        }
        if (item->expression != NULL) {
            char name[NAME_MAX_SIZE];
            text_copy(name, sizeof name, item->text);
            string_pool_intern(&selection->columns, name);
        }
    }
    return true;
}

static bool any_matches(const struct metric_filter *selection, const char *name)
{
    for (size_t i = 0; i < selection->count; i++) {
        if (matches(&selection->items[i], name)) {
            return true;
        }
    }
    return false;
}

static void choose_scalars(const struct metric_filter *selection, struct scalars *to,
                           const struct scalars *from)
{
    for (size_t i = 0; i < from->count; i++) {
        const struct scalar *scalar = &from->items[i];
        struct scalar *copy = any_matches(selection, scalar->name)
                                  ? scalars_add(to, scalar->name, scalar->unit, scalar->kind)
                                  : NULL;
        if (copy != NULL) {
            scalar_copy(copy, scalar);
        }
    }
}

static void evaluate(const struct item *item, const struct frame *frame, struct scalars *metrics)
{
    const struct reading reading = expression_step(item->state, frame, frame->uptime);
    struct scalar *scalar = scalars_add(metrics, item->text, reading.unit,
                                        reading.text != NULL ? KIND_TEXT : KIND_GAUGE);
    if (scalar == NULL) {
        return;
    }
    if (reading.text != NULL) {
        scalar_set_text(scalar, reading.text);
    } else {
        scalar_set_number(scalar, reading.number);
    }
    scalar_qualify(scalar, reading.quality, reading.note);
}

const struct frame *metric_filter_apply(struct metric_filter *selection, const struct frame *frame,
                                        struct error *err)
{
    if (!selection->settled && !settle(selection, frame, err)) {
        return NULL;
    }
    selection->settled = true;
    struct frame *chosen = selection->chosen;
    frame_clear(chosen);
    chosen->time = frame->time;
    chosen->uptime = frame->uptime;
    chosen->pid = frame->pid;
    choose_scalars(selection, &chosen->metrics, &frame->metrics);
    choose_scalars(selection, &chosen->counters, &frame->counters);
    for (size_t i = 0; i < selection->count; i++) {
        if (selection->items[i].expression != NULL) {
            evaluate(&selection->items[i], frame, &chosen->metrics);
        }
    }
    for (size_t i = 0; i < frame->table_count; i++) {
        const struct table *table = frame->tables[i];
        struct table *copy =
            any_matches(selection, table->name) ? frame_add_table(chosen, table->name) : NULL;
        if (copy != NULL) {
            table_copy(copy, table);
        }
    }
    for (size_t i = 0; i < frame->event_count; i++) {
        frame_add_event(chosen, &frame->events[i]);
    }
    return chosen;
}

const char *metric_filter_column(const struct metric_filter *selection, size_t index)
{
    return index < selection->columns.count ? string_pool_get(&selection->columns, (uint32_t)index)
                                            : NULL;
}

bool metric_filter_shows_counter(const struct frame *frame, const struct scalar *counter)
{
    return frame_text(frame, "jvm.name") == NULL &&
           scalars_find(&frame->metrics, counter->name) == NULL &&
           !text_starts_with(counter->name, PUBLISHED_PREFIX) &&
           !text_starts_with(counter->name, "sun.");
}
