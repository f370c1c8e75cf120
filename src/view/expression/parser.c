#include "view/expression/parser.h"

#include "base/memory.h"
#include "base/text.h"
#include "view/suggest.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define SHORTEST_WINDOW 0.001
#define LONGEST_WINDOW (7 * 86400.0)

enum precedence { OR, AND, NOT, COMPARISON, FALLBACK, SUM, PRODUCT, SIGN };

/* A longer symbol comes before one that starts it. */
static const struct binary {
    const char *symbol;
    enum operation operation;
    enum precedence precedence;
} binaries[] = {
    {"or", OP_OR, OR},
    {"and", OP_AND, AND},
    {"==", OP_EQUAL, COMPARISON},
    {"!=", OP_UNEQUAL, COMPARISON},
    {"=~", OP_MATCH, COMPARISON},
    {"<=", OP_AT_MOST, COMPARISON},
    {"<", OP_LESS, COMPARISON},
    {">=", OP_AT_LEAST, COMPARISON},
    {">", OP_MORE, COMPARISON},
    {"??", OP_FALLBACK, FALLBACK},
    {"+", OP_ADD, SUM},
    {"-", OP_SUBTRACT, SUM},
    {"*", OP_MULTIPLY, PRODUCT},
    {"/", OP_DIVIDE, PRODUCT},
};

/* Habits from other languages. */
static const struct {
    const char *written;
    const char *remedy;
} habits[] = {
    {"&", "write 'and'"},
    {"|", "write 'or'"},
    {"!", "write 'not'"},
    {"=", "write == to compare"},
    {"[", "a window is an argument, as in rate(alloc.total, 10s)"},
    {"where ", "'where' belongs inside sum, avg, min, max, count or exists"},
};

enum window_rule { NO_WINDOW, WINDOW_OR_SET, WINDOW_NEEDED, WINDOW_OPTIONAL };

static const struct function {
    const char *name;
    enum operation operation;
    size_t value_count;
    bool takes_set;
    enum window_rule window_rule;
    double default_window;
    const char *example;
} functions[] = {
    {"rate", OP_RATE, 1, false, WINDOW_OPTIONAL, 1, "rate(alloc.total, 10s)"},
    {"delta", OP_DELTA, 1, false, WINDOW_OPTIONAL, 0, "delta(gc.pause.count, 1m)"},
    {"slope", OP_SLOPE, 1, false, WINDOW_NEEDED, 0, "slope(process.rss, 5m)"},
    {"avg", OP_AVG, 1, true, WINDOW_OR_SET, 0, "avg(heap.used, 10s) or avg(threads.cpu)"},
    {"min", OP_MIN, 1, true, WINDOW_OR_SET, 0,
     "min(heap.used, 10s), min(threads.cpu) or least(a, b)"},
    {"max", OP_MAX, 1, true, WINDOW_OR_SET, 0,
     "max(heap.used, 10s), max(threads.cpu) or greatest(a, b)"},
    {"sum", OP_SUM, 1, true, WINDOW_OR_SET, 0, "sum(events.pause, 1m) or sum(threads.cpu)"},
    {"count", OP_COUNT, 1, true, WINDOW_OR_SET, 0, "count(events.pause, 1m) or count(threads)"},
    {"percentile", OP_PERCENTILE, 1, true, WINDOW_NEEDED, 0, "percentile(alloc.rate, 99, 1m)"},
    {"exists", OP_EXISTS, 1, true, NO_WINDOW, 0, "exists(pacing.time)"},
    {"abs", OP_ABS, 1, false, NO_WINDOW, 0, "abs(delta(heap.used))"},
    {"least", OP_LEAST, 2, false, NO_WINDOW, 0, "least(heap.max, 1GiB)"},
    {"greatest", OP_GREATEST, 2, false, NO_WINDOW, 0, "greatest(heap.max, 1GiB)"},
    {"if", OP_IF, 3, false, NO_WINDOW, 0, "if(heap.used > 1GiB, 'large', 'small')"},
    {"counter", OP_COUNTER, 1, false, NO_WINDOW, 0, "counter('app.requests')"},
};

static struct node *parse_from(struct parser *parser, enum precedence lowest);

