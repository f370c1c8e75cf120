/* The findings of the last few minutes, kept up frame by frame for a screen. */
#pragma once

#include "analysis/findings.h"
#include "session/query/query.h"

struct recent_findings {
    const struct findings *findings; /* good until the position moves */
    double seconds;                  /* that they cover */
};

/* They cover between half of `window` and all of it, up to the session's position. */
struct recent_findings live_findings_over(struct session *session, double window);
