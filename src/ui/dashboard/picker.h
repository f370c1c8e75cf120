/* The live list of processes: the view `host`, over a session that the host's rounds feed. */
#pragma once

#include "ui/dashboard/dashboard.h"

struct picker;

/* The alerts in `options` must outlive it. */
struct picker *picker_new(struct console *console, const struct session_options *options);
/* `picker` may be NULL. */
void picker_free(struct picker *picker);

/*
 * Samples the host for as long as it runs; its order, filter and selection last from run to run.
 * DASHBOARD_CHOSE sets `*pid`. DASHBOARD_QUIT sets `err` when the host cannot be sampled.
 */
enum dashboard_exit picker_run(struct picker *picker, bool can_go_back, pid_t *pid,
                               struct error *err);
