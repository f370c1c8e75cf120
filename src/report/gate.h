/*
 * A --fail-if condition. One over metrics holds if it does at any frame. One over a report's own
 * names, such as pauses.p99, is judged once, at the end.
 */
#pragma once

#include "analysis/comparison.h"

/* Worse compares greater. */
enum verdict { VERDICT_PASSED, VERDICT_HELD, VERDICT_UNKNOWN };

struct gate;

/* `compares` allows the names change.*. */
struct gate *gate_new(const char *source, bool compares, struct error *err);
void gate_free(struct gate *gate);

/* Each frame within the span of each run that is judged, between a begin and an end. */
void gate_begin_run(struct gate *gate);
void gate_add(struct gate *gate, const struct frame *frame, double time);
void gate_end_run(struct gate *gate, const struct run *run);

/*
 * For every run, also those that are only compared with: a gate that needs what a run has lost
 * cannot pass. `lost_frames` says why frames are missing from its span, or is NULL.
 */
void gate_add_losses(struct gate *gate, const struct run *run, bool is_judged,
                     const struct error *lost_frames);

/* `comparison` is NULL for one run. Any verdict but PASSED sets `err`. */
enum verdict gate_judge(struct gate *gate, const struct side *judged,
                        const struct comparison *comparison, struct error *err);
