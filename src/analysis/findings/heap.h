/* What the findings on a leak and on a full heap have in common. */
#pragma once

#include "analysis/findings/detector.h"

#define FULL_HEAP 0.9
/* With so much alive, full collections that take so much of the time say that it is too small. */
#define CROWDED_HEAP 0.8
#define CROWDED_OLD_SPACE 0.6
#define THRASHING 0.1
/* A culprit holds at least this share of what is to be explained. */
#define HELD_SHARE 0.1

/* From the best that the frames have: a trace, the agent's sites, or the classes. */
void finding_blame_what_stays(const struct analysis *analysis, const struct holder *holder,
                              const struct traced_heap *trace, double least, bool has_grown,
                              struct finding *finding);
