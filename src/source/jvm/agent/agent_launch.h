/* Gives the agent to a JVM that heaptop starts, with no attach and so no warning. */
#pragma once

#include "base/error.h"

#include <stdint.h>

struct agent_launch;

/* Whether the agent can be put on this command line: it runs java itself, and not a script. */
bool agent_launch_is_possible(char *const *command);

/* `requests` holds REQUEST_AGENT, REQUEST_BARRIERS or both. */
struct agent_launch *agent_launch_new(char *const *command, uint32_t requests, struct error *err);
char *const *agent_launch_command(const struct agent_launch *launch);
/*
 * The library stays while the program runs, as it may start other JVMs with its own options.
 * `launch` may be NULL.
 */
void agent_launch_free(struct agent_launch *launch, bool program_has_ended);
