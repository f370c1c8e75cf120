/* How units carry through arithmetic. UNIT_NONE is a bare number, and fits any unit. */
#pragma once

#include "view/expression/tree.h"

/* Whether the two can be added or compared. */
bool units_agree(enum unit a, enum unit b);
/* Of an operation's result, given its operands'. */
enum unit dimensions_after(const struct node *node, enum unit a, enum unit b);
/* For messages: "a size", "a time". */
const char *dimensions_phrase(enum unit unit);
