/* What the files that fill an analysis share. */
#pragma once

#include "analysis/analysis.h"

/* Each writes to the slices of the whole run, and to those of the last minutes. */
void analysis_add_amount(struct analysis *analysis, enum track track, double from, double to,
                         double amount);
void analysis_add_watched(struct analysis *analysis, enum track first, enum track last, double from,
                          double to);
void analysis_add_level(struct analysis *analysis, enum track track, double time, double value);

/* Where the analysis looks back, `track` is known from the earliest wait on. */
void analysis_look_back(struct analysis *analysis, enum track track);
/* Counts each instant once, however many stops and waits of one thread share it. */
void analysis_add_stop(struct analysis *analysis, const struct event *event);
void analysis_add_thread_wait(struct analysis *analysis, const struct event *event);

void analysis_add_event(struct analysis *analysis, const struct event *event);
/* `syncing` seconds went on reaching `count` safepoints within from..to. */
void analysis_add_sync(struct analysis *analysis, double from, double to, double syncing,
                       double count);

/* The old objects have been collected, so what heap remains from here on is mostly alive. */
void analysis_open_floor(struct analysis *analysis);
void analysis_follow_floor(struct analysis *analysis, double live);
