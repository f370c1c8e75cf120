/* Which finding is a symptom of which. */
#pragma once

#include "analysis/findings.h"

/* Sets each symptom's `cause`, and lets the cause rank as high as its symptoms would. */
void folding_link(struct findings *findings, const struct analysis *analysis);
