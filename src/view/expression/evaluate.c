#include "base/memory.h"
#include "history/hidden_pauses.h"
#include "view/expression/operators.h"
#include "view/expression/window.h"
#include "view/pattern.h"

#include <math.h>
#include <stdlib.h>

struct expression_state {
    const struct expression *expression;
    size_t window_count;
    struct window windows[];
};

/* Where names are looked up. Walking a set changes the row, the counter or the event. */
struct scope {
    const struct frame *frame;
    double time;
    struct window *windows; /* NULL when there is no state */
    const struct table *table;
    size_t row;
    const struct scalar *counter;
    const struct event *event;
};

static struct result evaluate(const struct node *node, const struct scope *scope);

static const char *note_or(const struct text *note, const char *otherwise)
{
    return text_get(note)[0] != '\0' ? text_get(note) : otherwise;
}

static struct result result_text(const char *text)
{
    struct result result = result_number(NAN, UNIT_NONE);
    result.reading.text = text;
    return result;
}

/* Every time in an expression is in seconds. */
static struct result measured(double number, enum unit unit, enum kind kind)
{
    struct result result = unit == UNIT_NANOSECONDS ? result_number(number / 1e9, UNIT_SECONDS)
                                                    : result_number(number, unit);
    result.rising = kind == KIND_COUNTER;
    return result;
}

static struct result read_scalar(const struct node *node, const struct scalar *scalar)
{
    if (scalar == NULL || scalar->quality == QUALITY_ABSENT) {
        return result_absent(node->unit, scalar != NULL ? note_or(&scalar->note, node->missing)
                                                        : node->missing);
    }
    struct result result = scalar->kind == KIND_TEXT
                               ? result_text(text_get(&scalar->text))
                               : measured(scalar->number, scalar->unit, scalar->kind);
    result_lower(&result, scalar->quality, text_get(&scalar->note));
    return result;
}

static struct result read_cell(const struct node *node, const struct table *table, size_t row)
{
    if (table == NULL || row >= table->row_count) {
        return result_absent(node->unit, node->missing);
    }
    const struct column *column = table_find(table, node->text);
    const double cell = table_number(column, row);
    if (isnan(cell)) {
        return result_absent(node->unit, column != NULL ? note_or(&column->note, node->missing)
                                                        : node->missing);
    }
    struct result result = column->kind == KIND_TEXT ? result_text(table_text(table, column, row))
                                                     : measured(cell, column->unit, column->kind);
    result_lower(&result, column->quality, text_get(&column->note));
    result_lower(&result, table->quality, text_get(&table->note));
    return result;
}

static struct result read_member(const struct node *node, const struct scope *scope)
{
    if (scope->counter != NULL) {
        return read_scalar(node, scope->counter);
    }
    if (scope->event == NULL) {
        return result_number(1, UNIT_COUNT);
    }
    if (scope->event->kind == EVENT_PAUSE_SUM) {
        return result_absent(UNIT_SECONDS, SUMS_NOTE);
    }
    /* An alert or a mark has no duration, and takes no time. */
    const double duration = scope->event->duration;
    struct result result = result_number(isnan(duration) ? 0 : duration, UNIT_SECONDS);
    result_lower(&result, scope->event->exact ? QUALITY_EXACT : QUALITY_ESTIMATE,
                 "timed by polling");
    return result;
}

enum { MAX_REPEAT_COLUMNS = 4 };

/* Rows next to each other often agree in all that a node reads, and then share its result. */
struct repeat {
    bool possible;
    const struct column *columns[MAX_REPEAT_COLUMNS];
    size_t column_count;
    bool known;
    size_t row; /* that gave `result` */
    struct result result;
};

/* False when the node keeps a window, which must see every row, or reads too many columns. */
static bool find_columns(struct repeat *repeat, const struct node *node, const struct table *table)
{
    if (node == NULL) {
        return true;
    }
    bool possible = !node->has_window;
    if (node->operation == OP_COLUMN) {
        if (repeat->column_count == MAX_REPEAT_COLUMNS) {
            return false;
        }
        repeat->columns[repeat->column_count++] = table_find(table, node->text);
    }
    for (size_t i = 0; i < MAX_OPERANDS && possible; i++) {
        possible = find_columns(repeat, node->operands[i], table);
    }
    return possible;
}

