/* --help, made from the tables of commands and options. */
#pragma once

#include "cli/command.h"

/* For the dashboard, which has no name, this is the help of the whole program. */
void usage_print(const struct command *command);
