#include "view/expression/operators.h"

#include "view/expression/dimensions.h"
#include "view/pattern.h"

#include <math.h>
#include <strings.h>

static const char not_a_number[] = "text cannot be used as a number";

struct result result_number(double number, enum unit unit)
{
    return (struct result){
        .reading = {.number = number, .unit = unit, .quality = QUALITY_EXACT, .note = ""},
    };
}

struct result result_absent(enum unit unit, const char *note)
{
    return (struct result){
        .reading = {.number = NAN, .unit = unit == UNIT_UNKNOWN ? UNIT_NONE : unit, .note = note},
    };
}

bool result_is_present(struct result result)
{
    return result.reading.quality != QUALITY_ABSENT;
}

void result_lower(struct result *result, enum quality quality, const char *note)
{
    if (quality < result->reading.quality) {
        result->reading.quality = quality;
        result->reading.note = note;
    }
}

bool reading_is_true(struct reading reading)
{
    return reading.quality != QUALITY_ABSENT &&
           (reading.text != NULL ? reading.text[0] != '\0' : reading.number != 0);
}

/* A lower bound stays one only where more of the operand means more of the result. */
static void inherit(struct result *result, struct reading operand, bool grows_with_it)
{
    const bool bound_is_lost = operand.quality == QUALITY_LOWER_BOUND && !grows_with_it;
    result_lower(result, bound_is_lost ? QUALITY_ESTIMATE : operand.quality, operand.note);
}

static uint64_t mix(uint64_t a, uint64_t b)
{
    return a * 1000003 + b;
}

static struct result choose(const struct node *node, const struct result *options, bool second)
{
    struct result chosen = options[second];
    chosen.origin = mix(chosen.origin, second);
    if (chosen.reading.unit == UNIT_NONE && chosen.reading.text == NULL) {
        chosen.reading.unit = dimensions_after(node, UNIT_NONE, options[!second].reading.unit);
    }
    return chosen;
}

static struct result apply_if(const struct node *node, const struct result *operands)
{
    if (!result_is_present(operands[0])) {
        return result_absent(node->unit, operands[0].reading.note);
    }
    struct result chosen = choose(node, operands + 1, !reading_is_true(operands[0].reading));
    inherit(&chosen, operands[0].reading, false);
    return chosen;
}

/* One side can settle it while the other is absent: false and anything is false. */
static struct result apply_logic(const struct node *node, const struct result *operands)
{
    const bool settling = node->operation == OP_OR;
    for (size_t i = 0; i < 2; i++) {
        if (result_is_present(operands[i]) && reading_is_true(operands[i].reading) == settling) {
            struct result result = result_number(settling, UNIT_NONE);
            inherit(&result, operands[i].reading, false);
            return result;
        }
    }
    struct result result = result_number(!settling, UNIT_NONE);
    inherit(&result, operands[0].reading, false);
    inherit(&result, operands[1].reading, false);
    return result_is_present(result) ? result : result_absent(UNIT_NONE, result.reading.note);
}

static double compare(enum operation operation, int order)
{
    switch (operation) {
    case OP_EQUAL:
        return order == 0;
    case OP_UNEQUAL:
        return order != 0;
    case OP_LESS:
        return order < 0;
    case OP_AT_MOST:
        return order <= 0;
    case OP_MORE:
        return order > 0;
    default:
        return order >= 0;
    }
}

static double calculate(enum operation operation, double a, double b)
{
    switch (operation) {
    case OP_NEGATE:
        return -a;
    case OP_ABS:
        return fabs(a);
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return b != 0 ? a / b : NAN;
    case OP_LEAST:
        return fmin(a, b);
    case OP_GREATEST:
        return fmax(a, b);
    default:
        return compare(operation, (a > b) - (a < b));
    }
}

static bool is_literal(const struct node *node)
{
    return node != NULL && node->operation == OP_NUMBER;
}

static bool keeps_rising(const struct node *node, const struct result *operands)
{
    const bool a_is_fixed = is_literal(node->operands[0]);
    const bool b_is_fixed = is_literal(node->operands[1]);
    switch (node->operation) {
    case OP_ADD:
        return (operands[0].rising || a_is_fixed) && (operands[1].rising || b_is_fixed);
    case OP_MULTIPLY:
        return (operands[0].rising && b_is_fixed) || (a_is_fixed && operands[1].rising);
    case OP_SUBTRACT:
    case OP_DIVIDE:
        return operands[0].rising && b_is_fixed;
    default:
        return false;
    }
}

static struct result apply_to_values(const struct node *node, const struct result *operands)
{
    const enum operation operation = node->operation;
    const struct reading a = operands[0].reading;
    const struct reading b = operands[1].reading;
    struct result result = result_number(NAN, dimensions_after(node, a.unit, b.unit));
    const bool both_grow = operation == OP_ADD || operation == OP_LEAST || operation == OP_GREATEST;
    const bool scales = operation == OP_MULTIPLY || operation == OP_DIVIDE;
    inherit(&result, a, both_grow || operation == OP_SUBTRACT || (scales && b.number >= 0));
    inherit(&result, b, both_grow || (operation == OP_MULTIPLY && a.number >= 0));
    if (!result_is_present(result)) {
        return result;
    }
    if (operation == OP_NOT) {
        result.reading.number = !reading_is_true(a);
    } else if (a.text != NULL && b.text != NULL && operation_compares(operation)) {
        result.reading.number = operation == OP_MATCH
                                    ? pattern_matches(b.text, a.text)
                                    : compare(operation, strcasecmp(a.text, b.text));
    } else if (a.text != NULL || b.text != NULL || operation == OP_MATCH) {
        return result_absent(result.reading.unit, not_a_number);
    } else {
        result.reading.number = calculate(operation, a.number, b.number);
    }
    if (!isfinite(result.reading.number)) {
        return result_absent(result.reading.unit, b.number == 0 ? "division by zero" : "too large");
    }
    result.rising = keeps_rising(node, operands);
    result.origin = mix(operands[0].origin, operands[1].origin);
    return result;
}

struct result operator_apply(const struct node *node, const struct result operands[MAX_OPERANDS])
{
    switch (node->operation) {
    case OP_IF:
        return apply_if(node, operands);
    case OP_FALLBACK:
        return choose(node, operands,
                      !result_is_present(operands[0]) && result_is_present(operands[1]));
    case OP_AND:
    case OP_OR:
        return apply_logic(node, operands);
    default:
        return apply_to_values(node, operands);
    }
}
