/* What is wrong with a run. Each sort has a detector under findings/, and a row in findings.c. */
#pragma once

#include "analysis/analysis.h"

enum finding_severity { FINDING_NOTE, FINDING_WARNING, FINDING_CRITICAL };

enum {
    FINDING_LINE_SIZE = 320,
    FINDING_LINES = 5,
    FINDING_FIGURES = 10,
    FINDING_CONTRIBUTORS = 5,
    FINDINGS_MAX = 24,
};

struct finding_lines {
    char items[FINDING_LINES][FINDING_LINE_SIZE];
    size_t count;
};

struct finding_figure {
    const char *key;
    double number;
};

struct finding {
    const char *id;
    const char *view; /* the built-in view that shows it best */
    enum finding_severity severity;
    double cost;        /* the share of the application's time that it took */
    bool cost_inferred; /* it only ranks: harm to come is the nearer to 1, the sooner it is */
    double rank;        /* its cost, or that of its costliest symptom */
    const char *cause;  /* the id of the finding that it is a symptom of; else NULL */
    bool wants_trace;   /* a trace, or one more, would name its culprit */
    double from;
    double to;
    double at; /* the moment to look at */
    char title[FINDING_LINE_SIZE];
    char
        culprit[FINDING_LINE_SIZE]; /* what to go and look at; empty when the frames name nothing */
    uint32_t stack;                 /* where that stood */
    struct finding_lines measured;
    struct finding_lines inferred;
    struct finding_lines advice;
    struct finding_figure figures[FINDING_FIGURES];
    size_t figure_count;
    const char *contributor_sort; /* "threads", "areas", "causes" and so on */
    enum unit contributor_unit;
    struct contributor contributors[FINDING_CONTRIBUTORS];
    size_t contributor_count;
};

/* Warnings before notes, and within each the costliest first. After those come their symptoms. */
struct findings {
    struct finding items[FINDINGS_MAX];
    size_t count;
    size_t total; /* with the symptoms */
};

void findings_draw(struct findings *findings, const struct analysis *analysis);
/* By the first of each. */
bool findings_rank_below(const struct findings *findings, const struct findings *others);
/* Adds those of `lesser` that it lacks, or has only as notes. */
void findings_merge(struct findings *findings, const struct findings *lesser);
/* NaN when it has no such figure. */
double finding_number(const struct finding *finding, const char *key);
/* NULL when there is none with that id, also among the symptoms. */
const struct finding *findings_find(const struct findings *findings, const char *id);

/* Every id that there is. NULL past the last. */
const char *finding_id_at(size_t index);
/* Whether the run has the data to show that finding, so that its absence means something. */
bool finding_can_be_told(size_t index, const struct analysis *analysis);
const char *finding_severity_name(enum finding_severity severity);
