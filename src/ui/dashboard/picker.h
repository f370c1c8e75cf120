/* The live list of processes, from which the user picks one to watch. */
#pragma once

#include "ui/dashboard/console.h"

enum picker_exit { PICKER_STAYS, PICKER_CHOSE, PICKER_BACK, PICKER_QUIT };

/*
 * `*pid` is the process to select at first, and then the one chosen. `watched` is the session that
 * Esc goes back to, which keeps taking in frames meanwhile; it may be NULL.
 */
enum picker_exit picker_run(struct console *console, struct session *watched, pid_t *pid);
