/* One screen on standard output, without a terminal. */
#pragma once

#include "cli/command.h"

extern const struct command snapshot_command;
extern const struct option_spec ascii_option;

/* What the dashboard does when it has no terminal. Options that `arguments` lacks have defaults. */
int snapshot_run(const struct arguments *arguments, struct error *err);