/* Skips blanks, and returns the offset of what follows. */
static size_t here(struct parser *parser)
{
    while (isspace((unsigned char)*parser->next)) {
        parser->next++;
    }
    return (size_t)(parser->next - parser->expression->source);
}

static bool is_name_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '.';
}

static bool looking_at(struct parser *parser, const char *symbol)
{
    here(parser);
    const size_t length = strlen(symbol);
    return strncasecmp(parser->next, symbol, length) == 0 &&
           !(is_name_letter(symbol[0]) && is_name_letter(parser->next[length]));
}

static bool take(struct parser *parser, const char *symbol)
{
    const bool found = looking_at(parser, symbol);
    parser->next += found ? strlen(symbol) : 0;
    return found;
}

static struct node *refuse_next(struct parser *parser, const char *wanted)
{
    const size_t offset = here(parser);
    if (*parser->next == '\0') {
        error_set(parser->err, "the expression ends where %s should be", wanted);
    } else {
        error_set(parser->err, "expected %s, not '%.20s'", wanted, parser->next);
    }
    for (size_t i = 0; i < COUNT_OF(habits); i++) {
        if (text_starts_with(parser->next, habits[i].written)) {
            error_advise(parser->err, "%s", habits[i].remedy);
        }
    }
    if ((unsigned char)*parser->next >= 0x80) {
        error_advise(parser->err,
                     "that character is not ASCII; retype any pasted dash, quote or space");
    }
    const char *source = parser->expression->source;
    if (offset > 1 && source[offset - 1] == ' ' && isdigit((unsigned char)source[offset - 2]) &&
        (isalpha((unsigned char)*parser->next) || *parser->next == '%')) {
        error_advise(parser->err, "a unit follows its number with no space, as in 200MiB");
    }
    return parser_fail(parser, offset);
}

static struct node *parse_number(struct parser *parser)
{
    struct node *node = node_new(parser, OP_NUMBER, here(parser));
    const char *end = unit_scan(parser->next, &node->number, &node->unit);
    while (end != NULL && node->unit == UNIT_SECONDS && isdigit((unsigned char)*end)) {
        double part = 0;
        enum unit unit = UNIT_NONE;
        end = unit_scan(end, &part, &unit);
        end = unit == UNIT_SECONDS ? end : NULL;
        node->number += part;
    }
    if (end == NULL || is_name_letter(*end) || !isfinite(node->number)) {
        error_set(parser->err, "'%.*s' is not a number", (int)strcspn(parser->next, " ,)"),
                  parser->next);
        error_advise(parser->err,
                     "units are B, KiB, MiB, GiB, kB, MB, GB, ns, us, ms, s, m, h, d and %%");
        return parser_fail(parser, node->offset);
    }
    parser->next = end;
    return node;
}

static struct node *parse_text(struct parser *parser)
{
    struct node *node = node_new(parser, OP_TEXT, here(parser));
    const char *end = strchr(parser->next + 1, *parser->next);
    if (end == NULL) {
        error_set(parser->err, "this text has no closing %c", *parser->next);
        return parser_fail(parser, node->offset);
    }
    char safe[EXPRESSION_MAX_LENGTH + 1];
    text_copy_bytes(safe, sizeof safe, parser->next + 1, (size_t)(end - parser->next - 1));
    node->text = parser_keep(parser, "%s", safe);
    node->type = TYPE_TEXT;
    parser->next = end + 1;
    return node;
}

static struct node *misused(struct parser *parser, const struct function *function, size_t offset,
                            const char *problem)
{
    error_set(parser->err, "%s %s", function->name, problem);
    error_advise(parser->err, "write it as in %s", function->example);
    return parser_fail(parser, offset);
}

/* Reads ", NUMBER". NULL when something else comes. */
static const struct node *parse_literal_argument(struct parser *parser)
{
    return take(parser, ",") && isdigit((unsigned char)parser->expression->source[here(parser)])
               ? parse_number(parser)
               : NULL;
}