static struct result evaluate_or_repeat(const struct node *node, const struct scope *scope,
                                        struct repeat *repeat)
{
    bool same = repeat->known;
    for (size_t i = 0; i < repeat->column_count && same; i++) {
        const double before = table_number(repeat->columns[i], repeat->row);
        const double now = table_number(repeat->columns[i], scope->row);
        same = same_number(before, now);
    }
    if (!same) {
        repeat->result = evaluate(node, scope);
        repeat->row = scope->row;
        repeat->known = repeat->possible;
    }
    return repeat->result;
}

/* Members of a set, folded as they are walked. */
struct tally {
    const struct node *node;
    struct window *window; /* when set, they go there instead */
    struct result folded;
    size_t count;
    size_t judged;       /* members that `where` and the value could tell about */
    const char *why_not; /* from the first that they could not */
    bool hidden;         /* a sum of pauses stood for members that the result needs */
    struct repeat value;
    struct repeat where;
};

/* `weight` is how many members it counts as. */
static void tally_add_many(struct tally *tally, struct result member, size_t weight)
{
    const enum operation operation = tally->node->operation;
    const bool counts = operation == OP_COUNT || operation == OP_EXISTS;
    if (!result_is_present(member) || (member.reading.text != NULL && !counts)) {
        tally->why_not = tally->why_not != NULL      ? tally->why_not
                         : result_is_present(member) ? "it is text, not a number"
                                                     : member.reading.note;
        return;
    }
    tally->judged++;
    if (counts && tally->node->operands[0]->type == TYPE_CONDITION && member.reading.number == 0) {
        return;
    }
    member.reading.number = counts ? (double)weight : member.reading.number;
    if (tally->window != NULL) {
        window_add(tally->window, member);
    } else if (tally->count == 0) {
        tally->folded = member;
    } else {
        struct reading *folded = &tally->folded.reading;
        folded->number = operation == OP_MIN   ? fmin(folded->number, member.reading.number)
                         : operation == OP_MAX ? fmax(folded->number, member.reading.number)
                                               : folded->number + member.reading.number;
        folded->unit = folded->unit == member.reading.unit ? folded->unit : UNIT_NONE;
        tally->folded.rising = tally->folded.rising && member.rising;
        result_lower(&tally->folded, member.reading.quality, member.reading.note);
    }
    tally->count += weight;
}

static void tally_add(struct tally *tally, struct result member)
{
    tally_add_many(tally, member, 1);
}

/* True when the member was counted. */
static bool tally_visit(struct tally *tally, const struct scope *scope)
{
    const size_t before = tally->count;
    const struct node *where = tally->node->operands[1];
    const struct result verdict = where != NULL ? evaluate_or_repeat(where, scope, &tally->where)
                                                : result_number(1, UNIT_NONE);
    if (!result_is_present(verdict)) {
        tally_add(tally, verdict);
    } else if (reading_is_true(verdict.reading)) {
        tally_add(tally, evaluate_or_repeat(tally->node->operands[0], scope, &tally->value));
    } else {
        tally->judged++;
    }
    return tally->count > before;
}

static bool tally_is_settled(const struct tally *tally)
{
    return tally->node->operation == OP_EXISTS && tally->count > 0;
}

static void walk_rows(struct tally *tally, struct scope scope)
{
    const struct set *set = &tally->node->set;
    const struct table *table = frame_find_table(scope.frame, set->name);
    if (table == NULL || table->quality == QUALITY_ABSENT) {
        tally->why_not = table != NULL ? note_or(&table->note, set->missing) : set->missing;
        return;
    }
    const struct column *key = table_find(table, set->key);
    uint64_t members = 0;
    scope.table = table;
    tally->value.possible = find_columns(&tally->value, tally->node->operands[0], table);
    tally->where.possible = find_columns(&tally->where, tally->node->operands[1], table);
    for (scope.row = 0; scope.row < table->row_count && !tally_is_settled(tally); scope.row++) {
        if (tally_visit(tally, &scope)) {
            const double id =
                key != NULL && key->kind != KIND_TEXT ? table_number(key, scope.row) : 0;
            members += 1 + (id > 0 && id < 0x1p63 ? (uint64_t)id : 0);
        }
    }
    tally->judged += table->row_count == 0;
    /* A sum of counters drops when a row goes, however much the others hide it by growing. */
    tally->folded.origin = tally->folded.rising ? members : 0;
    result_lower(&tally->folded, table->quality, text_get(&table->note));
}

static void walk_counters(struct tally *tally, struct scope scope)
{
    const struct scalars *counters = &scope.frame->counters;
    for (size_t i = 0; i < counters->count && !tally_is_settled(tally); i++) {
        scope.counter = &counters->items[i];
        if (pattern_matches(tally->node->set.name, scope.counter->name)) {
            tally_visit(tally, &scope);
        }
    }
    tally->folded.origin = tally->folded.rising ? tally->count : 0;
}

