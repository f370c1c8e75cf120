/* Keeps one source going: opens it, samples it when due, retries it, and knows how it is doing. */
#pragma once

#include "source/source.h"

enum source_state { SOURCE_STARTING, SOURCE_OK, SOURCE_OFF, SOURCE_UNAVAILABLE, SOURCE_LOST };

struct source_report {
    enum source_state state;
    struct error problem; /* empty while it is starting or well */
    struct frame *part;
};

struct runner;

struct runner *runner_new(const struct source_ops *ops);
void runner_free(struct runner *runner);

/*
 * Samples the source if it is due, and returns its latest report, good until the next call. The
 * part holds only events that no earlier report held. With `wait`, a background source finishes,
 * unless it is waiting for a JVM that does not answer.
 */
const struct source_report *runner_run(struct runner *runner, const struct source_context *context,
                                       bool wait);
/* As runner_run, without sampling. */
const struct source_report *runner_report(const struct runner *runner);
/* As the source's `rests_until`, or when it is due. */
double runner_rests_until(const struct runner *runner, const struct source_context *context);
/* Whether it has anything to do in a lull. */
bool runner_keeps_up(const struct runner *runner);
/* As the source's `keep_up`. For a background source, false when it may have news. */
bool runner_keep_up(struct runner *runner, const struct source_context *context,
                    struct patch *patch);
/* After a frame that was kept: has a background source sampled, if due. */
void runner_tend(struct runner *runner, const struct source_context *context);
/* Makes it due at once. Not for a background source. */
void runner_hurry(struct runner *runner);

/* NULL while the source is not open. */
void *runner_source_state(const struct runner *runner);
const char *source_state_name(enum source_state state);
