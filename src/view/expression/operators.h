/* What operators make of readings: the number, its unit, its quality and the reason for that. */
#pragma once

#include "view/expression/tree.h"

struct result result_number(double number, enum unit unit);
struct result result_absent(enum unit unit, const char *note);
bool result_is_present(struct result result);
/* Takes on a worse quality, with its note. */
void result_lower(struct result *result, enum quality quality, const char *note);

/* Any operation from OP_NEGATE to OP_MATCH. */
struct result operator_apply(const struct node *node, const struct result operands[MAX_OPERANDS]);
