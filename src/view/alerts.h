/* Alert rules, followed over the frames of one target. */
#pragma once

#include "view/config.h"

struct alerts;

/* The rules must outlive it. */
struct alerts *alerts_new(const struct alert_rule *rules, size_t count);
void alerts_free(struct alerts *alerts);

/*
 * Takes the next frame, at `time` seconds of uptime. A rule that fires adds an EVENT_ALERT, with
 * its name, its severity as `cause` and its message as `detail`. Table `alerts` lists the rules
 * that hold, the most severe first, so that a replay shows the same banner.
 */
void alerts_step(struct alerts *alerts, struct frame *frame, double time);