/* It gives a count and a total, and its mean is a bound on its longest pause. It has no length. */
static void visit_pause_sum(struct tally *tally, const struct scope *scope)
{
    const struct node *node = tally->node;
    const struct event *event = scope->event;
    const struct result verdict = node->operands[1] != NULL ? evaluate(node->operands[1], scope)
                                                            : result_number(1, UNIT_NONE);
    if (result_is_present(verdict) && !reading_is_true(verdict.reading)) {
        tally->judged++;
        /* One of no known class may hold pauses of any name. */
        tally->hidden |= event->type.phase == PHASE_UNKNOWN;
        return;
    }
    const bool is_plain = result_is_present(verdict) && node->operands[0]->operation == OP_MEMBER;
    const bool adds_up =
        node->operation == OP_SUM || node->operation == OP_COUNT || node->operation == OP_EXISTS;
    tally->hidden |= !(is_plain && adds_up);
    if (is_plain && (adds_up || node->operation == OP_MAX)) {
        struct summed_pauses sum = {0};
        summed_pauses_add(&sum, event);
        tally->hidden |= node->operation == OP_SUM && isnan(sum.total);
        struct result member =
            result_number(adds_up ? fmax(sum.total, 0) : sum.at_least, UNIT_SECONDS);
        result_lower(&member, event->exact ? QUALITY_EXACT : QUALITY_ESTIMATE, "timed by polling");
        tally_add_many(tally, member, (size_t)sum.count);
    }
}

static void walk_events(struct tally *tally, struct scope scope)
{
    const struct node *node = tally->node;
    for (size_t i = 0; i < scope.frame->event_count; i++) {
        scope.event = &scope.frame->events[i];
        /* The first frame may bring events from long before it. */
        const bool is_old = node->has_window && event_end(scope.event) < scope.time - node->window;
        if (scope.event->kind == node->set.event_kind && !is_old) {
            tally_visit(tally, &scope);
        } else if (scope.event->kind == EVENT_PAUSE_SUM && node->set.event_kind == EVENT_PAUSE &&
                   !is_old) {
            visit_pause_sum(tally, &scope);
        }
    }
}

/* That nothing fitted is a sample too: it tells a count of 0 from no source. */
static void note_that_none_fitted(const struct tally *tally)
{
    const struct node *node = tally->node;
    const bool adds_up =
        node->operation == OP_COUNT || (node->operation == OP_SUM && node->set.kind == SET_EVENTS);
    if (tally->window != NULL && adds_up && tally->judged > 0 && tally->count == 0) {
        window_add(tally->window, result_number(0, node->unit));
    }
}

static struct result tally_result(const struct tally *tally)
{
    const struct node *node = tally->node;
    if (node->operation == OP_EXISTS) {
        return result_number(tally->count > 0, UNIT_NONE);
    }
    if (tally->judged == 0 || (tally->count == 0 && node->operation != OP_COUNT)) {
        return result_absent(node->unit, tally->why_not != NULL ? tally->why_not : node->missing);
    }
    if (tally->window != NULL) {
        return (struct result){.reading = window_read(tally->window)};
    }
    struct result result = tally->folded;
    if (node->operation == OP_COUNT) {
        result = result_number((double)tally->count, UNIT_COUNT);
        result_lower(&result, tally->folded.reading.quality, tally->folded.reading.note);
    } else if (node->operation == OP_AVG) {
        result.reading.number /= (double)tally->count;
    }
    return isfinite(result.reading.number) ? result : result_absent(node->unit, "too large");
}

static struct result reduce_set(const struct node *node, const struct scope *scope,
                                struct window *window)
{
    struct tally tally = {.node = node, .window = window, .folded = result_number(0, UNIT_NONE)};
    switch (node->set.kind) {
    case SET_ROWS:
        walk_rows(&tally, *scope);
        break;
    case SET_COUNTERS:
        walk_counters(&tally, *scope);
        break;
    case SET_EVENTS:
        walk_events(&tally, *scope);
        break;
    default:
        tally_add(&tally, evaluate(node->operands[0], scope));
        break;
    }
    note_that_none_fitted(&tally);
    if (window != NULL && node->set.kind == SET_EVENTS) {
        window->hidden_at = tally.hidden ? window->now : window->hidden_at;
        /* Most frames bring no event, and the window still has its earlier ones. */
        return (struct result){.reading = window_read(window)};
    }
    struct result result = tally_result(&tally);
    if (tally.hidden && !tally_is_settled(&tally)) {
        result.reading = window_behind_sums(node, result.reading);
    }
    return result;
}

