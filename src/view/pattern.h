/* Patterns in which * stands for any text. Letter case does not matter. */
#pragma once

#include <stdbool.h>

bool pattern_matches(const char *pattern, const char *text);
