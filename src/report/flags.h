/* How the options of two JVMs differ. */
#pragma once

#include "report/analysis.h"

/*
 * Fills `out` with the columns name, a and b: first the options as they were given, then the flags
 * that the JVMs set by themselves. False when neither is known of both.
 */
bool flags_list_differences(const struct analysis *a, const struct analysis *b, struct table *out);