static struct result reduce_remembering(const struct node *node, const struct scope *scope)
{
    const struct table *table = frame_table(scope->frame, node->set.name);
    struct memo *memo = node->memo;
    if (table == NULL || memo->table != table || memo->stamp != table->stamp) {
        *memo =
            (struct memo){table, table != NULL ? table->stamp : 0, reduce_set(node, scope, NULL)};
    }
    return memo->result;
}

static struct result reduce(const struct node *node, const struct scope *scope)
{
    if (node->operation == OP_EXISTS && node->set.kind == SET_NONE) {
        return result_number(result_is_present(evaluate(node->operands[0], scope)), UNIT_NONE);
    }
    if (!node->has_window) {
        return node->memo != NULL ? reduce_remembering(node, scope) : reduce_set(node, scope, NULL);
    }
    if (scope->windows == NULL || !isfinite(scope->time)) {
        return result_absent(node->unit, "it needs more than one sample");
    }
    struct window *window = &scope->windows[node->window_index];
    window_advance(window, scope->time);
    return reduce_set(node, scope, window);
}

static struct result evaluate(const struct node *node, const struct scope *scope)
{
    const struct frame *frame = scope->frame;
    switch (node->operation) {
    case OP_NUMBER:
        return result_number(node->number, node->unit);
    case OP_TEXT:
        return result_text(node->text);
    case OP_UPTIME:
        return isnan(frame->uptime) ? result_absent(UNIT_SECONDS, node->missing)
                                    : measured(frame->uptime, UNIT_SECONDS, KIND_COUNTER);
    case OP_METRIC:
        return read_scalar(node, scalars_find(&frame->metrics, node->text));
    case OP_COUNTER:
        return read_scalar(node, scalars_find(&frame->counters, node->text));
    case OP_COLUMN:
        return read_cell(node, scope->table, scope->row);
    case OP_MEMBER:
        return read_member(node, scope);
    case OP_EVENT_TEXT:
        return result_text(node->event_offset == offsetof(struct event, stack)
                               ? stack_site(scope->event->stack)
                               : (const char *)scope->event + node->event_offset);
    default:
        break;
    }
    if (operation_reduces(node->operation)) {
        return reduce(node, scope);
    }
    /* No operand is skipped, so that every window sees every frame. */
    struct result operands[MAX_OPERANDS];
    for (size_t i = 0; i < MAX_OPERANDS; i++) {
        operands[i] = node->operands[i] != NULL ? evaluate(node->operands[i], scope)
                                                : result_number(0, UNIT_NONE);
    }
    return operator_apply(node, operands);
}

struct reading expression_evaluate_row(const struct expression *expression,
                                       const struct frame *frame, const struct table *table,
                                       size_t row)
{
    const struct scope scope = {.frame = frame, .table = table, .row = row};
    return evaluate(expression->root, &scope).reading;
}

struct reading expression_evaluate(const struct expression *expression, const struct frame *frame)
{
    return expression_evaluate_row(expression, frame, NULL, 0);
}

struct reading expression_step_row(struct expression_state *state, const struct frame *frame,
                                   double time, const struct table *table, size_t row)
{
    const struct scope scope = {
        .frame = frame, .time = time, .windows = state->windows, .table = table, .row = row};
    return evaluate(state->expression->root, &scope).reading;
}

struct reading expression_step(struct expression_state *state, const struct frame *frame,
                               double time)
{
    return expression_step_row(state, frame, time, NULL, 0);
}

struct expression_state *expression_state_new(const struct expression *expression)
{
    struct expression_state *state =
        memory_alloc(1, sizeof *state + expression->window_count * sizeof *state->windows);
    state->expression = expression;
    state->window_count = expression->window_count;
    for (const struct node *node = expression->newest; node != NULL; node = node->older) {
        if (node->has_window) {
            window_init(&state->windows[node->window_index], node);
        }
    }
    return state;
}

void expression_state_reset(struct expression_state *state)
{
    for (size_t i = 0; i < state->window_count; i++) {
        window_reset(&state->windows[i]);
    }
}

void expression_state_free(struct expression_state *state)
{
    for (size_t i = 0; state != NULL && i < state->window_count; i++) {
        window_free(&state->windows[i]);
    }
    free(state);
}
