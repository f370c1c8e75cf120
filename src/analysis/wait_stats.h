/* Waits of one sort, added up. Zero-initialised, there were none. */
#pragma once

#include "analysis/top_contributors.h"
#include "frame/event.h"

struct wait_stats {
    double count; /* a sum of waits that does not say how many counts as one */
    double total; /* seconds */
    double first; /* the rest mean nothing while `count` is 0 */
    double last;
    double longest;     /* of a sum of waits, their mean; 0 when no length is known */
    struct event worst; /* the longest, or else the greatest sum */
    bool polled;        /* some were measured by polling */
    bool summed;        /* some came as sums of pauses */
    double burst;       /* the most that began within one second */
    double burst_at;
    double second; /* the one that is being added up */
    double second_total;
    struct top_contributors contributors;
    struct top_contributors sites;
    uint32_t stack;                     /* of a wait at the first of them */
    char thread[CONTRIBUTOR_NAME_SIZE]; /* of that wait, or else of the latest that had one */
};

/* How many waits the event stands for. */
double incident_count(const struct event *event);
/* The length of each; NaN for a sum of an unknown number. */
double incident_length(const struct event *event);

/* `contributor` is the thread, cause or operation to charge it to. */
void wait_stats_add(struct wait_stats *stats, const struct event *event, const char *contributor);
