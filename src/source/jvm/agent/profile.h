/* Takes the agent's samples, adds them up by site, and makes the table `sites` of them. */
#pragma once

#include "base/agent_format.h"
#include "frame/frame.h"

/* The most that the table holds, with the folded rows. */
enum { PROFILE_WHOLE_ROWS = 800, PROFILE_MAX_ROWS = PROFILE_WHOLE_ROWS * 3 / 2 + 3 };

struct profile;

/* Sampling began at `time`. `shared` must outlive it. */
struct profile *profile_new(struct agent_sampling *shared, double time);
void profile_free(struct profile *profile);

/* Takes the samples that wait, and so makes room for more. */
void profile_drain(struct profile *profile);
void profile_publish(struct profile *profile, double time, struct frame *part);
/* Sets `agent.excess`: the sites against the JVM's own count, which `now` holds as of this
 * moment. */
void profile_check(struct profile *profile, const struct frame *now, struct frame *part);
