#include "view/expression/dimensions.h"

#include "base/memory.h"

struct dimension {
    enum unit unit;
    int bytes;
    int seconds;
    const char *phrase;
};

static const struct dimension dimensions[] = {
    {UNIT_COUNT, 0, 0, "a count"},
    {UNIT_RATIO, 0, 0, "a share"},
    {UNIT_BYTES, 1, 0, "a size"},
    {UNIT_SECONDS, 0, 1, "a time"},
    {UNIT_PER_SECOND, 0, -1, "a count per second"},
    {UNIT_BYTES_PER_SECOND, 1, -1, "a size per second"},
};

static const struct dimension *dimension_of(enum unit unit)
{
    for (size_t i = 0; i < COUNT_OF(dimensions); i++) {
        if (dimensions[i].unit == unit) {
            return &dimensions[i];
        }
    }
    return NULL;
}

const char *dimensions_phrase(enum unit unit)
{
    const struct dimension *dimension = dimension_of(unit);
    return dimension != NULL ? dimension->phrase : "a number";
}

bool units_agree(enum unit a, enum unit b)
{
    const struct dimension *left = dimension_of(a);
    const struct dimension *right = dimension_of(b);
    return left == NULL || right == NULL ||
           (left->bytes == right->bytes && left->seconds == right->seconds);
}

/* `sign` is 1 for a product and -1 for a quotient. */
static enum unit combine(enum unit a, enum unit b, int sign)
{
    if (b == UNIT_NONE || b == UNIT_RATIO) {
        return a == UNIT_NONE && sign > 0 ? b : a;
    }
    if (sign > 0 && (a == UNIT_NONE || a == UNIT_RATIO)) {
        return b;
    }
    const struct dimension *left = dimension_of(a == UNIT_NONE ? UNIT_COUNT : a);
    const struct dimension *right = dimension_of(b);
    if (left == NULL || right == NULL) {
        return sign > 0 ? UNIT_NONE : a == b ? UNIT_RATIO : b == UNIT_COUNT ? a : UNIT_NONE;
    }
    if (sign < 0 && a == b) {
        return UNIT_RATIO;
    }
    for (size_t i = 0; i < COUNT_OF(dimensions); i++) {
        if (dimensions[i].bytes == left->bytes + sign * right->bytes &&
            dimensions[i].seconds == left->seconds + sign * right->seconds) {
            const bool time_share = a == UNIT_SECONDS && b == UNIT_PER_SECOND;
            const bool share_of_time = a == UNIT_PER_SECOND && b == UNIT_SECONDS;
            return sign > 0 && (time_share || share_of_time) ? UNIT_RATIO : dimensions[i].unit;
        }
    }
    return UNIT_NONE;
}

enum unit dimensions_after(const struct node *node, enum unit a, enum unit b)
{
    if (node->type == TYPE_CONDITION || node->drops_unit) {
        return UNIT_NONE;
    }
    if (node->operation == OP_COUNT) {
        return UNIT_COUNT;
    }
    if (a == UNIT_UNKNOWN || b == UNIT_UNKNOWN) {
        return UNIT_UNKNOWN;
    }
    switch (node->operation) {
    case OP_MULTIPLY:
        return combine(a, b, 1);
    case OP_DIVIDE:
        return combine(a, b, -1);
    case OP_RATE:
    case OP_SLOPE:
        return unit_per_second(a);
    case OP_IF:
    case OP_FALLBACK:
        if (!units_agree(a, b)) {
            return UNIT_UNKNOWN;
        }
        break;
    case OP_SUBTRACT:
        if (a == UNIT_ADDRESS && b == UNIT_ADDRESS) {
            return UNIT_BYTES;
        }
        break;
    default:
        break;
    }
    return !units_agree(a, b) ? UNIT_NONE : a != UNIT_NONE ? a : b;
}