static struct node *parse_window(struct parser *parser, const struct function *function,
                                 struct node *call)
{
    if (call->operation == OP_PERCENTILE) {
        const struct node *share = parse_literal_argument(parser);
        call->number = share == NULL                                    ? NAN
                       : share->unit == UNIT_RATIO                      ? share->number
                       : share->unit == UNIT_NONE && share->number >= 1 ? share->number / 100
                                                                        : NAN;
        if (!(call->number <= 1)) {
            return misused(parser, function, call->offset, "needs a number from 1 to 100");
        }
    }
    call->window = function->default_window;
    call->has_window = function->window_rule == WINDOW_OPTIONAL;
    if (function->window_rule != NO_WINDOW && looking_at(parser, ",")) {
        const struct node *window = parse_literal_argument(parser);
        if (window == NULL || window->unit != UNIT_SECONDS || window->number < SHORTEST_WINDOW ||
            window->number > LONGEST_WINDOW) {
            return misused(parser, function, call->offset, "takes a window from 1ms to 7d");
        }
        call->window = window->number;
        call->has_window = true;
    }
    if (!call->has_window && function->window_rule != NO_WINDOW &&
        (function->window_rule == WINDOW_NEEDED || call->set.kind == SET_NONE)) {
        return misused(parser, function, call->offset, "needs a window here");
    }
    call->window_index = call->has_window ? parser->expression->window_count++ : 0;
    return call;
}

static bool holds_reduction_of_many(const struct node *node)
{
    bool found = node != NULL && (node->has_window || node->set.kind != SET_NONE);
    for (size_t i = 0; node != NULL && i < MAX_OPERANDS; i++) {
        found = found || holds_reduction_of_many(node->operands[i]);
    }
    return found;
}

static struct node *close_set(struct parser *parser, struct node *call)
{
    if (holds_reduction_of_many(call->operands[0]) || holds_reduction_of_many(call->operands[1])) {
        error_set(parser->err, "a function over %s cannot hold another, nor a window",
                  call->set.name);
        error_advise(parser->err, "put the window outside, as in rate(sum(threads.cpu_time))");
        return parser_fail(parser, call->offset);
    }
    call->missing = call->set.kind == SET_ROWS
                        ? parser_keep(parser, "no row of %s fits", call->set.name)
                        : call->set.missing;
    if (call->set.kind == SET_ROWS) {
        if (parser->expression->table != NULL && !call->has_window &&
            (call->reads & ~(unsigned)READS_ROW) == 0) {
            call->memo = memory_alloc(1, sizeof *call->memo);
        }
        call->reads = (call->reads & ~(unsigned)READS_ROW) | READS_TABLES;
    }
    return call;
}

static struct node *parse_values(struct parser *parser, const struct function *function,
                                 struct node *call)
{
    for (size_t i = 0; i < function->value_count; i++) {
        if (looking_at(parser, ")") || (i > 0 && !take(parser, ","))) {
            return misused(parser, function, here(parser), "needs more arguments");
        }
        if ((call->operands[i] = parse_from(parser, OR)) == NULL) {
            return NULL;
        }
    }
    if (function->takes_set && call->set.kind != SET_NONE && take(parser, "where") &&
        (call->operands[1] = parse_from(parser, OR)) == NULL) {
        return NULL;
    }
    return call;
}

static struct node *parse_call(struct parser *parser, const struct function *function,
                               size_t offset)
{
    struct node *call = node_new(parser, function->operation, offset);
    struct set *outer = parser->set;
    call->set.outer = outer;
    parser->set = function->takes_set ? &call->set : outer;
    const bool parsed = parse_values(parser, function, call) != NULL;
    parser->set = outer;
    if (!parsed || parse_window(parser, function, call) == NULL) {
        return NULL;
    }
    if (looking_at(parser, ",")) {
        return misused(parser, function, here(parser), "has too many arguments");
    }
    if (!take(parser, ")")) {
        return refuse_next(parser, "')'");
    }
    if (call->operation == OP_COUNTER) {
        return call->operands[0]->operation == OP_TEXT
                   ? name_resolve_counter(parser, call->operands[0]->text, offset)
                   : misused(parser, function, offset, "takes a name in quotes");
    }
    if (node_finish(parser, call) == NULL) {
        return NULL;
    }
    return call->set.kind != SET_NONE ? close_set(parser, call) : call;
}

