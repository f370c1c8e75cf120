/* How the options of two JVMs differ. */
#pragma once

#include "analysis/analysis.h"

/*
 * Fills both tables with the columns name, a and b: first the options as they were given, then the
 * flags that the JVMs set by themselves. `unknown` gets those that are masked or cut off, and so
 * may or may not differ. False when neither options nor flags are known of both.
 */
bool option_diff_list(const struct analysis *a, const struct analysis *b, struct table *different,
                      struct table *unknown);
