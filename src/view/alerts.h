/* Alert rules, followed over the frames of one target. Stepping never allocates. */
#pragma once

#include "view/config.h"

struct alert {
    const struct alert_rule *rule;
    double since;      /* the uptime at which it fired */
    char message[160]; /* with the latest values */
};

struct alerts;

/* The rules must outlive it. */
struct alerts *alerts_new(const struct alert_rule *rules, size_t count);
void alerts_free(struct alerts *alerts);

/*
 * Takes the next frame, and returns how many rules fired or cleared at it. `*events` lasts until
 * the next step: EVENT_ALERT, with the rule as `name`, its message as `detail`, and as `cause` its
 * severity, or "cleared".
 */
size_t alerts_step(struct alerts *alerts, const struct frame *frame, const struct event **events);

/* Those that hold now, the most severe first. NULL past the last. */
const struct alert *alerts_active(const struct alerts *alerts, size_t index);