static struct node *parse_function(struct parser *parser, const char *name, size_t offset)
{
    struct suggestion suggestion = suggestion_for(name);
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (strcasecmp(name, functions[i].name) == 0) {
            return parse_call(parser, &functions[i], offset);
        }
        suggestion_offer(&suggestion, functions[i].name);
    }
    error_set(parser->err, "unknown function '%s'", name);
    suggestion_advise(&suggestion,
                      "there are rate, delta, slope, avg, min, max, sum, count, percentile, "
                      "exists, abs, least, greatest, if and counter",
                      parser->err);
    return parser_fail(parser, offset);
}

/* A * belongs to a name only straight after a dot, so that a*b is still a product. */
static struct node *parse_name(struct parser *parser)
{
    const size_t offset = here(parser);
    const char *start = parser->next;
    while (is_name_letter(*parser->next) || (*parser->next == '*' && parser->next[-1] == '.')) {
        parser->next++;
    }
    char name[EXPRESSION_MAX_LENGTH + 1];
    text_copy_bytes(name, sizeof name, start, (size_t)(parser->next - start));
    return take(parser, "(") ? parse_function(parser, name, offset)
                             : name_resolve(parser, name, offset);
}

static struct node *parse_prefixed(struct parser *parser, enum operation operation, size_t offset,
                                   enum precedence precedence)
{
    struct node *node = node_new(parser, operation, offset);
    node->operands[0] = parse_from(parser, precedence);
    return node->operands[0] != NULL ? node_finish(parser, node) : NULL;
}

static struct node *parse_operand(struct parser *parser)
{
    const size_t offset = here(parser);
    const unsigned char first = (unsigned char)*parser->next;
    if (take(parser, "not")) {
        return parse_prefixed(parser, OP_NOT, offset, NOT);
    }
    if (take(parser, "-")) {
        return parse_prefixed(parser, OP_NEGATE, offset, SIGN);
    }
    if (take(parser, "(")) {
        struct node *inner = parse_from(parser, OR);
        return inner == NULL || take(parser, ")") ? inner : refuse_next(parser, "')'");
    }
    if (looking_at(parser, "true") || looking_at(parser, "false")) {
        struct node *node = node_new(parser, OP_NUMBER, offset);
        node->number = !take(parser, "false") && take(parser, "true");
        node->type = TYPE_CONDITION;
        return node;
    }
    if (first == '"' || first == '\'') {
        return parse_text(parser);
    }
    if (isdigit(first) || first == '.') {
        return parse_number(parser);
    }
    return isalpha(first) || first == '_' ? parse_name(parser) : refuse_next(parser, "a value");
}

static const struct binary *next_binary(struct parser *parser)
{
    for (size_t i = 0; i < COUNT_OF(binaries); i++) {
        if (looking_at(parser, binaries[i].symbol)) {
            return &binaries[i];
        }
    }
    return NULL;
}

static struct node *parse_from(struct parser *parser, enum precedence lowest)
{
    if (++parser->depth > EXPRESSION_MAX_DEPTH) {
        error_set(parser->err, "the expression nests more than %d deep", EXPRESSION_MAX_DEPTH);
        return parser_fail(parser, here(parser));
    }
    struct node *left = parse_operand(parser);
    bool compared = false;
    const struct binary *binary = NULL;
    while (left != NULL && (binary = next_binary(parser)) != NULL && binary->precedence >= lowest) {
        struct node *node = node_new(parser, binary->operation, here(parser));
        if (compared && binary->precedence == COMPARISON) {
            error_set(parser->err, "comparisons cannot be chained");
            error_advise(parser->err, "join them with 'and'");
            return parser_fail(parser, node->offset);
        }
        compared = binary->precedence == COMPARISON;
        take(parser, binary->symbol);
        node->operands[0] = left;
        node->operands[1] = parse_from(parser, binary->precedence + 1);
        left = node->operands[1] != NULL ? node_finish(parser, node) : NULL;
    }
    parser->depth--;
    return left;
}

struct node *parser_run(struct parser *parser)
{
    struct node *root = parse_from(parser, OR);
    return root == NULL || parser->expression->source[here(parser)] == '\0'
               ? root
               : refuse_next(parser, "an operator");
}
