/* Runs every source on one process and merges what they give into one frame. */
#pragma once

#include "source/source.h"

/* NULL when there is no such process, or no source can tell anything about its memory. */
struct sampler *sampler_open(pid_t pid, const struct source_options *options, struct error *err);
void sampler_close(struct sampler *sampler);

/*
 * The next frame, good until the next call; the caller may add events and tables to it. The one
 * after the process ends has its last values, `process.state` "exited" and an exit event; from then
 * on, NULL. One thread at a time may call.
 */
struct frame *sampler_sample(struct sampler *sampler);
/*
 * Reads what the next frame needs of this instant. True when making it can wait, and the next may
 * be looked at first: little has changed, and the uptime is not past `until`.
 */
bool sampler_look(struct sampler *sampler, double until);
/* Whether sampler_sample has one to give that was looked at. */
bool sampler_has_frame(const struct sampler *sampler);
/* The next frame is to be the last, so nothing in it is left from an earlier one. */
void sampler_finish(struct sampler *sampler);
/* Adds the events that wait for a better source. Call it on stopping before the process. */
void sampler_flush_events(struct sampler *sampler, struct frame *frame);

/* Why a source that the user counts on does not work. Each is given once. */
bool sampler_take_notice(struct sampler *sampler, struct error *notice);

/* Any thread may call these. Withdrawing a request closes the sources that need it. */
void sampler_request(struct sampler *sampler, enum request request, bool wanted);
uint32_t sampler_requests(const struct sampler *sampler);

const struct process *sampler_process(const struct sampler *sampler);
struct runtime *sampler_runtime(const struct sampler *sampler);
/* A screen shows that table now, or what it has for `row`. Any thread may call it. */
void sampler_note_shown(struct sampler *sampler, const char *table, double row);
