#include "base/memory.h"
#include "view/expression/dimensions.h"
#include "view/expression/parser.h"

#include <math.h>

struct node *node_new(struct parser *parser, enum operation operation, size_t offset)
{
    struct node *node = memory_alloc(1, sizeof *node);
    node->operation = operation;
    node->offset = offset;
    node->missing = "";
    node->older = parser->expression->newest;
    parser->expression->newest = node;
    return node;
}

const char *parser_keep(struct parser *parser, const char *format, ...)
{
    char text[2 * EXPRESSION_MAX_LENGTH];
    TEXT_FORMAT(text, sizeof text, format);
    struct expression *expression = parser->expression;
    return *ARRAY_ADD(expression->texts, expression->text_count, expression->text_capacity) =
               memory_copy_text(text);
}

struct node *parser_fail(struct parser *parser, size_t offset)
{
    parser->error_offset = offset;
    return NULL;
}

static bool is_numeric(const struct node *node)
{
    return node->type == TYPE_NUMBER || node->type == TYPE_CONDITION;
}

static bool check_number(const struct node *operand, struct error *err)
{
    if (operand != NULL && operand->type == TYPE_TEXT) {
        error_set(err, "'%s' is text, and a number is needed here",
                  operand->text != NULL ? operand->text : "this");
        return error_advise(err, "text can be shown, or compared with ==, != and =~");
    }
    return true;
}

static bool is_bare_literal(const struct node *node)
{
    return node->operation == OP_NUMBER && node->unit == UNIT_NONE;
}

/* The two are to be added or compared. */
static bool check_alike(const struct node *a, const struct node *b, struct error *err)
{
    if ((a->type == TYPE_TEXT && is_numeric(b)) || (is_numeric(a) && b->type == TYPE_TEXT)) {
        error_set(err, "one side is text and the other a number");
        return error_advise(err, "write text in quotes, and numbers without");
    }
    if (!units_agree(a->unit, b->unit)) {
        error_set(err, "one side is %s and the other %s", dimensions_phrase(a->unit),
                  dimensions_phrase(b->unit));
        return error_advise(err, a->unit == UNIT_RATIO || b->unit == UNIT_RATIO
                                     ? "for a share, divide first, as in heap.used / heap.max"
                                     : "sizes are written 200MiB, times 10ms, rates 50MiB/s");
    }
    return true;
}

static bool check_comparison(const struct node *node, struct error *err)
{
    const struct node *a = node->operands[0];
    const struct node *b = node->operands[1];
    if (node->operation == OP_MATCH && (is_numeric(a) || is_numeric(b))) {
        error_set(err, "=~ matches text against a pattern");
        return error_advise(err, "write it as in name =~ 'worker-*'");
    }
    const struct node *share = a->unit == UNIT_RATIO ? a : b;
    const struct node *other = a->unit == UNIT_RATIO ? b : a;
    if (share->unit == UNIT_RATIO && is_bare_literal(other) && other->number > 1) {
        error_set(err, "a share is compared with %g, which is %g%%", other->number,
                  other->number * 100);
        return error_advise(err, "did you mean %g%%?", other->number);
    }
    return check_alike(a, b, err);
}

static enum type common_type(const struct node *a, const struct node *b)
{
    return a->type == b->type ? a->type : is_numeric(a) && is_numeric(b) ? TYPE_NUMBER : TYPE_ANY;
}

static bool drops_unit(const struct node *node)
{
    const struct node *a = node->operands[0];
    const struct node *b = node->operands[1];
    if (node->operation == OP_DIVIDE) {
        return b->operation == OP_NUMBER && b->unit == UNIT_BYTES && a->unit == UNIT_BYTES;
    }
    const struct node *factor = is_bare_literal(a) ? a : b;
    return (a->unit == UNIT_RATIO || b->unit == UNIT_RATIO) && is_bare_literal(factor) &&
           factor->number == 100;
}

static bool check(struct node *node, struct error *err)
{
    struct node *const *operands = node->operands;
    switch (node->operation) {
    case OP_NOT:
    case OP_AND:
    case OP_OR:
    case OP_EXISTS:
        node->type = TYPE_CONDITION;
        return true;
    case OP_COUNT:
        return true;
    case OP_IF:
        node->type = common_type(operands[1], operands[2]);
        return true;
    case OP_FALLBACK:
        node->type = common_type(operands[0], operands[1]);
        return true;
    case OP_MULTIPLY:
    case OP_DIVIDE:
        node->drops_unit = drops_unit(node);
        return check_number(operands[0], err) && check_number(operands[1], err);
    default:
        break;
    }
    if (operation_compares(node->operation)) {
        node->type = TYPE_CONDITION;
        return check_comparison(node, err);
    }
    if (operation_reduces(node->operation) || operands[1] == NULL) {
        return check_number(operands[0], err);
    }
    return check_number(operands[0], err) && check_number(operands[1], err) &&
           check_alike(operands[0], operands[1], err);
}

static enum unit unit_of(const struct node *operand)
{
    return operand != NULL ? operand->unit : UNIT_NONE;
}

struct node *node_finish(struct parser *parser, struct node *node)
{
    if (!check(node, parser->err)) {
        return parser_fail(parser, node->offset);
    }
    for (size_t i = 0; i < MAX_OPERANDS && node->operands[i] != NULL; i++) {
        node->reads |= node->operands[i]->reads;
        node->lookback = fmax(node->lookback, node->operands[i]->lookback);
        node->needs_history = node->needs_history || node->operands[i]->needs_history;
    }
    node->lookback += node->window;
    node->needs_history = node->needs_history || node->has_window;

    struct node *const *values = node->operands + (node->operation == OP_IF);
    node->unit = dimensions_after(node, unit_of(values[0]),
                                  unit_of(operation_reduces(node->operation) ? NULL : values[1]));
    return node;
}
